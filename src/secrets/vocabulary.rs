//! The words that manifests and messages are made of.
//!
//! Secrets hold such words too, as a user's name or a setting. To mask one wherever it stands would
//! make the output unreadable, and whoever read around the mask would know the word.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const WORDS: &str = "
    access account admin always annotations apiversion applied apply apps args available batch before after build
    cannot change changed client cluster command config configmap configured container containers context controller
    core create created data database debug default delete deleted deployment development diff disabled edit enabled
    error failed false field file files flux folder from group helm host http https ifnotpresent image immutable info
    invalid json keys kind kube kubectl kubernetes kustomization kustomize label labels latest limits list local
    localhost main manager memory message metadata must name names namespace never none null object objects opaque
    password patch path pods port ports prod production ready release replicas requests required resource resources
    root scale secret secrets selector server service side skipped source spec staging status string system template
    test that this token true type unchanged update user username v1alpha1 v1alpha2 v1beta1 v1beta2 value values
    variable version volume volumes warn warning watch with yaml
";

pub fn is_common_word(word: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(word.to_ascii_lowercase().as_str())
}
