//! Post-build substitution of one object.
//!
//! Flux prints the object as YAML, pastes the values into that text, and parses it again. So does
//! this, since the quoting and the folding decide the result. The new tree is then laid beside the
//! old one, to carry positions and links over and to see what the parse did to each value.

mod compare;
mod expand;
mod explain;
mod mentions;
mod partly;
mod template;
mod trace;

use std::collections::BTreeSet;

use self::expand::{Expander, Failure};
pub use self::mentions::{Defaults, Mention, mentions_in};
pub use self::partly::{Partly, escaped};
use self::template::{Template, read_back};
use super::GROUP;
use super::expression::{self, Piece, is_name_character};
use super::variables::{Variables, decode_base64};
use crate::diagnostic::{Code, Diagnostic, Result, problem};
use crate::kustomize::{Object, wrapped_base64};
use crate::yaml::{self, Dialect, Node, Scalar, Text};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Options {
    pub unset: Unset,
    /// Also substitute in the content of generated Secrets, which Flux cannot see.
    pub in_secrets: bool,
    /// Go through the objects even when no variable is defined, to learn which they ask for.
    pub lists_variables: bool,
    /// Whether a Flux spec is in use, which is where advice can send the user.
    pub has_spec: bool,
}

/// What comes of a variable that is not set, and has no default.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Unset {
    #[default]
    Fail,
    /// As in Flux before 2.9.
    Empty,
    /// It gets a placeholder, and its error is among the warnings, so that all of them are found.
    Report,
}

#[derive(Clone)]
pub struct Substituted {
    pub object: Object,
    /// The variables that were asked for, whether or not they are set.
    pub uses: Vec<Use>,
    /// The keys and values that a Secret's variable went into.
    pub secret_values: Vec<Text>,
    /// What operators, YAML and the neighbouring text have made of secrets.
    pub derived_secrets: Vec<Text>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq)]
pub struct Use {
    pub name: Text,
    pub has_default: bool,
}

pub fn is_disabled(object: &Node) -> bool {
    let key = format!("{GROUP}/substitute");
    ["labels", "annotations"].iter().any(|field| object.text_at(&["metadata", field, &key]) == "disabled")
}

/// The first key or value that has `text` in it, where `text` starts with `$`.
fn first_with<'a>(node: &'a Node, text: &str) -> Option<&'a Scalar> {
    // Looking for one character is much faster, and rules out nearly every scalar.
    let has_text = |scalar: &Scalar| scalar.text.contains('$') && scalar.text.contains(text);
    match node {
        Node::Scalar(scalar) if has_text(scalar) => Some(scalar),
        Node::Scalar(_) => None,
        Node::Seq(seq) => seq.items().iter().find_map(|item| first_with(item, text)),
        Node::Map(map) => map
            .entries()
            .iter()
            .find_map(|(key, value)| if has_text(key) { Some(key) } else { first_with(value, text) }),
    }
}

/// Whether a variable would go into the object.
pub fn wants_variables(object: &Node) -> bool {
    first_with(object, "${").is_some() && !is_disabled(object) && !variable_names(object).is_empty()
}

/// The warning for an object that has expressions, in a render with no variable at all.
pub fn left_as_written(object: &Object) -> Option<Diagnostic> {
    let scalar = first_with(&object.node, "${")?;
    if is_disabled(&object.node) {
        return None;
    }
    let names = variable_names(&object.node);
    if names.is_empty() {
        return None;
    }
    let names = Vec::from_iter(names).join(", ");
    let warning = problem!("no variable is defined, so Flux substitutes nothing, not even defaults: {names}")
        .code(Code::NotSubstituted);
    let warning = object.blame(explain::point_at(warning, scalar, "${"));
    Some(warning.help("define any variable, or set postBuild.substituteStrategy: Always"))
}

/// The variables of the outermost expressions in the values of `node`.
fn variable_names(node: &Node) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    node.for_each_value(&mut |scalar| {
        for piece in expression::parse(&scalar.text).unwrap_or_default() {
            if let Piece::Expression(found) = piece {
                names.insert(found.name.to_string());
            }
        }
    });
    names
}

pub fn substitute(object: &Object, variables: &Variables, options: Options) -> Result<Substituted> {
    run(object, variables, options).map_err(|error| error.code(Code::SubstitutionFailed))
}

fn run(object: &Object, variables: &Variables, mut options: Options) -> Result<Substituted> {
    if options.unset == Unset::Report && Code::UnsetVariable.is_among(object.allowed_codes()) {
        options.unset = Unset::Empty;
    }
    let mut run = Run {
        object,
        expander: Expander::new(variables, options),
        options,
        secret_values: Vec::new(),
        derived_secrets: Vec::new(),
        warnings: Vec::new(),
    };
    let is_generated_secret = object.history.generated && object.id.gvk.is_core("Secret");
    let flux_may_change = first_with(&object.node, "$").is_some()
        || object.node.any_value(&mut |scalar| compare::rounded(scalar).is_some());
    let has_work = flux_may_change || is_generated_secret;
    let mut result = object.clone();
    if has_work && !is_disabled(&object.node) {
        let mut node = if flux_may_change { run.as_flux_does()? } else { object.node.clone() };
        if is_generated_secret {
            run.secret_content(&mut node, options)?;
        }
        run.warn_of_joined_lines();
        if !node.is_shared_with(&object.node) {
            result.set_node(node);
        }
    }
    Ok(Substituted {
        object: result,
        uses: run.expander.uses,
        secret_values: run.secret_values,
        derived_secrets: run.derived_secrets,
        warnings: run.warnings,
    })
}

/// The substitution of one object, and what it has found so far.
struct Run<'a> {
    object: &'a Object,
    expander: Expander<'a>,
    options: Options,
    secret_values: Vec<Text>,
    derived_secrets: Vec<Text>,
    warnings: Vec<Diagnostic>,
}

impl Run<'_> {
    fn as_flux_does(&mut self) -> Result<Node> {
        let object = self.object;
        let template = Template::of(&object.node);
        let variables = self.expander.variables;
        let explain = |failure: &Failure| {
            explain::failure(object, variables, failure, &template.text, template.scalar_at(failure.range.start))
        };
        let expanded = self.expander.expand(&template.text).map_err(|failure| explain(&failure))?;
        self.warnings.extend(expanded.unset.iter().map(explain));
        let Some(mut node) = read_back(&expanded.text) else {
            return Err(explain::broken_yaml(object, &template, &expanded.expansions, self.options));
        };
        compare::reconcile(self, &mut node, &template, &expanded.expansions);
        let node = yaml::printed(&node, Dialect::Config).map_err(|error| object.blame(error))?;
        if node.text_at(&["kind"]).is_empty() || node.text_at(&["metadata", "name"]).is_empty() {
            return Err(object.blame(problem!("substitution leaves the object without a name or a kind")));
        }
        Ok(node)
    }

    fn warn_of_joined_lines(&mut self) {
        for Use { name, .. } in &self.expander.uses {
            if self.expander.variables.get(name).is_some_and(|variable| variable.was_multiline) {
                self.warnings.push(
                    problem!("the value of {name} has several lines, and Flux joins them with nothing between")
                        .code(Code::AlteredValue),
                );
            }
        }
    }

    /// A generated Secret is base64 by the time Flux substitutes, so Flux sees no expression in it.
    fn secret_content(&mut self, node: &mut Node, options: Options) -> Result<()> {
        let data = node.get("data").cloned().unwrap_or_default();
        for (key, value) in data.entries() {
            let Some(bytes) = decode_base64(value.text()) else { continue };
            let Ok(plain) = String::from_utf8(bytes) else { continue };
            if !plain.contains('$') {
                continue;
            }
            let plain = Scalar::string(plain).at(value.mark());
            if options.in_secrets {
                let expanded = self.expander.expand(&plain.text).map_err(|failure| {
                    explain::failure(self.object, self.expander.variables, &failure, &plain.text, &plain)
                })?;
                let explain =
                    |failure| explain::failure(self.object, self.expander.variables, failure, &plain.text, &plain);
                self.warnings.extend(expanded.unset.iter().map(explain));
                let encoded = Scalar::string(wrapped_base64(expanded.text.as_bytes())).at(value.mark());
                node.make_map_at(&["data"]).insert(&key.text, encoded);
            } else {
                self.warn_of_hidden_variables(&key.text, &plain);
            }
        }
        Ok(())
    }

    fn warn_of_hidden_variables(&mut self, key: &str, plain: &Scalar) {
        for after_brace in plain.text.split("${").skip(1) {
            let name = after_brace.split(|c| !is_name_character(c)).next().unwrap_or_default();
            // Only the names of known variables are shown: anything else may be a password's text.
            if self.expander.variables.get(name).is_none() {
                continue;
            }
            self.expander.uses.push(Use { name: name.into(), has_default: true });
            let warning =
                problem!("{name} is not substituted in {key}: a secretGenerator's content is base64 when Flux sees it")
                    .code(Code::NotSubstituted)
                    .help("write the Secret with stringData; or pass `--substitute-secrets`, which Flux cannot do");
            self.warnings.push(explain::locate(self.object, warning, plain, &format!("${{{name}")));
        }
    }
}
