//! One request to the API server, as a value.

use http::{Method, header};
use serde_json::{Value, json};

use super::address::{Collection, escaped};
use crate::event::Mode;

const JSON: &str = "application/json";
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone)]
pub struct Request {
    method: Method,
    path: String,
    query: Vec<String>,
    accept: &'static str,
    content: Option<Content>,
}

#[derive(Clone)]
struct Content {
    media_type: &'static str,
    text: String,
}

/// How much of each object to fetch.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Whole,
    Metadata,
}

impl Request {
    fn new(method: Method, path: String) -> Self {
        Self { method, path, query: Vec::new(), accept: JSON, content: None }
    }

    fn sending(self, media_type: &'static str, text: String) -> Self {
        Self { content: Some(Content { media_type, text }), ..self }
    }

    pub fn get(path: String, detail: Detail) -> Self {
        let request = Self::new(Method::GET, path);
        if detail == Detail::Metadata { request.metadata_only() } else { request }
    }

    pub fn list(collection: &Collection, detail: Detail) -> Self {
        let accept = if detail == Detail::Metadata { METADATA_LIST } else { JSON };
        Self { accept, ..Self::new(Method::GET, collection.path()) }
    }

    pub fn create(collection: &Collection, object: &Value) -> Self {
        Self::new(Method::POST, collection.path()).sending(JSON, object.to_string())
    }

    pub fn update(path: String, object: &Value) -> Self {
        Self::new(Method::PUT, path).sending(JSON, object.to_string())
    }

    /// A server-side apply.
    pub fn apply(path: String, object: &Value, manager: &str) -> Self {
        Self::new(Method::PATCH, path)
            .sending("application/apply-patch+yaml", as_yaml_safe_json(object))
            .by(manager)
            .strict()
    }

    pub fn merge_patch(path: String, patch: &Value, manager: &str) -> Self {
        Self::new(Method::PATCH, path).sending("application/merge-patch+json", patch.to_string()).by(manager)
    }

    /// Deletes the object at `path` only if it is still the one with this `uid`.
    pub fn delete(path: String, uid: &str, mode: Mode) -> Self {
        let mut options = json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"});
        // The server ignores the query of a deletion that has a body.
        if mode == Mode::DryRun {
            options["dryRun"] = json!(["All"]);
        }
        Self::new(Method::DELETE, path).sending(JSON, options.to_string())
    }

    /// Deletes whatever is at `path`.
    pub fn delete_by_name(path: String) -> Self {
        Self::new(Method::DELETE, path)
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.query.push(format!("{name}={}", escaped(value)));
        self
    }

    /// The watch of what a list asks for.
    pub(super) fn as_watch(&self) -> Self {
        let accept = if self.accept == METADATA_LIST { METADATA } else { self.accept };
        Self { accept, ..self.clone() }.with("watch", "true").with("allowWatchBookmarks", "true")
    }

    pub fn by(self, manager: &str) -> Self {
        self.with("fieldManager", manager)
    }

    /// Makes an unknown field an error.
    pub fn strict(self) -> Self {
        self.with("fieldValidation", "Strict")
    }

    pub fn forcing_conflicts(self) -> Self {
        self.with("force", "true")
    }

    pub fn in_mode(self, mode: Mode) -> Self {
        match mode {
            Mode::Write => self,
            Mode::DryRun => self.with("dryRun", "All"),
        }
    }

    /// Asks for only the metadata of the object in the answer.
    pub fn metadata_only(self) -> Self {
        Self { accept: METADATA, ..self }
    }

    pub(super) fn body_bytes(&self) -> usize {
        self.content.as_ref().map_or(0, |content| content.text.len())
    }

    pub(super) fn to_http(&self) -> http::Result<http::Request<String>> {
        let uri =
            if self.query.is_empty() { self.path.clone() } else { format!("{}?{}", self.path, self.query.join("&")) };
        let request = http::Request::builder().method(self.method.clone()).uri(uri).header(header::ACCEPT, self.accept);
        match &self.content {
            Some(Content { media_type, text }) => request.header(header::CONTENT_TYPE, *media_type).body(text.clone()),
            None => request.body(String::new()),
        }
    }
}

/// The server reads an apply as YAML, where these characters would be line breaks or refused.
fn as_yaml_safe_json(object: &Value) -> String {
    let json = object.to_string();
    let is_unsafe =
        |c: char| matches!(c, '\x7F'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    if !json.contains(is_unsafe) {
        return json;
    }
    json.chars().map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}
