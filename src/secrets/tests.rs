use std::path::Path;

use super::*;
use crate::diagnostic::shown;

fn knowing(values: &[&str]) -> Secrets {
    let secrets = Secrets::default();
    for value in values {
        secrets.add(value);
    }
    secrets
}

#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (secret, text, hidden) in cases {
        assert_eq!(knowing(&[secret]).hide(text), *hidden, "with the secret {secret:?}");
    }
}

#[test]
fn a_secret_is_found_however_it_was_quoted() {
    check(&[
        ("walnut", "db://app:walnut@db", "db://app:***@db"),
        ("walnut  pecan", "a \"walnut pecan\" b", "a \"***\" b"),
        ("walnut pecan", "a: walnut\n  pecan\nb:", "a: ***\nb:"),
        ("wal\tnut\npecan", r#"is "wal\tnut\npecan""#, r#"is "***""#),
        ("it's \"a\" nut", r#"'it''s "a" nut', "it's \"a\" nut""#, r#"'***', "***""#),
        (r"wal\nut", r#""wal\\nut", "\"wal\\\\nut\"""#, r#""***", "\"***\"""#),
        ("<wal&nut>", r"\u003cwal\u0026nut\u003e", "***"),
        ("nüt😀nut", r"n\u00fct\ud83d\ude00nut, n\xc3\xbct\U0001F600nut, n\u{fc}t😀nut", "***, ***, ***"),
        ("wal/nut 100%", "?p=wal%2Fnut+100%25&q=wal%252fnut%2520100%2525", "?p=***&q=***"),
        ("wal%41\tnut", r"wal%41\tnut", "***"),
        ("walnut-4417", "d2FsbnV0LTQ0MTc=", "***"),
        ("walnut-4417", "Basic YXBwOndhbG51dC00NDE3", "Basic YXBwOndh***"),
    ]);
}

#[test]
fn a_secret_is_found_when_it_was_cut_short() {
    let long = "the-quick-brown-fox-jumps-over-the-lazy-dog-and-runs-far-away-from-the-farm";
    check(&[
        ("walnut-4417", "cannot unmarshal `walnut-...`", "cannot unmarshal `***...`"),
        ("walnut-4417", "saw walnut-44", "saw ***"),
        ("walnut-4417-pecan", "saw …t-4417-pecan here", "saw …*** here"),
        (long, long, "***"),
        (long, &long[..37], "***"),
    ]);
}

#[test]
fn the_credentials_inside_a_secret_are_found_by_themselves() {
    let file = "apiVersion: v1\nenabled: true\npassword: walnut\nid: 4417pecan\n";
    check(&[
        ("postgres://app:walnut@db/shop", "app cannot use walnut for postgres", "app cannot use *** for postgres"),
        (file, "walnut, 4417pecan", "***, ***"),
        (file, "apiVersion: v1", "apiVersion: v1"),
        (file, "enabled: true", "enabled: true"),
    ]);
}

#[test]
fn ordinary_words_names_and_paths_stay() {
    let path = format!("in {}", shown(Path::new("apps/walnut/web.yaml")));
    for (secret, text) in [
        ("on", "no connection on 1"),
        ("secret", "the secret is not found"),
        ("conn", "no connection"),
        ("https://example.com/hook/4417", "see https://example.com or https://example.com/docs"),
        ("walnut", &path),
        ("shop", "ConfigMap shop/shop-settings."),
    ] {
        let secrets = knowing(&[secret]);
        secrets.add_public_name("shop");
        secrets.add_public_name("shop-settings");
        assert_eq!(secrets.hide(text), text);
    }
}

#[test]
fn secrets_that_begin_alike_or_overlap_are_hidden_whole() {
    let secrets = knowing(&["walnut", "walnut-a", "walnut-4417", "4417-pecan"]);
    assert_eq!(secrets.hide("walnut-b, walnut-4417-pecan"), "***-b, ***");
}

#[test]
fn only_what_no_render_has_met_for_long_is_forgotten() {
    let secrets = knowing(&["walnut", "pecan"]);
    for still_shown in ["***, ***", "walnut, ***"] {
        secrets.lock().current.bytes += GENERATION_BYTES;
        secrets.forget_oldest();
        secrets.add("pecan");
        assert_eq!(secrets.hide("walnut, pecan"), still_shown);
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded::config())]

    #[test]
    fn no_quoting_shows_a_secret(middle in "[ -~\t\né😀]{0,40}", around in "[ -~é]{0,9}") {
        let secret = format!("walnut{middle}pecan");
        let json = serde_json::Value::from(&*secret).to_string();
        let url = percent_encoding::utf8_percent_encode(&secret, percent_encoding::NON_ALPHANUMERIC).to_string();
        for quoted in [format!("{secret:?}"), format!("{json:?}"), json, url] {
            let hidden = knowing(&[&secret]).hide(&format!("{around} {quoted} {around}"));
            proptest::prop_assert!(!hidden.contains("walnut") && !hidden.contains("pecan"), "{}", hidden);
        }
    }
}
