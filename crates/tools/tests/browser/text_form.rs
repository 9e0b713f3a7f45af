//! The text that a model reads, held to a snapshot so that any change of wording shows in a review.

use serde_json::json;

use crate::harness::Agent;

const SHOP: &str = r#"<title>Shop</title><h1>Basket</h1>
    <table><tr><th>Item<th>Price<tr><td>Kettle<td>$12</table>
    <label>Name <input id=who required></label>
    <label>Size <select><option>Small<option>Large</select></label>
    <label><input type=checkbox> Gift</label>
    <button onclick="console.warn('low stock'); done.textContent = 'Thanks, ' + who.value">Order</button>
    <button onclick="confirm('Empty the basket?')">Empty</button>
    <p id=done role=status></p>"#;

#[test]
fn a_session_reads_as_its_snapshot() {
    let agent = Agent::new();
    let url = agent.page("/", SHOP);
    let actions = json!([
        {"action": "open", "url": url},
        {"action": "fill", "selector": "@e1", "value": "Ada"},
        {"action": "batch", "actions": [
            {"action": "select", "selector": "@e2", "values": "Large"},
            {"action": "check", "selector": "checkbox \"Gift\""},
        ]},
        {"action": "select", "selector": "@e2", "values": "Huge"},
        {"action": "click", "selector": "button \"Order\""},
        {"action": "click", "selector": "button"},
        {"action": "click", "ref": "@e4"},
        {"action": "find", "text": "Order"},
        {"action": "read"},
        {"action": "evaluate", "script": "[who.value, 1 + 1]"},
        {"action": "click", "selector": "button \"Empty\""},
        {"action": "dialog", "accept": false},
        {"action": "snapshot"},
        {"action": "tabs"},
        {"action": "help", "topic": "fill"},
        {"action": "close"},
    ]);
    let exchange = |action: &serde_json::Value| {
        let reply = agent.runtime.block_on(agent.tools.call(action.clone(), &agent.context));
        format!("> {action}\n{}\n", reply.to_text())
    };
    let transcript: Vec<_> = actions.as_array().unwrap().iter().map(exchange).collect();
    insta::assert_snapshot!(transcript.join("\n").replace(&url, "URL"));
}
