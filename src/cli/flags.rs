//! The groups of flags that commands share, and what each resolves to.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, ValueEnum, ValueHint};

use super::charts::ChartOptions;
use crate::cluster::{ConnectionFlags, DEFAULT_MANAGER};
use crate::flux::layering::Layering;
use crate::flux::source::FETCHED_KINDS;
use crate::flux::substitute::{self, Unset};
use crate::flux::{FLUX_NAMESPACE, SourceKind, SourceName, SourceRef};
use crate::helm::Capabilities;
use crate::kustomize::{self, Duplicates};
use crate::render::{
    Decryption, Goal, ImageOverride, Input, LocalSource, OutsideSources, Overrides, Pick, Request, Reuse, SearchScope,
    SpecChoice, VariableFlags,
};
use crate::source::{Network, Reach};
use crate::yaml::{Scalar, Text};

const SPEC: &str = "Which Flux spec";
const VARIABLES: &str = "Variables";
const RENDERING: &str = "Rendering";
const CHARTS: &str = "Charts";
const APPLYING: &str = "Applying";
const INVENTORY: &str = "Inventory";
const CONNECTION: &str = "Connection";

/// For the commands that render one folder with one spec.
#[derive(Args)]
pub struct SpecFlags {
    /// Use the Flux Kustomization in this file, as it is written
    #[arg(long, value_name = "FILE", help_heading = SPEC, value_hint = ValueHint::FilePath)]
    kustomization_file: Option<PathBuf>,
    /// Pick one of several; @PATH names a file or folder that it comes through
    #[arg(long, value_name = "[NS/]NAME[@PATH]", help_heading = SPEC, value_parser = pick)]
    kustomization: Option<Pick>,
    /// Use no Flux Kustomization
    #[arg(long, help_heading = SPEC, conflicts_with_all = ["kustomization_file", "kustomization"])]
    no_flux: bool,
    /// Read variables from configmap/NAME or secret/NAME in the cluster
    #[arg(long, value_name = "KIND/NAME", help_heading = VARIABLES, value_parser = source)]
    substitute_from: Vec<SourceRef>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Overrides")]
pub struct OverrideFlags {
    /// Use REF in each container whose image is NAME
    #[arg(long, value_name = "NAME=REF", value_parser = image)]
    image: Vec<ImageOverride>,
    /// Read lines of NAME=REF from a file, such as one that your build writes
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    images_file: Vec<PathBuf>,
    /// Put all objects in this namespace, as a copy with an inventory of its own
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    target_namespace: Option<Text>,
}

impl OverrideFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            images: self.image.clone(),
            image_files: self.images_file.clone(),
            namespace: self.target_namespace.clone(),
        }
    }
}

#[derive(Args)]
pub struct RenderFlags {
    /// The top of Flux's source [default: DIR less spec.path, or the Git root]
    #[arg(long, value_name = "DIR", help_heading = SPEC, value_hint = ValueHint::DirPath)]
    source_root: Option<PathBuf>,

    /// Define a variable, over all other sources
    #[arg(long, value_name = "NAME=VALUE", help_heading = VARIABLES)]
    set: Vec<String>,
    /// Read variables from lines of NAME=VALUE
    #[arg(long, value_name = "FILE", help_heading = VARIABLES, value_hint = ValueHint::FilePath)]
    env_file: Vec<PathBuf>,
    /// Read variables from a ConfigMap or Secret manifest, in place of the one of its name
    #[arg(long, value_name = "FILE", help_heading = VARIABLES, value_hint = ValueHint::FilePath)]
    vars_file: Vec<PathBuf>,
    /// Take variables from the repository and remote bases from the cache
    #[arg(long, help_heading = VARIABLES)]
    offline: bool,
    /// Take a variable that is not set as empty, as Flux did before 2.9
    #[arg(long, help_heading = VARIABLES)]
    allow_unset: bool,
    /// Also substitute inside the content of a secretGenerator, which Flux cannot
    #[arg(long, help_heading = VARIABLES)]
    substitute_secrets: bool,

    /// Run the Flux spec on top of the folder's kustomization, and not inside it
    #[arg(long, help_heading = RENDERING)]
    overlay: bool,
    /// Add these, in place of the kustomization's buildMetadata
    #[arg(long, value_name = "LIST", help_heading = RENDERING, value_delimiter = ',', value_parser = ["originAnnotations", "transformerAnnotations", "managedByLabel"])]
    build_metadata: Vec<String>,
    /// What to do with an object that is defined twice
    #[arg(long, value_enum, default_value_t, value_name = "HOW", help_heading = RENDERING)]
    duplicates: DuplicatesFlag,
    /// Which files a kustomization may read [default: its own, or all of a Flux source]
    #[arg(long, value_name = "RULE", help_heading = RENDERING, value_parser = ["LoadRestrictionsRootOnly", "LoadRestrictionsNone"])]
    load_restrictor: Option<String>,
    /// Render helmCharts with helm
    #[arg(long, help_heading = RENDERING)]
    enable_helm: bool,
    /// The helm program
    #[arg(long, value_name = "PROGRAM", default_value = "helm", help_heading = RENDERING)]
    helm_command: String,
    /// Run exec KRM functions
    #[arg(long, help_heading = RENDERING)]
    enable_exec: bool,
    /// kustomize asks for this beside --enable-exec, so scripts have it
    #[arg(long, hide = true)]
    enable_alpha_plugins: bool,
    /// Decrypt with sops even when no Flux spec asks for it
    #[arg(long, help_heading = RENDERING)]
    decrypt: bool,
    /// Never run sops, and put placeholders for encrypted values and for variables that only the cluster has
    #[arg(long, help_heading = RENDERING, conflicts_with = "decrypt")]
    no_decrypt: bool,
    /// Keep the suffixes from before substitution, as Flux does
    #[arg(long, help_heading = RENDERING)]
    no_rehash: bool,
    /// Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name
    #[arg(long, help_heading = RENDERING)]
    roll_unhashed: bool,
    /// Fail if the render has any warning
    #[arg(long, help_heading = RENDERING)]
    pub warnings_as_errors: bool,
}

#[derive(Args)]
pub struct ChartFlags {
    /// Also render the chart of each HelmRelease, with helm
    #[arg(long, help_heading = CHARTS)]
    charts: bool,
    /// The version of Kubernetes that charts are told [default: the cluster's if diff asks one, or helm's]
    #[arg(long, value_name = "VERSION", help_heading = CHARTS, requires = "charts")]
    kube_version: Option<String>,
    /// More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND
    #[arg(long, value_name = "LIST", help_heading = CHARTS, value_delimiter = ',', requires = "charts")]
    api_versions: Vec<String>,
}

impl ChartFlags {
    pub fn options(&self, render: &RenderFlags) -> Option<ChartOptions> {
        self.charts.then(|| ChartOptions {
            program: render.helm_command.clone(),
            network: render.network(),
            capabilities: Capabilities {
                kube_version: self.kube_version.clone(),
                api_versions: self.api_versions.clone(),
            },
        })
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum DuplicatesFlag {
    #[default]
    Error,
    Identical,
    Skip,
}

#[derive(Args)]
pub struct ApplyFlags {
    /// Delete the objects that we created and that are no longer rendered [default: spec.prune]
    #[arg(long, value_name = "BOOL", help_heading = APPLYING, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub prune: Option<bool>,
    /// Wait for the rollouts; a watch shows them and does not wait [default: spec.wait]
    #[arg(long, value_name = "BOOL", help_heading = APPLYING, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub wait: Option<bool>,
    /// How long a rollout may take [default: as in Flux, or 5m with no spec]
    #[arg(long, value_name = "DURATION", help_heading = APPLYING, value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Delete and create again an object whose immutable field has changed
    #[arg(long, help_heading = APPLYING)]
    pub force: bool,
    /// Take over the fields that another manager owns
    #[arg(long, help_heading = APPLYING)]
    pub force_conflicts: bool,
    /// The manager that owns the applied fields
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MANAGER, help_heading = APPLYING)]
    pub field_manager: String,
    /// Hold the Flux Kustomization that owns the objects, so that it does not undo the changes
    #[arg(long, help_heading = APPLYING)]
    pub suspend: bool,
    /// Keep no inventory, and so never prune
    #[arg(long, help_heading = INVENTORY, conflicts_with_all = ["prune", "inventory", "inventory_namespace"])]
    pub no_inventory: bool,
    #[command(flatten)]
    pub inventory: InventoryFlags,
}

#[derive(Args)]
pub struct InventoryFlags {
    /// Know the objects by this name, and not by the repository and folder
    #[arg(long, value_name = "NAME", help_heading = INVENTORY)]
    pub inventory: Option<String>,
    /// Where the inventory is kept [default: where most of the objects go]
    #[arg(long, value_name = "NAMESPACE", help_heading = INVENTORY)]
    pub inventory_namespace: Option<Text>,
    /// Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted
    #[arg(long, help_heading = INVENTORY)]
    pub delete_protected: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = CONNECTION)]
pub struct ConnectionArgs {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The namespace of the objects that have none
    #[arg(short, long, value_name = "NAMESPACE")]
    namespace: Option<String>,
    /// The user to act as
    #[arg(long = "as", value_name = "USER")]
    as_user: Option<String>,
    /// A group to act as
    #[arg(long, value_name = "GROUP", requires = "as_user")]
    as_group: Vec<String>,
    /// How long one request may take; 0 is for ever [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    request_timeout: Option<Duration>,
    /// The uid to act as
    #[arg(long, value_name = "UID", requires = "as_user", hide_short_help = true)]
    as_uid: Option<String>,
    /// The kubeconfig's cluster
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    cluster: Option<String>,
    /// The kubeconfig's user
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    user: Option<String>,
    /// The address of the API server
    #[arg(short, long, value_name = "URL", hide_short_help = true)]
    server: Option<String>,
    /// A bearer token
    #[arg(long, hide_short_help = true)]
    token: Option<String>,
    /// The certificate of the server's authority
    #[arg(long, value_name = "FILE", hide_short_help = true, value_hint = ValueHint::FilePath)]
    certificate_authority: Option<String>,
    /// The client's certificate
    #[arg(long, value_name = "FILE", hide_short_help = true, value_hint = ValueHint::FilePath)]
    client_certificate: Option<String>,
    /// The client's key
    #[arg(long, value_name = "FILE", hide_short_help = true, value_hint = ValueHint::FilePath)]
    client_key: Option<String>,
    /// The name to expect in the server's certificate
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    tls_server_name: Option<String>,
    /// Accept any certificate
    #[arg(long, value_name = "BOOL", hide_short_help = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", action = ArgAction::Set, hide_possible_values = true)]
    insecure_skip_tls_verify: Option<bool>,
    /// Ask for responses that are not compressed
    #[arg(long, hide_short_help = true)]
    disable_compression: bool,
    /// kubectl's cache of discovery, which is not used here
    #[arg(long, hide = true)]
    cache_dir: Option<PathBuf>,
}

/// As Go writes them; a bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    if let Ok(seconds) = text.parse::<u32>() {
        return Ok(Duration::from_secs(seconds.into()));
    }
    let parsed = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    parsed.ok_or_else(|| "expected a duration such as 500ms, 30s or 5m".to_owned())
}

pub fn local_source(text: &str) -> Result<LocalSource, String> {
    let parts = text.split_once('=').filter(|(source, folder)| source.split('/').count() == 3 && !folder.is_empty());
    let (source, folder) = parts.ok_or("expected KIND/NAMESPACE/NAME=DIR")?;
    Ok(LocalSource { source: source.to_owned(), folder: folder.into() })
}

pub fn source_ref(text: &str) -> Result<SourceName, String> {
    let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
        [kind, name] => (kind, FLUX_NAMESPACE, name),
        [kind, namespace, name] => (kind, namespace, name),
        _ => Default::default(),
    };
    match FETCHED_KINDS.into_iter().find(|known| known.eq_ignore_ascii_case(kind)) {
        Some(kind) if !namespace.is_empty() && !name.is_empty() => {
            Ok(SourceName { kind: kind.into(), namespace: namespace.into(), name: name.into() })
        }
        _ => Err(format!("expected KIND/NAME or KIND/NAMESPACE/NAME, with one of {}", FETCHED_KINDS.join(", "))),
    }
}

fn image(text: &str) -> Result<ImageOverride, &'static str> {
    let parts = text.split_once('=');
    parts.and_then(|(name, reference)| ImageOverride::new(&Scalar::string(name), reference)).ok_or("expected NAME=REF")
}

fn namespace(text: &str) -> Result<Text, &'static str> {
    let has_valid_characters = text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    let is_valid = (1..=63).contains(&text.len()) && has_valid_characters && text.trim_matches('-') == text;
    is_valid.then(|| text.into()).ok_or("a namespace has up to 63 lower-case letters, digits and inner dashes")
}

fn pick(text: &str) -> Result<Pick, String> {
    let (name, via) = text.split_once('@').map_or((text, None), |(name, via)| (name, Some(via.into())));
    let (namespace, name) =
        name.split_once('/').map_or((None, name), |(namespace, name)| (Some(namespace.into()), name));
    if name.is_empty() {
        Err("expected NAME or NAMESPACE/NAME".to_owned())
    } else {
        Ok(Pick { namespace, name: name.into(), via })
    }
}

fn source(text: &str) -> Result<SourceRef, String> {
    let (kind, name) = text.split_once('/').unwrap_or_default();
    let kind = match kind.to_lowercase().as_str() {
        "configmap" | "configmaps" | "cm" if !name.is_empty() => SourceKind::ConfigMap,
        "secret" | "secrets" if !name.is_empty() => SourceKind::Secret,
        _ => return Err("expected configmap/NAME or secret/NAME".to_owned()),
    };
    Ok(SourceRef { kind, name: name.into(), optional: false, mark: None })
}

impl SpecFlags {
    fn spec_choice(&self, input: &Input, scope: SearchScope) -> SpecChoice {
        let is_stream = matches!(input, Input::Stream(_));
        match &self.kustomization_file {
            Some(file) => SpecChoice::File(file.clone()),
            None if self.no_flux || (is_stream && self.kustomization.is_none()) => SpecChoice::None,
            None => SpecChoice::Search(scope),
        }
    }

    pub fn request(&self, render: &RenderFlags, input: Input, scope: SearchScope) -> Request {
        let mut request = Request {
            spec: self.spec_choice(&input, scope),
            pick: self.kustomization.clone(),
            ..render.request(input)
        };
        request.variables.sources = self.substitute_from.clone();
        if scope == SearchScope::RepositoryAndCluster {
            request.goal = Goal::Apply;
        } else if render.no_decrypt {
            request.outside_sources = OutsideSources::Placeholders;
        }
        request
    }
}

impl RenderFlags {
    pub fn has_malformed_set(&self) -> bool {
        self.set.iter().any(|pair| !pair.contains('='))
    }

    fn network(&self) -> Network {
        if self.offline { Network::Offline } else { Network::Online }
    }

    /// For printing, with no spec.
    pub fn request(&self, input: Input) -> Request {
        let pairs = self.set.iter().filter_map(|pair| pair.split_once('='));
        let values = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Request {
            spec: SpecChoice::None,
            input,
            pick: None,
            source_root: self.source_root.clone(),
            reach: self
                .load_restrictor
                .as_ref()
                .map(|rule| if rule == "LoadRestrictionsNone" { Reach::Anywhere } else { Reach::OwnFolder }),
            network: self.network(),
            goal: Goal::Print,
            variables: VariableFlags {
                sources: Vec::new(),
                vars_files: self.vars_file.clone(),
                env_files: self.env_file.clone(),
                values,
            },
            kustomize: kustomize::Options {
                duplicates: match self.duplicates {
                    DuplicatesFlag::Error => Duplicates::Error,
                    DuplicatesFlag::Identical => Duplicates::Identical,
                    DuplicatesFlag::Skip => Duplicates::Skip,
                },
                helm: self.enable_helm.then(|| self.helm_command.clone()),
                enable_exec: self.enable_exec,
                ..kustomize::Options::default()
            },
            substitution: substitute::Options {
                unset: if self.allow_unset { Unset::Empty } else { Unset::Fail },
                in_secrets: self.substitute_secrets,
                ..substitute::Options::default()
            },
            layering: if self.overlay { Layering::Overlay } else { Layering::InPlace },
            build_metadata: self.build_metadata.iter().map(Scalar::string).collect(),
            decryption: match (self.decrypt, self.no_decrypt) {
                (true, _) => Decryption::Always,
                (_, true) => Decryption::Never,
                _ => Decryption::AsInSpec,
            },
            outside_sources: if self.offline { OutsideSources::Missing } else { OutsideSources::FromCluster },
            owner_labels: false,
            overrides: Overrides::default(),
            stops_at_suspended: true,
            reuse: Reuse::None,
            rehash: !self.no_rehash,
            is_recursive: false,
            renders_charts: false,
            local_sources: Vec::new(),
            roll_unhashed: self.roll_unhashed,
        }
    }
}

impl ConnectionArgs {
    pub fn flags(&self) -> ConnectionFlags {
        ConnectionFlags {
            kubeconfig: self.kubeconfig.clone().filter(|path| !path.as_os_str().is_empty()),
            context: self.context.clone().filter(|name| !name.is_empty()),
            cluster: self.cluster.clone(),
            user: self.user.clone(),
            namespace: self.namespace.clone(),
            server: self.server.clone(),
            tls_server_name: self.tls_server_name.clone(),
            certificate_authority: self.certificate_authority.clone(),
            insecure_skip_tls_verify: self.insecure_skip_tls_verify == Some(true),
            client_certificate: self.client_certificate.clone(),
            client_key: self.client_key.clone(),
            token: self.token.clone(),
            as_user: self.as_user.clone(),
            as_groups: self.as_group.clone(),
            as_uid: self.as_uid.clone(),
            disable_compression: self.disable_compression,
            request_timeout: self.request_timeout,
        }
    }
}
