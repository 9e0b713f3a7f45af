//! A recorded session replays without its refs.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Agent, assert_has, assert_lacks, ref_in, text};

fn shop(names: [&str; 2], save: &str) -> String {
    let rows = names
        .map(|name| format!("<tr><td>{name}<td><button onclick=\"log.push('drop {name}')\">Delete</button>"))
        .concat();
    let cards = names.map(|name| format!("<div><div><b>Plan {name}</b></div><div><i class=icon-star style='display:block;width:9px;height:9px' onclick=\"log.push('star {name}')\"></i></div></div>")).concat();
    format!(
        "<label>User <input id=user></label><label>Password <input id=word type=password></label>
        <button onclick=\"log.push(user.value, word.value.length)\">{save}</button><table>{rows}</table>{cards}"
    )
}

fn record() -> Vec<Value> {
    let mut agent = Agent::new();
    let file = agent.folder().join("script.jsonl");
    agent.tools = agent.tools.clone().record(&file).unwrap();
    agent.open(&shop(["Ada", "Brook"], "Save profile"));
    let page = agent.snapshot();
    let last_ref = |words| ref_in(page.lines().rfind(|line| line.contains(words)).unwrap(), words);
    let fields = [
        json!({"selector": ref_in(&page, "User"), "value": "kim"}),
        json!({"selector": ref_in(&page, "Password"), "value": "hush-hush-1"}),
    ];
    let click = |selector: String| json!({"action": "click", "selector": selector});
    agent.ok(json!({"action": "batch", "actions": [{"action": "fill_form", "fields": fields}, click(ref_in(&page, "Save"))]}));
    agent.click_fails("element_not_found", "#absent");
    agent.ok(click(last_ref("Delete")));
    agent.ok(click(last_ref("star")));
    assert!(agent.tools.clone().record(&file).is_err(), "a script is never written over");
    fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn replay(script: &[Value], page: &str) -> (Vec<Value>, Value) {
    let agent = Agent::with(|config| {
        config.secrets.declare("PASSWORD", Some("other-word".to_owned()), &["127.0.0.1".to_owned()]).unwrap()
    });
    let mut open = script[0].clone();
    open["url"] = json!(agent.page("/", page));
    let results = std::iter::once(&open).chain(&script[1..]).map(|action| agent.ok(action.clone())).collect();
    (results, agent.log())
}

#[test]
fn a_script_follows_its_records_and_heals_a_renamed_control() {
    let script = record();
    let actions: Vec<_> = script.iter().map(|line| text(&line["action"])).collect();
    assert_eq!(actions, ["open", "fill_form", "click", "click", "click"]);
    assert_eq!(script[1]["fields"][1]["value"], "${PASSWORD}");
    for absent in ["@e", "hush"] {
        assert_lacks(&json!(script), absent);
    }
    let done = json!(["kim", 10, "drop Brook", "star Brook"]);

    let (results, log) = replay(&script, &shop(["Brook", "Ada"], "Save profile"));
    assert_eq!(log, done);
    assert_lacks(&json!(results), "fallback");

    let (results, log) = replay(&script, &shop(["Ada", "Brook"], "Save your profile"));
    assert_eq!(log, done);
    assert_has(&results[2]["notes"], "fallback");
}

#[test]
fn a_script_of_a_later_version_is_refused() {
    Agent::new().fails("unsupported", json!({"action": "status", "scriptVersion": 2}));
}

/// The script of what `act` does on a page, without the line that opens it.
fn script_of(page: &str, act: impl FnOnce(&Agent)) -> Vec<Value> {
    let mut agent = Agent::with(|config| {
        config.secrets.declare("KEY", Some("sesame-77".to_owned()), &["127.0.0.1".to_owned()]).unwrap()
    });
    agent.open(page);
    let file = agent.folder().join("script.jsonl");
    agent.tools = agent.tools.clone().record(&file).unwrap();
    act(&agent);
    fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_button_of_an_only_row_is_not_replayed_on_another_record() {
    let table = |name| format!("<table><tr><td>{name}<td><button onclick=log.push(1)>Delete</button></table>");
    let script = script_of(&table("Ada Byron"), |agent| _ = agent.click(&agent.ref_of("Delete")));
    let agent = Agent::on(&table("Brook Lee"));
    assert_eq!(agent.call(script[0].clone())["ok"], false);
    assert_eq!(agent.log(), json!([]));
    agent.open(&table("Ada Byron"));
    assert_lacks(&agent.ok(script[0].clone()), "fallback");
    assert_eq!(agent.log(), json!([1]));
}

#[test]
fn a_recorded_name_does_not_pass_for_a_longer_one() {
    let agent = Agent::on("<button>Delete account</button><button>Inbox 4</button>");
    let click = |selector, fallback| json!({"action": "click", "selector": selector, "fallback": fallback});
    let refused = agent.call(click("button \"Delete\"", "Delete button in the row for Ada Byron"));
    assert_has(&refused["error"]["message"], "only a part");
    assert_lacks(&agent.ok(click("button \"Inbox\"", "Inbox 3 button")), "fallback");
}

#[test]
fn refs_are_replaced_in_every_spelling_and_an_address_is_none() {
    let script = script_of("<main><button>kim@example.com</button></main>", |agent| {
        let reference = agent.ref_of("kim");
        assert_lacks(&agent.click(&format!("main >> {}", &reference[1..])), "with a ref");
        assert_lacks(&agent.ok(json!({"action": "wait", "selector": reference})), "with a ref");
    });
    let selectors: Vec<_> = script.iter().map(|line| text(&line["selector"])).collect();
    assert_eq!(selectors, ["button \"kim@example.com\""; 2]);
}

#[test]
fn a_secret_that_the_page_repeats_stays_out_of_the_script() {
    let script =
        script_of("<input oninput='who.textContent = `Go on as ${value}`'><button id=who></button>", |agent| {
            agent.fill("input", "${KEY}");
            agent.click(&agent.ref_of("button"));
        });
    assert_eq!(script[1]["selector"], "css=button[id=\"who\"]");
    assert_lacks(&json!(script), "sesame");
}

#[test]
fn a_step_is_recorded_with_the_tab_of_its_batch() {
    let script = script_of("<p>First", |agent| {
        agent.ok(json!({"action": "tab_new"}));
        agent.ok(json!({"action": "batch", "tabId": "t1", "actions": [{"action": "reload"}]}));
    });
    assert_eq!(script[1], json!({"action": "reload", "tabId": "t1"}));
}

#[test]
fn a_recorded_position_is_not_replayed_on_its_neighbour() {
    let icons = |names: [&str; 2]| {
        names
            .map(|name| format!("<button onclick=\"log.push('{name}')\"><i class='icon-{name}'></i></button>"))
            .concat()
    };
    let script = script_of(&icons(["star", "trash"]), |agent| _ = agent.click(&agent.ref_of("star")));
    assert_has(&script[0]["selector"], "nth-of-type");
    let mut step = script[0].clone();
    step["timeoutMs"] = json!(3000);
    for (names, allowed) in [(["star", "trash"], json!([["star"]])), (["trash", "star"], json!([[], ["star"]]))] {
        let agent = Agent::on(&icons(names));
        agent.call(step.clone());
        assert!(allowed.as_array().unwrap().contains(&agent.log()), "{names:?}: {}", agent.log());
    }

    let agent = Agent::on("<button onclick=log.push(1)>Erase</button><button onclick=log.push(2)>Keep</button>");
    let selector = "css=html:nth-of-type(1) > body:nth-of-type(1) > button:nth-of-type(1)";
    agent.ok(json!({"action": "click", "selector": selector, "fallback": "Keep button"}));
    assert_eq!(agent.log(), json!([2]));
}

#[test]
fn a_secret_that_the_caller_spells_out_is_left_out_and_stops_a_replay() {
    let script = script_of("<input id=word type=password><input id=plain>", |agent| {
        agent.js("'sesame-77'.length");
        agent.fill("#plain", "it is sesame-77");
        agent.ok(json!({"action": "press", "selector": "#word", "key": "§"}));
        agent.ok(json!({"action": "press", "key": "§"}));
        agent.ok(json!({"action": "open", "url": agent.site.url("/?a=sesame-77")}));
    });
    assert_eq!(script.len(), 5);
    for action in script {
        assert!(!["sesame", "§"].iter().any(|secret| action.to_string().contains(secret)), "{action}");
        assert_has(&Agent::new().fails("invalid_arguments", action)["message"], "a secret was left out");
    }
}
