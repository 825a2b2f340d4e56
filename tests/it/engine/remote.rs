//! Remote bases and files, from local repositories and a server on loopback.

use super::{ACCOUNT, assert_same};
use crate::support::{Server, Space, Tree};

fn listing(resource: &str) -> String {
    format!("-- kustomization.yaml\nbuildMetadata: [originAnnotations]\nresources:\n- '{resource}'")
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_git_base_is_fetched_at_its_ref_and_kept_for_offline_use() {
    let remote = Tree::new(&format!("-- app/kustomization.yaml\nresources: [a.yaml]\n-- app/a.yaml\n{ACCOUNT}"));
    remote.commit();
    remote.run("git tag v1").ok();
    let first = remote.run("git rev-parse HEAD").stdout;
    remote.edit("app/a.yaml", "robot", "later");
    remote.commit();
    let tree = Tree::new("");
    for query in ["", "?ref=v1", "?ref=main&timeout=90s", &format!("?version={}", first.trim())] {
        tree.add(&listing(&format!("file://{}//app{query}", remote.root.display())));
        tree.ours("build --offline").exits(1).stderr_has("--offline");
        assert_same(&tree, ".");
    }
    drop(remote);
    tree.ours("build --offline").ok().stdout_has("name: robot");
}

#[test]
#[ignore = "needs git"]
fn a_ref_is_never_an_option_or_a_command() {
    let (remote, tree) = (Tree::new(&listing("none")), Tree::new(""));
    remote.commit();
    let witness = tree.root.join("witness");
    for reference in ["--upload-pack=touch+@", "$(touch+@)", "main;touch+@"] {
        let reference = reference.replace('@', witness.to_str().unwrap());
        tree.add(&listing(&format!("file://{}?ref={reference}", remote.root.display())));
        tree.ours("build").exits(1).stderr_has("kustomization.yaml");
        assert!(!witness.exists());
    }
}

#[test]
fn a_file_is_fetched_over_http_and_kept_for_offline_use() {
    let server = Server::answering("200 OK", ACCOUNT);
    let tree = Tree::new(&listing(&format!("{}/a.yaml", server.url)));
    tree.ours("build --offline").exits(1).stderr_has("--offline");
    tree.ours("build").ok().stdout_has("name: robot");
    tree.ours("build --offline").ok().stdout_has("name: robot");
    assert_eq!(server.requests(), ["GET /a.yaml HTTP/1.1"]);
}

#[test]
fn a_file_that_the_server_lacks_is_an_error() {
    let server = Server::answering("404 Not Found", ACCOUNT);
    Tree::new(&listing(&format!("{}/a.yaml", server.url))).ours("build").exits(1).stderr_has("404");
}

#[test]
#[ignore = "needs kustomize"]
fn a_fetched_file_gives_kustomizes_bytes() {
    let server = Server::answering("200 OK", ACCOUNT);
    assert_same(&Tree::new(&listing(&format!("{}/a.yaml", server.url))), ".");
}

#[test]
#[ignore = "needs a cluster"]
fn a_watch_fetches_once() {
    let server = Server::answering("200 OK", ACCOUNT);
    let space = Space::new(&listing(&format!("{}/a.yaml", server.url)));
    let mut watch = space.watch("");
    space.append("kustomization.yaml", "namePrefix: p-\n");
    watch.expect_stdout("/p-robot created");
    assert_eq!(server.requests().len(), 1);
}
