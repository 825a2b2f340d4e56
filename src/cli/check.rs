//! `check`: every cluster under a folder, with no cluster and no keys.

use std::rc::Rc;

use super::Status;
use super::clusters::Clusters;
use super::config::{CheckOptions, RenderConfig};
use super::fix::fix;
use crate::diagnostic::{Code, Result, problem, shown, some_of};
use crate::event::Mode;
use crate::render::{Depth, Plan};
use crate::report::Report;
use crate::review::fix::has_fix;
use crate::review::{Checked, Findings, Severity, State, Totals};
use crate::sync::Warnings;

/// The notice of unused Kustomizations names this many places.
const MOST_NAMED: usize = 10;

pub async fn check(source: &RenderConfig, options: CheckOptions, report: &Rc<Report>) -> Result<Status> {
    if let Some(mode) = options.fix {
        fix(source, mode, report).await?;
        if mode == Mode::DryRun {
            return Ok(Status::Done);
        }
    }
    let mut clusters = Clusters::with_releases(source, Depth::Probed, report).await?;
    let mut findings = Findings::new(options.allowed);
    let mut totals = Totals::default();
    let is_only_cluster = clusters.trees.len() == 1;
    for (plan, visits) in clusters.plan.clusters.iter().zip(&clusters.trees) {
        let checked = Checked::new(plan, visits, &mut findings);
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
    check_fixes(&mut clusters, source, &mut findings, report).await?;
    let Plan { oddities, unused, .. } = clusters.plan;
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
    let mut has_more_than_hints = false;
    for finding in findings.into_list() {
        has_more_than_hints |= !finding.diagnostic.code.is_hint();
        match finding.severity {
            Severity::Error => totals.errors += 1,
            Severity::Warning => totals.warnings += 1,
        }
        report.finding(finding);
    }
    report.totals(&totals);
    let fails_for_warnings = has_more_than_hints && matches!(source.warnings, Warnings::Fail);
    Ok(if totals.errors > 0 || fails_for_warnings { Status::Failed } else { Status::Done })
}

async fn check_fixes(
    clusters: &mut Clusters,
    source: &RenderConfig,
    findings: &mut Findings,
    report: &Rc<Report>,
) -> Result<()> {
    if !has_fix(&clusters.loader(), clusters.visits()) {
        return Ok(());
    }
    clusters.add_the_others(source, report).await?;
    let (planner, folders) = clusters.planner();
    for folder in &folders {
        planner.check(folder, findings);
    }
    Ok(())
}
