//! Several Kustomizations at once, in a repository that is only in memory.

use std::sync::Arc;

use super::request;
use crate::diagnostic::SourceFile;
use crate::render::workspace::Workspace;
use crate::render::{Answer, OutsideSources, Query, Rendered, Request, Retention, Stop, Tree, UnitId, Worker};
use crate::source::{Memory, Record};
use crate::yaml::{self, Dialect};

fn kustomization(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\n\
         spec: {{path: {path}, sourceRef: {{kind: GitRepository, name: flux-system}}, {more}}}\n"
    )
}

fn config_map(name: &str, value: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: flux-system}}\ndata:\n  value: {value}\n"
    )
}

/// `root` renders itself, `apps` and `infra`. `apps` renders `db` and `web`, which share a base and
/// take their variables from `infra`.
fn repository() -> Arc<Memory> {
    let with_settings = "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}";
    Memory::with(&[
        (".git/HEAD", ""),
        (".gitignore", "old/"),
        ("cluster/apps.yaml", &kustomization("apps", "./apps", "postBuild: {substitute: {TEAM: shop}}")),
        ("cluster/infra.yaml", &kustomization("infra", "./infra", "")),
        ("cluster/root.yaml", &kustomization("root", "./cluster", "")),
        ("old/web.yaml", &kustomization("former-web", "./web", "")),
        ("infra/settings.yaml", &config_map("settings", "eu")),
        ("apps/db.yaml", &kustomization("db", "./db", with_settings)),
        ("apps/web.yaml", &kustomization("web", "./web", &format!("namePrefix: '${{TEAM}}-', {with_settings}"))),
        ("base/kustomization.yaml", "resources: [base.yaml]"),
        ("base/base.yaml", &config_map("base", "one")),
        ("db/kustomization.yaml", "resources: [db.yaml, ../base]"),
        ("db/db.yaml", &config_map("db", "db-${value}")),
        ("web/kustomization.yaml", "resources: [web.yaml, ../base]"),
        ("web/web.yaml", &config_map("web", "web-${value}")),
    ])
}

/// The ConfigMaps, as `NAME=VALUE`.
fn values(rendered: &Rendered) -> Vec<String> {
    let objects = rendered.resources.iter().map(|resource| &resource.object);
    objects
        .filter(|object| object.id.gvk.kind == "ConfigMap")
        .map(|object| format!("{}={}", object.id.name, object.node.text_at(&["data", "value"])))
        .collect()
}

struct TwoUnits {
    memory: Arc<Memory>,
    record: Arc<Record>,
    workspace: Workspace,
    db: UnitId,
    web: UnitId,
}

impl TwoUnits {
    fn new(outside_sources: OutsideSources) -> Self {
        let memory = repository();
        let record = Record::new(memory.clone());
        let mut workspace = Workspace::new(Arc::clone(&record), record.sibling(), Retention::Keep, Arc::default());
        let db = workspace.add(Request { outside_sources, ..request(Memory::path("db")) });
        let web = workspace.add(Request { outside_sources, ..request(Memory::path("web")) });
        Self { memory, record, workspace, db, web }
    }

    fn save(&self, path: &str, text: &str) {
        assert!(!self.record.refresh(&[self.memory.write(path, text)]).is_empty());
    }

    fn render(&mut self, unit: UnitId) -> Arc<Rendered> {
        self.workspace.render(unit).unwrap()
    }

    fn knows(&self, path: &str) -> bool {
        self.record.knows(&Memory::path(path))
    }
}

#[test]
fn only_the_unit_whose_file_was_edited_is_rendered_again() {
    let mut units = TwoUnits::new(OutsideSources::Missing);
    let db = units.render(units.db);
    assert_eq!(values(&units.render(units.web)), ["shop-base=one", "shop-web=web-eu"]);

    units.save("web/web.yaml", &config_map("web", "edited"));
    assert_eq!(values(&units.render(units.web)), ["shop-base=one", "shop-web=edited"]);
    assert!(Arc::ptr_eq(&units.render(units.db), &db));

    units.save("base/base.yaml", &config_map("base", "two"));
    assert_eq!(values(&units.render(units.web)), ["shop-base=two", "shop-web=edited"]);
    assert_eq!(values(&units.render(units.db)), ["base=two", "db=db-eu"]);
}

#[test]
fn a_file_is_watched_until_no_unit_reads_it() {
    let mut units = TwoUnits::new(OutsideSources::Missing);
    units.render(units.db);
    units.render(units.web);
    assert!(!units.knows("old/web.yaml") && !units.knows(".gitignore"), "the scan is not watched");

    units.save("web/kustomization.yaml", "resources: [");
    assert!(units.workspace.render(units.web).is_err());
    assert!(units.knows("web/web.yaml"), "a failed render gives nothing up");

    units.save("web/kustomization.yaml", "resources: [web.yaml]");
    units.render(units.web);
    assert!(units.knows("base/base.yaml"));

    units.save("db/kustomization.yaml", "resources: [db.yaml]");
    units.render(units.db);
    assert!(!units.knows("base/base.yaml"));
}

fn settings(value: &str) -> Answer {
    yaml::parse(&SourceFile::new("answer", config_map("settings", value)), Dialect::Manifest).unwrap().into()
}

fn only_query(workspace: &mut Workspace, unit: UnitId) -> Query {
    let Err(Stop::Needs(mut queries)) = workspace.render(unit) else { panic!("the render asks for nothing") };
    assert_eq!(queries.len(), 1);
    queries.remove(0)
}

#[test]
fn an_answer_is_shared_until_no_unit_asks_for_it() {
    let mut units = TwoUnits::new(OutsideSources::FromCluster);
    let query = only_query(&mut units.workspace, units.db);
    units.workspace.answer(query.clone(), settings("us"));
    assert_eq!(values(&units.render(units.web))[1], "shop-web=web-us");
    assert_eq!(values(&units.render(units.db))[1], "db=db-us");

    units.workspace.answer(query.clone(), settings("asia"));
    assert_eq!(values(&units.render(units.db))[1], "db=db-asia");

    units.save("apps/db.yaml", &kustomization("db", "./db", ""));
    units.render(units.db);
    assert!(units.workspace.answers().contains_key(&query));

    units.save("apps/web.yaml", &kustomization("web", "./web", ""));
    units.render(units.web);
    units.workspace.answer(query, settings("late"));
    assert!(units.workspace.answers().is_empty());
}

#[tokio::test]
async fn a_tree_is_rendered_from_memory_each_after_its_parent() {
    assert!(!Memory::path("").exists());
    let worker = Worker::start(Record::new(repository()), Retention::Discard, Arc::default()).unwrap();
    let root = Request { is_recursive: true, ..request(Memory::path("cluster")) };
    let visits = Tree::new(&worker, &root)
        .of_folder(async |unit| Ok::<_, crate::diagnostic::Diagnostic>(Ok(worker.render(unit).await.unwrap())))
        .await;
    let mut lines = Vec::new();
    for rendered in visits.unwrap().into_iter().map(|visit| visit.outcome.unwrap()) {
        assert!(rendered.warnings.is_empty(), "{:?}", rendered.warnings);
        lines.push(format!("{}: {}", rendered.spec.as_ref().unwrap().name, values(&rendered).join(" ")));
    }
    assert_eq!(
        lines,
        ["root: ", "apps: ", "db: base=one db=db-eu", "web: shop-base=one shop-web=web-eu", "infra: settings=eu"]
    );
}
