//! The result of `check`, in words: a tree for each cluster, and the totals.

use console::{Alignment, measure_text_width, pad_str, style};
use rustc_hash::FxHashMap;

use super::sanitizer::Sanitizer;
use crate::diagnostic::{count, shown};
use crate::review::{Checked, Row, State, Totals};

pub fn tree(checked: &Checked, sanitizer: &Sanitizer) -> Vec<String> {
    let rows = &checked.rows;
    let mut heading = style(sanitizer.names_for_terminal(&shown(&checked.entry))).bold().to_string();
    // A root that is not declared is the heading itself.
    let parent_of = |row: &Row| row.parent.filter(|parent| rows[*parent].name.is_some());
    let named = rows.iter().enumerate().filter(|(_, row)| row.name.is_some());
    let last_children = FxHashMap::from_iter(named.map(|(position, row)| (parent_of(row), position)));
    let mut indents = vec![String::new(); rows.len()];
    let mut lines = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        let detail = sanitizer.for_terminal(&detail(row));
        let Some(name) = &row.name else {
            if row.state != State::Rendered || rows.len() == 1 {
                heading += &format!("  {} {detail}", sign(row.state));
            }
            continue;
        };
        let is_last = last_children[&parent_of(row)] == position;
        let indent = parent_of(row).map_or_else(String::new, |parent| indents[parent].clone());
        let kind = if row.is_release { "HelmRelease " } else { "" };
        let branch = if is_last { "└─" } else { "├─" };
        lines.push((
            format!("{indent}{branch} {} {kind}{}", sign(row.state), sanitizer.names_for_terminal(&name.to_string())),
            detail,
        ));
        indents[position] = indent + if is_last { "   " } else { "│  " };
    }
    let width = lines.iter().map(|(start, _)| measure_text_width(start)).max().unwrap_or(0);
    let aligned =
        lines.iter().map(|(start, detail)| format!("{}   {detail}", pad_str(start, width, Alignment::Left, None)));
    std::iter::once(heading).chain(aligned).collect()
}

fn sign(state: State) -> String {
    match state {
        State::Rendered => style("✔").green(),
        State::Partial => style("◐").yellow(),
        State::Skipped => style("–").dim(),
        State::Failed => style("✘").red(),
    }
    .to_string()
}

pub fn detail(row: &Row) -> String {
    let objects = count(row.objects.unwrap_or(0), "object");
    let message = row.message.as_deref().unwrap_or_default();
    match row.state {
        State::Rendered => objects,
        State::Partial => format!("{objects}, {message}"),
        State::Skipped => format!("skipped: {message}"),
        State::Failed => message.to_owned(),
    }
}

pub fn not_expanded(checked: &Checked) -> Option<String> {
    let names = &checked.not_expanded;
    (!names.is_empty()).then(|| format!("{} not expanded: {}", count(names.len(), "ResourceSet"), names.join(", ")))
}

pub fn summary(totals: &Totals) -> String {
    let states = [
        (totals.rendered, "rendered"),
        (totals.partial, "partial"),
        (totals.skipped, "skipped"),
        (totals.failed, "failed"),
    ];
    let kustomizations = count(states.iter().map(|(number, _)| number).sum(), "Kustomization");
    let mut summary = format!("{kustomizations} in {}", count(totals.clusters, "cluster"));
    let counted: Vec<String> =
        states.iter().filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}")).collect();
    if !counted.is_empty() {
        summary += &format!(": {}", counted.join(", "));
    }
    if totals.releases > 0 {
        summary += &format!(" · {}", count(totals.releases, "HelmRelease"));
    }
    if totals.not_expanded > 0 {
        summary += &format!(" · {} not expanded", count(totals.not_expanded, "ResourceSet"));
    }
    format!("{summary} · {}, {}", count(totals.errors, "error"), count(totals.warnings, "warning"))
}
