//! What Flux does to each built object by itself: decryption, and then substitution.

use super::rehash::Change;
use crate::diagnostic::{Code, Diagnostic, Mark, Result, problem};
use crate::flux::sops::Sops;
use crate::flux::substitute::{self, Use};
use crate::flux::{GROUP, Secrecy, Spec, Variable, Variables, placeholder, sops};
use crate::kustomize::{Object, Stage};
use crate::render::request::Request;
use crate::render::secrecy;
use crate::secrets::Secrets;
use crate::yaml::Text;

/// What the threads that prepare objects share of a render's means.
pub struct Means<'a> {
    pub request: &'a Request,
    pub sops: &'a Sops,
    pub secrets: &'a Secrets,
}

pub struct Prepared {
    pub change: Change,
    /// The object between the two steps.
    pub decrypted: Object,
    pub warnings: Vec<Diagnostic>,
    pub is_encrypted: bool,
    pub has_placeholders: bool,
    pub secret_values: Vec<Text>,
    /// What decryption and substitution have brought to light.
    secrets: Vec<Text>,
    variables: Vec<UsedVariable>,
}

/// A variable that was asked for, as it was then.
struct UsedVariable {
    used: Use,
    value: Option<Variable>,
}

impl Prepared {
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.variables.iter().map(|variable| &variable.used)
    }

    pub fn overrides_secret(&self) -> bool {
        self.variables.iter().flat_map(|used| &used.value).any(|variable| variable.secrecy == Secrecy::OverridesSecret)
    }

    /// Each render does this, so that a watch never forgets a secret that is in use.
    pub fn note_secrets(&self, means: &Means<'_>) {
        secrecy::note_content(means.secrets, &self.change.now.node);
        for secret in &self.secrets {
            means.secrets.add(secret.as_str());
        }
    }

    /// Whether `variables` would give the same result.
    pub fn holds_for(&self, variables: &Variables) -> bool {
        self.variables.iter().all(|then| variables.get(&then.used.name) == then.value.as_ref())
    }
}

pub fn prepare(means: &Means<'_>, built: &Object, spec: Option<&Spec>, variables: &Variables) -> Result<Prepared> {
    let mut object = built.clone();
    if spec.is_some() && object.id.gvk.version.is_empty() {
        return Err(object.blame(problem!("the object has no apiVersion").code(Code::BuildFailed)));
    }
    let decrypts = means.request.decrypts(spec);
    let mut secrets = Vec::new();
    if decrypts {
        secrets = values_from_decrypted_files(means, &object);
        secrets.extend(means.sops.decrypt_object(&mut object)?);
        object.note(|| Stage::Decryption.at(None));
    }
    let decrypted = object.clone();
    let has_placeholders = means.request.may_have_placeholders() && placeholder::is_in_object(&object.node);
    let mut warnings = Vec::new();
    let is_encrypted = sops::is_refused(&object.node);
    if is_encrypted && spec.is_some() {
        let warning = object.blame(
            problem!("the object is encrypted, and the Flux Kustomization has no decryption")
                .code(Code::StillEncrypted),
        );
        warnings.push(warning.help("add spec.decryption, or pass `--decrypt`"));
    }
    if !is_encrypted && let Some(ciphertext) = sops::first_ciphertext(&object.node) {
        let warning = problem!("the object has a value that sops encrypted, and is applied with the ciphertext")
            .code(Code::StillEncrypted);
        let help = if decrypts {
            "Flux decrypts whole objects, patches and the files of a secretGenerator, but not those of a configMapGenerator"
        } else {
            "add `spec.decryption`, or pass `--decrypt`"
        };
        let opt_out = format!("if that is meant, annotate the object `{GROUP}/decrypt: disabled`");
        warnings.push(object.blame(warning.at(&ciphertext.mark).secret(true)).help(help).help(opt_out));
    }

    let options = substitute::Options { has_spec: spec.is_some(), ..means.request.substitution };
    let post_build = spec.and_then(|spec| spec.post_build.as_ref());
    // A file that a build step has emptied for a moment must not let `${TAG}` through.
    let has_env_file = !means.request.variables.env_files.is_empty();
    let substitutes = !variables.is_empty()
        || post_build.is_some_and(|post_build| post_build.always)
        || options.lists_variables
        || has_env_file;
    let mut used_variables = Vec::new();
    let mut secret_values = secrets.clone();
    if substitutes {
        let result = substitute::substitute(&object, variables, options)?;
        for used in result.uses {
            used_variables.push(UsedVariable { value: variables.get(&used.name).cloned(), used });
        }
        warnings.extend(result.warnings);
        object = result.object;
        object.note(|| Stage::Substitution.at(None));
        secret_values.extend(result.secret_values);
        secrets.extend(result.derived_secrets);
    } else if post_build.is_some()
        && let Some(warning) = substitute::left_as_written(&object)
    {
        warnings.push(warning);
    }
    let change = Change::new(built, object)?;
    Ok(Prepared {
        change,
        decrypted,
        warnings,
        is_encrypted,
        has_placeholders,
        secret_values,
        secrets,
        variables: used_variables,
    })
}

/// What an encrypted patch has put in an object. The patch's other values are as public as its file.
fn values_from_decrypted_files(means: &Means<'_>, object: &Object) -> Vec<Text> {
    let mut values = Vec::new();
    object.node.for_each_value(&mut |scalar| {
        if scalar.mark.as_ref().is_some_and(Mark::is_in_secret_file) && means.secrets.has(&scalar.text) {
            values.push(scalar.text.clone());
        }
    });
    values
}
