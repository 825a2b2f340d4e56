//! Folding the fields of an earlier `kubectl apply` into ours. Until then they have an owner that
//! never comes back, and one that is removed from the manifest stays.

use serde_json::{Value, json};

use super::plan::Write;
use crate::cluster::client::{Api, Detail, IgnoreStatus};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::fields;
use crate::cluster::json::text;
use crate::cluster::live::CLIENT_SIDE_MANAGERS;
use crate::diagnostic::problem;

/// Others may write the object between our read and our write this many times in a row.
const MOST_CONFLICTS: usize = 5;

pub(super) async fn take_over_client_side_fields(api: &Api, write: &Write) -> Result<()> {
    for _ in 0..MOST_CONFLICTS {
        let Some(object) = api.get(write.address.path(), Detail::Metadata).await? else { return Ok(()) };
        let Some(entries) = folded_entries(&object, &write.manager) else { return Ok(()) };
        let request = fields::replace_entries(write.address.path(), &object, entries, &write.manager);
        if api.send(&request).await.ignore_status(&[409])?.is_some() {
            return Ok(());
        }
    }
    Err(Failure::Refused(problem!("the object keeps changing, so its client-side apply cannot be taken over")))
}

/// `None` if there is nothing to fold.
fn folded_entries(object: &Value, manager: &str) -> Option<Vec<Value>> {
    let is_folded = |entry: &Value| {
        let is_ours_or_client_side = match text(entry, "/operation") {
            "Apply" => entry["manager"] == manager,
            _ => CLIENT_SIDE_MANAGERS.contains(&text(entry, "/manager")),
        };
        is_ours_or_client_side && text(entry, "/subresource").is_empty()
    };
    let (folded, mut entries): (Vec<Value>, Vec<Value>) = fields::entries(object).iter().cloned().partition(is_folded);
    let first = folded.first()?;
    let mut ours =
        json!({"manager": manager, "operation": "Apply", "apiVersion": first["apiVersion"], "time": first["time"]});
    // The paths of another API version may mean other fields.
    let of_same_version = folded.iter().filter(|entry| entry["apiVersion"] == first["apiVersion"]);
    fields::set_owned(&mut ours, of_same_version.flat_map(fields::owned_by).collect());
    entries.push(ours);
    Some(entries)
}
