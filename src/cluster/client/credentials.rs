//! Who we are to the server: from a kubeconfig's user to a client certificate and headers.

use http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustls::sign::CertifiedKey;

use super::connection::Settings;
use super::kubeconfig::{AuthProvider, Impersonation, User};
use super::oidc::Oidc;
use super::plugin::{self, Keyboard};
use super::tls;
use super::url::BasicAuth;
use crate::diagnostic::{Result, problem, shown};

/// What is escaped in the name of a header. The server undoes that.
const NOT_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

#[derive(Default)]
pub struct Credentials {
    pub authorization: Authorization,
    pub identity: Option<CertifiedKey>,
    pub expires: Option<Timestamp>,
}

#[derive(Default)]
pub enum Authorization {
    #[default]
    None,
    Fixed(HeaderValue),
    Oidc(Oidc),
}

impl Credentials {
    pub async fn obtain(settings: &Settings, keyboard: Keyboard) -> Result<Self> {
        let (server, user) = (&settings.route.server, &settings.user);
        let in_url = server.login.as_ref().map(|login| Authorization::Fixed(login.header()));
        // kubectl never sends a user's credentials in the clear.
        if !server.is_https() {
            return Ok(Self { authorization: in_url.unwrap_or_default(), ..Self::default() });
        }
        let authorization = in_url.map_or_else(|| authorization_of(user), Ok)?;
        let identity = identity_of(user)?;
        let has_credentials = identity.is_some() || !matches!(authorization, Authorization::None);
        let exec = match &user.exec {
            Some(exec) if !has_credentials => exec,
            _ => return Ok(Self { authorization, identity, expires: None }),
        };
        let issued = plugin::run(exec, settings, keyboard).await?;
        let mut credentials = Self { expires: issued.expires, ..Self::default() };
        if !issued.token.is_empty() {
            credentials.authorization = Authorization::Fixed(bearer(&issued.token)?);
        }
        if !issued.key.is_empty() {
            credentials.identity = Some(tls::identity(issued.certificate.as_bytes(), issued.key.as_bytes())?);
        }
        Ok(credentials)
    }
}

impl Authorization {
    pub async fn header(&self) -> Result<Option<HeaderValue>> {
        match self {
            Self::None => Ok(None),
            Self::Fixed(header) => Ok(Some(header.clone())),
            Self::Oidc(oidc) => bearer(&oidc.token().await?).map(Some),
        }
    }
}

fn identity_of(user: &User) -> Result<Option<CertifiedKey>> {
    let Some(certificate) = &user.client_certificate else { return Ok(None) };
    let key = user.client_key.as_ref().ok_or_else(|| problem!("the client certificate has no `client-key`"))?;
    tls::identity(&certificate.read("client-certificate")?, &key.read("client-key")?).map(Some)
}

fn authorization_of(user: &User) -> Result<Authorization> {
    let token = token_of(user)?;
    match (&user.auth_provider, token.is_empty(), user.username.is_empty()) {
        (_, false, false) => Err(problem!("the kubeconfig's user has both a token and a `username`; keep one")),
        (_, false, true) => bearer(&token).map(Authorization::Fixed),
        (_, true, false) => {
            let login = BasicAuth { username: user.username.clone(), password: user.password.clone() };
            Ok(Authorization::Fixed(login.header()))
        }
        (Some(provider), true, true) => oidc(provider),
        (None, true, true) => Ok(Authorization::None),
    }
}

/// The file is the one that is kept up to date, so `token` only stands in for it.
fn token_of(user: &User) -> Result<String> {
    let Some(path) = &user.token_file else { return Ok(user.token.clone()) };
    match std::fs::read_to_string(path) {
        Ok(token) if !token.trim().is_empty() => Ok(token),
        _ if !user.token.is_empty() => Ok(user.token.clone()),
        Ok(_) => Err(problem!("the tokenFile {} is empty", shown(path))),
        Err(error) => Err(problem!("cannot read the tokenFile {}: {error}", shown(path))),
    }
}

fn bearer(token: &str) -> Result<HeaderValue> {
    let header = HeaderValue::try_from(format!("Bearer {}", token.trim()));
    header.map_err(|_| problem!("the token has a line break or a control character in it"))
}

fn oidc(provider: &AuthProvider) -> Result<Authorization> {
    if provider.name != "oidc" {
        return Err(problem!("the `auth-provider` {:?} is not supported, by kubectl either", provider.name)
            .help("use your provider's credential plugin, under `exec`"));
    }
    Ok(Authorization::Oidc(Oidc::new(provider)))
}

pub fn impersonation_headers(impersonation: &Impersonation) -> Result<HeaderMap> {
    let Impersonation { user, uid, groups, extra } = impersonation;
    let mut headers = HeaderMap::new();
    if user.is_empty() {
        if uid.is_empty() && groups.is_empty() && extra.is_empty() {
            return Ok(headers);
        }
        return Err(problem!("a group or a uid can be impersonated only together with a user").help("give `--as`"));
    }
    let mut add = |name: &str, value: &str| -> Result<()> {
        let name = HeaderName::try_from(format!("impersonate-{name}"));
        let (Ok(name), Ok(header)) = (name, HeaderValue::from_bytes(value.as_bytes())) else {
            return Err(problem!("cannot impersonate {value:?}, which has a control character in it"));
        };
        headers.append(name, header);
        Ok(())
    };
    add("user", user)?;
    if !uid.is_empty() {
        add("uid", uid)?;
    }
    for group in groups {
        add("group", group)?;
    }
    for (key, values) in extra {
        for value in values {
            add(&format!("extra-{}", utf8_percent_encode(key, NOT_IN_A_NAME)), value)?;
        }
    }
    Ok(headers)
}
