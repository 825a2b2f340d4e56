//! `build -o FOLDER`: a file for each object.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use crate::diagnostic::{Result, count, problem};
use crate::kustomize::Id;
use crate::render::Resource;
use crate::report::Report;
use crate::yaml;

#[derive(Clone, Copy, PartialEq)]
enum Readers {
    Owner,
    Anyone,
}

/// kustomize's name for an object's file, with nothing in it that a path would obey.
fn file_name(id: &Id, with_namespace: bool) -> String {
    let namespace = if with_namespace && !id.cluster_scoped { id.scope() } else { "" };
    let parts =
        [namespace, &id.gvk.group, &id.gvk.version, &id.gvk.kind, &id.name].into_iter().filter(|part| !part.is_empty());
    let is_special = |c: char| c.is_control() || "/\\".contains(c) || (cfg!(windows) && ":*?\"<>|".contains(c));
    parts.collect::<Vec<_>>().join("_").to_lowercase().replace(is_special, "_") + ".yaml"
}

pub fn write(folder: &Path, resources: &[&Resource], report: &Report) -> Result<()> {
    let ids = resources.iter().map(|resource| &resource.object.id);
    let namespaces: BTreeSet<&str> = ids.filter(|id| !id.cluster_scoped).map(Id::scope).collect();
    let mut files = BTreeMap::new();
    for resource in resources {
        let object = &resource.object;
        if let Some(Resource { object: other, .. }) =
            files.insert(file_name(&object.id, namespaces.len() > 1), resource)
        {
            let error = problem!("{} and {} would be written to the same file", other.id, object.id);
            let help = "two Kustomizations render it: `check` names them";
            return Err(error.at(&object.mark).help_if((other.id == object.id).then_some(help)));
        }
    }
    std::fs::create_dir_all(folder)
        .map_err(|error| problem!("cannot make the folder {}: {error}", folder.display()))?;
    let mut with_secrets = 0;
    for (name, Resource { object, secret_values, .. }) in files {
        let (path, text) = (folder.join(name), yaml::emit(&object.node));
        // A parent's patch or a replacement may have brought a secret into any object.
        let has_secret = object.is_secret() || !secret_values.is_empty() || report.secrets().are_in(&text);
        with_secrets += usize::from(has_secret);
        write_file(&path, &text, if has_secret { Readers::Owner } else { Readers::Anyone })
            .map_err(|error| problem!("cannot write {}: {error}", path.display()))?;
    }
    if with_secrets > 0 {
        report.notice(format!(
            "wrote secrets in the clear to {} in {}: do not commit or push that folder; `export` writes one that is safe",
            count(with_secrets, "file"),
            folder.display()
        ));
    }
    Ok(())
}

fn write_file(path: &Path, text: &str, readers: Readers) -> std::io::Result<()> {
    if readers == Readers::Anyone {
        return std::fs::write(path, text);
    }
    // A temporary file is its owner's alone from the start, whatever mode an earlier one had.
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
