//! The forms of a kubeconfig, with kubectl as the judge: a gateway must see the same client in both.
//!
//! Every secret in these tests has the word `hush` in it.

use serde_json::{Value, json};

use super::config_map;
use super::terminal::on_terminal;
use crate::support::{Gateway, Output, Seen, Server, Tree, eventually, program};

const TRUSTING: &str = "server: 'https://@GATEWAY@', certificate-authority: server.crt";
const TOKEN: &str = "token: hush";
const PLUGIN: &str = "apiVersion: client.authentication.k8s.io/v1, command: ./login";
pub const EC_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";
const NAMES: &str = "-addext subjectAltName=IP:127.0.0.1,DNS:api.invalid,DNS:strict.invalid";

/// Makes `NAME.crt` and `NAME.key` in the folder `.kube`. Unless `options` say otherwise, the
/// certificate is an authority's, and signs itself.
pub fn certificate(tree: &Tree, name: &str, options: &str) {
    std::fs::create_dir_all(tree.home().join(".kube")).unwrap();
    openssl(tree, &format!("req -x509 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"));
}

fn openssl(tree: &Tree, arguments: &str) {
    let mut command = tree.command(&["openssl"]);
    Output::of(command.args(arguments.split_whitespace()).current_dir(tree.home().join(".kube")), "").ok();
}

/// A gateway with the certificate `server.crt`, which is beside the kubeconfig.
pub fn gateway(tree: &Tree, upstream: Option<String>) -> Gateway {
    certificate(tree, "server", &format!("{EC_KEY} {NAMES}"));
    Gateway::start(&tree.home().join(".kube/server.crt"), &tree.home().join(".kube/server.key"), upstream)
}

pub fn kubeconfig(cluster: &str, user: &str) -> String {
    format!(
        "current-context: x\ncontexts: [{{name: x, context: {{cluster: c, user: u}}}}]\n\
         clusters: [{{name: c, cluster: {{{cluster}}}}}]\nusers: [{{name: u, user: {{{user}}}}}]\n"
    )
}

struct Bench {
    tree: Tree,
    gateway: Gateway,
}

/// How a client ended, and the first request that it made.
struct Outcome {
    output: Output,
    seen: Option<Seen>,
}

impl Bench {
    fn new() -> Self {
        let tree = Tree::new(&config_map("one"));
        Self { gateway: gateway(&tree, None), tree }
    }

    fn serve(&mut self, certificate: &str, key: &str) {
        let folder = self.tree.home().join(".kube");
        self.gateway = Gateway::start(&folder.join(certificate), &folder.join(key), None);
    }

    fn filled(&self, text: &str) -> String {
        text.replace("@GATEWAY@", &format!("127.0.0.1:{}", self.gateway.port)).replace("@KUBE@", "../home/.kube")
    }

    /// Beside the kubeconfig, which is not in the folder that the clients run in.
    fn write(&self, name: &str, text: &str) {
        self.tree.write_program(&format!("../home/.kube/{name}"), &self.filled(text));
    }

    fn read(&self, name: &str) -> String {
        self.tree.read(&format!("../home/.kube/{name}"))
    }

    fn base64(&self, name: &str) -> String {
        use base64::Engine;
        base64::engine::general_purpose::STANDARD.encode(self.read(name))
    }

    fn configure(&self, cluster: &str, user: &str) -> &Self {
        self.write("config", &kubeconfig(cluster, user));
        self
    }

    /// The plugin `login`, which notes what it is told and runs `first` before it answers.
    fn plugin(&self, first: &str, status: &Value) {
        let answer =
            json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
        let note = r#"printf '{"info": %s, "given": "%s"}\n' "$KUBERNETES_EXEC_INFO" "$* $GIVEN" >>"$HOME/.kube/runs""#;
        self.write("login", &format!("#!/bin/sh\n{note}\n{first}\ncat <<'END'\n{answer}\nEND\n"));
        self.write("runs", "");
    }

    fn runs(&self) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.read("runs")).into_iter().map(Result::unwrap).collect()
    }

    /// In `extra`, a word is a flag or else a variable.
    fn run(&self, words: &[&str], extra: &str) -> Outcome {
        let mut command = self.tree.command(words);
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        for word in self.filled(extra).split_whitespace() {
            match word.split_once('=') {
                Some((name, value)) if !word.starts_with('-') => command.env(name, value),
                _ => command.arg(word),
            };
        }
        let output = Output::of(&mut command, "");
        let without_resource = |seen: Seen| Seen {
            target: seen.target.split("/api/").next().unwrap().split("/apis/").next().unwrap().to_owned(),
            accepts_gzip: false,
            ..seen
        };
        Outcome { output, seen: self.gateway.take_seen().into_iter().next().map(without_resource) }
    }

    fn kubectl(&self, extra: &str) -> Outcome {
        // This needs no discovery, and unlike `get --raw` it keeps the path of the server's URL.
        self.run(&["kubectl", "create", "configmap", "one"], extra)
    }

    fn ours(&self, extra: &str) -> Outcome {
        let Outcome { output, seen } = self.run(&[program(), "apply"], extra);
        Outcome { output: output.never_says("hush"), seen }
    }

    #[track_caller]
    fn agrees(&self, extra: &str) -> Seen {
        let (theirs, ours) = (self.kubectl(extra), self.ours(extra));
        assert!(theirs.seen.is_some(), "{}\n{}", self.read("config"), theirs.output);
        assert_eq!(ours.seen, theirs.seen, "{}\n{}", self.read("config"), ours.output);
        ours.seen.unwrap()
    }

    #[track_caller]
    fn we_refuse(&self, cause: &str) {
        let ours = self.ours("");
        assert_eq!(ours.seen, None, "{}", self.read("config"));
        ours.output.exits(1).stderr_has(cause).never_says("trying again");
    }

    #[track_caller]
    fn both_refuse(&self, cause: &str) {
        assert_eq!(self.kubectl("").seen, None, "{}", self.read("config"));
        self.we_refuse(cause);
    }
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn files_are_read_and_merged_as_kubectl_does() {
    let bench = Bench::new();
    let plain = kubeconfig(TRUSTING, TOKEN);
    let as_json = serde_yaml::from_str::<Value>(&plain).unwrap();
    let empty = "token: hush, tokenFile: '', client-certificate: '', client-key-data: '', username: '', as: '', \
                 exec: null, auth-provider: null, as-groups: null";
    for form in [
        serde_json::to_string_pretty(&as_json).unwrap().replace("  ", "\t"),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        format!("current-context: other\n{plain}preferences: null\nextensions: [{{name: a, extension: [1]}}]\nodd: 1"),
        format!("---\n{plain}---\ncurrent-context: other\n"),
        format!("base: &base {{{TOKEN}}}\n{}", kubeconfig(TRUSTING, "<<: *base, Token: other, tokenfile: absent")),
        kubeconfig(&format!("{TRUSTING}, proxy-url: '', tls-server-name: '', certificate-authority-data: ''"), empty),
        kubeconfig("server: 'https://@GATEWAY@', insecure-skip-tls-verify: yes", TOKEN),
        plain.replace("users: [", "users: [{name: bare}, {name: nothing, user: null}, "),
        plain.replace(", user: u", "").replace("name: u", "name: ''"),
    ] {
        bench.write("config", &form);
        assert_eq!(bench.agrees("--context=").credentials, ["authorization: Bearer hush"]);
    }

    bench.write("blank", "");
    bench.write("sub/token", "hush-first\n");
    bench.write(
        "sub/first",
        "kind: Config\ncurrent-context: ''\nclusters:\nusers: [{name: u, user: {tokenFile: token}}]",
    );
    bench.configure(TRUSTING, "token: hush-second, as: somebody");
    let merged = bench.agrees("KUBECONFIG=absent::@KUBE@/blank:@KUBE@/sub/first:@KUBE@/config:@KUBE@/sub/first");
    assert_eq!(merged.credentials, ["authorization: Bearer hush-first"]);

    bench.write("config", &plain.replace("cluster: c,", "cluster: gone,"));
    bench.agrees("--server=https://@GATEWAY@ --insecure-skip-tls-verify");
    bench.we_refuse("has no cluster \"gone\"");

    bench.write("config", &plain.replace("users: [", "users: [{name: u, user: {token: hush-2}}, "));
    bench.both_refuse("two users are named \"u\"");
    bench.configure(TRUSTING, "token: 'hush").both_refuse("is not valid YAML");
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn the_same_credentials_go_to_the_same_url() {
    let bench = Bench::new();
    bench.write("token", " hush-file\r\n");
    bench.write("blank", "\n");
    let lasting_jwt = "e30.eyJleHAiOjk5OTk5OTk5OTl9.hush";
    let oidc = format!("idp-issuer-url: 'https://@GATEWAY@', client-id: a, id-token: {lasting_jwt}");
    for user in [
        "tokenFile: token",
        "token: hush, tokenFile: token",
        "token: hush, tokenFile: absent",
        "token: hush, tokenFile: blank",
        "username: me, password: 'hush:é'",
        "username: me",
        "token: hush, as: José, as-uid: '7', as-groups: [a, b], as-user-extra: {example.com/a b: [c, d]}",
        &format!("auth-provider: {{name: oidc, config: {{{oidc}}}}}"),
        &format!("token: hush, auth-provider: {{name: oidc, config: {{{oidc}}}}}"),
    ] {
        assert!(!bench.configure(TRUSTING, user).agrees("").credentials.is_empty());
    }
    bench.configure(TRUSTING, "token: hush, as: a, as-groups: [b]").agrees("--token=hush-flag --as=c --as-group=d");
    for server in ["https://@GATEWAY@/", "HTTPS://@GATEWAY@/k8s/c-1/?a=b", "https://me:hush%40@@GATEWAY@"] {
        bench.configure(&format!("server: '{server}', certificate-authority: server.crt"), TOKEN).agrees("");
    }
    let in_the_clear =
        bench.configure("server: 'http://@GATEWAY@', certificate-authority: server.crt", TOKEN).agrees("");
    assert_eq!(in_the_clear.credentials, [""; 0]);
    assert_eq!(bench.configure("server: '@GATEWAY@'", "").agrees("").layers, [""; 0]);

    // kubectl would use plain HTTP here too, and leave out the credentials.
    let no_scheme = bench.configure(&TRUSTING.replace("https://", ""), TOKEN).ours("");
    assert_eq!(no_scheme.seen.unwrap().layers, ["TLS "]);
    let plain = Server::answering("400 Bad Request", "");
    let address = plain.url.replace("http://", "");
    bench.configure(&TRUSTING.replace("https://@GATEWAY@", &address), TOKEN).we_refuse("does not speak TLS");

    bench.configure(TRUSTING, "token: hush, username: me").both_refuse("both a token and a `username`");
    bench.configure(TRUSTING, "tokenFile: absent").both_refuse("cannot read the tokenFile");
    bench.configure(TRUSTING, "token: \"hush\\nhush\"").both_refuse("line break");
    bench.configure(TRUSTING, "token: hush, as-groups: [a]").both_refuse("only together with a user");
    bench.configure(TRUSTING, "auth-provider: {name: gcp}").both_refuse("\"gcp\" is not supported");
    bench.configure("server: 'https://me:hush/@@GATEWAY@'", TOKEN).we_refuse("not an http or https URL");
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn a_client_certificate_is_shown_in_each_format() {
    let bench = Bench::new();
    let files = |certificate: &str, key: &str| format!("client-certificate: {certificate}, client-key: {key}");
    for (name, key) in [("ec", EC_KEY), ("rsa", "-newkey rsa:2048"), ("ed", "-newkey ed25519")] {
        certificate(&bench.tree, name, key);
    }
    certificate(&bench.tree, "v1", &format!("{EC_KEY} -x509v1 -config /dev/null"));
    openssl(&bench.tree, "rsa -in rsa.key -traditional -out pkcs1.key");
    openssl(&bench.tree, "ec -in ec.key -out sec1.key");
    openssl(&bench.tree, "ecparam -name prime256v1 -out parameters");
    bench.write(
        "all",
        &["parameters", "sec1.key", "ec.crt"].map(|name| bench.read(name)).concat().replace('\n', "\r\n"),
    );
    bench.write("mislabelled.key", &bench.read("rsa.key").replace("PRIVATE", "RSA PRIVATE"));
    for user in [
        files("ec.crt", "ec.key"),
        files("ed.crt", "ed.key"),
        files("v1.crt", "v1.key") + ", token: hush",
        files("rsa.crt", "pkcs1.key"),
        files("rsa.crt", "mislabelled.key"),
        files("all", "all"),
        format!("client-certificate-data: \"{}\\n\", client-key: ec.key", bench.base64("ec.crt")),
    ] {
        assert!(!bench.configure(TRUSTING, &user).agrees("").certificate.is_empty());
    }
    bench.configure(TRUSTING, &files("ec.crt", "ec.key"));
    bench.agrees("--client-certificate=@KUBE@/ed.crt --client-key=@KUBE@/ed.key");

    bench.configure(TRUSTING, &files("ec.crt", "rsa.key")).both_refuse("does not belong");
    openssl(&bench.tree, "pkey -in ec.key -aes128 -passout pass:hush -out locked.key");
    bench.configure(TRUSTING, &files("ec.crt", "locked.key")).both_refuse("is encrypted");
    let strict = format!("{TRUSTING}, tls-server-name: strict.invalid");
    bench.configure(&strict, TOKEN).both_refuse("asks for a client certificate");
    certificate(&bench.tree, "p521", "-newkey ec -pkeyopt ec_paramgen_curve:P-521");
    bench.configure(TRUSTING, &files("p521.crt", "p521.key")).we_refuse("of a kind that is not supported");
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn a_server_is_trusted_only_if_it_is_signed_or_named() {
    let mut bench = Bench::new();
    let trusting = |authority: &str| TRUSTING.replace("server.crt", authority);
    certificate(&bench.tree, "ca", EC_KEY);
    let leaf = format!("{EC_KEY} {NAMES} -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE");
    certificate(&bench.tree, "leaf", &leaf);
    certificate(
        &bench.tree,
        "old",
        &format!("{EC_KEY} {NAMES} -not_before 20200101000000Z -not_after 20200102000000Z"),
    );
    let damaged = "-----BEGIN CERTIFICATE-----\n!\n-----END CERTIFICATE-----\n\
                   -----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    bench.write("bundle", &format!("# ours\n{damaged}{}{}", bench.read("server.crt"), bench.read("ca.crt")));

    bench.configure(&trusting("bundle"), TOKEN).agrees("");
    bench.configure(&trusting("ca.crt"), TOKEN).both_refuse("its certificate is not trusted");
    bench.agrees("--insecure-skip-tls-verify");
    bench.agrees("--certificate-authority=@KUBE@/server.crt --tls-server-name=api.invalid");
    bench.configure(&format!("{TRUSTING}, tls-server-name: other.invalid"), TOKEN).both_refuse("other.invalid");
    bench.agrees("--server=https://@GATEWAY@");
    bench.configure(&format!("{TRUSTING}, insecure-skip-tls-verify: true"), TOKEN).both_refuse("has both");
    bench.configure(&trusting("ca.key"), TOKEN).both_refuse("holds no certificate");

    bench.serve("old.crt", "old.key");
    bench.configure(&trusting("old.crt"), TOKEN).both_refuse("expired");
    // Anybody can show the named certificate, but not sign with its key.
    bench.serve("server.crt", "old.key");
    bench.configure(TRUSTING, TOKEN).both_refuse("its certificate is not trusted");

    bench.serve("leaf.crt", "leaf.key");
    for authority in ["ca.crt", "leaf.crt", "bundle"] {
        bench.configure(&trusting(authority), TOKEN).agrees("");
    }
    let inline = format!("server: 'https://@GATEWAY@', certificate-authority-data: {}", bench.base64("ca.crt"));
    bench.configure(&inline, TOKEN).agrees("");
    bench.configure(TRUSTING, TOKEN).both_refuse("unknown authority");
    if cfg!(target_os = "linux") {
        bench.configure("server: 'https://@GATEWAY@'", TOKEN).agrees("SSL_CERT_FILE=@KUBE@/ca.crt");
    }
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn only_an_authority_that_is_valid_now_may_sign() {
    let mut bench = Bench::new();
    for (options, may_sign) in [
        ("", true),
        ("-x509v1 -config /dev/null", true),
        ("-not_before 19600101000000Z -not_after 99991231235959Z", true),
        ("-addext extendedKeyUsage=serverAuth,clientAuth -addext keyUsage=keyCertSign", true),
        ("-not_before 20200101000000Z -not_after 20200102000000Z", false),
        ("-addext basicConstraints=CA:FALSE", false),
    ] {
        certificate(&bench.tree, "ca", &format!("{EC_KEY} {options}"));
        let leaf = format!("{EC_KEY} {NAMES} -CA ca.crt -CAkey ca.key -config /dev/null");
        certificate(&bench.tree, "leaf", &leaf);
        bench.serve("leaf.crt", "leaf.key");
        bench.configure(&TRUSTING.replace("server.crt", "ca.crt"), TOKEN);
        if may_sign {
            bench.agrees("--tls-server-name=[127.0.0.1]");
        } else {
            bench.both_refuse("an unknown authority, or an expired one");
        }
    }
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn proxies_are_used_as_kubectl_uses_them() {
    let bench = Bench::new();
    let remote = "server: 'https://api.invalid:6443', certificate-authority: server.crt";
    for scheme in ["http://", "https://", "socks5://", "http://me:hush%40@", "socks5://me:hush%40@"] {
        let seen = bench.configure(&format!("{remote}, proxy-url: '{scheme}@GATEWAY@'"), TOKEN).agrees("NO_PROXY=*");
        assert!(seen.layers.iter().any(|layer| layer.contains("api.invalid:6443")));
    }
    bench.configure(remote, TOKEN);
    bench.agrees("HTTPS_PROXY=@GATEWAY@ NO_PROXY=,.api.invalid,pi.invalid,api.invalid:443,10.0.0.0/8,");
    bench.agrees("HTTPS_PROXY= https_proxy=socks5h://@GATEWAY@");
    bench.configure("server: 'http://plain.invalid'", "").agrees("HTTP_PROXY=http://me:hush@@GATEWAY@");
    assert_eq!(bench.configure(TRUSTING, TOKEN).agrees("HTTPS_PROXY=@GATEWAY@ NO_PROXY=a,").layers, ["TLS "]);

    bench.configure(&format!("{remote}, proxy-url: 'ftp://me:hush@@GATEWAY@'"), TOKEN).both_refuse("`proxy-url`");
    let picky = Server::answering("407 Proxy Authentication Required", "");
    let proxy_url = picky.url.replace("://", "://me:hush@");
    bench.configure(&format!("{remote}, proxy-url: '{proxy_url}'"), TOKEN).both_refuse("the proxy asks for another");
    let stranger = format!("{remote}, proxy-url: 'socks5://stranger:hush@@GATEWAY@'");
    bench.configure(&stranger, TOKEN).both_refuse("the proxy asks for another");
    let strict = Server::answering("403 Forbidden", "");
    let banned = bench.configure(&format!("{remote}, proxy-url: '{}'", strict.url), TOKEN).ours("");
    banned.output.exits(1).stderr_has("the proxy does not allow the connection");
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn a_plugin_is_told_what_kubectl_tells_it_and_runs_once() {
    let bench = Bench::new();
    certificate(&bench.tree, "me", EC_KEY);
    let extension = "extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: [a, 1]}}]";
    let cluster = format!("{TRUSTING}, tls-server-name: api.invalid, disable-compression: true, {extension}");
    let with_certificate =
        json!({"clientCertificateData": bench.read("me.crt"), "clientKeyData": bench.read("me.key")});
    let mut with_both = with_certificate.clone();
    with_both["token"] = "hush".into();
    for (fields, status) in [
        ("Never, args: null, env: null", json!({"token": "hush", "expirationTimestamp": null})),
        ("IfAvailable, args: [a, b], env: [{name: GIVEN, value: c}, {name: UNSET}]", with_certificate),
        ("Never, provideClusterInfo: true", with_both),
    ] {
        bench.plugin("", &status);
        bench.configure(&cluster, &format!("exec: {{{PLUGIN}, interactiveMode: {fields}}}")).agrees("");
        let [theirs, ours] = &bench.runs()[..] else { panic!("{:?}", bench.runs()) };
        assert_eq!(ours, theirs);
    }
    for other in [TOKEN, "username: me", "client-certificate: me.crt, client-key: me.key"] {
        bench.plugin("exit 1", &json!({}));
        bench.configure(TRUSTING, &format!("{other}, exec: {{{PLUGIN}, interactiveMode: Never}}")).agrees("");
        assert!(bench.runs().is_empty());
    }
    bench.write(
        "login",
        "#!/bin/sh\nprintf 'apiVersion: client.authentication.k8s.io/v1beta1\\nstatus:\\n  token: hush'",
    );
    let on_path = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: sh, args: ['@KUBE@/login']}";
    bench.configure(TRUSTING, on_path).agrees("");
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn a_failing_plugin_is_named_and_is_no_outage() {
    let bench = Bench::new();
    let user = format!("exec: {{{PLUGIN}, interactiveMode: Never, args: [hush], installHint: ask the platform team}}");
    let token = json!({"token": "hush"});
    for (first, status, cause) in [
        ("echo hush; echo the session has expired >&2; exit 1", &token, "the session has expired"),
        ("echo hush; exit", &token, "not an ExecCredential"),
        ("", &json!({"clientKeyData": "hush"}), "both a certificate and its key"),
        ("", &json!({"token": "hush", "expirationTimestamp": "hush"}), "is not a time"),
    ] {
        bench.plugin(first, status);
        bench.configure(TRUSTING, &user).both_refuse(cause);
    }
    bench.plugin("", &token);
    bench.configure(TRUSTING, &user.replace("/v1", "/v1beta1")).both_refuse("`apiVersion`");
    bench.configure(TRUSTING, &user.replace("Never", "Always")).both_refuse("is not a terminal");
    bench.configure(TRUSTING, &user.replace("./login", "absent")).both_refuse("ask the platform team");

    bench.plugin("echo open the link >&2; exec sleep 600", &token);
    // On a loaded machine the deadline may pass before the script has got anywhere.
    eventually("what the plugin has asked for", || {
        let output = bench.configure(TRUSTING, &user).ours("--request-timeout=1s").output;
        output.exits(1).stderr_has("did not finish").stderr.contains("open the link")
    });

    bench.plugin(r#"echo "cannot use $* $API_KEY $PROFILE" >&2; exit 1"#, &token);
    let given = "args: [--client-secret=hush-a, --password, hush-b, --region, north], \
                 env: [{name: API_KEY, value: hush-c}, {name: PROFILE, value: team}]";
    bench.configure(TRUSTING, &user.replace("args: [hush]", given));
    bench.both_refuse("--client-secret=*** --password *** --region north *** team");
}

#[test]
#[ignore = "needs openssl"]
fn a_plugin_may_leave_an_agent_that_has_its_standard_error() {
    let bench = Bench::new();
    let agent = "while kill -0 $PPID; do sleep 0.1; done >/dev/null &";
    bench.configure(TRUSTING, &format!("exec: {{{PLUGIN}, interactiveMode: Never}}"));
    bench.plugin(agent, &json!({"token": "hush"}));
    assert_eq!(bench.ours("").seen.unwrap().credentials, ["authorization: Bearer hush"]);
    bench.plugin(&format!("{agent}\necho no session >&2; exit 1"), &json!({}));
    bench.we_refuse("failed: no session");
}

#[test]
#[ignore = "needs openssl and python"]
fn a_plugin_can_ask_on_the_terminal() {
    let bench = Bench::new();
    bench.plugin("echo Password? >&2; read -r word; test \"$word\" = sesame || exit 1", &json!({"token": "hush"}));
    bench.configure(TRUSTING, &format!("exec: {{{PLUGIN}, interactiveMode: Always}}"));
    let (mut apply, mut press) = on_terminal(&bench.tree, "apply");
    apply.expect_stdout("Password?");
    press("sesame\n");
    apply.expect_stdout("status 1");
    assert_eq!(bench.gateway.take_seen()[0].credentials, ["authorization: Bearer hush"]);
    assert_eq!(bench.runs()[0]["info"]["spec"]["interactive"], true);
}

#[test]
#[ignore = "needs kubectl and openssl"]
fn an_expired_id_token_is_renewed_as_kubectl_renews_it() {
    let issuer = Server::start(|request| {
        let host =
            request.iter().find_map(|line| line.to_lowercase().strip_prefix("host: ").map(str::to_owned)).unwrap();
        let form = Vec::from_iter(request.last().unwrap().split('&'));
        let is_known = ["refresh_token=hush%2B1", "client_secret=hush-2"].iter().all(|field| form.contains(field));
        let (status, answer) = if request[0].starts_with("GET /realm/.well-known/openid-configuration") {
            ("200 OK", json!({"token_endpoint": format!("http://{host}/token")}))
        } else if is_known {
            ("200 OK", json!({"access_token": "a", "id_token": "e30.eyJleHAiOjk5OTk5OTk5OTl9.hush"}))
        } else {
            ("401 Unauthorized", json!({"error": "invalid_client"}))
        };
        (format!("{status}\r\nContent-Type: application/json"), answer.to_string().into())
    });
    let user = |secret: &str| {
        let client = format!("idp-issuer-url: '{}/realm', client-id: a, client-secret: {secret}", issuer.url);
        format!(
            "auth-provider: {{name: oidc, config: {{{client}, id-token: e30.eyJleHAiOjF9.hush, refresh-token: hush+1}}}}"
        )
    };
    let bench = Bench::new();
    // kubectl saves the new token, so it goes second.
    let ours = bench.configure(TRUSTING, &user("hush-2")).ours("").seen;
    assert!(ours.is_some() && ours == bench.kubectl("").seen);
    bench.configure(TRUSTING, &user("hush-3")).both_refuse("invalid_client");
}
