//! Elements named in plain words.

use std::sync::{Arc, Mutex};

use serde_json::json;
use tabwire_targeting::{Classifier, ClassifierError, Decision, Query, Ranked, Verdict, async_trait};

use crate::harness::{Agent, BRIEFLY, assert_has, assert_lacks, text};

const TEAM: &str = r#"<table><tr><th>Name<th>Mail<th></tr>
    <tr><td>Ada Byron<td><input type=checkbox onclick="log.push('mail ada')"><td><button onclick="log.push('ada')">Delete</button>
    <tr><td>Grace Hopper<td><input type=checkbox onclick="log.push('mail grace')"><td><button onclick="log.push('grace')">Delete</button>
    <tr><td>Alan Kay<td><input type=checkbox onclick="log.push('mail alan')"><td><button onclick="log.push('alan')">Delete</button></table>"#;

/// A host's classifier, which keeps what it was asked and picks the first candidate.
#[derive(Default)]
struct First {
    asked: Mutex<Vec<Query>>,
    is_down: bool,
}

#[async_trait]
impl Classifier for First {
    fn name(&self) -> &str {
        "first"
    }

    fn supports_visual(&self) -> bool {
        true
    }

    async fn classify(&self, query: &Query) -> Result<Decision, ClassifierError> {
        self.asked.lock().unwrap().push(query.clone());
        if self.is_down {
            return Err(ClassifierError::Unavailable("the key was refused".into()));
        }
        Ok(Decision::new("first", Verdict::Picked, vec![Ranked::new(query.candidates[0].id, 0.75)]))
    }
}

fn with_first(first: First, body: &str) -> (Agent, Arc<First>) {
    let first = Arc::new(first);
    let agent = Agent::with(|config| config.classifier = first.clone());
    agent.open(body);
    (agent, first)
}

#[test]
fn a_confident_pick_acts_and_a_doubt_offers_refs() {
    let agent = Agent::on(TEAM);
    let unsure = agent.fails("target_uncertain", json!({"action": "click", "target": "Delete button"}));
    assert_eq!(unsure["inputSent"], false);
    agent.fails("target_none", json!({"action": "click", "target": "Export as spreadsheet"}));
    agent.fails("target_none", json!({"action": "fill", "target": "Name", "value": "x"}));
    let found = agent.ok(json!({"action": "find", "target": "remove Alan Kay", "for": "click"}));
    assert_eq!(found["verdict"], "picked");
    assert_has(&found["matches"][0]["context"], "Alan Kay");
    assert_eq!(agent.log(), json!([]));

    let offered = unsure["candidates"].as_array().unwrap();
    agent.click(text(&offered.iter().find(|it| text(&it["context"]).contains("Ada")).unwrap()["ref"]));
    let clicked = agent.ok(json!({"action": "click", "target": "Delete in the row for Grace Hopper"}));
    assert_has(&clicked["element"], "button \"Delete\" @e");
    assert_eq!(clicked["classifier"], "local");
    assert!(clicked["confidence"].as_f64().unwrap() > 0.7);
    agent.ok(json!({"action": "check", "target": "Mail checkbox for Alan Kay"}));
    assert_eq!(agent.log(), json!(["ada", "grace", "mail alan"]));
}

#[test]
fn each_field_of_a_form_is_picked_among_fields() {
    let agent = Agent::on(
        "<a href=#>Country</a><label>Surname <input id=last></label><label>Country <select id=land><option>Chile<option>Peru</select></label>
        <label><input id=news type=checkbox> Send me the newsletter</label>",
    );
    let fields = json!([
        {"target": "last name", "value": "Hopper"},
        {"target": "Country", "value": "Peru"},
        {"target": "newsletter checkbox", "value": true},
    ]);
    let filled = agent.ok(json!({"action": "fill_form", "fields": fields}));
    assert_has(&filled["picks"][0]["element"], "Surname");
    assert_eq!(agent.js("[last.value, land.value, news.checked]"), json!(["Hopper", "Peru", true]));
}

#[test]
fn a_pick_is_made_once_and_never_rebinds() {
    // The pointer's arrival swaps the button for a look-alike, so the press has to be aimed again.
    let swap = r#"<p><button onpointerover="this.outerHTML = '<button onclick=log.push(1)>Pay</button>'">Pay</button>"#;
    let (agent, first) = with_first(First::default(), swap);
    agent.fails("stale_ref", json!({"action": "click", "target": "Pay", "timeoutMs": BRIEFLY}));
    assert_eq!((agent.log(), first.asked.lock().unwrap().len()), (json!([]), 1));
}

#[test]
fn a_hosts_classifier_gets_an_image_only_on_request_and_never_a_value() {
    let (agent, first) =
        with_first(First::default(), "<input aria-label=PIN value=earlier><input type=password value=hidden>");
    let filled = agent.ok(json!({"action": "fill", "target": "the code", "value": "sesame"}));
    assert_eq!((&filled["classifier"], &filled["confidence"]), (&json!("first"), &json!(0.75)));
    agent.ok(json!({"action": "hover", "target": "the code", "visual": true}));
    let asked = first.asked.lock().unwrap();
    assert!(asked[0].screenshot.is_none() && asked[1].screenshot.as_ref().unwrap().starts_with(&[0xff, 0xd8]));
    let seen = json!(format!("{:?}", [&asked[0].candidates, &asked[1].candidates]));
    assert_has(&seen, "PIN");
    ["earlier", "hidden", "sesame"].into_iter().for_each(|value| assert_lacks(&seen, value));
}

#[test]
fn what_cannot_be_classified_touches_nothing() {
    let agent = Agent::new();
    agent.fails("visual_unsupported", json!({"action": "click", "target": "the red one", "visual": true}));
    agent.fails("invalid_arguments", json!({"action": "click", "target": "Save", "selector": "button"}));
    agent.fails("invalid_arguments", json!({"action": "click", "target": " "}));
    let long = agent.fails("invalid_arguments", json!({"action": "click", "target": "Save ".repeat(3000)}));
    assert_has(&long["message"], "longer than");
    agent.fails("invalid_arguments", json!({"action": "find", "text": "Save", "for": "fill"}));
    assert_eq!(agent.ok(json!({"action": "status"}))["state"], "not_started");

    let (agent, _) = with_first(First { is_down: true, ..First::default() }, TEAM);
    agent.fails("classifier_unavailable", json!({"action": "click", "target": "Delete for Ada Byron"}));
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn a_hosts_pick_of_a_longer_name_is_offered_and_not_pressed() {
    let agent = Agent::with(|config| config.classifier = Arc::new(First::default()));
    agent.open("<button onclick=log.push(1)>Delete account</button>");
    let error = agent.fails("target_uncertain", json!({"action": "click", "target": "Delete button"}));
    assert_eq!(error["candidates"][0]["name"], "Delete account");
    assert_eq!(error["candidates"][0]["confidence"], 0.5);
    assert_eq!(agent.log(), json!([]));
}
