//! Completion by Cobra's protocol, which kubectl and flux both use for their plugins: lines of
//! `value<TAB>description`, and then a directive for the shell.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use clap::{Arg, ValueHint};

use super::args::{command_position, flag_awaiting_value};
use crate::cluster::{self, Cluster, ConnectionFlags, read_kubeconfig};
use crate::flux::Index;
use crate::report::escape_controls;
use crate::source::Loader;

/// A shell that waits longer than this for a cluster feels broken.
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
enum Directive {
    Files = 0,
    NoFiles = 4,
    Folders = 16,
}

type Candidates = Vec<(String, String)>;

/// `words` are the arguments so far; the last is the one being typed, and may be empty.
pub async fn complete(definition: &clap::Command, words: &[String]) -> String {
    let (partial, before) = words.split_last().map_or(("", words), |(partial, before)| (partial.as_str(), before));
    let named = command_position(definition, before).and_then(|position| definition.find_subcommand(&before[position]));
    let command = named.or_else(|| definition.find_subcommand("watch")).unwrap_or(definition);
    let joined = partial.strip_prefix("--").and_then(|flag| flag.split_once('='));
    let joined = joined
        .and_then(|(long, value)| Some((command.get_arguments().find(|flag| flag.get_long() == Some(long))?, value)));
    let awaited = before.last().and_then(|word| flag_awaiting_value(command, word)).map(|flag| (flag, partial));
    let help = |text: Option<&clap::builder::StyledStr>| text.map(ToString::to_string).unwrap_or_default();

    let (prefix, (mut candidates, directive)) = match (joined.or(awaited), command.get_positionals().next()) {
        (Some((flag, prefix)), _) => (prefix, values(flag, before).await),
        _ if partial.starts_with('-') => {
            let flags = command
                .get_arguments()
                .filter(|flag| !flag.is_hide_set())
                .filter_map(|flag| Some((format!("--{}", flag.get_long()?), help(flag.get_help()))));
            (partial, (flags.collect(), Directive::NoFiles))
        }
        _ if named.is_none() && definition.get_subcommands().any(|command| command.get_name().starts_with(partial)) => {
            (
                partial,
                (
                    definition
                        .get_subcommands()
                        .map(|command| (command.get_name().to_owned(), help(command.get_about())))
                        .collect(),
                    Directive::NoFiles,
                ),
            )
        }
        (_, Some(positional)) => (partial, values(positional, before).await),
        (_, None) => (partial, (Vec::new(), Directive::NoFiles)),
    };
    candidates.retain(|(value, _)| value.starts_with(prefix));
    candidates.sort();
    candidates.dedup_by(|a, b| a.0 == b.0);
    let line = |(value, help): &(String, String)| {
        if help.is_empty() {
            format!("{}\n", escape_controls(value))
        } else {
            format!("{}\t{}\n", escape_controls(value), escape_controls(help))
        }
    };
    candidates.iter().map(line).chain([format!(":{}\n", directive as u8)]).collect()
}

/// The value that a flag has among the words so far.
fn given(words: &[String], flag: &str) -> Option<String> {
    let separate = words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| pair[1].clone());
    separate
        .or_else(|| words.iter().rev().find_map(|word| Some(word.strip_prefix(flag)?.strip_prefix('=')?.to_owned())))
}

async fn values(flag: &Arg, words: &[String]) -> (Candidates, Directive) {
    let connection = ConnectionFlags {
        kubeconfig: given(words, "--kubeconfig").map(PathBuf::from),
        context: given(words, "--context"),
        ..ConnectionFlags::default()
    };
    let kubeconfig = || read_kubeconfig(connection.kubeconfig.as_deref()).unwrap_or_default();
    let names: Vec<String> = match (flag.get_id().as_str(), flag.get_value_hint()) {
        ("context", _) => kubeconfig().contexts.into_iter().map(|context| context.name).collect(),
        ("cluster", _) => kubeconfig().clusters.into_iter().map(|cluster| cluster.name).collect(),
        ("user", _) => kubeconfig().auth_infos.into_iter().map(|user| user.name).collect(),
        ("namespace" | "inventory_namespace", _) => from_cluster(&connection, cluster::namespace_names).await,
        ("kustomization", _) => {
            let index = Index::beside(&Loader::of_disk().tracker);
            let repository = index.real_path(Path::new(".")).map(|here| index.repository(&index.root_of(&here)));
            let declared = repository.iter().flat_map(|found| &found.declared).map(|spec| spec.name.to_string());
            declared.chain(from_cluster(&connection, cluster::kustomization_names).await).collect()
        }
        ("output", _) if flag.get_possible_values().is_empty() => vec!["json".into(), "yaml".into()],
        (_, ValueHint::DirPath) => return (Vec::new(), Directive::Folders),
        (_, ValueHint::FilePath) => return (Vec::new(), Directive::Files),
        _ => flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect(),
    };
    (names.into_iter().map(|name| (name, String::new())).collect(), Directive::NoFiles)
}

/// Whatever goes wrong, there is just nothing to offer.
async fn from_cluster<E>(
    connection: &ConnectionFlags,
    names: impl AsyncFn(&Cluster) -> Result<Vec<String>, E>,
) -> Vec<String> {
    let ask = async { names(&Cluster::connect(connection, Rc::new(drop)).await.ok()?).await.ok() };
    tokio::time::timeout(CLUSTER_TIMEOUT, ask).await.ok().flatten().unwrap_or_default()
}
