//! The result of `status`.

use console::style;
use serde_json::{Value, json};

use super::json::{key_fields, merged};
use super::sanitizer::Sanitizer;
use crate::cluster::{Health, HoldOn, InventoryState, Overview, Person};
use crate::diagnostic::count;
use crate::event::Rollout;

fn state_and_reason(health: &Health) -> (&'static str, Option<&str>) {
    match health {
        Health::Judged(state) => (state.word(), state.reason()),
        Health::Missing => ("missing", None),
        Health::Unknown(cause) => ("unknown", Some(cause)),
    }
}

pub fn as_text(overview: &Overview, sanitizer: &Sanitizer) -> Vec<String> {
    let mut lines = Vec::new();
    for inventory in &overview.inventories {
        let kustomization =
            inventory.kustomization.as_ref().map(|name| format!(" · Flux Kustomization {name}")).unwrap_or_default();
        lines.push(
            style(sanitizer.names_for_terminal(&format!("{}{kustomization}", inventory.target))).bold().to_string(),
        );
        lines.extend(details(inventory).iter().map(|line| format!("  {}", sanitizer.for_terminal(line))));
        lines.push(String::new());
    }
    let holds = overview.holds.iter().map(|HoldOn { owner, by }| {
        format!("The Flux Kustomization {owner} is held by {by}. `release --kustomization {owner}` ends that")
    });
    let unreadable =
        overview.unreadable.iter().map(|name| format!("The inventory {name} is damaged, or from a later release"));
    lines.extend(holds.chain(unreadable).map(|line| sanitizer.for_terminal(&line)));
    match lines.last() {
        None => lines.push("No inventory and no hold is in this cluster, as far as you may read it".to_owned()),
        Some(last) if last.is_empty() => _ = lines.pop(),
        Some(_) => {}
    }
    lines
}

fn details(inventory: &InventoryState) -> Vec<String> {
    let by = inventory
        .applied_by
        .as_ref()
        .map(|Person { user, host, .. }| format!(" by {user} on {host}"))
        .unwrap_or_default();
    let mut lines =
        vec![format!("inventory {}", inventory.location), format!("changed{by} at {}", last_change(inventory))];
    lines.extend(inventory.watcher.iter().map(|watcher| format!("watched by {watcher}")));
    let unready = || inventory.objects.iter().filter(|(_, health)| !matches!(health, Health::Judged(Rollout::Ready)));
    lines.push(format!(
        "{}, {} ready",
        count(inventory.objects.len(), "object"),
        inventory.objects.len() - unready().count()
    ));
    for (key, health) in unready() {
        let (state, reason) = state_and_reason(health);
        lines.push(format!("! {key} {state}{}", reason.map(|reason| format!(": {reason}")).unwrap_or_default()));
    }
    match &inventory.patches {
        Some(patched) => lines.extend(patched.iter().map(|key| format!("~ {key} patched"))),
        None => lines.push("it has patches, which you may not read".to_owned()),
    }
    lines
}

fn last_change(inventory: &InventoryState) -> &str {
    inventory.applied_by.as_ref().map_or("", |person| &person.since).max(&inventory.written)
}

/// Each event's name, and its fields.
pub fn as_events(overview: &Overview) -> Vec<(&'static str, Value)> {
    let mut events = Vec::new();
    for inventory in &overview.inventories {
        let objects = inventory.objects.iter().map(|(key, health)| {
            let (state, message) = state_and_reason(health);
            merged(key_fields(key), json!({"state": state, "message": message}))
        });
        events.push((
            "inventory",
            json!({
                "name": inventory.location,
                "folder": inventory.target,
                "kustomization": inventory.kustomization,
                "appliedBy": inventory.applied_by,
                "changed": last_change(inventory),
                "watcher": inventory.watcher,
                "objects": objects.collect::<Value>(),
                "patches": inventory.patches.as_ref().map(|patched| patched.iter().map(key_fields).collect::<Value>()),
            }),
        ));
    }
    for HoldOn { owner, by } in &overview.holds {
        events.push(("hold", json!({"kustomization": owner.to_string(), "by": by})));
    }
    events.extend(
        overview
            .unreadable
            .iter()
            .map(|name| ("notice", json!({"message": format!("the inventory {name} cannot be read")}))),
    );
    events
}
