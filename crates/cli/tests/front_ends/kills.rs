//! Kills each process involved with SIGKILL, and checks that nothing is orphaned or hangs, that the error is accurate,
//! and that the next start works.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::{
    http_server::{HttpServer, result},
    processes::{Signal, is_running, signal},
    support::{SEARCH_PAGE, User, eventually},
};

fn endless_call() -> Value {
    json!({"action": "evaluate", "script": "fetch('/running')", "timeoutMs": 120_000})
}

/// A process and all that it has started.
fn family(pid: u64) -> Vec<u64> {
    let parent = |pid: u64| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u64>().ok()
    };
    let all = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let members: Vec<u64> =
        all.filter(|other| std::iter::successors(Some(*other), |pid| parent(*pid)).any(|above| above == pid)).collect();
    assert!(members.len() > 2, "{members:?}");
    members
}

fn kill_and_see_no_orphan(pid: u64) {
    let family = family(pid);
    signal(pid, Signal::KILL);
    eventually("its children exit", || !family.iter().any(|pid| is_running(*pid)));
}

fn resident_pages(pid: u64) -> u64 {
    let sizes = fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
    sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or_default()
}

#[test]
fn a_killed_browser_fails_its_call_and_open_gets_another() {
    for words in [&["run"][..], &["run", "--session", "default"]] {
        let (user, site) = (User::new(), Site::start());
        let (mut run, url, running) = (user.talk(words), site.page("/", SEARCH_PAGE), site.gate("/running"));
        let browser = run.ask(json!({"action": "start", "url": url}))["browserPid"].as_u64().unwrap();
        run.send(&endless_call());
        running.wait_for_request();
        kill_and_see_no_orphan(browser);
        assert_eq!(run.receive()["error"]["code"], "session_lost");
        assert_eq!(run.ask(json!({"action": "snapshot"}))["error"]["code"], "session_lost");
        assert_eq!(run.ask(json!({"action": "session"}))["state"], "ended");
        assert_eq!(run.ask(json!({"action": "open", "url": url}))["title"], "Library");
        assert_eq!(user.profiles().len(), 1);
    }
}

#[test]
fn a_killed_renderer_costs_only_its_tab() {
    let (user, site) = (User::new(), Site::start());
    let (mut run, url, running) = (user.talk(&["run"]), site.page("/", SEARCH_PAGE), site.gate("/running"));
    let browser = run.ask(json!({"action": "start", "url": site.cross_url("/")}))["browserPid"].as_u64().unwrap();
    run.ask(json!({"action": "evaluate", "script": "window.kept = 7"}));
    run.ask(json!({"action": "tab_new", "url": url}));
    // Allocate a lot of memory, so that this tab's renderer can be recognised by its size.
    run.ask(json!({"action": "evaluate", "script": "(window.ballast = new Uint8Array(2e8).fill(1)).length"}));
    let is_renderer = |pid: &u64| {
        fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains("--type=renderer"))
    };
    let renderer = family(browser).into_iter().filter(is_renderer).max_by_key(|pid| resident_pages(*pid)).unwrap();
    run.send(&endless_call());
    running.wait_for_request();
    signal(renderer, Signal::KILL);
    assert_eq!(run.receive()["error"]["code"], "tab_crashed");
    assert_eq!(run.ask(json!({"action": "snapshot"}))["error"]["code"], "tab_crashed");
    assert_eq!(run.ask(json!({"action": "evaluate", "script": "kept", "tabId": "t1"}))["value"], 7);
    assert_eq!(run.ask(json!({"action": "open", "url": url}))["title"], "Library");
}

#[test]
fn a_killed_client_leaves_the_session_and_a_killed_keeper_is_owned_up_to() {
    let (user, site) = (User::new(), Site::start());
    let (url, running) = (site.page("/", SEARCH_PAGE), site.gate("/running"));
    let mut killed = user.talk(&["run", "--session", "default"]);
    killed.ask(json!({"action": "open", "url": url}));
    killed.ask(json!({"action": "session", "op": "retain"}));
    killed.send(&endless_call());
    running.wait_for_request();
    killed.child.kill().unwrap();

    let mut run = user.talk(&["run", "--session", "default"]);
    assert_eq!(run.ask(json!({"action": "evaluate", "script": "document.title"}))["value"], "Library");
    kill_and_see_no_orphan(user.background_pid());
    assert_eq!(run.ask(json!({"action": "session"})), json!({"ok": true, "state": "ended", "resumed": false}));
    assert_eq!(run.ask(json!({"action": "snapshot"}))["error"]["code"], "session_lost");
    assert!(user.failure(&["snapshot"], 3).contains("ended with the process that kept it"));
    assert_eq!(run.ask(json!({"action": "open", "url": url}))["title"], "Library");
    assert_eq!(user.profiles().len(), 1);
}

#[test]
fn the_http_server_survives_its_browser_and_takes_the_next_one_with_it() {
    let (user, site) = (User::new(), Site::start());
    let (server, url, running) = (HttpServer::start(&user, &[]), site.page("/", SEARCH_PAGE), site.gate("/running"));
    let ((busy, browser), (idle, _)) = (server.session(), server.session());
    server.call(json!({"action": "open", "url": url, "handle": busy}));
    let mut call = endless_call();
    call["handle"] = busy.as_str().into();
    let call = server.post(call, &[]);
    running.wait_for_request();
    kill_and_see_no_orphan(browser);
    assert_eq!(result(call)["error"]["code"], "session_lost");
    assert_eq!(server.call(json!({"action": "snapshot", "handle": idle}))["error"]["code"], "session_lost");
    assert_eq!(server.call(json!({"action": "open", "url": url, "handle": busy}))["title"], "Library");

    kill_and_see_no_orphan(server.child.id().into());
    let next = HttpServer::start(&user, &[]);
    next.session();
    drop(next);
    assert!(user.profiles().is_empty());
}
