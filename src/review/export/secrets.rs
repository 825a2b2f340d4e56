//! Keeping secrets out of an export, and giving a generated Secret its encrypted files back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::objects::is_sealed;
use crate::diagnostic::{ALLOW_ANNOTATION, Code, Diagnostic, Mark, Result, problem, shown, some_of};
use crate::flux::substitute::{self, mentions_in};
use crate::flux::{decode_base64, placeholder, sops};
use crate::kustomize::{FileRole, env_file};
use crate::render::{Rendered, Resource};
use crate::source::{File, Loader};
use crate::yaml::{Node, Scalar, Text};

/// A file of a `secretGenerator`, which Flux decrypts before it builds.
pub struct EncryptedFile {
    /// `None` for one of `envs`.
    pub key: Option<Text>,
    pub file: File,
}

/// A Secret with values that are written in the clear.
pub enum Exposure {
    /// They stand beside secrets that are protected, as a user name does beside its password.
    Partly(Diagnostic),
    Wholly(Diagnostic),
}

fn decoded(value: &Node) -> String {
    decode_base64(value.text()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

pub fn exposure(rendered: &Rendered, resource: &Resource) -> Option<Exposure> {
    let built = &resource.built;
    if !built.id.gvk.is_core("Secret") || sops::has_envelope(&built.node) {
        return None;
    }
    let is_substituted = rendered.has_post_build() && !substitute::is_disabled(&built.node);
    let is_protected = |value: &Node| {
        let is_encrypted = |text: &str| placeholder::is_in(text) || sops::has_ciphertext(text);
        is_encrypted(value.text())
            || is_encrypted(&decoded(value))
            || (is_substituted && !mentions_in(value).is_empty())
    };
    let entries = ["data", "stringData"].into_iter().flat_map(|field| built.node.entries_at(&[field]));
    let (protected, plain): (Vec<_>, Vec<_>) =
        entries.filter(|(_, value)| !value.text_at(&[]).is_empty()).partition(|(_, value)| is_protected(value));
    let keys: Vec<&str> = plain.iter().map(|(key, _)| key.text.as_str()).collect();
    let problem = problem!("{} is not encrypted, and would be exported in the clear: {}", built.id, some_of(&keys, 5))
        .code(Code::PlainSecret)
        .help(format!(
            "encrypt it with sops; if it holds no secret, annotate it `{ALLOW_ANNOTATION}: plain-secret` or pass `--allow plain-secret`"
        ));
    match (plain.is_empty(), protected.is_empty()) {
        (true, _) => None,
        (false, true) => Some(Exposure::Wholly(built.blame(problem))),
        (false, false) => Some(Exposure::Partly(
            built.blame(
                problem!("{} has values that are exported in the clear: {}", built.id, some_of(&keys, 5))
                    .code(Code::PlainSecret)
                    .help_if(problem.help.first()),
            ),
        )),
    }
}

/// Takes the values out of a Secret that a generator has read from encrypted files, and gives those files.
pub fn take_encrypted_files(node: &mut Node, resource: &Resource, loader: &Loader) -> Result<Vec<EncryptedFile>> {
    let mut files = Vec::new();
    if !resource.built.id.gvk.is_core("Secret") || is_sealed(resource) {
        return Ok(files);
    }
    let mut env_keys: BTreeMap<PathBuf, BTreeSet<Text>> = BTreeMap::new();
    for (key, value) in resource.built.node.entries_at(&["data"]) {
        let Some(mark) = value.mark().filter(|mark| mark.is_in_secret_file() && mark.path().is_absolute()) else {
            continue;
        };
        let file = loader.open_file(mark.path())?;
        let is_whole_file = mark.offset() == 0;
        let has_key =
            || file.text().is_ok_and(|text| env_file::read(&text).iter().any(|(own, _)| own.text == key.text));
        if is_whole_file && sops::is_encrypted_file(&file, &key.text, FileRole::Other) {
            files.push(EncryptedFile { key: Some(key.text.clone()), file });
        } else if !is_whole_file && sops::is_encrypted_file(&file, "", FileRole::Env) && has_key() {
            env_keys.entry(file.path).or_default().insert(key.text.clone());
        } else {
            continue;
        }
        node.remove_at(&["data", &key.text]);
    }
    for (path, keys) in env_keys {
        files.push(EncryptedFile { key: None, file: with_only(&keys, loader.open_file(&path)?)? });
    }
    Ok(files)
}

/// An overlay may have replaced or removed some keys. Flux does not check the MAC that this breaks.
fn with_only(keys: &BTreeSet<Text>, file: File) -> Result<File> {
    let text = file.text()?;
    let is_wanted = |line: &&str| match line.trim_start().split_once('=') {
        Some((key, _)) => key.starts_with('#') || key.starts_with("sops_") || keys.contains(key),
        None => true,
    };
    Ok(File::new(file.path, text.text().split_inclusive('\n').filter(is_wanted).collect::<String>().into_bytes()))
}

/// Fails if a value that stands for a secret is left, which no key can bring back.
pub fn check_is_whole(node: &Node, resource: &Resource) -> Result<()> {
    let mut found: Option<Scalar> = None;
    node.any_value(&mut |scalar| {
        let may_be_encoded = resource.built.is_secret() || scalar.mark.as_ref().is_some_and(Mark::is_in_secret_file);
        if placeholder::is_in(&scalar.text) || (may_be_encoded && placeholder::is_in(&decoded(&scalar.clone().into())))
        {
            found = Some(scalar.clone());
        }
        found.is_some()
    });
    let Some(Scalar { mark, .. }) = found else { return Ok(()) };
    let place = mark.as_ref().map(|mark| format!(" in {}", shown(mark.path()))).unwrap_or_default();
    let error = problem!("{} has a value from an encrypted patch, a replacement or a parent{place}", resource.built.id)
        .code(Code::NotExportable)
        .help("with no key it cannot be exported; give the value as a variable from a Secret, or encrypt the whole object");
    Err(resource.built.blame(error.at(&mark)))
}
