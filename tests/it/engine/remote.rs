//! Remote bases and files, from local repositories and a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{ACCOUNT, assert_same};
use crate::support::{Space, Tree};

/// Serves `/a.yaml`. Gives the server's address and its count of requests.
fn serve() -> (String, Arc<AtomicUsize>) {
    let (listener, count) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let served = (format!("http://{}", listener.local_addr().unwrap()), Arc::clone(&count));
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&connection).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            count.fetch_add(1, Ordering::Relaxed);
            let status = if head[0].starts_with("GET /a.yaml ") { "200 OK" } else { "404 Not Found" };
            write!(
                connection,
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{ACCOUNT}",
                ACCOUNT.len()
            )
            .unwrap();
        }
    });
    served
}

fn listing(resource: &str) -> String {
    format!("-- kustomization.yaml\nbuildMetadata: [originAnnotations]\nresources:\n- '{resource}'")
}

#[test]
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
fn a_file_is_fetched_over_http() {
    let (address, _) = serve();
    let tree = Tree::new(&listing(&format!("{address}/a.yaml")));
    assert_same(&tree, ".");
    tree.ours("build --offline").ok().stdout_has("name: robot");
    Tree::new(&listing(&format!("{address}/b.yaml"))).ours("build").exits(1).stderr_has("404");
}

#[test]
fn a_watch_fetches_once() {
    let (address, requests) = serve();
    let space = Space::new(&listing(&format!("{address}/a.yaml")));
    let mut watch = space.watch("");
    space.append("kustomization.yaml", "namePrefix: p-\n");
    watch.expect_stdout("/p-robot created");
    assert_eq!(requests.load(Ordering::Relaxed), 1);
}
