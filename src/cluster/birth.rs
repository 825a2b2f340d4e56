//! What an object's metadata tells of its creation.

use jiff::Timestamp;
use serde_json::Value;

use super::json::{items, text};
use crate::yaml::Text;

#[derive(Clone, Debug, Default)]
pub struct Birth {
    /// In seconds, by the server's clock.
    pub time: i64,
    /// The managers that have not written since, of which one may have created it.
    pub managers: Vec<Text>,
    /// The server records no manager for an object that is only a name, as a ServiceAccount often is.
    pub is_bare: bool,
}

impl Birth {
    pub fn of(object: &Value) -> Self {
        let created = text(object, "/metadata/creationTimestamp");
        // Controllers write within the same second, and create nothing that a manifest names.
        let may_be_creator = |entry: &&Value| {
            text(entry, "/time") <= created
                && text(entry, "/subresource").is_empty()
                && entry["manager"] != "kube-controller-manager"
        };
        let entries = items(object, "/metadata/managedFields").iter().filter(may_be_creator);
        Self {
            time: created.parse().map_or(i64::MAX, Timestamp::as_second),
            managers: entries.map(|entry| text(entry, "/manager").into()).collect(),
            is_bare: items(object, "/metadata/managedFields").is_empty(),
        }
    }
}
