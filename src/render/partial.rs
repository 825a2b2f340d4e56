//! What a render lacks that has placeholders in it.

use super::rendered::Rendered;
use crate::diagnostic::{Code, Diagnostic, count, problem};
use crate::yaml::Text;

/// A message names this many, and counts the rest.
const MOST_NAMED: usize = 5;

/// `None` if the objects are whole.
pub fn lack_of(rendered: &Rendered) -> Option<Diagnostic> {
    let mut lacks = Vec::new();
    let variables = &rendered.variables;
    let unresolved: Vec<Text> = rendered.uses.keys().filter(|name| variables.is_unresolved(name)).cloned().collect();
    if !unresolved.is_empty() {
        lacks.push(format!("{} left unresolved ({})", count(unresolved.len(), "variable"), some_of(&unresolved)));
        lacks.extend_from_slice(variables.unknown_sources());
    }
    let encrypted = rendered.resources.iter().filter(|resource| resource.has_placeholders);
    let encrypted: Vec<Text> = encrypted
        .map(|resource| format!("{} {}", resource.object.id.gvk.kind, resource.object.id.name).into())
        .collect();
    if !encrypted.is_empty() {
        lacks.push(format!("{} not decrypted ({})", count(encrypted.len(), "object"), some_of(&encrypted)));
    }
    (!lacks.is_empty()).then(|| problem!("{}", lacks.join("; ")).code(Code::PartialRender))
}

fn some_of(names: &[Text]) -> String {
    crate::diagnostic::some_of(names, MOST_NAMED)
}
