//! Pages and values that are valid, but far from the usual.

use serde_json::json;

use crate::harness::{Agent, assert_has, assert_lacks};

pub(crate) fn fields_named_like_dom_members_break_nothing(agent: &Agent) {
    agent.open(
        "<form id=survey style='height: 200px; overflow: auto' onsubmit='log.push(`sent`); return false'>
         <input aria-label=Name><select aria-label=Size><option>S<option>L</select><label><input type=checkbox>Gift</label>
         <div id=card style='width: 50px'>Card</div><div style='height: 900px'></div><button>Send</button></form>
         <script>const form = document.forms[0], append = Node.prototype.appendChild;
         for (const name in HTMLFormElement.prototype) {
           if (name != 'log') append.call(form, Object.assign(document.createElement('input'), {name, type: 'hidden'}));
         }</script>",
    );
    agent.fill("textbox \"Name\"", "Ada");
    agent.fill("form >> textbox", "Grace");
    agent.ok(json!({"action": "select", "selector": "form select", "values": ["L"]}));
    agent.ok(json!({"action": "check", "selector": "//form//input[@type='checkbox']"}));
    agent.ok(json!({"action": "drag", "selector": "#card", "to": "#survey"}));
    for action in ["hover", "click", "screenshot", "snapshot"] {
        agent.ok(json!({"action": action, "selector": "#survey"}));
    }
    assert_has(&agent.ok(json!({"action": "scroll", "selector": "#survey", "deltaY": 100})), "100");
    agent.click("button \"Send\"");
    agent.ok(json!({"action": "press", "selector": "textbox \"Name\"", "key": "Enter"}));
    assert_eq!(agent.log(), json!(["sent", "sent"]));
}

pub(crate) fn many_lines_arrive_whole_and_at_once(agent: &Agent) {
    agent.open(
        "<textarea id=list oninput='log.push(event.isTrusted)' onchange='log.push(`change`)'>Old</textarea>
         <textarea id=short maxlength=300></textarea><textarea id=locked onbeforeinput='return false'>Kept</textarea>
         <div id=editor contenteditable style='height: 99px; overflow: auto'>Old</div>",
    );
    let lines: String = (0..6000).map(|line| format!("  <b>{line}</b> &amp; 🌷\n{}", "\n".repeat(line % 2))).collect();
    for value in [&lines, &lines.trim_end().replace("b>", "i>")] {
        for field in ["#list", "#editor"] {
            assert_eq!(agent.fill(field, value)["value"], json!(null), "{field}");
        }
        assert_eq!(agent.js("list.value.length"), value.encode_utf16().count());
    }
    assert_eq!(agent.log(), json!([true, "change", true, "change"]));
    assert_eq!(agent.js("editor.querySelector('i')"), json!(null));
    agent.fill("#list", "");
    assert_eq!(agent.fill("#short", &"ab\n".repeat(200))["value"], "ab\n".repeat(100));
    agent.fails("change_refused", json!({"action": "fill", "selector": "#locked", "value": lines}));
}

#[test]
fn fields_named_like_dom_members_break_nothing_in_chromium() {
    fields_named_like_dom_members_break_nothing(&Agent::new());
}

#[test]
fn many_lines_arrive_whole_and_at_once_in_chromium() {
    many_lines_arrive_whole_and_at_once(&Agent::new());
}

#[test]
fn an_edit_of_a_style_rule_is_seen() {
    let agent = Agent::on(
        "<style>p { display: none }</style><button onclick='toggle()'>Toggle</button><p>Opening hours</p><script>
         const rule = document.styleSheets[0].cssRules[0].style;
         const toggle = () => rule.display = rule.display == 'none' ? 'block' : 'none'</script>",
    );
    for sign in ["+", "-", "+", "-"] {
        let result = agent.click("button");
        assert_has(&result["changes"], &format!("{sign} Opening hours"));
        assert_lacks(&result, "noEffect");
    }
    agent.js("toggle()");
    agent.ok(json!({"action": "wait", "text": "Opening hours"}));
}

#[test]
fn every_custom_element_keeps_its_role() {
    for count in [70, 1100] {
        let agent = Agent::on(&format!(
            "<script>for (const [tag, role] of [['x-box', 'checkbox'], ['x-group', 'group']]) {{
               customElements.define(tag, class extends HTMLElement {{
                 constructor() {{ super(); Object.assign(this.attachInternals(), {{role, ariaLabel: role == 'group' ? 'All' : null}}) }} }});
             }}</script><x-group>{}</x-group>",
            (0..count).map(|item| format!("<div><x-box>Item {item}</x-box></div>")).collect::<String>()
        ));
        let snapshot = agent.ok(json!({"action": "snapshot", "maxChars": 200_000}))["text"].take();
        assert_has(&snapshot, "group \"All\"");
        assert_eq!(snapshot.to_string().matches("checkbox").count(), count);
    }
}

#[test]
fn a_drag_that_runs_out_of_time_lets_go_without_dropping() {
    let hold = "const request = new XMLHttpRequest(); request.open(`GET`, `/hold`, false); request.send()";
    let cards = [
        format!("onmousedown='window.held = true; {hold}'"),
        format!("draggable=true ondragstart='{hold}' ondragend='log.push(`back`)'"),
    ];
    for card in cards {
        let agent = Agent::on(&format!(
            "<div id=card style='height: 80px' onclick='log.push(`opened`)' {card}>Card</div>
             <button style='margin: 200px' ondragover='return false' ondrop='log.push(`dropped`)' onclick='log.push(`help`)'>Help</button>
             <script>onmouseup = event => {{ if (window.held) log.push(event.target.id ? 'back' : 'dropped'); held = false }}</script>"
        ));
        let busy = agent.site.gate("/hold");
        agent.fails("timeout", json!({"action": "drag", "selector": "#card", "to": "button", "timeoutMs": 3000}));
        busy.wait_for_request();
        busy.open();
        agent.click("button");
        assert_eq!(agent.log(), json!(["back", "help"]), "{card}");
    }
}

#[test]
fn a_selector_does_not_pick_among_only_some_of_its_matches() {
    let row = |number| {
        let button = if [3, 700].contains(&number) { "<button onclick=log.push(1)>Erase</button>" } else { "" };
        format!("<div class=row>{number}{button}</div>")
    };
    let agent = Agent::on(&(0..800).map(row).collect::<String>());
    agent.fails("ambiguous_selector", json!({"action": "click", "selector": "css=.row >> button \"Erase\""}));
    assert_eq!(agent.log(), json!([]));
}
