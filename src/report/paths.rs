//! How much of a path is shown.

use std::path::{Path, PathBuf};

use crate::diagnostic::replace_paths;

/// A path that is further from the working folder than this is clearer when it is absolute.
const MOST_LEVELS_UP: usize = 2;

/// Shows paths from the top of the repository, or from the working folder when that is near.
pub struct Paths {
    bases: Vec<Base>,
}

struct Base {
    folder: PathBuf,
    /// What stands for the folder: nothing, or some `..`.
    shown_as: PathBuf,
}

impl Paths {
    /// Both are real paths.
    pub fn new(repository: Option<&Path>, working_folder: Option<&Path>) -> Self {
        let mut bases = Vec::new();
        if let Some(top) = repository {
            bases.push(Base::new(top, 0));
        }
        let ancestors = working_folder.into_iter().flat_map(Path::ancestors);
        for (levels_up, folder) in ancestors.take(MOST_LEVELS_UP + 1).enumerate() {
            bases.push(Base::new(folder, levels_up));
        }
        // Every path is below the root, which would only cost it its first slash.
        bases.retain(|base| base.folder.parent().is_some());
        Self { bases }
    }

    /// `message` with each of its paths shortened.
    pub fn shorten_in(&self, message: &str) -> String {
        replace_paths(message, |path| self.shorten(path))
    }

    fn shorten(&self, path: &Path) -> String {
        for base in &self.bases {
            let Ok(below) = path.strip_prefix(&base.folder) else { continue };
            let relative: PathBuf = base.shown_as.iter().chain(below).collect();
            return if relative.as_os_str().is_empty() { ".".to_owned() } else { relative.display().to_string() };
        }
        path.display().to_string()
    }
}

impl Base {
    fn new(folder: &Path, levels_up: usize) -> Self {
        // A path has been through a message by the time that it is compared with this.
        let folder = folder.display().to_string().into();
        Self { folder, shown_as: std::iter::repeat_n("..", levels_up).collect() }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::diagnostic::shown;

    #[test]
    fn paths_are_shown_from_the_nearest_base() {
        let paths = Paths::new(Some(Path::new("/srv/repo")), Some(Path::new("/home/me/a/b")));
        for (path, short) in [
            ("/srv/repo/apps/web.yaml", "apps/web.yaml"),
            ("/srv/repo", "."),
            ("/home/me/a/b/c", "c"),
            ("/home/me/a", ".."),
            ("/home/me/other", "../../other"),
            ("/home/you", "/home/you"),
            ("<stdin>", "<stdin>"),
        ] {
            assert_eq!(paths.shorten_in(&format!("in {}.", shown(Path::new(path)))), format!("in {short}."));
        }
    }

    #[test]
    fn text_that_only_looks_like_a_path_stays() {
        let paths = Paths::new(Some(Path::new("/srv/repo")), None);
        assert_eq!(paths.shorten_in("/srv/repo/a is not relative"), "/srv/repo/a is not relative");
    }
}
