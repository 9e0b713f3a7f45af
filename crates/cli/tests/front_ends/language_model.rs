//! The language model for `ask`, as a user installs and chooses it.

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::support::{SEARCH_PAGE, User};

fn ask(user: &User, flags: &[&str], page: &str, fields: &Value) -> Value {
    let mut run = user.talk(&[&["run"], flags].concat());
    assert_eq!(run.ask(json!({"action": "open", "url": page}))["ok"], true);
    run.ask(json!({"action": "ask", "fields": fields, "timeoutMs": 90000}))
}

#[test]
fn only_install_downloads_the_model() {
    let (site, hub, mut user) = (Site::start(), Site::start(), User::new());
    user.variables.extend([("HF_ENDPOINT", hub.url("")), ("HF_HUB_CACHE", user.path("cache").display().to_string())]);
    let (page, fields) = (site.page("/", SEARCH_PAGE), json!({"title": {"type": "text"}}));
    let error = ask(&user, &["--ask-model", "flan-t5"], &page, &fields)["error"].clone();
    assert!(error["code"] == "ask_not_configured" && error.to_string().contains("tabwire install --model"), "{error}");
    let doctor = user.tabwire(&["doctor", "--ask-model", "flan-t5"]).output().unwrap();
    assert!(!doctor.status.success() && String::from_utf8_lossy(&doctor.stdout).contains("tabwire install --model"));
    assert_eq!(hub.requests().len(), 0);

    let refused = String::from_utf8(user.tabwire(&["install", "--model"]).output().unwrap().stderr).unwrap();
    assert!(refused.contains("download_failed") && refused.contains("HTTP 404"), "{refused}");
}

#[test]
fn the_model_tells_a_yes_from_a_no_in_other_words() {
    let (site, user) = (Site::start(), User::new());
    let rules = "<!doctype html><title>House rules</title><h1>House rules</h1><p>Dogs are welcome in every room of the \
        cottage, at no extra charge for the first two. Guests may not smoke anywhere in the house or in its garden.</p>";
    let bool = |question| json!({"type": "bool", "instructions": question});
    let fields = json!({"dogs": bool("Are dogs allowed?"), "smoking": bool("Is smoking permitted?"),
        "sauna": bool("Does the cottage have a sauna?")});
    let result = ask(&user, &["--ask-model", "flan-t5"], &site.page("/", rules), &fields);
    let values = ["dogs", "smoking", "sauna"].map(|name| result["answers"][name]["value"].as_bool());
    assert_eq!(values, [Some(true), Some(false), None], "{result}");
}

#[test]
fn the_model_answers_from_running_text_and_abstains_where_that_is_silent() {
    let (site, mut user) = (Site::start(), User::new());
    user.variables.push(("HF_HUB_OFFLINE", "1".into()));
    assert_eq!(user.json(&["install", "--model"])["changed"], false, "`cargo xtask setup` fetches the model");
    let story = "<!doctype html><title>The ferry</title><h1>The ferry</h1><p>Marta Quill founded the line in 1987 with \
        money that she had borrowed from Oskar Lund. The boats were built in Gdansk, and they sail from Visby every day.</p>";
    let text = |question| json!({"type": "text", "instructions": question});
    let fields = json!({"founder": text("Who founded the line?"), "yard": text("Where were the boats built?"),
        "captain": text("Who is the captain?")});
    let result = ask(&user, &["--ask-model", "flan-t5"], &site.page("/", story), &fields);
    let values = ["founder", "yard", "captain"].map(|name| result["answers"][name]["value"].as_str());
    assert_eq!(
        (result["answerer"].as_str(), values),
        (Some("flan-t5"), [Some("Marta Quill"), Some("Gdansk"), None]),
        "{result}"
    );
}
