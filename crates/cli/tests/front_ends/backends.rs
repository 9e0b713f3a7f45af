//! The settings of the back ends, and paid browsers over the life of real processes.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::{
    Response, Site,
    clouds::{KEY, Kind, StandIn},
    refused_url,
};

use crate::{
    processes::{Signal, signal},
    support::{User, eventually},
};

/// The services whose browsers keep running after their connection closes.
const RENTALS: [Kind; 4] = [Kind::Browserbase, Kind::Steel, Kind::BrowserUse, Kind::Fleet];

/// A user whose settings point at a new mock service, with the API key in an environment variable.
fn customer(kind: Kind) -> (User, StandIn) {
    let (mut user, service) = (User::new(), StandIn::start(kind));
    let (backend, table) = match kind {
        Kind::Browserbase => ("browserbase", "browserbase"),
        Kind::Steel => ("steel", "steel"),
        Kind::BrowserUse => ("browser-use", "browserUse"),
        Kind::Browserless => ("browserless", "browserless"),
        Kind::Fleet => ("http", "httpBackend"),
    };
    let settings = json!({"backend": backend, table: service.settings("${CLOUD_KEY}")});
    fs::write(user.home.join("config.toml"), toml::to_string(&settings).unwrap()).unwrap();
    user.variables.push(("CLOUD_KEY", KEY.to_owned()));
    (user, service)
}

fn start() -> Value {
    json!({"action": "start"})
}

/// The answer of a process that gets one action.
fn run_one(user: &User, action: Value) -> Value {
    let mut run = user.talk(&["run"]);
    let answer = run.ask(action);
    run.finish();
    answer
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words) && !text.contains(KEY), "{text}");
}

#[test]
fn what_a_killed_process_left_is_released_by_the_next_start() {
    for (user, service) in RENTALS.map(customer) {
        let mut killed = user.talk(&["run"]);
        assert_eq!(killed.ask(start())["ok"], true);
        signal(killed.child.id().into(), Signal::KILL);
        killed.exit();
        assert_eq!(service.tally(), (1, 0));
        assert_says(&run_one(&user, start()).to_string(), "an earlier run left was released");
        assert_eq!(service.tally(), (2, 2));
    }
}

#[test]
fn a_kill_during_the_create_blocks_another_until_its_browser_is_found() {
    let (user, service) = customer(Kind::Browserbase);
    let (gate, mut killed) = (service.hold_create(), user.talk(&["run"]));
    killed.send(&start());
    gate.wait_for_request();
    signal(killed.child.id().into(), Signal::KILL);
    killed.exit();
    assert_says(&run_one(&user, start()).to_string(), "no second one is created");
    gate.open();
    eventually("the create completes", || service.tally() == (1, 0));
    assert_eq!(run_one(&user, start())["ok"], true);
    assert_eq!(service.tally(), (2, 2));
}

#[cfg(unix)]
#[test]
fn a_process_that_is_asked_to_end_waits_for_its_create_and_releases_it() {
    let (user, service) = customer(Kind::BrowserUse);
    let (gate, mut run) = (service.hold_create(), user.talk(&["run"]));
    run.send(&start());
    gate.wait_for_request();
    signal(run.child.id().into(), Signal::TERM);
    gate.open();
    assert_eq!((run.exit().code(), service.tally()), (Some(143), (1, 1)));
}

#[test]
fn a_retained_page_outlives_the_process_that_rented_it() {
    let ((user, service), site) = (customer(Kind::Steel), Site::start());
    user.text(&["open", &site.page("/", "<title>Scan me</title>")]);
    user.text(&["evaluate", "window.count = 41"]);
    assert_eq!(user.json(&["session", "retain"])["state"], "retained");
    let first = user.background_pid();
    signal(first, Signal::KILL);
    eventually("it has gone", || !crate::processes::is_running(first));

    assert_eq!(user.json(&["start"])["resumed"], true);
    assert_eq!((&user.json(&["evaluate", "++count"])["value"], service.tally()), (&json!(42), (1, 0)));
    user.text(&["session", "release"]);
    assert_eq!(service.tally(), (1, 1));
}

#[test]
fn the_vendors_variables_are_enough_and_a_missing_key_matters_only_on_use() {
    let (mut user, service) = (User::new(), StandIn::start(Kind::Browserbase));
    user.variables.extend([("BROWSERBASE_BASE_URL", service.url()), ("BROWSERBASE_API_KEY", String::new())]);
    user.variables.push(("TABWIRE_STEEL", json!({"url": refused_url(), "key": "${NO_SUCH_KEY}"}).to_string()));
    assert_eq!(run_one(&user, json!({"action": "status"}))["ok"], true);
    for (backend, words) in [
        ("browserbase", "set BROWSERBASE_API_KEY"),
        ("steel", "TABWIRE_STEEL: the variable NO_SUCH_KEY is not set"),
        ("http", "httpBackend"),
    ] {
        assert_says(&run_one(&user, json!({"action": "start", "backend": backend})).to_string(), words);
    }

    user.variables.extend([("BROWSERBASE_API_KEY", KEY.to_owned()), ("BROWSERBASE_PROJECT_ID", "p1".to_owned())]);
    user.variables.push(("TABWIRE_BACKEND", "browserbase".to_owned()));
    assert_eq!(user.json(&["context_create"])["contextId"], "context-1");
    assert_eq!(service.requests()[0].text(), r#"{"projectId":"p1"}"#);
}

#[test]
fn an_endpoint_gets_its_variables_and_headers_go_only_with_their_own_address() {
    let (mut user, site) = (User::new(), Site::start());
    site.route("/json/version", |_| Response::new(403));
    let settings = json!({
        "cdpUrl": site.url("/?usual"),
        "headers": {"X-Key": "usual ${GATE_KEY}"},
        "endpoints": {"lab": {"url": site.url("/?token=${GATE_KEY}"), "headers": {"X-Key": "lab ${GATE_KEY}"}}},
    });
    fs::write(user.home.join("config.toml"), toml::to_string(&settings).unwrap()).unwrap();
    for command in ["run", "start"] {
        assert_says(&user.failure(&[command], 2), "config.toml: endpoints: the variable GATE_KEY is not set");
    }

    user.variables.push(("GATE_KEY", KEY.to_owned()));
    assert_says(&run_one(&user, start()).to_string(), "attach_failed");
    assert_says(&run_one(&user, json!({"action": "start", "endpoint": "lab"})).to_string(), "attach_failed");
    user.variables.push(("TABWIRE_CDP_URL", site.url("/?other")));
    let error = run_one(&user, start())["error"].take();
    assert!(error["code"] == "attach_failed" && error["notes"].to_string().contains("are not sent"), "{error}");
    let seen = site.requests().into_iter().map(|it| format!("{} {}", it.path, it.header("x-key").unwrap_or("none")));
    let expected = [format!("usual usual {KEY}"), format!("token={KEY} lab {KEY}"), "other none".to_owned()];
    assert_eq!(seen.collect::<Vec<_>>(), expected.map(|rest| format!("/json/version?{rest}")));
}

#[test]
fn a_faulty_value_is_never_quoted() {
    for (flag, value, words) in [
        ("--cdp-url", format!("ftp://{KEY}"), "must start with http://"),
        ("--headers", format!("X-Key: {KEY}"), "must be a JSON object"),
        ("--endpoints", json!({"lab": KEY}).to_string(), "must be a table"),
        ("--steel", json!({"create": KEY}).to_string(), "must be a map"),
        ("--steel", json!({"apiKey": KEY}).to_string(), "unknown field `apiKey`"),
        ("--http-backend", json!({"create": KEY}).to_string(), "must be a table"),
        ("--proxy-country", KEY.to_owned(), "two letters"),
    ] {
        assert_says(&User::new().failure(&["run", flag, &value], 2), words);
    }
    let both = User::new().failure(&["run", "--backend", "local", "--cdp-url", &refused_url()], 2);
    assert_says(&both, "not both");
}

#[test]
fn a_changed_key_is_not_shown_by_the_session_that_lacks_it() {
    let (user, service) = customer(Kind::Browserbase);
    user.text(&["start"]);
    let changed = service.settings(KEY).to_string();
    assert_says(&user.failure(&["snapshot", "--browserbase", &changed], 2), "browserbase");
}

#[test]
fn a_project_can_set_none_of_them() {
    let user = User::new();
    let words = ["backend", "cdpUrl", "contextId", "proxyCountry", "viewer"].map(|key| format!("{key} = 'de'"));
    let tables = ["headers", "endpoints", "browserbase", "steel", "browserUse", "browserless", "httpBackend"];
    for line in words.into_iter().chain(tables.map(|key| format!("[{key}]"))).chain(["allowAttach = true".into()]) {
        fs::write(user.path("tabwire.toml"), line).unwrap();
        assert_says(&user.failure(&["run"], 2), "a project's file cannot set it");
    }
}
