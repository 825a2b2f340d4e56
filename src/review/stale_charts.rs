//! Workloads of a chart that keep their old configuration when a variable changes.

use std::collections::BTreeSet;

use super::restarts::{Workload, pod_template};
use super::stale::any_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::Object;
use crate::render::{Probe, has_random_value};
use crate::yaml::Text;

pub const ADVICE: &str = "`--fix` does not reach into charts: put the variable in the Pods' annotations, through the \
                          chart's values or a post-renderer, or use Reloader";

fn probes<'a>(workload: &Workload<'a>) -> &'a [Probe] {
    workload.owned.rendered.release.as_ref().map_or(&[], |release| &release.probes)
}

fn varied<'a>(probe: &'a Probe, object: &Object) -> Option<&'a Object> {
    probe.objects.iter().find(|other| other.id.same(&object.id))
}

/// Whether another value of a variable gives the workload new Pods. A random value in its template does at every upgrade.
pub fn restarts_for(workload: &Workload<'_>, variable: &Text) -> bool {
    let object = &workload.owned.resource.object;
    let Some(probe) = probes(workload).iter().find(|probe| probe.variable == *variable) else { return false };
    pod_template(object).is_some_and(has_random_value)
        || varied(probe, object).and_then(pod_template) != pod_template(object)
}

/// For the ConfigMaps and Secrets of the chart itself.
pub fn warning(workload: &Workload<'_>) -> Option<Diagnostic> {
    let mut stale = Vec::new();
    for probe in probes(workload).iter().filter(|probe| !restarts_for(workload, &probe.variable)) {
        for read in workload.configs.iter().filter(|read| workload.is_beside(&read.config)) {
            let config = &read.config.resource.object;
            let has_changed =
                varied(probe, config).is_some_and(|other| read.content_of(other) != read.content_of(config));
            if has_changed && !workload.is_reloaded_for(&read.config) {
                stale.push((probe, config));
            }
        }
    }
    let (first, config) = stale.first()?;
    let names = BTreeSet::from_iter(stale.iter().map(|(probe, _)| probe.variable.as_str()));
    let object = &workload.owned.resource.object;
    let message = format!("Flux will not restart {} when {} changes", object.id, any_of(&names));
    let cause = format!("the chart puts it in {}, and its Pod template stays the same", config.id);
    let warning = first.place.clone().reworded(|_| message).code(Code::StaleConfig);
    Some(warning.allowing(object.allowed_codes()).help(cause).help(ADVICE))
}
