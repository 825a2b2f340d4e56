//! Decryption through the real `sops` and the user's own keys. Text goes in and out through pipes,
//! so none of it reaches the disk.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::spec::GROUP;
use super::variables::decode_base64;
use crate::diagnostic::{Mark, Result, problem, shown};
use crate::kustomize::{Decryptor, FileRole, Object};
use crate::source::{File, program};
use crate::yaml::{self, Dialect, Node};

#[derive(Clone, Copy, PartialEq)]
enum Format {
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

#[derive(Default)]
pub struct Sops {
    /// Plain texts by the digest of what was decrypted, so that `sops` runs only for a change.
    results: Mutex<FxHashMap<Vec<u8>, Arc<[u8]>>>,
}

fn has_envelope(node: &Node) -> bool {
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

/// Whether an object is still encrypted, and has not asked to stay so.
pub fn is_encrypted(node: &Node) -> bool {
    let is_from_env_file = || is_secret(node) && node.at(&["data", "sops_mac"]).is_some();
    let has_opted_out =
        || node.text_at(&["metadata", "annotations", &format!("{GROUP}/decrypt")]).eq_ignore_ascii_case("disabled");
    (has_envelope(node) || is_from_env_file() || encrypted_values(node).next().is_some()) && !has_opted_out()
}

fn run_sops(content: &[u8], input: Format, output: Format) -> Result<Vec<u8>> {
    let mut command = Command::new("sops");
    // Flux does not check the MAC, which kustomize's own changes to an object would break.
    command.args(["--decrypt", "--ignore-mac", "--input-type", input.name(), "--output-type", output.name()]);
    if cfg!(unix) {
        // Flux has no .sops.yaml, which can change the indentation and with it a suffix.
        command.args(["--config", "/dev/null", "/dev/stdin"]);
    }
    program::run(&mut command, content, None).map_err(|error| {
        if error.message.contains("data key") {
            problem!("sops has no key that opens it").help("give sops one, for example in SOPS_AGE_KEY_FILE")
        } else {
            error
        }
    })
}

impl Sops {
    fn results(&self) -> MutexGuard<'_, FxHashMap<Vec<u8>, Arc<[u8]>>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn plain_text(&self, content: &[u8], input: Format, output: Format) -> Result<Arc<[u8]>> {
        let key = Sha256::new().chain_update([input as u8, output as u8]).chain_update(content).finalize().to_vec();
        if let Some(plain) = self.results().get(&key) {
            return Ok(Arc::clone(plain));
        }
        let plain: Arc<[u8]> = run_sops(content, input, output)?.into();
        let mut results = self.results();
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

    pub fn decrypt_object(&self, object: &mut Object) -> Result<()> {
        if is_encrypted(&object.node) {
            object.set_node(self.decrypt_node(&object.node).map_err(|error| object.blame(error))?);
            object.history_mut().decrypted = true;
        }
        Ok(())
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
        let format = match (Format::of(name), role) {
            (Format::Binary, FileRole::Env) => Format::Dotenv,
            (format, _) => format,
        };
        if !format.marks(&file.bytes) {
            return Ok(file);
        }
        let plain = self
            .plain_text(&file.bytes, format, format)
            .map_err(|error| error.while_doing(format!("cannot decrypt {}", shown(&file.path))))?;
        Ok(File { bytes: plain, secret: true, ..file })
    }
}
