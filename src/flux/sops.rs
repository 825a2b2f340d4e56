//! Decryption through the real `sops` and the user's own keys. Text goes in and out through pipes,
//! so none of it reaches the disk.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::placeholder;
use super::spec::GROUP;
use super::variables::decode_base64;
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem, shown};
use crate::kustomize::{Decryptor, FileRole, Object};
use crate::parallel::lock;
use crate::secrets::Secrets;
use crate::source::{File, program};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Yaml,
    Json,
    Dotenv,
    Ini,
    Binary,
}

impl Format {
    fn of(name: &str) -> Self {
        match name.rsplit_once('.').map_or("", |(_, ending)| ending) {
            "yaml" | "yml" => Self::Yaml,
            "json" | "dockerconfigjson" => Self::Json,
            "env" => Self::Dotenv,
            "ini" => Self::Ini,
            _ => Self::Binary,
        }
    }

    fn in_role(name: &str, role: FileRole) -> Self {
        match (Self::of(name), role) {
            (Self::Binary, FileRole::Env) => Self::Dotenv,
            (format, _) => format,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Dotenv => "dotenv",
            Self::Ini => "ini",
            Self::Binary => "binary",
        }
    }

    /// Whether `content` has the mark that sops leaves in a file of this format.
    fn marks(self, content: &[u8]) -> bool {
        let marker: &[u8] = match self {
            Self::Yaml => b"mac: ENC[",
            Self::Json | Self::Binary => b"\"mac\": \"ENC[",
            Self::Dotenv => b"sops_mac=ENC[",
            Self::Ini => b"[sops]",
        };
        content.windows(marker.len()).any(|window| window == marker)
    }

    fn detect(content: &[u8]) -> Option<Self> {
        [Self::Yaml, Self::Json, Self::Dotenv, Self::Ini].into_iter().find(|format| format.marks(content))
    }
}

/// Enough for any repository, and a bound on what a long watch holds.
const KEPT_RESULTS: usize = 1024;

/// sops may be waiting for someone to touch a hardware key, or to type a passphrase.
const TIMEOUT: Duration = Duration::from_secs(300);

/// Flux has no .sops.yaml, which can change the indentation and with it a suffix.
const NO_CONFIG: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Where plain text comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    OfUser,
    /// sops is not run, and each encrypted value becomes a placeholder.
    None,
}

pub struct Sops {
    keys: Keys,
    /// Is told of all that is decrypted.
    secrets: Arc<Secrets>,
    /// Plain texts by the digest of what was decrypted, so that `sops` runs only for a change.
    results: Mutex<FxHashMap<Vec<u8>, Arc<[u8]>>>,
}

pub fn has_envelope(node: &Node) -> bool {
    !node.text_at(&["sops", "mac"]).is_empty()
}

/// A value of a Secret that is a whole encrypted file.
struct EncryptedValue<'a> {
    key: &'a str,
    format: Format,
    content: Vec<u8>,
}

fn is_secret(node: &Node) -> bool {
    node.text_at(&["kind"]) == "Secret"
}

fn encrypted_values(node: &Node) -> impl Iterator<Item = EncryptedValue<'_>> {
    let data = if is_secret(node) { node.entries_at(&["data"]) } else { &[] };
    data.iter().filter_map(|(key, value)| {
        let content = decode_base64(value.text())?;
        Some(EncryptedValue { key: &key.text, format: Format::detect(&content)?, content })
    })
}

fn has_opted_out(node: &Node) -> bool {
    node.text_at(&["metadata", "annotations", &format!("{GROUP}/decrypt")]).eq_ignore_ascii_case("disabled")
}

/// Whether Flux would hand an object to sops. It goes by marks that a plain file can have too.
fn is_due_for_decryption(node: &Node) -> bool {
    (has_envelope(node) || encrypted_values(node).next().is_some()) && !has_opted_out(node)
}

/// Whether there is something in an object that sops can decrypt.
pub fn is_decryptable(node: &Node) -> bool {
    is_due_for_decryption(node) && first_ciphertext(node).is_some()
}

/// Whether Flux refuses to apply an object for being encrypted. It sends any other ciphertext.
pub fn is_refused(node: &Node) -> bool {
    is_secret(node) && node.text_at(&["apiVersion"]) == "v1" && node.get("sops").is_some() && !has_opted_out(node)
}

/// Whether Flux decrypts a file that a `secretGenerator` has under this name.
pub fn is_encrypted_file(file: &File, name: &str, role: FileRole) -> bool {
    Format::in_role(name, role).marks(&file.bytes)
}

/// The ending by which sops knows the format that a generator's key implies.
pub fn file_ending(key: &str) -> &'static str {
    match Format::of(key) {
        Format::Yaml => ".yaml",
        Format::Json => ".json",
        Format::Dotenv => ".env",
        Format::Ini => ".ini",
        Format::Binary => ".bin",
    }
}

/// Whether a text has a value in it as sops encrypts one.
pub fn has_ciphertext(text: &str) -> bool {
    let is_rest_of_value = |rest: &str| {
        rest.split_once(']')
            .is_some_and(|(fields, _)| [",iv:", ",tag:", ",type:"].iter().all(|name| fields.contains(name)))
    };
    text.contains('[') && text.split("ENC[AES256_GCM,data:").skip(1).any(is_rest_of_value)
}

/// The first value of an object that is ciphertext, unless the object has asked to stay encrypted.
pub fn first_ciphertext(node: &Node) -> Option<Scalar> {
    let mut found = None;
    node.any_value(&mut |scalar| {
        if has_ciphertext(&scalar.text) {
            found = Some(scalar.clone());
        }
        found.is_some()
    });
    let encoded = node.entries_at(&[if is_secret(node) { "data" } else { "binaryData" }]);
    let hides_ciphertext = |scalar: &&Scalar| {
        decode_base64(&scalar.text).is_some_and(|content| has_ciphertext(&String::from_utf8_lossy(&content)))
    };
    let found =
        found.or_else(|| encoded.iter().filter_map(|(_, value)| value.as_scalar()).find(hides_ciphertext).cloned())?;
    (!has_opted_out(node)).then_some(found)
}

fn run_sops(content: &[u8], input: Format, output: Format) -> Result<Vec<u8>> {
    let run = |subcommand: Option<&str>, file: Option<&str>| {
        let mut command = Command::new("sops");
        // A sops that lacks the subcommand takes it for a file, and without the flag would edit that.
        command.args(["--decrypt", "--config", NO_CONFIG]).args(subcommand);
        // Flux does not check the MAC, which kustomize's own changes to an object would break.
        command.args(["--ignore-mac", "--input-type", input.name(), "--output-type", output.name()]).args(file);
        program::run(&mut command, content, Some(TIMEOUT))
    };
    match run(Some("decrypt"), None) {
        Err(error) if cfg!(unix) && wants_a_file(&error) => run(None, Some("/dev/stdin")),
        result => result,
    }
    .map_err(|error| without_quotations(error).code(Code::DecryptionFailed))
}

/// How a sops that is too old to read standard input answers.
fn wants_a_file(error: &Diagnostic) -> bool {
    ["no file specified", "non-existent file"].iter().any(|words| error.message.contains(words))
}

/// sops quotes the values that it stumbles over, so none of its own words are passed on.
fn without_quotations(error: Diagnostic) -> Diagnostic {
    let says = |words: &str| error.message.contains(words);
    let is_our_own = ["sops is needed", "cannot run sops", "sops did not finish"];
    if is_our_own.iter().any(|start| error.message.starts_with(start)) {
        error
    } else if says("does not match sops' data format") {
        problem!("sops finds a plain value where it expects an encrypted one")
            .help("a patch or a transformer may have added it; Flux decrypts an object only after the build")
    } else if says("message authentication failed") {
        problem!("sops finds a value that was encrypted for another field or another file")
            .help("a value cannot be moved or renamed while it is encrypted; use `sops edit`")
    } else if says("data key") {
        problem!("sops has no key that opens it").help("give sops one, for example in SOPS_AGE_KEY_FILE")
    } else if wants_a_file(&error) {
        problem!("this sops is too old to read standard input").help("install a newer one")
    } else {
        problem!("sops cannot read it as an encrypted file")
            .help("its message may quote a secret; to see it, run `sops decrypt` on the file")
    }
}

/// The values of `plain` that are ciphertext in `encrypted`.
fn revealed(plain: &Node, encrypted: &Node) -> Vec<Text> {
    let mut values = Vec::new();
    if has_ciphertext(encrypted.text()) {
        values.push(plain.text().into());
    }
    for (plain, encrypted) in plain.items().iter().zip(encrypted.items()) {
        values.extend(revealed(plain, encrypted));
    }
    for (key, plain) in plain.entries() {
        values.extend(encrypted.get(&key.text).into_iter().flat_map(|encrypted| revealed(plain, encrypted)));
    }
    values
}

impl Sops {
    pub fn new(keys: Keys, secrets: Arc<Secrets>) -> Self {
        Self { keys, secrets, results: Mutex::default() }
    }

    fn plain_text(&self, content: &[u8], input: Format, output: Format) -> Result<Arc<[u8]>> {
        if self.keys == Keys::None {
            return Ok(placeholder::for_encrypted_file(content, input)?.into_bytes().into());
        }
        let key = Sha256::new().chain_update([input as u8, output as u8]).chain_update(content).finalize().to_vec();
        // One run at a time, since sops may ask for a passphrase or a touch of a key.
        let mut results = lock(&self.results);
        if let Some(plain) = results.get(&key) {
            return Ok(Arc::clone(plain));
        }
        let plain: Arc<[u8]> = run_sops(content, input, output)?.into();
        if results.len() >= KEPT_RESULTS {
            results.clear();
        }
        results.insert(key, Arc::clone(&plain));
        Ok(plain)
    }

    /// An encrypted document, or a Secret that holds encrypted files, in the clear.
    pub fn decrypt_node(&self, node: &Node) -> Result<Node> {
        let file = node.mark().map_or(Path::new("an object"), Mark::path);
        let plain = if has_envelope(node) { self.decrypt_document(node, file) } else { self.decrypt_values(node) };
        plain.map_err(|error| error.while_doing(format!("cannot decrypt {}", shown(file))).at(node.mark()).secret(true))
    }

    fn decrypt_document(&self, node: &Node, file: &Path) -> Result<Node> {
        let encrypted = yaml::to_json(&yaml::normalize(node, Dialect::Manifest)?);
        let json = self.plain_text(encrypted.as_bytes(), Format::Json, Format::Json)?;
        let text = File { secret: true, ..File::new(file, json) }.text()?;
        let mut plain = yaml::printed(&yaml::parse_one(&text, Dialect::Config)?, Dialect::Config)?;
        take_places(&mut plain, node);
        Ok(plain)
    }

    fn decrypt_values(&self, secret: &Node) -> Result<Node> {
        let mut plain = secret.clone();
        for EncryptedValue { key, format, content } in encrypted_values(secret) {
            let content = self.plain_text(&content, format, Format::of(key))?;
            let encoded = base64::engine::general_purpose::STANDARD.encode(content);
            plain.make_map().map_at("data").insert(key, Node::string(encoded));
        }
        Ok(plain)
    }

    /// Gives the values that were encrypted.
    pub fn decrypt_object(&self, object: &mut Object) -> Result<Vec<Text>> {
        if !is_due_for_decryption(&object.node) {
            return Ok(Vec::new());
        }
        let plain = self.decrypt_node(&object.node).map_err(|error| object.blame(error))?;
        let values = self.note_revealed(&plain, &object.node);
        object.set_node(plain);
        object.history_mut().decrypted = true;
        Ok(values)
    }

    fn note_revealed(&self, plain: &Node, encrypted: &Node) -> Vec<Text> {
        if self.keys == Keys::None {
            return Vec::new();
        }
        let values = revealed(plain, encrypted);
        for value in &values {
            self.secrets.add(value.as_str());
        }
        values
    }

    /// A patch is taken apart, so its values are secrets each by itself.
    fn note_file(&self, plain: &File, encrypted: &File) {
        let documents = |file: &File| yaml::parse(&file.text()?, Dialect::Config);
        let (Ok(plain), Ok(encrypted)) = (documents(plain), documents(encrypted)) else { return };
        for (plain, encrypted) in plain.iter().zip(&encrypted) {
            self.note_revealed(plain, encrypted);
        }
    }
}

/// Gives the decrypted nodes the positions and the links of the encrypted ones. One that has no
/// counterpart takes its parent's.
fn take_places(plain: &mut Node, encrypted: &Node) {
    let mark = encrypted.mark().cloned();
    match plain {
        Node::Scalar(scalar) => {
            scalar.mark = mark;
            scalar.links = encrypted.as_scalar().and_then(|encrypted| encrypted.links.clone());
        }
        Node::Seq(seq) => {
            seq.mark = mark;
            for (index, item) in seq.items_mut().iter_mut().enumerate() {
                take_places(item, encrypted.items().get(index).unwrap_or(encrypted));
            }
        }
        Node::Map(map) => {
            map.mark = mark;
            for (key, value) in map.entries_mut() {
                take_places(value, encrypted.get(&key.text).unwrap_or(encrypted));
                key.mark = value.mark().cloned();
            }
        }
    }
}

impl Decryptor for Sops {
    fn decrypt(&self, file: File, name: &str, role: FileRole) -> Result<File> {
        let format = Format::in_role(name, role);
        if !format.marks(&file.bytes) {
            return Ok(file);
        }
        let plain = self
            .plain_text(&file.bytes, format, format)
            .map_err(|error| error.while_doing(format!("cannot decrypt {}", shown(&file.path))))?;
        let plain = File { bytes: plain, secret: true, ..file.clone() };
        if matches!(format, Format::Yaml | Format::Json) {
            self.note_file(&plain, &file);
        }
        Ok(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_encrypted_value_is_ciphertext() {
        assert!(has_ciphertext("A=ENC[AES256_GCM,data:YQ==,iv:Yg==,tag:Yw==,type:str]"));
        assert!(!has_ciphertext("values look like ENC[AES256_GCM,data:...]"));
        assert!(!has_ciphertext("[sops]"));
    }

    #[test]
    fn no_complaint_of_sops_is_quoted() {
        for complaint in ["Input string walnut does not match sops' data format", "invalid dotenv input line: walnut"] {
            let error = without_quotations(problem!("sops failed: {complaint}"));
            assert!(error.message.starts_with("sops ") && !format!("{error:?}").contains("walnut"));
        }
    }
}
