//! Running a credential plugin, by the protocol `client.authentication.k8s.io`.
//!
//! It runs beside the event loop, so keys and signals answer meanwhile. No error quotes its output.

use std::io::{ErrorKind, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::connection::Settings;
use super::kubeconfig::Exec;
use super::tls::Trust;
use crate::cluster::json::text;
use crate::diagnostic::{Result, SourceFile, problem};
use crate::secrets::{Secrets, is_credential_name};
use crate::source::program::{self, Leftovers, Running};
use crate::yaml::decode::read_config;
use crate::yaml::to_json;

/// A plugin that can show a link on the terminal may be waiting for a login in a browser.
const TIME_FOR_A_BROWSER: Duration = Duration::from_secs(300);

/// Whether a plugin may read the terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyboard {
    Free,
    /// A watch would take the letters of a password for its keys.
    Taken,
}

/// What a plugin has given. Either the token or the certificate and its key may be empty.
pub struct Issued {
    pub token: String,
    pub certificate: String,
    pub key: String,
    pub expires: Option<Timestamp>,
}

pub async fn run(exec: &Exec, settings: &Settings, keyboard: Keyboard) -> Result<Issued> {
    let failed = format!("cannot log in with the credential plugin {}", exec.command.display());
    let issued = async { read_answer(&output_of(exec, settings, keyboard).await?, &exec.api_version) };
    issued.await.map_err(|error| error.while_doing(failed))
}

async fn output_of(exec: &Exec, settings: &Settings, keyboard: Keyboard) -> Result<Vec<u8>> {
    if exec.command.as_os_str().is_empty() || exec.api_version.is_empty() {
        return Err(problem!("the kubeconfig's `exec` needs a `command` and an `apiVersion`"));
    }
    let is_interactive = is_interactive(&exec.interactive_mode, std::io::stdin().is_terminal(), keyboard)?;
    let mut request =
        json!({"kind": "ExecCredential", "apiVersion": exec.api_version, "spec": {"interactive": is_interactive}});
    if exec.provide_cluster_info {
        request["spec"]["cluster"] = cluster_info(settings);
    }
    let mut command = Command::new(&exec.command);
    command.args(exec.args.iter().map(|argument| argument.as_str()));
    command.envs(exec.env.iter().map(|variable| (&variable.name, &variable.value)));
    command.env("KUBERNETES_EXEC_INFO", request.to_string());

    let output = if is_interactive {
        on_terminal(command.stdin(Stdio::inherit())).await
    } else if std::io::stderr().is_terminal() {
        let in_time = tokio::time::timeout(TIME_FOR_A_BROWSER, on_terminal(command.stdin(Stdio::null()))).await;
        in_time.unwrap_or_else(|_| Err(problem!("it did not finish in {} s", TIME_FOR_A_BROWSER.as_secs())))
    } else {
        let timeout = settings.timeout.unwrap_or(TIME_FOR_A_BROWSER);
        let output = on_thread(move || program::look_up(&mut command, timeout)).await;
        output.map_err(|error| error.reworded(|complaints| secrets_of(exec).hide(complaints)))
    };
    let hint = if exec.install_hint.is_empty() || is_installed(exec) { None } else { Some(exec.install_hint.trim()) };
    output.map_err(|error| error.help_if(hint))
}

/// The variables and flags of a plugin that are named as credentials. A usage message may repeat them.
fn secrets_of(exec: &Exec) -> Secrets {
    let variables = exec.env.iter().map(|variable| (variable.name.as_str(), variable.value.as_str()));
    let joined_flags = exec.args.iter().filter_map(|argument| argument.split_once('='));
    let neighbours = exec.args.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
    let split_flags =
        neighbours.filter(|(flag, value)| flag.starts_with('-') && !flag.contains('=') && !value.starts_with("--"));
    let secrets = Secrets::default();
    for (name, value) in variables.chain(joined_flags).chain(split_flags) {
        if is_credential_name(name) {
            secrets.add(value);
        }
    }
    secrets
}

fn is_installed(exec: &Exec) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    // An absolute command takes the place of the folder that it is joined to.
    std::env::split_paths(&path).any(|folder| folder.join(&exec.command).exists())
}

fn is_interactive(mode: &str, has_terminal: bool, keyboard: Keyboard) -> Result<bool> {
    match mode {
        "Never" => Ok(false),
        "Always" if !has_terminal => {
            Err(problem!("its `interactiveMode` is `Always`, and standard input is not a terminal"))
        }
        "Always" | "IfAvailable" | "" => Ok(has_terminal && keyboard == Keyboard::Free),
        _ => Err(problem!("its `interactiveMode` must be `Never`, `IfAvailable` or `Always`")),
    }
}

fn cluster_info(settings: &Settings) -> Value {
    let cluster = &settings.cluster;
    let mut info = json!({"server": cluster.server, "config": null});
    if let Some(config) = &cluster.plugin_config {
        info["config"] = serde_json::from_str(&to_json(config)).unwrap_or_default();
    }
    if let Trust::Authorities(pem) = &settings.route.trust {
        info["certificate-authority-data"] = STANDARD.encode(pem).into();
    }
    for (name, value) in [("tls-server-name", &cluster.tls_server_name), ("proxy-url", &cluster.proxy_url)] {
        if !value.is_empty() {
            info[name] = value.as_str().into();
        }
    }
    for (name, is_set) in [
        ("insecure-skip-tls-verify", cluster.insecure_skip_tls_verify),
        ("disable-compression", cluster.disable_compression),
    ] {
        if is_set {
            info[name] = true.into();
        }
    }
    info
}

/// Not one of the runtime's threads, which it would wait for when it ends.
async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || _ = sender.send(work()));
    receiver.await.unwrap_or_else(|_| Err(problem!("it ended without an answer")))
}

/// Runs a plugin whose questions and complaints go straight to the user.
async fn on_terminal(command: &mut Command) -> Result<Vec<u8>> {
    let mut plugin =
        Running::start(command.stdout(Stdio::piped()), Leftovers::Keep).map_err(|error| match error.kind() {
            ErrorKind::NotFound => problem!("there is no such program"),
            _ => problem!("{error}"),
        })?;
    let mut stdout = plugin.child.stdout.take().expect("the output is piped");
    let read = move || {
        let mut output = Vec::new();
        stdout.read_to_end(&mut output).map_err(|error| problem!("cannot read its output: {error}"))?;
        Ok(output)
    };
    let output = on_thread(read).await?;
    loop {
        match plugin.child.try_wait().map_err(|error| problem!("cannot wait for it: {error}"))? {
            Some(status) if status.success() => return Ok(output),
            Some(status) => return Err(problem!("it failed ({status})")),
            None => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    }
}

fn read_answer(output: &[u8], api_version: &str) -> Result<Issued> {
    // kubectl reads YAML here too.
    let as_yaml = || {
        let node = read_config(&SourceFile::new("", String::from_utf8_lossy(output))).ok()?;
        serde_json::from_str(&to_json(&node)).ok()
    };
    let answer: Value = serde_json::from_slice(output).ok().or_else(as_yaml).unwrap_or_default();
    if !answer["status"].is_object() {
        return Err(problem!("its output is not an ExecCredential with a `status`"));
    }
    if ![api_version, ""].contains(&text(&answer, "/apiVersion")) {
        return Err(problem!("its answer does not have the kubeconfig's `apiVersion`, {api_version}"));
    }
    let field = |name: &str| text(&answer, &format!("/status/{name}")).to_owned();
    let (token, certificate, key) = (field("token"), field("clientCertificateData"), field("clientKeyData"));
    if certificate.is_empty() != key.is_empty() || (token.is_empty() && key.is_empty()) {
        return Err(problem!("it must give a token, or both a certificate and its key"));
    }
    let expires = match field("expirationTimestamp").as_str() {
        // Go writes a time that was never set like this.
        "" | "0001-01-01T00:00:00Z" => None,
        time => Some(time.parse().map_err(|_| problem!("its `expirationTimestamp` is not a time"))?),
    };
    Ok(Issued { token, certificate, key, expires })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_may_ask_only_on_a_terminal_whose_keys_are_free() {
        for mode in ["", "IfAvailable", "Always"] {
            assert!(is_interactive(mode, true, Keyboard::Free).unwrap());
            assert!(!is_interactive(mode, true, Keyboard::Taken).unwrap());
        }
        assert!(!is_interactive("Never", true, Keyboard::Free).unwrap());
        assert!(!is_interactive("IfAvailable", false, Keyboard::Free).unwrap());
        assert!(is_interactive("Always", false, Keyboard::Free).is_err());
    }
}
