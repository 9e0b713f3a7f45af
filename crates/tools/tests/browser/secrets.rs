//! Named secrets are typed on their own domains, and no result shows them.

use serde_json::{Value, json};
use tabwire_tools::Config;

use crate::harness::{Agent, assert_has, assert_lacks};

const VALUE: &str = "tr0ub4dor & \"horse\"";

fn agent() -> Agent {
    Agent::with(|config| config.secrets.declare("KEY", Some(VALUE.to_owned()), &["127.0.0.1".to_owned()]).unwrap())
}

#[test]
fn a_secret_reaches_its_field_and_no_result() {
    let agent = agent();
    agent.open(
        "<form><input id=plain name=q oninput='echo.textContent = document.title = value; console.error(value)'></form><input id=word type=password><p id=echo>",
    );
    let actions = [
        json!({"action": "type", "selector": "#word", "value": "${KEY}"}),
        json!({"action": "fill", "selector": "#plain", "value": "${KEY}"}),
        json!({"action": "snapshot"}),
        json!({"action": "read"}),
        json!({"action": "console"}),
        json!({"action": "evaluate", "script": "({[word.value]: plain.value})"}),
        json!({"action": "press", "selector": "#plain", "key": "Enter"}),
        json!({"action": "tabs"}),
    ];
    for action in actions {
        if action["action"] == "press" {
            assert_eq!(
                agent.js(&format!("[word.value, plain.value].every(value => value === {})", json!(VALUE))),
                true
            );
        }
        let reply = agent.runtime.block_on(agent.tools.call(action, &agent.context));
        assert_eq!(reply.error_code(), None);
        assert_lacks(&json!([reply.to_json(), reply.to_text()]), "tr0ub4dor");
    }
}

#[test]
fn a_secret_is_refused_in_another_sites_frame_and_other_text_stays_text() {
    let agent = agent();
    agent.page("/inner", "<input id=theirs oninput='top.postMessage(value, `*`)'>");
    agent.open("<input id=plain><input id=word type=password><iframe src='{other}/inner'></iframe>");
    for (action, field, value) in
        [("fill", "#theirs", "${KEY}"), ("type", "#theirs", "${KEY}"), ("fill", "#word", "${UNKNOWN}")]
    {
        let error = agent.fails("secret_refused", json!({"action": action, "selector": field, "value": value}));
        assert_eq!(error["inputSent"], false);
    }
    for text in ["${HOME}", "my ${KEY}"] {
        agent.fill("#plain", text);
        assert_eq!(agent.js("plain.value"), text);
    }
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn a_password_that_a_form_puts_in_the_address_is_masked() {
    let agent = Agent::on("<form><input name=p type=password></form>");
    let result = agent.ok(json!({"action": "fill", "selector": "input", "value": "swordfish 42", "submit": true}));
    assert_has(&result["url"], "?p=[password]");
    assert_eq!(agent.js("location.search"), "?p=swordfish+42");
}

#[test]
fn a_secrets_value_is_held_to_its_domains_as_its_name_is() {
    let agent = agent();
    agent.page("/", "<input>");
    agent.ok(json!({"action": "open", "url": agent.site.cross_url("/")}));
    agent.fails("secret_refused", json!({"action": "fill", "selector": "input", "value": format!("it is {VALUE}")}));
    assert_eq!(agent.js("document.querySelector('input').value"), "");
}

#[test]
fn no_cut_leaves_a_part_of_a_secret() {
    const LONG: &str = "QZXJ-WKVQ-ZJXQ-KWZV-JQXZ";
    let agent =
        Agent::with(|config| config.secrets.declare("KEY", Some(LONG.to_owned()), &["a.test".to_owned()]).unwrap());
    // Each secret starts five characters before the point where its text is truncated.
    let before = |limit: usize| format!("{}{LONG}{}", "a".repeat(limit - 5), "b".repeat(50));
    let (title, line, error, message) = (before(500), before(100), before(200), before(4000));
    let mut results = vec![agent.open(&format!(
        "<title>{title}</title><p>{line}</p><script>console.error('{error}'); console.log('{}'); alert('{message}')</script>",
        before(2000)
    ))];
    results.push(agent.ok(json!({"action": "console"})));
    results.push(agent.ok(json!({"action": "evaluate", "script": "document.title", "maxChars": 500})));
    for action in ["snapshot", "read"] {
        let mut page = json!({"nextCursor": null});
        while page["truncated"] != false {
            page = agent.ok(json!({"action": action, "maxChars": 20, "cursor": page["nextCursor"]}));
            results.push(page.clone());
        }
    }
    for part in ["QZX", "JQXZ"] {
        assert_lacks(&json!(results), part);
    }
}

/// Two secrets of one length, which a picture must not tell apart.
const TWINS: [&str; 2] = ["Zq7-first-Value-1111", "Wm2-other-Thing-9090"];

pub(crate) fn declare_twins(config: &mut Config) {
    for (name, value) in ["A", "B"].into_iter().zip(TWINS) {
        config.secrets.declare(name, Some(value.to_owned()), &["127.0.0.1".to_owned()]).unwrap();
    }
}

/// Shows each twin in many ways, and expects the same pictures, in which the text beside the secret still counts.
pub(crate) fn pictures_do_not_depend_on_secrets(agent: &Agent, shots: &[Value]) {
    let pictures = |secret: &str, beside: &str| {
        let (start, end) = secret.split_at(7);
        agent.page("/inner", &format!("<pre>{secret}</pre>"));
        agent.open(&format!(
            "<style>* {{font: 14px monospace}} #made::after {{content: '{secret}'}}</style><body style='height: 1600px'>
            <p id=top style='margin-top: 300px'>{beside} 😀 {start}<b>{end}</b> <span style='text-transform: uppercase'>{secret}</span>
            <p id=made><p><input size=30 value={secret}><input size=30 placeholder={secret}><textarea cols=30>{secret}</textarea>
            <select><option>{secret}</select><select size=2><option>{secret}</select>
            <div id=host></div><script>host.attachShadow({{mode: 'closed'}}).append('{secret}')</script><p style='width: 70px'>{secret}</p>
            <iframe src=/inner></iframe><iframe src='{{other}}/inner' style='scale: 0.8'></iframe>
            <p style='position: fixed; bottom: 0; right: 0'>{secret}</p><p style='margin-top: 600px'>{secret}</p>"
        ));
        agent.js("scrollTo(0, 200)");
        shots.iter().map(|shot| agent.ok(shot.clone())["data"].take()).collect::<Vec<_>>()
    };
    let (first, second, third) = (pictures(TWINS[0], "one"), pictures(TWINS[1], "one"), pictures(TWINS[1], "two"));
    for (index, shot) in shots.iter().enumerate() {
        assert!(first[index] == second[index], "{shot} shows a secret");
        assert!(second[index] != third[index], "{shot} covers more than the secret");
    }
}

#[test]
fn a_screenshot_covers_secrets_and_nothing_else() {
    let shots = [
        json!({"action": "screenshot"}),
        json!({"action": "screenshot", "format": "jpeg"}),
        json!({"action": "screenshot", "fullPage": true}),
        json!({"action": "screenshot", "selector": "#top"}),
    ];
    pictures_do_not_depend_on_secrets(&Agent::with(declare_twins), &shots);
}

#[test]
fn a_secret_is_masked_before_it_is_cut_marked_up_or_restyled() {
    let (agent, secret) = (Agent::with(declare_twins), TWINS[0]);
    let (start, end) = secret.split_at(5);
    let cut = |length| {
        let words = format!("{} {secret}", "x".repeat(length));
        format!(
            "<div><p>{words}</p><input></div><div onclick=0 style=cursor:pointer>{words} end</div><a href='/{words}'><img width=9 height=9></a>"
        )
    };
    let page = (30..125).step_by(3).map(cut).collect::<String>()
        + &format!(
            "<p>{start}<mark>{end}</mark> <i>{start}</i><a href=/>{end}</a><p style=text-transform:uppercase>{secret}"
        );
    let mut results = vec![agent.open(&page)];
    for action in ["snapshot", "read"] {
        results.push(agent.ok(json!({"action": action, "maxChars": 100_000})));
    }
    results.push(agent.ok(json!({"action": "find", "role": "textbox", "limit": 50})));
    assert_has(&results[1]["text"], "\n${A} ${A}");
    for part in ["zq7", "1111"] {
        assert_lacks(&json!(json!(results).to_string().to_lowercase()), part);
    }
    agent.ok(json!({"action": "wait", "text": secret}));
}

#[test]
fn a_mask_that_was_shown_is_never_typed_or_opened() {
    let agent = Agent::on("<textarea id=notes></textarea><select><option>a</select>");
    agent.fill("#notes", "a [credential] in prose");
    let real = "postgres://app:Zx81Qm4Lp0Vt@db.test/";
    agent.js(&format!("void (notes.value = '{real}')"));
    assert_has(&json!(agent.snapshot()), "app:[credential]@db");
    let copied = "postgres://app:[credential]@db.test/ mended";
    for action in [
        json!({"action": "fill", "selector": "#notes", "value": copied}),
        json!({"action": "type", "selector": "#notes", "value": copied}),
        json!({"action": "fill_form", "fields": [{"selector": "#notes", "value": copied}]}),
        json!({"action": "select", "selector": "select", "values": [copied]}),
        json!({"action": "dialog", "accept": true, "promptText": copied}),
        json!({"action": "open", "url": agent.site.url("/?key=[credential]")}),
    ] {
        agent.fails("secret_refused", action);
    }
    assert_eq!(agent.js(&format!("notes.value === '{real}'")), true);
}

#[test]
fn a_password_that_the_page_filled_in_stays_out_of_the_address() {
    for field in ["<input name=p type=password value=tulip>", "<input name=p type=password>"] {
        let agent =
            Agent::on(&format!("<form action=/in onsubmit='p.value ||= `tulip`'>{field}<button>Go</button></form>"));
        agent.page("/in", "<a href=/list?p=2>Next</a> A tulip");
        assert_has(&agent.click("button")["url"], "/in?p=[password]");
        assert_lacks(&agent.ok(json!({"action": "tabs"})), "tulip");
        assert_has(&agent.ok(json!({"action": "read"}))["text"], "/list?p=2) A tulip");
    }
}
