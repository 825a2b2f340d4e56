//! The output of `vars`.

use std::collections::BTreeSet;
use std::sync::Arc;

use console::{Alignment, Term, measure_text_width, pad_str, truncate_str};
use serde_json::{Value, json};

use super::sanitizer::Sanitizer;
use crate::diagnostic::some_of;
use crate::flux::{Variable, placeholder};
use crate::render::Rendered;
use crate::review::{Restarts, Workload, restarts_by_variable};
use crate::secrets::MASK;
use crate::yaml::Text;

const WIDEST_VALUE: usize = 40;
const HEADINGS: [&str; 7] = ["KUSTOMIZATION", "NAME", "VALUE", "SOURCE", "USED BY", "RESTARTS", "UNDER FLUX"];

/// The renders whose variables are listed.
#[derive(Clone, Copy)]
pub enum Listing<'a> {
    Folder(&'a Rendered),
    /// Each row then names its Kustomization.
    Tree(&'a [Arc<Rendered>]),
}

struct Row<'a> {
    kustomization: Option<String>,
    name: &'a str,
    state: State,
    /// `None` for a Secret's, and for a variable that is not set.
    value: Option<&'a str>,
    is_secret: bool,
    source: Option<&'a str>,
    users: Vec<String>,
    restarts: Restarts,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Set,
    Unused,
    Unset,
    /// Not set, and every use has a default.
    Default,
    /// Its value is encrypted, or may come from a source that is only in the cluster.
    Unresolved,
}

fn rows(listing: Listing<'_>) -> Vec<Row<'_>> {
    let renders = match listing {
        Listing::Folder(rendered) => return rows_of(rendered, &Workload::all_of(&[rendered])),
        Listing::Tree(renders) => renders,
    };
    let workloads = Workload::all_of(&Vec::from_iter(renders.iter().map(Arc::as_ref)));
    let mut rows = Vec::new();
    for rendered in renders {
        let kustomization = rendered.spec.as_ref().map(|spec| spec.id().to_string());
        rows.extend(
            rows_of(rendered, &workloads).into_iter().map(|row| Row { kustomization: kustomization.clone(), ..row }),
        );
    }
    rows
}

fn rows_of<'a>(rendered: &'a Rendered, workloads: &[Workload<'_>]) -> Vec<Row<'a>> {
    let mut restarts = restarts_by_variable(rendered, workloads);
    let names: BTreeSet<_> = rendered.variables.iter().map(|(name, _)| name).chain(rendered.uses.keys()).collect();
    let row = |name: &'a Text| {
        let variable = rendered.variables.get(name);
        let used = rendered.uses.get(name);
        let state = match (variable, used) {
            _ if rendered.variables.is_unresolved(name) => State::Unresolved,
            (Some(_), Some(_)) => State::Set,
            (Some(_), None) => State::Unused,
            (None, Some(used)) if used.is_required => State::Unset,
            (None, _) => State::Default,
        };
        let users = used.iter().flat_map(|used| &used.users);
        let is_shown = |variable: &&Variable| !variable.is_secret() && !placeholder::is_in(&variable.value);
        Row {
            kustomization: None,
            name,
            state,
            value: variable.filter(is_shown).map(|variable| variable.value.as_str()),
            is_secret: variable.is_some_and(Variable::is_secret),
            source: variable.map(|variable| &*variable.source),
            users: users.map(|user| rendered.resources[*user].object.id.to_string()).collect(),
            restarts: restarts.remove(name).unwrap_or_default(),
        }
    };
    names.into_iter().map(row).collect()
}

pub fn as_json(listing: Listing<'_>, sanitizer: &Sanitizer) -> Value {
    let fields = |row: Row<'_>| {
        let mut fields = json!({
            "name": row.name,
            "state": row.state,
            "value": row.value,
            "secret": row.is_secret,
            "source": row.source,
            "users": row.users,
            "restarts": row.restarts.under_us,
            "restartsUnderFlux": row.restarts.under_flux,
        });
        if let Listing::Tree(_) = listing {
            fields["kustomization"] = json!(row.kustomization);
        }
        fields
    };
    let mut list = rows(listing).into_iter().map(fields).collect();
    sanitizer.json(&mut list);
    list
}

pub fn as_table(listing: Listing<'_>, sanitizer: &Sanitizer) -> String {
    let mut table = vec![HEADINGS.map(str::to_owned)];
    table.extend(rows(listing).iter().map(|row| cells(row, sanitizer)));
    let widths: [usize; HEADINGS.len()] =
        std::array::from_fn(|column| table.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let first_column = if let Listing::Tree(_) = listing { 0 } else { 1 };
    let table_width: usize = widths.iter().skip(first_column).map(|width| width + 2).sum();
    if Term::stdout().size_checked().is_some_and(|(_, columns)| table_width > usize::from(columns) + 2) {
        return as_blocks(&table[1..]);
    }
    let mut text = String::new();
    for row in &table {
        let padded: Vec<_> = row
            .iter()
            .zip(widths)
            .skip(first_column)
            .map(|(cell, width)| pad_str(cell, width, Alignment::Left, None))
            .collect();
        text += padded.join("  ").trim_end();
        text.push('\n');
    }
    text
}

fn cells(row: &Row<'_>, sanitizer: &Sanitizer) -> [String; HEADINGS.len()] {
    let value = match (row.value, row.state) {
        (Some(""), _) => "\"\"".to_owned(),
        (Some(value), _) => truncate_str(&sanitizer.for_terminal(value), WIDEST_VALUE, "…").into_owned(),
        (None, State::Unresolved) => "(not known)".to_owned(),
        (None, State::Unset) => "(unset)".to_owned(),
        (None, State::Default) => "(unset, has a default)".to_owned(),
        (None, State::Set | State::Unused) => MASK.to_owned(),
    };
    let users = if row.users.is_empty() { "(unused)".to_owned() } else { some_of(&row.users, 3) };
    let workloads = |names: &BTreeSet<String>| match Vec::from_iter(names.iter().map(String::as_str))[..] {
        [] => "-".to_owned(),
        ref names => sanitizer.names_for_terminal(&some_of(names, 3)),
    };
    [
        sanitizer.names_for_terminal(row.kustomization.as_deref().unwrap_or("-")),
        sanitizer.names_for_terminal(row.name),
        value,
        sanitizer.names_for_terminal(row.source.unwrap_or("-")),
        sanitizer.names_for_terminal(&users),
        workloads(&row.restarts.under_us),
        workloads(&row.restarts.under_flux),
    ]
}

/// For a terminal that the table does not fit in: a line for each cell.
fn as_blocks(rows: &[[String; HEADINGS.len()]]) -> String {
    let block = |row: &[String; HEADINGS.len()]| {
        let filled = HEADINGS.iter().zip(row).filter(|(_, cell)| !cell.is_empty());
        let width = HEADINGS.iter().map(|heading| heading.len()).max().unwrap_or(0);
        filled.map(|(heading, cell)| format!("{heading:width$}  {cell}\n")).collect::<String>()
    };
    rows.iter().map(block).collect::<Vec<_>>().join("\n")
}
