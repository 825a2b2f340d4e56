//! A change that an existing object cannot take, and that a new one can.
//!
//! The server has no code for "immutable", and many wordings. The evidence is that it calls the
//! update invalid and accepts the creation of the same manifest.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::entries::expect_new_uid;
use super::plan::{Recreation, Write};
use super::refusal::{explained, invalid_fields};
use super::write::Writer;
use crate::cluster::client::{ApiError, ApiResult, Detail, IgnoreStatus, Request, Response};
use crate::cluster::containers::{is_container, needed_by_others};
use crate::cluster::failure::{Failure, Result};
use crate::cluster::json::{items, text};
use crate::diagnostic::{Code, problem};
use crate::event::Mode;

const DELETION_TIMEOUT: Duration = Duration::from_secs(60);

/// What only one Service can have at a time, apart from the `nodePort` of each port.
const ALLOCATIONS: [&str; 3] = ["clusterIP", "clusterIPs", "healthCheckNodePort"];

/// An object that may be deleted and created again.
pub(super) struct Replacement<'a> {
    writer: &'a Writer<'a>,
    write: &'a Write,
    /// The body, in a form that the server can judge while the old object is there.
    trial: Value,
}

impl<'a> Replacement<'a> {
    /// With no trial, for a manifest that the server has accepted before.
    pub fn unasked(writer: &'a Writer<'a>, write: &'a Write) -> Self {
        Self { writer, write, trial: Value::Null }
    }

    /// Fails with what the user is to be told, unless a recreation is both allowed and of use.
    /// `refusal` is the server's answer to the update.
    pub async fn check(
        writer: &'a Writer<'a>,
        write: &'a Write,
        current: Option<&Value>,
        refusal: ApiError,
    ) -> Result<Self> {
        let mut trial = write.body.clone();
        if let Some(current) = current
            && write.address.key.is("", "Service")
        {
            without_own_allocations(&mut trial, current, &invalid_fields(&refusal));
        }
        let replacement = Self { writer, write, trial };
        // Validation comes before the name is found taken.
        match replacement.try_creation(&replacement.trial).await.ignore_status(&[409]) {
            Ok(_) => {}
            Err(error) if error.has_code(422) || error.is_general() => return Err(explained(error)),
            Err(error) if write.recreation == Recreation::Allowed => {
                let hindrance = format!("it is not recreated, since a trial creation failed: {}", error.message());
                return Err(explained(refusal).map(|refusal| refusal.reworded(|cause| format!("{cause}; {hindrance}"))));
            }
            Err(_) => return Err(explained(refusal)),
        }
        let way_out = match write.recreation {
            Recreation::Allowed => return replacement.unless_needed_by_others(refusal).await,
            Recreation::NeedsForce => "`--force` deletes the object and creates it again",
            Recreation::NeedsDeleteProtected => {
                "recreating it would lose its data; `--force` with `--delete-protected` does so all the same"
            }
        };
        let refusal = explained(refusal).while_doing("a field cannot be changed once the object exists");
        let code = if write.recreation == Recreation::NeedsForce { Code::ImmutableField } else { Code::Refused };
        Err(refusal.map(|refusal| refusal.code(code).help(way_out)))
    }

    async fn try_creation(&self, body: &Value) -> ApiResult<Response> {
        let request = Request::create(&self.write.address.collection, body).in_mode(Mode::DryRun).strict();
        self.writer.cluster.api().send(&request).await
    }

    async fn unless_needed_by_others(self, refusal: ApiError) -> Result<Self> {
        let key = &self.write.address.key;
        if is_container(key)
            && let Some(reason) =
                needed_by_others(self.writer.cluster, key, &self.writer.inventory.others().await?).await?
        {
            let with_reason = |cause: &str| format!("{cause}; it is not recreated, since {reason}");
            return Err(explained(refusal).map(|refusal| refusal.reworded(with_reason)));
        }
        Ok(self)
    }

    /// The new object with its defaults, which the server shows only for a name that is free.
    pub async fn preview(&self) -> Value {
        let name = self.write.address.key.name.as_str();
        let free_name = free_name(name);
        let mut renamed = self.trial.clone();
        renamed["metadata"]["name"] = free_name.as_str().into();
        let Ok(Response { body: mut created, .. }) = self.try_creation(&renamed).await else {
            return self.write.body.clone();
        };
        rename(&mut created, &free_name, name);
        if self.write.address.key.is("", "Service") {
            keep_known_allocations(&mut created, &self.write.body);
        }
        created
    }

    /// Deletes the object with this uid, and waits until it is gone.
    pub async fn make_room(&self, uid: &str) -> Result<()> {
        let (api, address) = (self.writer.cluster.api(), &self.write.address);
        expect_new_uid(self.writer.inventory, &address.key).await?;
        api.send(&Request::delete(address.path(), uid, Mode::Write)).await.ignore_status(&[404])?;
        let started = Instant::now();
        while let Some(object) = api.get(address.path(), Detail::Metadata).await?
            && text(&object, "/metadata/uid") == uid
        {
            if started.elapsed() > DELETION_TIMEOUT {
                return Err(Failure::Refused(problem!(
                    "the old object is still there after {DELETION_TIMEOUT:?}; a finalizer may hold it"
                )));
            }
            sleep(Duration::from_millis(100)).await;
        }
        if address.key.is_crd() {
            self.writer.cluster.forget_group(text(&self.write.body, "/spec/group"));
        }
        Ok(())
    }
}

/// The old Service still holds its address and ports. The server would refuse them before it has
/// validated anything else, so they are left to it, unless it has already complained of them.
fn without_own_allocations(service: &mut Value, current: &Value, invalid: &[&str]) {
    let Some(spec) = service.get_mut("spec").and_then(Value::as_object_mut) else { return };
    let is_valid = |name: &str| !invalid.iter().any(|field| field.contains(name));
    for name in ALLOCATIONS {
        let is_headless = name.starts_with("clusterIP") && current["spec"]["clusterIP"] == "None";
        if is_valid(name) && !is_headless && spec.get(name) == current["spec"].get(name) {
            spec.remove(name);
        }
    }
    let is_held = |port: &Value| items(current, "/spec/ports").iter().any(|old| old["nodePort"] == port["nodePort"]);
    let has_node_ports = spec.get("type").is_some_and(|kind| kind == "NodePort" || kind == "LoadBalancer");
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten();
    if has_node_ports && is_valid("nodePort") {
        for port in ports.filter(|port| is_held(port)).filter_map(Value::as_object_mut) {
            port.remove("nodePort");
        }
    }
}

/// A name that is valid wherever `name` is, being no longer.
fn free_name(name: &str) -> String {
    const MARK: &str = "zq0";
    let kept: String = name.chars().take(name.chars().count().saturating_sub(MARK.len())).collect();
    kept + MARK
}

/// Defaults may repeat the name, as the labels of a Job do.
fn rename(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) if text == from => *text = to.to_owned(),
        Value::Object(fields) => {
            for field in fields.values_mut() {
                rename(field, from, to);
            }
        }
        _ => {}
    }
}

/// A dry run makes up an address and ports. Only those that the manifest asks for are known.
fn keep_known_allocations(created: &mut Value, service: &Value) {
    let ports = (0..items(service, "/spec/ports").len()).map(|index| (format!("/spec/ports/{index}"), "nodePort"));
    for (parent, name) in ports.chain(ALLOCATIONS.map(|name| ("/spec".to_owned(), name))) {
        let Some(Value::Object(fields)) = created.pointer_mut(&parent) else { continue };
        match service.pointer(&format!("{parent}/{name}")) {
            Some(wanted) => fields.insert(name.to_owned(), wanted.clone()),
            None => fields.remove(name),
        };
    }
}
