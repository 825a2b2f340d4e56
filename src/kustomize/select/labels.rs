//! Kubernetes label selectors, such as `tier=web,env in (dev,test),!legacy`.

use crate::diagnostic::{Result, problem};
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelSelector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq)]
struct Requirement {
    key: String,
    test: Test,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Present,
    Absent,
    In(Vec<String>),
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
}

const SYMBOLS: [char; 7] = ['=', '!', '(', ')', ',', '>', '<'];

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches(SPACES);
    while !rest.is_empty() {
        let length = if rest.starts_with("==") || rest.starts_with("!=") {
            2
        } else if rest.starts_with(SYMBOLS) {
            1
        } else {
            rest.find(|c| SYMBOLS.contains(&c) || SPACES.contains(&c)).unwrap_or(rest.len())
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start_matches(SPACES);
    }
    tokens
}

/// Cuts at each comma that is not between parentheses.
fn split_requirements<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut in_list = false;
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "(" => in_list = true,
            ")" => in_list = false,
            "," if !in_list => {
                parts.push(&tokens[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    parts.push(&tokens[start..]);
    parts
}

fn is_value(text: &str) -> bool {
    if text.is_empty() {
        return true;
    }
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|c| is_alphanumeric(c) || "-_.".contains(c))
}

/// A name, perhaps after a DNS subdomain and a slash.
fn is_key(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_value(name);
    match text.split_once('/') {
        Some((prefix, name)) => prefix.len() <= 253 && prefix.split('.').all(is_dns_label) && is_name(name),
        None => is_name(text),
    }
}

fn is_dns_label(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
}

impl LabelSelector {
    pub fn parse(text: &str) -> Result<Self> {
        let tokens = tokens(text);
        if tokens.is_empty() {
            return Ok(Self::default());
        }
        let mut requirements = Vec::new();
        for part in split_requirements(&tokens) {
            let Some(requirement) = requirement(part) else {
                return Err(problem!("{text:?} is not a valid selector")
                    .help("write key, !key, key=value, key!=value or key in (a,b), joined by commas"));
            };
            requirements.push(requirement);
        }
        Ok(Self(requirements))
    }

    /// Whether it asks for nothing, and so matches every object.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A key that must have one of some values, if there is one.
    pub fn required_values(&self) -> Option<(&str, &[String])> {
        self.0.iter().find_map(|Requirement { key, test }| match test {
            Test::In(values) => Some((key.as_str(), values.as_slice())),
            _ => None,
        })
    }

    /// `labels` is a mapping, or anything else for none.
    pub fn matches(&self, labels: Option<&Node>) -> bool {
        self.0.iter().all(|Requirement { key, test }| {
            let value = labels.and_then(|labels| labels.get(key)).map(Node::text);
            let among = |values: &[String]| values.iter().any(|known| Some(known.as_str()) == value);
            let number = || value.and_then(|value| value.parse::<i64>().ok());
            match test {
                Test::Present => value.is_some(),
                Test::Absent => value.is_none(),
                Test::In(values) => among(values),
                Test::NotIn(values) => !among(values),
                Test::Above(bound) => number().is_some_and(|number| number > *bound),
                Test::Below(bound) => number().is_some_and(|number| number < *bound),
            }
        })
    }
}

fn requirement(tokens: &[&str]) -> Option<Requirement> {
    let value = |tokens: &[&str]| match tokens {
        [] => Some(String::new()),
        [value] if is_value(value) => Some((*value).to_owned()),
        _ => None,
    };
    let list = |tokens: &[&str]| tokens.split(|token| *token == ",").map(value).collect::<Option<Vec<_>>>();
    let (key, test) = match tokens {
        [key] => (key, Test::Present),
        ["!", key] => (key, Test::Absent),
        [key, "=" | "==", rest @ ..] => (key, Test::In(vec![value(rest)?])),
        [key, "!=", rest @ ..] => (key, Test::NotIn(vec![value(rest)?])),
        [key, "in", "(", rest @ .., ")"] => (key, Test::In(list(rest)?)),
        [key, "notin", "(", rest @ .., ")"] => (key, Test::NotIn(list(rest)?)),
        [key, ">", rest @ ..] => (key, Test::Above(value(rest)?.parse().ok()?)),
        [key, "<", rest @ ..] => (key, Test::Below(value(rest)?.parse().ok()?)),
        _ => return None,
    };
    if !is_key(key) {
        return None;
    }
    Some(Requirement { key: (*key).to_owned(), test })
}
