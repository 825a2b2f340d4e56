//! `replacements`: copying a field of one object into fields of others.

use crate::diagnostic::{Mark, Result, SourceFile, problem};
use crate::kustomize::field::path::{self, Step};
use crate::kustomize::layer::Site;
use crate::kustomize::object::Object;
use crate::kustomize::object::id::{Gvk, Id};
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::select::Selector;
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
            } else if entry.source.is_some() || !entry.targets.is_empty() {
                return Err(problem!("a replacement has a path, or a source and targets, but not both").at(&entry.mark));
            } else {
                match read_config(&site.text(&entry.path)?)? {
                    list @ Node::Seq(_) => loaded.extend(decode::<Vec<_>>(&list, Mode::Lenient)?),
                    one @ Node::Map(_) => loaded.push(decode(&one, Mode::Lenient)?),
                    other => {
                        return Err(problem!("expected a replacement or a list of them, found {}", other.describe())
                            .at(other.mark()));
                    }
                }
            }
        }
        Ok(loaded)
    }

    pub fn apply(&self, set: &mut ObjectSet) -> Result<()> {
        let mut value = match (&self.source, &self.value) {
            _ if self.targets.is_empty() => return Err(problem!("the replacement has no targets").at(&self.mark)),
            (Some(source), None) => source.value(set).map_err(|error| error.at(&source.mark))?,
            (None, Some(value)) => Scalar { tag: Tag::Open, ..value.clone() }.into(),
            _ => return Err(problem!("a replacement has either a source or a sourceValue").at(&self.mark)),
        };
        value.edit_linked(&mut |scalar| scalar.links = None);
        self.targets.iter().try_for_each(|target| target.apply(&value, set))
    }
}

impl Source {
    fn value(&self, set: &ObjectSet) -> Result<Node> {
        let wanted = &self.id;
        let is_it = |id: &Id| {
            let scope = if id.namespace.is_empty() { "default" } else { &id.namespace };
            wanted.gvk.selects(&id.gvk)
                && (wanted.name.is_empty() || wanted.name == id.name)
                && (wanted.namespace.is_empty() || wanted.scope() == scope)
        };
        let candidates: Vec<&Object> = if wanted.name.is_empty() {
            set.objects().iter().collect()
        } else {
            set.named(&wanted.name).map(|(_, object)| object).collect()
        };
        let object = match candidates.into_iter().filter(|object| object.ids().any(is_it)).collect::<Vec<_>>()[..] {
            [object] => object,
            [] => return Err(problem!("the replacement's source matches no object")),
            [first, second, ..] => {
                return Err(problem!("the replacement's source matches both {} and {}", first.id, second.id));
            }
        };
        let path = if self.path.is_empty() { DEFAULT_PATH } else { &self.path };
        let found = path::get(&object.node, &path::parse(path)?)?.filter(|found| !found.is_nothing());
        let found = found.ok_or_else(|| problem!("{} has no {path}", object.id))?;
        if self.options.delimiter.is_empty() {
            return Ok(found.clone());
        }
        let scalar = found
            .as_scalar()
            .ok_or_else(|| problem!("a delimiter cuts a string, and {path} is {}", found.describe()))?;
        let part = usize::try_from(self.options.index)
            .ok()
            .and_then(|index| scalar.text.split(&*self.options.delimiter).nth(index));
        let part =
            part.ok_or_else(|| problem!("{path} of {} has no part at index {}", object.id, self.options.index))?;
        Ok(Scalar { text: part.into(), ..scalar.clone() }.into())
    }
}

impl Target {
    fn apply(&self, value: &Node, set: &mut ObjectSet) -> Result<()> {
        let select = self
            .select
            .as_ref()
            .ok_or_else(|| problem!("the replacement's target has no select").at(&self.mark))?
            .compile()?;
        let rejects = self.reject.iter().map(|reject| Ok((reject, reject.compile()?))).collect::<Result<Vec<_>>>()?;
        let default = [Scalar::string(DEFAULT_PATH).at(self.mark.as_ref())];
        for position in select.candidates(set) {
            let object = &set.objects()[position];
            let mut chosen = select.matches_metadata(object)? && select.matches_any_id(object);
            for (reject, matcher) in &rejects {
                // Either half of a reject is enough by itself.
                chosen &= !(reject.has_metadata() && matcher.matches_metadata(object)?
                    || reject.has_identity() && matcher.matches_any_id(object));
            }
            for path in if self.paths.is_empty() { &default } else { &self.paths[..] }.iter().filter(|_| chosen) {
                set.edit(position, |object| {
                    let is_annotated = object.history.is_annotated();
                    object.edit(|node| {
                        if is_annotated && path.text.starts_with("metadata.annotations") {
                            node.make_map().map_at("metadata").map_at("annotations");
                        }
                        self.write(node, &path.text, value)
                            .map_err(|error| error.while_doing(format!("cannot replace {}", path.text)).at(&path.mark))
                    })
                })?;
            }
        }
        Ok(())
    }

    fn write(&self, object: &mut Node, path: &str, value: &Node) -> Result<()> {
        let steps = path::parse(path)?;
        let blank = self.options.create.then(|| match value {
            Node::Scalar(_) => Scalar::default().into(),
            Node::Seq(_) => Node::empty_seq(),
            Node::Map(_) => Node::empty_map(),
        });
        if write_inside_string(object, &steps, blank.as_ref(), value).is_some() {
            return Ok(());
        }
        let count = path::visit(object, &steps, blank.as_ref(), &mut |field| match self.options.delimiter.as_str() {
            "" => {
                assign(field, value);
                Ok(())
            }
            delimiter => super::scalar_of(field).map(|field| {
                let mut parts: Vec<&str> = field.text.split(delimiter).collect();
                match usize::try_from(self.options.index) {
                    Err(_) => parts.insert(0, value.text()),
                    Ok(index) if index >= parts.len() => parts.push(value.text()),
                    Ok(index) => parts[index] = value.text(),
                }
                field.rewrite(parts.join(delimiter));
            }),
        })?;
        if count == 0 {
            return Err(problem!("there is no such field")
                .help_if(blank.is_none().then_some("to add it, give the target options: {create: true}")));
        }
        // Copying a value into itself doubles it.
        yaml::check_size(object)
    }
}

/// A scalar takes the text and keeps its own type; a collection is replaced whole.
fn assign(field: &mut Node, value: &Node) {
    match field {
        Node::Scalar(scalar) => {
            scalar.rewrite(value.text());
            scalar.mark = value.mark().filter(|_| value.text().contains("${")).or(scalar.mark.as_ref()).cloned();
        }
        collection => *collection = value.clone(),
    }
}

/// Follows a path into the JSON or YAML that a string holds, and writes that back. `None` if the
/// path does not lead through a string, or finds nothing in it.
fn write_inside_string(object: &mut Node, steps: &[Step], blank: Option<&Node>, value: &Node) -> Option<()> {
    let is_string = |length: &usize| matches!(path::get(object, &steps[..*length]), Ok(Some(Node::Scalar(_))));
    let (outer, inner) = steps.split_at((1..steps.len()).find(is_string)?);
    let Node::Scalar(holder) = path::get_mut(object, outer)? else { return None };
    let source = SourceFile::embedded(holder.text.as_str(), holder.mark.as_ref());
    let mut document = yaml::parse_one(&source, Dialect::Manifest).ok().filter(|document| !document.is_null())?;
    let write = &mut |field: &mut Node| {
        assign(field, value);
        Ok(())
    };
    path::visit(&mut document, inner, blank, write).ok().filter(|count| *count > 0)?;
    let text = match holder.text.trim_start().starts_with(['{', '[']) {
        false => yaml::emit_as_written(&document, &source).trim().to_owned(),
        true if holder.text.contains('\n') && holder.text.contains("  ") => {
            yaml::to_json_indented(&yaml::normalize(&document, Dialect::Manifest).ok()?)
        }
        true => yaml::to_json(&yaml::normalize(&document, Dialect::Manifest).ok()?),
    };
    holder.rewrite(text);
    Some(())
}
