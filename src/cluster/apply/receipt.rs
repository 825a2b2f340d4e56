//! How the inventory shows that an object was sent just so, and that nobody has changed it since.

use serde_json::Value;

use super::plan::Write;
use crate::cluster::inventory::{Entry, Receipt, digest};
use crate::cluster::live::Live;
use crate::yaml::Text;

impl Write {
    /// A Secret's could be used to guess it.
    pub fn receipt(&self, live: &Live) -> Option<Receipt> {
        if self.address.key.kind == "Secret" {
            return None;
        }
        let digest = digest(&[&self.manager, &self.body.to_string()]).into();
        Some(Receipt { resource_version: live.resource_version.clone(), digest })
    }

    /// Controllers write a status right after each apply, which moves the resourceVersion. It leaves the
    /// generation, the fields that are ours, and the labels and annotations that we have set.
    pub fn generation_receipt(&self, receipt: &Receipt, live: &Live) -> Option<Text> {
        let generation = live.generation?.to_string();
        let own_fields = live.entry_of(&self.manager)?.to_string();
        let values = |field: &str, now: &Value| {
            let names = self.body["metadata"][field].as_object().into_iter().flat_map(|set| set.keys());
            Value::from_iter(names.map(|name| now[name].clone())).to_string()
        };
        let [labels, annotations] = [values("labels", &live.labels), values("annotations", &live.annotations)];
        Some(digest(&[&receipt.digest, &live.uid, &generation, &own_fields, &labels, &annotations]).into())
    }

    pub fn is_shown_by(&self, entry: &Entry) -> bool {
        let Some(live) = &self.live else { return false };
        let Some(receipt) = self.receipt(live) else { return false };
        let has_only_new_status = || {
            !self.may_take_over
                && self.generation_receipt(&receipt, live).is_some_and(|now| now == entry.applied_generation)
        };
        entry.applied.as_ref() == Some(&receipt) || has_only_new_status()
    }
}
