//! Variables that are written in files, which may be encrypted.

use std::path::Path;

use crate::diagnostic::{Result, problem, shown};
use crate::flux::{Secrecy, SourceKind, Variables, sops};
use crate::kustomize::{Decryptor, FileRole, env_file, read_manifests};
use crate::render::context::Context;
use crate::render::secrecy;
use crate::source::File;
use crate::yaml::{Dialect, Node};

/// The ConfigMaps and Secrets of every `--vars-file`.
pub fn read_vars_files(context: &Context) -> Result<Vec<Node>> {
    let mut sources = Vec::new();
    for path in &context.request.variables.vars_files {
        let file = context.loader.open_file(path)?;
        let mut objects = read_manifests(&file.text()?, Dialect::Manifest)?;
        objects.retain(|object| SourceKind::parse(object.text_at(&["kind"])).is_some());
        if objects.is_empty() {
            return Err(problem!("{} holds no ConfigMap and no Secret", shown(&file.path))
                .help("for a file of KEY=VALUE lines, use `--env-file`"));
        }
        sources.extend(objects);
    }
    Ok(sources)
}

/// Lines of `KEY=VALUE`, which may start with `export` and have the value in quotes.
pub fn read_env_file(context: &Context, path: &Path) -> Result<Variables> {
    let file = context.sops.decrypt(context.loader.open_file(path)?, &path.to_string_lossy(), FileRole::Env)?;
    let origin = shown(&file.path).into();
    // Such files often hold passwords, so no line is ever shown.
    let text = File { secret: true, ..file.clone() }.text()?;
    let secrecy = if file.secret { Secrecy::Secret } else { Secrecy::Public };
    let mut variables = Variables::default();
    for (mut name, value) in env_file::read(&text) {
        let start = name.mark.as_ref().map_or(0, |mark| mark.offset());
        if !text.text()[start + name.text.len()..].starts_with('=') {
            return Err(problem!("expected NAME=VALUE").at(&name.mark));
        }
        name.text = name.text.strip_prefix("export ").unwrap_or(&name.text).trim().into();
        let value = value.text.trim();
        let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        variables.set(&name, unquoted.unwrap_or(value).as_bytes(), &origin, secrecy)?;
    }
    secrecy::note_variables(context, &variables);
    Ok(variables)
}

/// The variables of a ConfigMap or a Secret that comes from a file.
pub fn variables_of(context: &Context, object: &Node) -> Result<Variables> {
    let file = object.mark().map_or_else(String::new, |mark| format!(" in {}", shown(mark.path())));
    let origin = format!("{} {}{file}", object.text_at(&["kind"]), object.text_at(&["metadata", "name"]));
    if !sops::is_decryptable(object) {
        secrecy::note_content(context.secrets, object);
        return Variables::of_object(object, &origin);
    }
    let plain = context.sops.decrypt_node(object)?;
    secrecy::note_content(context.secrets, &plain);
    let variables = Variables::of_object(&plain, &origin)?.all_secret();
    secrecy::note_variables(context, &variables);
    Ok(variables)
}
