use std::process::Command;

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::support::{SEARCH_PAGE, User};

/// The result of one `find`.
fn find(user: &User, mut tabwire: Command, page: &str, target: &str) -> Value {
    let actions =
        [json!({"action": "open", "url": page}), json!({"action": "find", "target": target, "timeoutMs": 90000})];
    std::fs::write(user.path("script"), actions.map(|action| action.to_string() + "\n").concat()).unwrap();
    let output = tabwire.args(["run", "script"]).output().unwrap();
    let last = String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned();
    serde_json::from_str(&last).unwrap()
}

#[test]
fn a_paraphrase_is_known_without_any_download_unless_lexical_only_is_set() {
    let (site, hub, mut user) = (Site::start(), Site::start(), User::new());
    user.variables.push(("HF_ENDPOINT", hub.url("")));
    let page =
        site.page("/", "<a href=/1>Tulips</a> <a href=/2>Bicycles</a> <a href=/3>Puppies</a> <a href=/4>Violins</a>");
    let found = find(&user, user.tabwire(&[]), &page, "young dogs");
    assert_eq!((&found["classifier"], &found["matches"][0]["name"]), (&json!("local"), &json!("Puppies")), "{found}");
    let found = find(&user, user.tabwire(&["--lexical-only"]), &page, "young dogs");
    assert!(found["classifier"] == "lexical" && found["verdict"] != "picked", "{found}");
    assert_eq!(hub.requests().len(), 0);
}

#[test]
fn a_settings_file_that_names_a_model_folder_still_opens() {
    let (site, user) = (Site::start(), User::new());
    std::fs::write(user.path("old.toml"), "version = 1\nmodelFolder = 'models/minilm'\nlexicalOnly = true").unwrap();
    let found = find(&user, user.tabwire(&["--config", "old.toml"]), &site.page("/", SEARCH_PAGE), "Go button");
    assert_eq!((&found["verdict"], &found["classifier"]), (&json!("picked"), &json!("lexical")), "{found}");
}

#[test]
fn a_target_takes_the_place_of_the_selector_on_the_command_line() {
    let (site, user) = (Site::start(), User::new());
    user.text(&["--lexical-only", "open", &site.page("/", SEARCH_PAGE)]);
    let printed = user.text(&["fill", "--target", "search box", "maps", "--submit"]);
    assert!(printed.contains("Results for maps") && printed.contains("picked by the lexical classifier"), "{printed}");
    assert!(user.failure(&["click", "--target", "Delete my account"], 4).contains("target_none"));
}
