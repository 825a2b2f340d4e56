//! The Flux Kustomizations among a render's objects, to be rendered in their turn.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::context::Context;
use super::find::root_of;
use super::tree::Effective;
use super::{Rendered, Resource};
use crate::diagnostic::{Diagnostic, Result, problem};
use crate::flux::{Placement, Spec, is_kustomization};
use crate::source::Reach;

/// A folder that stands for a Flux source.
#[derive(Clone)]
pub struct LocalSource {
    /// `KIND/NAMESPACE/NAME`
    pub source: String,
    pub folder: PathBuf,
}

pub struct Child(pub(super) Rc<Effective>);

impl Child {
    pub fn spec(&self) -> &Arc<Spec> {
        &self.0.spec
    }
}

/// The children of `rendered`, and a warning for each one whose source is not at hand.
pub fn of(
    context: &Context,
    rendered: &Rendered,
    parent: Option<&Effective>,
    sources: &[LocalSource],
) -> Result<(Vec<Child>, Vec<Diagnostic>)> {
    let Some(folder) = &rendered.folder else { return Ok(Default::default()) };
    let (mut children, mut warnings) = (Vec::new(), Vec::new());
    for Resource { object, secret_values, .. } in &rendered.resources {
        if !is_kustomization(&object.node) {
            continue;
        }
        let spec = Spec::read(&object.node)?;
        let own = spec.file().unwrap_or(folder).to_owned();
        let files: Vec<PathBuf> = parent.iter().flat_map(|parent| parent.files.clone()).chain([own]).collect();
        let written = Some(spec.node.text_at(&["sourceRef", "namespace"])).filter(|namespace| !namespace.is_empty());
        let source = format!("{}/{}/{}", spec.source_kind, written.unwrap_or(&spec.namespace), spec.source_name);
        let placement = match sources.iter().rfind(|local| local.source == source) {
            Some(local) => {
                let real = |path: PathBuf| {
                    context.loader.open_folder(&path, Reach::Anywhere).map(|open| open.path.to_path_buf())
                };
                let folder =
                    real(local.folder.join(spec.relative_path())).map_err(|error| error.at(&spec.path.mark))?;
                Some(Placement { folder, source_root: real(local.folder.clone())? })
            }
            None => context.index.repository(&root_of(context, folder)?).place(&spec, &files[0]),
        };
        match placement {
            Some(placement) => {
                children.push(Child(Rc::new(Effective {
                    spec: Arc::new(spec),
                    placement,
                    files,
                    secrets: secret_values.clone(),
                })));
            }
            None => warnings.push(
                problem!("{spec} is not rendered, because its path is not in this repository")
                    .at(&spec.path.mark)
                    .help(format!("if its source is another one, give --local-sources {source}=DIR")),
            ),
        }
    }
    Ok((children, warnings))
}
