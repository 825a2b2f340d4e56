//! A comparison as events, with the totals last. `docs/reviewing.md` lists their fields.

use serde_json::{Value, json};

use super::summary::loss_with;
use crate::change::{Edit, FieldChange, Key};
use crate::diagnostic::shown;
use crate::report::json::{diagnostic_fields, key_fields, merged, value_of};
use crate::review::compare::{Action, Comparison, Effect, Fate, Gap, ObjectChange, Place, Placed, Reinstall, Restart};
use crate::source::Commit;

pub fn events(comparison: &Comparison, base: Option<&Commit>) -> Vec<(&'static str, Value)> {
    let mut events = Vec::new();
    events.extend(comparison.gaps.list.iter().map(|gap| ("gap", with_places(gap, gap_fields))));
    events.extend(comparison.objects.list.iter().map(|object| ("change", with_places(object, change_fields))));
    events.extend(comparison.restarts.list.iter().map(|restart| ("restart", with_places(restart, restart_fields))));
    let reinstall_fields = |reinstall: &Reinstall| json!({"name": reinstall.name, "changed": reinstall.cause});
    events
        .extend(comparison.reinstalls.list.iter().map(|release| ("reinstall", with_places(release, reinstall_fields))));
    events.push((
        "compared",
        merged(
            json!(comparison.totals),
            json!({"base": base.map(|base| &base.revision), "commit": base.map(|base| &base.id)}),
        ),
    ));
    events
}

fn with_places<T>(Placed { what, places }: &Placed<T>, fields: fn(&T) -> Value) -> Value {
    let place = |Place { cluster, owner, renaming }: &Place| {
        let [replaces, name] = [0, 1].map(|side| renaming.as_ref().map(|names| &names[side]));
        let suspended = owner.is_suspended.then_some(true);
        let more = json!({"kustomization": owner.name, "suspended": suspended, "name": name, "replaces": replaces});
        merged(json!({"cluster": shown(cluster)}), more)
    };
    merged(fields(what), json!({"places": places.iter().map(place).collect::<Value>()}))
}

fn gap_fields(gap: &Gap) -> Value {
    let state = if gap.is_failure { "failed" } else { "skipped" };
    merged(merged(json!({"state": state}), diagnostic_fields(&gap.cause)), json!({"onlyIn": gap.only_in}))
}

fn unless_empty(items: impl Iterator<Item = Value>) -> Option<Vec<Value>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

fn change_fields(ObjectChange { key, action, images }: &ObjectChange) -> Value {
    let fields = match action {
        Action::Added(object) => json!({"action": "added", "after": value_of(object)}),
        Action::Removed(Fate::Pruned) => json!({"action": "removed", "pruned": true, "message": loss_with(key)}),
        Action::Removed(Fate::Kept(reason)) => json!({"action": "removed", "pruned": false, "message": reason}),
        Action::Removed(Fate::Unknown) => json!({"action": "removed"}),
        Action::Changed(update) => json!({
            "action": "changed",
            "fields": update.fields.iter().map(field).collect::<Value>(),
            "immutable": unless_empty(update.immutable.iter().copied().map(Value::from)),
            "recreated": (!update.immutable.is_empty()).then_some(update.is_forced),
            "ignored": update.is_ignored.then_some(true),
            "moved": update.moved.as_ref().map(|moved| json!({"from": moved.from, "mayBePruned": moved.may_be_pruned})),
        }),
    };
    let images = images.iter().map(|image| merged(json!({"after": image.after}), json!({"before": image.before})));
    merged(merged(key_fields(key), fields), json!({"images": unless_empty(images)}))
}

fn field(FieldChange { path, edit }: &FieldChange) -> Value {
    let mut fields = match edit {
        Edit::Added(value) => json!({"action": "added", "after": value_of(value)}),
        Edit::Removed(value) => json!({"action": "removed", "before": value_of(value)}),
        Edit::Changed { before, after } => {
            json!({"action": "changed", "before": value_of(before), "after": value_of(after)})
        }
        Edit::Reordered { before, after } => json!({"action": "reordered", "before": before, "after": after}),
        Edit::NewSuffix(stem) => json!({"action": "suffix", "name": stem}),
        Edit::Decrypted => json!({"action": "decrypted"}),
        Edit::Secret => json!({"action": "secret"}),
        Edit::Encrypted => json!({"action": "encrypted"}),
    };
    fields["field"] = path.to_string().into();
    fields
}

fn restart_fields(Restart { workload, effect }: &Restart) -> Value {
    let configs = |keys: &[Key]| keys.iter().map(key_fields).collect::<Value>();
    let fields = match effect {
        Effect::NewTemplate => json!({"state": "restarts"}),
        Effect::Random => json!({"state": "uncertain"}),
        Effect::Reloaded(keys) => json!({"state": "reloaded", "objects": configs(keys)}),
        Effect::Stale(keys) => json!({"state": "stale", "objects": configs(keys)}),
        Effect::Deprived(keys) => json!({"state": "deprived", "objects": configs(keys)}),
        Effect::Withheld(reason) => json!({"state": "stale", "message": reason}),
    };
    merged(key_fields(workload), fields)
}
