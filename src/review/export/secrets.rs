//! Keeping secrets out of an export, and giving a generated Secret its encrypted files back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::objects::is_sealed;
use super::variables::{MOST_NAMED, is_deferred};
use crate::diagnostic::{ALLOW_ANNOTATION, Code, Diagnostic, Mark, Result, problem, shown, some_of};
use crate::flux::substitute::{self, mentions_in};
use crate::flux::{decode_base64, placeholder, sops};
use crate::kustomize::{FileRole, env_file};
use crate::render::{Rendered, Resource};
use crate::review::Severity;
use crate::source::{File, Loader};
use crate::yaml::{Node, Scalar, Text};

/// A file of a `secretGenerator`, which Flux decrypts before it builds.
pub struct EncryptedFile {
    /// `None` for one of `envs`.
    pub key: Option<Text>,
    pub file: File,
}

/// How well a value of a Secret is kept.
#[derive(PartialEq)]
enum Protection {
    /// It is encrypted, or Flux fills a secret variable in.
    Whole,
    /// It is made of public variables, and of any text around them.
    Template,
    None,
}

fn decoded(value: &Node) -> String {
    decode_base64(value.text()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

/// What a Secret has in the clear, once its `encrypted` files are out of `node`. That is an error unless
/// it stands beside other values, as a user name does beside its password.
pub fn exposure(
    rendered: &Rendered,
    resource: &Resource,
    node: &Node,
    encrypted: &[EncryptedFile],
) -> Option<(Severity, Diagnostic)> {
    let built = &resource.built;
    if !built.id.gvk.is_core("Secret") {
        return None;
    }
    let is_substituted = rendered.has_post_build() && !substitute::is_disabled(&built.node);
    let protection = |value: &Node| {
        let is_encrypted = |text: &str| placeholder::is_in(text) || sops::has_ciphertext(text);
        let mentions = if is_substituted { mentions_in(value) } else { Vec::new() };
        let has_secret_variable =
            mentions.iter().flat_map(|mention| &mention.names).any(|name| is_deferred(rendered, name));
        if has_secret_variable || is_encrypted(value.text()) || is_encrypted(&decoded(value)) {
            Protection::Whole
        } else if mentions.is_empty() {
            Protection::None
        } else {
            Protection::Template
        }
    };
    let mut values = Vec::new();
    for field in ["data", "stringData"] {
        let is_in_file =
            |key: &Scalar| field == "data" && !encrypted.is_empty() && node.at(&[field, &key.text]).is_none();
        let entries = built.node.entries_at(&[field]).iter();
        let written = entries.filter(|(key, value)| !is_in_file(key) && !value.text_at(&[]).is_empty());
        values.extend(written.map(|(key, value)| (key.text.as_str(), protection(value))));
    }
    let is_all_plain = encrypted.is_empty() && values.iter().all(|(_, protection)| *protection == Protection::None);
    let keys = values.iter().filter(|(_, protection)| *protection != Protection::Whole).map(|(key, _)| *key);
    let keys = some_of(&keys.collect::<Vec<_>>(), MOST_NAMED);
    if keys.is_empty() {
        return None;
    }
    let problem = problem!("the export would have values of {} in the clear: {keys}", built.id)
        .code(Code::PlainSecret)
        .help(format!(
            "encrypt them with sops; if they are no secrets, annotate the object `{ALLOW_ANNOTATION}: plain-secret`"
        ));
    Some((if is_all_plain { Severity::Error } else { Severity::Warning }, built.blame(problem)))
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
