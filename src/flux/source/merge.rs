//! The strategy `Merge` of an ArtifactGenerator: mappings are joined, and all else is replaced.

use crate::diagnostic::{Result, problem, shown};
use crate::flux::helm::merge;
use crate::source::File;
use crate::yaml::{self, Dialect, Node};

/// One document, from all the documents of both files.
pub fn files(earlier: &File, later: &File) -> Result<File> {
    let mut merged = Node::empty_map();
    for file in [earlier, later] {
        for document in yaml::parse(&file.text()?, Dialect::Config)? {
            if document.is_null() {
                continue;
            }
            if document.as_map().is_none() {
                return Err(problem!("only mappings can be merged").at(document.mark()).secret(true));
            }
            merge(&mut merged, &yaml::normalize(&document, Dialect::Config)?);
        }
    }
    // Its lines are those of neither file, so it must not pass for one of them.
    let name = format!("{} merged over {}", later.path.display(), shown(&earlier.path));
    Ok(File::new(name, yaml::emit(&yaml::sorted(&merged)).into_bytes()))
}
