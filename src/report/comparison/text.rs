//! A comparison for a terminal.

use console::style;
use similar::ChangeTag;

use super::details::{self, Row};
use super::{Line, Span, summary};
use crate::report::sanitizer::Sanitizer;
use crate::review::compare::Comparison;
use crate::source::Commit;

pub fn summary(comparison: &Comparison, base: Option<&Commit>, sanitizer: &Sanitizer) -> String {
    let mut lines = vec![style(plain(&summary::headline(comparison, base), sanitizer)).bold().to_string()];
    for section in summary::sections(comparison) {
        lines.push(format!("\n{}", style(section.title).bold()));
        lines.extend(section.lines.iter().map(|line| format!("  {}", plain(line, sanitizer))));
    }
    lines.join("\n")
}

pub fn details(comparison: &Comparison, sanitizer: &Sanitizer) -> String {
    let mut text = String::new();
    for block in details::blocks(comparison) {
        text += &format!("\n{}\n", style(plain(&block.heading, sanitizer)).bold());
        for Row { tag, text: content } in block.rows {
            let line = style(format!("{tag} {}", sanitizer.for_terminal(&content)));
            let coloured = match tag {
                ChangeTag::Delete => line.red(),
                ChangeTag::Insert => line.green(),
                ChangeTag::Equal => line,
            };
            text += &format!("{coloured}\n");
        }
    }
    text
}

fn plain(line: &Line, sanitizer: &Sanitizer) -> String {
    let span = |span: &Span| match span {
        Span::Words(words) => words.clone(),
        Span::Alarm(words) => style(words).red().bold().to_string(),
        Span::Name(name) => sanitizer.names_for_terminal(name),
        Span::Message(message) => sanitizer.for_terminal(message),
    };
    line.0.iter().map(span).collect()
}
