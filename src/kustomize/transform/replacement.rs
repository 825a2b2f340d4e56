//! `replacements`: copying a field of one object into fields of others.

use super::scalar_of;
use crate::diagnostic::{Mark, Result, SourceFile, problem};
use crate::kustomize::field::path::{self, Step};
use crate::kustomize::object::Object;
use crate::kustomize::object::id::{Gvk, Id};
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::trail::{Cause, Stage};
use crate::kustomize::select::{Matcher, Selector};
use crate::kustomize::site::Site;
use crate::yaml::decode::{Mode, decode, decode_fields, read_config};
use crate::yaml::{self, Dialect, Node, Scalar, Tag, Text};

const DEFAULT_PATH: &str = "metadata.name";

#[derive(Clone, Default)]
pub struct Replacement {
    /// A file that holds the replacements in the place of this entry.
    path: Scalar,
    source: Option<Source>,
    value: Option<Scalar>,
    targets: Vec<Target>,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
struct Source {
    id: Id,
    path: Text,
    options: Options,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
struct Target {
    select: Option<Selector>,
    reject: Vec<Selector>,
    paths: Vec<Scalar>,
    options: Options,
    mark: Option<Mark>,
}

#[derive(Clone, Default)]
struct Options {
    delimiter: Text,
    index: i64,
    create: bool,
}

decode_fields!(Replacement, |fields| Replacement {
    path: fields.get("path")?,
    source: fields.get("source")?,
    value: fields.get("sourceValue")?,
    targets: fields.get("targets")?,
    mark: fields.mark(),
});
decode_fields!(Source, |fields| Source {
    id: Id {
        gvk: Gvk::read(fields)?,
        name: fields.get("name")?,
        namespace: fields.get("namespace")?,
        cluster_scoped: false
    },
    path: fields.get("fieldPath")?,
    options: fields.get("options")?,
    mark: fields.mark(),
});
decode_fields!(Target, |fields| Target {
    select: fields.get("select")?,
    reject: fields.get("reject")?,
    paths: fields.get("fieldPaths")?,
    options: fields.get("options")?,
    mark: fields.mark(),
});
decode_fields!(Options, |fields| {
    // kustomize accepts this one and does nothing with it.
    fields.get::<Text>("encoding")?;
    Options { delimiter: fields.get("delimiter")?, index: fields.get("index")?, create: fields.get("create")? }
});

impl Replacement {
    /// The entries, with each `path` replaced by what its file holds.
    pub fn load(entries: &[Replacement], site: &Site<'_>) -> Result<Vec<Replacement>> {
        let mut loaded = Vec::new();
        for entry in entries {
            if entry.path.text.is_empty() {
                loaded.push(entry.clone());
                continue;
            }
            if entry.source.is_some() || !entry.targets.is_empty() {
                return Err(problem!("a replacement has a path, or a source and targets, but not both").at(&entry.mark));
            }
            let file = read_config(&site.text(&entry.path)?)?;
            match file {
                Node::Seq(_) => loaded.extend(decode::<Vec<_>>(&file, Mode::Lenient)?),
                Node::Map(_) => loaded.push(decode(&file, Mode::Lenient)?),
                Node::Scalar(_) => {
                    return Err(
                        problem!("expected a replacement or a list of them, found {}", file.describe()).at(file.mark())
                    );
                }
            }
        }
        Ok(loaded)
    }

    pub fn apply(&self, set: &mut ObjectSet) -> Result<()> {
        if self.targets.is_empty() {
            return Err(problem!("the replacement has no targets").at(&self.mark));
        }
        let mut value = match (&self.source, &self.value) {
            (Some(source), None) => source.value(set).map_err(|error| error.at(&source.mark))?,
            (None, Some(value)) => Scalar { tag: Tag::Open, ..value.clone() }.into(),
            _ => return Err(problem!("a replacement has either a source or a sourceValue").at(&self.mark)),
        };
        // A copy follows neither a renamed object nor a shared label.
        value.edit_linked(&mut |scalar| scalar.links = None);
        for target in &self.targets {
            target.apply(&value, set)?;
        }
        Ok(())
    }
}

impl Source {
    fn value(&self, set: &ObjectSet) -> Result<Node> {
        let object = self.object(set)?;
        let path = if self.path.is_empty() { DEFAULT_PATH } else { &self.path };
        let found = match path::get(&object.node, &path::parse(path)?)? {
            Some(found) if !found.is_nothing() => found,
            _ => return Err(problem!("{} has no {path}", object.id)),
        };
        if self.options.delimiter.is_empty() {
            return Ok(found.clone());
        }
        let Some(scalar) = found.as_scalar() else {
            return Err(problem!("a delimiter cuts a string, and {path} is {}", found.describe()));
        };
        let Some(part) = self.options.part_of(&scalar.text) else {
            return Err(problem!("{path} of {} has no part at index {}", object.id, self.options.index));
        };
        Ok(Scalar { text: part.into(), ..scalar.clone() }.into())
    }

    fn object<'a>(&self, set: &'a ObjectSet) -> Result<&'a Object> {
        let mut objects: Vec<&Object> = if self.id.name.is_empty() {
            set.objects().iter().collect()
        } else {
            set.named(&self.id.name).map(|(_, object)| object).collect()
        };
        objects.retain(|object| object.ids().any(|id| self.selects(id)));
        match objects[..] {
            [object] => Ok(object),
            [] => Err(problem!("the replacement's source matches no object")),
            [first, second, ..] => {
                Err(problem!("the replacement's source matches both {} and {}", first.id, second.id))
            }
        }
    }

    fn selects(&self, id: &Id) -> bool {
        let wanted = &self.id;
        let namespace = if id.namespace.is_empty() { "default" } else { &id.namespace };
        wanted.gvk.selects(&id.gvk)
            && (wanted.name.is_empty() || wanted.name == id.name)
            && (wanted.namespace.is_empty() || wanted.namespace == namespace)
    }
}

impl Options {
    /// The part of a source's text at the index.
    fn part_of<'a>(&self, text: &'a str) -> Option<&'a str> {
        let index = usize::try_from(self.index).ok()?;
        text.split(self.delimiter.as_str()).nth(index)
    }

    /// A target's text with `part` at the index. An index outside the text adds a part at that end.
    fn with_part(&self, text: &str, part: &str) -> String {
        let mut parts: Vec<&str> = text.split(self.delimiter.as_str()).collect();
        match usize::try_from(self.index) {
            Err(_) => parts.insert(0, part),
            Ok(index) if index >= parts.len() => parts.push(part),
            Ok(index) => parts[index] = part,
        }
        parts.join(&self.delimiter)
    }
}

impl Target {
    fn apply(&self, value: &Node, set: &mut ObjectSet) -> Result<()> {
        let Some(select) = &self.select else {
            return Err(problem!("the replacement's target has no select").at(&self.mark));
        };
        let select = select.compile()?;
        let rejects: Vec<Matcher> = self.reject.iter().map(Selector::compile).collect::<Result<_>>()?;
        let default_path = [Scalar::string(DEFAULT_PATH).at(self.mark.as_ref())];
        let paths = if self.paths.is_empty() { &default_path } else { self.paths.as_slice() };
        for position in select.candidates(set) {
            let object = &set.objects()[position];
            let is_selected = select.matches_metadata(object)? && select.matches_any_id(object);
            let is_rejected = self.is_rejected(object, &rejects)?;
            if !is_selected || is_rejected {
                continue;
            }
            for path in paths {
                set.edit(position, |object| self.replace(object, path, value))?;
                set.edit(position, |object| {
                    object.note(|| Cause { source: value.mark().cloned(), ..Stage::Replacement.at(&path.mark) })
                });
            }
        }
        Ok(())
    }

    /// `matchers` are those of `reject`. All are tried, so that a malformed one is always reported.
    fn is_rejected(&self, object: &Object, matchers: &[Matcher]) -> Result<bool> {
        let mut is_rejected = false;
        for (reject, matcher) in self.reject.iter().zip(matchers) {
            // Either half of a reject is enough by itself.
            let by_metadata = reject.has_metadata() && matcher.matches_metadata(object)?;
            let by_identity = reject.has_identity() && matcher.matches_any_id(object);
            is_rejected |= by_metadata || by_identity;
        }
        Ok(is_rejected)
    }

    fn replace(&self, object: &mut Object, path: &Scalar, value: &Node) -> Result<()> {
        let has_hidden_annotations = object.history.is_annotated();
        object.edit(|node| {
            // In kustomize the hidden annotations keep this mapping there.
            if has_hidden_annotations && path.text.starts_with("metadata.annotations") {
                node.make_map_at(&["metadata", "annotations"]);
            }
            self.write(node, &path.text, value)
                .map_err(|error| error.while_doing(format!("cannot replace {}", path.text)).at(&path.mark))
        })
    }

    fn write(&self, object: &mut Node, path: &str, value: &Node) -> Result<()> {
        let steps = path::parse(path)?;
        let blank = if self.options.create { Some(blank_like(value)) } else { None };
        if write_inside_string(object, &steps, blank.as_ref(), value) {
            return Ok(());
        }
        let count = path::visit(object, &steps, blank.as_ref(), &mut |field| self.write_field(field, value))?;
        if count == 0 {
            let mut error = problem!("there is no such field");
            if !self.options.create {
                error = error.help("to add it, give the target options: {create: true}");
            }
            return Err(error);
        }
        // Copying a value into itself doubles it.
        yaml::check_size(object)
    }

    fn write_field(&self, field: &mut Node, value: &Node) -> Result<()> {
        if self.options.delimiter.is_empty() {
            assign(field, value);
        } else {
            let scalar = scalar_of(field)?;
            // Messages about a variable point at where it was written.
            if !scalar.text.contains("${") {
                take_mark(scalar, value);
            }
            scalar.rewrite(self.options.with_part(&scalar.text, value.text()));
        }
        Ok(())
    }
}

fn blank_like(value: &Node) -> Node {
    match value {
        Node::Scalar(_) => Scalar::default().into(),
        Node::Seq(_) => Node::empty_seq(),
        Node::Map(_) => Node::empty_map(),
    }
}

/// A scalar takes the text and keeps its own type; a collection is replaced whole.
fn assign(field: &mut Node, value: &Node) {
    match field {
        Node::Scalar(scalar) => {
            scalar.rewrite(value.text());
            take_mark(scalar, value);
        }
        collection => *collection = value.clone(),
    }
}

fn take_mark(field: &mut Scalar, value: &Node) {
    if let Some(mark) = value.mark() {
        field.mark = Some(mark.clone());
    }
}

/// Follows a path into the JSON or YAML that a string holds, and writes that back. `false` if the
/// path does not lead through a string, or finds nothing in it.
fn write_inside_string(object: &mut Node, steps: &[Step], blank: Option<&Node>, value: &Node) -> bool {
    let ends_at_scalar = |length: &usize| matches!(path::get(object, &steps[..*length]), Ok(Some(Node::Scalar(_))));
    let Some(length) = (1..steps.len()).find(ends_at_scalar) else { return false };
    let (outer, inner) = steps.split_at(length);
    let Some(Node::Scalar(holder)) = path::get_mut(object, outer) else { return false };
    let Some(text) = edited_document(holder, inner, blank, value) else { return false };
    holder.rewrite(text);
    true
}

/// The document in `holder` with `value` at the path, in the format that it had.
fn edited_document(holder: &Scalar, steps: &[Step], blank: Option<&Node>, value: &Node) -> Option<String> {
    let source = SourceFile::embedded(holder.text.as_str(), holder.mark.as_ref());
    let mut document = yaml::parse_one(&source, Dialect::Manifest).ok()?;
    if document.is_null() {
        return None;
    }
    let mut write = |field: &mut Node| {
        assign(field, value);
        Ok(())
    };
    let count = path::visit(&mut document, steps, blank, &mut write).ok()?;
    if count == 0 {
        return None;
    }
    let is_json = holder.text.trim_start().starts_with(['{', '[']);
    if !is_json {
        return Some(yaml::emit_as_written(&document, &source).trim().to_owned());
    }
    let document = yaml::normalize(&document, Dialect::Manifest).ok()?;
    let is_indented = holder.text.contains('\n') && holder.text.contains("  ");
    Some(if is_indented { yaml::to_json_indented(&document) } else { yaml::to_json(&document) })
}
