//! The CEL expressions by which a Flux Kustomization says what is ready.

use std::sync::{Arc, OnceLock};

use cel::parser::Parser;
use serde_json::Value;

use crate::diagnostic::{Result, problem};
use crate::yaml::{Node, Text};

#[derive(Clone)]
pub struct Condition {
    pub text: Text,
    /// Made at its first use, since the parser is slow. `None` if it is not valid.
    parsed: Arc<OnceLock<Option<cel::IdedExpr>>>,
}

/// An entry of `healthCheckExprs`.
#[derive(Clone)]
pub struct HealthRule {
    pub group: Text,
    pub kind: Text,
    pub in_progress: Option<Condition>,
    pub failed: Option<Condition>,
    pub current: Option<Condition>,
}

impl Condition {
    /// The one in this field of an entry, if it has any.
    pub fn in_field(entry: &Node, field: &str) -> Option<Self> {
        let text = entry.text_at(&[field]).trim();
        (!text.is_empty()).then(|| Self { text: text.into(), parsed: Arc::default() })
    }

    /// Each field of the object `variables` is one.
    pub fn holds_for(&self, variables: &Value) -> Result<bool> {
        let fails = |cause: &dyn std::fmt::Display| problem!("`{}` cannot be evaluated: {cause}", self.text);
        let parsed = self.parsed.get_or_init(|| Parser::new().enable_optional_syntax(true).parse(&self.text).ok());
        let expression = parsed.as_ref().ok_or_else(|| fails(&"it is not valid CEL"))?;
        let mut context = cel::Context::default();
        for (name, value) in variables.as_object().into_iter().flatten() {
            context.add_variable_from_value(name.as_str(), as_cel(value));
        }
        match context.resolve(expression) {
            Ok(cel::Value::Bool(holds)) => Ok(holds),
            Ok(_) => Err(fails(&"its result is not true or false")),
            Err(error @ (cel::ExecutionError::NoSuchKey(_) | cel::ExecutionError::UndeclaredReference(_))) => {
                Err(fails(&error))
            }
            // The other errors quote values of the object.
            Err(_) => Err(fails(&"a value has another type than it expects")),
        }
    }
}

/// The crate's own conversion makes unsigned numbers, which cannot be added to a literal.
fn as_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(as_cel)).into(),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| (name.clone(), as_cel(value)));
            fields.collect::<std::collections::HashMap<_, _>>().into()
        }
    }
}

impl HealthRule {
    pub fn read(entry: &Node) -> Self {
        let group = entry.text_at(&["apiVersion"]).rsplit_once('/').map_or("", |(group, _)| group);
        Self {
            group: group.into(),
            kind: entry.text_at(&["kind"]).into(),
            in_progress: Condition::in_field(entry, "inProgress"),
            failed: Condition::in_field(entry, "failed"),
            current: Condition::in_field(entry, "current"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_forms_in_fluxs_manual_are_understood() {
        let object = json!({"metadata": {"generation": 2}, "status": {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}});
        for (text, expected) in [
            (
                "status.conditions.filter(e, e.type == 'Ready').all(e, e.observedGeneration == metadata.generation && e.status == 'True')",
                Some(true),
            ),
            ("status.conditions.exists(e, e.type == 'Failed')", Some(false)),
            ("has(status.phase) && status.phase == 'Up'", Some(false)),
            ("status.?phase.orValue('none') == 'none'", Some(true)),
            ("metadata.generation + 1 == 3", Some(true)),
            ("status.phase == 'Up'", None),
            ("metadata.generation", None),
            ("status.(", None),
        ] {
            let condition =
                Condition::in_field(&Node::from_iter([("current", Node::string(text))]), "current").unwrap();
            assert_eq!(condition.holds_for(&object).ok(), expected, "{text}");
        }
    }
}
