//! The command line, as clap reads it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::flags::{
    ApplyFlags, ChartFlags, ConnectionArgs, InventoryFlags, OverrideFlags, RenderFlags, SpecFlags, duration,
    local_source, source_ref,
};
use crate::change::FieldPath;
use crate::diagnostic::{Code, Result};
use crate::event::Mode;
use crate::flux::SourceName;
use crate::render::{Input, LocalSource, Request};
use crate::review::blame::Wanted;
use crate::source::File;
use crate::yaml::Text;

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
    /// Show what apply would change, or what has changed since --base; exits with 1 if anything, and 2 on failure
    Diff(DiffArgs),
    /// List each variable with its value, its source and the objects that use it
    Vars(VarsArgs),
    /// Render every cluster under a folder with no cluster and no keys; exits with 1 if Flux would fail
    Check(CheckArgs),
    /// Print an object with the file and line that each value comes from
    Blame(BlameArgs),
    /// Write rendered manifests that Flux can be pointed at, with no secret in the clear
    Export(ExportArgs),
    /// List what has been applied to a cluster, with its health, and the holds
    Status(StatusArgs),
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
    pub fn source(&self) -> Option<&RenderArgs> {
        match self {
            Self::Watch(args) => Some(&args.source),
            Self::Apply(args) => Some(&args.source),
            Self::Build(args) => Some(&args.source),
            Self::Diff(args) => Some(&args.source),
            Self::Vars(args) => Some(&args.source),
            Self::Blame(args) => Some(&args.source),
            Self::Export(args) => Some(&args.source),
            Self::Delete(args) => Some(&args.source),
            Self::Release(args) => Some(&args.source),
            Self::Check(_) | Self::Status(_) | Self::Completion { .. } | Self::Link(_) => None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Check(args) => Some(&args.path),
            _ => self.source().map(RenderArgs::folder),
        }
    }

    pub fn render_flags(&self) -> Option<&RenderFlags> {
        match self {
            Self::Check(args) => Some(&args.render),
            _ => self.source().map(|source| &source.render),
        }
    }

    pub fn chart_flags(&self) -> Option<&ChartFlags> {
        match self {
            Self::Build(BuildArgs { charts, .. })
            | Self::Diff(DiffArgs { charts, .. })
            | Self::Check(CheckArgs { charts, .. })
            | Self::Blame(BlameArgs { charts, .. }) => Some(charts),
            _ => None,
        }
    }

    pub fn progress(&self) -> Option<&Progress> {
        match self {
            Self::Watch(args) => Some(&args.progress),
            Self::Apply(args) => Some(&args.progress),
            Self::Build(_)
            | Self::Diff(_)
            | Self::Vars(_)
            | Self::Check(_)
            | Self::Blame(_)
            | Self::Status(_)
            | Self::Export(_)
            | Self::Delete(_)
            | Self::Release(_)
            | Self::Completion { .. }
            | Self::Link(_) => None,
        }
    }
}

#[derive(Args)]
pub struct RenderArgs {
    /// The folder to render; where a command takes it, - reads rendered objects from standard input [default: .]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub spec: SpecFlags,
    #[command(flatten)]
    pub render: RenderFlags,
}

impl RenderArgs {
    pub fn is_stream(&self) -> bool {
        self.path.as_deref() == Some(Path::new("-"))
    }

    /// For standard input, the working folder.
    pub fn folder(&self) -> &Path {
        match &self.path {
            Some(path) if !self.is_stream() => path,
            _ => Path::new("."),
        }
    }

    pub fn input(&self) -> Result<Input> {
        if self.is_stream() {
            return File::from_reader("<stdin>", std::io::stdin()).map(Input::Stream);
        }
        Ok(Input::Folder(self.folder().to_owned()))
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum OutputFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Progress {
    /// With json, one event a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: OutputFormat,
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
    /// Show the logs of the Pods
    #[arg(long)]
    pub logs: bool,
    /// Apply an object again as soon as somebody else has changed or deleted it
    #[arg(long)]
    pub mend_drift: bool,
    #[command(flatten)]
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    /// More folders, each with an inventory of its own
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub more_folders: Vec<PathBuf>,
    #[command(flatten)]
    pub overrides: OverrideFlags,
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
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub overrides: OverrideFlags,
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
    pub fn mode(&self) -> Mode {
        if self.dry_run.as_deref() == Some("server") { Mode::DryRun } else { Mode::Write }
    }
}

#[derive(Args)]
#[command(mut_arg("charts", |flag| flag.group("tree")))]
pub struct BuildArgs {
    /// yaml, json, or a folder to write a file for each object in
    #[arg(short, long, default_value = "yaml", value_name = "yaml|json|FOLDER")]
    pub output: OsString,
    #[command(flatten)]
    pub tree: TreeFlags,
    /// Print what did render although a Kustomization has failed; the exit status is still 1
    #[arg(long, requires = "recursive")]
    pub keep_going: bool,
    /// Add the labels by which Flux names the Kustomization of each object
    #[arg(long)]
    pub owner_labels: bool,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub charts: ChartFlags,
    #[command(flatten)]
    pub overrides: OverrideFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
#[command(group = ArgGroup::new("tree").multiple(true))]
pub struct TreeFlags {
    /// Also take the Flux Kustomizations among the objects, and theirs
    #[arg(short, long, group = "tree")]
    recursive: bool,
    /// Folders that stand for Flux sources in other repositories
    #[arg(long, value_name = "KIND/NS/NAME=DIR", value_delimiter = ',', requires = "tree", value_parser = local_source)]
    pub local_sources: Vec<LocalSource>,
}

impl TreeFlags {
    pub fn add_to(&self, request: &mut Request) {
        request.is_recursive = self.recursive;
        request.local_sources.clone_from(&self.local_sources);
    }
}

#[derive(Args)]
pub struct CheckArgs {
    /// A repository, a cluster's folder, or a part of a cluster
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub path: PathBuf,
    /// With json, one event a line; with github, annotations for a pull request
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: CheckFormat,
    /// Do not report the errors and warnings that have these codes
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true, value_parser = code_parser())]
    pub allow: Vec<Code>,
    /// Write patches that make Flux restart workloads when a variable of their configuration changes
    #[arg(long)]
    pub fix: bool,
    /// Print the fix as a diff for git apply, and change nothing
    #[arg(long, requires = "fix", conflicts_with = "output")]
    pub dry_run: bool,
    /// Folders that stand for Flux sources in other repositories
    #[arg(long, value_name = "KIND/NS/NAME=DIR", value_delimiter = ',', value_parser = local_source)]
    pub local_sources: Vec<LocalSource>,
    #[command(flatten)]
    pub render: RenderFlags,
    #[command(flatten)]
    pub charts: ChartFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Github,
}

fn code_parser() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.name()))
        .map(|name| Code::parse(&name).unwrap_or_default())
}

#[derive(Args)]
#[command(mut_arg("path", |path| path.help("A repository, a cluster's folder, or any folder that renders the object [default: .]")))]
#[command(mut_arg("substitute_from", |flag| flag.hide(true)))]
pub struct BlameArgs {
    /// The object; its name may lack the prefix and the suffix
    #[arg(value_name = "KIND/NAME", value_parser = Wanted::parse)]
    pub object: Wanted,
    /// Show each step that set or removed this field, such as spec.template.spec.containers[name=web].image
    #[arg(long, value_name = "PATH", value_parser = FieldPath::parse)]
    pub field: Option<FieldPath>,
    /// The object's namespace
    #[arg(short, long, value_name = "NAMESPACE")]
    pub namespace: Option<Text>,
    /// With json, one event a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: OutputFormat,
    /// Folders that stand for Flux sources in other repositories
    #[arg(long, value_name = "KIND/NS/NAME=DIR", value_delimiter = ',', value_parser = local_source)]
    pub local_sources: Vec<LocalSource>,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub charts: ChartFlags,
}

#[derive(Args)]
pub struct ExportArgs {
    /// A folder that is new, empty, or an earlier export
    #[arg(short, long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub output: PathBuf,
    #[command(flatten)]
    pub tree: TreeFlags,
    /// Where FOLDER will be in the source [default: its top]
    #[arg(long, value_name = "PATH")]
    pub path_prefix: Option<String>,
    /// The Flux source that will serve the export [default: that of the first Kustomization]
    #[arg(long, value_name = "KIND/[NS/]NAME", value_parser = source_ref)]
    pub source_ref: Option<SourceName>,
    /// Do not report the warnings that have these codes; plain-secret exports Secrets that are not encrypted
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true, value_parser = code_parser())]
    pub allow: Vec<Code>,
    #[command(flatten)]
    pub source: RenderArgs,
}

/// These are about a live cluster or a single spec, or run programs that would read the working tree both times.
const NOT_WITH_BASE: [&str; 17] = [
    "ConnectionArgs",
    "InventoryFlags",
    "OverrideFlags",
    "SpecFlags",
    "enable_exec",
    "enable_helm",
    "field_manager",
    "force",
    "force_conflicts",
    "no_inventory",
    "prune",
    "roll_unhashed",
    "substitute_secrets",
    "suspend",
    "timeout",
    "wait",
    "overlay",
];

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum DiffFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
#[command(mut_arg("charts", |flag| flag.group("tree")))]
pub struct DiffArgs {
    /// Compare every cluster under DIR with this Git revision, and ask no cluster; a branch stands for its merge base
    #[arg(long, value_name = "REV", group = "tree", conflicts_with_all = NOT_WITH_BASE)]
    pub base: Option<String>,
    /// With json, one event a line; with markdown and --base, a comment for a pull request
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT", requires_if("markdown", "base"))]
    pub output: DiffFormat,
    #[command(flatten)]
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub charts: ChartFlags,
    #[command(flatten)]
    pub overrides: OverrideFlags,
    #[command(flatten)]
    pub apply: ApplyFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct VarsArgs {
    /// A table, or a JSON list
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: OutputFormat,
    #[command(flatten)]
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct DeleteArgs {
    /// With json, one event a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: OutputFormat,
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub dry_run: DryRunFlag,
    #[command(flatten)]
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub overrides: OverrideFlags,
    #[command(flatten)]
    pub inventory: InventoryFlags,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct StatusArgs {
    /// With json, one event a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: OutputFormat,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Args)]
pub struct ReleaseArgs {
    #[command(flatten)]
    pub tree: TreeFlags,
    #[command(flatten)]
    pub source: RenderArgs,
    #[command(flatten)]
    pub overrides: OverrideFlags,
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
