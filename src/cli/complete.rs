//! Completion by Cobra's protocol, which kubectl and flux both use for their plugins: lines of
//! `value<TAB>description`, and then a directive for the shell.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use clap::builder::StyledStr;
use clap::{Arg, ValueHint};

use super::blame;
use super::config::Config;
use super::definition::{KUBECTL_NAME, command_position, definition, first_word, flag_awaiting_value, parse};
use crate::cluster::{self, Cluster, ConnectionFlags, read_kubeconfig};
use crate::flux::Index;
use crate::report::escape_controls;
use crate::source::Record;

/// A shell that waits longer than this for a cluster feels broken.
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(2);
const RENDER_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
enum Directive {
    Files = 0,
    NoFiles = 4,
    Folders = 16,
}

struct Offer {
    /// Each value with its description, which may be empty.
    candidates: BTreeMap<String, String>,
    directive: Directive,
}

/// A script for the program under its own name.
pub fn script(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(KUBECTL_NAME), KUBECTL_NAME, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// `words` are the arguments so far; the last is the one being typed, and may be empty.
pub async fn complete(definition: &clap::Command, words: &[OsString]) -> String {
    let mut before: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let partial = before.pop().unwrap_or_default();
    let named =
        command_position(definition, &before).and_then(|position| definition.find_subcommand(&before[position]));
    let command = named.or_else(|| definition.find_subcommand("watch")).unwrap_or(definition);

    if let Some((long, value)) = partial.strip_prefix("--").and_then(|flag| flag.split_once('='))
        && let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(long))
    {
        return values(flag, &before).await.matching(value);
    }
    let may_be_command = definition.get_subcommands().any(|command| command.get_name().starts_with(&partial));
    let offer = if let Some(flag) = before.last().and_then(|word| flag_awaiting_value(command, word)) {
        values(flag, &before).await
    } else if partial.starts_with('-') {
        let flags = command.get_arguments().filter(|flag| !flag.is_hide_set());
        Offer::described(flags.filter_map(|flag| Some((format!("--{}", flag.get_long()?), flag.get_help()))))
    } else if named.is_none() && may_be_command {
        // A shell offers folders by itself only when it is given no other choice.
        let commands = definition.get_subcommands().map(|command| (command.get_name().to_owned(), command.get_about()));
        Offer::described(commands.chain(folders_here().into_iter().map(|folder| (folder, None))))
    } else if command.get_name() == "blame" && !names_an_object(definition, &before) {
        Offer::described(objects(&partial).await.into_iter().map(|name| (name, None)))
    } else if let Some(positional) = command.get_positionals().last() {
        values(positional, &before).await
    } else {
        Offer::only(Directive::NoFiles)
    };
    offer.matching(&partial)
}

impl Offer {
    fn only(directive: Directive) -> Self {
        Self { candidates: BTreeMap::new(), directive }
    }

    fn described<'a>(values: impl Iterator<Item = (String, Option<&'a StyledStr>)>) -> Self {
        let candidates = values.map(|(value, help)| (value, help.map(ToString::to_string).unwrap_or_default()));
        Self { candidates: candidates.collect(), directive: Directive::NoFiles }
    }

    fn matching(&self, prefix: &str) -> String {
        let mut lines = String::new();
        for (value, description) in self.candidates.iter().filter(|(value, _)| value.starts_with(prefix)) {
            lines += &escape_controls(value);
            if !description.is_empty() {
                lines += &format!("\t{}", escape_controls(description));
            }
            lines.push('\n');
        }
        format!("{lines}:{}\n", self.directive as u8)
    }
}

/// The value that a flag has among the words so far.
fn given(words: &[String], flag: &str) -> Option<String> {
    let separate = words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
    let joined = || words.iter().rev().find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
    separate.or_else(joined).map(str::to_owned)
}

async fn values(flag: &Arg, words: &[String]) -> Offer {
    let connection = ConnectionFlags {
        kubeconfig: given(words, "--kubeconfig").map(PathBuf::from),
        context: given(words, "--context"),
        ..ConnectionFlags::default()
    };
    let kubeconfig = || read_kubeconfig(connection.kubeconfig.as_deref()).unwrap_or_default();
    let names: Vec<String> = match (flag.get_id().as_str(), flag.get_value_hint()) {
        ("context", _) => kubeconfig().contexts.into_iter().map(|context| context.name).collect(),
        ("cluster", _) => kubeconfig().clusters.into_iter().map(|cluster| cluster.name).collect(),
        ("user", _) => kubeconfig().users.into_iter().map(|user| user.name).collect(),
        ("namespace" | "inventory_namespace" | "target_namespace", _) => {
            from_cluster(&connection, cluster::namespace_names).await
        }
        ("kustomization", _) => {
            [declared_kustomizations(), from_cluster(&connection, cluster::kustomization_names).await].concat()
        }
        ("output", _) if flag.get_possible_values().is_empty() => vec!["json".into(), "yaml".into()],
        (_, ValueHint::DirPath) => return Offer::only(Directive::Folders),
        (_, ValueHint::FilePath) => return Offer::only(Directive::Files),
        _ => flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect(),
    };
    Offer::described(names.into_iter().map(|name| (name, None)))
}

fn names_an_object(definition: &clap::Command, words: &[String]) -> bool {
    command_position(definition, words).is_some_and(|position| first_word(definition, &words[position + 1..]).is_some())
}

/// Those under the working folder. Nothing is fetched or run for them.
async fn objects(partial: &str) -> Vec<String> {
    let arguments = ["blame", "kind/name", "--offline"].map(OsString::from).to_vec();
    let Ok(command) = parse(&mut definition(KUBECTL_NAME), arguments) else { return Vec::new() };
    let Ok(Config::Blame(source, _)) = Config::resolve(command) else { return Vec::new() };
    let report = super::plain_report();
    tokio::time::timeout(RENDER_TIMEOUT, blame::completions(&source, partial, &report)).await.unwrap_or_default()
}

fn folders_here() -> Vec<String> {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| !name.starts_with('.')).map(|name| name + "/").collect()
}

fn declared_kustomizations() -> Vec<String> {
    let index = Index::new(Record::of_disk());
    let Some(here) = index.real_path(Path::new(".")) else { return Vec::new() };
    index.repository(&index.root_of(&here)).declared.iter().map(|spec| spec.name.to_string()).collect()
}

/// Whatever goes wrong, there is just nothing to offer.
async fn from_cluster(
    connection: &ConnectionFlags,
    names: impl AsyncFn(&Cluster) -> cluster::Result<Vec<String>>,
) -> Vec<String> {
    let ask = async { names(&Cluster::connect(connection, Rc::new(drop)).await?).await };
    match tokio::time::timeout(CLUSTER_TIMEOUT, ask).await {
        Ok(Ok(names)) => names,
        _ => Vec::new(),
    }
}
