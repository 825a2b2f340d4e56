//! Which proxy leads to the server: the kubeconfig's, or the environment's by Go's rules.

use std::net::IpAddr;

use ipnet::IpNet;

use super::url::Url;
use crate::diagnostic::{Result, problem};
use crate::source::is_loopback;

/// `variable` gives an environment variable, or nothing if it is empty.
pub fn proxy_for(server: &Url, proxy_url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Url>> {
    if !proxy_url.is_empty() {
        return parse(proxy_url, "the kubeconfig's `proxy-url`").map(Some);
    }
    let in_either_case = |name: &str| variable(name).or_else(|| variable(&name.to_ascii_lowercase()));
    let name = if server.is_https() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let Some(proxy) = in_either_case(name) else { return Ok(None) };
    let exceptions = in_either_case("NO_PROXY").unwrap_or_default().to_ascii_lowercase();
    if is_loopback(&server.uri) || exceptions.split(',').any(|entry| covers(entry.trim(), server)) {
        return Ok(None);
    }
    parse(&proxy, name).map(Some)
}

fn parse(text: &str, origin: &str) -> Result<Url> {
    match Url::parse(text, "http") {
        Some(url) if matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h") => Ok(url),
        _ => Err(problem!("{origin} is not an http, https or socks5 URL")),
    }
}

/// Whether one entry of `NO_PROXY` is about the server. One that makes no sense is about none.
fn covers(entry: &str, server: &Url) -> bool {
    let address = server.host().parse::<IpAddr>().map(|address| address.to_canonical());
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_ok_and(|address| network.contains(&address));
    }
    let is_bare_address = entry.parse::<IpAddr>().is_ok();
    let (host, port) = match entry.rsplit_once(':') {
        Some(parts) if !is_bare_address => parts,
        _ => (entry, ""),
    };
    if host.is_empty() || !(port.is_empty() || port == server.port().to_string()) {
        return false;
    }
    if let Ok(address) = address {
        return host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|listed| listed.to_canonical() == address);
    }
    let name = server.host().to_ascii_lowercase();
    match host.strip_prefix("*.").or_else(|| host.strip_prefix('.')) {
        Some(parent) => name.ends_with(&format!(".{parent}")),
        None => name == host || name.ends_with(&format!(".{host}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value.to_string());
        let proxy = proxy_for(&Url::parse(server, "https").unwrap(), "", variable).unwrap();
        proxy.map(|proxy| proxy.uri.to_string())
    }

    #[test]
    fn no_proxy_follows_gos_rules() {
        let cases = [
            ("api.corp.test", "corp.test", true),
            ("API.corp.test", " other, Api.Corp.Test ,", true),
            ("api.corp.test", ".corp.test", true),
            ("api.corp.test", "*.corp.test", true),
            ("api.corp.test", "a,*", true),
            ("api.corp.test", "corp.test:443", true),
            ("api.corp.test:6443", "corp.test:443", false),
            ("corp.test", ".corp.test", false),
            ("mycorp.test", "corp.test", false),
            ("api.corp.test", ",:443,10.0.0.0/8,*corp.test", false),
            ("10.1.2.3", "10.0.0.0/8", true),
            ("10.1.2.3:6443", "10.1.2.3:6443", true),
            ("10.1.2.3", "2.3,10.1.2.30,10.1.3.0/24", false),
            ("[fd00::1]:6443", "fd00:0::1", true),
            ("[fd00::1]:6443", "[fd00::1]:6443", true),
            ("[fd00::1]", "fd00::/8", true),
            ("127.0.0.2", "", true),
        ];
        for (server, exceptions, is_direct) in cases {
            let proxy = proxy(server, &[("HTTPS_PROXY", "proxy:3128"), ("no_proxy", exceptions)]);
            assert_eq!(proxy.is_none(), is_direct, "{server} with {exceptions}");
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable_and_upper_case_wins() {
        let variables = [("https_proxy", "lower"), ("HTTPS_PROXY", "upper"), ("ALL_PROXY", "all")];
        assert_eq!(proxy("https://api", &variables).unwrap(), "http://upper/");
        assert_eq!(proxy("http://api", &variables), None);
        assert_eq!(proxy("https://api", &[("HTTP_PROXY", "plain")]), None);
    }
}
