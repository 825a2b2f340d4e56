//! `configMapGenerator` and `secretGenerator`: from literals and files to an object.
//!
//! `behavior` then adds that object to those below it, and `hash` names it at the end of the build.

mod behavior;
pub mod env_file;
pub mod hash;
pub mod helm;

use std::collections::BTreeMap;

use base64::Engine;

pub use self::behavior::{Behavior, absorb};
use crate::diagnostic::{Mark, Result, SourceFile, problem};
use crate::kustomize::kustomization::Pairs;
use crate::kustomize::object::{Object, quoted_string};
use crate::kustomize::options::FileRole;
use crate::kustomize::site::Site;
use crate::source::File;
use crate::yaml::decode::{Fields, decode_fields};
use crate::yaml::{Map, Node, Scalar, Style, Tag, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    ConfigMap,
    Secret,
}

#[derive(Clone)]
pub struct Generator {
    pub kind: Kind,
    pub name: Scalar,
    pub namespace: Scalar,
    pub behavior: Behavior,
    literals: Vec<Scalar>,
    files: Vec<Scalar>,
    envs: Vec<Scalar>,
    secret_type: Text,
    options: GeneratorOptions,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
pub struct GeneratorOptions {
    labels: Pairs,
    annotations: Pairs,
    no_suffix: bool,
    immutable: bool,
}

decode_fields!(GeneratorOptions, |fields| GeneratorOptions {
    labels: fields.get("labels")?,
    annotations: fields.get("annotations")?,
    no_suffix: fields.get("disableNameSuffixHash")?,
    immutable: fields.get("immutable")?,
});

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::ConfigMap => "ConfigMap",
            Kind::Secret => "Secret",
        }
    }
}

/// Base64 as kustomize writes it: in lines of 70, once it is that long. The line feeds are hashed.
pub fn wrapped_base64(bytes: &[u8]) -> String {
    const LINE: usize = 70;
    let text = base64::engine::general_purpose::STANDARD.encode(bytes);
    if text.len() < LINE {
        return text;
    }
    let mut wrapped = String::with_capacity(text.len() + text.len().div_ceil(LINE));
    for start in (0..text.len()).step_by(LINE) {
        wrapped += &text[start..text.len().min(start + LINE)];
        wrapped.push('\n');
    }
    wrapped
}

/// One key of the generated object, before it is stored.
struct Entry {
    key: Scalar,
    content: Content,
}

enum Content {
    Text(Scalar),
    File(File),
}

impl Generator {
    pub fn read(fields: &mut Fields<'_>, kind: Kind) -> Result<Self> {
        // The older way to name one file of `envs`.
        let env: Scalar = fields.get("env")?;
        let mut generator = Self {
            kind,
            name: fields.get("name")?,
            namespace: fields.get("namespace")?,
            behavior: Behavior::parse(&fields.get::<Text>("behavior")?),
            literals: fields.get("literals")?,
            files: fields.get("files")?,
            envs: fields.get("envs")?,
            secret_type: if kind == Kind::Secret { fields.get("type")? } else { Text::default() },
            options: fields.get("options")?,
            mark: fields.mark(),
        };
        if !env.text.is_empty() {
            generator.envs.push(env);
        }
        Ok(generator)
    }

    /// With the kustomization's `generatorOptions` under its own.
    pub fn with_defaults(mut self, defaults: &GeneratorOptions) -> Self {
        let own = std::mem::replace(&mut self.options, defaults.clone());
        self.options.labels.extend(own.labels);
        self.options.annotations.extend(own.annotations);
        self.options.no_suffix |= own.no_suffix;
        self.options.immutable |= own.immutable;
        self
    }

    pub fn generate(&self, site: &Site<'_>) -> Result<Object> {
        if self.name.text.is_empty() {
            return Err(problem!("the generator has no name").at(&self.mark));
        }
        let entries =
            self.entries(site).map_err(|error| error.about(format!("{} {}", self.kind.name(), self.name.text)))?;
        let mut manifest = self.empty_manifest();
        for entry in entries.into_values() {
            self.store(entry, &mut manifest);
        }
        let mut object = Object::new(manifest.into(), site.schema);
        let history = object.history_mut();
        history.generated = true;
        history.wants_hash = !self.options.no_suffix;
        Ok(object)
    }

    /// All of the object but its keys.
    fn empty_manifest(&self) -> Map {
        let string = |scalar: &Scalar| quoted_string(&scalar.text).at(scalar.mark.as_ref());
        let mut manifest = Map::default();
        manifest.mark = self.mark.clone();
        manifest.insert("apiVersion", Node::string("v1"));
        manifest.insert("kind", Node::string(self.kind.name()));
        let metadata = manifest.map_at("metadata");
        metadata.insert("name", string(&self.name));
        if !self.namespace.text.is_empty() {
            metadata.insert("namespace", string(&self.namespace));
        }
        for (field, pairs) in [("labels", &self.options.labels), ("annotations", &self.options.annotations)] {
            for (key, value) in pairs {
                metadata.map_at(field).insert(key, Scalar { style: Style::SingleQuoted, ..value.clone() });
            }
        }
        if self.kind == Kind::Secret {
            let secret_type = if self.secret_type.is_empty() { "Opaque" } else { &self.secret_type };
            manifest.insert("type", Node::string(secret_type));
            // A Secret has `data` even when it has no keys.
            manifest.insert("data", Node::empty_map());
        }
        if self.options.immutable {
            manifest.insert("immutable", Scalar::new("true", Tag::Bool));
        }
        manifest
    }

    /// What `envs`, `literals` and `files` give, by key.
    fn entries(&self, site: &Site<'_>) -> Result<BTreeMap<Text, Entry>> {
        let mut entries = Vec::new();
        for path in &self.envs {
            let file = self.open(site, &path.text, &path.text, FileRole::Env).map_err(|error| error.at(&path.mark))?;
            for (key, value) in env_file::read(&file.text()?) {
                entries.push(Entry { key, content: Content::Text(value) });
            }
        }
        for literal in &self.literals {
            entries.push(parse_literal(literal)?);
        }
        for source in &self.files {
            entries.push(self.file_entry(site, source).map_err(|error| error.at(&source.mark))?);
        }
        self.by_key(entries)
    }

    /// An entry of `files`: `PATH`, whose key is the file's name, or `KEY=PATH`.
    fn file_entry(&self, site: &Site<'_>, source: &Scalar) -> Result<Entry> {
        let parts: Vec<&str> = source.text.split('=').collect();
        let (key, path) = match parts[..] {
            [path] => (path.trim_end_matches('/').rsplit('/').next().unwrap_or(path), path),
            [key, path] if !key.is_empty() && !path.is_empty() => (key, path),
            _ => return Err(problem!("a file is written PATH or KEY=PATH, and neither may hold =")),
        };
        let file = self.open(site, path, key, FileRole::Other)?;
        Ok(Entry { key: Scalar::string(key).at(source.mark.as_ref()), content: Content::File(file) })
    }

    /// Reads a file, and for a Secret decrypts it. `name` tells the decryptor its format.
    fn open(&self, site: &Site<'_>, path: &str, name: &str, role: FileRole) -> Result<File> {
        let file = site.loader.file(site.folder, path)?;
        match self.kind {
            Kind::ConfigMap => Ok(file),
            Kind::Secret => site.decrypted(File { secret: true, ..file }, name, role),
        }
    }

    fn by_key(&self, entries: Vec<Entry>) -> Result<BTreeMap<Text, Entry>> {
        let mut by_key: BTreeMap<Text, Entry> = BTreeMap::new();
        for entry in entries {
            let key = &entry.key;
            if let Some(first) = by_key.get(&key.text) {
                // In a Secret's env file, what passes for a key may be a line of a pasted value.
                let name = if self.kind == Kind::Secret { "a key".to_owned() } else { format!("the key {}", key.text) };
                return Err(problem!("{name} is given twice").at(&key.mark).also("first", &first.key.mark));
            }
            by_key.insert(key.text.clone(), entry);
        }
        Ok(by_key)
    }

    /// The field that takes a content, and the value there.
    fn store(&self, entry: Entry, manifest: &mut Map) {
        let bytes = entry.content.bytes();
        let (field, value) = match (self.kind, entry.content.text()) {
            (Kind::ConfigMap, Some(text)) => ("data", quoted_string(text)),
            (Kind::ConfigMap, None) => ("binaryData", quoted_string(&wrapped_base64(bytes))),
            (Kind::Secret, _) => ("data", quoted_string(&wrapped_base64(bytes))),
        };
        let value = Scalar { mark: entry.content.mark(), ..value };
        manifest.map_at(field).entries_mut().push((entry.key, value.into()));
    }
}

/// An entry of `literals`: `KEY=VALUE`, where one pair of quotes around the value is dropped.
fn parse_literal(literal: &Scalar) -> Result<Entry> {
    let (key, value) = match literal.text.split_once('=') {
        Some((key, value)) if !key.is_empty() => (key, value),
        _ => return Err(problem!("a literal is written KEY=VALUE").at(&literal.mark)),
    };
    let between = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    let value = between('"').or(between('\'')).unwrap_or(value);
    let string = |text| Scalar::string(text).at(literal.mark.as_ref());
    Ok(Entry { key: string(key), content: Content::Text(string(value)) })
}

impl Content {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(scalar) => scalar.text.as_bytes(),
            Self::File(file) => &file.bytes,
        }
    }

    /// `None` for a file that is not UTF-8.
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(scalar) => Some(&scalar.text),
            Self::File(file) => std::str::from_utf8(&file.bytes).ok(),
        }
    }

    fn mark(&self) -> Option<Mark> {
        match self {
            Self::Text(scalar) => scalar.mark.clone(),
            Self::File(file) => {
                Some(SourceFile::with_secrecy(&file.path, self.text().unwrap_or_default(), file.secret).mark(0))
            }
        }
    }
}
