//! An error or a warning as text, with an excerpt of its line.
//!
//! This is not left to a crate because an excerpt must be withheld for a Secret, cut for a line of
//! minified JSON, and cleaned of control characters.

use console::{measure_text_width, style};

use crate::diagnostic::{Code, Diagnostic, Mark, shown};
use crate::report::sanitizer::{Sanitizer, escape_controls};
use crate::review::Severity;

/// The characters of a long line that are shown before and after the position.
const SHOWN_BEFORE: usize = 48;
const SHOWN_AFTER: usize = 24;
const LONGEST_UNDERLINE: usize = 48;

fn paint(severity: Severity, text: &str) -> String {
    let coloured = match severity {
        Severity::Error => style(text).red(),
        Severity::Warning => style(text).yellow(),
    };
    coloured.bold().for_stderr().to_string()
}

/// The part of a line that is shown, in three pieces.
struct Excerpt {
    line: usize,
    before: String,
    marked: String,
    after: String,
}

pub fn format(diagnostic: &Diagnostic, severity: Severity, code: Option<Code>, sanitizer: &Sanitizer) -> String {
    let excerpt = Excerpt::of(diagnostic, sanitizer);
    let gutter = " ".repeat(excerpt.as_ref().map_or(1, |excerpt| excerpt.line.to_string().len()));
    let mut label = if severity == Severity::Error { "error" } else { "warning" }.to_owned();
    if let Some(code) = code {
        label += &format!("[{}]", code.name());
    }
    let mut lines = vec![format!("{}: {}", paint(severity, &label), sanitizer.for_terminal(&diagnostic.message))];
    if let Some(location) = location(diagnostic) {
        lines.push(format!("{gutter} {} {}", frame("┌─"), sanitizer.names_for_terminal(&location)));
    }
    if let Some(Excerpt { line, before, marked, after }) = excerpt {
        let offset = " ".repeat(measure_text_width(&before));
        let underline = "^".repeat(measure_text_width(&marked).max(1));
        lines.push(format!("{} {before}{marked}{after}", frame(&format!("{line} │"))));
        lines.push(format!("{gutter} {} {offset}{}", frame("│"), paint(severity, &underline)));
    }
    for note in notes(diagnostic) {
        lines.push(format!("{gutter} {} {}", frame("="), sanitizer.for_terminal(&note)));
    }
    lines.join("\n")
}

impl Excerpt {
    fn of(diagnostic: &Diagnostic, sanitizer: &Sanitizer) -> Option<Self> {
        let place = diagnostic.mark.as_ref()?.place();
        let text = place.excerpt?;
        if diagnostic.withhold_excerpt || text.trim().is_empty() {
            return None;
        }
        // Secrets go before the line is cut, since the halves of one might not be recognised.
        let line = sanitizer.plain(&text);
        let before_position = sanitizer.plain(&text.chars().take(place.column - 1).collect::<String>());
        if !line.starts_with(&before_position) {
            return None;
        }
        let characters: Vec<char> = line.chars().collect();
        let at = before_position.chars().count();
        let word = characters[at..].iter().take_while(|c| !c.is_whitespace() && !":,]}".contains(**c)).count();
        let marked_end = at + diagnostic.width.unwrap_or(word).min(characters.len() - at).min(LONGEST_UNDERLINE);
        let start = at.saturating_sub(SHOWN_BEFORE);
        let end = (marked_end + SHOWN_AFTER).max(SHOWN_BEFORE + SHOWN_AFTER).min(characters.len());
        let piece = |from: usize, to: usize| escape_controls(&String::from_iter(&characters[from..to]));
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        Some(Self {
            line: place.line,
            before: format!("{}{}", ellipsis(start > 0), piece(start, at)),
            marked: piece(at, marked_end),
            after: format!("{}{}", piece(marked_end, end), ellipsis(end < characters.len())),
        })
    }
}

fn frame(text: &str) -> String {
    style(text).blue().for_stderr().to_string()
}

fn position(mark: &Mark) -> String {
    let place = mark.place();
    format!("{}:{}:{}", shown(&place.path), place.line, place.column)
}

fn location(diagnostic: &Diagnostic) -> Option<String> {
    match (diagnostic.mark.as_ref().map(position), diagnostic.subject_and_field()) {
        (Some(position), Some(subject)) => Some(format!("{position}, in {subject}")),
        (None, Some(subject)) => Some(format!("in {subject}")),
        (position, None) => position,
    }
}

fn notes(diagnostic: &Diagnostic) -> Vec<String> {
    let mut notes: Vec<String> =
        diagnostic.related.iter().map(|related| format!("{}: {}", related.label, position(&related.mark))).collect();
    // One kustomization says no more than a position does.
    let shortest_informative = if diagnostic.mark.is_some() { 2 } else { 1 };
    if diagnostic.chain.len() >= shortest_informative {
        notes.push(format!("via {}", chain(diagnostic)));
    }
    notes.extend(diagnostic.help.iter().cloned());
    notes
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
