//! `expect` waits, says what is there instead, and is recorded.

use serde_json::{Value, json};

use crate::harness::{Agent, assert_has};

const FORM: &str = "<label>Town <input value=Oslo></label><label><input type=checkbox checked> Gift</label><input type=password aria-label=Word>
    <select aria-label=Size><option value=s>Small</select><button disabled>Send</button><ul><li>Plum<li>Pear<li hidden>Fig</ul><p id=note></p>";

fn expect(mut arguments: Value) -> Value {
    arguments["action"] = "expect".into();
    arguments
}

#[test]
fn each_kind_holds_or_fails_with_what_is_there() {
    let agent = Agent::on(FORM);
    let pairs = [
        (json!({"text": "pear"}), json!({"text": "Fig"}), "lacks it"),
        (
            json!({"selector": "ul", "text": "Plum Pear"}),
            json!({"selector": "ul", "text": "Oslo"}),
            "shows \"Plum Pear\"",
        ),
        (
            json!({"selector": "textbox \"Town\"", "value": "Oslo"}),
            json!({"selector": "textbox \"Town\"", "value": "Osl"}),
            "holds \"Oslo\"",
        ),
        (
            json!({"selector": "select", "value": "Small"}),
            json!({"selector": "select", "value": "Large"}),
            "holds \"Small\"",
        ),
        (
            json!({"selector": "text=Gift", "state": "checked"}),
            json!({"selector": "text=Gift", "state": "unchecked"}),
            "\"Gift\" checked",
        ),
        (
            json!({"selector": "button", "state": "disabled"}),
            json!({"selector": "button", "state": "enabled"}),
            "disabled",
        ),
        (json!({"selector": "text=Fig", "state": "hidden"}), json!({"selector": "text=Fig"}), "there are 0"),
        (json!({"selector": "li", "count": 2}), json!({"selector": "li", "count": 3}), "there are 2"),
        (json!({"url": "http://127.0.0.1:*/"}), json!({"url": "/done"}), "it is http://127.0.0.1"),
    ];
    for (holding, mut failing, said) in pairs {
        agent.ok(expect(holding));
        failing["timeoutMs"] = 1200.into();
        assert_has(&agent.fails("expectation_failed", expect(failing))["message"], said);
    }
    agent.fails("invalid_arguments", expect(json!({"value": "Oslo"})));
    agent.fails("invalid_arguments", expect(json!({"selector": "[type=password]", "value": "guess"})));
}

#[test]
fn it_waits_and_is_recorded_with_a_lasting_selector() {
    let mut agent = Agent::new();
    let file = agent.folder().join("steps.jsonl");
    agent.tools = agent.tools.clone().record(&file).unwrap();
    agent.open(FORM);
    agent.js("setTimeout(() => note.textContent = 'Sent', 300)");
    agent.ok(expect(json!({"text": "Sent"})));
    agent.ok(expect(json!({"selector": agent.ref_of("Town"), "value": "Oslo"})));
    let last: Value = serde_json::from_str(std::fs::read_to_string(file).unwrap().lines().last().unwrap()).unwrap();
    assert_eq!(json!([last["action"], last["selector"], last["value"]]), json!(["expect", "textbox \"Town\"", "Oslo"]));
}
