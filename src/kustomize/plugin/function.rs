//! Exec KRM functions: programs that read a ResourceList and print another.

use std::path::Path;
use std::process::Command;

use crate::diagnostic::{Result, SourceFile, problem};
use crate::kustomize::generate::Behavior;
use crate::kustomize::object::duplicates::Duplicates;
use crate::kustomize::object::set::ObjectSet;
use crate::kustomize::object::{Object, check_identity, flatten_metadata};
use crate::kustomize::site::Site;
use crate::source::{Reach, program};
use crate::yaml::decode::{Mode, decode, decode_fields, read_config};
use crate::yaml::{self, Dialect, Node, Text};

/// Tells which object an item was, so that its earlier names survive the function.
const POSITION: &str = "internal.config.kubernetes.io/id";

const WAY_OUT: &str =
    "pass kustomize's own output on standard input: kustomize build … | kubectl kustomize-watch apply -";

pub struct Function {
    config: Object,
    exec: Exec,
}

#[derive(Default)]
struct Exec {
    path: Text,
    arguments: Vec<Text>,
    environment: Vec<Text>,
}

decode_fields!(Exec, |fields| Exec {
    path: fields.get("path")?,
    arguments: fields.get("args")?,
    environment: fields.get("envs")?
});

impl Exec {
    /// What a plugin's configuration says to run, if that is supported and allowed.
    fn of(config: &Object, site: &Site<'_>) -> Result<Self> {
        let spec = function_spec(&config.node)?;
        let kind = &config.id.gvk.kind;
        if spec.get("container").is_some() || config.annotation("config.kubernetes.io/container").is_some() {
            return Err(problem!("{kind} is a container function, and those are not supported").help(WAY_OUT));
        }
        let Some(exec) = spec.get("exec") else {
            return Err(problem!("{kind} is a Go or legacy exec plugin, and those are not supported").help(WAY_OUT));
        };
        if !site.options.enable_exec {
            return Err(
                problem!("{kind} is an exec function, which runs a program").help("allow it with `--enable-exec`")
            );
        }
        if matches!(site.folder.reach, Reach::Clone(_)) {
            return Err(problem!("{kind} is an exec function of a remote base, and those are not run").help(WAY_OUT));
        }
        decode(exec, Mode::Strict)
    }

    fn command(&self, folder: &Path) -> Command {
        let is_path = self.path.contains(std::path::is_separator);
        let program = if is_path { folder.join(&self.path) } else { self.path.as_str().into() };
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .args(&self.arguments)
            .envs(self.environment.iter().filter_map(|pair| pair.split_once('=')));
        command
    }
}

/// From either annotation, or else from the older `configFn`.
fn function_spec(config: &Node) -> Result<Node> {
    for name in ["config.kubernetes.io/function", "config.k8s.io/function"] {
        if let Some(text) = config.at(&["metadata", "annotations", name]) {
            return read_config(&SourceFile::embedded(text.text(), text.mark()));
        }
    }
    yaml::normalize(config.at(&["metadata", "configFn"]).unwrap_or(&Node::null()), Dialect::Manifest)
}

impl Function {
    pub fn new(config: &Object, site: &Site<'_>) -> Result<Self> {
        Ok(Self { exec: Exec::of(config, site).map_err(|error| config.blame(error))?, config: config.clone() })
    }

    pub fn generate(&self, site: &Site<'_>) -> Result<Vec<(Object, Behavior)>> {
        let mut generated = Vec::new();
        for mut node in self.call(Vec::new(), site).map_err(|error| self.config.blame(error))? {
            let behavior = Behavior::parse(&take_annotation(&mut node, "kustomize.config.k8s.io/behavior"));
            let wants_hash = match take_annotation(&mut node, "kustomize.config.k8s.io/needs-hash").as_str() {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
                "" | "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
                _ => {
                    let error = problem!("the function gave needs-hash a value that is neither true nor false");
                    return Err(self.config.blame(error));
                }
            };
            let mut object = Object::new(node, site.schema);
            let history = object.history_mut();
            history.generated = true;
            history.wants_hash = wants_hash;
            generated.push((object, behavior));
        }
        Ok(generated)
    }

    pub fn transform(&self, set: &mut ObjectSet, site: &Site<'_>) -> Result<()> {
        let mut items = Vec::new();
        for (position, object) in set.objects().iter().enumerate() {
            let mut node = object.node.clone();
            node.make_map_at(&["metadata", "annotations"]).insert(POSITION, Node::string(position.to_string()));
            flatten_metadata(&mut node, "annotations");
            items.push(yaml::printed(&node, Dialect::Manifest).map_err(|error| object.blame(error))?);
        }
        let mut results = Vec::new();
        for mut node in self.call(items, site).map_err(|error| self.config.blame(error))? {
            let position: Option<usize> = take_annotation(&mut node, POSITION).parse().ok();
            let before = position.and_then(|position| set.objects().get(position));
            let mut object = Object::new(node, site.schema);
            *object.history_mut() = before.map(|before| before.history.clone()).unwrap_or_default();
            // An object keeps its place and its vars only if it keeps its identity.
            let place = set.named(&object.id.name).find(|(_, known)| known.id.same(&object.id));
            *object.var_names_mut() = place.map(|(_, known)| known.var_names.clone()).unwrap_or_default();
            results.push((place.map_or(usize::MAX, |(position, _)| position), object));
        }
        results.sort_by_key(|(place, _)| *place);
        *set = ObjectSet::default();
        for (_, object) in results {
            set.push(object, Duplicates::Error)?;
        }
        Ok(())
    }

    /// Runs the program on `items`; a generator, which has none, is given its own configuration.
    fn call(&self, items: Vec<Node>, site: &Site<'_>) -> Result<Vec<Node>> {
        let mut config = self.config.node.clone();
        let annotations = config.make_map_at(&["metadata", "annotations"]);
        annotations.insert("config.kubernetes.io/local-config", Node::string("true"));
        let config = yaml::printed(&config, Dialect::Manifest)?;
        self.watch_inputs(&config, site);
        let items = if items.is_empty() { vec![config.clone()] } else { items };
        let list = [
            ("apiVersion", Node::string("config.kubernetes.io/v1")),
            ("kind", Node::string("ResourceList")),
            ("items", items.into()),
            ("functionConfig", config),
        ];
        let input = yaml::emit_unfolded(&list.into_iter().collect());
        self.read_output(&program::run(&mut self.exec.command(&site.folder.path), input.as_bytes(), None)?)
    }

    /// A function may print a list, or just the objects.
    fn read_output(&self, output: &[u8]) -> Result<Vec<Node>> {
        let name = format!("<output of {}>", self.exec.path);
        let text = SourceFile::new(&name, yaml::to_text(Path::new(&name), output)?);
        let mut objects = Vec::new();
        for document in &yaml::parse(&text, Dialect::Manifest)? {
            let items = match document.text_at(&["kind"]) {
                "ResourceList" | "List" => document.items_at(&["items"]),
                _ => std::slice::from_ref(document),
            };
            for item in items.iter().filter(|item| !item.is_nothing()) {
                check_identity(item)?;
                objects.push(item.clone());
            }
        }
        Ok(objects)
    }

    /// What a program reads cannot be known. The program itself is watched, and so is every file
    /// that its arguments or its configuration name.
    fn watch_inputs(&self, config: &Node, site: &Site<'_>) {
        let watch = |text: &str| {
            // An unreadable file is the program's to complain of.
            site.loader.tracker.read_if_file(&site.folder.path, Path::new(text));
        };
        for text in self.exec.arguments.iter().chain([&self.exec.path]) {
            watch(text);
        }
        config.for_each_value(&mut |scalar| {
            let may_be_path = scalar.text.len() < 256 && !scalar.text.contains(['\n', '\0']);
            if may_be_path {
                watch(&scalar.text);
            }
        });
    }
}

fn take_annotation(node: &mut Node, name: &str) -> Text {
    let taken = node.remove_at(&["metadata", "annotations", name]);
    flatten_metadata(node, "annotations");
    taken.map(|value| value.text().into()).unwrap_or_default()
}
