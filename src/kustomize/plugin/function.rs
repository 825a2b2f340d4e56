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

impl Function {
    pub fn new(config: &Object, site: &Site<'_>) -> Result<Self> {
        let read = || {
            let annotation = ["config.kubernetes.io/function", "config.k8s.io/function"]
                .iter()
                .find_map(|name| config.node.at(&["metadata", "annotations", name]));
            let spec = match annotation {
                Some(text) => read_config(&SourceFile::embedded(text.text(), text.mark()))?,
                None => yaml::normalize(
                    config.node.at(&["metadata", "configFn"]).unwrap_or(&Node::null()),
                    Dialect::Manifest,
                )?,
            };
            let kind = &config.id.gvk.kind;
            match spec.get("exec") {
                _ if spec.get("container").is_some()
                    || config.annotation("config.kubernetes.io/container").is_some() =>
                {
                    Err(problem!("{kind} is a container function, and those are not supported").help(WAY_OUT))
                }
                None => {
                    Err(problem!("{kind} is a Go or legacy exec plugin, and those are not supported").help(WAY_OUT))
                }
                Some(_) if !site.options.enable_exec => {
                    Err(problem!("{kind} is an exec function, which runs a program")
                        .help("allow it with --enable-exec"))
                }
                Some(_) if matches!(site.folder.reach, Reach::Clone(_)) => {
                    Err(problem!("{kind} is an exec function of a remote base, and those are not run").help(WAY_OUT))
                }
                Some(exec) => decode(exec, Mode::Strict),
            }
        };
        Ok(Self { exec: read().map_err(|error| config.blame(error))?, config: config.clone() })
    }

    pub fn generate(&self, site: &Site<'_>) -> Result<Vec<(Object, Behavior)>> {
        let generated = self.call(Vec::new(), site)?.into_iter().map(|mut node| {
            let behavior = Behavior::parse(&take_annotation(&mut node, "kustomize.config.k8s.io/behavior"));
            let wants_hash = match take_annotation(&mut node, "kustomize.config.k8s.io/needs-hash").as_str() {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
                "" | "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
                _ => {
                    return Err(self
                        .config
                        .blame(problem!("the function gave needs-hash a value that is neither true nor false")));
                }
            };
            let mut object = Object::new(node, site.schema);
            (object.history_mut().generated, object.history_mut().wants_hash) = (true, wants_hash);
            Ok((object, behavior))
        });
        generated.collect()
    }

    pub fn transform(&self, set: &mut ObjectSet, site: &Site<'_>) -> Result<()> {
        let items = set.objects().iter().enumerate().map(|(position, object)| {
            let mut node = object.node.clone();
            node.make_map()
                .map_at("metadata")
                .map_at("annotations")
                .insert(POSITION, Node::string(position.to_string()));
            flatten_metadata(&mut node, "annotations");
            yaml::printed(&node, Dialect::Manifest).map_err(|error| object.blame(error))
        });
        let mut results = Vec::new();
        for mut node in self.call(items.collect::<Result<_>>()?, site)? {
            let before = take_annotation(&mut node, POSITION)
                .parse()
                .ok()
                .and_then(|position: usize| set.objects().get(position));
            let mut object = Object::new(node, site.schema);
            *object.history_mut() = before.map(|before| before.history.clone()).unwrap_or_default();
            // An object keeps its place and its vars only if it keeps its identity.
            let place = set.named(&object.id.name).find(|(_, known)| known.id.same(&object.id));
            *object.var_names_mut() = place.map(|(_, known)| known.var_names.clone()).unwrap_or_default();
            results.push((place.map_or(usize::MAX, |(position, _)| position), object));
        }
        results.sort_by_key(|(place, _)| *place);
        *set = ObjectSet::default();
        results.into_iter().try_for_each(|(_, object)| set.push(object, Duplicates::Error))
    }

    /// Runs the program on `items`; a generator, which has none, is given its own configuration.
    fn call(&self, items: Vec<Node>, site: &Site<'_>) -> Result<Vec<Node>> {
        let call = || {
            let mut config = self.config.node.clone();
            config
                .make_map()
                .map_at("metadata")
                .map_at("annotations")
                .insert("config.kubernetes.io/local-config", Node::string("true"));
            let config = yaml::printed(&config, Dialect::Manifest)?;
            self.watch_inputs(&config, site);
            let items = if items.is_empty() { vec![config.clone()] } else { items };
            let list = [
                ("apiVersion", Node::string("config.kubernetes.io/v1")),
                ("kind", Node::string("ResourceList")),
                ("items", items.into()),
                ("functionConfig", config),
            ];
            let is_path = self.exec.path.contains(std::path::is_separator);
            let mut command = Command::new(if is_path {
                site.folder.path.join(&self.exec.path)
            } else {
                self.exec.path.as_str().into()
            });
            command
                .current_dir(&site.folder.path)
                .args(&self.exec.arguments)
                .envs(self.exec.environment.iter().filter_map(|pair| pair.split_once('=')));
            let output = program::run(&mut command, yaml::emit_unfolded(&list.into_iter().collect()).as_bytes(), None)?;
            let name = format!("<output of {}>", self.exec.path);
            let documents =
                yaml::parse(&SourceFile::new(&name, yaml::to_text(Path::new(&name), &output)?), Dialect::Manifest)?;
            let items = documents.iter().flat_map(|document| match document.text_at(&["kind"]) {
                "ResourceList" | "List" => document.get("items").map_or(&[][..], Node::items),
                _ => std::slice::from_ref(document),
            });
            items
                .filter(|item| !item.is_nothing())
                .map(|item| check_identity(item).map(|()| item.clone()))
                .collect::<Result<_>>()
        };
        call().map_err(|error| self.config.blame(error))
    }

    /// What a program reads cannot be known. The program itself is watched, and so is every file
    /// that its arguments or its configuration name.
    fn watch_inputs(&self, config: &Node, site: &Site<'_>) {
        let watch = |text: &str| {
            // An unreadable file is the program's to complain of.
            site.loader.tracker.read_if_file(&site.folder.path, Path::new(text));
        };
        self.exec.arguments.iter().chain([&self.exec.path]).for_each(|text| watch(text));
        config.for_each_value(&mut |scalar| {
            if scalar.text.len() < 256 && !scalar.text.contains(['\n', '\0']) {
                watch(&scalar.text);
            }
        });
    }
}

fn take_annotation(node: &mut Node, name: &str) -> Text {
    let taken = node
        .at_mut(&["metadata", "annotations"])
        .and_then(Node::as_map_mut)
        .and_then(|annotations| annotations.remove(name));
    flatten_metadata(node, "annotations");
    taken.map(|value| value.text().into()).unwrap_or_default()
}
