//! A render that reuses earlier work equals one from nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proptest::prelude::*;

use super::request;
use crate::render::workspace::Workspace;
use crate::render::{Rendered, Request, Retention, SpecChoice, Stop, UnitId, VariableFlags};
use crate::source::Record;
use crate::{seeded, yaml};

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}, spec: {containers: [{name: c, image: i, envFrom: [{configMapRef: {name: c}}]}]}}";
const SPEC: &str = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: k}, spec: {path: ./top, sourceRef: {kind: GitRepository, name: r}, @}}";

/// Each file: its path, a template, and what may stand for `@` in that. It starts with the first.
const FILES: &[(&str, &str, &[&str])] = &[
    (
        "flux.yaml",
        SPEC,
        &[
            "prune: true",
            "namePrefix: f-",
            "components: [../part]",
            "commonMetadata: {labels: {c: d}}",
            "postBuild: {substitute: {W: spec}}",
        ],
    ),
    ("vars.env", "V=@", &["one", "two", "1", "one\nW=env"]),
    (
        "top/kustomization.yaml",
        "resources: [../a, ../b]\n@",
        &[
            "",
            "namespace: top",
            "namePrefix: t-",
            "components: [../part]",
            "patches: [{path: patch.yaml, target: {labelSelector: a=b}}]",
            "commonLabels: {a: c}\nimages: [{name: i, newTag: t}]",
            "buildMetadata: [originAnnotations]",
            "sortOptions: {order: fifo}",
            "configMapGenerator: [{name: a-c, behavior: merge, literals: [top=x]}]",
            "replacements: [{source: {name: a-c, fieldPath: data.k}, targets: [{select: {kind: Pod}, fieldPaths: [spec.containers.0.image]}]}]",
        ],
    ),
    (
        "top/patch.yaml",
        "{kind: Pod, metadata: {name: any}, @}",
        &["spec: {hostname: x}", "spec: {hostname: '${V}'}", "$patch: delete"],
    ),
    (
        "part/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n@",
        &["nameSuffix: -s", "commonAnnotations: {n1: v}"],
    ),
    (
        "a/kustomization.yaml",
        "namePrefix: a-\nresources: [pod.yaml]\n@",
        &[
            "configMapGenerator: [{name: c, envs: [c.env]}]",
            "",
            "configMapGenerator: [{name: c, files: [k=c.env], options: {disableNameSuffixHash: true}}]",
            "configMapGenerator: [{name: c, envs: [c.env]}]\nvars: [{name: N1, objref: {apiVersion: v1, kind: ConfigMap, name: c}}]",
        ],
    ),
    ("a/c.env", "k=@", &["x", "y", "${V}", "${W:=none}"]),
    (
        "a/pod.yaml",
        "@",
        &[
            POD,
            "",
            "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{args: [$(N1), 'x${V}']}]}}",
            "broken: [",
        ],
    ),
    (
        "b/kustomization.yaml",
        "@",
        &[
            "resources: [pod.yaml]\nconfigMapGenerator: [{name: c, envs: [c.env]}]",
            "resources: [../a]\nnamespace: b",
            "resources: [pod.yaml]",
        ],
    ),
    ("b/c.env", "k=@", &["x", "${V}"]),
    (
        "b/pod.yaml",
        "@",
        &[POD, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{configMap: {name: a-c}}]}}"],
    ),
];

#[derive(Clone, Debug)]
enum Edit {
    Write(usize, usize),
    Delete(usize),
    Swap(&'static str, &'static str),
}

fn edits() -> impl Strategy<Value = Vec<Vec<Edit>>> {
    let swaps = vec![
        ("a", "b"),
        ("a/c.env", "b/c.env"),
        ("a/pod.yaml", "b/pod.yaml"),
        ("a/kustomization.yaml", "a/Kustomization"),
        ("part", "away"),
    ];
    let edit = prop_oneof![
        20 => (0..FILES.len(), 0..60usize).prop_map(|(file, form)| Edit::Write(file, form)),
        1 => (0..FILES.len()).prop_map(Edit::Delete),
        2 => prop::sample::select(swaps).prop_map(|(one, other)| Edit::Swap(one, other)),
    ];
    prop::collection::vec(prop::collection::vec(edit, 1..3), 1..10)
}

/// Gives the paths that a file watcher would report.
fn make(root: &Path, edit: &Edit) -> Vec<PathBuf> {
    match *edit {
        Edit::Write(file, form) => {
            let (path, template, forms) = FILES[file];
            let path = root.join(path);
            let folder = path.parent().unwrap().to_owned();
            let is_new_folder = fs::create_dir(&folder).is_ok();
            fs::write(&path, template.replace('@', forms[form % forms.len()])).unwrap();
            if is_new_folder { vec![folder, path] } else { vec![path] }
        }
        Edit::Delete(file) => {
            let path = root.join(FILES[file].0);
            if fs::remove_file(&path).is_ok() { vec![path] } else { Vec::new() }
        }
        Edit::Swap(one, other) => {
            for (from, to) in [(one, "swap"), (other, one), ("swap", other)] {
                // Either may be missing, which makes it a rename.
                let _ = fs::rename(root.join(from), root.join(to));
            }
            vec![root.join(one), root.join(other)]
        }
    }
}

fn workspace_of(root: &Path, record: Arc<Record>, retention: Retention) -> (Workspace, UnitId) {
    let mut workspace = Workspace::new(Arc::clone(&record), record.sibling(), retention, Arc::default());
    let unit = workspace.add(Request {
        spec: SpecChoice::File(root.join("flux.yaml")),
        variables: VariableFlags { env_files: vec![root.join("vars.env")], ..VariableFlags::default() },
        roll_unhashed: true,
        ..request(root.join("top"))
    });
    (workspace, unit)
}

fn outcome((workspace, unit): &mut (Workspace, UnitId)) -> Vec<String> {
    match workspace.render(*unit).as_deref() {
        Ok(Rendered { resources, warnings, .. }) => {
            let objects =
                resources.iter().map(|resource| format!("{}{:?}", yaml::emit(&resource.object.node), resource.uses));
            objects.chain(warnings.iter().map(|warning| warning.message.clone())).collect()
        }
        Err(Stop::Failed(error)) => vec![error.message.clone()],
        Err(Stop::Needs(queries)) => panic!("an offline render asks for {queries:?}"),
    }
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn after_any_edits_the_cached_render_equals_a_cold_one(saves in edits()) {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::source::real_path(folder.path()).unwrap();
        for file in 0..FILES.len() {
            make(&root, &Edit::Write(file, 0));
        }
        let record = Record::of_disk();
        let mut warm = workspace_of(&root, Arc::clone(&record), Retention::Keep);
        // Four objects, and the warning that they have no namespace.
        prop_assert_eq!(outcome(&mut warm).len(), 5);
        for save in saves {
            record.refresh(&save.iter().flat_map(|edit| make(&root, edit)).collect::<Vec<_>>());
            let mut cold = workspace_of(&root, Record::of_disk(), Retention::Discard);
            prop_assert_eq!(outcome(&mut warm), outcome(&mut cold));
        }
    }
}
