//! A kept tree follows the page as a whole capture would. The checking mode fails a call in which the two differ.

use serde_json::json;
use tabwire_engine::{CaptureMode, Endpoint};
use tabwire_testkit::{DebuggableBrowser, Relay};

use crate::harness::{Agent, assert_has, assert_lacks};

/// Enough elements that the page keeps a mirror under the default settings.
fn filler() -> String {
    "<p>Line <b>of</b> <i>filler</i></p>".repeat(150)
}

fn checking() -> Agent {
    Agent::with(|config| config.capture = CaptureMode::Check)
}

#[test]
fn random_edits_leave_the_tree_as_a_whole_capture_has_it() {
    let agent = checking();
    for seed in 1..=3 {
        agent.open(&format!("<body><script>{}</script>", include_str!("random_edits.js")));
        agent.js(&format!("(window.page = randomly({seed})).fill()"));
        for round in 1..=18 {
            let edits = agent.js("page.edit()");
            let point = agent.js("page.point()");
            let look = if round % 6 == 0 {
                json!({"action": "hover", "x": point["x"], "y": point["y"]})
            } else {
                json!({"action": "snapshot"})
            };
            let result = agent.call(look);
            assert_eq!(result["ok"], true, "seed {seed}, round {round}, {edits}: {result}");
        }
    }
}

/// A frame's built-ins report to that frame, so the top document's own wrappers miss this edit.
#[test]
fn a_rule_that_is_edited_through_another_window_is_seen() {
    let agent = checking();
    agent.open("<style></style><p>Plum</p><iframe></iframe>");
    agent.snapshot();
    agent.js("frames[0].CSSStyleSheet.prototype.insertRule.call(document.styleSheets[0], 'p { display: none }')");
    assert_lacks(&agent.ok(json!({"action": "snapshot"})), "Plum");
}

#[test]
fn generated_text_that_is_folded_away_names_nothing() {
    let agent = checking();
    agent.open(
        "<style>summary::after { content: ' more' }</style><button aria-labelledby=inner></button>
        <details id=outer open><summary>Parts</summary><details open><summary id=inner>Wheels</summary>Four</details></details>",
    );
    assert_has(&agent.ok(json!({"action": "snapshot"})), "Wheels more");
    agent.js("document.querySelectorAll('details').forEach(it => it.open = false)");
    assert_lacks(&agent.ok(json!({"action": "snapshot"})), "Wheels more");
}

#[test]
fn an_svg_group_shows_only_while_hovered_with_or_without_a_doctype() {
    let agent = checking();
    for (path, doctype) in [("/standard", "<!doctype html>"), ("/quirks", "")] {
        let page = format!(
            "{doctype}<style>.chart g {{ display: none }} .chart:hover g {{ display: inline }}</style>
            <div class=chart><svg><g><text y=20>Peak</text></g></svg></div><button>Away</button>"
        );
        let opened = agent.ok(json!({"action": "open", "url": agent.site.file(path, "text/html", page)}));
        assert_lacks(&opened, "Peak");
        assert_has(&agent.ok(json!({"action": "hover", "x": 200, "y": 100})), "Peak");
        agent.ok(json!({"action": "hover", "selector": "button"}));
        agent.js("document.querySelector('text').append(' day')");
        assert_lacks(&agent.ok(json!({"action": "snapshot"})), "Peak");
    }
}

#[test]
fn what_changes_without_a_mutation_is_seen() {
    let agent = Agent::new();
    agent.site.file("/far.css", "text/css", ".tip { display: none } #far:focus + .tip { display: block }");
    agent.open(&format!(
        "<link rel=stylesheet href={{other}}/far.css>
        <style>.by-rule, .by-has, .by-hover, .by-media {{ display: none }} .by-declaration {{ visibility: hidden }}
        body:has(#box:checked) .by-has, #over:hover ~ .by-hover {{ display: block }}
        @media (width < 700px) {{ .by-media {{ display: block }} }}
        #box:checked {{ counter-increment: ticked }} .count::after {{ content: 'Ticked ' counter(ticked) }}</style>
        <div><button id=over>Over</button><p class=by-hover>Hovered</div><div><input id=far><p class=tip>Focused</div>
        <input id=box type=checkbox><p class=by-rule>Inserted<p class=by-declaration>Declared<p class=by-has>Checked
        <p class=by-media>Narrow<p id=faded style='opacity: 0'>Animated<p id=plain>Plain<p class=count><div id=host></div>
        <div id=pane style='height: 30px; overflow: hidden'><p style='margin: 90px 0'>Scrolled</div>
        <script>const root = host.attachShadow({{mode: 'closed'}}); window.write = text => root.append(text)</script>{}",
        filler()
    ));
    let changes = [
        ("far.focus()", "Focused"),
        ("far.value = 'by script'", "by script"),
        ("document.styleSheets[1].insertRule('p.by-rule { display: block }')", "Inserted"),
        ("window.declarations = document.styleSheets[1].cssRules[2].style; far.value = 'held'", "held"),
        ("declarations.visibility = 'visible'", "Declared"),
        ("box.checked = true", "Checked"),
        ("box.checked = false", "Ticked 0"),
        ("write('Shadowed')", "Shadowed"),
        ("faded.animate({opacity: 1}, {duration: 1, fill: 'forwards'}).finish()", "Animated"),
        ("pane.scrollTop = 85", "Scrolled"),
        ("plain.addEventListener('click', () => {})", "clickable \"Plain\""),
    ];
    agent.snapshot();
    for (script, words) in changes {
        let before = agent.snapshot();
        agent.js(&format!("() => {{ {script} }}"));
        let after = agent.snapshot();
        assert!(!before.contains(words) && after.contains(words), "{script} gave {after:.900}");
    }
    assert_has(&agent.ok(json!({"action": "hover", "selector": "#over"}))["changes"], "Hovered");
    agent.ok(json!({"action": "emulate", "viewport": "600x600"}));
    assert_has(&agent.snapshot().into(), "Narrow");
}

#[test]
fn content_that_has_not_moved_follows_the_boxes_around_it() {
    let agent = checking();
    agent.open(&format!(
        "<div id=clip style='overflow:hidden'><p>Apples</p><p>Pears</p></div>
        <div id=pane style='overflow:auto;height:200px'><p>Plums</p><p>Figs</p><p>Dates</p></div>
        <div style='position:relative'><p>Quinces</p><div id=lid style='position:absolute;top:0;width:0;height:40px;background:red'></div></div>
        <style>.short {{ height: 45px !important }} .wide {{ width: 300px !important }}</style>{}",
        filler()
    ));
    for (element, class, words, shows) in
        [("clip", "short", "Pears", false), ("pane", "short", "scrollable", true), ("lid", "wide", "Quinces", false)]
    {
        for shows in [shows, !shows] {
            agent.js(&format!("{element}.classList.toggle('{class}')"));
            assert_eq!(agent.snapshot().contains(words), shows, "{element}");
        }
    }
}

#[test]
fn content_that_is_skipped_is_as_a_whole_capture_has_it() {
    let agent = checking();
    agent.open("<div id=form style='height:100px'><label for=who>Name</label><input id=who></div>");
    agent.snapshot();
    agent.js("form.style.contentVisibility = 'hidden'");
    assert_lacks(&agent.ok(json!({"action": "snapshot"})), "Name");
}

#[test]
fn what_a_custom_element_says_of_itself_is_seen() {
    let agent = checking();
    agent.open(&format!(
        "<style>lamp-switch:state(lit) + p {{ display: none }}</style><lamp-switch>Lamp</lamp-switch><p>Dark</p>{}<script>
        customElements.define('lamp-switch', class extends HTMLElement {{
          own = (window.own = Object.assign(this.attachInternals(), {{role: 'switch', ariaChecked: 'false'}}))
        }})</script>",
        filler().repeat(2)
    ));
    assert_lacks(&agent.snapshot().into(), "checked");
    agent.js("own.ariaChecked = 'true'");
    assert_has(&agent.snapshot().into(), "checked");
    agent.js("own.role = 'checkbox'");
    assert_has(&agent.snapshot().into(), "checkbox \"Lamp\"");
    agent.js("void own.states.add('lit')");
    assert_lacks(&agent.snapshot().into(), "Dark");
}

#[test]
fn a_row_far_from_other_changes_goes_stale_when_it_shows_another_record() {
    let agent = Agent::on(&format!(
        "<p id=clock>0</p>{}<ul><li><span id=first>Ada Lovelace</span> <button>Delete</button><li>Alan Turing <button>Delete</button></ul>",
        filler().repeat(2)
    ));
    let delete = agent.ref_of("Delete");
    agent.js("clock.textContent = 1");
    assert_eq!(agent.ref_of("Delete"), delete);
    agent.js("first.textContent = 'Grace Hopper'");
    agent.click_fails("stale_ref", &delete);
}

#[test]
fn a_step_on_a_large_page_does_not_fetch_the_page_again() {
    let browser = DebuggableBrowser::start();
    let relay = Relay::to(browser.address());
    let url = browser.ws_url().replace(browser.address(), &relay.address());
    let agent = Agent::with(|config| config.backends.attach = Some(Endpoint::new(&url, Vec::new()).unwrap()));
    agent.site.file("/far.css", "text/css", "button:hover { color: red }");
    agent.open(&format!(
        "<link rel=stylesheet href={{other}}/far.css><iframe srcdoc='<p>Framed'></iframe><p id=host></p>
        <button onclick=\"this.after(Object.assign(document.createElement('p'), {{innerHTML: '<a href=/>New</a>'}}))\">Add</button>
        <script>host.attachShadow({{mode: 'closed'}}).append('Shadowed')</script>{}<p>The last line",
        filler()
    ));
    agent.snapshot();
    let add = agent.ref_of("Add");
    // Only a whole capture has this text, and the connection does not survive what passes in its place.
    relay.swap("The last line", b"garbage");
    assert_has(&agent.click(&add)["changes"], "link \"New\"");
    assert_has(&agent.snapshot().into(), "Shadowed");
    assert_eq!(relay.greetings().len(), 1);
}

/// On a remote browser, the calls that follow an input reach the page before it has reacted.
#[test]
fn a_remote_step_reports_what_the_page_ends_up_with() {
    let browser = DebuggableBrowser::start();
    let agent =
        Agent::with(|config| config.backends.attach = Some(Endpoint::new(browser.ws_url(), Vec::new()).unwrap()));
    agent.site.file("/answer", "text/plain", "Fetched");
    agent.open(
        "<p id=out></p><button id=later onclick=\"setTimeout(() => out.append('Timed'), 30)\">Later</button>
        <button id=twice ondblclick=\"out.append('Twice')\">Double</button>
        <button id=far onclick=\"out.append('Asked'); fetch('/answer').then(it => it.text()).then(it => out.innerText = it)\">Far</button>
        <input id=upper oninput='setTimeout(() => value = value.toUpperCase(), 30)'><input id=shy onfocus='blur()'>
        <button id=covered onpointerover=\"veil.hidden = false\" onclick=\"out.append('Wrong')\">Covered</button>
        <div id=veil hidden style='position: fixed; inset: 0' onclick=\"out.append('Wrong')\">Veil</div>",
    );
    assert_has(&agent.click("#later")["changes"], "Timed");
    assert_has(&agent.ok(json!({"action": "click", "selector": "#twice", "clickCount": 2}))["changes"], "Twice");
    let fetched = agent.click("#far");
    assert_has(&fetched["changes"], "Fetched");
    assert_lacks(&fetched["changes"], "Asked");
    assert_eq!(agent.ok(json!({"action": "fill", "selector": "#upper", "value": "plum"}))["value"], "PLUM");
    assert_has(&agent.call(json!({"action": "fill", "selector": "#shy", "value": "plum"})), "not_editable");
    assert_has(&agent.call(json!({"action": "click", "selector": "#covered", "timeoutMs": 500})), "element_covered");
    assert_lacks(&agent.snapshot().into(), "Wrong");
}

#[test]
fn an_editor_in_a_skipped_pane_is_the_same_whether_or_not_it_was_measured() {
    let agent = checking();
    agent.open(
        "<div id=pane><div id=editor contenteditable style='white-space: pre'><div><span>  </span>Plum</div></div></div>",
    );
    assert_has(&agent.snapshot().into(), "Plum");
    agent.js("() => { pane.style.contentVisibility = 'hidden'; editor.getBoundingClientRect() }");
    assert_lacks(&agent.snapshot().into(), "Plum");
}

#[test]
fn what_only_the_browser_can_work_out_is_seen() {
    let agent = checking();
    agent.open(
        r#"<style>#sum { counter-reset: n var(--n, 10) } #total::after { content: counter(n) "%" }
        #mark::marker { content: attr(data-state) } .done { list-style-type: "Done " } p::first-letter { color: red }
        #ranks b { opacity: calc(2 - sibling-index()) } select, ::picker(select) { appearance: base-select }</style>
        <div><b id=sum></b><b id=total>Upload </b></div><ul><li id=mark data-state="Todo ">Wash<li id=task>Dry</ul>
        <div id=quote><q>Oui</q></div><div id=ranks><i></i><b>Last</b></div><p id=story>Once</p>
        <select id=size><option>Small<option>Large</select>"#,
    );
    for (script, words) in [
        ("sum.style.setProperty('--n', 80)", "80%"),
        ("mark.dataset.state = 'Doing '", "Doing Wash"),
        ("task.className = 'done'", "Done Dry"),
        ("quote.lang = 'fr'", "«Oui»"),
        ("ranks.firstChild.remove()", "Last"),
        ("story.textContent = 'twice upon'", "twice upon"),
    ] {
        let before = agent.snapshot();
        agent.js(&format!("() => {{ {script} }}"));
        let after = agent.snapshot();
        assert!(!before.contains(words) && after.contains(words), "{script} gave {after}");
    }
    assert_has(&agent.click("#size")["changes"], "option \"Large\"");
    agent.ok(json!({"action": "press", "key": "Escape"}));
    assert_lacks(&agent.snapshot().into(), "option \"Large\"");
}
