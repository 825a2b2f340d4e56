//! Running the orders, several at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chart_source::Content;
use super::order::{Inputs, Order};
use super::probe::{Probe, Variation};
use super::{ReleaseFacts, decoy, random};
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::flux::helm::{Release, post_render};
use crate::flux::placeholder;
use crate::helm::{self, Document, Helm, Run};
use crate::kustomize::{Cause, Object, Schema, Stage};
use crate::parallel;
use crate::render::rendered::{Rendered, Resource};
use crate::yaml::{Node, Text};

/// Much of the time goes to waiting for downloads.
const FEWEST_THREADS: usize = 4;

pub struct Charts {
    pub helm: Helm,
}

/// How closely a chart is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Plain,
    /// Its objects have trails.
    Traced,
    /// The values that differ in every render are blanked.
    Steady,
    /// It is rendered again for each variable, if it has a workload.
    Probed,
}

struct Output {
    objects: Vec<Object>,
    warnings: Vec<Diagnostic>,
    plain_crds: Vec<Text>,
    chart_name: Text,
}

impl Charts {
    /// In the order of `orders`.
    pub fn run_all(&self, orders: &[Arc<Order>], depth: Depth) -> Vec<Result<Arc<Rendered>>> {
        let helpers = parallel::cores().max(FEWEST_THREADS).min(orders.len()).saturating_sub(1);
        let run = |order: &Arc<Order>| self.run(order, depth).map(Arc::new).map_err(|error| order.blame(error));
        parallel::map_with_helpers(orders.iter(), helpers, run)
    }

    fn run(&self, order: &Order, depth: Depth) -> Result<Rendered> {
        let (release, inputs) = (&*order.release, order.inputs.as_ref().map_err(Clone::clone)?);
        let chart = inputs.source.chart(&self.helm)?;
        let name = release.name();
        let run = Run {
            chart: &chart,
            name: &name,
            namespace: release.namespace(),
            values: &inputs.merged.values,
            has_secret: !inputs.merged.secret_values.is_empty(),
            checks_schema: !release.is_on(&["install", "disableSchemaValidation"]),
            is_repeat: false,
        };
        let Output { mut objects, warnings, plain_crds, chart_name } =
            self.objects(release, &run, depth).map_err(|error| inputs.explain(error))?;
        let has_workload = objects.iter().any(|object| object.node.at(&["spec", "template"]).is_some());
        let variations = if has_workload { &inputs.variations[..] } else { &[] };
        if depth == Depth::Steady || !variations.is_empty() {
            random::blank_differences(
                &mut objects,
                &self.objects(release, &Run { is_repeat: true, ..run }, depth)?.objects,
            );
        }
        let mut lacks = inputs.merged.lacks.clone();
        let mut probes = Vec::new();
        for Variation { variable, place, release, values } in variations {
            match self.objects(release, &Run { values, checks_schema: false, ..run }, depth) {
                Ok(Output { objects: mut others, .. }) => {
                    random::blank_like(&mut others, &objects);
                    probes.push(Probe { variable: variable.clone(), place: place.clone(), objects: others });
                }
                Err(_) => lacks
                    .push(format!("the chart refuses another value for {variable}, so its restarts are not checked")),
            }
        }
        let mut disguised = BTreeSet::new();
        if run.has_secret && matches!(depth, Depth::Steady | Depth::Traced) {
            let values = &decoy::with_decoys(run.values, &inputs.merged.secret_values);
            if let Ok(mut decoys) = self.objects(release, &Run { values, checks_schema: false, ..run }, Depth::Plain) {
                random::blank_like(&mut decoys.objects, &objects);
                disguised = decoy::disguised_secrets(&objects, &decoys.objects, &inputs.secrets);
            }
        }
        let pinned_by_version = match &inputs.source.content {
            Content::Local(local) if !inputs.source.spec.follows_revisions => local.version(),
            _ => None,
        };
        let (target, digest) = (release.target(chart_name), self.helm.digest(&run));
        let is_shown = |warning: &Diagnostic| !warning.code.is_among(&order.allowed_codes);
        Ok(Rendered {
            warnings: warnings.into_iter().filter(is_shown).collect(),
            lack: (!lacks.is_empty()).then(|| problem!("{}", lacks.join("; ")).code(Code::PartialRender)),
            release: Some(ReleaseFacts { target, digest, pinned_by_version, plain_crds, probes }),
            ..inputs.rendered(objects, &disguised)
        })
    }

    fn objects(&self, release: &Release, run: &Run<'_>, depth: Depth) -> Result<Output> {
        let object = |Document { template, node }| {
            let mut object = Object::new(node, Schema::builtin());
            if depth == Depth::Traced {
                object.start_or_note(|| Cause { template: Some(template), ..Stage::Release.at(&release.mark) });
            }
            object
        };
        let documents = helm::documents(&self.helm.template(run)?)?;
        let chart_name = documents.first().map(Document::chart_name).unwrap_or_default();
        let (crds, templated): (Vec<_>, Vec<_>) = documents.into_iter().partition(Document::is_plain_crd);
        let [crds, templated] = [crds, templated].map(|documents| Vec::from_iter(documents.into_iter().map(object)));
        let plain_crds = crds.iter().map(|crd| crd.id.name.clone()).collect();
        let (objects, warnings) = post_render(release, crds, templated)?;
        Ok(Output { objects, warnings, plain_crds, chart_name })
    }
}

impl Order {
    pub(super) fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.at(&self.release.mark).about(&self.release).allowing(&self.allowed_codes).code(Code::ChartFailed)
    }
}

impl Inputs {
    pub(super) fn rendered(&self, objects: Vec<Object>, more_secrets: &BTreeSet<Text>) -> Rendered {
        let mut resources = Vec::new();
        for object in objects {
            self.secrets.add_public_name(&object.id.name);
            let mut secret_values = Vec::new();
            object.node.for_each_value(&mut |scalar| {
                if self.merged.secret_values.contains(&scalar.text) || more_secrets.contains(&scalar.text) {
                    secret_values.push(scalar.text.clone());
                }
            });
            resources.push(Resource { secret_values, ..Resource::plain(object) });
        }
        Rendered { resources, secrets: Arc::clone(&self.secrets), ..Rendered::default() }
    }

    /// Puts a complaint of helm's at the value or in the template that it names.
    fn explain(&self, error: Diagnostic) -> Diagnostic {
        let named = helm::named_value(&error.message, &self.merged.values);
        let is_own_fault =
            named.is_some_and(|(value, is_whole)| is_whole && value.is_scalar() && !placeholder::is_in(value.text()));
        let has_run = error.message.contains(" failed: ");
        if has_run && !is_own_fault && !self.merged.lacks.is_empty() {
            let lacks = self.merged.lacks.join("; ");
            return problem!("{lacks}, and without them {}", error.message).code(Code::PartialRender);
        }
        let template = match (&self.source.content, helm::named_template(&error.message)) {
            (Content::Local(local), Some((path, line))) => local.mark(&path, line),
            _ => None,
        };
        let has_secret = |value: &Node| value.any_value(&mut |scalar| self.merged.secret_values.contains(&scalar.text));
        match named.and_then(|(value, _)| Some((value, value.mark()?))) {
            Some((value, mark)) => error.at(mark).secret(has_secret(value)).also("the template", &template),
            None => error.at(&template),
        }
    }
}
