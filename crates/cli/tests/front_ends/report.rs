//! `--report`, read back in the browser.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::support::User;

const MARKUP: &str = "</pre></article><script>document.title = 'ran'</script><h3>";

fn play(user: &User, flags: &[&str], actions: &[Value]) -> Vec<Value> {
    let mut runner = user.talk(&[&["run"], flags].concat());
    actions.iter().map(|action| runner.ask(action.clone())).collect()
}

/// What a browser makes of each entry.
fn entries(user: &User, site: &Site) -> Vec<Value> {
    let url = site.page("/report", fs::read_to_string(user.path("report.html")).unwrap());
    let script = "[...document.querySelectorAll('article')].map(entry => ({
        heading: entry.querySelector('h3').innerText, text: entry.textContent, markup: entry.querySelector('script'),
        width: entry.querySelector('img')?.naturalWidth ?? 0 }))";
    let actions = [json!({"action": "open", "url": url}), json!({"action": "evaluate", "script": script})];
    play(user, &[], &actions)[1]["value"].as_array().unwrap().clone()
}

#[test]
fn a_report_shows_each_action_as_text_with_a_picture() {
    let (user, site) = (User::new(), Site::start());
    let url = site.page("/", format!("<input id=name><p>{}</p>", MARKUP.replace('<', "&lt;")));
    let actions = [
        json!({"action": "status"}),
        json!({"action": "open", "url": url}),
        json!({"action": "fill", "selector": "#name", "value": MARKUP}),
        json!({"action": MARKUP}),
    ];
    play(&user, &["--report", "report.html"], &actions);
    play(&user, &["--report", "report.html"], &actions[..1]);

    let entries = entries(&user, &site);
    let headings =
        ["1. status ok", "2. open ok", "3. fill ok", &format!("4. {MARKUP} invalid_arguments"), "1. status ok"];
    assert_eq!(entries.len(), headings.len());
    for (entry, heading) in entries.iter().zip(headings) {
        let shown = entry["heading"].as_str().unwrap();
        assert!(shown.starts_with(heading) && shown.ends_with(" ms") && entry["markup"].is_null(), "{entry}");
    }
    assert!(entries[1]["text"].as_str().unwrap().contains(MARKUP), "{}", entries[1]);
    assert_eq!(entries.iter().map(|entry| &entry["width"]).collect::<Vec<_>>(), [0, 640, 640, 640, 0]);
    crate::support::assert_private(&user.path("report.html"));
}

#[test]
fn a_report_has_no_secret_in_its_text() {
    let (mut user, site) = (User::new(), Site::start());
    user.variables.push(("CODE", "named-4711".to_owned()));
    let open = json!({"action": "open", "url": site.page("/", "<input id=code><input id=word type=password>")});
    let steps = json!([{"action": "fill", "selector": "#word", "value": "typed+0815"}]).to_string();
    let actions = [
        open.clone(),
        json!({"action": "fill", "selector": "#word", "value": "qwzx!"}),
        json!({"action": "evaluate", "script": "word.value"}),
        json!({"action": "press", "key": "§"}),
        json!({"action": "fill", "selector": "#absent", "value": "mislaid!", "timeoutMs": 500}),
        json!({"action": "fill", "selector": "#word", "text": "misnamed!"}),
        json!({"action": "fill_form", "fields": {"#word": "misshapen!"}}),
        json!({"action": "batch", "actions": steps}),
        json!({"action": "evaluate", "script": "word.value"}),
        json!({"action": "evaluate", "script": "document.body.append(word.value)"}),
        open,
        json!({"action": "fill", "selector": "#code", "value": "${CODE}"}),
    ];
    play(&user, &["--report", "report.html", "--secret", "CODE=127.0.0.1"], &actions);

    let entries = entries(&user, &site);
    let text = json!(entries).to_string();
    for secret in ["qwzx!", "§", "mislaid!", "misnamed!", "misshapen!", "typed+0815", "named-4711"] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
    assert!(text.contains("${CODE}"), "{text}");
    assert!(entries.iter().all(|entry| entry["width"] == 640), "{text}");
}

#[test]
fn a_report_is_never_added_to_another_kind_of_file() {
    let user = User::new();
    fs::write(user.path("notes.html"), "mine").unwrap();
    assert!(user.failure(&["run", "--report", "notes.html"], 6).contains("file_exists"));
    for flag in ["--report", "--record"] {
        assert!(user.failure(&["open", "about:blank", flag, "notes.html"], 6).contains("file_exists"));
    }
    assert_eq!(fs::read_to_string(user.path("notes.html")).unwrap(), "mine");
}

#[test]
fn a_run_that_ends_with_a_recording_unsaved_saves_it_and_says_so() {
    let user = User::new();
    fs::write(user.path("script.jsonl"), json!({"action": "har_start"}).to_string()).unwrap();
    let output = user.tabwire(&["run", "script.jsonl"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("the HAR recording was saved to"), "{output:?}");
    assert!(user.path("recording.har").is_file());
}
