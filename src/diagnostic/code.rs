//! The stable name of each kind of diagnostic. `docs/check.md` lists them, and users allow them by it.

/// On an object or a Flux Kustomization: the codes that are not to be reported for it.
pub const ALLOW_ANNOTATION: &str = "kustomize-watch/allow";

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            /// Anything that has no code of its own, such as a wrong flag.
            #[default]
            Other,
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[Code::Other, $(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    Self::Other => "other",
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    InvalidYaml "invalid-yaml",
    MissingFile "missing-file",
    MergeConflict "merge-conflict",
    DuplicateObject "duplicate-object",
    BuildFailed "build-failed",
    NotCached "not-cached",
    UnmatchedPatch "unmatched-patch",
    UnmatchedImage "unmatched-image",
    UnusedFlag "unused-flag",
    UnlistedManifest "unlisted-manifest",
    SharedObject "shared-object",
    UnusedVar "unused-var",
    LenientKustomization "lenient-kustomization",
    DanglingReference "dangling-reference",
    InvalidSpec "invalid-spec",
    UnknownField "unknown-field",
    UnhonouredField "unhonoured-field",
    UnclearKustomization "unclear-kustomization",
    MissingPath "missing-path",
    InvalidSource "invalid-source",
    OtherSource "other-source",
    SuspendedParent "suspended-parent",
    MisplacedRoot "misplaced-root",
    AssumedCluster "assumed-cluster",
    SourceTop "source-top",
    LeftOutOfSource "left-out-of-source",
    IgnoredLink "ignored-link",
    MissingDependency "missing-dependency",
    CircularDependency "circular-dependency",
    OwnedTwice "owned-twice",
    NoNamespace "no-namespace",
    UnsetVariable "unset-variable",
    MissingVariables "missing-variables",
    InvalidVariables "invalid-variables",
    VariablesDiffer "variables-differ",
    SubstitutionFailed "substitution-failed",
    NotSubstituted "not-substituted",
    AlteredValue "altered-value",
    StaleConfig "stale-config",
    OutdatedFix "outdated-fix",
    SecretInAnnotation "secret-in-annotation",
    DecryptionFailed "decryption-failed",
    StillEncrypted "still-encrypted",
    PartialRender "partial-render",
    ChartUnavailable "chart-unavailable",
    ChartFailed "chart-failed",
    MissingValues "missing-values",
    UnbumpedChart "unbumped-chart",
    PlainSecret "plain-secret",
    OnlyInCluster "only-in-cluster",
    NotExportable "not-exportable",
    UnexportedReference "unexported-reference",
    Unreachable "unreachable",
    Refused "refused",
    Conflict "conflict",
    ImmutableField "immutable-field",
    Autoscaled "autoscaled",
    ServerWarning "server-warning",
    NotChecked "not-checked",
    NotPruned "not-pruned",
    Recreation "recreation",
    OtherRun "other-run",
    FailedPod "failed-pod",
}

impl Code {
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Whether it only suggests a slip, with a result that is right as far as the files go.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::UnmatchedImage | Self::UnusedFlag | Self::UnlistedManifest | Self::SharedObject)
    }

    /// Whether Flux fails where a render goes on with this warning, for the user who is at work on it.
    pub fn fails_in_flux(self) -> bool {
        matches!(self, Self::UnsetVariable | Self::LeftOutOfSource)
    }

    /// Whether the value of an [`ALLOW_ANNOTATION`] names it.
    pub fn is_among(self, allowed: &str) -> bool {
        allowed.split(',').any(|name| name.trim() == self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = include_str!("../../docs/check.md");
        for code in Code::ALL {
            assert!(manual.contains(&format!("| `{}` |", code.name())), "{}", code.name());
        }
    }

    #[test]
    fn an_annotation_lists_whole_codes() {
        assert!(Code::OwnedTwice.is_among("no-namespace, owned-twice"));
        assert!(!Code::Other.is_among("other-source"));
    }
}
