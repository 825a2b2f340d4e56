//! `--image`, `--images-file` and `--target-namespace`: a developer's own changes to the finished objects.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result, problem, shown, some_of, suggestion};
use crate::flux::is_kustomization;
use crate::kustomize::{self, Config, Object, env_file};
use crate::render::context::Context;
use crate::render::request::ImageOverride;
use crate::yaml::{self, Node, Scalar, Text};

/// Sets the images, and gives a hint for each entry that no container has.
pub fn set_images(context: &Context, objects: &mut [Object], config: &Config) -> Result<Vec<Diagnostic>> {
    let overrides = &context.request.overrides;
    let mut entries = Vec::new();
    for path in &overrides.image_files {
        entries.extend(read_images_file(context, path)?);
    }
    entries.extend_from_slice(&overrides.images);
    let mut hints = Vec::new();
    let mut named = FxHashSet::default();
    // A later entry for a name wins.
    for ImageOverride { name, reference } in entries.iter().rev().filter(|entry| named.insert(entry.name.text.clone()))
    {
        if !kustomize::set_image(objects, name, reference, config)? {
            let hint =
                problem!("no container has the image {}, so it is not replaced", name.text).code(Code::UnusedFlag);
            hints.push(hint.at(&name.mark).help_if(suggestion(&name.text, kustomize::image_names(objects))));
        }
    }
    Ok(hints)
}

fn read_images_file(context: &Context, path: &std::path::Path) -> Result<Vec<ImageOverride>> {
    let text = context.loader.open_file(path)?.text()?;
    // So it is while a builder that writes to it is at work, and the images must not go back meanwhile.
    if text.text().trim().is_empty() {
        return Err(problem!("{} is empty", shown(text.path())).help("if it is to name no image, put a `#` in it"));
    }
    // It would all be one line, which may be a comment.
    if text.text().lines().any(|line| line.trim_end().contains('\r')) {
        return Err(problem!("the lines of {} end in carriage returns alone", shown(text.path())));
    }
    let entry = |(name, reference): (Scalar, Scalar)| {
        // Neither a `#` nor a quote can be part of a reference.
        let reference = reference.text.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        ImageOverride::new(&name, reference).ok_or_else(|| problem!("expected NAME=REF").at(&name.mark))
    };
    env_file::read(&text).into_iter().map(entry).collect()
}

/// Moves all but the Flux Kustomizations, which are known by their namespace.
pub fn set_namespace(context: &Context, objects: &mut [Object], namespace: &Text, config: &Config) -> Result<()> {
    let is_account = |object: &&Object| object.id.gvk.is_core("ServiceAccount");
    let accounts =
        objects.iter().filter(is_account).map(|account| (account.id.namespace.clone(), account.id.name.clone()));
    let accounts: FxHashSet<(Text, Text)> = accounts.collect();
    let mut shared = BTreeSet::new();
    let mut home: Option<Node> = None;
    for object in objects.iter_mut().filter(|object| !is_kustomization(&object.node)) {
        kustomize::set_namespace(object, namespace, config)?;
        let mut node = object.node.clone();
        if let (Some(Node::Seq(subjects)), true) =
            (node.get_mut("subjects"), object.id.gvk.kind.ends_with("RoleBinding"))
        {
            for subject in subjects.items_mut() {
                let account = (subject.text_at(&["namespace"]).into(), subject.text_at(&["name"]).into());
                if subject.text_at(&["kind"]) == "ServiceAccount" && accounts.contains(&account) {
                    subject.make_map().insert("namespace", Node::string(namespace.clone()));
                }
            }
        }
        let mut node = yaml::printed(&node, yaml::Dialect::Manifest)?;
        if object.id.gvk.is_core("Namespace") {
            // They have all become one, and the first stands for it.
            node = home.get_or_insert(node).clone();
        } else if object.id.cluster_scoped {
            shared.insert(object.id.to_string());
        }
        object.set_node(node);
    }
    if !shared.is_empty() {
        let hint = problem!(
            "these have no namespace, so every copy of the folder shares them: {}",
            some_of(&Vec::from_iter(shared), 3)
        );
        context.warn(hint.code(Code::SharedObject));
    }
    Ok(())
}
