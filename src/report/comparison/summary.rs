//! What a reviewer needs first. The sections are in the order of what could go wrong.

use std::collections::BTreeMap;

use super::{Line, MOST_NAMED, Span};
use crate::change::{Edit, Key};
use crate::diagnostic::{count, shown};
use crate::review::compare::{Action, ClusterChange, Comparison, Effect, Fate, Gap, Placed, Totals, Version};
use crate::source::Commit;

/// A cluster's line names this many Kustomizations.
const MOST_OWNERS: usize = 10;

pub struct Section {
    pub title: &'static str,
    pub lines: Vec<Line>,
}

pub fn headline(comparison: &Comparison, base: Option<&Commit>) -> Line {
    let Totals { clusters, added, changed, removed, .. } = comparison.totals;
    let mut counts = Vec::new();
    for (number, word) in [(added, "added"), (changed, "changed"), (removed, "removed")] {
        match number {
            0 => {}
            _ if counts.is_empty() => counts.push(format!("{} {word}", count(number, "object"))),
            _ => counts.push(format!("{number} {word}")),
        }
    }
    let Some(base) = base else {
        let counts = if counts.is_empty() { "No object changes".to_owned() } else { counts.join(", ") };
        return Line::default().words(format!(
            "{counts} in {}, beside what Helm has stored",
            count(comparison.totals.releases, "HelmRelease")
        ));
    };
    let start = match comparison.clusters.len() {
        0 if comparison.gaps.list.is_empty() => format!("No object changes in {}", count(clusters, "cluster")),
        0 => "No object changes in what could be compared".to_owned(),
        _ if counts.is_empty() => "Only labels and checksums of charts change".to_owned(),
        some => format!("{} in {some} of {}", counts.join(", "), count(clusters, "cluster")),
    };
    let line = Line::default().words(start).words(" since ").name(&base.revision);
    match base.is_merge_base {
        _ if base.id.starts_with(&base.revision) => line,
        true => line.words(format!(" (merge base {})", base.short_id())),
        false => line.words(format!(" ({})", base.short_id())),
    }
}

/// Only those that have lines.
pub fn sections(comparison: &Comparison) -> Vec<Section> {
    let clusters = comparison.totals.clusters;
    let gaps = |is_failure: bool| {
        let chosen = comparison.gaps.list.iter().filter(move |gap| gap.what.is_failure == is_failure);
        chosen.map(|gap| gap_line(gap).in_clusters(&gap.places, clusters)).collect()
    };
    let [deprived, stale, restarting] = restarts(comparison);
    let mut skipped: Vec<Line> = gaps(false);
    if comparison.totals.skipped > 0 {
        let number = comparison.totals.skipped;
        skipped.push(Line::default().words(format!("{number} in all cannot be rendered here; `check` lists them")));
    }
    let sections = [
        ("Where", comparison.clusters.iter().flat_map(cluster_lines).collect()),
        ("Failing", gaps(true)),
        ("No longer encrypted", about_objects(comparison, decrypted)),
        ("Flux would prune", pruned(comparison)),
        ("Uninstalled and installed again", reinstalls(comparison)),
        ("Removed, and still needed", deprived),
        ("Immutable fields that change", about_objects(comparison, immutable)),
        ("New configuration that Flux will not restart", stale),
        ("Restarting", restarting),
        ("Images", images(comparison)),
        ("Moved", about_objects(comparison, moved)),
        ("Removed, and not known to be pruned", about_objects(comparison, unpruned)),
        ("Not compared", skipped),
    ];
    let sections = sections.into_iter().map(|(title, lines)| Section { title, lines });
    sections.filter(|section| !section.lines.is_empty()).collect()
}

fn cluster_lines(cluster: &ClusterChange) -> Vec<Line> {
    let mut line = Line::default().name(shown(&cluster.entry));
    match cluster.only_in {
        Some(Version::WorkingTree) => line = line.words(" (new)"),
        Some(Version::Base) => line = line.words(" (removed)"),
        None => {}
    }
    let names = Vec::from_iter(cluster.owners.iter().filter_map(|owner| owner.name.as_ref()));
    let mut lines = vec![if names.is_empty() { line } else { line.words(": ").names(names, MOST_OWNERS) }];
    for name in cluster.owners.iter().filter(|owner| owner.is_suspended).filter_map(|owner| owner.name.as_ref()) {
        lines.push(Line::default().name(name).words(" is suspended, so nothing happens there until it is resumed"));
    }
    lines
}

fn gap_line(Placed { what: Gap { name, only_in, cause, .. }, .. }: &Placed<Gap>) -> Line {
    let line = match name {
        Some(name) => Line::default().name(name),
        None => Line::default().words("The root"),
    };
    let line = line.words(match only_in {
        Some(Version::Base) => ", at the base: ",
        Some(Version::WorkingTree) => ", with this change: ",
        None => ", with and without this change: ",
    });
    let line = line.with(Span::Message(cause.message.clone()));
    match cause.mark.as_ref().map(|mark| mark.place()) {
        Some(place) => line.words(" at ").name(format!("{}:{}", shown(&place.path), place.line)),
        None => line,
    }
}

/// A line for each object of which `remark` has something to say.
fn about_objects(comparison: &Comparison, remark: fn(Line, &Action) -> Option<Line>) -> Vec<Line> {
    let mut lines = Vec::new();
    for Placed { what, places } in &comparison.objects.list {
        let line = remark(Line::default().object(&what.key), &what.action);
        lines.extend(line.map(|line| line.in_clusters(places, comparison.totals.clusters)));
    }
    lines
}

/// What else is lost when an object is deleted.
pub fn loss_with(key: &Key) -> Option<&'static str> {
    match (key.group.as_str(), key.kind.as_str()) {
        ("", "Namespace") => Some("all that is in it goes too"),
        ("", "PersistentVolumeClaim" | "PersistentVolume") => Some("its data may go too"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("all objects of its kind go too"),
        ("helm.toolkit.fluxcd.io", "HelmRelease") => Some("its release is uninstalled"),
        _ => None,
    }
}

fn pruned(comparison: &Comparison) -> Vec<Line> {
    let is_pruned = |action: &Action| matches!(action, Action::Removed(Fate::Pruned));
    let mut objects = Vec::from_iter(comparison.objects.list.iter().filter(|object| is_pruned(&object.what.action)));
    objects.sort_by_key(|object| loss_with(&object.what.key).is_none());
    let mut lines = Vec::new();
    for Placed { what, places } in objects {
        let mut line = Line::default().object(&what.key);
        if let Some(loss) = loss_with(&what.key) {
            line = line.words(": ").with(Span::Alarm(loss));
        }
        lines.push(line.in_clusters(places, comparison.totals.clusters));
    }
    lines
}

fn reinstalls(comparison: &Comparison) -> Vec<Line> {
    let mut lines = Vec::new();
    for Placed { what, places } in &comparison.reinstalls.list {
        let line = Line::default().name(&what.name).words(format!(" has another {}, so ", what.cause));
        let line = line.with(Span::Alarm("all of its objects are deleted first"));
        lines.push(line.in_clusters(places, comparison.totals.clusters));
    }
    lines
}

fn unpruned(line: Line, action: &Action) -> Option<Line> {
    match action {
        Action::Removed(Fate::Kept(reason)) => Some(line.words(format!(" stays, because {reason}"))),
        Action::Removed(Fate::Unknown) => Some(line.words(": the repository does not tell whether it is pruned")),
        _ => None,
    }
}

fn decrypted(line: Line, action: &Action) -> Option<Line> {
    let Action::Changed(update) = action else { return None };
    let fields =
        Vec::from_iter(update.fields.iter().filter(|field| field.edit == Edit::Decrypted).map(|field| &field.path));
    (!fields.is_empty()).then(|| line.words(": ").names(fields, MOST_NAMED))
}

fn immutable(line: Line, action: &Action) -> Option<Line> {
    let Action::Changed(update) = action else { return None };
    let outcome = if update.is_forced { "Flux will delete and recreate it" } else { "the apply will fail" };
    let line = line.words(": ").names(&update.immutable, MOST_NAMED).words(", so ").with(Span::Alarm(outcome));
    (!update.immutable.is_empty()).then_some(line)
}

fn moved(line: Line, action: &Action) -> Option<Line> {
    let Action::Changed(update) = action else { return None };
    let moved = update.moved.as_ref()?;
    let [from, to] = [&moved.from, &moved.to].map(|name| name.as_deref().unwrap_or("the root"));
    let line = line.words(" from ").name(from).words(" to ").name(to);
    let risk = Span::Alarm("Flux prunes it if it reconciles the old Kustomization first");
    Some(if moved.may_be_pruned { line.words("; ").with(risk) } else { line })
}

/// The workloads that lose their configuration, those that keep their Pods, and those that get new ones.
fn restarts(comparison: &Comparison) -> [Vec<Line>; 3] {
    let [mut deprived, mut stale, mut restarting] = [Vec::new(), Vec::new(), Vec::new()];
    for Placed { what, places } in &comparison.restarts.list {
        let line = Line::default().object(&what.workload);
        let (list, line) = match &what.effect {
            Effect::NewTemplate => (&mut restarting, line),
            Effect::Random => {
                (&mut restarting, line.words(" may, since its template has a value that differs in every render"))
            }
            Effect::Reloaded(configs) => {
                (&mut restarting, line.words(", by Reloader, for ").names(configs, MOST_NAMED))
            }
            Effect::Stale(configs) => (&mut stale, line.words(" reads ").names(configs, MOST_NAMED)),
            Effect::Deprived(configs) => {
                (&mut deprived, line.words(" cannot start a Pod without ").names(configs, MOST_NAMED))
            }
            Effect::Withheld(reason) => (&mut stale, line.words(format!(" has a new template, but {reason}"))),
        };
        list.push(line.in_clusters(places, comparison.totals.clusters));
    }
    [deprived, stale, restarting]
}

/// With only the start of its digest.
fn short(image: &str) -> String {
    const DIGITS: usize = 12;
    match image.split_once("@sha256:") {
        Some((name, digest)) => format!("{name}@sha256:{}", digest.get(..DIGITS).unwrap_or(digest)),
        None => image.to_owned(),
    }
}

fn images(comparison: &Comparison) -> Vec<Line> {
    let mut users: BTreeMap<_, (Vec<&Key>, Vec<_>)> = BTreeMap::new();
    for Placed { what, places } in &comparison.objects.list {
        for image in &what.images {
            let (keys, all_places) = users.entry((&image.after, &image.before)).or_default();
            keys.push(&what.key);
            all_places.extend_from_slice(places);
        }
    }
    let mut lines = Vec::new();
    for ((after, before), (mut keys, mut places)) in users {
        keys.sort();
        places.sort_by(|a, b| a.cluster.cmp(&b.cluster));
        let line = match before {
            Some(before) => Line::default().name(short(before)).words(" → ").name(short(after)),
            None => Line::default().name(short(after)).words(" (new)"),
        };
        lines.push(line.words(" in ").names(keys, MOST_NAMED).in_clusters(&places, comparison.totals.clusters));
    }
    lines
}
