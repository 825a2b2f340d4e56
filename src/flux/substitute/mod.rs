//! Post-build substitution of one object.
//!
//! Flux prints the object as YAML, pastes the values into that text, and parses it again. So does
//! this, since the quoting and the folding decide the result. The new tree is then laid beside the
//! old one, to carry positions and links over and to see what the parse did to each value.

mod compare;

use std::ops::Range;

use std::collections::BTreeSet;

use super::expression::{self, Expression, Operator, Piece};
use super::variables::{Variables, decode_base64};
use super::{GROUP, operators};
use crate::diagnostic::{Diagnostic, Mark, Result, SourceFile, problem, suggestion};
use crate::kustomize::{Object, wrapped_base64};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Options {
    /// Take an unset variable as empty, as Flux did before 2.9.
    pub allow_unset: bool,
    /// Also substitute in the content of generated Secrets, which Flux cannot see.
    pub in_secrets: bool,
    /// Go through the objects even when no variable is defined, to learn which they ask for.
    pub lists_variables: bool,
}

#[derive(Clone)]
pub struct Substituted {
    pub object: Object,
    /// The variables that were asked for, whether or not they are set.
    pub uses: Vec<Use>,
    /// The values that a Secret's variable went into.
    pub secret_values: Vec<Text>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq)]
pub struct Use {
    pub name: Text,
    pub has_default: bool,
}

/// One outermost expression: where it stood, and what took its place.
struct Expansion {
    range: Range<usize>,
    value: String,
    names: Vec<Text>,
}

/// An expression that has no value, and where it stood.
struct Failure {
    range: Range<usize>,
    cause: Cause,
}

enum Cause {
    Syntax(&'static str),
    Unset(Text),
    Impossible(Text, &'static str),
}

pub fn is_disabled(object: &Node) -> bool {
    let key = format!("{GROUP}/substitute");
    ["labels", "annotations"].iter().any(|field| object.text_at(&["metadata", field, &key]) == "disabled")
}

/// The first key or value that has `text` in it.
fn first_with<'a>(node: &'a Node, text: &str) -> Option<&'a Scalar> {
    match node {
        Node::Scalar(scalar) => Some(scalar).filter(|scalar| scalar.text.contains('$') && scalar.text.contains(text)),
        Node::Seq(seq) => seq.items().iter().find_map(|item| first_with(item, text)),
        Node::Map(map) => map.entries().iter().find_map(|(key, value)| {
            Some(key).filter(|key| key.text.contains(text)).or_else(|| first_with(value, text))
        }),
    }
}

/// The warning for an object that has expressions, in a render with no variable at all.
pub fn left_as_written(object: &Object) -> Option<Diagnostic> {
    let scalar = first_with(&object.node, "${").filter(|_| !is_disabled(&object.node))?;
    let mut names = BTreeSet::new();
    collect_names(&object.node, &mut names);
    let names = Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())?;
    let warning = problem!("no variable is defined, so Flux substitutes nothing, not even defaults: {names}");
    Some(
        object
            .blame(pointing(warning, scalar, "${"))
            .help("define any variable, or set postBuild.substituteStrategy: Always"),
    )
}

fn collect_names(node: &Node, names: &mut BTreeSet<String>) {
    match node {
        Node::Scalar(scalar) => {
            for piece in expression::parse(&scalar.text).unwrap_or_default() {
                if let Piece::Expression(found) = piece {
                    names.insert(found.name.to_string());
                }
            }
        }
        Node::Seq(seq) => seq.items().iter().for_each(|item| collect_names(item, names)),
        Node::Map(map) => map.entries().iter().for_each(|(_, value)| collect_names(value, names)),
    }
}

pub fn substitute(object: &Object, variables: &Variables, options: Options) -> Result<Substituted> {
    let mut result =
        Substituted { object: object.clone(), uses: Vec::new(), secret_values: Vec::new(), warnings: Vec::new() };
    let has_hidden_content = object.history.generated && object.id.gvk.is_core("Secret");
    let may_change = first_with(&object.node, "$").is_some()
        || object.node.any_value(&mut |scalar| compare::rounded(scalar).is_some());
    if !(may_change || has_hidden_content) || is_disabled(&object.node) {
        return Ok(result);
    }
    let mut run = Run { object, variables, options, uses: Vec::new(), secret_values: Vec::new(), warnings: Vec::new() };
    let mut node = if may_change { run.as_flux_does()? } else { object.node.clone() };
    if has_hidden_content {
        run.secret_content(&mut node)?;
    }
    for name in run
        .uses
        .iter()
        .map(|used| &used.name)
        .filter(|name| variables.get(name).is_some_and(|variable| variable.was_multiline))
    {
        run.warnings.push(problem!("the value of {name} has several lines, and Flux joins them with nothing between"));
    }
    if !node.is_shared_with(&object.node) {
        result.object.set_node(node);
    }
    Ok(Substituted { uses: run.uses, secret_values: run.secret_values, warnings: run.warnings, ..result })
}

struct Run<'a> {
    object: &'a Object,
    variables: &'a Variables,
    options: Options,
    uses: Vec<Use>,
    secret_values: Vec<Text>,
    warnings: Vec<Diagnostic>,
}

impl Run<'_> {
    fn as_flux_does(&mut self) -> Result<Node> {
        let (template, spans) = yaml::emit_with_spans(&self.object.node);
        let scalar_at =
            |offset: usize| spans[spans.partition_point(|(span, _)| span.start <= offset).saturating_sub(1)].1;
        let (text, expansions) = self
            .expand(&template)
            .map_err(|failure| self.explain(&failure, &template, scalar_at(failure.range.start)))?;
        let Some(node) = read_back(&text) else {
            return Err(self.blame_value(&template, &expansions, scalar_at));
        };
        let places: Vec<_> = expansions.iter().map(|expansion| (scalar_at(expansion.range.start), expansion)).collect();
        let node = compare::reconcile(self, node, &template, &places);
        let node = yaml::printed(&node, Dialect::Config).map_err(|error| self.object.blame(error))?;
        if [&["kind"][..], &["metadata", "name"]].iter().any(|path| node.text_at(path).is_empty()) {
            return Err(self.object.blame(problem!("substitution leaves the object without a name or a kind")));
        }
        Ok(node)
    }

    /// The text with every expression replaced and every `$$` made `$`.
    fn expand(&mut self, template: &str) -> Result<(String, Vec<Expansion>), Failure> {
        let pieces = expression::parse(template)
            .map_err(|error| Failure { range: error.range, cause: Cause::Syntax(error.expected) })?;
        let (mut text, mut expansions) = (String::with_capacity(template.len()), Vec::new());
        for piece in &pieces {
            match piece {
                Piece::Text(piece) => text += piece,
                Piece::Expression(expression) => {
                    let mut names = Vec::new();
                    let value = self.evaluate(expression, &mut names)?;
                    text += &value;
                    if text.len() > crate::limits::EXPANDED_BYTES {
                        return Err(Failure {
                            range: expression.range.clone(),
                            cause: Cause::Impossible(expression.name.into(), "the result is too large"),
                        });
                    }
                    expansions.push(Expansion { range: expression.range.clone(), value, names });
                }
            }
        }
        Ok((text, expansions))
    }

    fn evaluate(&mut self, expression: &Expression<'_>, names: &mut Vec<Text>) -> Result<String, Failure> {
        let name = Text::from(expression.name);
        let used = Use { name: name.clone(), has_default: expression.operator == Operator::Default };
        let fail = |cause| Failure { range: expression.range.clone(), cause };
        let value = match self.variables.get(&name) {
            Some(variable) if variable.binary => return Err(fail(Cause::Impossible(name, "its value is not text"))),
            Some(variable) => variable.value.as_str(),
            None if used.has_default || self.options.allow_unset => "",
            None => return Err(fail(Cause::Unset(name))),
        };
        names.push(name.clone());
        if !self.uses.contains(&used) {
            self.uses.push(used);
        }
        // A default is worked out even when it is not needed, so its variables must be set too.
        let mut arguments = vec![String::new(); expression.arguments.len()];
        for (argument, pieces) in arguments.iter_mut().zip(&expression.arguments) {
            for piece in pieces {
                match piece {
                    Piece::Text(text) => *argument += text,
                    Piece::Expression(inner) => *argument += &self.evaluate(inner, names)?,
                }
            }
        }
        operators::apply(expression.operator, value, &arguments).map_err(|why| fail(Cause::Impossible(name, why)))
    }

    /// Puts a message at an expression of `scalar`, naming the object and the field.
    fn locate(&self, message: Diagnostic, scalar: &Scalar, text: &str) -> Diagnostic {
        let field = compare::path_to(&self.object.node, scalar);
        self.object.blame(pointing(message, scalar, text).in_field(field))
    }

    fn explain(&self, failure: &Failure, template: &str, scalar: &Scalar) -> Diagnostic {
        let rest = template[failure.range.start..].lines().next().unwrap_or_default();
        let text = match failure.cause {
            Cause::Syntax(_) => {
                &rest[..rest.find('}').map_or(rest.len(), |end| end + 1).min(rest.floor_char_boundary(60))]
            }
            _ => &rest[..failure.range.len().min(rest.len())],
        };
        let shown = if self.object.is_secret() { "${…}" } else { text };
        let keep = format!("to keep this text, write ${shown}, or annotate the object {GROUP}/substitute: disabled");
        let error = match &failure.cause {
            Cause::Syntax(expected) => {
                problem!("Flux cannot read the expression {shown}: it expects {expected}").help(keep)
            }
            Cause::Impossible(name, why) => problem!("cannot substitute {name}: {why}"),
            Cause::Unset(name) => {
                let names = self.variables.iter().map(|(name, _)| name.as_str());
                problem!("variable {name} is not set").help_if(suggestion(name, names)).help(keep)
            }
        };
        self.locate(error, scalar, text)
    }

    /// Finds the value that breaks the YAML: the first with which the text stops being readable.
    fn blame_value<'s>(
        &self,
        template: &str,
        expansions: &[Expansion],
        scalar_at: impl Fn(usize) -> &'s Scalar,
    ) -> Diagnostic {
        let with_first = |count: usize| {
            let mut text = template.to_owned();
            for (index, expansion) in expansions.iter().enumerate().rev() {
                text.replace_range(expansion.range.clone(), if index < count { &expansion.value } else { "x" });
            }
            text
        };
        // Counting down passes over a quote that one variable opens and a later one closes.
        let readable = (0..expansions.len()).rev().take(200).find(|count| read_back(&with_first(*count)).is_some());
        let Some(culprit) = expansions.get(readable.unwrap_or(0)) else {
            return self.object.blame(problem!("the object is not valid YAML after substitution"));
        };
        let error = problem!("the value of {} breaks the YAML that it is pasted into", culprit.names.join(" or "))
            .help("Flux pastes values into the printed object, where the file's own quotes are gone")
            .help("define a variable q as one double quote and write ${q}${NAME}${q}, or use a block scalar of several lines");
        self.locate(error, scalar_at(culprit.range.start), &template[culprit.range.clone()])
    }

    /// A generated Secret is base64 by the time Flux substitutes.
    fn secret_content(&mut self, node: &mut Node) -> Result<()> {
        let data = node.get("data").cloned().unwrap_or_default();
        for (key, value) in data.entries() {
            let plain = decode_base64(value.text()).and_then(|bytes| String::from_utf8(bytes).ok());
            let Some(plain) = plain.filter(|plain| plain.contains('$')) else { continue };
            let scalar = Scalar::string(&plain).at(value.mark());
            if self.options.in_secrets {
                let (text, _) = self.expand(&plain).map_err(|failure| self.explain(&failure, &plain, &scalar))?;
                node.make_map()
                    .map_at("data")
                    .insert(&key.text, Scalar::string(wrapped_base64(text.as_bytes())).at(value.mark()));
                continue;
            }
            // Only the names of known variables are shown: anything else may be a password's text.
            for name in plain
                .split("${")
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
            {
                if self.variables.get(name).is_some() {
                    self.uses.push(Use { name: name.into(), has_default: true });
                    let warning = problem!(
                        "{name} is not substituted in {}: a secretGenerator's content is base64 when Flux sees it",
                        key.text
                    );
                    self.warnings.push(
                        self.locate(warning, &scalar, &format!("${{{name}")).help(
                            "write the Secret with stringData; or pass --substitute-secrets, which Flux cannot do",
                        ),
                    );
                }
            }
        }
        Ok(())
    }
}

/// The substituted text as Flux reads it. The parser's own message is of no use: it points into a
/// text that the user has never seen, and may quote a secret.
fn read_back(text: &str) -> Option<Node> {
    let node = yaml::parse_one(&SourceFile::with_secrecy("<after substitution>", text, true), Dialect::Config).ok()?;
    yaml::normalize(&node, Dialect::Config).ok().and(Some(node))
}

/// Places a message at `text` in the source of `scalar`, or else at the scalar itself.
fn pointing(message: Diagnostic, scalar: &Scalar, text: &str) -> Diagnostic {
    let start = &text[..text[2.min(text.len())..]
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .map_or(text.len(), |end| end + 2)];
    let find = |text: &'_ str| {
        scalar.mark.as_ref().and_then(|mark: &Mark| mark.find(text)).map(|mark| (mark, text.chars().count()))
    };
    match find(text).or_else(|| find(start)) {
        Some((mark, width)) => message.at(&mark).width(width),
        None => message.at(&scalar.mark),
    }
}
