//! Random trees of overlays. `ROUNDS=2000` is the long run.

use super::{compare, scalars};
use crate::support::{Random, Tree, for_seeds, size};

struct Maker<'a> {
    random: &'a mut Random,
    tree: Tree,
    folders: usize,
}

impl Maker<'_> {
    fn string(&mut self) -> String {
        let text = if self.random.one_in(2) {
            self.random.pick(&scalars::PLAIN).to_owned()
        } else {
            scalars::text(self.random)
        };
        scalars::quoted(&text)
    }

    fn app(&mut self, folder: &str, app: &str) {
        let kind = self.random.pick(&["Deployment", "StatefulSet", "DaemonSet"]);
        let [a, b, c, d] = [(); 4].map(|()| scalars::value(self.random));
        let (note, namespace) = (self.string(), self.random.pick(&["", "", "", "  namespace: own\n"]));
        let manifest = format!(
            "apiVersion: apps/v1\nkind: {kind}\nmetadata:\n  name: {app}\n{namespace}  labels: {{tier: web}}
  annotations:\n    note: {note}
spec:
  serviceName: {app}
  selector: {{matchLabels: {{app: {app}}}}}
  template:
    metadata: {{labels: {{app: {app}}}}}
    spec:
      serviceAccountName: {app}
      containers:
      - name: main
        image: web:1
        ports: [{{containerPort: 80}}]
        env:\n        - name: A\n          value: {a}\n        - name: B\n          value: b
        envFrom: [{{configMapRef: {{name: {app}}}}}, {{secretRef: {{name: {app}}}}}]
      volumes: [{{name: v, projected: {{sources: [{{configMap: {{name: {app}}}}}]}}}}]
---\napiVersion: v1\nkind: Service\nmetadata:\n  name: {app}\n{namespace}spec: {{selector: {{app: {app}}}, ports: [{{port: 80}}]}}
---\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {app}\n{namespace}\
---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata:\n  name: {app}\n{namespace}subjects: [{{kind: ServiceAccount, name: {app}}}]
---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: {app}}}\nspec:\n  a10: {b}\n  a2: {c}\n  list:\n  - {d}\n"
        );
        self.tree.write(format!("{folder}/app.yaml"), manifest);
        self.tree.write(format!("{folder}/file.txt"), scalars::text(self.random));
    }

    fn patch(&mut self, app: &str) -> String {
        let value = scalars::value(self.random);
        let workload = "{labelSelector: 'tier in (web)', group: apps}";
        let container = |fields: &str| {
            format!(
                "kind: Any\nmetadata: {{name: any}}\nspec:\n template:\n  spec:\n   containers:\n   - name: main\n     {fields}"
            )
        };
        let (target, patch) = match self.random.below(8) {
            0 => (
                workload.into(),
                container(&format!("env:\n     - name: {}\n       value: {value}", self.random.pick(&["A", "C"]))),
            ),
            1 => (workload.into(), container("env: [{name: B, $patch: delete}]")),
            2 => (workload.into(), container("ports: [{containerPort: 81}]\n   - {name: side, image: web}")),
            3 => ("{kind: Widget}".into(), format!("- op: add\n  path: /spec/list/0\n  value: {value}")),
            4 => (
                format!("{{kind: Widget, name: {app}}}"),
                format!("kind: Widget\nmetadata: {{name: any}}\nspec:\n  a2: {value}"),
            ),
            5 => ("{kind: ConfigMap}".into(), "- {op: add, path: /data/patched, value: text}".into()),
            6 => (
                format!("{{kind: Service, name: {app}}}"),
                "{kind: Service, metadata: {name: any}, $patch: delete}".into(),
            ),
            _ => (
                format!("{{kind: ServiceAccount, name: {app}}}"),
                format!("- {{op: replace, path: /metadata/name, value: new-{app}}}"),
            ),
        };
        format!("- target: {target}\n  patch: {}\n", scalars::quoted(&patch))
    }

    fn transformations(&mut self, app: &str) -> String {
        let level = self.folders;
        let source = self.random.pick(&["metadata.name", "spec.list", "spec.list.0", "spec.a10"]);
        let field = self.random.pick(&[
            "spec.copy",
            "metadata.annotations.copy",
            "spec.template.spec.containers.[name=main].env.[name=A].value",
        ]);
        let (selectors, templates) = (self.random.one_in(2), self.random.one_in(2));
        let fields = [
            format!("namespace: ns{}\n", self.random.below(2)),
            format!("namePrefix: p{level}-\n"),
            format!("nameSuffix: -s{level}\n"),
            format!(
                "labels: [{{pairs: {{l{}: {}}}, includeSelectors: {selectors}, includeTemplates: {templates}}}]\n",
                level % 2,
                self.string()
            ),
            format!("commonAnnotations: {{{}: {}}}\n", self.random.pick(&["note", "other"]), self.string()),
            format!(
                "images: [{{name: web, {}}}]\n",
                self.random.pick(&["newTag: '1.10'", "newName: other", "digest: 'sha256:0'"])
            ),
            format!("patches:\n{}{}", self.patch(app), self.patch(app)),
            format!(
                "replacements:\n- source: {{kind: Widget, name: {app}, fieldPath: {source}}}\n  targets: [{{select: {{group: apps}}, fieldPaths: ['{field}'], options: {{create: true}}}}]\n"
            ),
        ];
        let odds = [3, 3, 4, 3, 3, 3, 2, 8];
        let mut chosen = String::new();
        for (field, odds) in fields.iter().zip(odds) {
            if self.random.one_in(odds) {
                chosen += field;
            }
        }
        chosen
    }

    /// Writes a kustomization, and gives its folder and one of its apps.
    fn layer(&mut self, depth: usize) -> (String, String) {
        self.folders += 1;
        let folder = format!("f{}", self.folders);
        let literal = scalars::quoted(&format!("k{depth}={}", scalars::text(self.random)));
        let (mut file, app) = if depth == 0 {
            let app = format!("app{}", self.folders);
            self.app(&folder, &app);
            let generators = ["configMap", "secret"]
                .map(|kind| format!("{kind}Generator: [{{name: {app}, files: [file.txt], literals: [{literal}]}}]\n"));
            (format!("resources: [app.yaml]\n{}", generators.concat()), app)
        } else {
            let bases: Vec<_> =
                (0..=self.random.below(2)).map(|lower| self.layer(depth.saturating_sub(1 + lower))).collect();
            let (listed, app): (String, _) =
                (bases.iter().map(|(base, _)| format!("- ../{base}\n")).collect(), bases[0].1.clone());
            let behavior = self.random.pick(&["merge", "replace"]);
            let generator =
                format!("configMapGenerator: [{{name: {app}, behavior: {behavior}, literals: [{literal}]}}]\n");
            (format!("resources:\n{listed}{}", if self.random.one_in(3) { &generator } else { "" }), app)
        };
        file += &self.transformations(&app);
        if self.random.one_in(4) {
            let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonLabels: {part: c}\n";
            let component = component.to_owned() + &self.transformations(&app);
            self.tree.write(format!("{folder}/part/kustomization.yaml"), component);
            file += "components: [part]\n";
        }
        self.tree.write(format!("{folder}/kustomization.yaml"), file);
        (folder, app)
    }
}

#[test]
#[ignore = "needs kustomize"]
fn random_overlays_give_kustomizes_bytes() {
    let mut accepted = 0;
    for_seeds(48, |random| {
        let depth = random.below(4);
        let mut maker = Maker { random, tree: Tree::new(""), folders: 0 };
        let (top, _) = maker.layer(depth);
        let (fault, accepts) = compare(&maker.tree, &top);
        accepted += u64::from(accepts);
        let fault = fault?;
        // A documented difference: kustomize cannot read back a block that it began with a tab.
        if !accepts && fault.contains("found a tab character where an indentation") {
            return None;
        }
        Some(format!("{}\n{fault}", maker.tree.keep().display()))
    });
    println!("kustomize accepted {accepted}");
    assert!(accepted >= size(48) / 2, "kustomize accepts only {accepted}, so the comparison says little");
}
