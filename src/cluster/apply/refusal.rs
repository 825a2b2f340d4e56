//! What the server's refusal of an apply means, and how to say it.

use serde_json::Value;

use crate::cluster::client::ApiError;
use crate::cluster::failure::Failure;
use crate::cluster::json::{items, text};
use crate::cluster::live::Live;
use crate::diagnostic::{Code, Diagnostic, problem};

/// An invalid value that is longer than this is a dump of a whole Go structure.
const LONGEST_QUOTED_VALUE: usize = 120;

pub struct Conflict<'a> {
    pub field: &'a str,
    pub manager: &'a str,
}

/// The fields that the server has found fault with.
pub fn invalid_fields(error: &ApiError) -> Vec<&str> {
    let ApiError::Refused { status, .. } = error else { return Vec::new() };
    items(status, "/details/causes").iter().map(|cause| text(cause, "/field")).collect()
}

pub fn conflicts(error: &ApiError) -> Vec<Conflict<'_>> {
    let ApiError::Refused { code: 409, status, .. } = error else { return Vec::new() };
    items(status, "/details/causes").iter().filter_map(conflict).collect()
}

/// The refusal less its conflicts with some managers.
pub fn without_conflicts(mut error: ApiError, is_left_out: impl Fn(&str) -> bool) -> ApiError {
    if let ApiError::Refused { status, .. } = &mut error
        && let Some(Value::Array(causes)) = status.pointer_mut("/details/causes")
    {
        causes.retain(|cause| !conflict(cause).is_some_and(|conflict| is_left_out(conflict.manager)));
    }
    error
}

fn conflict(cause: &Value) -> Option<Conflict<'_>> {
    (cause["reason"] == "FieldManagerConflict").then(|| Conflict {
        field: text(cause, "/field"),
        // The message is `conflict with "MANAGER" using VERSION`.
        manager: text(cause, "/message").split('"').nth(1).unwrap_or_default(),
    })
}

/// The server accepts a write to an object that is being deleted, and deletes it all the same.
pub fn terminating(live: &Live) -> Diagnostic {
    let error = match live.finalizers.as_slice() {
        [] => problem!("it is being deleted"),
        finalizers => problem!("it is being deleted, which waits for the finalizer {}", finalizers.join(", ")),
    };
    error.help("it can be created again once it is gone")
}

/// The refusal in the fewest words that tell its cause.
pub fn explained(error: ApiError) -> Failure {
    let owners: Vec<String> =
        conflicts(&error).iter().map(|Conflict { field, manager }| format!("{field} belongs to {manager}")).collect();
    if !owners.is_empty() {
        return Failure::Refused(
            problem!("conflict: {}", owners.join("; "))
                .code(Code::Conflict)
                .help("`--force-conflicts` takes it over; to leave it to its owner, remove it from the manifest"),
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
