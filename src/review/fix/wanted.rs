//! The annotations that the workloads of one folder need, and that no cluster forbids.

use std::collections::BTreeSet;
use std::path::Path;

use super::Site;
use super::patches::{Annotations, Target};
use crate::diagnostic::{Code, Diagnostic, Mark, problem, shown};
use crate::flux::substitute::{Defaults, Mention};
use crate::flux::{RESTARTS_FILE, SourceKind};
use crate::kustomize::Object;
use crate::render::Visit;
use crate::review::restarts::{Setting, VARIABLES_ANNOTATION, Workload};
use crate::review::stale::Cure;
use crate::yaml::{Node, Scalar};

#[derive(Default)]
pub struct Wanted {
    pub annotations: Annotations,
    /// The workloads whose annotation is not yet as it should be, or should go.
    pub changing: BTreeSet<String>,
    /// Why some variables are left out.
    pub obstacles: Vec<Diagnostic>,
}

impl Wanted {
    pub fn at(site: &Site<'_>) -> Self {
        let mut wanted = Self::default();
        let mut targets = Vec::new();
        for rendered in site.builders.iter().filter_map(|visit| visit.outcome.as_deref().ok()) {
            let workloads = Workload::all_of(&[rendered]);
            let built: Vec<&Object> = workloads.iter().map(|workload| &workload.owned.resource.built).collect();
            for (position, workload) in workloads.into_iter().enumerate() {
                let has_work = !workload.settings.is_empty() || is_fixed_in(&workload, site.folder);
                if !has_work {
                    continue;
                }
                let target = Target::of(built[position], &[&built[..position], &built[position + 1..]].concat());
                wanted.add(site, &workload, &target);
                if workload.reads_ciphertext() && is_fixed_in(&workload, site.folder) {
                    wanted.keep(site, &workload, &target);
                }
                targets.push((workload, target));
            }
        }
        for (workload, target) in targets {
            let written = workload.written_annotation(VARIABLES_ANNOTATION).map(|text| text.text().lines());
            let is_current = match (wanted.annotations.get(&target), written) {
                (Some(lines), Some(written)) => written.eq(lines),
                (Some(_), None) => false,
                (None, _) => !is_fixed_in(&workload, site.folder),
            };
            if !is_current {
                wanted.changing.insert(workload.owned.resource.object.id.to_string());
            }
        }
        wanted
    }

    /// Keeps the lines that an earlier fix may have found with a key, unless they would leak.
    fn keep(&mut self, site: &Site<'_>, workload: &Workload<'_>, target: &Target) {
        let written = workload.written_annotation(VARIABLES_ANNOTATION).map_or("", Node::text);
        for line in written.lines().map(Scalar::string) {
            let names = Mention::all_in(&line).into_iter().flat_map(|mention| mention.names).collect::<Vec<_>>();
            if !names.iter().any(|name| site.includers.iter().any(|other| may_leak_in(other, target, name))) {
                self.annotations.entry(target.clone()).or_default().insert(line.text.into());
            }
        }
    }

    fn add(&mut self, site: &Site<'_>, workload: &Workload<'_>, target: &Target) {
        let in_template = own_mentions(workload);
        for setting in workload.settings.iter().filter(|setting| !is_allowed(workload, setting)) {
            let mut names = workload.stale_names(setting, &in_template);
            names.retain(|name| Cure::of(workload, setting, name) == Cure::Annotation);
            names.retain(|name| {
                let Some(other) = site.includers.iter().find(|other| may_leak_in(other, target, name)) else {
                    return true;
                };
                self.obstacles.push(obstacle(site.folder, workload, other, name));
                false
            });
            let Some(label) = names.first() else { continue };
            // A default in a Secret is as secret as its other content.
            let defaults = if setting.config.resource.object.is_secret() { Defaults::Drop } else { Defaults::Keep };
            let expression = setting.mention.as_optional(defaults, &|name| !names.iter().any(|kept| *kept == name));
            self.annotations.entry(target.clone()).or_default().insert(format!("{label}={expression}"));
        }
    }
}

/// Whether the user has said that these Pods need no restart.
fn is_allowed(workload: &Workload<'_>, setting: &Setting<'_>) -> bool {
    let by_spec = workload.owned.rendered.spec.as_ref().map_or("", |spec| &spec.allowed_codes);
    let by_objects = [workload.owned, setting.config].map(|owned| owned.resource.object.allowed_codes());
    by_objects.into_iter().chain([by_spec]).any(|codes| Code::StaleConfig.is_among(codes))
}

fn is_in_patch_file(mark: Option<&Mark>) -> bool {
    mark.is_some_and(|mark| mark.path().ends_with(RESTARTS_FILE))
}

fn is_fixed_in(workload: &Workload<'_>, folder: &Path) -> bool {
    let mark = workload.written_annotation(VARIABLES_ANNOTATION).and_then(|annotation| annotation.mark());
    mark.is_some_and(|mark| mark.path() == folder.join(RESTARTS_FILE))
}

/// The expressions of the Pod template that stay when the patch replaces its annotation.
fn own_mentions<'a>(workload: &Workload<'a>) -> Vec<Mention<'a>> {
    let mut mentions = workload.mentions();
    let Some(annotation) = workload.written_annotation(VARIABLES_ANNOTATION) else { return mentions };
    let is_complete = workload.settings.iter().all(|setting| workload.stale_names(setting, &mentions).is_empty());
    let is_users_own_cure = is_complete && !is_in_patch_file(annotation.mark());
    if !is_users_own_cure {
        mentions.retain(|mention| !annotation.as_scalar().is_some_and(|own| std::ptr::eq(own, mention.scalar)));
    }
    mentions
}

/// Whether a Kustomization that would get the patch too may fill in a secret.
fn may_leak_in(visit: &Visit, target: &Target, name: &str) -> bool {
    let Ok(rendered) = &visit.outcome else {
        let post_build = visit.spec.as_ref().and_then(|spec| spec.post_build.as_ref());
        return post_build.is_some_and(|post_build| {
            post_build.substitute.contains_key(name)
                || post_build.sources.iter().any(|source| source.kind == SourceKind::Secret)
        });
    };
    rendered.may_be_secret(name) && rendered.resources.iter().any(|resource| target.may_select(&resource.built))
}

fn obstacle(folder: &Path, workload: &Workload<'_>, other: &Visit, name: &str) -> Diagnostic {
    let (called, mark) =
        other.spec.as_ref().map_or_else(Default::default, |spec| (spec.to_string(), spec.mark.clone()));
    let id = &workload.owned.resource.object.id;
    problem!("{id} is not cured for {name}: {called} builds {} too, and there it may come from a Secret", shown(folder))
        .at(&mark)
        .help("give each cluster an overlay of its own, or use `kubectl kustomize-watch export`")
}
