//! `configMapGenerator` and `secretGenerator`, and how what they make joins the objects below.

pub mod env_file;
pub mod hash;
pub mod helm;

use std::collections::BTreeMap;

use base64::Engine;

use crate::diagnostic::{Mark, Result, SourceFile, problem, suggestion};
use crate::kustomize::FileRole;
use crate::kustomize::kustomization::Pairs;
use crate::kustomize::layer::Site;
use crate::kustomize::object::duplicates::Duplicates;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::{Object, quoted_string};
use crate::source::File;
use crate::yaml::decode::{Fields, decode_fields};
use crate::yaml::{Map, Node, Scalar, Style, Tag, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    ConfigMap,
    Secret,
}

/// What a generated object does to one of its name that is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behavior {
    Create,
    Merge,
    Replace,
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

impl Behavior {
    /// kustomize takes any other word for `create`.
    pub fn parse(text: &str) -> Self {
        match text {
            "merge" => Self::Merge,
            "replace" => Self::Replace,
            _ => Self::Create,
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
    (0..text.len()).step_by(LINE).flat_map(|start| [&text[start..text.len().min(start + LINE)], "\n"]).collect()
}

/// One key's content before it is stored.
enum Content {
    Text(Scalar),
    Bytes(File),
}

impl Generator {
    pub fn read(fields: &mut Fields<'_>, kind: Kind) -> Result<Self> {
        let single_env = Some(fields.get::<Scalar>("env")?).filter(|path| !path.text.is_empty());
        Ok(Self {
            kind,
            name: fields.get("name")?,
            namespace: fields.get("namespace")?,
            behavior: Behavior::parse(&fields.get::<Text>("behavior")?),
            literals: fields.get("literals")?,
            files: fields.get("files")?,
            envs: fields.get::<Vec<_>>("envs")?.into_iter().chain(single_env).collect(),
            secret_type: if kind == Kind::Secret { fields.get("type")? } else { Text::default() },
            options: fields.get("options")?,
            mark: fields.mark(),
        })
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
        let string = |scalar: &Scalar| Node::from(quoted_string(&scalar.text).at(scalar.mark.as_ref()));
        let mut object = Map::default();
        object.mark = self.mark.clone();
        object.insert("apiVersion", Node::string("v1"));
        object.insert("kind", Node::string(self.kind.name()));
        let metadata = object.map_at("metadata");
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
            object.insert("type", Node::string(if self.secret_type.is_empty() { "Opaque" } else { &self.secret_type }));
            object.map_at("data");
        }
        if self.options.immutable {
            object.insert("immutable", Scalar::new("true", Tag::Bool));
        }
        let contents =
            self.contents(site).map_err(|error| error.about(format!("{} {}", self.kind.name(), self.name.text)))?;
        for (key, content) in contents.into_values() {
            let (field, value) = self.store(content);
            object.map_at(field).entries_mut().push((key, value.into()));
        }
        let mut object = Object::new(object.into(), site.schema);
        object.history_mut().generated = true;
        object.history_mut().wants_hash = !self.options.no_suffix;
        Ok(object)
    }

    fn contents(&self, site: &Site<'_>) -> Result<BTreeMap<Text, (Scalar, Content)>> {
        let open = |path: &str, name: &str, role, mark: &Option<Mark>| {
            let file = site.loader.file(site.folder, path).map_err(|error| error.at(mark))?;
            if self.kind == Kind::Secret {
                site.decrypted(File { secret: true, ..file }, name, role).map_err(|error| error.at(mark))
            } else {
                Ok(file)
            }
        };
        let mut found = Vec::new();
        for path in &self.envs {
            let pairs = env_file::read(&open(&path.text, &path.text, FileRole::Env, &path.mark)?.text()?);
            found.extend(pairs.into_iter().map(|(key, value)| (key, Content::Text(value))));
        }
        for literal in &self.literals {
            let pair = literal.text.split_once('=').filter(|(key, _)| !key.is_empty());
            let (key, value) = pair.ok_or_else(|| problem!("a literal is written KEY=VALUE").at(&literal.mark))?;
            let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            let at = |text| Scalar::string(text).at(literal.mark.as_ref());
            found.push((at(key), Content::Text(at(unquoted.unwrap_or(value)))));
        }
        for source in &self.files {
            let (key, path) = match source.text.split('=').collect::<Vec<_>>()[..] {
                [path] => (path.trim_end_matches('/').rsplit('/').next().unwrap_or(path), path),
                [key, path] if !key.is_empty() && !path.is_empty() => (key, path),
                _ => {
                    return Err(problem!("a file is written PATH or KEY=PATH, and neither may hold =").at(&source.mark));
                }
            };
            found.push((
                Scalar::string(key).at(source.mark.as_ref()),
                Content::Bytes(open(path, key, FileRole::Other, &source.mark)?),
            ));
        }
        let mut contents: BTreeMap<Text, (Scalar, Content)> = BTreeMap::new();
        for (key, content) in found {
            if let Some((first, _)) = contents.get(&key.text) {
                // In a Secret's env file, what passes for a key may be a line of a pasted value.
                let name = if self.kind == Kind::Secret { "a key".to_owned() } else { format!("the key {}", key.text) };
                return Err(problem!("{name} is given twice").at(&key.mark).also("first", &first.mark));
            }
            contents.insert(key.text.clone(), (key, content));
        }
        Ok(contents)
    }

    /// The field that takes a content, and the value there.
    fn store(&self, content: Content) -> (&'static str, Scalar) {
        let (text, bytes, mark) = match &content {
            Content::Text(scalar) => (Some(scalar.text.as_str()), scalar.text.as_bytes(), scalar.mark.clone()),
            Content::Bytes(file) => {
                let text = std::str::from_utf8(&file.bytes).ok();
                (
                    text,
                    &*file.bytes,
                    Some(SourceFile::with_secrecy(&file.path, text.unwrap_or_default(), file.secret).mark(0)),
                )
            }
        };
        let (field, value) = match (self.kind, text) {
            (Kind::ConfigMap, Some(text)) => ("data", quoted_string(text)),
            (Kind::ConfigMap, None) => ("binaryData", quoted_string(&wrapped_base64(bytes))),
            (Kind::Secret, _) => ("data", quoted_string(&wrapped_base64(bytes))),
        };
        (field, Scalar { mark, ..value })
    }
}

/// Adds a generated object to the set, or puts it in the place of the one that it continues.
pub fn absorb(set: &mut ObjectSet, new: Object, behavior: Behavior, duplicates: Duplicates) -> Result<()> {
    let position = match (set.ever_called(&new.id).as_slice(), behavior) {
        ([], Behavior::Create) => return set.push(new, duplicates),
        ([], _) => {
            let others = set.objects().iter().filter(|other| other.id.gvk == new.id.gvk).flat_map(Object::ids);
            let elsewhere = others
                .clone()
                .find(|id| id.name == new.id.name)
                .map(|id| format!("there is {id}: give the generator that namespace"));
            let hint = elsewhere.or_else(|| suggestion(&new.id.name, others.map(|id| id.name.as_str())));
            return Err(problem!("there is no {} to merge with or to replace", new.id).at(&new.mark).help_if(hint));
        }
        (&[old], Behavior::Create) if duplicates != Duplicates::Error && set.objects()[old].id.same(&new.id) => {
            return set.push(new, duplicates);
        }
        (&[old], Behavior::Create) => {
            let error = problem!("{} is defined twice", new.id).at(&new.mark).also("first", &set.objects()[old].mark);
            return Err(error.help("to change it, give the generator behavior: merge or behavior: replace"));
        }
        (&[old], _) => old,
        (several, _) => {
            let error = problem!("{} objects have been called {}", several.len(), new.id).at(&new.mark);
            return Err(several
                .iter()
                .map(|&old| &set.objects()[old])
                .fold(error, |error, old| error.also(old.id.to_string(), &old.mark)));
        }
    };
    set.edit(position, |old| {
        let mut history = old.history.clone();
        history.wants_hash &= new.history.wants_hash;
        if behavior == Behavior::Replace || history.origin.is_none() {
            history.origin = new.history.origin.clone().or(history.origin);
        }
        *old.history_mut() = history;
        old.set_node(continued(&old.node, new.node.clone(), behavior));
    });
    Ok(())
}

/// `new` with the name, labels and annotations of `old`, and for a merge its keys too.
fn continued(old: &Node, mut new: Node, behavior: Behavior) -> Node {
    let keys: &[&[&str]] = if behavior == Behavior::Merge { &[&["data"], &["binaryData"]] } else { &[] };
    for path in [&["metadata", "labels"][..], &["metadata", "annotations"]].iter().chain(keys) {
        let entries = [old, &new].into_iter().filter_map(|node| node.at(path)).flat_map(Node::entries);
        let text = |value: &Node| {
            quoted_string(if value.is_null() && path.len() == 1 { "" } else { value.text() }).at(value.mark())
        };
        let joined: BTreeMap<Text, Node> = entries.map(|(key, value)| (key.text.clone(), text(value).into())).collect();
        let Some((field, above)) = path.split_last() else { continue };
        let parent = above.iter().fold(new.make_map(), |map, key| map.map_at(key));
        parent.remove(field);
        if !joined.is_empty() {
            parent.insert(field, joined.into_iter().collect::<Node>());
        }
    }
    let metadata = new.make_map().map_at("metadata");
    for field in ["name", "namespace"] {
        match old.at(&["metadata", field]).filter(|value| !value.is_null() && !value.text().is_empty()) {
            Some(value) => metadata.insert(field, value.clone()),
            None => _ = metadata.remove(field),
        }
    }
    new
}
