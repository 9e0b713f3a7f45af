//! A recording's life, and its file.

use std::fs;

use serde_json::json;

use super::{NO_ICON, Saved, fetch, recording};
use crate::harness::{Agent, assert_has};

#[test]
fn a_stop_that_fails_loses_nothing() {
    let agent = recording();
    agent.site.file("/said", "text/plain", "words");
    fetch(&agent, &["'/said?before'"]);
    fs::write(agent.folder().join("taken.har"), "mine").unwrap();
    let outside = tempfile::tempdir().unwrap();
    agent.fails("invalid_arguments", json!({"action": "har_start"}));
    for (code, stop) in [
        ("file_exists", json!({"action": "har_stop", "path": "taken.har"})),
        ("path_refused", json!({"action": "har_stop", "path": outside.path().join("a.har")})),
        ("file_error", json!({"action": "har_stop", "path": "new/a.har"})),
        ("file_error", json!({"action": "har_stop", "path": "taken.har/a.har", "mkdir": true})),
        // This one is written whole, and fails only when it is given its name.
        ("file_error", json!({"action": "har_stop", "path": "n".repeat(300)})),
    ] {
        assert_has(&agent.fails(code, stop)["message"], "the recording goes on");
    }
    assert_eq!(fs::read_dir(agent.folder()).unwrap().count(), 1);
    fetch(&agent, &["'/said?after'"]);
    assert_eq!(agent.ok(json!({"action": "status"}))["har"]["entries"], 2);

    let saved = Saved::by(&agent, json!({"action": "har_stop", "path": "taken.har", "overwrite": true}));
    assert_eq!((saved.body("?before"), saved.body("?after"), saved.entries.len()), ("words", "words", 2));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(agent.folder().join("taken.har")).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_stop_or_a_close_ends_the_recording_and_the_next_starts_empty() {
    let agent = Agent::new();
    agent.fails("invalid_arguments", json!({"action": "har_stop"}));
    assert_eq!(agent.ok(json!({"action": "status"}))["state"], "not_started");
    agent.open(NO_ICON);
    agent.site.file("/said", "text/plain", "words");
    for name in ["first", "second"] {
        fetch(&agent, &["'/said?between'"]);
        agent.ok(json!({"action": "har_start"}));
        fetch(&agent, &[&format!("'/said?{name}'")]);
        let saved = Saved::by(&agent, json!({"action": "har_stop", "path": "deep/er/", "mkdir": true}));
        assert_eq!((saved.body(name), saved.entries.len()), ("words", 1));
        assert_eq!(agent.ok(json!({"action": "status"})).get("har"), None);
    }
    assert!(agent.folder().join("deep/er/recording-2.har").is_file());

    agent.ok(json!({"action": "har_start"}));
    fetch(&agent, &["'/said?last'"]);
    assert_has(&agent.ok(json!({"action": "close"}))["notes"], "the HAR recording was saved to");
    assert!(fs::read_to_string(agent.folder().join("recording.har")).unwrap().contains("/said?last"));
    agent.open("");
    assert_eq!(agent.ok(json!({"action": "status"})).get("har"), None);
    agent.fails("invalid_arguments", json!({"action": "har_stop"}));
}

#[test]
fn a_page_that_shows_a_dialog_does_not_keep_a_recording_from_being_saved() {
    let agent = recording();
    let held = agent.site.gate("/held");
    agent.open("<button onclick='confirm(`Sure?`)'>Ask</button>");
    agent.js("void fetch('/held')");
    held.wait_for_request();
    assert_has(&agent.click("button")["pendingDialog"], "Sure?");
    let saved = Saved::from(&agent);
    assert!(saved.body("/").contains("Sure?") && saved.one("/held")["_unfinished"] == true);
}

#[cfg(unix)]
#[test]
fn the_recording_of_a_browser_that_was_killed_can_still_be_saved() {
    let agent = recording();
    fetch(&agent, &["'/seen'"]);
    let pid = agent.ok(json!({"action": "status"}))["browserPid"].to_string();
    assert!(std::process::Command::new("kill").args(["-KILL", &pid]).status().unwrap().success());
    agent.fails("session_lost", json!({"action": "evaluate", "script": "new Promise(() => {})"}));
    assert_eq!(Saved::from(&agent).one("/seen")["response"]["status"], 404);
}

#[cfg(unix)]
#[test]
fn a_recording_goes_on_in_the_browser_that_replaces_a_killed_one() {
    let agent = recording();
    agent.site.file("/said", "text/plain", "words");
    for name in ["first", "second"] {
        fetch(&agent, &[&format!("'/seen?{name}'")]);
        let pid = agent.ok(json!({"action": "status"}))["browserPid"].to_string();
        assert!(std::process::Command::new("kill").args(["-KILL", &pid]).status().unwrap().success());
        agent.fails("session_lost", json!({"action": "evaluate", "script": "new Promise(() => {})"}));
        assert_has(&agent.open(NO_ICON)["notes"], "the HAR recording goes on");
    }
    fetch(&agent, &["'/said'"]);
    let entries = agent.ok(json!({"action": "status"}))["har"]["entries"].take();
    let saved = Saved::from(&agent);
    assert_eq!([&saved.one("?first")["response"]["status"], &saved.one("?second")["response"]["status"]], [404, 404]);
    assert_eq!((saved.body("/said"), json!(saved.entries.len())), ("words", entries));
}
