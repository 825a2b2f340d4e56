//! Gathering the variables: from the spec's sources, the spec itself, and then the flags.

mod files;
mod lookup;

pub use files::read_vars_files;
pub use lookup::{Definition, FindDefinition, Provider, WantedSource, Written};
use lookup::{Lookup, has_kind_and_name};

use super::context::Context;
use super::query::Attempt;
use crate::diagnostic::Result;
use crate::flux::{Secrecy, Spec, Variables};
use crate::kustomize::Object;
use crate::yaml::{Scalar, Text};

/// The Kustomization that variables are for.
#[derive(Clone, Copy)]
pub struct User<'a> {
    pub spec: &'a Spec,
    /// The values that its parents have decrypted, or pasted a secret into.
    pub secrets: &'a [Text],
    /// Whether they have put a value that is not known into it.
    pub is_partial: bool,
}

/// `own` are the objects of the render that the variables are for.
pub fn gather(
    context: &Context,
    user: Option<User<'_>>,
    own: &[Object],
    find: FindDefinition<'_>,
) -> Attempt<Variables> {
    let flags = &context.request.variables;
    let post_build = user.and_then(|user| user.spec.post_build.as_ref());
    let spec_sources = post_build.map_or(&[][..], |post_build| &post_build.sources);
    let all_sources = || spec_sources.iter().chain(&flags.sources);
    let stand_ins = files::read_vars_files(context)?;
    let namespace = user.map(|user| user.spec.namespace.clone());
    let lookup = Lookup { context, namespace, own, stand_ins: &stand_ins };
    lookup.require(all_sources())?;

    let mut variables = Variables::default();
    for (entry, source) in spec_sources.iter().enumerate() {
        variables.extend(lookup.variables(source, find)?.listed_at(entry));
    }
    if let Some(user) = user {
        variables.extend(inline(context, user)?.listed_at(spec_sources.len()));
    }
    for source in &flags.sources {
        variables.extend(lookup.variables(source, find)?);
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

/// The spec's `postBuild.substitute`.
fn inline(context: &Context, user: User<'_>) -> Result<Variables> {
    let mut variables = Variables::default();
    let Some(post_build) = &user.spec.post_build else { return Ok(variables) };
    let origin = user.spec.to_string().into();
    for (name, value) in &post_build.substitute {
        let name = Scalar::string(name.clone()).at(value.mark.as_ref());
        // A patch of a parent's parent may have brought a secret in as part of a longer text.
        let has_inherited_secret = !user.secrets.is_empty() && context.secrets.are_in(&value.text);
        let secrecy = if user.secrets.contains(&value.text) || has_inherited_secret {
            context.secrets.add(value.text.as_str());
            Secrecy::Secret
        } else {
            Secrecy::Public
        };
        variables.set(&name, value.text.as_bytes(), &origin, secrecy)?;
    }
    Ok(if user.is_partial { variables.all_derived() } else { variables })
}
