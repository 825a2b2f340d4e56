//! `diff --base`: the working tree beside a Git revision, with no cluster and no keys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Status;
use super::charts::Releases;
use super::clusters::render_cluster;
use super::config::{CompareOptions, RenderConfig};
use super::run::Run;
use crate::diagnostic::{Code, Diagnostic, Result, count, problem, shown};
use crate::event::Event;
use crate::render::{Depth, Plan, Request, Reuse, Twins, Visit};
use crate::report::Report;
use crate::review::compare::Comparison;
use crate::source::{Checkout, Commit, Loader, Record, Revision, WorkingTree, cache_home, real_path};

/// The visits of each cluster, by its folder.
type Trees = BTreeMap<PathBuf, Vec<Visit>>;

pub async fn compare(source: &RenderConfig, options: &CompareOptions, report: &Rc<Report>) -> Result<Status> {
    let folder = Loader::of_disk().locate(&source.folder)?.real;
    let checkout = Checkout::containing(&folder)
        .ok_or_else(|| problem!("{} is in no Git repository, and `--base` needs one", shown(&folder)))?;
    let commit = Commit::named(&checkout, &options.base)?;
    let outsiders = outsiders(&source.request);
    let now = Run::with_files(report, source, Record::new(Arc::new(WorkingTree::open(&checkout, &outsiders)?)))?;
    let plan_at_base = async {
        let revision = Revision::open(&checkout, &commit.id, outsiders, source.request.network)?;
        if let Some(first) = revision.unseen_changes.iter().min() {
            let files = count(revision.unseen_changes.len(), "changed file");
            let warning = problem!("the sparse checkout leaves out {files}, such as {}", shown(first));
            report.emit(Event::Warning(warning.help("what they change is not shown")));
        }
        let then = Run::with_files(report, source, Record::new(Arc::new(revision)))?;
        Ok::<_, Diagnostic>((then.plan(&folder).await, then))
    };
    let (new_plan, base) = futures::join!(now.plan(&folder), plan_at_base);
    let (old_plan, then) = base?;
    let (root, entries) = clusters_of(old_plan, new_plan)?;

    let offering = Request { reuse: Reuse::Offer, ..source.request.clone() };
    let mut after = render(&now, &offering, &root, &entries).await?;
    let twins = Twins::new(after.values().flatten().flat_map(|visit| &visit.outcome));
    let reusing = Request { reuse: Reuse::Of(Arc::new(twins)), ..source.request.clone() };
    let mut before = render(&then, &reusing, &root, &entries).await?;
    if let Some(charts) = now.charts() {
        for entry in &entries {
            let (old, new) = (before.entry(entry.clone()).or_default(), after.entry(entry.clone()).or_default());
            let mut old_releases = Releases::of(&then, charts, old, Depth::Plain).await?;
            let mut new_releases = Releases::of(&now, charts, new, Depth::Plain).await?;
            let changed = (old_releases.changed_since(&new_releases), new_releases.changed_since(&old_releases));
            futures::join!(old_releases.steady(&then, changed.0), new_releases.steady(&now, changed.1));
            old_releases.add_to(old);
            new_releases.add_to(new);
        }
    }

    let mut comparison = Comparison::default();
    for entry in &entries {
        let [old, new] = [&before, &after].map(|trees| trees.get(entry).map_or(&[][..], Vec::as_slice));
        comparison.add_cluster(entry, old, new);
    }
    let renders = before.values().chain(after.values()).flatten().flat_map(|visit| &visit.outcome);
    if renders.map(|rendered| rendered.resources.len()).sum::<usize>() == 0 && comparison.gaps.list.is_empty() {
        return Err(problem!("{} has nothing to compare", shown(&folder)).code(Code::MissingFile));
    }
    report.comparison(&comparison, Some(&commit), options.layout);
    source.warnings.report(&comparison.warnings, &*report.events())?;
    Ok(match comparison.clusters.is_empty() {
        _ if comparison.has_failure() => Status::Failed,
        true => Status::Done,
        false => Status::Differs,
    })
}

/// What a render reads because of its flags, and Git need not know of.
fn outsiders(request: &Request) -> Vec<PathBuf> {
    let files = request.variables.vars_files.iter().chain(&request.variables.env_files);
    let sources = request.local_sources.iter().map(|local| &local.folder);
    files.chain(sources).chain(&cache_home().ok()).filter_map(|path| real_path(path).ok()).collect()
}

/// The top of the repository, and the clusters that the folder has to do with in either version. Each is
/// compared whole, since an object may have moved to any of its Kustomizations.
fn clusters_of(old: Result<Plan>, new: Result<Plan>) -> Result<(PathBuf, BTreeSet<PathBuf>)> {
    let plans = match (old, new) {
        (Ok(old), Ok(new)) => vec![new, old],
        (Ok(only), Err(error)) | (Err(error), Ok(only)) if error.code == Code::MissingFile => vec![only],
        (_, Err(error)) => return Err(error),
        (Err(error), _) => return Err(error.while_doing("at the base")),
    };
    let all = || plans.iter().flat_map(|plan| &plan.clusters);
    // A folder that no cluster uses counts as one by itself, unless the other version has a use for it.
    let has_real_cluster = all().any(|cluster| cluster.is_in_use);
    let entries = all().filter(|cluster| cluster.is_in_use || !has_real_cluster).map(|cluster| cluster.entry.clone());
    Ok((plans[0].root.clone(), entries.collect()))
}

async fn render(run: &Run<'_>, request: &Request, root: &Path, entries: &BTreeSet<PathBuf>) -> Result<Trees> {
    let mut trees = Trees::new();
    for mut cluster in run.whole_clusters(root, entries).await? {
        let visits = render_cluster(run, request, &mut cluster).await?;
        trees.insert(cluster.entry, visits);
    }
    Ok(trees)
}
