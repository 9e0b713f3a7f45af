//! Hosted models as a user chooses them, with a stand-in for the services.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::{Models, Response, Site};

use crate::{
    mcp::handshake,
    support::{Conversation, SEARCH_PAGE, User, ref_of, succeeded},
};

const SHOP: &str = r#"<!doctype html><title>Shop</title><p>Total: 41.50</p><label>Coupon <input></label>
<button onclick="this.textContent = 'Paid'">Checkout</button><button>Help</button>"#;
/// A description that no local classifier can match to an element.
const RIDDLE: &str = "zxqv wplk";

/// A user with every key in the environment.
fn user_with_keys(models: &Models) -> User {
    let mut user = User::new();
    for key in ["TYPESAFE_API_KEY", "CLOUDFLARE_API_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"] {
        user.variables.push((key, Models::KEY.to_owned()));
    }
    for base in ["TYPESAFE_BASE_URL", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"] {
        user.variables.push((base, models.url()));
    }
    user
}

fn in_shop(user: &User, site: &Site, flags: &[&str]) -> Conversation {
    let mut run = user.talk(&[&["run"], flags].concat());
    assert_eq!(run.ask(json!({"action": "open", "url": site.page("/", SHOP)}))["ok"], true);
    run
}

fn click(target: &str) -> Value {
    json!({"action": "click", "target": target})
}

fn ask() -> Value {
    let fields = json!({"total": {"type": "number", "instructions": "Total"}, "pay": {"type": "bool", "instructions": "Can I pay?"}});
    json!({"action": "ask", "fields": fields})
}

#[test]
fn a_key_alone_chooses_nothing_and_a_project_cannot_choose() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    let mut run = in_shop(&user, &site, &[]);
    assert_eq!(run.ask(click(RIDDLE))["ok"], false);
    assert_eq!(run.ask(ask())["ok"], true);
    assert_eq!(run.ask(json!({"action": "ai_act", "instruction": "pay"}))["error"]["code"], "ai_not_configured");

    let url = format!("'{}'", models.url());
    for (key, value) in [
        ("classifier", "'typesafe'"),
        ("askModel", "'openai:m'"),
        ("chatModel", "'openai:m'"),
        ("classifierUrl", &url),
        ("askUrl", &url),
        ("chatUrl", &url),
        ("cascade", "false"),
    ] {
        fs::write(user.path("tabwire.toml"), format!("{key} = {value}")).unwrap();
        assert!(user.failure(&["run"], 2).contains("a project's file cannot set it"), "{key}");
    }
    assert!(models.bodies().is_empty());
}

#[test]
fn a_model_that_does_not_suit_its_job_is_refused_with_its_origin() {
    let user = User::new();
    for (flag, value) in [
        ("--classifier", "clairic"),
        ("--ask-model", "clef"),
        ("--chat-model", "typesafe"),
        ("--chat-model", "gpt"),
        ("--chat-url", "http://me:hunter2@localhost/v1"),
    ] {
        let message = user.failure(&["run", flag, value], 2);
        assert!(message.contains(&format!("{flag}: ")) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn a_hosted_classifier_picks_until_its_key_is_refused() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    let mut run = in_shop(&user, &site, &["--classifier", "typesafe"]);
    models.favour("Coupon");
    let filled = run.ask(json!({"action": "fill", "target": RIDDLE, "value": "SAVE-TEN"}));
    assert!(filled["ok"] == true && filled.to_string().contains("typesafe"), "{filled}");
    models.favour("Checkout");
    let clicked = run.ask(json!({"action": "click", "target": RIDDLE, "visual": true}));
    assert!(clicked["changes"].as_str().is_some_and(|changes| changes.contains("Paid")), "{clicked}");
    let bodies = models.bodies();
    assert!(bodies.last().unwrap()["assets"].is_object() && !json!(bodies).to_string().contains("SAVE-TEN"));

    models.interrupt(|| Response::new(402));
    for _ in 0..2 {
        assert_eq!(run.ask(click("Help"))["error"]["code"], "classifier_unavailable");
    }
    assert_eq!(models.bodies().len(), bodies.len() + 1);
}

#[test]
fn a_cascade_keeps_plain_targets_on_this_machine() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    fs::write(user.home.join("config.toml"), "classifier = 'typesafe'\ncascade = true").unwrap();
    let mut run = in_shop(&user, &site, &[]);
    assert_eq!(run.ask(click("Help button"))["ok"], true);
    assert!(models.bodies().is_empty());
    models.favour("Checkout");
    assert!(run.ask(click(RIDDLE)).to_string().contains("Paid"));
}

#[test]
fn clairic_and_the_classifier_answer_together() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    let mut run =
        in_shop(&user, &site, &["--classifier", "typesafe", "--ask-model", "clairic", "--ask-url", &models.url()]);
    models.favour("Checkout");
    models.extract("Total", json!({"value": 99, "confidence": 0.7}));
    let expected = json!({"total": {"value": 99, "confidence": 0.7}, "pay": {"value": true, "probability": 0.9}});
    assert_eq!(run.ask(ask())["answers"], expected);
}

#[test]
fn a_named_secret_reaches_no_model() {
    let (models, site) = (Models::start(), Site::start());
    let mut user = user_with_keys(&models);
    user.variables.push(("COUPON", "tiger-7731".to_owned()));
    let flags = [
        "--secret",
        "COUPON=127.0.0.1",
        "--classifier",
        "typesafe",
        "--ask-model",
        "openai:m",
        "--chat-model",
        "openai:m",
    ];
    let mut run = in_shop(&user, &site, &flags);
    let echo = "input => input.oninput = () => document.title = input.parentNode.nextSibling.nextSibling.textContent = input.value";
    assert_eq!(run.ask(json!({"action": "evaluate", "selector": "input", "script": echo}))["ok"], true);
    models.say_about(
        |prompt| json!({"status": "step", "action": "fill", "ref": ref_of(prompt, "textbox"), "value": "${COUPON}"}),
    );
    models.say(json!({"status": "done"}));
    assert_eq!(run.ask(json!({"action": "ai_act", "instruction": "enter ${COUPON}"}))["ok"], true);
    assert_eq!(run.ask(json!({"action": "evaluate", "script": "document.title.length"}))["value"], 10);
    run.ask(click(RIDDLE));
    run.ask(ask());
    let bodies = models.bodies();
    assert!(bodies.len() >= 4);
    for body in bodies {
        assert!(!body.to_string().contains("tiger-7731"), "{body}");
    }
}

#[test]
fn browse_ai_is_listed_once_a_chat_model_is_set() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let call = |name: &str, arguments: Value| json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
    let act = call("browse_ai", json!({"action": "act", "instruction": "search for moby dick"}));
    let mut server = handshake(&user, &["mcp"]);
    assert_eq!(server.ask(list.clone())["result"]["tools"].as_array().unwrap().len(), 1);
    assert!(server.ask(act.clone())["error"].is_object());

    let mut server = handshake(&user, &["mcp", "--chat-model", "anthropic:m"]);
    let tool = server.ask(list)["result"]["tools"][1].take();
    assert_eq!(tool["name"], "browse_ai");
    assert_eq!(
        tool["inputSchema"]["properties"]["action"]["enum"],
        json!(["act", "observe", "extract", "analyze_screenshot"])
    );
    server.ask(call("browse", json!({"action": "open", "url": site.page("/", SEARCH_PAGE)})));
    models.say_about(|prompt| json!({"status": "step", "action": "fill", "ref": ref_of(prompt, "Search books"), "value": "moby dick"}));
    models.say_about(|prompt| json!({"status": "last_step", "action": "click", "ref": ref_of(prompt, "\"Go\"")}));
    let text = server.ask(act)["result"]["content"][0]["text"].take();
    let (page, ours) = text.as_str().unwrap().split_once("</untrusted>").unwrap();
    assert!(page.contains("Results for moby dick") && ours.contains("anthropic:m: 200 tokens in, 14 out"), "{text}");
    assert_eq!(
        server.ask(call("browse_ai", json!({"action": "click", "selector": "button"})))["result"]["isError"],
        true
    );
}

#[test]
fn the_command_line_extracts_with_the_model_that_the_session_began_with() {
    let (models, site) = (Models::start(), Site::start());
    let user = user_with_keys(&models);
    succeeded(user.tabwire(&["open", &site.page("/", SHOP)]).env("TABWIRE_CHAT_MODEL", "openai:m").output().unwrap());
    models.say(json!({"total": 41.5}));
    let schema = r#"{"type": "object", "properties": {"total": {"type": "number"}}}"#;
    assert_eq!(user.json(&["ai-extract", "the total", schema])["data"], json!({"total": 41.5}));
    models.say(json!({"status": "impossible"}));
    assert!(user.failure(&["ai-act", "fly"], 4).contains("act_failed"));
}
