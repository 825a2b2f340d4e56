//! What a render lacks that has placeholders in it.

use rustc_hash::FxHashSet;

use super::effective::Effective;
use super::rendered::Rendered;
use crate::diagnostic::{Code, Diagnostic, count, problem, some_of};
use crate::flux::placeholder;
use crate::yaml::Text;

/// A message names this many, and counts the rest.
const MOST_NAMED: usize = 5;

/// `None` if the objects are whole.
pub fn lack_of(rendered: &Rendered, effective: Option<&Effective>) -> Option<Diagnostic> {
    let mut lacks = Vec::new();
    if effective.is_some_and(|effective| effective.is_partial) {
        lacks.push("a parent has put a value that is not known into its spec".to_owned());
    }
    let variables = &rendered.variables;
    let unresolved: Vec<Text> = rendered.uses.keys().filter(|name| variables.is_unresolved(name)).cloned().collect();
    if !unresolved.is_empty() {
        lacks.push(format!(
            "{} left unresolved ({})",
            count(unresolved.len(), "variable"),
            some_of(&unresolved, MOST_NAMED)
        ));
        lacks.extend_from_slice(variables.unknown_sources());
    }
    let encrypted = rendered.resources.iter().filter(|resource| resource.has_placeholders);
    let encrypted: Vec<Text> = encrypted
        .map(|resource| format!("{} {}", resource.object.id.gvk.kind, resource.object.id.name).into())
        .collect();
    if !encrypted.is_empty() {
        lacks.push(format!("{} not decrypted ({})", count(encrypted.len(), "object"), some_of(&encrypted, MOST_NAMED)));
    }
    (!lacks.is_empty()).then(|| problem!("{}", lacks.join("; ")).code(Code::PartialRender))
}

/// The positions of the objects that a variable has gone into whose value is not known.
pub fn users_of_unresolved(rendered: &Rendered) -> FxHashSet<usize> {
    let unresolved = rendered.uses.iter().filter(|(name, _)| rendered.variables.is_unresolved(name));
    unresolved.flat_map(|(_, used)| used.users.iter().copied()).collect()
}

/// Turns the error of a Kustomization that `is_partial` into a reason to skip it, if the real value may mend it.
pub fn excuse(error: Diagnostic, is_partial: bool) -> Diagnostic {
    let may_be_from_value = [Code::InvalidSpec, Code::MissingPath].contains(&error.code)
        || placeholder::is_in(&error.message.to_uppercase());
    if !is_partial || !may_be_from_value || error.code == Code::PartialRender {
        return error;
    }
    problem!("its spec has a value that is not known: {}", error.message).code(Code::PartialRender).at(&error.mark)
}
