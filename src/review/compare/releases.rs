//! What is particular to the objects of a Helm release.

use super::members::Member;
use crate::change::{Edit, FieldChange, Step};
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::helm::GROUP;
use crate::render::{ReleaseFacts, Visit, has_random_value};
use crate::secrets::MASK;
use crate::yaml::Node;

/// Nearly every chart puts these on all of its objects.
const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/// Whether a change only follows from others. It still counts for a restart.
pub fn is_noise(change: &FieldChange) -> bool {
    match (&change.path.0[..], &change.edit) {
        ([.., Step::Key(parent), Step::Key(key)], edit) if is_noisy(parent, key, new_or_last_value(edit)) => true,
        ([.., Step::Key(parent)], Edit::Added(whole) | Edit::Removed(whole)) => {
            !whole.entries().is_empty()
                && whole.entries().iter().all(|(key, value)| is_noisy(parent, &key.text, Some(value)))
        }
        _ => false,
    }
}

fn new_or_last_value(edit: &Edit) -> Option<&Node> {
    match edit {
        Edit::Added(value) | Edit::Removed(value) | Edit::Changed { after: value, .. } => Some(value),
        _ => None,
    }
}

/// `value` is `None` if it is hidden.
fn is_noisy(parent: &str, key: &str, value: Option<&Node>) -> bool {
    let may_be_digest = |value: &Node| {
        let text = value.text();
        text == MASK
            || has_random_value(value)
            || (text.len() >= 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    match parent {
        "labels" => VERSION_LABELS.contains(&key) || key.starts_with(GROUP),
        "annotations" => key.contains("checksum") && value.is_none_or(may_be_digest),
        _ => false,
    }
}

/// A release that helm-controller replaces with another.
#[derive(Debug)]
pub struct Reinstall {
    pub name: String,
    /// The part of its identity that changes.
    pub cause: &'static str,
}

fn facts(visit: Option<&Visit>) -> Option<&ReleaseFacts> {
    visit?.outcome.as_ref().ok()?.release.as_ref()
}

pub fn reinstall<'a>(member: &Member<'a>) -> Option<(&'a Visit, Reinstall)> {
    let cause = facts(member.after)?.target.change_since(&facts(member.before)?.target)?;
    Some((member.after?, Reinstall { name: member.after?.name()?, cause }))
}

/// For a chart whose files have changed, and whose version has not.
pub fn unbumped_version(member: &Member<'_>) -> Option<Diagnostic> {
    let old = facts(member.before)?.pinned_by_version.as_ref()?;
    let new = facts(member.after)?.pinned_by_version.as_ref()?;
    let warning = problem!("the chart has changed and its version has not, so Flux will go on with the old one")
        .code(Code::UnbumpedChart)
        .at(&new.version.mark)
        .help("raise the version, or give the HelmRelease's chart `reconcileStrategy: Revision`");
    (old.version.text == new.version.text && old.digest != new.digest).then_some(warning)
}
