//! The `oidc` auth provider of a kubeconfig: its ID token, renewed at the issuer when it has expired.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Method, Request, StatusCode};
use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::Mutex;

use super::address::escaped;
use super::connection::{DEFAULT_TIMEOUT, variable};
use super::kubeconfig::{AuthProvider, Pem};
use super::proxy::proxy_for;
use super::tls::Trust;
use super::transport::{self, Delivery, Route, Transport};
use super::url::{BasicAuth, Url};
use crate::cluster::json::text;
use crate::diagnostic::{Result, problem};
use crate::flux::decode_base64;

/// A token must still be good when it arrives.
const MARGIN: Duration = Duration::from_secs(10);

/// Locked during a renewal, since an issuer may take each refresh token only once.
pub struct Oidc(Mutex<Config>);

struct Config(BTreeMap<String, String>);

impl Oidc {
    pub fn new(provider: &AuthProvider) -> Self {
        Self(Config(provider.config.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()).into())
    }

    pub async fn token(&self) -> Result<String> {
        let mut config = self.0.lock().await;
        if expiry_of(config.get("id-token")).is_none_or(|expiry| expiry <= Timestamp::now() + MARGIN) {
            let renewal = tokio::time::timeout(DEFAULT_TIMEOUT, config.renew()).await;
            renewal.unwrap_or_else(|_| Err(problem!("the issuer does not answer"))).map_err(|error| {
                error
                    .while_doing("cannot log in with the `auth-provider`")
                    .help("log in again, as your provider describes")
            })?;
        }
        Ok(config.get("id-token").to_owned())
    }
}

fn expiry_of(token: &str) -> Option<Timestamp> {
    let claims = URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    Timestamp::from_second(seconds as i64).ok()
}

impl Config {
    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    async fn renew(&mut self) -> Result<()> {
        if self.get("refresh-token").is_empty() {
            return Err(problem!("it has no valid `id-token`, and no `refresh-token`"));
        }
        let description =
            format!("{}/.well-known/openid-configuration", self.get("idp-issuer-url").trim_end_matches('/'));
        let (status, issuer) = self.exchange(&description, Request::builder(), String::new()).await?;
        if !status.is_success() {
            return Err(problem!("the issuer answers {status}"));
        }
        let endpoint = text(&issuer, "/token_endpoint");
        let post = || Request::builder().method(Method::POST).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let form = format!("grant_type=refresh_token&refresh_token={}", escaped(self.get("refresh-token")));
        let [username, password] = ["client-id", "client-secret"].map(|name| escaped(self.get(name)).to_string());
        let form_with_client = format!("{form}&client_id={username}&client_secret={password}");
        // Some issuers want to hear who the client is in a header, and others in the form.
        let with_client = post().header(AUTHORIZATION, BasicAuth { username, password }.header());
        let (mut status, mut tokens) = self.exchange(endpoint, with_client, form).await?;
        if !status.is_success() {
            (status, tokens) = self.exchange(endpoint, post(), form_with_client).await?;
        }
        if text(&tokens, "/id_token").is_empty() {
            return Err(problem!("the issuer gives no ID token: {status} {}", text(&tokens, "/error")));
        }
        for (name, field) in [("id-token", "id_token"), ("refresh-token", "refresh_token")] {
            if let Some(token) = tokens[field].as_str().filter(|token| !token.is_empty()) {
                self.0.insert(name.into(), token.into());
            }
        }
        Ok(())
    }

    async fn exchange(&self, url: &str, request: http::request::Builder, body: String) -> Result<(StatusCode, Value)> {
        let server = Url::parse(url, "https").ok_or_else(|| problem!("{url:?} is not the URL of an issuer"))?;
        let request = request.uri(url).body(body).map_err(|error| problem!("cannot ask {url}: {error}"))?;
        let proxy = proxy_for(&server, "", variable)?;
        let transport = Transport::new(&Route { server, proxy, trust: self.trust()?, tls_server_name: None }, None)?;
        let answer = async {
            let (head, body) = transport.send(request, Delivery::Whole).await?.into_parts();
            Ok((head.status, serde_json::from_slice(&body.whole().await?).unwrap_or_default()))
        };
        answer.await.map_err(|error: tower::BoxError| {
            problem!("cannot reach {url}: {}", transport::causes(&*error).last().unwrap_or(&*error))
        })
    }

    fn trust(&self) -> Result<Trust> {
        Ok(match (self.get("idp-certificate-authority-data"), self.get("idp-certificate-authority")) {
            ("", "") => Trust::System,
            ("", path) => Trust::Authorities(Pem::File(path.into()).read("idp-certificate-authority")?),
            (data, _) => Trust::Authorities(decode_base64(data).unwrap_or_default()),
        })
    }
}
