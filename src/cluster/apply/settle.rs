//! Leaving Flux's objects alone where it has applied the very same, so that no hold is needed for them.

use futures::future::join_all;

use super::plan::{Action, Plan, Write};
use super::write::Writer;
use crate::cluster::client::{Cluster, Detail, Fetched};
use crate::cluster::failure::Result;
use crate::cluster::inventory::InventoryStore;
use crate::event::{Change, Mode};

/// Asks the server about each write to an object of Flux's, and drops those that would change nothing.
pub async fn drop_idle_writes(cluster: &Cluster, inventory: &InventoryStore, plan: &mut Plan<'_>) -> Result<()> {
    let mut writes = Vec::new();
    for (position, step) in plan.steps.iter().enumerate() {
        match &step.action {
            Action::Write(write)
                if write.live.as_ref().is_some_and(|live| live.flux_owner.is_some()) && !write.is_rerun =>
            {
                writes.push((position, write.clone()));
            }
            _ => {}
        }
    }
    let current = cluster.fetch(&Vec::from_iter(writes.iter().map(|(_, write)| &write.address)), Detail::Whole).await?;
    let writer = Writer { cluster, inventory, mode: Mode::DryRun };
    let is_idle = async |((_, write), current): (&(usize, Box<Write>), &Fetched)| {
        let Ok(Some(current)) = current else { return false };
        writer.write(write, Some(current), &[]).await.is_ok_and(|result| matches!(result.change, Change::Unchanged))
    };
    let verdicts = join_all(writes.iter().zip(&current).map(is_idle)).await;
    for ((position, write), _) in writes.into_iter().zip(verdicts).filter(|(_, is_idle)| *is_idle) {
        plan.steps[position].action = Action::Unchanged(write);
    }
    Ok(())
}
