//! The way to a field, written as the API server does: `spec.containers[name="web"].image`.

use crate::yaml::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// The item of a list that has these values.
    Item(Vec<ItemKey>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    pub field: Text,
    pub value: Text,
}

impl FieldPath {
    /// Also takes kustomize's `containers.[name=web].image` and `containers.0`, and a JSON pointer.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if let Some(pointer) = text.strip_prefix('/') {
            let key = |part: &str| Step::Key(part.replace("~1", "/").replace("~0", "~").into());
            return Ok(Self(pointer.split('/').map(key).collect()));
        }
        let mut steps = Vec::new();
        let mut rest = text.trim_start_matches('.');
        while !rest.is_empty() {
            let length = if let Some(inside) = rest.strip_prefix('[') {
                let end = first_unquoted(inside, ']').ok_or("a [ is not closed")?;
                steps.push(Step::in_brackets(&inside[..end]));
                end + 2
            } else {
                let end = rest.find(['.', '[']).unwrap_or(rest.len());
                steps.push(Step::Key(rest[..end].trim_end_matches('\\').into()));
                end
            };
            rest = rest[length..].trim_start_matches('.');
        }
        if steps.is_empty() { Err("expected a path such as spec.replicas") } else { Ok(Self(steps)) }
    }

    /// Whether it is the field that these keys lead to, or is inside that.
    pub fn starts_with(&self, keys: &[&str]) -> bool {
        keys.len() <= self.0.len() && keys.iter().zip(&self.0).all(|(key, step)| *step == Step::Key((*key).into()))
    }
}

impl Step {
    fn in_brackets(mut inside: &str) -> Self {
        if let Ok(index) = inside.parse() {
            return Self::Index(index);
        }
        let mut keys = Vec::new();
        while let Some(equals) = first_unquoted(inside, '=') {
            let end = first_unquoted(&inside[equals..], ',').map_or(inside.len(), |comma| equals + comma);
            keys.push(ItemKey { field: inside[..equals].into(), value: unquoted(&inside[equals + 1..end]) });
            inside = inside.get(end + 1..).unwrap_or_default();
        }
        if keys.is_empty() { Self::Key(unquoted(inside)) } else { Self::Item(keys) }
    }
}

fn first_unquoted(text: &str, wanted: char) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (offset, c) in text.char_indices() {
        if c == wanted && !is_quoted {
            return Some(offset);
        }
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

fn unquoted(text: &str) -> Text {
    serde_json::from_str(text).unwrap_or_else(|_| text.trim_matches('\'').into())
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl std::fmt::Display for FieldPath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let is_word = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        for (depth, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if !is_word(key) => write!(f, "[{}]", quoted(key))?,
                Step::Key(key) if depth == 0 => write!(f, "{key}")?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Item(keys) => {
                    let pair = |ItemKey { field, value }: &ItemKey| match value.parse::<u32>() {
                        Ok(_) => format!("{field}={value}"),
                        Err(_) => format!("{field}={}", quoted(value)),
                    };
                    write!(f, "[{}]", Vec::from_iter(keys.iter().map(pair)).join(","))?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_read_and_the_printed_one_reads_back() {
        for (written, printed) in [
            (".spec.replicas", "spec.replicas"),
            ("spec.containers.[name=web].image", r#"spec.containers[name="web"].image"#),
            ("ports[port=53,protocol='UDP']", r#"ports[port=53,protocol="UDP"]"#),
            ("labels.[app.kubernetes.io/name]", r#"labels["app.kubernetes.io/name"]"#),
            ("/data/a~1b.conf", r#"data["a/b.conf"]"#),
            (r#"data["a=\"]"].args[2]"#, r#"data["a=\"]"].args[2]"#),
        ] {
            let path = FieldPath::parse(written).unwrap();
            assert_eq!(path.to_string(), printed);
            assert_eq!(FieldPath::parse(printed), Ok(path));
        }
        assert!(FieldPath::parse("a[b").is_err() && FieldPath::parse(".").is_err());
    }
}
