//! What Flux does to each built object by itself: decryption, and then substitution.

use super::rehash::Change;
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::flux::substitute::{self, Use};
use crate::flux::{Spec, Variable, Variables, sops};
use crate::kustomize::Object;
use crate::render::context::Context;
use crate::yaml::Text;

pub struct Prepared {
    pub change: Change,
    pub warnings: Vec<Diagnostic>,
    pub is_encrypted: bool,
    pub secret_values: Vec<Text>,
    variables: Vec<UsedVariable>,
}

/// A variable that was asked for, as it was then.
struct UsedVariable {
    used: Use,
    value: Option<Variable>,
}

impl Prepared {
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.variables.iter().map(|variable| &variable.used)
    }

    /// Whether `variables` would give the same result.
    pub fn holds_for(&self, variables: &Variables) -> bool {
        self.variables.iter().all(|then| variables.get(&then.used.name) == then.value.as_ref())
    }
}

pub fn prepare(context: &Context, built: &Object, spec: Option<&Spec>, variables: &Variables) -> Result<Prepared> {
    let mut object = built.clone();
    if spec.is_some() && object.id.gvk.version.is_empty() {
        return Err(object.blame(problem!("the object has no apiVersion")));
    }
    if context.request.decrypt || spec.is_some_and(|spec| spec.decrypts) {
        context.sops.decrypt_object(&mut object)?;
    }
    let mut warnings = Vec::new();
    let is_encrypted = sops::is_encrypted(&object.node);
    if is_encrypted && spec.is_some() {
        let warning = object.blame(problem!("the object is encrypted, and the Flux Kustomization has no decryption"));
        warnings.push(warning.help("add spec.decryption, or pass --decrypt"));
    }

    let options = context.request.substitution;
    let post_build = spec.and_then(|spec| spec.post_build.as_ref());
    let substitutes =
        !variables.is_empty() || post_build.is_some_and(|post_build| post_build.always) || options.lists_variables;
    let mut used_variables = Vec::new();
    let mut secret_values = Vec::new();
    if substitutes {
        let result = substitute::substitute(&object, variables, options)?;
        for used in result.uses {
            used_variables.push(UsedVariable { value: variables.get(&used.name).cloned(), used });
        }
        warnings.extend(result.warnings);
        object = result.object;
        secret_values = result.secret_values;
    } else if post_build.is_some()
        && let Some(warning) = substitute::left_as_written(&object)
    {
        warnings.push(warning);
    }
    let change = Change::new(built, object)?;
    Ok(Prepared { change, warnings, is_encrypted, secret_values, variables: used_variables })
}
