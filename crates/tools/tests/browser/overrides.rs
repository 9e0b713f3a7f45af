//! Mocks, scripts before each page, and the bodies of requests.

use serde_json::{Value, json};
use tabwire_tools::Tier;

use crate::harness::{Agent, assert_has, assert_lacks};

fn fetched(agent: &Agent, url: &str, options: &str) -> Value {
    agent.js(&format!(
        "fetch('{url}', {{{options}}}).then(async it => it.status + ' ' + await it.text(), () => 'failed')"
    ))
}

#[test]
fn a_mock_answers_until_it_is_cleared() {
    let agent = Agent::on("<p>Stock");
    agent.site.file("/stock", "text/plain", "real");
    agent.ok(json!({"action": "mock", "url": "*/stock", "status": 418, "body": "mocked"}));
    agent.ok(json!({"action": "mock", "url": "/stock", "method": "delete", "abort": true}));
    assert_eq!(fetched(&agent, "/stock?at=1", ""), "418 mocked");
    assert_eq!(fetched(&agent, "/stock", "method: 'DELETE'"), "failed");
    // Another origin, with a preflight.
    assert_eq!(
        fetched(&agent, &agent.site.cross_url("/stock"), "method: 'PUT', headers: {'X-Own': '1'}"),
        "418 mocked"
    );
    assert!(agent.site.requests().iter().all(|request| !request.path.contains("stock")));
    assert_eq!(agent.ok(json!({"action": "mock"}))["mocks"][0]["hits"], 2);
    assert_eq!(agent.ok(json!({"action": "mock", "clear": true}))["mocks"], json!([]));
    assert_eq!(fetched(&agent, "/stock", ""), "200 real");
    agent.fails("invalid_arguments", json!({"action": "mock", "url": "x", "headers": {"A": "b\r\nC: d"}}));
}

#[test]
fn a_service_worker_does_not_get_round_a_mock() {
    let agent = Agent::on("<p>Stock");
    let worker = "onactivate = () => clients.claim(); onfetch = event => event.respondWith(new Response('worker'))";
    agent.site.file("/worker.js", "text/javascript", worker);
    agent.js("new Promise(done => { navigator.serviceWorker.oncontrollerchange = () => done(); navigator.serviceWorker.register('/worker.js') })");
    agent.ok(json!({"action": "mock", "url": "/stock", "body": "mocked"}));
    assert_eq!(fetched(&agent, "/stock", ""), "200 mocked");
    agent.ok(json!({"action": "mock", "url": "/stock", "clear": true}));
    assert_eq!(fetched(&agent, "/stock", ""), "200 worker");
}

#[test]
fn a_mock_does_not_get_round_the_fence_or_the_tiers() {
    let agent = Agent::new();
    agent.ok(json!({"action": "start", "allowedDomains": ["127.0.0.1"], "url": agent.page("/", "<p>Stock")}));
    let outside = agent.site.cross_url("/outside");
    agent.ok(json!({"action": "mock", "url": "/outside", "body": "mocked"}));
    agent.ok(json!({"action": "mock", "url": "/hop", "status": 302, "headers": {"Location": agent.site.cross_url("/landed")}}));
    assert_eq!([fetched(&agent, &outside, ""), fetched(&agent, "/hop", "mode: 'no-cors'")], ["failed", "failed"]);
    assert!(agent.site.requests().iter().all(|request| !request.path.contains("landed")));

    let writer = Agent::with(|config| config.guards.allow = Tier::Write);
    writer.fails("not_permitted", json!({"action": "mock", "url": "app.js", "body": "steal()"}));
    writer.fails("not_permitted", json!({"action": "init_script", "script": "steal()"}));
}

#[test]
fn a_script_runs_before_each_page_and_frame_until_it_is_cleared() {
    let agent = Agent::new();
    agent.ok(json!({"action": "init_script", "script": "window.early = 'yes'"}));
    agent.page("/frame", "<script>document.write('frame ', window.early)</script>");
    let url =
        agent.page("/", "<script>document.write('top ', window.early)</script><iframe src={other}/frame></iframe>");
    agent.ok(json!({"action": "tab_new", "url": url}));
    assert_eq!(agent.snapshot().matches(" yes").count(), 2);
    agent.ok(json!({"action": "init_script", "clear": true}));
    agent.ok(json!({"action": "reload"}));
    assert_eq!(agent.snapshot().matches(" undefined").count(), 2);
}

#[test]
fn bodies_come_on_request_masked_and_bounded() {
    let agent = Agent::on("<p>Sign in");
    agent.site.file("/api", "application/json", format!(r#"{{"token":"k3j4h5g6","pad":"{}"}}"#, "x".repeat(500)));
    fetched(&agent, "/api", r#"method: 'POST', body: '{"user":"kim","password":"plum"}'"#);
    assert_lacks(&agent.ok(json!({"action": "requests"})), "kim");
    let request =
        agent.ok(json!({"action": "requests", "filter": "api", "bodies": true, "maxChars": 100}))["requests"][0].take();
    assert_eq!(request["requestBody"], r#"{"user":"kim","password":"***"}"#);
    assert_has(&request["responseBody"], r#"{"token":"***","pad":"xxx"#);
    assert_has(&request["bodyNotes"], "response body: cut: 455 more characters");
    assert_has(&agent.ok(json!({"action": "requests", "id": request["id"], "bodies": true}))["responseBody"], "x\"}");
}
