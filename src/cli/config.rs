//! The arguments, resolved once into what the commands and the layers below take.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::args::{
    self, BlameArgs, CheckArgs, CheckFormat, Command, DiffArgs, DiffFormat, ExportArgs, LinkArgs, OutputFormat,
    TreeFlags,
};
use super::charts::ChartOptions;
use super::flags::{ApplyFlags, ConnectionArgs, InventoryFlags, OverrideFlags, RenderFlags};
use crate::change::FieldPath;
use crate::cluster::{
    BesideFlux, Conflicts, ConnectionFlags, Identity, Immutable, Logs, PatchOnly, Policy, Protected, Variables,
};
use crate::diagnostic::{Code, Result, problem};
use crate::event::Mode;
use crate::flux::source::inner_path;
use crate::flux::substitute::Unset;
use crate::render::{Decryption, Input, LocalSource, OutsideSources, Request, SearchScope};
use crate::report::{Format, Layout, Paths, Verbosity};
use crate::review::blame::Wanted;
use crate::review::export;
use crate::source::real_path;
use crate::sync::{self, Consent, InventoryOptions, NamespaceFlag, Setting, Warnings};
use crate::watch;

const SHORTEST_POLL: Duration = Duration::from_millis(10);

pub enum Config {
    Watch(Invocation, watch::Options, Confirmation),
    Apply(Invocation),
    Diff(Invocation),
    Compare(RenderConfig, CompareOptions),
    Delete(Invocation, Confirmation),
    Release(Invocation),
    Status(ConnectionFlags),
    Build(RenderConfig, BuildOutput, OnFailure),
    Check(RenderConfig, CheckOptions),
    Blame(RenderConfig, BlameOptions),
    Export(RenderConfig, ExportOptions),
    Vars(RenderConfig, OutputFormat),
    Completion(clap_complete::Shell),
    Link(LinkArgs),
}

/// What to render.
pub struct RenderConfig {
    /// As it was given; for standard input, the working folder.
    pub folder: PathBuf,
    pub is_folder_given: bool,
    pub request: Request,
    pub warnings: Warnings,
    pub connection: ConnectionFlags,
    /// `None` without `--charts`.
    pub charts: Option<ChartOptions>,
}

/// What to render, and how to treat the cluster.
pub struct Invocation {
    pub source: RenderConfig,
    /// For a watch, after the first.
    pub more_folders: Vec<PathBuf>,
    pub identity: Identity,
    pub options: sync::Options,
}

pub struct CheckOptions {
    pub allowed: Vec<Code>,
    /// `None` without `--fix`.
    pub fix: Option<Mode>,
}

pub struct BlameOptions {
    pub wanted: Wanted,
    pub field: Option<FieldPath>,
}

pub struct CompareOptions {
    pub base: String,
    pub layout: Layout,
}

pub struct ExportOptions {
    pub folder: PathBuf,
    pub allowed: Vec<Code>,
    pub export: export::Options,
}

/// Whether the user is asked before something that is hard to undo.
#[derive(Clone, Copy, PartialEq)]
pub enum Confirmation {
    Ask,
    Given,
}

/// What `build` prints when one Kustomization of several has failed.
#[derive(Clone, Copy, PartialEq)]
pub enum OnFailure {
    PrintNothing,
    PrintTheRest,
}

pub enum BuildOutput {
    Yaml,
    Json,
    Folder(PathBuf),
}

pub fn report_format(command: &Command) -> Format {
    match command {
        Command::Check(CheckArgs { output: CheckFormat::Json, .. }) => return Format::Json,
        Command::Check(CheckArgs { output: CheckFormat::Github, .. }) => return Format::Github,
        Command::Diff(DiffArgs { output: DiffFormat::Json, .. }) => return Format::Json,
        Command::Delete(args::DeleteArgs { output, .. })
        | Command::Blame(BlameArgs { output, .. })
        | Command::Status(args::StatusArgs { output, .. })
            if *output == OutputFormat::Json =>
        {
            return Format::Json;
        }
        _ => {}
    }
    match command.progress() {
        Some(progress) if progress.output == OutputFormat::Json => Format::Json,
        Some(progress) if progress.verbose => Format::Text(Verbosity::AllObjects),
        _ => Format::Text(Verbosity::ChangesOnly),
    }
}

pub fn report_paths(command: &Command) -> Paths {
    let working_folder = real_path(".").ok();
    let folder = command.folder().and_then(|folder| real_path(folder).ok());
    let repository = folder.iter().flat_map(|folder| folder.ancestors()).find(|up| up.join(".git").exists());
    Paths::new(repository, working_folder.as_deref())
}

impl Config {
    /// This reads standard input, if that is what is to be rendered.
    pub fn resolve(command: Command) -> Result<Self> {
        let charts =
            command.chart_flags().zip(command.render_flags()).and_then(|(flags, render)| flags.options(render));
        let mut config = Self::without_charts(command)?;
        if let Self::Build(source, ..)
        | Self::Check(source, _)
        | Self::Compare(source, _)
        | Self::Blame(source, _)
        | Self::Diff(Invocation { source, .. }) = &mut config
        {
            source.request.renders_charts = charts.is_some();
            source.charts = charts;
        }
        Ok(config)
    }

    fn without_charts(command: Command) -> Result<Self> {
        Ok(match command {
            Command::Watch(args) => {
                let invocation = Invocation::to_apply(
                    &args.source,
                    &args.tree,
                    &args.overrides,
                    &args.connection,
                    &args.apply,
                    Mode::Write,
                )?;
                let invocation = Invocation { more_folders: args.more_folders, ..invocation }.checked()?;
                let options = watch::Options {
                    logs: if args.logs { Logs::Shown } else { Logs::Hidden },
                    on_drift: if args.mend_drift { watch::OnDrift::Mend } else { watch::OnDrift::Report },
                    poll: args.poll.map(|interval| interval.max(SHORTEST_POLL)),
                    consent: if args.yes { Consent::Any } else { Consent::None },
                    warnings: invocation.source.warnings,
                };
                let names_cluster =
                    invocation.source.connection.context.is_some() || invocation.source.connection.server.is_some();
                Self::Watch(invocation, options, Confirmation::given_if(args.yes || names_cluster))
            }
            Command::Apply(args) => Self::Apply(Invocation::to_apply(
                &args.source,
                &args.tree,
                &args.overrides,
                &args.connection,
                &args.apply,
                args.dry_run.mode(),
            )?),
            Command::Diff(DiffArgs { base: Some(base), output, source, tree, .. }) => {
                let mut source = RenderConfig::of_clusters(source.folder(), &source.render, tree.local_sources);
                // The question is what Flux will do in a cluster that it has been running.
                source.request.rehash = false;
                source.request.stops_at_suspended = false;
                let layout = if output == DiffFormat::Markdown { Layout::Markdown } else { Layout::Terminal };
                Self::Compare(source, CompareOptions { base, layout })
            }
            Command::Diff(args) => Self::Diff(Invocation::to_apply(
                &args.source,
                &args.tree,
                &args.overrides,
                &args.connection,
                &args.apply,
                Mode::DryRun,
            )?),
            Command::Delete(args) => {
                let mode = args.dry_run.mode();
                let invocation = Invocation::new(
                    &args.source,
                    &args.tree,
                    &args.overrides,
                    &args.connection,
                    &args.inventory,
                    mode,
                )?;
                Self::Delete(invocation, Confirmation::given_if(args.yes || mode == Mode::DryRun))
            }
            Command::Release(args) => Self::Release(Invocation::new(
                &args.source,
                &args.tree,
                &args.overrides,
                &args.connection,
                &args.inventory,
                Mode::Write,
            )?),
            Command::Build(args) => {
                let mut source = RenderConfig::new(&args.source, &args.connection, SearchScope::Repository)?;
                args.tree.add_to(&mut source.request);
                source.request.overrides = args.overrides.overrides();
                source.request.owner_labels = args.owner_labels;
                let on_failure = if args.keep_going { OnFailure::PrintTheRest } else { OnFailure::PrintNothing };
                Self::Build(source, BuildOutput::from(args.output), on_failure)
            }
            Command::Check(args) => {
                let mut source = RenderConfig::of_clusters(&args.path, &args.render, args.local_sources);
                if args.allow.contains(&Code::UnsetVariable) {
                    source.request.substitution.unset = Unset::Empty;
                }
                let mode = if args.dry_run { Mode::DryRun } else { Mode::Write };
                Self::Check(source, CheckOptions { allowed: args.allow, fix: args.fix.then_some(mode) })
            }
            Command::Blame(args) => Self::to_blame(args)?,
            Command::Export(args) => Self::to_export(args)?,
            Command::Vars(args) => {
                let mut source = RenderConfig::new(&args.source, &args.connection, SearchScope::Repository)?;
                args.tree.add_to(&mut source.request);
                source.request.substitution.unset = Unset::Empty;
                source.request.substitution.lists_variables = true;
                Self::Vars(source, args.output)
            }
            Command::Status(args) => Self::Status(args.connection.flags()),
            Command::Completion { shell } => Self::Completion(shell),
            Command::Link(args) => Self::Link(args),
        })
    }

    fn to_blame(BlameArgs { object, field, namespace, local_sources, source: args, .. }: BlameArgs) -> Result<Self> {
        let given = args.spec.request(&args.render, args.input()?, SearchScope::Repository);
        if !given.variables.sources.is_empty() {
            return Err(problem!("`blame` asks no cluster").help("give the variables with `--vars-file`"));
        }
        let mut source = RenderConfig::of_clusters(args.folder(), &args.render, local_sources);
        (source.request.spec, source.request.pick) = (given.spec, given.pick);
        source.request.kustomize.keeps_trails = true;
        let wanted = Wanted { namespace: object.namespace.clone().or(namespace), ..object };
        Ok(Self::Blame(source, BlameOptions { wanted, field }))
    }

    fn to_export(args: ExportArgs) -> Result<Self> {
        let mut source = RenderConfig::new(&args.source, &ConnectionArgs::default(), SearchScope::Repository)?;
        let request = &mut source.request;
        if request.decryption == Decryption::Always || request.substitution.in_secrets {
            return Err(problem!(
                "`export` takes neither `--decrypt` nor `--substitute-secrets`, which would put secrets in it"
            ));
        }
        args.tree.add_to(request);
        request.decryption = Decryption::Never;
        request.outside_sources = OutsideSources::Placeholders;
        let prefix = args.path_prefix.unwrap_or_default();
        if prefix.split('/').any(|part| part == "..") {
            return Err(problem!("`--path-prefix` is a path inside the source, and cannot have `..`"));
        }
        let prefix = inner_path(&prefix);
        let export = export::Options {
            path_prefix: prefix.iter().map(|part| format!("{}/", part.display())).collect(),
            source: args.source_ref,
            substitution: request.substitution,
        };
        Ok(Self::Export(source, ExportOptions { folder: args.output, allowed: args.allow, export }))
    }
}

impl RenderConfig {
    fn new(source: &args::RenderArgs, connection: &ConnectionArgs, scope: SearchScope) -> Result<Self> {
        Ok(Self {
            folder: source.folder().to_owned(),
            is_folder_given: source.path.is_some(),
            request: source.spec.request(&source.render, source.input()?, scope),
            warnings: warnings(&source.render),
            connection: connection.flags(),
            charts: None,
        })
    }

    /// For the clusters under a folder, with no cluster to ask and no keys.
    fn of_clusters(folder: &Path, flags: &RenderFlags, local_sources: Vec<LocalSource>) -> Self {
        let mut request = flags.request(Input::Folder(folder.to_owned()));
        (request.is_recursive, request.local_sources) = (true, local_sources);
        request.outside_sources = OutsideSources::Placeholders;
        if request.decryption == Decryption::AsInSpec {
            request.decryption = Decryption::Never;
        }
        if request.substitution.unset == Unset::Fail {
            request.substitution.unset = Unset::Report;
        }
        Self {
            folder: folder.to_owned(),
            is_folder_given: true,
            request,
            warnings: warnings(flags),
            connection: ConnectionFlags::default(),
            charts: None,
        }
    }
}

fn warnings(flags: &RenderFlags) -> Warnings {
    if flags.warnings_as_errors { Warnings::Fail } else { Warnings::Show }
}

impl Invocation {
    fn new(
        source: &args::RenderArgs,
        tree: &TreeFlags,
        overrides: &OverrideFlags,
        connection: &ConnectionArgs,
        flags: &InventoryFlags,
        mode: Mode,
    ) -> Result<Self> {
        let identity = match &flags.inventory {
            Some(name) if source.is_stream() => Identity::NamedStream(name.clone()),
            Some(name) => Identity::NamedFolder(name.clone()),
            None if source.is_stream() => Identity::Stream,
            None => Identity::Folder,
        };
        let protected = if flags.delete_protected { Protected::Delete } else { Protected::Keep };
        let mut render = RenderConfig::new(source, connection, SearchScope::RepositoryAndCluster)?;
        render.request.overrides = overrides.overrides();
        tree.add_to(&mut render.request);
        let namespace_flag = match render.connection.namespace.as_deref() {
            None | Some("") => NamespaceFlag::Absent,
            Some(_) if render.request.variables.sources.is_empty() => NamespaceFlag::ForObjects,
            Some(_) => NamespaceFlag::AlsoForVariables,
        };
        let options = sync::Options {
            mode,
            policy: Policy { protected, is_copy: render.request.overrides.namespace.is_some(), ..Policy::default() },
            beside_flux: BesideFlux::Refuse,
            prune: Setting::AsInSpec,
            wait: Setting::AsInSpec,
            timeout: None,
            inventory: Some(InventoryOptions { namespace: flags.inventory_namespace.clone() }),
            namespace_flag,
            target_namespace: render.request.overrides.namespace.clone(),
            variables: if render.request.variables.are_given() {
                Variables::AlsoFromFlags
            } else {
                Variables::FromSpec
            },
        };
        Self { source: render, more_folders: Vec::new(), identity, options }.checked()
    }

    /// Whether it may be about more than one Kustomization or folder.
    pub fn is_shared(&self) -> bool {
        self.source.request.is_recursive || !self.more_folders.is_empty()
    }

    fn checked(self) -> Result<Self> {
        if self.is_shared() && self.identity != Identity::Folder {
            return Err(problem!(
                "`--inventory` and standard input are for one folder, since each has an inventory of its own"
            ));
        }
        Ok(self)
    }

    fn to_apply(
        source: &args::RenderArgs,
        tree: &TreeFlags,
        overrides: &OverrideFlags,
        connection: &ConnectionArgs,
        flags: &ApplyFlags,
        mode: Mode,
    ) -> Result<Self> {
        let mut invocation = Self::new(source, tree, overrides, connection, &flags.inventory, mode)?;
        if invocation.identity == Identity::Stream && flags.prune == Some(true) {
            return Err(problem!("standard input has no folder to know its objects by")
                .help("to prune, give it a name with `--inventory`"));
        }
        let options = &mut invocation.options;
        options.prune = flags.prune.into();
        options.wait = flags.wait.into();
        options.timeout = flags.timeout;
        options.policy.manager = flags.field_manager.as_str().into();
        if flags.force_conflicts {
            options.policy.conflicts = Conflicts::Force;
        }
        if flags.force {
            options.policy.immutable = Immutable::Recreate;
        }
        if flags.suspend {
            options.beside_flux = BesideFlux::Hold;
        }
        if flags.no_inventory {
            options.inventory = None;
            options.policy.patch_only = PatchOnly::Refuse;
        }
        Ok(invocation)
    }
}

impl Confirmation {
    fn given_if(is_given: bool) -> Self {
        if is_given { Self::Given } else { Self::Ask }
    }
}

impl From<OsString> for BuildOutput {
    fn from(output: OsString) -> Self {
        match output.to_str() {
            Some("yaml") => Self::Yaml,
            Some("json") => Self::Json,
            _ => Self::Folder(output.into()),
        }
    }
}
