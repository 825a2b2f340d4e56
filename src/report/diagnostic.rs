//! An error or a warning as text, with an excerpt of its line.
//!
//! This is not left to a crate because an excerpt must be withheld for a Secret, cut for a line of
//! minified JSON, and cleaned of control characters.

use console::{measure_text_width, style};

use super::text::safe;
use crate::diagnostic::{Diagnostic, Mark, shown};

/// The characters of a long line that are shown before and after the position.
const CONTEXT: (usize, usize) = (48, 24);

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

/// The object that it is about, with the field if that is known.
pub fn subject(diagnostic: &Diagnostic) -> Option<String> {
    let object = diagnostic.subject.as_ref()?;
    match &diagnostic.field {
        Some(field) => Some(format!("{object}, field {field}")),
        None => Some(object.clone()),
    }
}

fn position(mark: &Mark) -> String {
    let place = mark.place();
    format!("{}:{}:{}", shown(&place.path), place.line, place.column)
}

pub fn lines(diagnostic: &Diagnostic, severity: Severity) -> Vec<String> {
    let paint = |text: &str| {
        if severity == Severity::Error { style(text).red() } else { style(text).yellow() }
            .bold()
            .for_stderr()
            .to_string()
    };
    let frame = |text: &str| style(text).blue().for_stderr().to_string();
    let mut lines = vec![format!("{}: {}", paint(severity.word()), safe(&diagnostic.message))];
    let place = diagnostic.mark.as_ref().map(Mark::place);
    let excerpt = place
        .as_ref()
        .and_then(|place| Some((place, place.excerpt.as_ref()?)))
        .filter(|(_, text)| !diagnostic.withhold_excerpt && !text.trim().is_empty());
    let gutter = " ".repeat(excerpt.map_or(1, |(place, _)| place.line.to_string().len()));
    let location = [diagnostic.mark.as_ref().map(position), subject(diagnostic).map(|subject| format!("in {subject}"))];
    if location.iter().any(Option::is_some) {
        lines.push(format!(
            "{gutter} {} {}",
            frame("┌─"),
            safe(&location.into_iter().flatten().collect::<Vec<_>>().join(", "))
        ));
    }
    if let Some((place, text)) = excerpt {
        let characters: Vec<char> = text.chars().collect();
        let at = (place.column - 1).min(characters.len());
        let word = characters[at..].iter().take_while(|c| !c.is_whitespace() && !":,]}".contains(**c)).count();
        let width = diagnostic.width.unwrap_or(word).min(characters.len() - at).min(CONTEXT.0);
        let (start, end) =
            (at.saturating_sub(CONTEXT.0), characters.len().min((at + width + CONTEXT.1).max(CONTEXT.0 + CONTEXT.1)));
        let piece = |from: usize, to: usize| safe(&characters[from..to].iter().collect::<String>());
        let (before, marked) =
            (format!("{}{}", if start > 0 { "…" } else { "" }, piece(start, at)), piece(at, at + width));
        lines.push(format!(
            "{} {before}{marked}{}{}",
            frame(&format!("{} │", place.line)),
            piece(at + width, end),
            if end < characters.len() { "…" } else { "" }
        ));
        lines.push(format!(
            "{gutter} {} {}{}",
            frame("│"),
            " ".repeat(measure_text_width(&before)),
            paint(&"^".repeat(measure_text_width(&marked).max(1)))
        ));
    }
    let related = diagnostic.related.iter().map(|(label, mark)| format!("{label}: {}", position(mark)));
    let is_informative = diagnostic.chain.len() > 1 || diagnostic.mark.is_none() && !diagnostic.chain.is_empty();
    let chain = is_informative.then(|| format!("via {}", chain(diagnostic)));
    lines.extend(
        related
            .chain(chain)
            .chain(diagnostic.help.iter().cloned())
            .map(|note| format!("{gutter} {} {}", frame("="), safe(&note))),
    );
    lines
}

/// The folders of the kustomizations that led to it, outermost first. A long chain loses its middle.
fn chain(diagnostic: &Diagnostic) -> String {
    let mut folders: Vec<String> =
        diagnostic.chain.iter().rev().map(|file| shown(file.parent().unwrap_or(file))).collect();
    folders.dedup();
    if folders.len() > 8 {
        folders.splice(4..folders.len() - 3, ["…".to_owned()]);
    }
    folders.join(" → ")
}
