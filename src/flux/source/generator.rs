//! An ArtifactGenerator's object: which artifacts it makes, and from which sources.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::artifact::{Artifact, CopyOperation, Strategy};
use super::{Archive, Source, SourceName};
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::flux::FLUX_NAMESPACE;
use crate::source::{Item, Loader};
use crate::yaml::Node;

pub fn is_generator(node: &Node) -> bool {
    node.text_at(&["kind"]) == "ArtifactGenerator"
        && node.text_at(&["apiVersion"]).starts_with("source.extensions.fluxcd.io/")
}

pub struct Generator<'a>(pub &'a Node);

/// A placeholder of a `pathPattern`, with its braces, and what it matched.
#[derive(Clone)]
struct Capture {
    placeholder: String,
    value: String,
}

/// Gives the source that an alias stands for.
pub type FindSource<'f, E> = &'f mut dyn FnMut(&SourceName) -> Result<Arc<Source>, E>;

impl Generator<'_> {
    pub fn namespace(&self) -> &str {
        match self.0.text_at(&["metadata", "namespace"]) {
            "" => FLUX_NAMESPACE,
            written => written,
        }
    }

    /// The artifact of this name, if it makes one.
    pub fn artifact<E: From<Diagnostic>>(
        &self,
        name: &str,
        loader: &Loader,
        find: FindSource<'_, E>,
    ) -> Result<Option<Artifact>, E> {
        let templates = self.0.items_at(&["spec", "artifacts"]);
        let may_be_it = |template: &&Node| {
            let written = template.text_at(&["name"]);
            written == name || written.contains('{')
        };
        if !templates.iter().any(|template| may_be_it(&template)) {
            return Ok(None);
        }
        for captures in self.captures(loader, find)? {
            let is_it = |template: &&Node| filled(template.text_at(&["name"]), &captures).to_lowercase() == name;
            let Some(template) = templates.iter().filter(may_be_it).find(is_it) else { continue };
            let mut copies = Vec::new();
            for operation in template.items_at(&["copy"]) {
                copies.push(self.copy_operation(operation, &captures, find)?);
            }
            return Ok(Some(Artifact { name: name.into(), copies }));
        }
        Ok(None)
    }

    fn copy_operation<E: From<Diagnostic>>(
        &self,
        operation: &Node,
        captures: &[Capture],
        find: FindSource<'_, E>,
    ) -> Result<CopyOperation, E> {
        let invalid = |what: &str| problem!("{what}").at(operation.mark()).code(Code::InvalidSource);
        let (source, from) = self.aliased(operation.get("from").unwrap_or(operation))?;
        let Some(to) = operation.text_at(&["to"]).strip_prefix("@artifact/") else {
            return Err(invalid("the `to` of a copy starts with @artifact/").into());
        };
        let strategy = match operation.text_at(&["strategy"]) {
            "" | "Overwrite" => Strategy::Overwrite,
            "Merge" => Strategy::Merge,
            "Extract" => Strategy::Extract,
            _ => return Err(invalid("the `strategy` of a copy is Overwrite, Merge or Extract").into()),
        };
        Ok(CopyOperation {
            source: find(&source)?,
            from: filled(from, captures),
            to: filled(to, captures),
            exclude: operation.items_at(&["exclude"]).iter().map(|pattern| pattern.text().to_owned()).collect(),
            strategy,
            mark: operation.mark().cloned(),
        })
    }

    /// The source and the path of `@ALIAS/PATH`.
    fn aliased<'n>(&self, written: &'n Node) -> Result<(SourceName, &'n str)> {
        let invalid = |message: String| problem!("{message}").at(written.mark()).code(Code::InvalidSource);
        let parts = written.text_at(&[]).strip_prefix('@').and_then(|rest| rest.split_once('/'));
        let (alias, path) = parts.ok_or_else(|| invalid("expected @ALIAS/PATH".to_owned()))?;
        let source = self.0.items_at(&["spec", "sources"]).iter().find(|source| source.text_at(&["alias"]) == alias);
        let source = source.ok_or_else(|| invalid(format!("no source of the generator has the alias {alias}")))?;
        Ok((SourceName::read(source, self.namespace()), path))
    }

    /// Those of each folder that `pathPattern` matches. With no pattern, the templates hold once.
    fn captures<E: From<Diagnostic>>(&self, loader: &Loader, find: FindSource<'_, E>) -> Result<Vec<Vec<Capture>>, E> {
        let Some(written) = self.0.at(&["spec", "pathPattern"]) else { return Ok(vec![Vec::new()]) };
        let (source, pattern) = self.aliased(written)?;
        let source = find(&source)?;
        let archive = Archive::open(loader, &source)?;
        let mut found = vec![(PathBuf::new(), Vec::new())];
        for part in pattern.split_terminator('/') {
            let mut inner = Vec::new();
            for (folder, earlier) in &found {
                for (path, item) in archive.contents(folder)?.items {
                    if let (Item::Folder(_), Some(own)) = (item, captures_of(part, &path)) {
                        inner.push((path, [earlier.clone(), own].concat()));
                    }
                }
            }
            found = inner;
        }
        Ok(found.into_iter().map(|(_, captures)| captures).collect())
    }
}

fn filled(text: &str, captures: &[Capture]) -> String {
    captures.iter().fold(text.to_owned(), |text, capture| text.replace(&capture.placeholder, &capture.value))
}

/// What one part of a pattern, such as `{app}-{env}`, captures of a folder's name, if it matches.
fn captures_of(part: &str, folder: &Path) -> Option<Vec<Capture>> {
    captures_in(part, &folder.file_name()?.to_string_lossy())
}

/// An earlier placeholder takes as much as it can.
fn captures_in(part: &str, name: &str) -> Option<Vec<Capture>> {
    let Some((open, close)) = part.find('{').zip(part.find('}')).filter(|(open, close)| open < close) else {
        return (part == name).then(Vec::new);
    };
    let name = name.strip_prefix(&part[..open])?;
    (1..=name.len()).rev().filter(|end| name.is_char_boundary(*end)).find_map(|end| {
        let mut captures = captures_in(&part[close + 1..], &name[end..])?;
        captures.push(Capture { placeholder: part[open..=close].to_owned(), value: name[..end].to_owned() });
        Some(captures)
    })
}
