//! Errors and warnings as values: what went wrong, where, and the way out.
//!
//! Every layer makes these and only `report` prints them.

mod code;
mod lines;
mod place;
mod words;

use std::path::{Path, PathBuf};

pub use code::{ALLOW_ANNOTATION, Code};
pub use place::{Mark, SourceFile};
pub use words::{count, nearest, path_ranges, replace_paths, shown, some_of, suggestion, with_causes};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error or a warning. Boxed, because nearly every function of the engine can return one.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default)]
pub struct Details {
    pub code: Code,
    pub message: String,
    pub mark: Option<Mark>,
    /// How many characters the excerpt underlines, when more than the word at the mark.
    pub width: Option<usize>,
    /// The object that was being worked on, such as `ConfigMap shop/settings`.
    pub subject: Option<String>,
    /// The field of that object, such as `spec.replicas`.
    pub field: Option<String>,
    /// Other places that take part, such as the first of two definitions.
    pub related: Vec<Related>,
    /// The kustomizations that led here, innermost first.
    pub chain: Vec<PathBuf>,
    pub help: Vec<String>,
    /// Set when the text at the mark may belong to a Secret.
    pub withhold_excerpt: bool,
    /// The subject's [`ALLOW_ANNOTATION`].
    allowed_codes: String,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub label: String,
    pub mark: Mark,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Gives the code, unless a more exact one is already known.
    pub fn code(mut self, code: Code) -> Self {
        if self.0.code == Code::Other {
            self.0.code = code;
        }
        self
    }

    /// Takes note of the [`ALLOW_ANNOTATION`] of an object that it is about.
    pub fn allowing(mut self, codes: &str) -> Self {
        if !codes.is_empty() {
            self.0.allowed_codes += &format!(",{codes}");
        }
        self
    }

    /// The help that offers another spelling, if there is one.
    pub fn suggestion(&self) -> Option<&str> {
        self.help.iter().map(String::as_str).find(|help| help.starts_with("did you mean"))
    }

    pub fn is_allowed_by_annotation(&self) -> bool {
        self.code.is_among(&self.allowed_codes)
    }

    /// Gives the place, unless a more exact one is already known.
    pub fn at<'a>(mut self, mark: impl Into<Option<&'a Mark>>) -> Self {
        if self.0.mark.is_none() {
            self.0.mark = mark.into().cloned();
        }
        self
    }

    pub fn width(mut self, characters: usize) -> Self {
        self.0.width = Some(characters);
        self
    }

    /// Names the object concerned, unless one is already named.
    pub fn about(mut self, subject: impl ToString) -> Self {
        self.0.subject.get_or_insert_with(|| subject.to_string());
        self
    }

    /// Gives its object another name, if it is about one.
    pub fn now_about(mut self, subject: impl ToString) -> Self {
        self.0.subject = self.0.subject.take().map(|_| subject.to_string());
        self
    }

    pub fn in_field(mut self, path: Option<String>) -> Self {
        self.0.field = path;
        self
    }

    pub fn also<'a>(mut self, label: impl Into<String>, mark: impl Into<Option<&'a Mark>>) -> Self {
        if let Some(mark) = mark.into() {
            self.0.related.push(Related { label: label.into(), mark: mark.clone() });
        }
        self
    }

    pub fn via(mut self, kustomization: &Path) -> Self {
        self.0.chain.push(kustomization.to_owned());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    pub fn help_if(self, help: Option<impl Into<String>>) -> Self {
        match help {
            Some(help) => self.help(help),
            None => self,
        }
    }

    pub fn secret(mut self, is_secret: bool) -> Self {
        self.0.withhold_excerpt |= is_secret;
        self
    }

    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// The object that it is about, with the field if that is known.
    pub fn subject_and_field(&self) -> Option<String> {
        let subject = self.subject.as_ref()?;
        match &self.field {
            Some(field) => Some(format!("{subject}, field {field}")),
            None => Some(subject.clone()),
        }
    }

    /// Equal for two that say the same thing about the same file, even after its lines have moved.
    pub fn identity(&self) -> String {
        let file = self.mark.as_ref().map(|mark| mark.path().display().to_string()).unwrap_or_default();
        // The subject of a generated object changes with its suffix, so only the field counts.
        let field = self.field.as_deref().unwrap_or_default();
        format!("{}\0{file}\0{field}", self.message)
    }

    /// Puts what was being done in front of the cause.
    pub fn while_doing(mut self, action: impl std::fmt::Display) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

/// Builds a [`Diagnostic`] from a format string.
macro_rules! problem {
    ($($format:tt)*) => { $crate::diagnostic::Diagnostic::new(format!($($format)*)) };
}
pub(crate) use problem;
