//! kustomize's ways of writing a folder of a Git repository.

use std::path::Path;
use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::path::clean;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(27);

#[derive(Debug, PartialEq)]
pub struct RepoUrl {
    /// What `git` is given.
    pub repository: String,
    /// The folder within it.
    pub path: String,
    /// Empty for the default branch.
    pub reference: String,
    pub submodules: bool,
    pub timeout: Duration,
    /// Whether the address shows where the repository's name ends.
    has_marker: bool,
}

fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

impl RepoUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let (host, rest) = split_host(strip_prefix_any_case(address, "git::").unwrap_or(address))?;
        let marked = split_at_marker(rest);
        let (name, path) = match marked {
            Some(parts) => parts,
            None if host == "file://" => (rest, ""),
            // With no marker, a repository is an owner and a name.
            None => split_at_next_slash(rest, rest.find('/')? + 1),
        };
        let path = path.strip_prefix('/').unwrap_or(path);
        if name.is_empty() || clean(Path::new(path)).starts_with("..") {
            return None;
        }
        let is_false = |text: String| matches!(&*text, "0" | "f" | "F" | "false" | "False" | "FALSE");
        Some(Self {
            repository: host + name,
            path: path.to_owned(),
            reference: parameter(query, "ref").or_else(|| parameter(query, "version")).unwrap_or_default(),
            submodules: !parameter(query, "submodules").is_some_and(is_false),
            timeout: parameter(query, "timeout").and_then(|text| timeout(&text)).unwrap_or(DEFAULT_TIMEOUT),
            has_marker: marked.is_some(),
        })
    }

    /// Whether the address cannot be that of a plain file.
    pub fn is_certain(&self) -> bool {
        let names_file = [".yaml", ".yml", ".json"].iter().any(|ending| self.path.ends_with(ending));
        !names_file && (self.has_marker || !self.reference.is_empty())
    }
}

impl std::fmt::Display for RepoUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&without_credentials(&self.repository))?;
        if self.reference.is_empty() { Ok(()) } else { write!(f, " at {}", self.reference) }
    }
}

/// Everything up to the repository's name, in the form that `git` takes, and the rest.
fn split_host(address: &str) -> Option<(String, &str)> {
    let schemes = ["ssh://", "https://", "http://", "file://"];
    let (scheme, rest) = schemes
        .iter()
        .find_map(|scheme| Some((*scheme, strip_prefix_any_case(address, scheme)?)))
        .unwrap_or(("", address));
    if scheme == "file://" {
        return Some((scheme.to_owned(), rest));
    }
    let (user, rest) = split_user(rest);
    let is_github = ["github.com/", "github.com:"].iter().any(|host| strip_prefix_any_case(rest, host).is_some());
    if scheme.is_empty() && user.is_empty() && !is_github {
        return None;
    }
    // Without a scheme the form is that of scp, where a colon ends the host.
    let ends_host = |c: char| c == '/' || (c == ':' && scheme.is_empty());
    let (host, rest) = rest.split_at(rest.find(ends_host)? + 1);
    let host = if !is_github {
        format!("{scheme}{user}{host}")
    } else if scheme == "ssh://" || !user.is_empty() {
        format!("{user}github.com:")
    } else {
        "https://github.com/".to_owned()
    };
    Some((host, rest))
}

/// The user with its `@`, which is empty if there is none, and the rest.
fn split_user(text: &str) -> (&str, &str) {
    let Some((name, _)) = text.split_once('@') else { return ("", text) };
    let is_user = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_user { text.split_at(name.len() + 1) } else { ("", text) }
}

/// The repository's name and the path in it, where `_git/`, `//` or `.git` tells them apart.
fn split_at_marker(text: &str) -> Option<(&str, &str)> {
    if let Some(index) = text.find("_git/") {
        return Some(split_at_next_slash(text, index + "_git/".len()));
    }
    if let Some(parts) = text.split_once("//") {
        return Some(parts);
    }
    Some(text.split_at(text.find(".git")? + ".git".len()))
}

fn split_at_next_slash(text: &str, from: usize) -> (&str, &str) {
    text.split_at(text[from..].find('/').map_or(text.len(), |index| from + index))
}

/// The value of a query's parameter, unless that is empty.
fn parameter(query: &str, name: &str) -> Option<String> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    if value.is_empty() {
        return None;
    }
    Some(percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy().into_owned())
}

/// Seconds, or a duration as Go writes it. Zero stands for the default.
fn timeout(text: &str) -> Option<Duration> {
    let timeout = match text.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => text.parse::<jiff::SignedDuration>().ok()?.try_into().ok()?,
    };
    (!timeout.is_zero()).then_some(timeout)
}

/// A URL fit for a message: without the user, the password and the query, which may hold a token.
pub(super) fn without_credentials(url: &str) -> String {
    let url = url.split('?').next().unwrap_or_default();
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split('/').next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_documented_forms() {
        for (text, repository, path, reference) in [
            ("https://example.com/org/repo//a/b?ref=v1", "https://example.com/org/repo", "a/b", "v1"),
            ("https://example.com/org/repo/a/b?version=v2", "https://example.com/org/repo", "a/b", "v2"),
            ("https://example.com/deep/org/repo.git/a", "https://example.com/deep/org/repo.git", "a", ""),
            ("https://example.com/org/project/_git/repo/a", "https://example.com/org/project/_git/repo", "a", ""),
            ("git::https://example.com/org/repo", "https://example.com/org/repo", "", ""),
            ("github.com/org/repo/a?ref=feature%2Fx", "https://github.com/org/repo", "a", "feature/x"),
            ("ssh://git@github.com/org/repo/a", "git@github.com:org/repo", "a", ""),
            ("git@example.com:org/repo.git/a", "git@example.com:org/repo.git", "a", ""),
            ("ssh://git@example.com:2222/org/repo//a", "ssh://git@example.com:2222/org/repo", "a", ""),
            ("file:///srv/repo//a", "file:///srv/repo", "a", ""),
            ("file:///srv/repo", "file:///srv/repo", "", ""),
        ] {
            let url = RepoUrl::parse(text).unwrap();
            assert_eq!((&*url.repository, &*url.path, &*url.reference), (repository, path, reference), "{text}");
        }
    }

    #[test]
    fn leaves_local_paths_and_escapes_alone() {
        for text in [
            "../base",
            "example.com/org/repo",
            "/srv/repo.git",
            "https://example.com/one",
            "file:///repo//../x",
            "-u@x:y/z",
        ] {
            assert_eq!(RepoUrl::parse(text), None, "{text}");
        }
    }

    #[test]
    fn messages_leave_out_credentials() {
        assert_eq!(without_credentials("https://me:token@example.com/a@b?key=1"), "https://example.com/a@b");
    }
}
