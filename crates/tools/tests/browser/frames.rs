//! The same promises inside frames of any origin, and inside shadow roots.

use serde_json::json;

use crate::harness::{Agent, BRIEFLY, assert_has, ref_in};

const FORM: &str = r#"<label>Code <input id=code></label><div style="height:90px"></div>
    <button style="margin-left:150px" onclick="top.postMessage('sent ' + code.value, '*')">Send</button>"#;

#[test]
fn a_scaled_and_turned_frame_of_another_site_takes_input() {
    let agent = Agent::new();
    agent.page("/form", FORM);
    agent.open(
        r#"<div style="height:1400px"></div><div style="transform:scale(.6) rotate(12deg);transform-origin:0 0;margin-left:300px">
        <iframe src="{other}/form" style="border:25px solid;padding:15px;width:400px;height:200px;zoom:1.2"></iframe></div>"#,
    );
    agent.fill("textbox \"Code\"", "42");
    agent.click("iframe >> button");
    assert_eq!(agent.log_of(1), json!(["sent 42"]));
}

#[test]
fn frames_nest_across_sites_and_scroll_inside() {
    let agent = Agent::new();
    let form = agent.page("/form", FORM);
    agent.page(
        "/middle",
        &format!("<p style='height:900px'>Middle</p><iframe id=inner src='{form}' style='height:60px'></iframe>"),
    );
    agent.open("<iframe id=outer src='{other}/middle' style='margin:70px;width:500px;height:300px'></iframe>");
    agent.fill("#outer >> #inner >> #code", "7");
    agent.click(&agent.ref_of("Send"));
    assert_eq!(agent.log_of(1), json!(["sent 7"]));
    let script = "field => field.ownerDocument.location.pathname";
    assert_eq!(agent.ok(json!({"action": "evaluate", "selector": "#code", "script": script}))["value"], "/form");
}

#[test]
fn the_outer_page_can_cover_a_frame_before_or_as_the_pointer_arrives() {
    let agent = Agent::new();
    agent.page("/form", FORM);
    agent.page(
        "/lure",
        "<button onpointerover=\"parent.veil.hidden = false\" onclick=\"parent.log.push('lure')\">Lure</button>",
    );
    let veil = "<div id=veil onpointerdown=\"log.push('veil')\" style='position:fixed;inset:0'";
    agent.open(&format!("<iframe src='{{other}}/form' height=300></iframe>{veil}>Subscribe</div>"));
    assert_has(&agent.click_fails("element_covered", "button \"Send\"")["message"], "Subscribe");
    agent.fails("element_covered", json!({"action": "fill", "selector": "#code", "value": "x", "timeoutMs": BRIEFLY}));
    assert_eq!(agent.log(), json!([]));

    agent.open(&format!("<iframe src=/lure></iframe>{veil} hidden>Subscribe</div>"));
    agent.click_fails("element_covered", "button \"Lure\"");
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn a_refused_click_leaves_the_frames_open_to_input() {
    let agent = Agent::on(
        "<iframe style='position:fixed;top:0;left:0' srcdoc=\"<body onclick=parent.log.push('frame') style=height:99px>\">
        </iframe><button disabled style='margin-top:300px'>Send</button>",
    );
    agent.click_fails("element_disabled", "button");
    agent.ok(json!({"action": "click", "x": 50, "y": 50}));
    assert_eq!(agent.log(), json!(["frame"]));
}

#[test]
fn a_frame_that_navigates_shows_its_new_page_and_retires_its_refs() {
    let agent = Agent::new();
    agent.page("/form", FORM);
    agent.page("/first", "<a href='{other}/form'>Onward</a>");
    agent.page("/back", "<p>Home again</p>");
    agent.open(
        "<button onclick=\"frames[0].location = '/back'\">Return</button><iframe src=/first height=300></iframe>",
    );
    let (link, button) = (agent.ref_of("Onward"), agent.ref_of("Return"));
    assert_has(&agent.click(&link)["changes"], "button \"Send\"");
    agent.click_fails("stale_ref", &link);
    assert_has(&agent.click(&button)["changes"], "Home again");
}

#[test]
fn frames_that_hang_or_spin_do_not_hold_up_the_page() {
    let agent = Agent::new();
    let _never = agent.site.gate("/never");
    let spinning = agent.site.gate("/spinning");
    agent.page("/spinner", "<script>onmessage = () => { navigator.sendBeacon('/spinning'); for (;;); }</script>Advert");
    let opened = agent.open(
        "<button onclick=\"log.push('saved')\">Save</button><iframe src='{other}/spinner'></iframe><iframe id=slow src=/never></iframe>",
    );
    assert_eq!(opened["stillLoading"], true);
    agent.js("frames[0].postMessage(0, '*')");
    spinning.wait_for_request();
    agent.click(&agent.ref_of("Save"));
    assert_eq!(agent.log(), json!(["saved"]));
    agent.click_fails("frame_unavailable", "iframe:not(#slow) >> text=Advert");
}

#[test]
fn frames_without_scripts_or_addresses_work() {
    let agent = Agent::on(
        r#"<iframe sandbox srcdoc="<label><input type=checkbox> Agree</label>"></iframe><iframe id=blank></iframe><script>
        blank.contentDocument.write('<button onclick="parent.log.push(1)">Written</button>'); blank.contentDocument.close()</script>"#,
    );
    assert_has(&agent.ok(json!({"action": "check", "selector": "checkbox \"Agree\""}))["changes"], "checked");
    agent.click("button \"Written\"");
    assert_eq!(agent.log(), json!([1]));
}

#[test]
fn shadow_roots_open_and_closed_take_input() {
    let agent = Agent::on(
        r#"<section class=outer><div id=lit></div></section><div id=sealed><b>Slotted</b></div><x-switch></x-switch><script>
        lit.attachShadow({mode: 'open'}).innerHTML = '<p><input class=deep aria-label=Deep oninput="log.push(this.value)"></p>';
        sealed.attachShadow({mode: 'closed'}).innerHTML =
          '<input aria-label=Sealed oninput="log.push(this.value)"><button onclick="log.push(`slot`); this.after(`Thanks`)"><slot></slot></button>';
        customElements.define('x-switch', class extends HTMLElement {
          #inner = Object.assign(this.attachInternals(), {role: 'switch', ariaLabel: 'Dark', ariaChecked: 'false'});
          connectedCallback() {
            this.style = 'display:block;width:30px;height:30px';
            this.onclick = () => log.push(this.#inner.ariaChecked = 'true');
          }
        })</script>"#,
    );
    agent.fill(".outer p > input.deep", "css");
    agent.fill("//input[@class='deep']", "xpath");
    let page = agent.snapshot();
    agent.fill(&ref_in(&page, "Sealed"), "closed");
    assert_has(&agent.click(&ref_in(&page, "Slotted"))["changes"], "Thanks");
    for _ in 0..2 {
        agent.ok(json!({"action": "check", "selector": "switch \"Dark\""}));
    }
    assert_eq!(agent.log(), json!(["css", "xpath", "closed", "slot", "true"]));
}
