//! The variables of a render, each with where it came from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::Engine;

use super::placeholder;
use super::sops::has_ciphertext;
use crate::diagnostic::{Code, Mark, Result, problem};
use crate::yaml::{Node, Scalar, Tag, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Without line feeds, which Flux deletes.
    pub value: Text,
    /// Whether that joined two lines, and did not just drop a final line feed.
    pub was_multiline: bool,
    /// Such as `--set` or `ConfigMap flux-system/cluster-vars in the cluster`.
    pub source: Arc<str>,
    /// The position of that source in the spec's `substituteFrom`; `substitute` comes after the last.
    /// `None` for a flag, which Flux does not have.
    pub entry: Option<usize>,
    pub secrecy: Secrecy,
    /// Whether a value that is not known may have gone into it.
    pub is_derived: bool,
    /// It is an error only where the variable is used.
    pub defect: Option<Defect>,
    pub defined_at: DefinedAt,
}

/// The line that has a variable's value. A variable whose line has moved is still the same.
#[derive(Clone, Debug)]
pub struct DefinedAt(pub Option<Mark>);

impl PartialEq for DefinedAt {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    Public,
    /// It may be shown, but a live object may still have the secret that it stands in for.
    OverridesSecret,
    Secret,
}

/// Why a value cannot be substituted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    NotText,
    Encrypted,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    known: BTreeMap<Text, Variable>,
    /// For each source whose content is not at hand, why not. Any variable may be in one.
    unknown_sources: Vec<String>,
    /// The known variables that such a source would override, or that were made from unknown ones.
    doubtful: BTreeSet<Text>,
    /// The positions in `substituteFrom` of those sources, and of the optional ones that were not found.
    unseen_entries: Vec<usize>,
    is_absent: bool,
}

/// As Go does, which ignores line breaks and the spare bits at the end.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let config = base64::engine::general_purpose::PAD.with_decode_allow_trailing_bits(true);
    base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(text.replace(['\r', '\n'], "")).ok()
}

fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Variable {
    pub fn is_secret(&self) -> bool {
        self.secrecy == Secrecy::Secret
    }
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.known.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Variable)> {
        self.known.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.unknown_sources.is_empty()
    }

    /// Those of a source that is only in a cluster.
    pub fn of_unknown_source(reason: String) -> Self {
        Self { unknown_sources: vec![reason], ..Self::default() }
    }

    /// Those of an optional source that is not to be found.
    pub fn of_absent_source() -> Self {
        Self { is_absent: true, ..Self::default() }
    }

    /// Notes that all are from this position in `substituteFrom`.
    pub fn listed_at(mut self, entry: usize) -> Self {
        for variable in self.known.values_mut() {
            variable.entry = Some(entry);
        }
        if self.is_absent || !self.unknown_sources.is_empty() {
            self.unseen_entries = vec![entry];
        }
        self
    }

    pub fn unseen_entries(&self) -> &[usize] {
        &self.unseen_entries
    }

    /// The positions in `substituteFrom` from which Flux may take a variable.
    pub fn possible_entries(&self, name: &str) -> Vec<usize> {
        let unseen = self.unseen_entries.iter().copied();
        match self.get(name).and_then(|variable| variable.entry) {
            Some(own) => std::iter::once(own).chain(unseen.filter(|later| *later > own)).collect(),
            None => unseen.collect(),
        }
    }

    /// For those of an object that a variable of unknown value has gone into.
    pub fn all_derived(mut self) -> Self {
        for variable in self.known.values_mut() {
            variable.is_derived = true;
        }
        self
    }

    pub fn doubt_all(&mut self) {
        self.doubtful.extend(self.known.keys().cloned());
    }

    pub fn unknown_sources(&self) -> &[String] {
        &self.unknown_sources
    }

    /// Whether the value that `name` has here may not be the one that Flux has.
    pub fn is_unresolved(&self, name: &str) -> bool {
        self.get(name).is_some_and(|variable| placeholder::is_in(&variable.value))
            || self.may_be_from_unknown_source(name)
    }

    pub fn may_be_from_unknown_source(&self, name: &str) -> bool {
        match self.get(name) {
            Some(_) => self.doubtful.contains(name),
            None => !self.unknown_sources.is_empty(),
        }
    }

    /// Defines a variable over any earlier one of its name.
    pub fn set(&mut self, name: &Scalar, value: &[u8], source: &Arc<str>, secrecy: Secrecy) -> Result<()> {
        if !is_valid_name(&name.text) {
            let error = problem!("{:?} in {source} cannot be the name of a variable", name.text)
                .code(Code::InvalidVariables)
                .at(&name.mark)
                .secret(secrecy == Secrecy::Secret);
            return Err(error.help("a name is letters, digits and _, and does not start with a digit; Flux refuses others even when nothing uses them"));
        }
        let text = std::str::from_utf8(value);
        let defect = match text {
            Ok(text) => has_ciphertext(text).then_some(Defect::Encrypted),
            Err(_) => Some(Defect::NotText),
        };
        let variable = Variable {
            value: text.unwrap_or_default().replace('\n', "").into(),
            was_multiline: text.is_ok_and(|text| text.trim_matches('\n').contains('\n')),
            source: Arc::clone(source),
            entry: None,
            secrecy,
            is_derived: false,
            defect,
            defined_at: DefinedAt(name.mark.clone()),
        };
        self.insert(name.text.clone(), variable);
        Ok(())
    }

    fn insert(&mut self, name: Text, mut variable: Variable) {
        let overrides_secret = self.get(&name).is_some_and(|earlier| earlier.secrecy != Secrecy::Public);
        if overrides_secret && variable.secrecy == Secrecy::Public {
            variable.secrecy = Secrecy::OverridesSecret;
        }
        // There is nothing in a placeholder to hide.
        if placeholder::is_whole(&variable.value) {
            variable.secrecy = Secrecy::Public;
        }
        self.doubtful.remove(&name);
        self.known.insert(name, variable);
    }

    pub fn secret_values(&self) -> impl Iterator<Item = &Text> {
        self.known.values().filter(|variable| variable.is_secret()).map(|variable| &variable.value)
    }

    /// The variables that a ConfigMap or a Secret defines.
    pub fn of_object(object: &Node, source: &str) -> Result<Self> {
        let mut variables = Self::default();
        let source = source.into();
        let secret = object.text_at(&["kind"]) == "Secret";
        let secrecy = if secret { Secrecy::Secret } else { Secrecy::Public };
        for field in ["data", "stringData"] {
            for (name, value) in object.entries_at(&[field]) {
                let wrong = |what: &str| {
                    problem!("the value of {} in {source} is not {what}", name.text)
                        .code(Code::InvalidVariables)
                        .at(&name.mark)
                        .secret(secret)
                };
                let text = match value.as_scalar().map(Scalar::kind) {
                    Some(Tag::Null) => "",
                    Some(Tag::Str | Tag::Timestamp) => value.text(),
                    _ => return Err(wrong("a string").help("put it in quotes; the API server would refuse it")),
                };
                let bytes = if secret && field == "data" {
                    decode_base64(text).ok_or_else(|| wrong("base64"))?
                } else {
                    text.into()
                };
                // A patch gives a value its own place, and leaves the key where it was.
                variables.set(&name.clone().at(value.mark().or(name.mark.as_ref())), &bytes, &source, secrecy)?;
            }
        }
        Ok(variables)
    }

    pub fn all_secret(mut self) -> Self {
        for variable in self.known.values_mut().filter(|variable| !placeholder::is_whole(&variable.value)) {
            variable.secrecy = Secrecy::Secret;
        }
        self
    }

    pub fn extend(&mut self, later: Variables) {
        if !later.unknown_sources.is_empty() {
            self.doubt_all();
            self.unknown_sources.extend(later.unknown_sources);
        }
        for (name, variable) in later.known {
            self.insert(name, variable);
        }
        self.doubtful.extend(later.doubtful);
        self.unseen_entries.extend(later.unseen_entries);
    }

    /// The names whose values differ between the two, or that only one has.
    pub fn differences<'a>(&'a self, other: &'a Variables) -> Vec<&'a str> {
        let differs = |name: &&Text| {
            self.get(name).map(|variable| &variable.value) != other.get(name).map(|variable| &variable.value)
        };
        let mut names: Vec<&str> =
            self.known.keys().chain(other.known.keys()).filter(differs).map(Text::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
