//! What the server's refusal of an apply means, and how to say it.

use crate::cluster::client::ApiError;
use crate::cluster::failure::Failure;
use crate::cluster::json::{items, text};
use crate::diagnostic::problem;

/// How the API server says that a field cannot be changed.
const IMMUTABLE: [&str; 6] = [
    "immutable",
    "may not change once set",
    "cannot change roleRef",
    "updates to statefulset spec",
    "pod updates may not change",
    "updates to parameters are forbidden",
];

/// An invalid value that is longer than this is a dump of a whole Go structure.
const LONGEST_QUOTED_VALUE: usize = 120;

pub struct Conflict<'a> {
    pub field: &'a str,
    pub manager: &'a str,
}

pub fn is_about_immutable_field(error: &ApiError) -> bool {
    let message = error.message();
    error.has_code(422) && !message.contains("metadata.uid") && IMMUTABLE.iter().any(|words| message.contains(words))
}

pub fn is_about_uid(error: &ApiError) -> bool {
    error.message().to_lowercase().contains("uid")
}

pub fn conflicts(error: &ApiError) -> Vec<Conflict<'_>> {
    let ApiError::Refused { code: 409, status, .. } = error else { return Vec::new() };
    let causes = items(status, "/details/causes").iter().filter(|cause| cause["reason"] == "FieldManagerConflict");
    let conflict = |cause| Conflict {
        field: text(cause, "/field"),
        // The message is `conflict with "MANAGER" using VERSION`.
        manager: text(cause, "/message").split('"').nth(1).unwrap_or_default(),
    };
    causes.map(conflict).collect()
}

/// The refusal in the fewest words that tell its cause.
pub fn explained(error: ApiError) -> Failure {
    let owners: Vec<String> =
        conflicts(&error).iter().map(|Conflict { field, manager }| format!("{field} belongs to {manager}")).collect();
    if !owners.is_empty() {
        return Failure::Refused(
            problem!("conflict: {}", owners.join("; "))
                .help("--force-conflicts takes it over; to leave it to its owner, remove it from the manifest"),
        );
    }
    Failure::from(error).map(|error| error.reworded(without_noise))
}

fn without_noise(message: &str) -> String {
    let wrapped = message.strip_prefix("failed to create typed patch object").and_then(|rest| rest.split_once("): "));
    let mut message = wrapped.map_or(message, |(_, cause)| cause).to_owned();
    if let (Some(start), Some(end)) = (message.find("Invalid value: "), message.rfind("}: "))
        && end > start + LONGEST_QUOTED_VALUE
    {
        message.replace_range(start..end + "}: ".len(), "");
    }
    message.split_whitespace().collect::<Vec<_>>().join(" ")
}
