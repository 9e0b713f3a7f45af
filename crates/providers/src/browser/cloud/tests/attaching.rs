//! Endpoints and their discovery.

use tabwire_testkit::{Response, Site, refused_url};

use super::*;
use crate::browser::{
    attach::Attach,
    endpoint::Endpoint,
    error::ProviderErrorKind::{AttachFailed, Gone},
    lease::Link,
};

fn endpoint(url: &str) -> Endpoint {
    Endpoint::new(url, vec![("X-Key".to_owned(), KEY.to_owned())]).unwrap()
}

fn advertise(site: &Site, url: &str) {
    site.file("/json/version", "application/json", json!({"webSocketDebuggerUrl": url}).to_string());
}

#[tokio::test]
async fn the_query_and_the_headers_reach_the_named_server_twice_and_no_other_once() {
    let site = Site::start();
    advertise(&site, "ws://0.0.0.0:9222/devtools/browser/a");
    let named = endpoint(&site.url("/?token=t%20u").replace("//", "//ada:p%40ss@"));
    let lease = Attach::new(named.clone()).acquire(&Order::default()).await.unwrap();
    let Link::Cdp(resolved) = lease.link else { panic!("no endpoint") };
    assert!(resolved.can_redial() && !named.can_redial());
    assert_eq!(resolved.connect().await.unwrap_err().kind, Gone);
    let requests = site.requests();
    let seen: Vec<_> = requests.iter().map(|it| (&*it.path, it.header("x-key"), it.header("authorization"))).collect();
    let paths = ["/json/version?token=t%20u", "/devtools/browser/a?token=t%20u"];
    assert_eq!(seen, paths.map(|path| (path, Some(KEY), Some("Basic YWRhOnBAc3M="))));

    advertise(&site, "wss://elsewhere.test/b");
    let elsewhere = named.resolve().await.unwrap();
    assert_eq!((elsewhere.url.as_str(), &elsewhere.headers), ("wss://elsewhere.test/b", &vec![]));
}

#[tokio::test]
async fn each_failure_has_its_kind_and_shows_no_credential() {
    let (site, other) = (Site::start(), Site::start());
    let target = other.url("/json/version");
    site.route("/moved/json/version", move |_| Response::redirect(&target));
    site.file("/large/json/version", "application/json", " ".repeat(1 << 17));
    site.page("/page/json/version", "<h1>Hello</h1>");
    site.route("/locked", |_| Response::new(401));
    let ws = |url: String| url.replacen("http", "ws", 1);
    for (url, kind, words) in [
        (refused_url(), Gone, "nothing listens"),
        (ws(refused_url()), Gone, "nothing listens"),
        (site.url("/none"), Gone, "404"),
        (site.url("/moved"), AttachFailed, "redirects are not followed"),
        (site.url("/large"), AttachFailed, "larger than"),
        (site.url("/page"), AttachFailed, "not a DevTools server"),
        (ws(site.url("/locked")), AttachFailed, "token and headers"),
        (site.url("/").replacen("http", "https", 1), AttachFailed, "could not connect: "),
        (site.url("/").replacen("http", "wss", 1), AttachFailed, "could not open"),
    ] {
        let error = endpoint(&format!("{url}?token={KEY}")).connect().await.unwrap_err();
        assert_eq!(error.kind, kind, "{url}");
        assert_says(&error, words);
        assert!(!format!("{error:?}").contains(KEY), "{error:?}");
    }
    assert_eq!(other.requests(), []);
    assert_eq!(refusal(&Attach::new(endpoint(&refused_url())), &Order::default()).await.kind, AttachFailed);
}

#[test]
fn only_the_address_of_one_browser_is_redialled() {
    for (url, expected) in [
        ("ws://a.test/devtools/browser/x", true),
        ("wss://a.test/wd/session/x/se/cdp", true),
        ("wss://connect.steel.dev?apiKey=k&sessionId=x", true),
        ("wss://connect.usw2.browserbase.com?signingKey=x", true),
        ("ws://a.test/devtools/browser/", false),
        ("wss://a.test/chromium?token=k&sessionId=x", false),
        ("wss://connect.steel.dev?apiKey=k&sessionId=", false),
        ("wss://connect.browserbase.com?apiKey=k", false),
    ] {
        assert_eq!(endpoint(url).can_redial(), expected, "{url}");
    }
}

#[test]
fn credentials_are_secrets_and_ordinary_values_are_not() {
    let headers = [("Authorization", "Bearer abcdefg"), ("X-Debug", "1")].map(|(a, b)| (a.to_owned(), b.to_owned()));
    let url = "wss://ada:pass%20word@a.test/?apiKey=123456&region=europe&x=aaaaaaaaaaaaaaaaaaaa";
    let secrets = Endpoint::new(url, headers.into()).unwrap().secrets();
    assert_eq!(secrets, ["aaaaaaaaaaaaaaaaaaaa", "Bearer abcdefg", "pass%20word", "pass word", "abcdefg", "123456"]);
    let error = Endpoint::new(url, vec![("X-Key".to_owned(), format!("{KEY}\r\nA: b"))]).unwrap_err();
    assert_eq!(error.message, "the value of the header X-Key is invalid");
}
