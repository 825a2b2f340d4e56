//! Manifests as helm prints and stores them, where a comment names the template of each.

use crate::diagnostic::{Result, SourceFile};
use crate::flux::helm::CRD_FOLDER;
use crate::kustomize::read_manifests;
use crate::yaml::{Dialect, Node, Text};

const SOURCE_LINE: &str = "---\n# Source: ";

pub struct Document {
    /// Such as `web/templates/service.yaml`.
    pub template: Text,
    pub node: Node,
}

impl Document {
    pub fn chart_name(&self) -> Text {
        self.template.split('/').next().unwrap_or_default().into()
    }

    /// Whether it is from a folder of definitions, whose files are no templates.
    pub fn is_plain_crd(&self) -> bool {
        let folders = || self.template.split('/').skip(1);
        folders().any(|folder| folder == CRD_FOLDER) && folders().all(|folder| folder != "templates")
    }
}

pub fn documents(output: &str) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for part in format!("\n{output}").split(&format!("\n{SOURCE_LINE}")) {
        let (template, text) = part.split_once('\n').unwrap_or((part, ""));
        // Any line of it may have a secret.
        let file = SourceFile::with_secrecy(format!("<output of {template}>"), format!("{text}\n"), true);
        let nodes =
            read_manifests(&file, Dialect::Manifest).map_err(|error| error.while_doing(format!("in {template}")))?;
        documents.extend(nodes.into_iter().map(|node| Document { template: template.into(), node }));
    }
    Ok(documents)
}
