//! Listing, reading, setting and clearing cookies and storage.

use serde_json::json;
use tabwire_tools::Tier;

use crate::harness::{Agent, assert_has, assert_lacks};

const TOKEN: &str = "k3j4h5g6f7d8s9a0";

#[test]
fn cookies_are_those_of_one_site_and_their_secrets_are_masked() {
    let agent = Agent::on(&format!("<script>document.cookie = 'sid={TOKEN}'; document.cookie = 'theme=dark'</script>"));
    let other = agent.site.cross_url("/");
    agent.ok(json!({"action": "cookies", "op": "set", "url": other, "name": "far", "value": "away", "httpOnly": true, "maxAge": 99}));
    assert_lacks(&agent.ok(json!({"action": "cookies"})), "dark");
    let own = agent.ok(json!({"action": "cookies", "op": "get"}))["cookies"].take();
    assert_eq!(json!([own[0]["value"], own[1]["value"], own[2]]), json!(["[cookie]", "dark", null]));
    assert_lacks(&agent.js("document.cookie"), TOKEN);
    agent.fails("secret_refused", json!({"action": "cookies", "op": "set", "name": "sid", "value": "[cookie]"}));

    assert_eq!(agent.ok(json!({"action": "cookies", "op": "clear", "name": "sid"}))["cleared"], 1);
    assert_eq!(agent.js("document.cookie"), "theme=dark");
    agent.ok(json!({"action": "cookies", "op": "clear"}));
    assert_eq!(agent.js("document.cookie"), "");
    assert_has(&agent.ok(json!({"action": "cookies", "url": other}))["cookies"][0]["attributes"], "HttpOnly");
    agent.fails("change_refused", json!({"action": "cookies", "op": "set", "name": "a;b", "value": "c"}));
}

#[test]
fn storage_is_read_set_and_cleared_by_area() {
    let agent =
        Agent::on(&format!("<script>localStorage.auth = JSON.stringify({{user: 'kim', token: '{TOKEN}'}})</script>"));
    agent.ok(json!({"action": "storage", "op": "set", "area": "session", "name": "step", "value": "'2'"}));
    assert_eq!(agent.js("sessionStorage.step"), "'2'");
    assert_eq!(
        agent.ok(json!({"action": "storage", "op": "get"}))["items"][0]["value"],
        r#"{"user":"kim","token":"[cookie]"}"#
    );
    assert_eq!(agent.ok(json!({"action": "storage", "op": "clear"}))["cleared"], 1);
    assert_eq!(agent.js("[localStorage.length, sessionStorage.length]"), json!([0, 1]));
}

#[test]
fn values_need_the_exec_tier_and_a_site_inside_the_fence() {
    let agent = Agent::with(|config| config.guards.allow = Tier::Write);
    agent.ok(json!({"action": "start", "allowedDomains": ["127.0.0.1"], "url": agent.page("/", "<p>Shop")}));
    for action in ["cookies", "storage"] {
        agent.ok(json!({"action": action}));
        agent.fails("not_permitted", json!({"action": action, "op": "GET"}));
        agent.fails("not_permitted", json!({"action": action, "op": "set", "name": "a", "value": "b"}));
    }
    agent.fails("domain_blocked", json!({"action": "cookies", "url": agent.site.cross_url("/")}));
}
