//! The command line, as clap reads it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::flags::{ApplyFlags, ConnectionArgs, InventoryFlags, RenderFlags, duration, local_source};
use crate::render::LocalSource;

#[derive(Parser)]
#[command(version, max_term_width = 100, disable_help_subcommand = false)]
/// Renders a folder as Flux would, names generated ConfigMaps and Secrets after their content once
/// variables are substituted, and applies the result. With no command, it watches.
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Apply, and again whenever a file or a variable changes (the default)
    Watch(WatchArgs),
    /// Apply once
    Apply(ApplyArgs),
    /// Print the objects
    Build(BuildArgs),
    /// Show what apply would change; exits with 1 if anything would, and 2 on failure
    Diff(DiffArgs),
    /// List each variable with its value, its source and the objects that use it
    Vars(VarsArgs),
    /// Delete what was created, and undo what was patched
    Delete(DeleteArgs),
    /// Hand a suspended Kustomization back to Flux
    Release(ReleaseArgs),
    /// Print the completion script for a shell
    Completion {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Link this program as a Flux plugin, and as kubectl's completion helper
    Link(LinkArgs),
}

impl Command {
    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Watch(args) => Some(&args.source),
            Self::Apply(args) => Some(&args.source),
            Self::Build(args) => Some(&args.source),
            Self::Diff(args) => Some(&args.source),
            Self::Vars(args) => Some(&args.source),
            Self::Delete(args) => Some(&args.source),
            Self::Release(args) => Some(&args.source),
            Self::Completion { .. } | Self::Link(_) => None,
        }
    }

    pub fn progress(&self) -> Option<&Progress> {
        match self {
            Self::Watch(args) => Some(&args.progress),
            Self::Apply(args) => Some(&args.progress),
            _ => None,
        }
    }
}

#[derive(Args)]
pub struct Source {
    /// The folder to render; where a command takes it, - reads rendered objects from standard input
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub path: PathBuf,
    #[command(flatten)]
    pub render: RenderFlags,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Progress {
    /// With json, one event a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: Format,
    /// List the unchanged objects too
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct WatchArgs {
    #[command(flatten)]
    pub progress: Progress,
    /// Look at the files this often, instead of waiting for events
    #[arg(long, value_name = "INTERVAL", num_args = 0..=1, require_equals = true, default_missing_value = "500ms", value_parser = duration)]
    pub poll: Option<std::time::Duration>,
    /// Agree to a cluster that is not local, and to pruning over a third of the objects
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub apply: ApplyFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct ApplyArgs {
    #[command(flatten)]
    pub progress: Progress,
    #[command(flatten)]
    pub dry_run: DryRunFlag,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub apply: ApplyFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct DryRunFlag {
    /// Let the server judge everything, and change nothing
    #[arg(long, value_name = "STRATEGY", num_args = 0..=1, require_equals = true, default_missing_value = "server", value_parser = ["server", "none"], action = ArgAction::Set)]
    dry_run: Option<String>,
}

impl DryRunFlag {
    pub fn is_set(&self) -> bool {
        self.dry_run.as_deref() == Some("server")
    }
}

#[derive(Args)]
pub struct BuildArgs {
    /// yaml, json, or a folder to write a file for each object in
    #[arg(short, long, default_value = "yaml", value_name = "yaml|json|FOLDER")]
    pub output: OsString,
    /// Also render the Flux Kustomizations among the objects, and theirs
    #[arg(short, long)]
    pub recursive: bool,
    /// Folders that stand for Flux sources in other repositories
    #[arg(long, value_name = "KIND/NS/NAME=DIR", value_delimiter = ',', requires = "recursive", value_parser = local_source)]
    pub local_sources: Vec<LocalSource>,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub apply: ApplyFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct VarsArgs {
    /// A table, or a JSON list
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: Format,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct DeleteArgs {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub dry_run: DryRunFlag,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub inventory: InventoryFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct ReleaseArgs {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub inventory: InventoryFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct LinkArgs {
    /// A folder on the PATH for kubectl's completion helper [default: where the plugin is found]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub bin_dir: Option<PathBuf>,
    /// Flux's folder of plugins [default: $FLUXCD_PLUGINS, or ~/.fluxcd/plugins]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub flux_dir: Option<PathBuf>,
}

const EXAMPLES: [(&str, &str, &str); 9] = [
    ("watch", "apps/shop", "watch a folder, with its Flux Kustomization"),
    ("watch", "apps/shop --suspend", "the same, while Flux is running it"),
    ("apply", "apply . --set TAG=1.2 --wait", "apply once, and wait for the rollouts"),
    ("apply", "apply - --inventory site < all.yaml", "apply what another tool rendered"),
    ("build", "build --offline apps/shop", "print what would be applied"),
    ("diff", "diff apps/shop", "compare that with the cluster"),
    ("vars", "vars apps/shop", "see where each variable comes from"),
    ("delete", "delete apps/shop", "remove what was created"),
    ("release", "release apps/shop", "end the hold that --suspend made"),
];

/// The definition, with help that calls the program `name`.
pub fn definition(name: &str) -> clap::Command {
    let examples = |command: Option<&str>| {
        let chosen = EXAMPLES.iter().filter(|(of, ..)| command.is_none_or(|command| command == *of));
        let lines: String = chosen.map(|(_, arguments, what)| format!("\n  # {what}\n  {name} {arguments}")).collect();
        (!lines.is_empty()).then(|| format!("Examples:{lines}"))
    };
    let top = <Cli as clap::CommandFactory>::command()
        .bin_name(name.to_owned())
        .override_usage(format!("{name} [COMMAND] [OPTIONS] [DIR]"));
    top.after_help(examples(None).unwrap_or_default()).mut_subcommands(|command| {
        match examples(Some(command.get_name())) {
            Some(examples) => command.after_help(examples),
            None => command,
        }
    })
}

/// The position of the command among the arguments. As in kubectl, flags may stand before it.
pub fn command_position(definition: &clap::Command, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Option<usize> {
    let mut is_value = false;
    let (position, word) =
        arguments.iter().map(|argument| argument.as_ref().to_string_lossy()).enumerate().find(|(_, word)| {
            let was_value = std::mem::replace(&mut is_value, false);
            is_value =
                !was_value && definition.get_subcommands().any(|command| flag_awaiting_value(command, word).is_some());
            !was_value && (!word.starts_with('-') || word == "-" || word == "--")
        })?;
    (word == "help" || definition.find_subcommand(&*word).is_some()).then_some(position)
}

/// The flag that `word` is, if the next word is its value.
pub fn flag_awaiting_value<'a>(command: &'a clap::Command, word: &str) -> Option<&'a clap::Arg> {
    let is_it = |flag: &&clap::Arg| match word.strip_prefix("--") {
        Some(long) => flag.get_long() == Some(long),
        None => flag
            .get_short()
            .is_some_and(|short| word.strip_prefix('-').and_then(|rest| rest.strip_prefix(short)) == Some("")),
    };
    command.get_arguments().find(is_it).filter(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set())
}

/// The arguments with the command first: `watch`, if there is none.
pub fn with_command_first(definition: &clap::Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    match command_position(definition, &arguments) {
        Some(position) => arguments[..=position].rotate_right(1),
        None if matches!(arguments.as_slice(), [only] if ["-h", "--help", "-V", "--version"].iter().any(|flag| only == flag)) =>
            {}
        None => arguments.insert(0, "watch".into()),
    }
    arguments
}
