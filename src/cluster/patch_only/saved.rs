//! What a patch has overridden, as it is stored in version 1, and the object with that put back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cluster::fields::{self, Field};
use crate::yaml::Text;

/// The saved fields of one object.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPatch {
    /// The object's API version.
    pub version: Text,
    /// The file that defined the patch, from the folder.
    pub file: Text,
    pub uid: Text,
    fields: Vec<SavedField>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SavedField {
    field: Field,
    before: Before,
    /// The entries of `managedFields` that had the field, without their sets.
    owners: Vec<Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Before {
    Value(Value),
    /// The field's first this many steps led to nothing.
    AbsentFrom(usize),
}

pub fn fields_of(object: &Value, manager: &str) -> Vec<Field> {
    fields::entries(object).iter().filter(|entry| entry["manager"] == manager).flat_map(fields::owned_by).collect()
}

fn entries_of_others<'a>(object: &'a Value, manager: &'a str) -> impl Iterator<Item = &'a Value> {
    fields::entries(object).iter().filter(move |entry| entry["manager"] != manager)
}

/// The server keeps a manager's updates apart by API version, and its applies not.
fn is_same_manager(a: &Value, b: &Value) -> bool {
    let has_same_role = ["manager", "operation", "subresource"].iter().all(|field| a[field] == b[field]);
    has_same_role && (a["operation"] == "Apply" || a["apiVersion"] == b["apiVersion"])
}

impl SavedField {
    fn new(object: &Value, field: &Field, manager: &str) -> Self {
        let steps = fields::steps_of(field);
        let before = match (1..=steps.len()).find(|length| fields::value_at(object, &steps[..*length]).is_none()) {
            Some(length) => Before::AbsentFrom(length),
            None if fields::is_container(field) => Before::Value(Value::Null),
            None => Before::Value(fields::value_at(object, field).cloned().unwrap_or_default()),
        };
        let mut owners: Vec<Value> = entries_of_others(object, manager)
            .filter(|entry| fields::owned_by(entry).contains(field))
            .cloned()
            .collect();
        for owner in owners.iter_mut().filter_map(Value::as_object_mut) {
            owner.remove("fieldsV1");
        }
        Self { field: field.clone(), before, owners }
    }

    fn restore_in(&self, object: &mut Value, staying: &[Field]) {
        match &self.before {
            Before::Value(_) if fields::is_container(&self.field) => {}
            Before::Value(value) => fields::put(object, &self.field, Some(value.clone())),
            // What we added goes whole, with the server's defaults in it, unless something there stays.
            Before::AbsentFrom(length) => {
                let steps = fields::steps_of(&self.field);
                let mut added = (*length..=steps.len()).map(|length| &steps[..length]);
                if let Some(outermost) = added.find(|path| !staying.iter().any(|other| other.starts_with(path))) {
                    fields::put(object, outermost, None);
                }
            }
        }
    }
}

impl SavedPatch {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    fn has(&self, field: &Field) -> bool {
        self.fields.iter().any(|saved| saved.field == *field)
    }

    /// Saves from `object` those of `wanted` that are not saved yet.
    pub fn save(&mut self, object: &Value, wanted: &[Field], manager: &str) {
        // A field that its owner has taken back has a newer value to return to.
        let ours = fields_of(object, manager);
        self.fields.retain(|saved| ours.contains(&saved.field));
        for field in wanted {
            if !self.has(field) {
                self.fields.push(SavedField::new(object, field, manager));
            }
        }
    }

    /// Takes out the fields that are not among `wanted`, and gives them.
    pub fn split_off_unwanted(&mut self, wanted: &[Field]) -> Self {
        let fields = self.fields.extract_if(.., |saved| !wanted.contains(&saved.field)).collect();
        Self { fields, ..self.clone() }
    }

    /// `object` with the earlier values of those saved fields that are still the manager's.
    pub fn restored_values(&self, object: &Value, manager: &str) -> Value {
        let ours = fields_of(object, manager);
        let mut staying: Vec<Field> = entries_of_others(object, manager).flat_map(fields::owned_by).collect();
        staying.extend(ours.iter().filter(|field| !self.has(field)).cloned());
        let mut restored = object.clone();
        for saved in self.fields.iter().filter(|saved| ours.contains(&saved.field)) {
            saved.restore_in(&mut restored, &staying);
        }
        restored
    }

    /// The `managedFields` of `object` with the saved fields back with their owners. `ours` are the
    /// fields that the manager had before the values were restored.
    pub fn restored_owners(&self, object: &Value, ours: &[Field], manager: &str) -> Vec<Value> {
        let mut entries = fields::entries(object).to_vec();
        for entry in entries.iter_mut().filter(|entry| entry["manager"] == manager) {
            // The update that restored the values has an entry too, which must own nothing.
            let mut staying = if entry["operation"] == "Apply" { fields::owned_by(entry) } else { Vec::new() };
            staying.retain(|field| !self.has(field));
            fields::set_owned(entry, staying);
        }
        for saved in self.fields.iter().filter(|saved| ours.contains(&saved.field)) {
            for owner in &saved.owners {
                let index = entries.iter().position(|entry| is_same_manager(entry, owner)).unwrap_or(entries.len());
                if index == entries.len() {
                    entries.push(owner.clone());
                }
                let mut owned = fields::owned_by(&entries[index]);
                owned.push(saved.field.clone());
                fields::set_owned(&mut entries[index], owned);
            }
        }
        entries
    }
}
