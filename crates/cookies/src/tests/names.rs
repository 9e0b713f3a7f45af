//! Which domains can be named, what they cover, and what is masked.

use crate::{Cookie, Domains, Jar, LocalStorage, Secret};

#[test]
fn only_bare_domains_can_be_named() {
    let named = Domains::new(&["Example.COM.", "bücher.de", "localhost", "127.0.0.1", "me.github.io", "example.com"]);
    assert_eq!(named.unwrap().to_string(), "example.com, xn--bcher-kva.de, localhost, 127.0.0.1, me.github.io");
    for (problem, names) in [
        ("wildcard", &["*", "*.example.com", ".example.com"][..]),
        ("URL", &["https://example.com", "example.com/a"]),
        ("public suffix", &["com", "CO.UK.", "github.io", "internal"]),
        ("not a bare domain", &["", "localhost:3000", "a b.com", "a..com", "me@example.com", "a.com,b.com"]),
    ] {
        for name in names {
            let message = Domains::new(&["example.com", name]).unwrap_err().to_string();
            assert!(message.contains(problem), "{name}: {message}");
        }
    }
    assert!(Domains::new(&[] as &[&str]).is_err());
}

#[test]
fn a_domain_covers_its_subdomains_and_what_its_parents_share() {
    let domains = Domains::new(&["app.example.co.uk"]).unwrap();
    let covers = |domain: &&str| domains.cover(&Cookie::new(domain, "a", "b").unwrap());
    assert!(["app.example.co.uk", ".app.example.co.uk", "eu.app.example.co.uk", ".example.co.uk"].iter().all(covers));
    assert!(!["example.co.uk", "mail.example.co.uk", "myapp.example.co.uk", ".co.uk", ".uk"].iter().any(covers));
}

#[test]
fn session_ids_and_tokens_are_secrets_and_settings_are_not() {
    let cookies = [
        ("sid", "1234567"),
        ("sid", "12345678"),
        ("c", "\"9f8e7d6c5b4a\""),
        ("user", "adabyron"),
        ("auth", "accepted"),
        ("since", "20240101"),
    ];
    let cookies = cookies.map(|(name, value)| Cookie::new("a.com", name, value).unwrap());
    let items = [
        ("theme", "solarized-dark"),
        ("draft", "the 3 things that we spoke of"),
        ("workspace", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
        ("seen", "2026-01-02T03:04:05.678Z"),
        ("authToken", "Bearer plain-4711"),
        ("x", "k3J9sLq02mZx81PwTt7a"),
        ("user", r#"{"author":"wordsmith","inner":"{\"refresh_token\":\"abcdefg1\"}"}"#),
    ];
    let storage = LocalStorage::new("https://a.com", items.map(|(key, value)| (key.into(), value.into())).into());
    let jar = Jar { cookies: cookies.into(), local_storage: vec![storage], ..Jar::default() };
    let expected = ["12345678", "9f8e7d6c5b4a", "plain-4711", "k3J9sLq02mZx81PwTt7a", "abcdefg1"];
    assert_eq!(jar.secrets().iter().map(Secret::expose).collect::<Vec<_>>(), expected);
    assert!(!expected.iter().any(|secret| format!("{jar:?}").contains(secret)));
}
