//! A ref means its own element, or nothing.

use serde_json::json;

use crate::harness::{Agent, BRIEFLY, ref_in, text};

#[test]
fn a_ref_outlives_snapshots_and_labels_but_not_its_node_link_or_page() {
    let agent = Agent::on(
        r##"<button onclick="textContent = 'Likes ' + log.push('like')">Likes 0</button><a id=offer href="#a">Offer</a><p id=box><button>Drawn</button></p>"##,
    );
    let page = agent.snapshot();
    let [like, offer, drawn] = ["Likes", "Offer", "Drawn"].map(|words| ref_in(&page, words));
    agent.click(&like);
    agent
        .js("offer.href = '#b'; box.innerHTML = box.innerHTML; document.body.prepend(document.createElement('input'))");
    agent.click(like.trim_start_matches('@'));
    assert_eq!(agent.ref_of("Likes 2"), like);
    for stale in [&offer, &drawn] {
        agent.click_fails("stale_ref", stale);
    }
    agent.ok(json!({"action": "reload"}));
    agent.click_fails("stale_ref", &like);
    agent.ok(json!({"action": "close"}));
    agent.open("<button>Likes 0</button>");
    assert_ne!(agent.ref_of("Likes"), like);
    agent.click_fails("stale_ref", &like);
}

#[test]
fn a_row_that_comes_to_show_another_record_loses_its_refs() {
    let agent = Agent::on(
        r#"<table><tbody id=rows></table><script>
        let names = ['Ada', 'Brook', 'Cyrus'];
        rows.innerHTML = names.map((_, at) => `<tr><td></td><td><button onclick="drop(${at})">Delete</button>`).join('');
        const draw = () => [...rows.children].forEach((row, at) => names[at] ? row.firstChild.textContent = names[at] : row.remove());
        const drop = at => { log.push(...names.splice(at, 1)); draw() };
        draw()</script>"#,
    );
    let found = agent.ok(json!({"action": "find", "text": "Delete"}));
    let [first, second] = [0, 1].map(|at| text(&found["matches"][at]["ref"]).to_owned());
    agent.click(&first);
    agent.click_fails("stale_ref", &first);
    agent.click_fails("stale_ref", &second);
    assert_eq!(agent.log(), json!(["Ada"]));
}

#[test]
fn a_row_that_the_scroll_towards_it_recycles_is_not_clicked() {
    let agent = Agent::on(
        r#"<div style="height:2000px"></div><div id=rows></div><script>
        rows.innerHTML = [1, 2, 3].map(n => `<div><span>Order ${n}00</span> <button onclick="log.push(parentNode.textContent)">Cancel</button></div>`).join('');
        onscroll = () => rows.querySelectorAll('span').forEach((span, at) => span.textContent = `Order ${at + 7}00`)</script>"#,
    );
    agent.click_fails("stale_ref", &agent.ref_of("Cancel"));
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn an_ambiguous_selector_offers_refs_with_their_context() {
    let agent = Agent::on(
        "<ul><li>Milk <button onclick=\"log.push('milk')\">Buy</button><li>Rice <button onclick=\"log.push('rice')\">Buy</button></ul><button hidden>Buy</button>",
    );
    let matches = agent.click_fails("ambiguous_selector", "button \"Buy\"")["matches"].take();
    assert_eq!(matches.as_array().unwrap().len(), 2);
    assert!(text(&matches[1]["context"]).contains("Rice"));
    agent.click(text(&matches[1]["ref"]));
    agent.click("li:first-child >> button");
    assert_eq!(agent.log(), json!(["rice", "milk"]));
}

#[test]
fn a_namesake_in_the_same_nodes_is_another_record() {
    let agent = Agent::on(
        r#"<div><span>花子</span> <span id=family>山田</span> <span id=age>3分前</span> <button onclick="log.push(family.textContent)">削除</button></div>
        <div><span>太郎</span> <span>鈴木</span> <span>5分前</span> <button>削除</button></div>"#,
    );
    let first = agent.ref_of("削除");
    agent.js("age.textContent = '4分前'; family.innerHTML = '<mark>山</mark>田'");
    agent.ok(json!({"action": "hover", "selector": first}));
    agent.js("family.textContent = '佐藤'");
    agent.click_fails("stale_ref", &first);
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn a_control_with_more_words_than_the_selector_is_offered_and_not_pressed() {
    let agent = Agent::on(
        "<p><button><span>Cancel</span> subscription</button></p><a href=#>Inbox (3)</a><script>onclick = event => log.push(event.target.textContent)</script>",
    );
    for (action, selector) in [
        ("click", "button \"Cancel\""),
        ("click", "text=Cancel"),
        ("click", "button:has-text('cancel')"),
        ("press", "button \"Cancel\""),
    ] {
        let mut call = json!({"action": action, "selector": selector, "timeoutMs": BRIEFLY});
        if action == "press" {
            call["key"] = json!("Enter");
        }
        assert_eq!(agent.fails("element_not_found", call)["matches"][0]["name"], "Cancel subscription");
    }
    for around in ["span:has-text('Cancel')", "p:has-text('Cancel')"] {
        agent.click_fails("element_not_found", around);
    }
    agent.ok(json!({"action": "snapshot", "selector": "button \"Cancel\""}));
    agent.click("link \"Inbox\"");
    agent.click("body:has-text(\"cancel sub\") > a:has-text('Inbox')[href]");
    assert_eq!(agent.log(), json!(["Inbox (3)", "Inbox (3)"]));
}
