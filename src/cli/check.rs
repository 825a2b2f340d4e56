//! `check`: every cluster under a folder, with no cluster and no keys.

use std::rc::Rc;

use super::Status;
use super::config::RenderConfig;
use super::run::Run;
use crate::diagnostic::{Code, Result, problem, shown, some_of};
use crate::render::{Plan, Stop, Tree};
use crate::report::Report;
use crate::review::{Checked, Findings, Severity, State, Totals};
use crate::sync::Warnings;

/// The notice of unused Kustomizations names this many places.
const MOST_NAMED: usize = 10;

pub async fn check(source: &RenderConfig, allowed: Vec<Code>, report: &Rc<Report>) -> Result<Status> {
    let run = Run::new(report, source)?;
    let Plan { clusters, unused, oddities } = match run.worker.plan(source.request.clone(), source.folder.clone()).await
    {
        Ok(plan) => plan,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Needs(queries)) => return Err(problem!("`check` has no cluster to ask for {}", queries[0])),
    };
    let mut findings = Findings::new(allowed);
    let mut totals = Totals::default();
    let is_only_cluster = clusters.len() == 1;
    for mut plan in clusters {
        let tree = Tree::new(&run.worker, &source.request);
        let visits =
            tree.of_roots(std::mem::take(&mut plan.roots), async |unit| run.render_in_tree(unit).await).await?;
        let checked = Checked::new(&plan, &visits, &mut findings);
        if let [only] = &checked.rows[..]
            && is_only_cluster
            && only.name.is_none()
            && (only.state, only.objects) == (State::Rendered, Some(0))
        {
            return Err(problem!("{} has nothing to check", shown(&plan.entry)).code(Code::MissingFile));
        }
        totals.add(&checked);
        report.checked(&checked);
    }
    for oddity in oddities {
        findings.add_stray(if oddity.code == Code::MissingPath { Severity::Error } else { Severity::Warning }, oddity);
    }
    if !unused.is_empty() {
        let places: Vec<String> = unused.iter().map(|place| shown(place)).collect();
        report.notice(format!(
            "no cluster renders the Kustomizations in {}, so they are not checked",
            some_of(&places, MOST_NAMED)
        ));
    }
    for finding in findings.into_list() {
        match finding.severity {
            Severity::Error => totals.errors += 1,
            Severity::Warning => totals.warnings += 1,
        }
        report.finding(finding);
    }
    report.totals(&totals);
    let fails_for_warnings = totals.warnings > 0 && matches!(source.warnings, Warnings::Fail);
    Ok(if totals.errors > 0 || fails_for_warnings { Status::Failed } else { Status::Done })
}
