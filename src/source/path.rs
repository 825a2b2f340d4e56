//! Paths, by their text alone.

use std::path::{Component, Path, PathBuf};

/// `path` from the working folder, with its symbolic links left as they are.
#[expect(clippy::disallowed_methods, reason = "this is the one place where a path becomes absolute")]
pub fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    std::path::absolute(path)
}

/// `path` without `.` and `..`, as Go joins paths.
pub fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, cleaned.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                cleaned.pop();
            }
            _ => cleaned.push(component),
        }
    }
    cleaned
}

/// The innermost folder that holds all of `folders`, or is one of them.
pub fn common_ancestor<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Option<&'a Path> {
    folders.into_iter().reduce(|top, folder| top.ancestors().find(|up| folder.starts_with(up)).unwrap_or(top))
}

/// How many leading parts two paths have in common.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
