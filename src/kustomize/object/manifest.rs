//! From a file of manifests to the documents that are objects.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::check_identity;
use crate::diagnostic::{Result, SourceFile, problem};
use crate::parallel::lock;
use crate::source::File;
use crate::yaml::{self, Dialect, Node};

/// The manifests that the builds of a tree have read. Many of them read the same.
#[derive(Default)]
pub struct SharedManifests(Mutex<FxHashMap<OsString, Parsed>>);

struct Parsed {
    file: Arc<SourceFile>,
    objects: Vec<Node>,
}

impl SharedManifests {
    pub fn read(&self, file: &File) -> Result<Vec<Node>> {
        if file.secret {
            return read_manifests(&file.text()?, Dialect::Manifest);
        }
        let is_same = |known: &&Parsed| known.file.text().as_bytes() == &*file.bytes;
        if let Some(known) = lock(&self.0).get(file.path.as_os_str()).filter(is_same) {
            return Ok(known.objects.clone());
        }
        let text = file.text()?;
        let objects = read_manifests(&text, Dialect::Manifest)?;
        self.keep(&text, objects.clone());
        Ok(objects)
    }

    /// For a file that has been parsed elsewhere.
    pub fn offer(&self, file: &Arc<SourceFile>, documents: &[Node]) {
        if let Ok(objects) = objects_among(documents.to_vec(), file, Dialect::Manifest) {
            self.keep(file, objects);
        }
    }

    fn keep(&self, file: &Arc<SourceFile>, objects: Vec<Node>) {
        lock(&self.0).insert(file.path().into(), Parsed { file: Arc::clone(file), objects });
    }
}

/// The objects of a file, without empty documents, and with each `List` replaced by its items.
pub fn read_manifests(file: &Arc<SourceFile>, dialect: Dialect) -> Result<Vec<Node>> {
    objects_among(yaml::parse(file, dialect)?, file, dialect)
}

fn objects_among(mut documents: Vec<Node>, file: &Arc<SourceFile>, dialect: Dialect) -> Result<Vec<Node>> {
    refuse_content_on_separators(file)?;
    // A file that is one plain List gives its items as they are. Other lists go through JSON, and
    // their items come after the file's other objects.
    if let [only] = documents.as_slice()
        && matches!(only.text_at(&["kind"]), "List" | "ResourceList")
        && !file.text().contains("\n---")
        && let Some(items) = only.get("items")
    {
        documents = items.items().to_vec();
    }
    let mut waiting = VecDeque::from(documents);
    let mut objects = Vec::with_capacity(waiting.len());
    while let Some(node) = waiting.pop_front() {
        if node.is_nothing() {
            continue;
        }
        check_identity(&node)?;
        if !node.text_at(&["kind"]).ends_with("List") {
            objects.push(node);
            continue;
        }
        match node.get("items") {
            None => objects.push(node),
            Some(items) if items.is_null() => {}
            Some(items @ Node::Seq(_)) => waiting.extend(yaml::normalize(items, dialect)?.items().iter().cloned()),
            Some(other) => return Err(problem!("the items of a list are {}", other.describe()).at(other.mark())),
        }
    }
    Ok(objects)
}

/// kustomize cuts a file at its `---` lines before it parses, and refuses one that goes on.
fn refuse_content_on_separators(file: &Arc<SourceFile>) -> Result<()> {
    let text = file.text();
    for (index, separator) in text.match_indices("\n---") {
        let Some((rest_of_line, _)) = text[index + separator.len()..].split_once('\n') else { continue };
        let rest_of_line = rest_of_line.trim();
        if !rest_of_line.is_empty() && !rest_of_line.starts_with('#') {
            return Err(problem!("only a comment may follow --- on its line").at(&file.mark(index + 1)));
        }
    }
    Ok(())
}
