//! The URL of a server or a proxy, with its password kept apart so that no message can show it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderValue, Uri};
use percent_encoding::percent_decode_str;

#[derive(Clone)]
pub struct Url {
    /// With no user, query or fragment.
    pub uri: Uri,
    pub login: Option<BasicAuth>,
}

#[derive(Clone)]
pub struct BasicAuth {
    pub username: String,
    pub password: String,
}

impl BasicAuth {
    pub fn header(&self) -> HeaderValue {
        let encoded = STANDARD.encode(format!("{}:{}", self.username, self.password));
        HeaderValue::try_from(format!("Basic {encoded}")).expect("base64 is valid in a header")
    }
}

impl Url {
    pub fn parse(text: &str, default_scheme: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or((default_scheme, text));
        let rest = rest.split(['?', '#']).next()?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (login, address) = match authority.rsplit_once('@') {
            Some((login, address)) => (Some(basic_auth(login)), address),
            None => (None, authority),
        };
        let address = address.strip_suffix(':').unwrap_or(address);
        let uri: Uri = format!("{}://{address}{path}", scheme.to_ascii_lowercase()).parse().ok()?;
        // `Uri` takes any text for a port, which here may be the start of a password with a slash in it.
        let has_bad_port = uri.host()? != address && uri.port_u16().is_none();
        if uri.host()?.is_empty() || has_bad_port { None } else { Some(Self { uri, login }) }
    }

    pub fn scheme(&self) -> &str {
        self.uri.scheme_str().unwrap_or_default()
    }

    pub fn is_https(&self) -> bool {
        self.scheme() == "https"
    }

    /// Without the brackets of an IPv6 address.
    pub fn host(&self) -> &str {
        self.uri.host().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.uri.port_u16().unwrap_or(match self.scheme() {
            "http" => 80,
            "https" => 443,
            _ => 1080,
        })
    }

    /// The host and the port, as they were written.
    pub fn address(&self) -> &str {
        self.uri.authority().map_or("", |authority| authority.as_str())
    }
}

fn basic_auth(login: &str) -> BasicAuth {
    let (username, password) = login.split_once(':').unwrap_or((login, ""));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    BasicAuth { username: decoded(username), password: decoded(password) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_never_stays_in_the_address() {
        let url = Url::parse("HTTPS://me:p%40s@s@[::1]:8443/k8s?a=b#c", "http").unwrap();
        assert_eq!((url.uri.to_string().as_str(), url.host(), url.port()), ("https://[::1]:8443/k8s", "::1", 8443));
        assert_eq!(url.login.unwrap().password, "p@s@s");
        for invalid in ["https://me:pass/word@host", "https://me:pass#word@host", "https://", "https://:1", "a b"] {
            assert!(Url::parse(invalid, "http").is_none(), "{invalid}");
        }
    }
}
