//! Recorded scripts, as tests under the real Playwright.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::{fs, process::Output};

use serde_json::json;
use tabwire_testkit::{OFFLINE_ARG, Site};

use crate::support::User;

const ORDER_PAGE: &str = r#"<!doctype html><meta charset=utf-8><title>Order</title>
<form onsubmit="event.preventDefault(); if (confirm('Sure?')) out.textContent = [who.value, size.value, gift.checked, document.cookie, localStorage.k]">
<label>Buyer's "name" <input id=who></label><label>Size <select id=size><option>S<option>M</select></label>
<label><input type=checkbox id=gift>Gift</label><button type=button>注文を消す</button><button>注文</button></form>
<p role=status id=out></p>"#;

fn run_exported(user: &User) -> Output {
    user.text(&["export", "order.jsonl", "order.spec.ts", "--overwrite"]);
    user.program("node").args(["node_modules/@playwright/test/cli.js", "test", "--reporter=line"]).output().unwrap()
}

#[test]
fn an_exported_session_passes_under_playwright_and_fails_once_the_page_is_wrong() {
    let (user, site) = (User::new(), Site::start());
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules"), user.path("node_modules")).unwrap();
    let browser = std::env::var_os("CHROME_PATH").map(Into::into);
    let browser = browser.unwrap_or_else(|| tabwire_providers::find_browser(&Default::default()).unwrap());
    let launch = json!({"executablePath": browser, "args": [OFFLINE_ARG]});
    fs::write(user.path("playwright.config.js"), format!("export default {{ use: {{ launchOptions: {launch} }} }};"))
        .unwrap();

    let name = "`${x}` \"); throw 1; //";
    let mut runner = user.talk(&["run", "--record", "order.jsonl"]);
    for action in [
        json!({"action": "open", "url": site.page("/", ORDER_PAGE)}),
        json!({"action": "cookies", "op": "set", "name": "old", "value": "1"}),
        json!({"action": "cookies", "op": "clear"}),
        json!({"action": "cookies", "op": "set", "name": "theme", "value": "dark", "maxAge": 600}),
        json!({"action": "storage", "op": "set", "name": "k", "value": "v"}),
        json!({"action": "fill", "selector": "#who", "value": name}),
        json!({"action": "select", "selector": "combobox \"Size\"", "values": ["M"]}),
        json!({"action": "check", "selector": "checkbox \"Gift\""}),
        json!({"action": "click", "selector": "button \"注文\""}),
        json!({"action": "dialog", "accept": true}),
        json!({"action": "expect", "selector": "#out", "text": format!("{name},M,true,theme=dark,v")}),
    ] {
        let result = runner.ask(action);
        assert_eq!(result["ok"], true, "{result}");
    }
    assert!(runner.finish().0.success());
    let passed = run_exported(&user);
    assert!(passed.status.success(), "{passed:?}");

    site.page("/", ORDER_PAGE.replace("gift.checked", "!gift.checked"));
    let failed = run_exported(&user);
    assert!(!failed.status.success() && String::from_utf8_lossy(&failed.stdout).contains("M,false"), "{failed:?}");
}

#[test]
fn an_action_that_playwright_cannot_do_is_not_left_out() {
    let user = User::new();
    fs::write(user.path("order.jsonl"), "{\"action\":\"reload\"}\n{\"action\":\"click\",\"selector\":\"@e4\"}\n")
        .unwrap();
    let refusal = user.tabwire(&["export", "order.jsonl", "order.spec.ts"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("action 2 (click) cannot be exported"), "{refusal:?}");
    assert!(!refusal.status.success() && !user.path("order.spec.ts").exists());
}
