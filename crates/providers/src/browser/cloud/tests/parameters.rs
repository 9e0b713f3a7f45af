//! What is refused before anything is sent, and Browserless's address.

use url::Url;

use super::*;
use crate::browser::{
    error::ProviderErrorKind::{Invalid, Unsupported},
    lease::Link,
};

#[tokio::test]
async fn an_order_that_cannot_be_honoured_sends_nothing() {
    let from = |country: &str| order(|order| order.proxy_country = Some(country.to_owned()));
    let with_context = order(|order| order.context_id = Some("c".to_owned()));
    for (kind, create, order, expected) in [
        (Kind::Browserbase, json!({}), from("DEU"), Invalid),
        (Kind::Browserbase, json!({"proxies": [{"type": "external"}]}), from("DE"), Invalid),
        (Kind::Browserbase, json!({"userMetadata": 1}), Order::default(), Invalid),
        (Kind::Steel, json!({"proxyUrl": "x"}), from("DE"), Invalid),
        (Kind::Steel, json!({"sessionId": "x"}), Order::default(), Invalid),
        (Kind::Steel, json!({}), with_context.clone(), Unsupported),
        (Kind::BrowserUse, json!({"customProxy": {}}), from("DE"), Invalid),
        (Kind::BrowserUse, json!({}), with_context.clone(), Unsupported),
        (Kind::Browserless, json!({}), with_context, Unsupported),
        (Kind::Browserless, json!({}), from("d&"), Invalid),
        (Kind::Fleet, json!({}), from("DE"), Unsupported),
    ] {
        let scene = Scene::new(kind);
        assert_eq!(refusal(&*scene.process_with(KEY, &create), &order).await.kind, expected, "{kind:?} {create}");
        assert_eq!(scene.service.requests(), []);
    }
}

#[test]
fn a_missing_key_or_an_unsafe_url_is_named() {
    for (cloud, key, url, words) in [
        (Cloud::Steel, None, None, "set STEEL_API_KEY"),
        (Cloud::Browserbase, None, Some("http://localhost:1"), "set BROWSERBASE_API_KEY"),
        (Cloud::BrowserUse, Some(KEY), Some("http://api.test"), "only over https"),
        (Cloud::Steel, Some(KEY), Some("localhost:1"), "starts with http"),
        (Cloud::Steel, Some("a\nb"), Some("http://localhost:1"), "cannot be sent"),
    ] {
        let (key, url) = (key.map(str::to_owned), url.map(str::to_owned));
        assert_says(&cloud.provider(CloudOptions { key, url, ..CloudOptions::new("") }).unwrap_err(), words);
    }
}

#[tokio::test]
async fn browser_use_gets_no_metered_proxy_unasked() {
    let scene = Scene::new(Kind::BrowserUse);
    use_one(&*scene.process(), &Order::default()).await;
    assert_eq!(scene.service.parameters()[0].get("proxyCountryCode"), Some(&Value::Null));
}

#[tokio::test]
async fn browserless_takes_its_parameters_in_the_query_and_ends_with_the_link() {
    let scene = Scene::new(Kind::Browserless);
    let provider = scene.process_with(KEY, &json!({"timeout": 600_000, "launch": {"args": ["--a=b&c"]}}));
    let lease = provider.acquire(&order(|order| order.proxy_country = Some("DE".to_owned()))).await.unwrap();
    assert!(matches!(lease.link, Link::Channel(_)) && lease.expires_at.is_some());
    let url = Url::parse(&(scene.service.url() + &scene.service.requests()[0].path)).unwrap();
    let query: Vec<_> = url.query_pairs().map(|(name, value)| format!("{name} {value}")).collect();
    let launch = r#"launch {"args":["--a=b&c"]}"#;
    assert_eq!(query, [&format!("token {KEY}"), "timeout 600000", launch, "proxy residential", "proxyCountry de"]);
    assert_eq!(scene.service.tally(), (1, 0));
    drop(lease);
    scene.tally_becomes((1, 1)).await;
}

#[tokio::test]
async fn no_cloud_solves_captchas_unless_its_user_says_so() {
    for (kind, create, solves) in [
        (Kind::Browserbase, json!({}), false),
        (Kind::BrowserUse, json!({}), false),
        (Kind::BrowserUse, json!({"solveCaptchas": true}), true),
    ] {
        let scene = Scene::new(kind);
        use_one(&*scene.process_with(KEY, &create), &Order::default()).await;
        assert!(scene.service.requests()[0].text().contains(&format!(r#""solveCaptchas":{solves}"#)), "{kind:?}");
    }
}

#[tokio::test]
async fn a_steel_server_of_ones_own_never_loses_another_clients_session() {
    use tabwire_testkit::{Response, Site};
    let (site, state) = (Site::start(), tempfile::tempdir().unwrap());
    let serve = |path, body: Value| site.route(path, move |_| Response::ok("application/json", body.to_string()));
    let steel =
        Cloud::Steel.provider(CloudOptions { url: Some(site.url("")), ..CloudOptions::new(state.path()) }).unwrap();
    serve("/v1/sessions", json!({"id": "ours", "status": "live", "websocketUrl": "ws://127.0.0.1:1/", "sessions": []}));
    let lease = steel.acquire(&Order::default()).await.unwrap();

    serve("/v1/sessions", json!({"sessions": [{"id": "theirs", "status": "live"}]}));
    serve("/v1/sessions/ours", json!({"id": "ours", "status": "released"}));
    steel.release(&lease.id).await.unwrap();
    assert_says(&refusal(&*steel, &Order::default()).await, "in use");
    assert_eq!(site.requests().iter().filter(|request| request.method == "POST").count(), 1);
}
