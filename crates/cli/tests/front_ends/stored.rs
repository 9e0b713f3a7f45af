//! Files as each version of their format stored them. They must open for ever, so the fixtures are never edited.

use std::{fs, path::Path};

use serde_json::json;
use tabwire_testkit::{Response, Site};

use crate::support::User;

/// Puts a fixture at `to`, with `site` for the address that it was made on.
fn restore(name: &str, to: &Path, site: &Site) -> String {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)).unwrap();
    let text = text.replace("{site}", site.url("").trim_end_matches('/'));
    tabwire_private::create_dir_all(to.parent().unwrap()).unwrap();
    fs::write(to, &text).unwrap();
    text
}

#[test]
fn settings_a_script_and_a_report_of_version_1() {
    let (user, site) = (User::new(), Site::start());
    let send = "this.after(`sent ${word.value.length} at ${innerWidth}, ${confirm()}`)";
    site.page("/", format!("<input id=word type=password aria-label=Password><button onclick='{send}'>Send</button>"));
    restore("1/config.toml", &user.home.join("config.toml"), &site);
    restore("1/script.jsonl", &user.path("script.jsonl"), &site);
    let report = restore("1/report.html", &user.path("report.html"), &site);

    let results = user.text(&["run", "--bail", "script.jsonl", "--report", "report.html"]);
    assert!(results.contains("sent 15 at 900, true"), "{results}");
    assert!(user.failure(&["open", "blocked.test"], 7).contains("domain_blocked"));
    let continued = fs::read_to_string(user.path("report.html")).unwrap();
    assert!(continued.starts_with(&report) && continued.contains("3. click"), "{continued}");
}

#[test]
fn saved_state_and_a_profile_of_version_1() {
    let (user, site) = (User::new(), Site::start());
    site.route("/", |request| {
        Response::html(format!("<title>{}</title>", request.header("cookie").unwrap_or_default()))
    });
    restore("1/format", &user.home.join("saved-profiles/work/format"), &site);
    let state = restore("1/state.json", &user.path("state.json"), &site);
    fs::write(user.path("newer.json"), state.replace("Version\": 1", "Version\": 3")).unwrap();

    let mut runner = user.talk(&["run", "--profile", "work", "--allow-cookie-import"]);
    let import = |file| json!({"action": "cookie_import", "file": file, "domains": ["127.0.0.1"]});
    let refused = runner.ask(import("newer.json"));
    assert!(refused["error"]["message"].as_str().unwrap().contains("newer tabwire"), "{refused}");
    let imported = runner.ask(import("state.json"));
    assert_eq!(runner.ask(json!({"action": "open", "url": site.url("/")}))["title"], "sid=s1", "{imported}");
    assert_eq!(runner.ask(json!({"action": "evaluate", "script": "localStorage.theme"}))["value"], "dark");
}

#[test]
fn saved_state_of_version_2() {
    let (user, site) = (User::new(), Site::start());
    restore("2/state.json", &user.path("state.json"), &site);
    let mut runner = user.talk(&["run", "--allow-cookie-import"]);
    assert_eq!(runner.ask(json!({"action": "cookie_import", "file": "state.json"}))["localStorage"]["imported"], 2);
    runner.ask(json!({"action": "open", "url": site.page("/", "")}));
    let script = "new Promise(resolve => indexedDB.open('shop').onsuccess = ({target}) =>
        target.result.transaction('carts').objectStore('carts').getAll().onsuccess = ({target}) => resolve(target.result))";
    let carts = runner.ask(json!({"action": "evaluate", "script": script}));
    assert_eq!(carts["value"], json!([{"cartId": 7}, "2026-01-02T00:00:00.000Z"]));
}

#[test]
fn the_ending_of_a_session_of_version_1() {
    let user = User::new();
    restore("1/default.ended", &user.home.join("sessions/default.ended"), &Site::start());
    let refusal = user.failure(&["snapshot"], 3);
    assert!(refusal.contains("after 900 s") && refusal.contains("the video was saved"), "{refusal}");
}

#[test]
fn the_flags_of_a_session_of_version_1() {
    let user = User::new();
    restore("1/default.flags", &user.home.join("sessions/default.flags"), &Site::start());
    assert!(user.failure(&["open", "about:blank"], 3).contains("it ran with --allow"));
}
