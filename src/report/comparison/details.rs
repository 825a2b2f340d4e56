//! The differences of each object, as the lines of a diff.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{Line, MOST_NAMED};
use crate::change::{Edit, FieldChange};
use crate::review::compare::{Action, Comparison, ObjectChange, Placed};
use crate::yaml::{self, Node};

/// After this long the diff of a text is still right, but may not be the shortest.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 2;

pub struct Block {
    pub heading: Line,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub tag: ChangeTag,
    pub text: String,
}

pub fn blocks(comparison: &Comparison) -> impl Iterator<Item = Block> {
    comparison.objects.list.iter().map(|object| block(object, comparison.totals.clusters))
}

fn block(Placed { what, places }: &Placed<ObjectChange>, cluster_count: usize) -> Block {
    let mut rows = Rows::default();
    let remark = match &what.action {
        Action::Added(object) => {
            rows.value(ChangeTag::Insert, "", object);
            " is added"
        }
        Action::Removed(_) => " is removed",
        Action::Changed(update) => {
            for field in &update.fields {
                rows.field(field);
            }
            match update.fields.is_empty() {
                true if update.moved.is_some() => " moves",
                _ if update.is_ignored => " changes, but Flux is not set to update it",
                _ if update.has_new_suffix => " changes, and gets a new suffix",
                _ => " changes",
            }
        }
    };
    let mut owners = Vec::from_iter(places.iter().filter_map(|place| place.owner.name.as_ref()));
    owners.sort();
    let mut heading = Line::default().object(&what.key).words(remark);
    if !owners.is_empty() {
        heading = heading.words(" · ").names(owners, MOST_NAMED);
    }
    Block { heading: heading.in_clusters(places, cluster_count), rows: rows.0 }
}

#[derive(Default)]
struct Rows(Vec<Row>);

impl Rows {
    fn push(&mut self, tag: ChangeTag, text: String) {
        self.0.push(Row { tag, text });
    }

    fn value(&mut self, tag: ChangeTag, indent: &str, value: &Node) {
        let is_text_of_lines = value.text().contains('\n');
        let text = if is_text_of_lines { value.text().to_owned() } else { yaml::emit_unfolded(value) };
        for line in text.split_terminator('\n') {
            self.push(tag, format!("{indent}{line}"));
        }
    }

    fn field(&mut self, FieldChange { path, edit }: &FieldChange) {
        let remark = match edit {
            Edit::NewSuffix(stem) => format!(": follows {stem} to its new suffix"),
            Edit::Secret => ": a secret value changes".to_owned(),
            Edit::Encrypted => ": an encrypted value changes".to_owned(),
            Edit::Decrypted => ": the value is no longer encrypted".to_owned(),
            Edit::Reordered { .. } => ": the order changes".to_owned(),
            Edit::Added(_) | Edit::Removed(_) | Edit::Changed { .. } => String::new(),
        };
        self.push(ChangeTag::Equal, format!("{path}{remark}"));
        match edit {
            Edit::Added(value) => self.value(ChangeTag::Insert, "  ", value),
            Edit::Removed(value) => self.value(ChangeTag::Delete, "  ", value),
            Edit::Changed { before, after } if before.text().contains('\n') && after.text().contains('\n') => {
                // A checkout may have other line endings than its commits.
                let [old, new] = [before, after].map(|text| text.text().replace("\r\n", "\n"));
                if old == new { self.lines(before.text(), after.text()) } else { self.lines(&old, &new) }
            }
            Edit::Changed { before, after } => {
                self.value(ChangeTag::Delete, "  ", before);
                self.value(ChangeTag::Insert, "  ", after);
            }
            Edit::Reordered { before, after } => {
                self.push(ChangeTag::Delete, format!("  {}", before.join(", ")));
                self.push(ChangeTag::Insert, format!("  {}", after.join(", ")));
            }
            Edit::NewSuffix(_) | Edit::Secret | Edit::Encrypted | Edit::Decrypted => {}
        }
    }

    fn lines(&mut self, before: &str, after: &str) {
        let diff = TextDiff::configure().timeout(SEARCH_TIMEOUT).diff_lines(before, after);
        for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            self.push(ChangeTag::Equal, format!("  {}", hunk.header()));
            for change in hunk.iter_changes() {
                let is_unended = change.missing_newline() && before.ends_with('\n') != after.ends_with('\n');
                let remark = if is_unended { " (no line feed at the end)" } else { "" };
                self.push(change.tag(), format!("  {}{remark}", change.value().trim_end_matches('\n')));
            }
        }
    }
}
