//! `--charts`: adding what the HelmReleases render to, to the visits of a tree.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;

use super::run::Run;
use crate::cluster;
use crate::diagnostic::{Diagnostic, Result};
use crate::helm::{Capabilities, Helm};
use crate::render::{Charts, Depth, Holder, Order, Rendered, Stop, Visit, with_releases};
use crate::review::compare::Comparison;
use crate::source::Network;
use crate::sync::Renders;
use crate::yaml;

#[derive(Clone)]
pub struct ChartOptions {
    pub program: String,
    pub network: Network,
    pub capabilities: Capabilities,
}

impl ChartOptions {
    pub fn charts(self) -> Arc<Charts> {
        Arc::new(Charts { helm: Helm::new(self.program, self.network, self.capabilities) })
    }
}

/// The releases of one tree.
pub struct Releases {
    charts: Arc<Charts>,
    orders: Vec<Arc<Order>>,
    outcomes: Vec<Result<Arc<Rendered>>>,
}

impl Releases {
    pub async fn of(run: &Run<'_>, charts: &Arc<Charts>, visits: &[Visit], depth: Depth) -> Result<Self> {
        let holder = |(position, visit): (usize, &Visit)| {
            Some(Holder { position, destination: visit.destination().cloned(), rendered: visit.outcome.clone().ok()? })
        };
        Self::among(run, charts, visits.iter().enumerate().filter_map(holder).collect(), depth).await
    }

    async fn among(run: &Run<'_>, charts: &Arc<Charts>, holders: Vec<Holder>, depth: Depth) -> Result<Self> {
        let orders = loop {
            match run.worker.orders(run.request().clone(), holders.clone(), depth).await {
                Ok(orders) => break Vec::from_iter(orders.into_iter().map(Arc::new)),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Needs(queries)) => run.supply(queries).await?,
            }
        };
        let outcomes = run.worker.run_charts(Arc::clone(charts), orders.clone(), depth).await;
        Ok(Self { charts: Arc::clone(charts), orders, outcomes })
    }

    fn digest(&self, position: usize) -> Option<&String> {
        Some(&self.outcomes[position].as_ref().ok()?.release.as_ref()?.digest)
    }

    /// Those for which helm or the post-renderers were given something else than in `other`.
    pub fn changed_since(&self, other: &Self) -> Vec<usize> {
        let named = |releases: &'_ Self, position: usize| {
            let release = &releases.orders[position].release;
            (
                release.id.clone(),
                release.spec.get("postRenderers").map(yaml::to_json),
                releases.digest(position).cloned(),
            )
        };
        let known = BTreeSet::from_iter((0..other.orders.len()).map(|position| named(other, position)));
        (0..self.orders.len())
            .filter(|position| self.digest(*position).is_some() && !known.contains(&named(self, *position)))
            .collect()
    }

    /// Blanks the random values of some.
    pub async fn steady(&mut self, run: &Run<'_>, positions: Vec<usize>) {
        let orders = positions.iter().map(|position| Arc::clone(&self.orders[*position])).collect();
        let outcomes = run.worker.run_charts(Arc::clone(&self.charts), orders, Depth::Steady).await;
        for (position, outcome) in positions.into_iter().zip(outcomes) {
            self.outcomes[position] = outcome;
        }
    }

    pub fn add_to(self, visits: &mut Vec<Visit>) {
        let releases = self.orders.iter().zip(self.outcomes);
        let releases = releases.map(|(order, outcome)| order.visit(Some(&visits[order.parent]), outcome)).collect();
        *visits = with_releases(std::mem::take(visits), releases);
    }
}

/// Does nothing without `--charts`.
pub async fn add_releases(run: &Run<'_>, visits: &mut Vec<Visit>, depth: Depth) -> Result<()> {
    if let Some(charts) = run.charts() {
        Releases::of(run, charts, visits, depth).await?.add_to(visits);
    }
    Ok(())
}

/// Compares the releases of `renders` with those that Helm has stored in the cluster.
pub async fn beside_stored(run: &Run<'_>, options: &ChartOptions, renders: &Renders) -> Result<Comparison> {
    let cluster = run.cluster().await?;
    let capabilities = cluster::capabilities(&cluster, options.capabilities.clone()).await?;
    let charts = ChartOptions { capabilities, ..options.clone() }.charts();
    let holders =
        renders.all().map(|rendered| Holder { position: 0, destination: None, rendered: Arc::clone(rendered) });
    let Releases { orders, outcomes, .. } = Releases::among(run, &charts, holders.collect(), Depth::Steady).await?;
    let stored = join_all(orders.iter().map(|order| cluster::stored_release(&cluster, &order.release))).await;
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for ((order, mut outcome), stored) in orders.iter().zip(outcomes).zip(stored) {
        if order.destination().is_some() {
            outcome = Err(order.sent_elsewhere());
        }
        if let Ok(now) = &outcome
            && let Some(stored) = stored.map_err(Diagnostic::from).transpose()
        {
            before.push(order.visit(None, stored.and_then(|stored| stored.rendered(order, now))));
        }
        after.push(order.visit(None, outcome));
    }
    let mut comparison = Comparison::default();
    comparison.add_cluster(cluster.destination().name().as_ref(), &before, &after);
    Ok(comparison)
}
