use std::process::Command;

use serde_json::{Value, json};
use tabwire_testkit::{Response, Site};

use crate::support::{SEARCH_PAGE, User};

/// The result of one `find`, and what went to stderr.
fn find(user: &User, mut tabwire: Command, page: &str, target: &str) -> (Value, String) {
    let actions =
        [json!({"action": "open", "url": page}), json!({"action": "find", "target": target, "timeoutMs": 90000})];
    std::fs::write(user.path("script"), actions.map(|action| action.to_string() + "\n").concat()).unwrap();
    let output = tabwire.args(["run", "script"]).output().unwrap();
    let last = String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned();
    (serde_json::from_str(&last).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_model_knows_a_paraphrase_that_no_word_list_has() {
    let (site, mut user) = (Site::start(), User::new());
    user.variables.push(("HF_HUB_OFFLINE", "1".into()));
    let page =
        site.page("/", "<a href=/1>Tulips</a> <a href=/2>Bicycles</a> <a href=/3>Puppies</a> <a href=/4>Violins</a>");
    let (found, _) = find(&user, user.tabwire(&[]), &page, "young dogs");
    assert_eq!(found["classifier"], "local", "`cargo xtask setup` fetches the model: {found}");
    assert_eq!(found["matches"][0]["name"], "Puppies");
}

#[test]
fn without_the_model_the_lexical_ranker_serves_and_says_why() {
    let (site, hub, mut user) = (Site::start(), Site::start(), User::new());
    let file = "/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/tokenizer.json";
    hub.route(file, |_| Response::new(200).body("something else"));
    let cache = user.path("cache").display().to_string();
    user.variables.extend([("HF_ENDPOINT", hub.url("")), ("HF_HUB_CACHE", cache), ("HF_HUB_OFFLINE", "0".into())]);
    let page = site.page("/", SEARCH_PAGE);
    let run = |flags: &[&str]| {
        let (found, stderr) = find(&user, user.tabwire(flags), &page, "Go button");
        assert_eq!((&found["verdict"], &found["classifier"]), (&json!("picked"), &json!("lexical")), "{found}");
        (found["notes"].to_string(), stderr)
    };
    assert_eq!(run(&["--lexical-only"]).0, "null");
    assert!(run(&["--model-folder", "nowhere"]).0.contains("nowhere"));
    assert_eq!(hub.requests().len(), 0);

    let (notes, stderr) = run(&[]);
    assert!(
        notes.contains("not the expected file") && stderr.contains("downloading tokenizer.json"),
        "{notes} {stderr}"
    );
}

#[test]
fn a_target_takes_the_place_of_the_selector_on_the_command_line() {
    let (site, user) = (Site::start(), User::new());
    user.text(&["--lexical-only", "open", &site.page("/", SEARCH_PAGE)]);
    let printed = user.text(&["fill", "--target", "search box", "maps", "--submit"]);
    assert!(printed.contains("Results for maps") && printed.contains("picked by the lexical classifier"), "{printed}");
    assert!(user.failure(&["click", "--target", "Delete my account"], 4).contains("target_none"));
}
