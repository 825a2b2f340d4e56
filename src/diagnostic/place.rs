//! Positions in input files, and the excerpts that may be shown for them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::lines::{Line, Lines};

/// Text that was parsed: a file, or a string inside one such as an inline patch.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    container: Option<Mark>,
    secret: bool,
    /// Made for the first message.
    lines: OnceLock<Lines>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::with_secrecy(path, text, false)
    }

    /// No line of a `secret` file is ever shown.
    pub fn with_secrecy(path: impl Into<PathBuf>, text: impl Into<String>, secret: bool) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), container: None, secret, lines: OnceLock::new() })
    }

    /// The text of a string that stands at `container` in another file.
    pub fn embedded(text: impl Into<String>, container: Option<&Mark>) -> Arc<Self> {
        Arc::new(Self {
            path: container.map_or_else(|| "<inline>".into(), |mark| mark.path().to_owned()),
            text: text.into(),
            container: container.cloned(),
            secret: false,
            lines: OnceLock::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn mark(self: &Arc<Self>, offset: usize) -> Mark {
        Mark { file: Arc::clone(self), offset: self.text.floor_char_boundary(offset) }
    }
}

/// A position in a [`SourceFile`].
#[derive(Clone)]
pub struct Mark {
    file: Arc<SourceFile>,
    offset: usize,
}

/// A [`Mark`] as people count: lines and characters from 1.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
    /// The line's text, unless it may hold a Secret's value.
    pub excerpt: Option<String>,
}

impl Mark {
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn is_in(&self, file: &Arc<SourceFile>) -> bool {
        Arc::ptr_eq(&self.file, file)
    }

    pub fn is_in_secret_file(&self) -> bool {
        self.file.secret
    }

    /// Where the expression `text` next stands, not counting a copy that `$` escapes.
    pub fn find(&self, text: &str) -> Option<Mark> {
        let rest = &self.file.text[self.offset..];
        let is_escaped = |index: usize| rest[..index].bytes().rev().take_while(|byte| *byte == b'$').count() % 2 == 1;
        let (index, _) = rest.match_indices(text).find(|(index, _)| !is_escaped(*index))?;
        Some(self.file.mark(self.offset + index))
    }

    pub fn place(&self) -> Place {
        let before = &self.file.text[..self.offset];
        let Line { number: line, start, may_be_secret } =
            self.file.lines.get_or_init(|| Lines::of(&self.file.text)).at(self.offset);
        let text = self.file.text[start..].lines().next().unwrap_or_default();
        let secret = self.file.secret || may_be_secret;
        let mut place = match &self.file.container {
            Some(container) => container.inner(line, text, self.offset - start).place(),
            None => Place {
                path: self.file.path.clone(),
                line,
                column: before[start..].chars().count() + 1,
                excerpt: Some(text.to_owned()),
            },
        };
        if secret {
            place.excerpt = None;
        }
        place
    }

    /// The position of a line of the string that starts here. That is exact for a literal block;
    /// for a string whose lines were folded or escaped it is the string's start.
    fn inner(&self, number: usize, text: &str, column: usize) -> Mark {
        let mut offset = self.offset;
        for (index, line) in self.file.text[self.offset..].split_inclusive('\n').take(number + 1).enumerate() {
            let content = line.trim_end_matches(['\r', '\n']);
            if index + 1 >= number && !text.trim().is_empty() {
                if content.ends_with(text) {
                    return self.file.mark(offset + content.len() - text.len() + column);
                }
                // A parent has substituted in the string since.
                if let Some((start, _)) = content.split_once("${")
                    && text.trim_start().starts_with(start.trim_start())
                {
                    return self.file.mark(offset + start.len());
                }
            }
            offset += line.len();
        }
        self.clone()
    }
}

impl std::fmt::Debug for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}@{}", self.path().display(), self.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(text: &str, word: &str) -> Option<String> {
        SourceFile::new("f", text).mark(text.find(word).unwrap()).place().excerpt
    }

    #[test]
    fn counts_lines_and_characters() {
        let text = "a: 1\r\nné: x\r\n";
        let place = SourceFile::new("f", text).mark(text.find('x').unwrap()).place();
        assert_eq!((place.line, place.column, place.excerpt.as_deref()), (2, 5, Some("né: x")));
    }

    #[test]
    fn finds_a_line_of_an_inline_patch_in_its_file() {
        let outer = SourceFile::new("f", "patches:\n- patch: |\n    a: 1\n    b: here\n");
        for start in ["|", "a: 1"] {
            let container = outer.mark(outer.text().find(start).unwrap());
            let place = SourceFile::embedded("a: 1\nb: here\n", Some(&container)).mark(8).place();
            assert_eq!((place.line, place.column), (4, 8));
        }
    }

    #[test]
    fn withholds_lines_that_may_be_secret() {
        for text in [
            "kind: Secret\ndata:\n  a: hunter2\n",
            "data:\n  a: hunter2\nkind: \"Secret\"\n",
            "data:\n  a: hunter2\n",
            "kind: Secret\ndata:\nhunter2: [\n",
            "{\"kind\": \"Secret\", \"data\": {\"a\": \"hunter2\"}}",
            "resources: []\nsecretGenerator:\n- literals:\n  - a=hunter2\n",
            "patches:\n- patch: |\n    - value: hunter2\n  target: {kind: Secret}\n",
            "kind: List\nitems:\n- kind: Secret\n  data: {a: hunter2}\n",
        ] {
            assert_eq!(excerpt(text, "hunter2"), None, "{text}");
        }
    }

    #[test]
    fn shows_other_lines_of_the_same_file() {
        assert!(excerpt("kind: Secret\n---\nkind: ConfigMap\ndata:\n  a: here\n", "here").is_some());
        assert!(excerpt("resources: [here]\nsecretGenerator:\n- name: a\n", "here").is_some());
    }
}
