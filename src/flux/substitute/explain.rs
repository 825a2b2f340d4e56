//! The errors of a substitution, and tracing a message back from the printed object to the
//! expression in the user's file.

use std::ptr;

use super::Options;
use super::expand::{Cause, Expansion, Failure};
use super::template::{Template, read_back};
use crate::diagnostic::{Code, Diagnostic, problem, suggestion};
use crate::flux::GROUP;
use crate::flux::expression::is_name_character;
use crate::flux::variables::Variables;
use crate::kustomize::Object;
use crate::yaml::{Node, Scalar};

/// How many bytes are quoted of an expression that cannot be read.
const LONGEST_QUOTE: usize = 60;

/// How many values are tried in the search for one that breaks the YAML. Each try is a parse.
const MOST_SUSPECTS: usize = 200;

/// The error for an expression that has no value. `text` is what was being expanded, and `scalar`
/// holds the expression.
pub fn failure(object: &Object, variables: &Variables, failure: &Failure, text: &str, scalar: &Scalar) -> Diagnostic {
    let expression = failed_expression(failure, text);
    let shown = if object.is_secret() { "${…}" } else { expression };
    let keep = format!("to keep this text, write ${shown}, or annotate the object {GROUP}/substitute: disabled");
    let error = match &failure.cause {
        Cause::Syntax { expected } => {
            problem!("Flux cannot read the expression {shown}: it expects {expected}").help(keep)
        }
        Cause::Impossible { name, why } => problem!("cannot substitute {name}: {why}"),
        Cause::Encrypted { name, source } => {
            problem!("cannot substitute {name}: its value in {source} is still encrypted")
                .code(Code::StillEncrypted)
                .help("the Flux Kustomization that applies that object needs `spec.decryption`, and sops needs its key")
        }
        Cause::Unset { name } => {
            let names = variables.iter().map(|(name, _)| name.as_str());
            problem!("variable {name} is not set")
                .code(Code::UnsetVariable)
                .help_if(suggestion(name, names))
                .help(format!(
                    "define it under `postBuild` in the Flux Kustomization, or for this run with `--set {name}=VALUE`"
                ))
                .help(keep)
        }
    };
    locate(object, error, scalar, expression)
}

/// The expression as it is written, as far as its first line goes.
fn failed_expression<'a>(failure: &Failure, text: &'a str) -> &'a str {
    let line = text[failure.range.start..].lines().next().unwrap_or_default();
    let length = match failure.cause {
        Cause::Syntax { .. } => {
            let to_closing_brace = line.find('}').map_or(line.len(), |brace| brace + 1);
            to_closing_brace.min(line.floor_char_boundary(LONGEST_QUOTE))
        }
        Cause::Unset { .. } | Cause::Encrypted { .. } | Cause::Impossible { .. } => failure.range.len().min(line.len()),
    };
    &line[..length]
}

/// Finds the value that breaks the YAML: the first with which the text stops being readable.
pub fn broken_yaml(object: &Object, template: &Template<'_>, expansions: &[Expansion], options: Options) -> Diagnostic {
    let is_readable = |count: &usize| read_back(&with_first_values(&template.text, expansions, *count)).is_some();
    // Counting down passes over a quote that one variable opens and a later one closes.
    let harmless = (0..expansions.len()).rev().take(MOST_SUSPECTS).find(is_readable).unwrap_or(0);
    let Some(culprit) = expansions.get(harmless) else {
        return object.blame(problem!("the object is not valid YAML after substitution"));
    };
    let error = problem!("the value of {} breaks the YAML that it is pasted into", culprit.names.join(" or "))
        .help("Flux pastes values into the printed object, where the file's own quotes are gone")
        .help("a block scalar of several lines takes any value");
    let scalar = template.scalar_at(culprit.range.start);
    let error = error.help_if(options.has_spec.then(|| how_to_quote(object, scalar)));
    locate(object, error, scalar, &template.text[culprit.range.clone()])
}

/// Flux drops the quotes that are written, and keeps those that a variable brings.
pub fn how_to_quote(object: &Object, scalar: &Scalar) -> String {
    let may_be_shown = !object.is_secret() && scalar.text.len() <= LONGEST_QUOTE;
    let text = if may_be_shown { &scalar.text } else { "…" };
    format!("to make Flux keep it as it is, add `Q: '\"'` under `postBuild.substitute`, and write `${{Q}}{text}${{Q}}`")
}

/// The template with the first `count` values pasted in, and a harmless word for each of the others.
fn with_first_values(template: &str, expansions: &[Expansion], count: usize) -> String {
    let mut text = template.to_owned();
    for (index, expansion) in expansions.iter().enumerate().rev() {
        let value = if index < count { &expansion.value } else { "x" };
        text.replace_range(expansion.range.clone(), value);
    }
    text
}

/// Puts a message at an expression of `scalar`, naming the object and the field.
pub fn locate(object: &Object, message: Diagnostic, scalar: &Scalar, expression: &str) -> Diagnostic {
    let field = path_to(&object.node, scalar).map(|path| path.trim_start_matches('.').to_owned());
    object.blame(point_at(message, scalar, expression).in_field(field))
}

/// Places a message at `expression` in the source of `scalar`, or else at the scalar itself.
pub fn point_at(message: Diagnostic, scalar: &Scalar, expression: &str) -> Diagnostic {
    let Some(scalar_mark) = &scalar.mark else { return message };
    // Printing may have folded or escaped the expression, but not its `${NAME`.
    for text in [expression, up_to_name_end(expression)] {
        if let Some(mark) = scalar_mark.find(text) {
            return message.at(&mark).width(text.chars().count());
        }
    }
    message.at(scalar_mark)
}

fn up_to_name_end(expression: &str) -> &str {
    let after_brace = expression.strip_prefix("${").unwrap_or_default();
    let after_name = after_brace.trim_start_matches(is_name_character);
    &expression[..expression.len() - after_name.len()]
}

/// The path of a key or a value of `node`, such as `.spec.containers[0].image`.
fn path_to(node: &Node, wanted: &Scalar) -> Option<String> {
    if node.as_scalar().is_some_and(|scalar| ptr::eq(scalar, wanted)) {
        return Some(String::new());
    }
    for (index, item) in node.items().iter().enumerate() {
        if let Some(rest) = path_to(item, wanted) {
            return Some(format!("[{index}]{rest}"));
        }
    }
    for (key, value) in node.entries() {
        if ptr::eq(key, wanted) {
            return Some(format!(".{}", key.text));
        }
        if let Some(rest) = path_to(value, wanted) {
            return Some(format!(".{}{rest}", key.text));
        }
    }
    None
}
