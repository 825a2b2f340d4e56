//! clap's definition with its examples, and kubectl's way of finding the command among the flags.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::error::ErrorKind;
use clap::{Arg, CommandFactory, FromArgMatches};

use super::args::{Cli, Command, DiffArgs};
use crate::diagnostic::nearest;
use crate::report::escape_controls;

/// The program's file names: as kubectl finds it, as kubectl finds its completion, and as Flux finds it.
pub const KUBECTL_NAME: &str = "kubectl-kustomize_watch";
pub const COMPLETION_NAME: &str = "kubectl_complete-kustomize_watch";
pub const FLUX_NAME: &str = "flux-kustomize-watch";

struct Example {
    command: &'static str,
    arguments: &'static str,
    purpose: &'static str,
}

const fn example(command: &'static str, arguments: &'static str, purpose: &'static str) -> Example {
    Example { command, arguments, purpose }
}

const EXAMPLES: [Example; 21] = [
    example("watch", "apps/shop", "watch a folder, with its Flux Kustomization"),
    example("watch", "apps/shop --suspend", "the same, while Flux is running it"),
    example("watch", "apps/shop --target-namespace me --images-file .images --logs", "your own copy and image"),
    example("watch", "-r clusters/dev", "bring a whole cluster up, and keep it so"),
    example("apply", "apply . --set TAG=1.2 --wait", "apply once, and wait for the rollouts"),
    example("apply", "apply - --inventory site < all.yaml", "apply what another tool rendered"),
    example("build", "build --offline apps/shop", "print what would be applied"),
    example("build", "build -r --no-decrypt clusters/prod", "print a whole cluster, with no keys"),
    example("diff", "diff apps/shop", "compare that with the cluster"),
    example("diff", "diff --base origin/main", "see what your branch does to every cluster"),
    example("vars", "vars apps/shop", "see where each variable comes from"),
    example("check", "check", "check every cluster of the repository"),
    example("check", "check clusters/prod -o github --allow owned-twice", "check one, in a pull request"),
    example("check", "check --fix", "make Flux restart Pods when a variable changes"),
    example("blame", "blame deploy/web clusters/prod", "see which line set each value"),
    example("blame", "blame deploy/web --field spec.replicas", "see all that happened to one field"),
    example("export", "export -r clusters/prod -o ../rendered", "render a cluster for Flux to apply"),
    example("delete", "delete apps/shop", "remove what was created"),
    example("delete", "delete --inventory site", "the same, with no folder"),
    example("status", "status", "see what is in the cluster from all folders"),
    example("release", "release apps/shop", "end the hold that --suspend made"),
];

/// The definition, with help that calls the program `name`.
pub fn definition(name: &str) -> clap::Command {
    let top = Cli::command()
        .bin_name(name.to_owned())
        .override_usage(format!("{name} [COMMAND] [OPTIONS] [DIR]"))
        .after_help(examples_help(name, &Vec::from_iter(&EXAMPLES)));
    top.mut_subcommands(|command| {
        let own: Vec<&Example> = EXAMPLES.iter().filter(|example| example.command == command.get_name()).collect();
        if own.is_empty() { command } else { command.after_help(examples_help(name, &own)) }
    })
}

fn examples_help(name: &str, examples: &[&Example]) -> String {
    let mut help = "Examples:".to_owned();
    for Example { arguments, purpose, .. } in examples {
        help += &format!("\n  # {purpose}\n  {name} {arguments}");
    }
    help
}

pub fn parse(definition: &mut clap::Command, arguments: Vec<OsString>) -> Result<Command, clap::Error> {
    if let Some(mistake) = mistyped_command(definition, &arguments) {
        return Err(definition.error(ErrorKind::InvalidSubcommand, mistake));
    }
    let arguments = std::iter::once(KUBECTL_NAME.into()).chain(with_command_first(definition, arguments));
    let command = Cli::from_arg_matches(&definition.try_get_matches_from_mut(arguments)?)?.command;
    match misuse(&command) {
        Some(misuse) => Err(definition.error(ErrorKind::InvalidValue, misuse)),
        None => Ok(command),
    }
}

/// What is wrong with the arguments, where clap cannot tell or must not.
fn misuse(command: &Command) -> Option<&'static str> {
    // clap's own message would repeat the value, which may be secret.
    if command.render_flags()?.has_malformed_set() {
        return Some("--set takes NAME=VALUE");
    }
    let needs_folder = matches!(
        command,
        Command::Watch(_)
            | Command::Release(_)
            | Command::Export(_)
            | Command::Blame(_)
            | Command::Diff(DiffArgs { base: Some(_), .. })
    );
    if needs_folder && command.source()?.is_stream() {
        return Some("this command takes a folder, and not standard input");
    }
    None
}

/// The arguments with the command first: `watch`, if there is none.
fn with_command_first(definition: &clap::Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let asks_about_program =
        matches!(&arguments[..], [only] if ["-h", "--help", "-V", "--version"].iter().any(|flag| only == flag));
    match command_position(definition, &arguments) {
        Some(position) => arguments[..=position].rotate_right(1),
        None if asks_about_program => {}
        None => arguments.insert(0, "watch".into()),
    }
    arguments
}

/// The position of the command among the arguments. As in kubectl, flags may stand before it.
pub fn command_position(definition: &clap::Command, arguments: &[impl AsRef<OsStr>]) -> Option<usize> {
    let position = first_word(definition, arguments)?;
    let word = arguments[position].as_ref();
    (word == "help" || definition.find_subcommand(word).is_some()).then_some(position)
}

/// The position of the first argument that is no flag and no flag's value.
pub fn first_word(definition: &clap::Command, arguments: &[impl AsRef<OsStr>]) -> Option<usize> {
    let mut words = arguments.iter().map(|argument| argument.as_ref().to_string_lossy()).enumerate();
    while let Some((position, word)) = words.next() {
        let is_flag = word.starts_with('-') && word != "-" && word != "--";
        if !is_flag {
            return Some(position);
        }
        if definition.get_subcommands().any(|command| flag_awaiting_value(command, &word).is_some()) {
            words.next();
        }
    }
    None
}

/// The first word is a folder to watch unless it is a command, so a slip would be a missing folder.
fn mistyped_command(definition: &clap::Command, arguments: &[OsString]) -> Option<String> {
    let word = arguments[first_word(definition, arguments)?].to_str()?;
    if command_position(definition, arguments).is_some() || Path::new(word).exists() {
        return None;
    }
    let meant = nearest(word, definition.get_subcommands().map(clap::Command::get_name))?;
    Some(format!("`{}` is neither a command nor a folder; did you mean `{meant}`?", escape_controls(word)))
}

/// The flag that `word` is, if the next word is its value.
pub fn flag_awaiting_value<'a>(command: &'a clap::Command, word: &str) -> Option<&'a Arg> {
    let is_named = |flag: &&Arg| match word.strip_prefix("--") {
        Some(long) => flag.get_long() == Some(long),
        None => flag.get_short().is_some_and(|short| word == format!("-{short}")),
    };
    let flag = command.get_arguments().find(is_named)?;
    let takes_next_word = flag.get_action().takes_values() && !flag.is_require_equals_set();
    takes_next_word.then_some(flag)
}
