//! What every WebDriver back end has to do. They share a browser, since starting one takes longer than a scene.

use serde_json::json;
use tabwire_testkit::{Response, refused_url};

use crate::harness::{Agent, assert_has, ref_in, text};

/// Each with words that its snapshot must have.
pub(super) const SNAPSHOT_PAGES: [(&str, &str); 3] = [
    (
        r#"<style>.new::before { content: "New: " } .shout { text-transform: uppercase }</style>
        <h1 class=shout>Stock</h1><p class=new>Pears <b>and</b> <a href=/plums>plums</a></p>
        <p hidden>Hidden</p><p style="opacity: 0">Clear</p><ol start=3 type=i><li>Third<li>Fourth</ol>
        <details><summary>More</summary>Folded <button>Inside</button></details>
        <form><input name=childNodes aria-label=Name value=Ann><input type=password aria-label=Word value=hunter2>
        <label><input type=checkbox checked> Gift</label>
        <select aria-label=Size><option>Small<option selected>Large</select></form>
        <table><tr><th>Fruit<th>Price<tr><td>Pear<td>3</table><div id=row>Open the row</div>
        <script>row.addEventListener('click', () => {})</script>"#,
        "New: Pears",
    ),
    (
        r#"<x-card><span>Slotted</span></x-card><x-switch tabindex=0></x-switch>
        <iframe title=Notes srcdoc="<button>Framed</button>"></iframe><script>
        customElements.define('x-card', class extends HTMLElement { constructor() {
            super(); this.attachShadow({mode: 'closed'}).innerHTML = '<button>Closed</button><p><slot></slot></p>' } });
        customElements.define('x-switch', class extends HTMLElement { constructor() {
            super(); this.attachShadow({mode: 'open'}).innerHTML = '<div style="width: 40px; height: 20px"></div>';
            Object.assign(this.attachInternals(), {role: 'switch', ariaLabel: 'Dark', ariaChecked: 'true'}) } });
        </script>"#,
        "switch \"Dark\"",
    ),
    (
        r#"<div style="position: fixed; top: 30%; left: 30%; z-index: 3; background: white"><button>Agree</button></div>
        <div style="position: fixed; inset: 0; z-index: 2; background: #0008"></div>
        <main style="position: relative; z-index: 1"><h1>Shop</h1><button>Buy</button></main>"#,
        "modal",
    ),
];

pub(super) fn a_form_is_filled_and_its_request_awaited(agent: &Agent) {
    agent.site.route("/order", |request| Response::ok("text/plain", format!("Ordered {}", request.text())));
    agent.open(
        r#"<form onsubmit="event.preventDefault(); setTimeout(order, 200)"><input id=who aria-label=Name value=old>
        <select id=size aria-label=Size><option>Small<option>Large</select><input id=gift type=checkbox aria-label=Gift>
        <button type=button onclick="log.push(event.detail)">More</button></form><p id=out></p><script>
        const order = async () => out.textContent =
            await (await fetch('/order', {method: 'POST', body: [who.value, size.value, gift.checked]})).text()</script>"#,
    );
    // The last is WebDriver's name for the Enter key.
    agent.fill(&agent.ref_of("Name"), "Zoë 李\u{e007}");
    agent.ok(json!({"action": "select", "selector": "#size", "values": ["Large"]}));
    agent.ok(json!({"action": "check", "selector": "#gift"}));
    agent.ok(json!({"action": "click", "selector": "button", "repeat": 2}));
    assert_eq!(agent.log(), json!([1, 1]));
    assert_eq!(agent.js("who.value"), "Zoë 李\u{e007}");
    agent.ok(json!({"action": "press", "selector": "#who", "key": "ControlOrMeta+A"}));
    let submitted = agent.ok(json!({"action": "type", "value": "Al!", "submit": true}));
    assert_has(&submitted["changes"], "Ordered Al!,Large,true");
}

pub(super) fn frames_of_another_site_take_input(agent: &Agent) {
    agent.page(
        "/inner",
        "<input aria-label=Card><button onclick=\"top.postMessage(this.previousSibling.value, '*')\">Pay</button>",
    );
    agent.page("/middle", "<p>Bank</p><iframe src=/inner></iframe>");
    agent.open("<h1>Till</h1><iframe src={other}/middle width=500 height=300></iframe>");
    let snapshot = agent.snapshot();
    agent.fill(&ref_in(&snapshot, "Card"), "42");
    agent.ok(json!({"action": "type", "value": "7"}));
    agent.click(&ref_in(&snapshot, "Pay"));
    assert_eq!(agent.log_of(1), json!(["427"]));
}

pub(super) fn navigation_says_where_it_led(agent: &Agent) {
    let next = agent.site.route("/next", |_| Response::html("<title>Next</title>Gone").status(404));
    agent.open("<title>First</title><a href=/next>Onward</a><p id=end>End");
    let link = agent.ref_of("Onward");
    let arrived = agent.click(&link);
    assert_eq!((&arrived["url"], &arrived["title"], &arrived["status"]), (&json!(next), &json!("Next"), &json!(404)));
    agent.click_fails("stale_ref", &link);
    assert_eq!(agent.ok(json!({"action": "back"}))["title"], "First");
    let anchor = agent.site.url("/#end");
    assert_eq!(agent.ok(json!({"action": "open", "url": anchor}))["url"], anchor);
    agent.js("window.mark = 1");
    agent.ok(json!({"action": "reload"}));
    assert_eq!(agent.js("typeof mark"), "undefined");
    assert_has(
        &agent.fails("navigation_failed", json!({"action": "open", "url": refused_url()})),
        "CONNECTION_REFUSED",
    );
}

pub(super) fn a_dialog_waits_for_its_answer(agent: &Agent) {
    agent.open("<button onclick=\"log.push(prompt('Name?'))\">Ask</button>");
    assert_eq!(agent.click("button")["pendingDialog"]["message"], "Name?");
    agent.fails("dialog_pending", json!({"action": "snapshot"}));
    agent.ok(json!({"action": "dialog", "accept": true, "promptText": "Ann"}));
    agent.click("button");
    agent.ok(json!({"action": "dialog", "accept": false}));
    assert_eq!(agent.log(), json!(["Ann", null]));
}

pub(super) fn windows_come_and_go(agent: &Agent) {
    let help = agent.page("/help", "<title>Help</title><button onclick=window.close()>Done</button>");
    agent.open("<title>Main</title><button onclick=\"window.open('/help')\">Help</button>");
    let opened = agent.click("button")["newTabs"][0].take();
    assert_eq!(opened["url"], help);
    agent.ok(json!({"action": "tab_select", "tabId": opened["id"]}));
    assert_eq!(agent.js("document.title"), "Help");
    agent.ok(json!({"action": "tab_close"}));
    assert_eq!(agent.ok(json!({"action": "tab_new", "url": help}))["tabs"][1]["title"], "Help");
    assert_eq!(agent.ok(json!({"action": "tab_close"}))["tabs"].as_array().unwrap().len(), 1);
    assert_eq!(agent.js("document.title"), "Main");
}

pub(super) fn files_go_in_and_come_out(agent: &Agent) {
    let file = agent.folder().join("note.txt");
    std::fs::write(&file, "dear all").unwrap();
    agent.open(
        "<input type=file multiple hidden onchange=read(this)><button>Attach</button><script>
        const read = async input => log.push(await Promise.all([...input.files].map(file => file.text())));
        document.querySelector('button').onclick = () =>
            Object.assign(document.createElement('input'), {type: 'file', onchange() { read(this) }}).click()</script>",
    );
    for selector in ["input", "input", "button"] {
        agent.ok(json!({"action": "upload", "selector": selector, "paths": [file]}));
    }
    assert_eq!(agent.log_of(3), json!([["dear all"], ["dear all"], ["dear all"]]));

    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    let url = agent.site.file("/data.bin", "application/octet-stream", bytes.clone());
    assert!(std::fs::read(text(&agent.ok(json!({"action": "download", "url": url}))["path"])).unwrap() == bytes);
    agent.fails("unsupported", json!({"action": "download", "url": agent.site.cross_url("/data.bin")}));

    agent.open("<p style='margin: 40px; width: 120px; height: 50px; background: red'>");
    let asks = [
        (json!({}), [1280, 800]),
        (json!({"selector": "p"}), [120, 50]),
        (json!({"annotate": true, "overwrite": true}), [1280, 800]),
    ];
    for (asked, size) in asks {
        let mut action = asked;
        (action["action"], action["path"]) = ("screenshot".into(), format!("{}.png", size[0]).into());
        let image = std::fs::read(text(&agent.ok(action)["path"])).unwrap();
        assert_eq!([16, 20].map(|at| u32::from_be_bytes(image[at..at + 4].try_into().unwrap())), size);
    }
}

pub(super) fn a_card_is_dragged(agent: &Agent) {
    agent.open(
        "<p id=card draggable=true ondragstart=\"event.dataTransfer.setData('text/plain', 'pear')\">Card</p>
        <div id=bin style='height: 200px' ondragover=event.preventDefault()
            ondrop=\"log.push(event.dataTransfer.getData('text/plain'))\">Bin</div>
        <button onclick=\"log.push('after')\">After</button>",
    );
    agent.ok(json!({"action": "drag", "selector": "#card", "to": "#bin"}));
    agent.click("button");
    assert_eq!(agent.log(), json!(["pear", "after"]));
}

pub(super) fn scripts_and_the_console(agent: &Agent) {
    agent.open("<button onclick=\"console.error('out of jam')\">Spread</button><script>let jars = 2</script>");
    assert_has(&agent.click("button")["consoleErrors"], "out of jam");
    assert_eq!(agent.js("const more = jars + 1; more * 2"), 6);
    assert_eq!(agent.js("const late = await new Promise(done => setTimeout(done, 250, 4)); late + jars"), 6);
    assert_eq!(agent.js("return ['\\ud800', 0 / 0]"), json!(["\u{fffd}", "NaN"]));
    assert_has(&agent.fails("script_error", json!({"action": "evaluate", "script": "jars +"})), "SyntaxError");
    agent.fails("script_error", json!({"action": "evaluate", "script": "log.push(1); JSON.parse('{')"}));
    assert_eq!(agent.log(), json!([1]));
}

/// For a session that has BiDi.
pub(super) fn events_tell_what_no_script_sees(agent: &Agent) {
    let opened =
        agent.open("<body style='margin: 0; height: 2000px'><script>console.error('early'); alert('Hello')</script>");
    assert_eq!(opened["dialogs"], json!([{"type": "alert", "message": "Hello"}]));
    assert_has(&opened["consoleErrors"], "early");
    let shot = agent.ok(json!({"action": "screenshot", "fullPage": true, "path": "whole.png"}));
    assert_eq!(std::fs::read(text(&shot["path"])).unwrap()[20..24], 2000u32.to_be_bytes());
    let empty = agent.site.route("/empty", |_| Response::new(204));
    agent.fails("navigation_cancelled", json!({"action": "open", "url": empty}));
}

pub(super) fn replaced_built_ins_do_no_harm(agent: &Agent) {
    agent.open(
        "<button onclick=\"log.push('pressed')\">Press</button><script>
        Node = Range = getComputedStyle = JSON.parse = document.elementFromPoint = () => null</script>",
    );
    agent.click(&agent.ref_of("Press"));
    assert_eq!(agent.log(), json!(["pressed"]));
}

pub(super) fn a_tab_that_spins_holds_up_no_other(agent: &Agent) {
    let first = agent.ok(json!({"action": "tabs"}))["tabs"][0]["id"].take();
    let (go, spinning) = (agent.site.gate("/go"), agent.site.gate("/spinning"));
    agent.page("/spin", "Busy");
    let spinner = agent.ok(json!({"action": "tab_new", "url": agent.site.cross_url("/spin")}))["tabId"].take();
    agent.js("void fetch('/go').then(() => { navigator.sendBeacon('/spinning'); for (;;); })");
    agent.ok(json!({"action": "tab_select", "tabId": first}));
    go.open();
    spinning.wait_for_request();
    assert_eq!(agent.ok(json!({"action": "tabs"}))["tabs"][1]["responsive"], false);
    agent.ok(json!({"action": "tab_close", "tabId": spinner}));
    assert_eq!(agent.js("1 + 1"), 2);
}
