//! The Flux Kustomizations among a render's objects, to be rendered in their turn.

use std::sync::Arc;

use super::context::Context;
use super::effective::Effective;
use super::rendered::{Rendered, Resource};
use super::request::{LocalSource, Recursion};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::flux::{Placement, Spec, is_kustomization};

#[derive(Default)]
pub struct Children {
    pub found: Vec<Effective>,
    /// A warning for each one whose source is not at hand.
    pub skipped: Vec<Diagnostic>,
}

pub fn of(
    context: &Context,
    rendered: &Rendered,
    parent: Option<&Effective>,
    recursion: &Recursion,
) -> Result<Children> {
    let mut children = Children::default();
    let Some(folder) = &rendered.folder else { return Ok(children) };
    for Resource { object, secret_values, .. } in &rendered.resources {
        if !is_kustomization(&object.node) {
            continue;
        }
        let spec = Spec::read(&object.node)?;
        let file = spec.file().unwrap_or(folder);
        let files = parent.map_or_else(|| vec![file.to_owned()], |parent| parent.files_of_child(file));
        let source = source_of(&spec);
        let placement = match recursion.local_sources.iter().rfind(|local| local.source == source) {
            Some(local) => Some(place_in(context, local, &spec)?),
            None => context.repository_of(folder)?.place(&spec, &files[0]),
        };
        let Some(placement) = placement else {
            let warning = problem!("{spec} is not rendered, because its path is not in this repository")
                .at(&spec.path.mark)
                .help(format!("if its source is another one, give --local-sources {source}=DIR"));
            children.skipped.push(warning);
            continue;
        };
        children.found.push(Effective { spec: Arc::new(spec), placement, files, secrets: secret_values.clone() });
    }
    Ok(children)
}

/// `KIND/NAMESPACE/NAME`
fn source_of(spec: &Spec) -> String {
    format!("{}/{}/{}", spec.source_kind, spec.source_namespace, spec.source_name)
}

fn place_in(context: &Context, local: &LocalSource, spec: &Spec) -> Result<Placement> {
    let folder =
        context.real_folder(&local.folder.join(spec.relative_path())).map_err(|error| error.at(&spec.path.mark))?;
    Ok(Placement { folder, source_root: context.real_folder(&local.folder)? })
}
