//! Gathering the variables: from the spec's sources, the spec itself, and then the flags.

mod files;
mod lookup;

use lookup::{Definitions, Lookup, has_kind_and_name};
pub use lookup::{Fallback, FindDefinition, WantedSource};

use super::context::Context;
use super::effective::Effective;
use super::query::Attempt;
use crate::diagnostic::Result;
use crate::flux::{Secrecy, Variables};
use crate::kustomize::Object;
use crate::yaml::Scalar;

pub struct Gatherer {
    definitions: Definitions,
}

impl Gatherer {
    pub fn new(fallback: Fallback) -> Self {
        Self { definitions: Definitions::new(fallback) }
    }

    /// `own` are the objects of the render that the variables are for.
    pub fn gather(&mut self, context: &Context, effective: Option<&Effective>, own: &[Object]) -> Attempt<Variables> {
        let flags = &context.request.variables;
        let post_build = effective.and_then(|effective| effective.spec.post_build.as_ref());
        let spec_sources = post_build.map_or(&[][..], |post_build| &post_build.sources);
        let all_sources = || spec_sources.iter().chain(&flags.sources);
        let stand_ins = files::read_vars_files(context)?;
        let mut lookup = Lookup { context, effective, own, stand_ins: &stand_ins, definitions: &mut self.definitions };
        lookup.require(all_sources())?;

        let mut variables = Variables::default();
        for source in spec_sources {
            variables.extend(lookup.variables(source)?);
        }
        if let Some(effective) = effective {
            add_inline(context, &mut variables, effective)?;
        }
        for source in &flags.sources {
            variables.extend(lookup.variables(source)?);
        }
        // A file that stands in for no source is one more.
        for object in &stand_ins {
            if !all_sources().any(|source| has_kind_and_name(object, source)) {
                variables.extend(files::variables_of(context, object)?);
            }
        }
        for path in &flags.env_files {
            variables.extend(files::read_env_file(context, path)?);
        }
        let origin = "--set".into();
        for (name, value) in &flags.values {
            variables.set(&Scalar::string(name.clone()), value.as_bytes(), &origin, Secrecy::Public)?;
        }
        Ok(variables)
    }
}

/// Adds the spec's `postBuild.substitute`.
fn add_inline(context: &Context, variables: &mut Variables, effective: &Effective) -> Result<()> {
    let Some(post_build) = &effective.spec.post_build else { return Ok(()) };
    let origin = effective.spec.to_string().into();
    for (name, value) in &post_build.substitute {
        let name = Scalar::string(name.clone()).at(value.mark.as_ref());
        // A patch of a parent's parent may have brought a secret in as part of a longer text.
        let has_inherited_secret = !effective.secrets.is_empty() && context.secrets.are_in(&value.text);
        let secrecy = if effective.secrets.contains(&value.text) || has_inherited_secret {
            context.secrets.add(value.text.as_str());
            Secrecy::Secret
        } else {
            Secrecy::Public
        };
        variables.set(&name, value.text.as_bytes(), &origin, secrecy)?;
    }
    Ok(())
}
