//! A Flux Kustomization, rewritten for its exported folder.

use super::variables::{Kept, is_deferred};
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::flux::substitute::{escaped, mentions_in};
use crate::flux::{GROUP, SourceName, Spec, placeholder, sops};
use crate::render::{Effective, Rendered, Resource};
use crate::yaml::{self, Node, Scalar};

/// What these do is in the exported objects, and must not be done twice.
const APPLIED_FIELDS: [&str; 8] = [
    "patches",
    "components",
    "ignoreMissingComponents",
    "images",
    "namePrefix",
    "nameSuffix",
    "targetNamespace",
    "buildMetadata",
];

pub struct Rewrite<'a> {
    pub spec: &'a Spec,
    pub path: String,
    pub source: &'a SourceName,
    pub kept: Option<&'a Kept>,
}

/// Whether the Kustomization that applies a rewritten one substitutes in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Parent {
    Substitutes,
    Applies,
}

impl Rewrite<'_> {
    /// `node` is the Kustomization among its parent's exported objects.
    pub fn apply_to(&self, node: &mut Node, parent: Parent) -> Result<()> {
        let string = |text: &str| Node::string(if parent == Parent::Substitutes { escaped(text) } else { text.into() });
        if sops::has_envelope(node) && self.kept.is_some_and(|kept| !kept.added.is_empty()) {
            return Err(self.refusal("it is encrypted, so no variable can be added to it"));
        }
        let spec = node.make_map_at(&["spec"]);
        for field in APPLIED_FIELDS {
            spec.remove(field);
        }
        spec.insert("path", string(&self.path));
        let SourceName { kind, namespace, name } = self.source;
        let mut reference = vec![("kind", string(kind)), ("name", string(name))];
        if *namespace != self.spec.namespace {
            reference.push(("namespace", string(namespace)));
        }
        spec.insert("sourceRef", Node::from_iter(reference));
        let old = spec.remove("postBuild").unwrap_or_default();
        if let Some(kept) = self.kept {
            let new = spec.map_at("postBuild");
            let listed = old.items_at(&["substituteFrom"]);
            let sources: Vec<Node> = kept.sources.iter().filter_map(|entry| listed.get(*entry).cloned()).collect();
            if !sources.is_empty() {
                new.insert("substituteFrom", sources);
            }
            for (name, value) in
                old.entries_at(&["substitute"]).iter().filter(|(name, _)| kept.inline.contains(&name.text))
            {
                new.map_at("substitute").insert(&name.text, value.clone());
            }
            for (name, value) in &kept.added {
                new.map_at("substitute").insert(name, string(value));
            }
        }
        *node = yaml::sorted(node);
        Ok(())
    }

    /// Fails if the parent would put a secret into a field whose work the export has done.
    pub fn check_against(&self, parent: &Rendered, resource: &Resource) -> Result<()> {
        if !parent.has_post_build() {
            return Ok(());
        }
        for field in APPLIED_FIELDS.into_iter().chain(["path"]) {
            let mentions = resource.decrypted.node.at(&["spec", field]).map(mentions_in).unwrap_or_default();
            for mention in &mentions {
                if let Some(name) = mention.names.iter().find(|name| is_deferred(parent, name)) {
                    let error =
                        problem!("{} cannot be exported: {name} in spec.{field} is secret or not known", self.spec)
                            .code(Code::NotExportable)
                            .help(format!(
                                "write $${{{name}}} there, and list the variable's source in its own `postBuild`"
                            ));
                    return Err(mention.locate(&resource.decrypted, error));
                }
            }
        }
        Ok(())
    }

    /// For one whose parent is not exported.
    pub fn alone(&self, effective: Option<&Effective>) -> Result<Node> {
        let Spec { name, namespace, node: written, .. } = self.spec;
        let metadata = [("name", Node::string(name.clone())), ("namespace", Node::string(namespace.clone()))];
        let mut node = Node::from_iter([
            ("apiVersion", Node::string(format!("{GROUP}/v1"))),
            ("kind", Node::string("Kustomization")),
            ("metadata", Node::from_iter(metadata)),
            ("spec", written.clone()),
        ]);
        self.apply_to(&mut node, Parent::Applies)?;
        let mut is_secret = |value: &Scalar| {
            placeholder::is_in(&value.text)
                || effective.is_some_and(|effective| effective.secrets.contains(&value.text))
        };
        let applied = APPLIED_FIELDS.iter().filter_map(|field| written.get(field));
        if applied.chain([&node]).any(|part| part.any_value(&mut is_secret)) {
            let error = self.refusal("its parent puts a value into it that is secret or not known");
            return Err(error.help("export the parent with `--recursive`"));
        }
        Ok(node)
    }

    fn refusal(&self, reason: &str) -> Diagnostic {
        problem!("{} cannot be exported: {reason}", self.spec)
            .code(Code::NotExportable)
            .at(&self.spec.mark)
            .secret(true)
    }
}
