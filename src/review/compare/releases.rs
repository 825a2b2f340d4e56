//! What is particular to the objects of a Helm release.

use super::members::Member;
use crate::change::{Edit, FieldChange, Step};
use crate::diagnostic::{Code, Diagnostic, problem};
use crate::flux::helm::GROUP;
use crate::render::{ChartVersion, Visit};

/// Nearly every chart puts these on all of its objects.
const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/// Whether a change only follows from others. It still counts for a restart.
pub fn is_noise(change: &FieldChange) -> bool {
    match (&change.path.0[..], &change.edit) {
        ([.., Step::Key(parent), Step::Key(key)], _) if is_noisy_key(parent, key) => true,
        ([.., Step::Key(parent)], Edit::Added(whole) | Edit::Removed(whole)) => {
            !whole.entries().is_empty() && whole.entries().iter().all(|(key, _)| is_noisy_key(parent, &key.text))
        }
        _ => false,
    }
}

fn is_noisy_key(parent: &str, key: &str) -> bool {
    match parent {
        "labels" => VERSION_LABELS.contains(&key) || key.starts_with(GROUP),
        "annotations" => key.contains("checksum"),
        _ => false,
    }
}

/// For a chart whose files have changed, and whose version has not.
pub fn unbumped_version(member: &Member<'_>) -> Option<Diagnostic> {
    fn version(visit: Option<&Visit>) -> Option<&ChartVersion> {
        visit?.outcome.as_ref().ok()?.release.as_ref()?.pinned_by_version.as_ref()
    }
    let (old, new) = (version(member.before)?, version(member.after)?);
    let warning = problem!("the chart has changed and its version has not, so Flux will go on with the old one")
        .code(Code::UnbumpedChart)
        .at(&new.version.mark)
        .help("raise the version, or give the HelmRelease's chart `reconcileStrategy: Revision`");
    (old.version.text == new.version.text && old.digest != new.digest).then_some(warning)
}
