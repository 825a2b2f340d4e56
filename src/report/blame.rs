//! The result of `blame`: an object with the origin of each line, or the history of one field.

use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str, style};
use serde_json::{Value, json};

use super::json::{key_fields, merged, origin, value_of};
use super::sanitizer::Sanitizer;
use crate::change::Key;
use crate::diagnostic::{Mark, shown};
use crate::kustomize::Stage;
use crate::review::blame::{History, Line, Setting, UsedVariable};
use crate::yaml;

/// The origins start in one column, which is no further out than this.
const WIDEST_TEXT: usize = 48;

/// An object that has been found, and where.
pub struct Subject {
    pub key: Key,
    pub cluster: Option<PathBuf>,
    pub kustomization: Option<String>,
}

pub enum Answer {
    Lines(Vec<Line>),
    History(History),
}

impl Subject {
    pub fn in_words(&self) -> String {
        let parts = [Some(self.key.to_string()), self.kustomization.clone(), self.cluster.as_deref().map(shown)];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }

    pub fn fields(&self) -> Value {
        let place = json!({"cluster": self.cluster.as_deref().map(shown), "kustomization": self.kustomization});
        merged(key_fields(&self.key), place)
    }
}

/// For JSON, and for people.
fn names_of(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Manifest => ("manifest", "manifest"),
        Stage::Generator => ("generator", "generator"),
        Stage::Chart => ("chart", "chart"),
        Stage::Release => ("helmRelease", "HelmRelease"),
        Stage::Patch => ("patch", "patch"),
        Stage::FluxPatch => ("fluxPatch", "Flux patch"),
        Stage::Namespace => ("namespace", "namespace"),
        Stage::NamePrefix => ("namePrefix", "namePrefix"),
        Stage::NameSuffix => ("nameSuffix", "nameSuffix"),
        Stage::Labels => ("labels", "labels"),
        Stage::Annotations => ("annotations", "annotations"),
        Stage::Replicas => ("replicas", "replicas"),
        Stage::Images => ("images", "images"),
        Stage::Replacement => ("replacement", "replacement"),
        Stage::Transformer => ("transformer", "transformer"),
        Stage::Hash => ("hash", "suffix from its content"),
        Stage::Reference => ("reference", "follows the object's name"),
        Stage::Var => ("var", "filled in by `vars`"),
        Stage::Printing => ("buildMetadata", "buildMetadata"),
        Stage::Decryption => ("decryption", "encrypted with sops"),
        Stage::Substitution => ("substitution", "substitution"),
        Stage::CommonMetadata => ("commonMetadata", "commonMetadata"),
        Stage::Checksum => ("checksum", "`--roll-unhashed`"),
    }
}

fn place(mark: &Mark) -> String {
    let place = mark.place();
    format!("{}:{}", shown(&place.path), place.line)
}

fn variable(UsedVariable { name, source, place: mark, is_in_doubt, is_optional }: &UsedVariable) -> String {
    let doubt = if *is_in_doubt { ", unless the cluster overrides it" } else { "" };
    match (source, mark) {
        (_, Some(mark)) => format!("{name} from {}{doubt}", place(mark)),
        (Some(source), None) => format!("{name} from {source}{doubt}"),
        (None, None) if *is_in_doubt => format!("{name}, which only the cluster may have"),
        (None, None) if *is_optional => format!("the default for {name}"),
        (None, None) => format!("{name} is not set"),
    }
}

fn step(setting: &Setting) -> String {
    let variables = Vec::from_iter(setting.variables.iter().map(variable)).join("; ");
    let stage = if setting.is_inherited { "Flux patch from a parent" } else { names_of(setting.stage).1 };
    let what = match &setting.via {
        Some(via) => format!("{stage} at {}", place(via)),
        None if variables.is_empty() => stage.to_owned(),
        None if setting.stage == Stage::Substitution => variables,
        None => format!("{stage}, {variables}"),
    };
    match &setting.place {
        Some(mark) if let Some(template) = &setting.template => format!("{template}, HelmRelease at {}", place(mark)),
        Some(mark) if setting.stage == Stage::Manifest => place(mark),
        Some(mark) => format!("{} {what}", place(mark)),
        None => what,
    }
}

pub fn as_text(subject: &Subject, answer: &Answer, sanitizer: &Sanitizer) -> String {
    let heading = |text: &str| format!("{}\n", style(sanitizer.names_for_terminal(text)).bold());
    match answer {
        Answer::Lines(lines) => heading(&subject.in_words()) + &beside(lines, sanitizer),
        Answer::History(history) => {
            heading(&subject.in_words()) + &heading(&history.field.to_string()) + &in_order(history, sanitizer)
        }
    }
}

fn beside(lines: &[Line], sanitizer: &Sanitizer) -> String {
    let texts = Vec::from_iter(lines.iter().map(|line| sanitizer.for_terminal(&line.text)));
    let widths = texts.iter().map(|text| measure_text_width(text));
    let width = widths.filter(|width| *width <= WIDEST_TEXT).max().unwrap_or(0);
    let mut output = String::new();
    for (line, text) in lines.iter().zip(&texts) {
        let mut steps = Vec::from_iter(line.settings.iter().map(step));
        steps.dedup();
        if steps.is_empty() {
            output += &format!("{text}\n");
            continue;
        }
        let origin = style(format!("│ {}", sanitizer.names_for_terminal(&steps.join(", ")))).dim();
        output += &format!("{} {origin}\n", pad_str(text, width, Alignment::Left, None));
    }
    output
}

fn in_order(history: &History, sanitizer: &Sanitizer) -> String {
    let mut output = String::new();
    for (position, setting) in history.settings.iter().enumerate() {
        output += &format!("{:>2}. {}\n", position + 1, sanitizer.names_for_terminal(&step(setting)));
        let Some(value) = &setting.value else {
            output += &format!("    {}\n", style("(removed)").red());
            continue;
        };
        let text = if value.is_null() { "null".to_owned() } else { yaml::emit_unfolded(value) };
        for line in text.lines() {
            output += &format!("    {}\n", sanitizer.for_terminal(line));
        }
    }
    output
}

fn setting_fields(setting: &Setting) -> Value {
    let variable = |UsedVariable { name, source, place, is_in_doubt, .. }: &UsedVariable| {
        let more = json!({"source": source.as_deref(), "origin": origin(place.as_ref()), "inDoubt": is_in_doubt.then_some(true)});
        merged(json!({"name": name}), more)
    };
    let variables = Vec::from_iter(setting.variables.iter().map(variable));
    let more = json!({
        "origin": origin(setting.place.as_ref()),
        "template": setting.template,
        "via": origin(setting.via.as_ref()),
        "inherited": setting.is_inherited.then_some(true),
        "variables": (!variables.is_empty()).then_some(variables),
    });
    merged(json!({"cause": names_of(setting.stage).0}), more)
}

pub fn as_events(subject: &Subject, answer: &Answer) -> Vec<(&'static str, Value)> {
    let mut events = vec![("match", subject.fields())];
    match answer {
        Answer::Lines(lines) => {
            for Line { text, field, settings } in lines {
                let steps = settings.iter().map(setting_fields).collect::<Value>();
                events.push(("line", json!({"text": text, "field": field.to_string(), "steps": steps})));
            }
        }
        Answer::History(History { field, settings }) => {
            for setting in settings {
                let mut fields = merged(setting_fields(setting), json!({"field": field.to_string()}));
                match &setting.value {
                    Some(value) => fields["value"] = value_of(value),
                    None => fields["removed"] = true.into(),
                }
                events.push(("step", fields));
            }
        }
    }
    events
}
