//! However a session ends, its work is kept or the caller is told.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::Site;

#[cfg(unix)]
use crate::processes::{Signal, signal};
use crate::{
    http_server::HttpServer,
    processes::is_running,
    support::{SEARCH_PAGE, User, eventually},
};
#[cfg(unix)]
use std::process::Stdio;

const SIGNED_IN: &str = "<script>document.cookie = 'sid=1'</script>";

fn await_exit(user: &User) {
    let background = user.background_pid();
    eventually("the background process exits", || !is_running(background));
}

#[test]
fn after_an_idle_out_page_commands_are_refused_until_a_page_is_opened() {
    let (user, site) = (User::new(), Site::start());
    let url = site.page("/", SIGNED_IN);
    fs::write(user.path("login.json"), "saved").unwrap();
    user.text(&["open", &url, "--idle-timeout", "0.2"]);
    await_exit(&user);
    let save = ["state-save", "login.json", "--overwrite"];
    for words in [&["wait", "--text-gone", "Saving"][..], &["tabs"], &save] {
        assert!(user.failure(words, 3).contains("closed after 0.2 s without a call"), "{words:?}");
    }
    // An open that gets no browser changes nothing, although it starts a process.
    user.failure(&["open", "javascript:1"], 7);
    assert!(user.failure(&["snapshot"], 3).contains("closed after 0.2 s without a call"));

    user.text(&["open", &url]);
    assert!(user.failure(&save, 6).contains("has not signed in"));
    assert_eq!(fs::read_to_string(user.path("login.json")).unwrap(), "saved");
    user.text(&["press", "Enter"]);
    assert_eq!(user.json(&save)["cookies"], 1);

    user.text(&["close"]);
    assert!(user.failure(&save, 6).contains("no cookies"));
}

#[test]
fn a_recording_outlasts_the_idle_limit_and_the_next_command_hears_where_it_went() {
    let (user, site) = (User::new(), Site::start());
    let steps = json!([{"action": "har_start"}, {"action": "open", "url": site.page("/kept", SEARCH_PAGE)}]);
    let mut run = user.talk(&["run", "--session", "default", "--idle-timeout", "0.05", "--unsaved-timeout", "1.5"]);
    assert_eq!(run.ask(json!({"action": "batch", "actions": steps}))["ok"], true);
    await_exit(&user);
    let error = run.ask(json!({"action": "har_stop"}))["error"].take();
    assert!(error["message"].as_str().unwrap().contains("after 1.5 s"), "{error}");
    assert!(error["notes"].to_string().contains("recording.har"), "{error}");
    assert!(fs::read_to_string(user.path("recording.har")).unwrap().contains("/kept"));
    assert!(user.text(&["close"]).contains("recording.har"));
    assert_eq!(user.text(&["status"]), "not_started\n");
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_recording_of_the_background_process() {
    let (user, site) = (User::new(), Site::start());
    user.text(&["har-start"]);
    user.text(&["open", &site.page("/kept", SEARCH_PAGE)]);
    signal(user.background_pid(), Signal::TERM);
    await_exit(&user);
    assert!(user.text(&["open", "about:blank"]).contains("recording.har"));
    assert!(fs::read_to_string(user.path("recording.har")).unwrap().contains("/kept"));
}

#[test]
fn eviction_spares_unsent_input_waits_for_a_start_that_works_and_is_told() {
    let (mut user, site) = (User::new(), Site::start());
    user.variables.push(("TABWIRE_MAX_SESSIONS", "1".to_owned()));
    user.text(&["open", &site.page("/", SEARCH_PAGE)]);
    user.failure(&["start", "--backend", "nope", "--session", "wrong"], 2);
    user.text(&["fill", "#q", "whales"]);
    assert!(user.failure(&["start", "--session", "next"], 2).contains("unsaved work"));
    user.text(&["press", "Enter"]);
    user.text(&["start", "--session", "next"]);
    assert!(user.failure(&["snapshot"], 3).contains("made way for another"));
}

#[test]
fn over_http_too_a_failed_start_evicts_nobody_and_a_recording_is_spared() {
    let user = User::new();
    let server = HttpServer::start(&user, &["--max-sessions", "1"]);
    let handle = server.session().0;
    let code = |start: Value| server.call(start)["error"]["code"].take();
    assert_eq!(code(json!({"action": "start", "backend": "nope"})), "invalid_arguments");
    assert_eq!(code(json!({"action": "start", "url": tabwire_testkit::refused_url()})), "navigation_failed");
    assert_eq!(server.call(json!({"action": "har_start", "handle": handle}))["ok"], true);
    assert_eq!(code(json!({"action": "start"})), "limit_exceeded");
    let closed = server.call(json!({"action": "close", "handle": handle}));
    assert!(closed["notes"].to_string().contains("recording.har"), "{closed}");
}

#[test]
fn close_says_which_guards_it_lifts_and_a_refused_release_lifts_none() {
    let user = User::new();
    user.text(&["start", "--allow", "read", "--blocked-domains", "a.test"]);
    user.failure(&["session", "release"], 7);
    assert!(user.text(&["close"]).contains("this lifts --blocked-domains, --allow"));

    let mut guarded = user.tabwire(&["start", "--idle-timeout", "0.2"]);
    assert!(guarded.env("TABWIRE_ALLOW", "read").output().unwrap().status.success());
    await_exit(&user);
    assert!(user.failure(&["open", "about:blank"], 3).contains("ran with --allow"));
    assert!(user.json(&["close"])["notes"].to_string().contains("this lifts --allow"));
}

#[cfg(unix)]
#[test]
fn a_command_gives_up_on_a_frozen_process_which_then_does_not_run_it() {
    let (user, site) = (User::new(), Site::start());
    user.text(&["open", &site.page("/", "<script>let clicks = 0</script><button onclick=clicks++>Pay</button>")]);
    let background = user.background_pid();
    signal(background, Signal::STOP);
    let click = user.tabwire(&["click", "button", "--timeout-ms", "1000"]).stdin(Stdio::null()).output();
    signal(background, Signal::CONT);
    let click = click.unwrap();
    assert!(
        click.status.code() == Some(5) && String::from_utf8_lossy(&click.stderr).contains("has not begun"),
        "{click:?}"
    );
    assert_eq!(user.text(&["evaluate", "clicks"]), "0\n");
}

#[cfg_attr(windows, ignore = "the file of a running program cannot be removed")]
#[test]
fn a_program_whose_file_was_replaced_still_starts_its_helpers() {
    let user = User::new();
    // Beside the original, since a hard link cannot leave its file system.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let own = folder.path().join("tabwire");
    fs::hard_link(env!("CARGO_BIN_EXE_tabwire"), &own).unwrap();
    let mut command = user.program(own.to_str().unwrap());
    command.args(["run", "--session", "default"]);
    let mut run = crate::support::converse(command);
    run.ask(json!({"action": "status"}));
    fs::remove_file(&own).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_tabwire"), &own).unwrap();
    assert_eq!(run.ask(json!({"action": "start", "profile": "work"}))["state"], "active");
}

#[test]
fn headers_that_go_nowhere_are_refused_or_remarked_on() {
    let mut user = User::new();
    assert!(user.failure(&["run", "--headers", r#"{"X-Key":"1"}"#], 2).contains("extraHeaders"));
    user.variables.push(("TABWIRE_HEADERS", r#"{"X-Key":"1"}"#.to_owned()));
    let notes = user.talk(&["run"]).ask(json!({"action": "help"}))["notes"].take();
    assert!(notes.to_string().contains("extraHeaders"), "{notes}");
}
