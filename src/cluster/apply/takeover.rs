//! Folding the fields of an earlier `kubectl apply` into ours. Until then they have an owner that
//! never comes back, and one that is removed from the manifest stays.

use serde_json::{Value, json};

use super::plan::Write;
use crate::change::Key;
use crate::cluster::client::{Api, ApiResult, Detail};
use crate::cluster::failure::MOST_CONFLICTS;
use crate::cluster::fields::{self, Field};
use crate::cluster::json::text;
use crate::cluster::live::{SERVER_SIDE_MANAGER, is_client_side_apply};

pub(super) async fn take_over(api: &Api, write: &Write) -> ApiResult<()> {
    let mut conflicts = 0;
    loop {
        let Some(object) = api.get(write.address.path(), Detail::Metadata).await? else { return Ok(()) };
        let Some(entries) = folded_entries(&write.address.key, &object, &write.manager) else { return Ok(()) };
        match api.send(&fields::replace_entries(write.address.path(), &object, entries, &write.manager)).await {
            Err(error) if error.has_code(409) && conflicts < MOST_CONFLICTS => conflicts += 1,
            result => return result.map(drop),
        }
    }
}

/// The `managedFields` that an object has after the takeover. `None` if there is nothing to take over.
pub(super) fn folded_entries(key: &Key, object: &Value, manager: &str) -> Option<Vec<Value>> {
    let (mut folded, mut entries): (Vec<Value>, Vec<Value>) =
        fields::entries(object).iter().cloned().partition(|entry| is_ours_or_taken_over(object, entry, manager));
    if folded.iter().all(|entry| fields::is_applied_by(entry, manager)) {
        return None;
    }
    // The paths of another API version may mean other fields, so only those of one version are kept.
    folded.sort_by_key(|entry| !fields::is_applied_by(entry, manager));
    let first = folded.first()?;
    let mut ours =
        json!({"manager": manager, "operation": "Apply", "apiVersion": first["apiVersion"], "time": first["time"]});
    let of_same_version = folded.iter().filter(|entry| entry["apiVersion"] == first["apiVersion"]);
    let mut owned: Vec<Field> = of_same_version.flat_map(fields::owned_by).collect();
    if key.is("", "Secret") {
        owned = owned.into_iter().map(as_stored).collect();
    }
    fields::set_owned(&mut ours, owned);
    entries.push(ours);
    Some(entries)
}

/// An apply of a Secret's `stringData` owns keys there, though they are stored in `data`.
fn as_stored(mut field: Field) -> Field {
    if field.len() > 1 && field[0] == "f:stringData" {
        field[0] = "f:data".into();
    }
    field
}

pub(super) fn is_ours_or_taken_over(object: &Value, entry: &Value, manager: &str) -> bool {
    if fields::is_applied_by(entry, manager) || is_client_side_apply(object, entry) {
        return true;
    }
    if !fields::is_applied_by(entry, SERVER_SIDE_MANAGER) {
        return false;
    }
    // Somebody who adds a few fields to our object with kubectl has not applied its manifest.
    let Some(ours) = fields::entries(object).iter().find(|entry| fields::is_applied_by(entry, manager)) else {
        return true;
    };
    let ours = fields::owned_by(ours);
    fields::owned_by(entry).iter().any(|field| fields::is_content(field) && ours.contains(field))
}

/// Whether `forced`, the result of a forced apply by `manager`, has changed no value that it took
/// from the server-side apply that is to be taken over.
///
/// The server looks for conflicts before it fills in defaults or puts quantities in their usual form.
/// So the very manifest that kubectl has applied can conflict, as `volumeClaimTemplates` always do.
pub(super) fn keeps_kubectls_values(object: &Value, forced: &Value, manager: &str) -> bool {
    let is_kubectls = |entry: &&Value| fields::is_applied_by(entry, SERVER_SIDE_MANAGER);
    let Some(before) = fields::entries(object).iter().find(is_kubectls) else { return false };
    let still_owned = fields::entries(forced).iter().find(is_kubectls).map(fields::owned_by).unwrap_or_default();
    let is_kept = |field: &Field| {
        still_owned.contains(field) || fields::value_at(object, field) == fields::value_at(forced, field)
    };
    // The fields of another API version cannot be looked up in this one.
    let is_comparable = before["apiVersion"] == object["apiVersion"];
    is_comparable && is_ours_or_taken_over(object, before, manager) && fields::owned_by(before).iter().all(is_kept)
}

/// Whether a conflict with this manager ends with the takeover. One with a server-side apply is
/// for the user to decide, as it is in kubectl.
pub(super) fn yields(object: &Value, manager: &str) -> bool {
    fields::entries(object)
        .iter()
        .any(|entry| text(entry, "/manager") == manager && is_client_side_apply(object, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_earlier_apply_of_the_manifest_is_taken_over() {
        let entry = |manager: &str, operation: &str, key: &str| json!({"manager": manager, "operation": operation, "fieldsV1": {"f:data": {format!("f:{key}"): {}}}});
        let ours = || entry("us", "Apply", "a");
        for (case, entries, expected) in [
            ("client-side", vec![entry("kubectl-client-side-apply", "Update", "a")], Some("us")),
            ("server-side", vec![entry("kubectl", "Apply", "a"), entry("helm", "Apply", "b")], Some("helm us")),
            ("server-side, beside us", vec![ours(), entry("kubectl", "Apply", "a")], Some("us")),
            ("an addition", vec![ours(), entry("kubectl", "Apply", "b")], None),
            ("an edit", vec![ours(), entry("kubectl-edit", "Update", "b")], None),
            ("another tool", vec![entry("helm", "Apply", "a")], None),
        ] {
            let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": "{}"});
            let object = json!({"metadata": {"annotations": annotations, "managedFields": entries}});
            let managers = folded_entries(&Key::default(), &object, "us")
                .map(|entries| entries.iter().map(|entry| text(entry, "/manager")).collect::<Vec<_>>().join(" "));
            assert_eq!(managers.as_deref(), expected, "{case}");
        }
    }
}
