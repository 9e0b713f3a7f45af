//! The actions over WebDriver: Firefox, chromedriver with and without BiDi, and the switch to the DevTools protocol.

#![cfg(unix)]

mod scenes;
mod servers;

use std::{path::Path, sync::Arc};

use serde_json::{Value, json};
use tabwire_providers::{Firefox, FirefoxOptions, RemoteWebDriver, WebDriverOptions};
use tabwire_testkit::{OFFLINE_ARG, Response};

use crate::{
    harness::{Agent, assert_has, assert_lacks, text},
    limits, logins, unusual_pages,
};
use servers::{Chromedriver, Grid};

/// Starts Firefox with a long timeout, because it is slow to start on a busy machine.
fn firefox(start: Value) -> Agent {
    firefox_with(start, |_| {})
}

fn firefox_with(mut start: Value, configure: impl FnOnce(&mut tabwire_tools::Config)) -> Agent {
    let mut options = FirefoxOptions::default();
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/geckodriver/bin/geckodriver");
    options.geckodriver = Some(installed).filter(|file| file.is_file());
    options.preferences.insert("network.dns.disabled".to_owned(), true.into());
    let agent = Agent::with(|config| {
        config.backends.add(Arc::new(Firefox::new(options)));
        configure(config);
    });
    (start["action"], start["backend"], start["timeoutMs"]) = ("start".into(), "firefox".into(), 90_000.into());
    agent.ok(start);
    agent
}

fn on_server(url: &str, stay_on_webdriver: bool, more: Value) -> Agent {
    let args = [OFFLINE_ARG, "--no-sandbox", "--disable-dev-shm-usage", "--disable-component-update"];
    let mut options = WebDriverOptions::default();
    options.capabilities = serde_json::from_value(more).unwrap();
    options.capabilities.insert("goog:chromeOptions".to_owned(), json!({"args": args}));
    options.stay_on_webdriver = stay_on_webdriver;
    Agent::with(|config| {
        config.backends.add(Arc::new(RemoteWebDriver::new(url, options).unwrap()));
        config.backends.default = "webdriver".to_owned();
        config.max_tabs = 3;
    })
}

fn plays_every_scene(agent: &Agent) {
    scenes::a_form_is_filled_and_its_request_awaited(agent);
    scenes::frames_of_another_site_take_input(agent);
    scenes::navigation_says_where_it_led(agent);
    scenes::a_dialog_waits_for_its_answer(agent);
    scenes::windows_come_and_go(agent);
    scenes::files_go_in_and_come_out(agent);
    scenes::a_card_is_dragged(agent);
    crate::sight::only_text_that_stands_out_is_shown(agent);
    scenes::scripts_and_the_console(agent);
    logins::a_login_in_the_address_leaves_requests_working(agent);
    unusual_pages::fields_named_like_dom_members_break_nothing(agent);
    unusual_pages::many_lines_arrive_whole_and_at_once(agent);
}

#[test]
fn firefox_serves_the_actions() {
    let agent = firefox(json!({}));
    // This runs first, while both sessions still number their refs from the start.
    reads_pages_as_chromium_does(&agent);
    plays_every_scene(&agent);
    scenes::events_tell_what_no_script_sees(&agent);
    scenes::replaced_built_ins_do_no_harm(&agent);
    scenes::a_tab_that_spins_holds_up_no_other(&agent);

    agent.site.route("/export", |_| Response::ok("text/csv", "pear,3").header("Content-Disposition", "attachment"));
    agent.open("<a href=/export>Export</a>");
    let saved = agent.ok(json!({"action": "download", "selector": "a"}));
    assert_eq!(std::fs::read_to_string(text(&saved["path"])).unwrap(), "pear,3");

    for action in ["har_start", "emulate", "trace_start", "heap_snapshot", "record_start", "extensions"] {
        agent.fails("unsupported", json!({"action": action}));
    }
    agent.open("<button></button><script>console.error('boom')</script>");
    let counts = agent.ok(json!({"action": "audit", "lighthouse": false}))["counts"].take();
    assert_eq!(counts, json!({"unnamed_control": 1, "missing_alt": 0, "heading_order": 0, "console_error": 1}));
    let printed = agent.ok(json!({"action": "pdf"}));
    assert!(std::fs::read(text(&printed["path"])).unwrap().starts_with(b"%PDF-"));
    agent.fails("unsupported", json!({"action": "press", "key": "CapsLock"}));
    agent.fails("unsupported", json!({"action": "start", "allowedDomains": ["127.0.0.1"]}));
}

fn reads_pages_as_chromium_does(firefox: &Agent) {
    let chromium = Agent::new();
    for (page, telling) in scenes::SNAPSHOT_PAGES {
        let url = chromium.page("/", page);
        let [ours, theirs] = [firefox, &chromium].map(|agent| {
            agent.ok(json!({"action": "open", "url": url}));
            agent.snapshot()
        });
        assert_eq!(ours, theirs);
        assert_has(&ours.into(), telling);
    }
}

#[test]
fn a_firefox_that_starts_with_a_fence_stays_inside_it() {
    let agent = firefox(json!({"allowedDomains": ["127.0.0.1"]}));
    let outside = agent.site.cross_url("/outside");
    let away = agent.site.route("/away", move |_| Response::redirect(&outside));
    agent.open(
        "<img src={other}/outside-image><a href={other}/outside-link>Leave</a><script>
        const socket = new Promise(done => new WebSocket('{other}/outside-socket'.replace('http', 'ws')).onclose = done);
        </script>",
    );
    let fetch =
        format!("socket.then(() => fetch('{}')).catch(() => 'refused')", agent.site.cross_url("/outside-fetch"));
    assert_eq!(agent.js(&fetch), "refused");
    assert_eq!(agent.click("a")["blocked"], json!(["localhost"]));
    agent.fails("domain_blocked", json!({"action": "open", "url": away}));
    assert_has(&agent.snapshot().into(), "Leave");
    let paths: Vec<_> = agent.site.requests().into_iter().map(|request| request.path).collect();
    assert!(paths.contains(&"/away".to_owned()) && !paths.concat().contains("outside"), "{paths:?}");
}

#[test]
fn chromedriver_serves_the_verbs_with_bidi() {
    let server = Chromedriver::start();
    let agent = on_server(&server.url(), true, json!({}));
    plays_every_scene(&agent);
    scenes::events_tell_what_no_script_sees(&agent);
    agent.fails("unsupported", json!({"action": "har_start"}));
    assert_eq!(server.sessions(), 1);
    agent.ok(json!({"action": "close"}));
    assert_eq!(server.sessions(), 0);
}

#[test]
fn chromedriver_serves_the_verbs_without_bidi() {
    let server = Chromedriver::start();
    let agent = on_server(&server.url(), true, json!({"webSocketUrl": false}));
    plays_every_scene(&agent);
    agent.open("<a href=/file download style='display: block; height: 3000px'>File</a>");
    agent.fails("unsupported", json!({"action": "screenshot", "fullPage": true}));
    agent.fails("unsupported", json!({"action": "download", "selector": "a"}));
    agent.ok(json!({"action": "close"}));

    agent.fails("unsupported", json!({"action": "start", "allowedDomains": ["127.0.0.1"]}));
    assert_eq!(server.sessions(), 0);
}

#[test]
fn chromedriver_keeps_to_the_limits_with_and_without_bidi() {
    let server = Chromedriver::start();
    limits::windows_past_the_limit_are_closed(&on_server(&server.url(), true, json!({})));
    let agent = on_server(&server.url(), true, json!({"webSocketUrl": false}));
    limits::a_console_flood_is_counted(&agent);
    limits::windows_past_the_limit_are_closed(&agent);
}

/// Only the DevTools protocol records traffic.
fn is_driven_over_devtools(agent: &Agent) {
    scenes::a_form_is_filled_and_its_request_awaited(agent);
    agent.ok(json!({"action": "har_start"}));
    assert_eq!(agent.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().len(), 1);
}

#[test]
fn chromedrivers_debugger_address_is_switched_to() {
    let server = Chromedriver::start();
    let agent = on_server(&server.url(), false, json!({}));
    is_driven_over_devtools(&agent);
    assert_eq!(server.sessions(), 1);
    agent.ok(json!({"action": "close"}));
    assert_eq!(server.sessions(), 0);
}

#[test]
fn a_grids_relay_is_switched_to_with_its_login() {
    let grid = Grid::start();
    let refused = on_server(&grid.url("ann:wrong-word"), false, json!({}));
    assert_lacks(&refused.fails("attach_failed", json!({"action": "start"})), "wrong-word");
    let unmet = on_server(&grid.url(Grid::LOGIN), false, json!({"browserName": "mosaic", "x:accessKey": "hunter-two"}));
    let error = unmet.fails("launch_failed", json!({"action": "start"}));
    assert_has(&error, "No node offers");
    assert_lacks(&error, "hunter-two");

    let agent = on_server(&grid.url(Grid::LOGIN), false, json!({"browserName": "chrome"}));
    is_driven_over_devtools(&agent);
    agent.ok(json!({"action": "close"}));
    // The first deletion meets a router that is restarting.
    assert_eq!(grid.served(), ["POST", "POST", "GET", "DELETE", "DELETE"]);
    assert_eq!(grid.node.sessions(), 0);
}

#[test]
fn firefox_covers_secrets_in_screenshots() {
    let shots = [json!({"action": "screenshot"}), json!({"action": "screenshot", "fullPage": true})];
    crate::secrets::pictures_do_not_depend_on_secrets(&firefox_with(json!({}), crate::secrets::declare_twins), &shots);
}
