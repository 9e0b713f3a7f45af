//! Consent by site, in a browser that has a tab of the user's.

use std::sync::{Arc, Mutex};

use futures::FutureExt;
use serde_json::json;
use tabwire_engine::Endpoint;
use tabwire_testkit::{DebuggableBrowser, Site};

use crate::harness::{Agent, assert_has, assert_lacks};

/// An agent whose user agrees to questions about `agreed`, and the questions that they got.
fn asking(browser: &DebuggableBrowser, agreed: &'static str) -> (Agent, Arc<Mutex<Vec<String>>>) {
    let mut agent = Agent::with(|config| {
        config.backends.attach = Some(Endpoint::new(&browser.http_url(), Vec::new()).unwrap());
        config.guards.site_consent.is_required = Some(true);
    });
    let questions = Arc::new(Mutex::new(Vec::new()));
    let asked = Arc::clone(&questions);
    agent.context = agent.context.clone().ask_user(Arc::new(move |question: String| {
        asked.lock().unwrap().push(question.clone());
        async move { Some(question.contains(agreed)) }.boxed()
    }));
    (agent, questions)
}

#[test]
fn each_site_is_asked_about_once_and_a_frame_is_a_site_of_its_own() {
    let browser = DebuggableBrowser::start();
    let (agent, questions) = asking(&browser, "127.0.0.1");
    agent.page("/bank", "<button onclick='parent.postMessage(`paid`, `*`)'>Pay</button>");
    agent.open("<button onclick='log.push(1)'>Count</button><iframe src={other}/bank></iframe>");
    let pay = agent.ref_of("Pay");
    assert!(questions.lock().unwrap().is_empty());
    for _ in 0..2 {
        agent.click("text=Count");
        agent.click_fails("site_needs_consent", &pay);
    }
    agent.ok(json!({"action": "press", "key": "Tab"}));
    agent.fails("site_needs_consent", json!({"action": "press", "key": "Enter"}));
    assert_eq!((agent.log(), questions.lock().unwrap().len()), (json!([1, 1]), 2));
    agent.ok(json!({"action": "open", "url": agent.site.cross_url("/bank")}));
    for action in [
        json!({"action": "evaluate", "script": "1"}),
        json!({"action": "press", "key": "a"}),
        json!({"action": "storage"}),
    ] {
        agent.fails("site_needs_consent", action);
    }
    agent.fails("site_needs_consent", json!({"action": "mock", "url": "*", "body": "x"}));
}

#[test]
fn a_tab_of_the_users_is_read_only_on_sites_that_they_agree_to() {
    let theirs = Site::start();
    theirs.page("/diary", "<p>Private");
    let browser =
        DebuggableBrowser::on(&theirs.page("/", format!("<a href='{}'>Diary</a>", theirs.cross_url("/diary"))));
    let (declined, _) = asking(&browser, "nothing");
    let tab = crate::attach::their_tab(&declined, "/");
    declined.fails("site_needs_consent", json!({"action": "snapshot", "tabId": tab}));

    let (agent, questions) = asking(&browser, "127.0.0.1");
    let tab = crate::attach::their_tab(&agent, "/");
    agent.ok(json!({"action": "wait", "text": "Diary", "tabId": tab}));
    assert_has(&json!(*questions.lock().unwrap()), "read your open tabs on 127.0.0.1");
    let moved = agent.fails("site_needs_consent", json!({"action": "click", "selector": "a", "tabId": tab}));
    assert_eq!(moved["inputSent"], true);
    assert_lacks(&moved, "Private");
    assert_lacks(&agent.ok(json!({"action": "requests", "allTabs": true})), "diary");
}
