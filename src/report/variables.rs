//! The output of `vars`.

use std::collections::BTreeSet;

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use serde_json::{Value, json};

use super::text::{safe, some_of};
use crate::render::Rendered;

const WIDEST_VALUE: usize = 40;

struct Row<'a> {
    name: &'a str,
    state: &'static str,
    /// `None` for a Secret's, and for a variable that is not set.
    value: Option<&'a str>,
    source: Option<&'a str>,
    users: Vec<String>,
}

fn rows(rendered: &Rendered) -> impl Iterator<Item = Row<'_>> {
    let names: BTreeSet<_> = rendered.variables.iter().map(|(name, _)| name).chain(rendered.uses.keys()).collect();
    names.into_iter().map(|name| {
        let (variable, used) = (rendered.variables.get(name), rendered.uses.get(name));
        let state = match (variable, used) {
            (Some(_), Some(_)) => "set",
            (Some(_), None) => "unused",
            (None, Some(used)) if used.is_required => "unset",
            (None, _) => "default",
        };
        let users = used
            .iter()
            .flat_map(|used| &used.users)
            .map(|user| rendered.resources[*user].object.id.to_string())
            .collect();
        Row {
            name,
            state,
            value: variable.filter(|variable| !variable.secret).map(|variable| variable.value.as_str()),
            source: variable.map(|variable| &*variable.source),
            users,
        }
    })
}

pub fn as_json(rendered: &Rendered) -> Value {
    let row = |row: Row<'_>| json!({"name": row.name, "state": row.state, "value": row.value, "secret": row.source.is_some() && row.value.is_none(), "source": row.source, "users": row.users});
    rows(rendered).map(row).collect()
}

pub fn as_table(rendered: &Rendered) -> String {
    let mut table = vec![["NAME", "VALUE", "SOURCE", "USED BY"].map(str::to_owned)];
    table.extend(rows(rendered).map(|row| {
        let value = match (row.value, row.state) {
            (Some(""), _) => "\"\"".to_owned(),
            (Some(value), _) => truncate_str(&safe(value), WIDEST_VALUE, "…").into_owned(),
            (None, "unset") => "(unset)".to_owned(),
            (None, "default") => "(unset, has a default)".to_owned(),
            (None, _) => "***".to_owned(),
        };
        [
            safe(row.name),
            value,
            safe(row.source.unwrap_or("-")),
            if row.users.is_empty() { "(unused)".to_owned() } else { safe(&some_of(&row.users, 3)) },
        ]
    }));
    let widths = [0, 1, 2, 3].map(|column| table.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; 4]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| pad_str(cell, width, Alignment::Left, None))
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
            + "\n"
    };
    table.iter().map(line).collect()
}
