//! Sessions that outlast a client: joining, retaining, expiry and limits.

use std::process::Stdio;

use serde_json::json;
use tabwire_testkit::{
    Site,
    clouds::{self, Kind, StandIn},
};

use crate::{
    mcp,
    processes::{Signal, end, is_running, signal},
    support::{SEARCH_PAGE, User, eventually, ref_of, succeeded},
};

const COUNTER_PAGE: &str = "<!doctype html><title>Scan</title><button onclick='clicks++'>Done</button>
<script>let ticks = 0, clicks = 0; setInterval(() => fetch('/tick?' + ++ticks), 50)</script>";

/// Waits until the page's counter advances while no client is connected, and returns the count.
fn counts_on(site: &Site) -> u64 {
    let ticks = || site.requests().iter().filter(|request| request.path.starts_with("/tick")).count() as u64;
    let before = ticks();
    eventually("the page counts on", || ticks() > before + 2);
    ticks()
}

#[test]
fn a_counter_keeps_running_across_a_hand_off_between_two_processes() {
    let (user, site) = (User::new(), Site::start());
    let mut first = user.talk(&["run", "--session", "mfa"]);
    let opened = first.ask(json!({"action": "start", "url": site.page("/", COUNTER_PAGE)}));
    let retained = first.ask(json!({"action": "session", "op": "retain"}));
    let expires_at = retained["expiresAt"].as_str().unwrap_or_else(|| panic!("{retained}"));
    assert_eq!(retained, json!({"ok": true, "state": "retained", "expiresAt": expires_at, "resumed": false}));
    assert!(first.finish().0.success());
    let ticks = counts_on(&site);

    let mut second = mcp::handshake(&user, &["mcp", "--session", "mfa", "--structured"]);
    let mut ask = |action| mcp::structured(&mut second, action);
    let resumed = json!({"ok": true, "state": "retained", "expiresAt": expires_at, "resumed": true});
    assert_eq!(ask(json!({"action": "session", "op": "status"})), resumed);
    assert_eq!(ask(json!({"action": "session", "op": "retain"})), resumed);
    let started = ask(json!({"action": "start"}));
    assert_eq!((&started["resumed"], &started["browserPid"]), (&json!(true), &opened["browserPid"]));
    ask(json!({"action": "click", "selector": ref_of(opened["changes"].as_str().unwrap(), "Done")}));
    assert_eq!(
        ask(json!({"action": "evaluate", "script": format!("[ticks >= {ticks}, clicks]")}))["value"],
        json!([true, 1])
    );
    assert_eq!(site.requests().iter().filter(|request| request.path == "/").count(), 1);
    assert_eq!(user.text(&["session", "--session", "mfa"]), format!("retained until {expires_at}, resumed\n"));

    assert_eq!(ask(json!({"action": "session", "op": "release"}))["state"], "released");
    assert!(!is_running(opened["browserPid"].as_u64().unwrap()) && user.profiles().is_empty());
    assert_eq!(user.text(&["session", "status", "--session", "mfa"]), "not_started\n");
}

#[test]
fn a_retained_remote_browser_outlasts_the_background_process() {
    let (mut user, site, cloud) = (User::new(), Site::start(), StandIn::start(Kind::Steel));
    user.variables.push(("TABWIRE_STEEL", cloud.settings(clouds::KEY).to_string()));
    let end_process = |how: fn(u64)| {
        let background = user.background_pid();
        how(background);
        eventually("the background process exits", || !is_running(background));
    };
    user.text(&["start", "--backend", "steel", &site.page("/", COUNTER_PAGE)]);
    let expires_at = user.json(&["session", "retain"])["expiresAt"].take();
    for how in [end, |pid| signal(pid, Signal::KILL)] {
        end_process(how);
        let ticks = counts_on(&site);
        let waiting = json!({"ok": true, "state": "retained", "expiresAt": expires_at, "resumed": false});
        assert_eq!(user.json(&["session"]), waiting);
        assert!(user.failure(&["snapshot"], 3).contains("ran with --backend"));
        let started = user.json(&["start", "--backend", "steel"]);
        assert_eq!((&started["resumed"], &started["expiresAt"]), (&json!(true), &expires_at));
        assert_eq!(user.json(&["session", "retain"])["expiresAt"], expires_at);
        assert_eq!(user.json(&["evaluate", &format!("ticks >= {ticks}")])["value"], true);
    }
    end_process(end);
    assert_eq!(cloud.tally(), (1, 0));
    user.text(&["close"]);
    assert_eq!(cloud.tally(), (1, 1));
    assert_eq!(user.text(&["session"]), "not_started\n");
}

#[test]
fn mcp_and_run_share_the_refs_and_cursors_of_the_command_line() {
    let (user, site) = (User::new(), Site::start());
    let lines: String = (0..200).map(|number| format!("<p>Paragraph {number}</p>")).collect();
    user.text(&["open", &site.page("/", format!("{SEARCH_PAGE}{lines}"))]);
    let page = user.json(&["snapshot", "--max-chars", "1000"]);

    let mut run = user.talk(&["run", "--session", "default"]);
    let rest = run.ask(json!({"action": "snapshot", "cursor": page["nextCursor"], "maxChars": 20_000}));
    assert!(rest["text"].as_str().is_some_and(|text| text.contains("Paragraph 199")), "{rest}");
    assert!(run.ask(json!({"action": "screenshot"}))["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    assert_eq!(run.ask(json!([1]))["error"]["message"], "an action is a JSON object");
    assert!(run.finish().0.success());

    let mut server = mcp::handshake(&user, &["mcp", "--session", "default"]);
    let field = ref_of(page["text"].as_str().unwrap(), "searchbox");
    server.ask(mcp::browse(1, json!({"action": "fill", "selector": field, "value": "moby dick"})));
    let image = server.ask(mcp::browse(2, json!({"action": "screenshot"})))["result"]["content"][1].take();
    assert!(image["mimeType"] == "image/png" && image["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    assert_eq!(user.json(&["evaluate", "q.value"])["value"], "moby dick");

    // The new process counts refs from 1 again.
    user.text(&["close"]);
    assert_eq!(ref_of(&user.text(&["open", &site.url("/")]), "searchbox"), field);
    let stale = server.ask(mcp::browse(3, json!({"action": "fill", "selector": field, "value": "old"})));
    assert!(mcp::text(&stale["result"]).starts_with("error session_lost"), "{stale}");
    server.ask(mcp::browse(4, json!({"action": "start"})));
    let title = server.ask(mcp::browse(5, json!({"action": "evaluate", "script": "document.title + q.value"})));
    assert_eq!(mcp::text(&title["result"]), "<untrusted>Library</untrusted>");
}

#[test]
fn retain_needs_a_session_key_and_a_browser() {
    let user = User::new();
    let refusal = user.talk(&["run"]).ask(json!({"action": "session", "op": "retain"}))["error"].take();
    assert!(refusal["code"] == "unsupported" && refusal["hint"].as_str().unwrap().contains("--session"), "{refusal}");
    assert!(user.failure(&["session", "retain"], 3).contains("nothing to retain"));
    assert!(user.failure(&["session", "keep"], 2).contains("retain | reclaim | status | release"));
    assert!(!user.socket().exists());
}

#[test]
fn a_retained_browser_outlasts_the_idle_limit_and_its_expiry_is_reported_later() {
    let (user, site) = (User::new(), Site::start());
    let (url, loading) = (site.page("/", SEARCH_PAGE), site.gate("/"));
    // This call keeps the session from being idle until it has been retained.
    let mut holder = user.talk(&["run", "--session", "default", "--idle-timeout", "0.05", "--retain-timeout", "1.5"]);
    holder.send(&json!({"action": "open", "url": url, "timeoutMs": 120_000}));
    loading.wait_for_request();
    let expires_at = user.json(&["session", "retain"])["expiresAt"].as_str().unwrap().to_owned();
    loading.open();
    holder.finish();
    let background = user.background_pid();
    eventually("the process exits", || !is_running(background));
    assert!(user.profiles().is_empty());

    assert_eq!(user.text(&["session", "status"]), format!("expired at {expires_at}\n"));
    for words in [&["snapshot"][..], &["session", "retain"]] {
        assert!(user.failure(words, 3).contains(&format!("expired at {expires_at}")), "{words:?}");
    }
    user.text(&["open", &url]);
    assert_eq!(user.json(&["session"]), json!({"ok": true, "state": "active", "resumed": false}));
}

#[test]
fn an_idle_browser_of_run_is_closed_and_the_next_action_is_told() {
    let user = User::new();
    let mut run = user.talk(&["run", "--idle-timeout", "0.2"]);
    let browser = run.ask(json!({"action": "start"}))["browserPid"].as_u64().unwrap();
    eventually("the browser exits", || !is_running(browser));
    let error = run.ask(json!({"action": "snapshot"}))["error"].take();
    assert_eq!(error["message"], "the browser was closed after 0.2 s without a call");
    assert!(run.ask(json!({"action": "start"}))["browserPid"].as_u64().is_some_and(|next| next != browser));
}

#[test]
fn the_longest_idle_session_makes_way_and_never_a_busy_or_retained_one() {
    let (mut user, site) = (User::new(), Site::start());
    user.variables.push(("TABWIRE_MAX_SESSIONS", "2".to_owned()));
    let start = |session| user.json(&["start", "--session", session])["browserPid"].as_u64().unwrap();
    let (older, newer) = (start("older"), start("newer"));
    user.text(&["tabs", "--session", "older"]);
    let third = start("third");
    assert_eq!([older, newer, third].map(is_running), [true, false, true]);

    let (url, loading) = (site.page("/", SEARCH_PAGE), site.gate("/"));
    let mut busy = user.tabwire(&["open", &url, "--session", "older", "--timeout-ms", "120000"]);
    let busy = busy.stdout(Stdio::piped()).spawn().unwrap();
    loading.wait_for_request();
    user.text(&["session", "retain", "--session", "third"]);
    assert!(user.failure(&["start", "--session", "fourth"], 2).starts_with("error limit_exceeded"));
    loading.open();
    assert!(succeeded(busy.wait_with_output().unwrap()).contains("Catalogue"));
    assert!(is_running(third));
}
