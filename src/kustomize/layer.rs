//! What a kustomization hands up to the one that includes it.

use std::sync::Arc;

use super::field::config::Config;
use super::finish::vars::Var;
use super::object::set::ObjectSet;

#[derive(Clone, Default)]
pub struct Layer {
    pub set: ObjectSet,
    pub config: Option<Arc<Config>>,
    pub vars: Vec<Var>,
}
