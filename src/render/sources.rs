//! Gathering the variables: from the spec's sources, the spec itself, and then the flags.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::context::{Attempt, Context, Kept, Query, catch};
use super::find::root_of;
use super::request::Input;
use super::tree::{self, Effective};
use crate::diagnostic::{Diagnostic, Result, problem, shown};
use crate::flux::{SourceKind, SourceRef, Variables, sops};
use crate::kustomize::{Decryptor, FileRole, Object, env_file, read_manifests};
use crate::source::{File, Network, shared_depth};
use crate::yaml::{Dialect, Node, Scalar, Text};

/// What the repository says each source is. Searching is slow, so it is done once.
pub type Definitions = BTreeMap<Query, Kept<Result<Option<Node>>>>;

/// `own` are the objects of the render that the variables are for.
pub fn gather(
    context: &Context,
    spec: Option<&Effective>,
    own: &[Object],
    definitions: &mut Definitions,
) -> Attempt<Variables> {
    let flags = &context.request.variables;
    let post_build = spec.and_then(|effective| effective.spec.post_build.as_ref());
    let from_spec = post_build.map_or(&[][..], |post_build| &post_build.sources);
    let stand_ins = read_vars_files(context)?;
    let mut lookup = Lookup { context, spec, own, stand_ins: &stand_ins, definitions };
    let remote = from_spec
        .iter()
        .chain(&flags.sources)
        .filter(|source| lookup.uses_cluster() && lookup.at_hand(source).is_none());
    context.require(remote.map(|source| lookup.query(source)))?;

    let mut variables = Variables::default();
    for source in from_spec {
        variables.extend(lookup.variables(source)?);
    }
    if let Some((effective, post_build)) = spec.zip(post_build) {
        let origin = effective.spec.to_string().into();
        for (name, value) in &post_build.substitute {
            let secret = effective.secrets.iter().any(|secret| value.text.contains(secret.as_str()));
            variables.set(
                &Scalar::string(name.clone()).at(value.mark.as_ref()),
                value.text.as_bytes(),
                &origin,
                secret,
            )?;
        }
    }
    for source in &flags.sources {
        variables.extend(lookup.variables(source)?);
    }
    // A file that stands in for no source is one more.
    for node in
        stand_ins.iter().filter(|node| !from_spec.iter().chain(&flags.sources).any(|source| is_called(node, source)))
    {
        variables.extend(from_file(context, node)?);
    }
    for path in &flags.env_files {
        variables.extend(read_env_file(context, path)?);
    }
    let origin = "--set".into();
    for (name, value) in &flags.values {
        variables.set(&Scalar::string(name.clone()), value.as_bytes(), &origin, false)?;
    }
    Ok(variables)
}

fn read_vars_files(context: &Context) -> Result<Vec<Node>> {
    let mut sources = Vec::new();
    for path in &context.request.variables.vars_files {
        let file = context.loader.open_file(path)?;
        let known = sources.len();
        sources.extend(
            read_manifests(&file.text()?, Dialect::Manifest)?
                .into_iter()
                .filter(|node| SourceKind::parse(node.text_at(&["kind"])).is_some()),
        );
        if sources.len() == known {
            return Err(problem!("{} holds no ConfigMap and no Secret", shown(&file.path))
                .help("for a file of KEY=VALUE lines, use --env-file"));
        }
    }
    Ok(sources)
}

/// Lines of `KEY=VALUE`, which may start with `export` and have the value in quotes.
fn read_env_file(context: &Context, path: &Path) -> Result<Variables> {
    let file = context.sops.decrypt(context.loader.open_file(path)?, &path.to_string_lossy(), FileRole::Env)?;
    let (mut variables, origin) = (Variables::default(), shown(&file.path).into());
    let text = File { secret: true, ..file.clone() }.text()?;
    for (mut name, value) in env_file::read(&text) {
        let at = name.mark.as_ref().map_or(0, |mark| mark.offset());
        if !text.text()[at + name.text.len()..].starts_with('=') {
            return Err(problem!("expected NAME=VALUE").at(&name.mark));
        }
        name.text = name.text.strip_prefix("export ").unwrap_or(&name.text).trim().into();
        let value = value.text.trim();
        let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        variables.set(&name, unquoted.unwrap_or(value).as_bytes(), &origin, file.secret)?;
    }
    Ok(variables)
}

fn is_called(node: &Node, source: &SourceRef) -> bool {
    node.text_at(&["kind"]) == source.kind.name() && node.text_at(&["metadata", "name"]) == source.name
}

/// The variables of a ConfigMap or a Secret that is written in a file, and perhaps encrypted.
fn from_file(context: &Context, node: &Node) -> Result<Variables> {
    let file = node.mark().map_or_else(String::new, |mark| format!(" in {}", shown(mark.path())));
    let origin = format!("{} {}{file}", node.text_at(&["kind"]), node.text_at(&["metadata", "name"]));
    if !sops::is_encrypted(node) {
        return Variables::of_object(node, &origin);
    }
    Variables::of_object(&context.sops.decrypt_node(node)?, &origin).map(Variables::all_secret)
}

struct Lookup<'a> {
    context: &'a Context,
    spec: Option<&'a Effective>,
    own: &'a [Object],
    stand_ins: &'a [Node],
    definitions: &'a mut Definitions,
}

impl<'a> Lookup<'a> {
    /// Flux looks for a source in the namespace of the Kustomization.
    fn namespace(&self) -> Option<&'a Text> {
        self.spec.map(|effective| &effective.spec.namespace)
    }

    fn uses_cluster(&self) -> bool {
        self.context.request.network == Network::Online
    }

    fn query(&self, source: &SourceRef) -> Query {
        Query::Source { kind: source.kind, namespace: self.namespace().cloned(), name: source.name.clone() }
    }

    fn is_it(&self, node: &Node, source: &SourceRef) -> bool {
        let written = node.text_at(&["metadata", "namespace"]);
        is_called(node, source) && (written.is_empty() || self.namespace().is_none_or(|namespace| namespace == written))
    }

    /// The source from `--vars-file`, or else from this very render, which is about to apply it.
    fn at_hand(&self, source: &SourceRef) -> Option<&'a Node> {
        let own = || {
            self.own
                .iter()
                .find(|object| object.id.name == source.name && self.is_it(&object.node, source))
                .map(|object| &object.node)
        };
        self.stand_ins.iter().rfind(|node| is_called(node, source)).or_else(own)
    }

    fn variables(&mut self, source: &SourceRef) -> Attempt<Variables> {
        let (context, query) = (self.context, self.query(source));
        if let Some(node) = self.at_hand(source) {
            return Ok(from_file(context, node)?);
        }
        let live = if self.uses_cluster() { context.ask(&query)?.first().cloned() } else { None };
        let mut kept = self.definitions.remove(&query).unwrap_or_default();
        let defined = context.keeping(&mut kept, || catch(self.in_repository(source)));
        self.definitions.insert(query.clone(), kept);
        match (live, defined?) {
            (Some(live), defined) => {
                let variables = Variables::of_object(&live, &format!("{query} in the cluster"))?;
                // The cluster's is used, so a definition that cannot be read is no obstacle.
                let written = defined.ok().flatten().and_then(|node| Some((from_file(context, &node).ok()?, node)));
                if let Some((written, node)) =
                    written.filter(|(written, _)| !written.differences(&variables).is_empty())
                {
                    let names = written.differences(&variables).join(", ");
                    context.warn(
                        problem!(
                            "{query} in the cluster differs from the repository's in {names}; the cluster's is used"
                        )
                        .also("defined", node.mark())
                        .help("--vars-file uses a file in its place"),
                    );
                }
                Ok(variables)
            }
            (None, Ok(Some(node))) => {
                if self.uses_cluster() {
                    context.warn(
                        problem!("{query} is not in the cluster, so the repository's is used")
                            .also("defined", node.mark()),
                    );
                }
                Ok(from_file(context, &node)?)
            }
            (None, Ok(None)) if source.optional || context.seeks_definition.get() => Ok(Variables::default()),
            (None, Ok(None)) => Err(self.missing(source, &query).into()),
            (None, Err(error)) => Err(error.into()),
        }
    }

    fn missing(&self, source: &SourceRef, query: &Query) -> Diagnostic {
        let error = match self.uses_cluster() {
            true => problem!("{query} is neither in the cluster nor in the repository"),
            false => problem!("{query} is not in the repository, and --offline keeps the cluster from being asked"),
        };
        error.at(&source.mark).help("create it, or give its manifest with --vars-file")
    }

    /// The source as some Kustomization of the repository renders it, or else as its file has it.
    fn in_repository(&self, source: &SourceRef) -> Attempt<Option<Node>> {
        let context = self.context;
        let Input::Folder(folder) = &context.request.input else { return Ok(None) };
        if self.spec.is_none() || context.seeks_definition.replace(true) {
            return Ok(None);
        }
        context.index.refresh_layout();
        let found = context
            .loader
            .locate(folder)
            .and_then(|folder| root_of(context, &folder.real))
            .map_err(Into::into)
            .and_then(|root| self.definitions_in(&root, source));
        context.seeks_definition.set(false);
        let mut found = found?;
        // With several clusters in one repository, ours is the one whose files are nearest.
        let near = self.spec.and_then(|effective| effective.files.first()).map_or(Path::new(""), PathBuf::as_path);
        let nearest = found.iter().map(|(top, _)| shared_depth(top, near)).max();
        found.retain(|(top, _)| Some(shared_depth(top, near)) == nearest);
        let content = |node: &Node| ["data", "stringData"].map(|field| node.get(field).cloned());
        if found.iter().any(|(_, node)| content(node) != content(&found[0].1)) {
            let error = problem!("the repository has {} different definitions of {}", found.len(), self.query(source))
                .at(&source.mark);
            return Err(found
                .iter()
                .fold(error, |error, (_, node)| error.also("defined", node.mark()))
                .help("pick one with --vars-file")
                .into());
        }
        Ok(found.pop().map(|(_, node)| node))
    }

    /// Each definition, with the file that tells which cluster it belongs to.
    fn definitions_in(&self, root: &Path, source: &SourceRef) -> Attempt<Vec<(PathBuf, Node)>> {
        let context = self.context;
        let repository = context.index.repository(root);
        let files = repository.files_defining(source.kind, &source.name);
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let providers = catch(tree::find(context, &repository, &|spec, placement| {
            repository.reaches(spec, &placement.folder, &files)
        }))?
        .unwrap_or_default();
        let mut found = Vec::new();
        for provider in providers {
            let Ok(built) = tree::build_partly(context, &provider.spec, &provider.placement) else { continue };
            let matching = built.objects.iter().filter(|object| self.is_it(&object.node, source));
            found.extend(matching.map(|object| (provider.files[0].clone(), object.node.clone())));
        }
        if found.is_empty() {
            let mut broken = None;
            for file in files {
                match read_manifests(&context.loader.open_file(&file)?.text()?, Dialect::Manifest) {
                    Ok(nodes) => found.extend(
                        nodes.into_iter().filter(|node| self.is_it(node, source)).map(|node| (file.clone(), node)),
                    ),
                    Err(error) => broken = Some(error),
                }
            }
            if let Some(error) = broken.filter(|_| found.is_empty() && !source.optional) {
                return Err(error.help(format!("this file seems to define {}", self.query(source))).into());
            }
        }
        Ok(found)
    }
}
