//! Unpacked extensions.

use std::fs;

use serde_json::json;

use crate::harness::{Agent, assert_has};

fn write_extension(agent: &Agent) {
    let folder = agent.folder().join("marker");
    let scripts = json!([{"matches": ["http://127.0.0.1/*"], "js": ["mark.js"], "run_at": "document_start"}]);
    let manifest = json!({"manifest_version": 3, "name": "Marker", "version": "1.2", "content_scripts": scripts});
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("manifest.json"), manifest.to_string()).unwrap();
    fs::write(folder.join("mark.js"), "document.documentElement.id = 'marked'").unwrap();
}

#[test]
fn one_is_loaded_listed_and_removed() {
    let agent = Agent::new();
    write_extension(&agent);
    let mark = || {
        agent.open("");
        agent.js("document.documentElement.id")
    };
    let load = json!({"action": "extensions", "op": "load", "path": "marker"});
    let id = agent.ok(load.clone())["id"].take();
    assert_eq!(mark(), "marked");
    let listed = agent.ok(json!({"action": "extensions"}))["extensions"].take();
    assert_eq!([&listed[0]["id"], &listed[0]["name"], &listed[1]], [&id, &json!("Marker"), &json!(null)]);

    let fence = json!({"action": "start", "allowedDomains": ["127.0.0.1"]});
    assert_has(&agent.fails("unsupported", fence.clone())["message"], "extension");
    let remove = json!({"action": "extensions", "op": "remove", "id": id});
    assert_eq!(agent.ok(remove.clone())["extensions"], json!([]));
    assert_eq!(mark(), "");
    agent.fails("invalid_arguments", remove);

    fs::write(agent.folder().join("marker/manifest.json"), "{").unwrap();
    assert_has(&agent.fails("invalid_arguments", load.clone())["message"], "refused the extension");
    agent.ok(fence);
    assert_has(&agent.fails("unsupported", load)["message"], "guards");
}

#[test]
fn its_folder_keeps_to_the_allowed_ones() {
    let (agent, elsewhere) = (Agent::new(), Agent::new());
    write_extension(&agent);
    write_extension(&elsewhere);
    agent.fails("path_refused", json!({"action": "extensions", "path": elsewhere.folder().join("marker")}));
    agent.fails("file_error", json!({"action": "extensions", "path": "."}));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(elsewhere.folder(), agent.folder().join("marker/out")).unwrap();
        agent.fails("path_refused", json!({"action": "extensions", "path": "marker"}));
    }
    assert_eq!(agent.ok(json!({"action": "status"}))["state"], "not_started");
}

#[test]
fn a_large_page_shows_the_rules_and_listeners_that_ones_script_changes() {
    let agent = Agent::new();
    write_extension(&agent);
    let script = "addEventListener('change-page', () => {
        document.styleSheets[0].insertRule('#advert { display: none }');
        document.querySelector('#offer').addEventListener('click', () => {});
    })";
    fs::write(agent.folder().join("marker/mark.js"), script).unwrap();
    agent.ok(json!({"action": "extensions", "op": "load", "path": "marker"}));
    agent.open(&format!(
        "<style></style><p id=advert>Buy now</p><div id=offer>Fill in</div>{}",
        "<p>Text</p>".repeat(400)
    ));
    let lines = |words: &str| agent.snapshot().lines().filter(|line| line.contains(words)).collect::<String>();
    assert!(!lines("Buy now").is_empty() && !lines("Fill in").contains("@e"));
    agent.js("dispatchEvent(new Event('change-page'))");
    assert_eq!(lines("Buy now"), "");
    assert!(lines("Fill in").contains("@e"));
}
