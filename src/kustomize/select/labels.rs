//! Kubernetes label selectors, such as `tier=web,env in (dev,test),!legacy`.

use crate::diagnostic::{Result, problem};
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelSelector(Vec<(String, Test)>);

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

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        let length = match rest.find(|c| SYMBOLS.contains(&c) || matches!(c, ' ' | '\t' | '\r' | '\n')) {
            Some(0) if rest.starts_with("==") || rest.starts_with("!=") => 2,
            Some(0) => 1,
            end => end.unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        (!token.is_empty()).then_some(token)
    })
}

fn is_value(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.is_empty()
        || text.len() <= 63
            && text.starts_with(is_edge)
            && text.ends_with(is_edge)
            && text.chars().all(|c| is_edge(c) || "-_.".contains(c))
}

fn is_key(text: &str) -> bool {
    let is_host_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with('-')
            && !part.ends_with('-')
            && part.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
    };
    let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
    prefix.len() <= 253 && prefix.split('.').all(is_host_part) && !name.is_empty() && is_value(name)
}

impl LabelSelector {
    pub fn parse(text: &str) -> Result<Self> {
        let tokens: Vec<&str> = tokens(text).collect();
        let mut in_list = false;
        let parts = tokens.split(|token| {
            in_list = *token == "(" || in_list && *token != ")";
            *token == "," && !in_list
        });
        let requirements: Option<Vec<_>> = parts.filter(|_| !tokens.is_empty()).map(requirement).collect();
        let error = || {
            problem!("{text:?} is not a valid selector")
                .help("write key, !key, key=value, key!=value or key in (a,b), joined by commas")
        };
        requirements.map(Self).ok_or_else(error)
    }

    /// `labels` is a mapping, or anything else for none.
    pub fn matches(&self, labels: Option<&Node>) -> bool {
        self.0.iter().all(|(key, test)| {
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

fn requirement(tokens: &[&str]) -> Option<(String, Test)> {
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
    is_key(key).then(|| ((*key).to_owned(), test))
}
