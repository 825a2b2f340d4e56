//! Where the lines of a text start, and which are in a Secret, in a patch for one, or under `secretGenerator`.
//!
//! This reads text and not nodes, because the file may be the one that does not parse.

pub struct Lines {
    starts: Vec<usize>,
    may_be_secret: Vec<bool>,
}

pub struct Line {
    /// From 1.
    pub number: usize,
    pub start: usize,
    pub may_be_secret: bool,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let lines = Vec::from_iter(text.split('\n'));
        Self {
            starts,
            may_be_secret: lines.chunk_by(|_, next| !next.starts_with("---")).flat_map(judge_document).collect(),
        }
    }

    pub fn at(&self, offset: usize) -> Line {
        let number = self.starts.partition_point(|start| *start <= offset);
        Line { number, start: self.starts[number - 1], may_be_secret: self.may_be_secret[number - 1] }
    }
}

fn judge_document(lines: &[&str]) -> Vec<bool> {
    let headings = || lines.iter().filter(|line| is_top_level(line));
    let is_secret = headings().any(|line| declares_secret(line));
    let has_other_kind = headings().any(|line| line.starts_with("kind:") && !declares_secret(line));
    let mut verdicts = Vec::with_capacity(lines.len());
    for section in lines.chunk_by(|_, next| !is_top_level(next)) {
        if !is_top_level(section[0]) {
            // JSON, or an indented document: there are no sections to tell apart.
            verdicts.resize(section.len(), lines.iter().any(|line| mentions_secret(line)));
            continue;
        }
        // Data of unknown kind may be a Secret's, half typed.
        let is_data = section[0].starts_with("data") && !has_other_kind;
        let may_be_secret = is_secret || is_data || section.iter().any(|line| mentions_secret(line));
        let is_identity = |line: &str| line.starts_with("apiVersion:") || line.starts_with("kind:");
        verdicts.extend(section.iter().map(|line| may_be_secret && !is_identity(line)));
    }
    verdicts
}

fn is_top_level(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphabetic() || c == '"' || c == '\'')
}

fn declares_secret(line: &str) -> bool {
    let words = || line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words().any(|word| word == "stringData")
        || words().zip(words().skip(1)).any(|pair| matches!(pair, ("kind", "Secret" | "SecretGenerator")))
}

fn mentions_secret(line: &str) -> bool {
    declares_secret(line) || line.to_ascii_lowercase().contains("secretgenerator")
}
