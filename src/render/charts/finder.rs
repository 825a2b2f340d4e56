//! Finding an object that a HelmRelease names: in a `--vars-file`, the tree, the repository or the cluster.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::flux::source::Source;
use crate::flux::{SourceKind, SourceName, sops};
use crate::render::children::cluster_of;
use crate::render::context::Context;
use crate::render::query::{Attempt, Query};
use crate::render::rendered::{Rendered, Resource};
use crate::render::secrecy;
use crate::render::survey::with_survey;
use crate::render::variables::read_vars_files;
use crate::yaml::{Node, Text};

/// A render of the tree.
#[derive(Clone)]
pub struct Holder {
    /// That of its visit.
    pub position: usize,
    pub destination: Option<Text>,
    pub rendered: Arc<Rendered>,
}

pub struct Finder<'a> {
    pub context: &'a Context<'a>,
    stand_ins: Vec<Node>,
    /// By destination, kind, namespace and name.
    objects: FxHashMap<(Option<&'a Text>, &'a str, &'a str, &'a str), Origin<'a>>,
}

/// An object of the tree, with its render.
pub type Origin<'a> = (&'a Rendered, &'a Resource);

pub struct Found<'a> {
    pub node: Node,
    /// Whether all of its content is secret.
    pub is_secret: bool,
    /// If the tree renders it.
    pub origin: Option<Origin<'a>>,
}

impl<'a> Finder<'a> {
    pub fn new(context: &'a Context<'a>, holders: &'a [Holder]) -> Result<Self> {
        let mut objects = FxHashMap::default();
        for Holder { destination, rendered, .. } in holders {
            for resource in &rendered.resources {
                let id = &resource.object.id;
                objects
                    .insert((destination.as_ref(), &*id.gvk.kind, &*id.namespace, &*id.name), (&**rendered, resource));
            }
        }
        Ok(Self { context, stand_ins: read_vars_files(context)?, objects })
    }

    /// `user` has rendered the HelmRelease.
    pub fn object(&self, user: &'a Holder, wanted: &SourceName) -> Attempt<Option<Found<'a>>> {
        let is_wanted =
            |node: &&Node| node.text_at(&["kind"]) == wanted.kind && node.text_at(&["metadata", "name"]) == wanted.name;
        if let Some(stand_in) = self.stand_ins.iter().rfind(is_wanted) {
            return Ok(Some(self.opened(stand_in, false)?));
        }
        // An object with no namespace is given one when it is applied.
        for namespace in [&wanted.namespace, ""] {
            let key = (user.destination.as_ref(), &*wanted.kind, namespace, &*wanted.name);
            if let Some(&origin @ (_, resource)) = self.objects.get(&key) {
                return Ok(Some(Found { origin: Some(origin), ..self.opened(&resource.object.node, false)? }));
            }
        }
        let context = self.context;
        let cluster = cluster_of(context, folder_of(user), user.rendered.effective.as_ref())?;
        if let Some(written) =
            with_survey(context, &cluster.root, |survey| survey.object_in(context, &cluster, wanted))?
        {
            return Ok(Some(self.opened(&written.object, written.has_secrets)?));
        }
        if !context.request.asks_cluster() {
            return Ok(None);
        }
        let query = match SourceKind::parse(&wanted.kind) {
            Some(kind) => Query::Source { kind, namespace: Some(wanted.namespace.clone()), name: wanted.name.clone() },
            None => Query::ChartSource(wanted.clone()),
        };
        Ok(context.ask(&query)?.first().map(|live| self.opened(live, false)).transpose()?)
    }

    fn opened(&self, node: &Node, has_secrets: bool) -> Result<Found<'a>> {
        let is_encrypted = sops::is_decryptable(node);
        let node = if is_encrypted { self.context.sops.decrypt_node(node)? } else { node.clone() };
        secrecy::note_content(self.context.secrets, &node);
        Ok(Found { is_secret: has_secrets || is_encrypted || node.text_at(&["kind"]) == "Secret", node, origin: None })
    }

    /// The files of a source, if they are this repository's or are mapped to a folder.
    pub fn files(&self, user: &Holder, source: &SourceName) -> Attempt<Arc<Source>> {
        let context = self.context;
        let cluster = cluster_of(context, folder_of(user), user.rendered.effective.as_ref())?;
        with_survey(context, &cluster.root, |survey| survey.source_in(context, &cluster, source))
    }
}

fn folder_of(holder: &Holder) -> &Path {
    holder.rendered.folder.as_deref().unwrap_or(Path::new("."))
}
