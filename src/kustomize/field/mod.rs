//! How kustomize names a field of an object, and the tables of fields that its transformers change.

pub mod config;
pub mod path;
pub mod spec;
