//! A result comes once the page has reacted, and says what happened.

use serde_json::json;
use tabwire_testkit::Response;

use crate::harness::{Agent, assert_has, assert_lacks, ref_in, text};

#[test]
fn a_result_waits_for_a_debounce_requests_in_a_row_and_a_transition() {
    let agent = Agent::new();
    agent.site.file("/data", "application/json", "[\"Oslo\"]");
    agent.site.file("/module.js", "text/javascript", "export const suffix = ' S'");
    agent.open(
        r#"<input id=query><div id=list style="opacity:0;transition:opacity .2s .1s"></div><script>
        query.oninput = () => { clearTimeout(query.timer); query.timer = setTimeout(async () => {
          const [name] = await (await fetch('/data')).json();
          await new Promise(done => Object.assign(new XMLHttpRequest(), {onload: done, go() { this.open('GET', '/data'); this.send() }}).go());
          const {suffix} = await import('/module.js');
          await fetch('/data', {cache: 'no-store'});
          requestAnimationFrame(() => { list.innerHTML = `<button>${name}${suffix}</button>`; list.style.opacity = 1 });
        }, 700) }</script>"#,
    );
    let result = agent.fill("#query", "O");
    assert_has(&result["changes"], "button \"Oslo S\" @e");
    assert!(result["stillLoading"].is_null(), "{result}");
}

#[test]
fn a_fill_reports_what_only_the_next_frame_sets_off() {
    let agent = Agent::new();
    let tell = "() => { if (field.value) out.textContent = 'Noticed' }";
    for (style, script) in [
        ("field-sizing:content", format!("new ResizeObserver({tell}).observe(field)")),
        ("height:2em", format!("field.onscroll = {tell}")),
        ("", format!("(function poll() {{ ({tell})(); requestAnimationFrame(poll) }})()")),
        ("", format!("field.oninput = () => document.startViewTransition({tell})")),
        ("height:20em", format!("field.onselect = {tell}; field.oninput = () => field.setSelectionRange(0, 2)")),
        (
            "",
            format!(
                "const {{port1, port2}} = new MessageChannel(); port1.onmessage = {tell}; field.oninput = () => port2.postMessage(0)"
            ),
        ),
    ] {
        agent.open(&format!("<textarea id=field style='{style}'></textarea><p id=out></p><script>{script}</script>"));
        let result = agent.fill("#field", &"line\n".repeat(8));
        assert!(text(&result["changes"]).contains("Noticed"), "{script} gave {result}");
    }
}

#[test]
fn a_fill_reports_what_a_queued_task_changes_without_a_mutation() {
    let agent = Agent::new();
    for change in [
        "other.value = 'Noticed'",
        "document.styleSheets[0].cssRules[0].style.display = 'block'",
        "hint.showPopover()",
        "host.attachShadow({mode: 'closed'}).innerHTML = 'Noticed'",
    ] {
        agent.open(&format!(
            "<style>#out {{ display: none }}</style><input id=field><input id=other><p id=out>Noticed</p>
            <p id=hint popover>Noticed</p><div id=host></div><script>field.oninput = async () => {{
              for (let hop = 0; hop < 200; hop++) await scheduler.yield(); {change} }}</script>"
        ));
        let result = agent.fill("#field", "Ada");
        assert!(text(&result["changes"]).contains("Noticed"), "{change} gave {result}");
    }
}

#[test]
fn a_click_that_changes_some_words_reports_what_only_the_next_frame_sets_off() {
    const SMOOTH_PANE: &str = "pane.style.scrollBehavior = 'smooth'; pane.onscrollend = tell";
    const FADING: &str = "out.style.transition = 'color 0.4s'";
    let agent = Agent::new();
    for (setup, on_click) in [
        ("new ResizeObserver(() => status.textContent && tell()).observe(status)", ""),
        ("(function poll() { if (status.textContent) tell(); else requestAnimationFrame(poll) })()", ""),
        ("pane.onscroll = tell", "pane.scrollTop = 40"),
        ("pane.onscroll = tell", "far.focus()"),
        ("pane.onscroll = tell", "location.hash = 'far'"),
        ("pane.onscrollend = tell", "pane.scrollTo({top: 200, behavior: 'smooth'})"),
        ("pane.onscrollend = tell", "far.scrollIntoView({behavior: 'smooth'})"),
        (SMOOTH_PANE, "pane.scrollTop = 200"),
        (SMOOTH_PANE, "far.focus()"),
        (SMOOTH_PANE, "location.hash = 'far'"),
        ("", "document.startViewTransition(tell)"),
        ("", "webkitRequestAnimationFrame(() => webkitRequestAnimationFrame(tell))"),
        (FADING, "out.ontransitionend = tell; out.style.color = 'red'"),
        (FADING, "out.addEventListener('transitionend', tell); out.style.color = 'red'"),
        ("", "out.animate({opacity: [1, 0.9]}, 400).onfinish = tell"),
    ] {
        agent.open(&format!(
            "<button id=go>Send</button><p id=state></p><p id=out>Quiet</p>
            <div id=pane style='height:60px;overflow:auto'><input id=far style='margin-top:400px'></div>
            <script>{{ const status = state, tell = () => {{ out.textContent = 'Noticed' }};
            {setup}; go.onclick = () => {{ status.textContent = 'Sent'; {on_click} }} }}</script>"
        ));
        let result = agent.click("#go");
        assert!(text(&result["changes"]).contains("Noticed"), "{setup}; {on_click} gave {result}");
    }
}

#[test]
fn what_the_page_does_anyway_is_not_awaited_and_what_never_ends_is_reported() {
    let agent = Agent::new();
    let (_poll, _never) = (agent.site.gate("/poll"), agent.site.gate("/never"));
    agent.open(
        r#"<button onclick="this.after('Pressed')">Quick</button><button onclick="fetch('/never'); this.after('Asked')">Slow</button>
        <p id=clock></p><script>
        setInterval(() => { const stop = new AbortController(); fetch('/poll', stop).catch(() => {}); setTimeout(() => stop.abort(), 300) }, 100);
        (function tick() { clock.dataset.now = Date.now(); requestAnimationFrame(tick) })()</script>"#,
    );
    let quick = agent.click("button \"Quick\"");
    assert!(quick["stillLoading"].is_null(), "{quick}");
    let slow = agent.click("button \"Slow\"");
    assert_eq!(slow["stillLoading"], true);
    assert_has(&slow["changes"], "Asked");
}

#[test]
fn no_effect_is_said_and_only_then() {
    let agent = Agent::on(
        r#"<button>Dead</button><a href=/elsewhere onclick="return false">Cancelled</a><button onclick="fetch('/')">Quiet</button><input id=field>
        <button onclick="textContent = 'Copied'; setTimeout(() => textContent = 'Copy', 400)">Copy</button>
        <button onclick="document.styleSheets[0].insertRule('#late { display: block !important }')">Rule</button>
        <style>#late { display: none }</style><p id=late>Revealed</p>"#,
    );
    for selector in ["button \"Dead\"", "link \"Cancelled\""] {
        assert_eq!(agent.click(selector), json!({"ok": true, "noEffect": true}));
    }
    assert_eq!(agent.ok(json!({"action": "click", "selector": "button \"Dead\"", "changes": false}))["noEffect"], true);
    assert_has(&agent.click("button \"Quiet\"")["notes"], "1 request");
    assert!(agent.click("#field")["noEffect"].is_null());
    assert_eq!(agent.click("button \"Copy\""), json!({"ok": true, "shownBriefly": ["Copied"]}));
    assert_has(&agent.click("button \"Rule\"")["changes"], "Revealed");
}

#[test]
fn a_blocked_submit_lists_its_fields() {
    let agent = Agent::on(
        r#"<form onsubmit="log.push('sent'); return false" oninput="checkValidity()">
        <label>Mail <input id=mail type=email required></label><label>Age <input id=age type=number min=18 value=3></label><button>Join</button></form>"#,
    );
    assert!(agent.fill("#mail", "nobody")["invalid"].is_null());
    let invalid = agent.click("button \"Join\"")["invalid"].take();
    assert_eq!((text(&invalid[0]["name"]), text(&invalid[1]["name"])), ("Mail", "Age"));
    assert_has(&invalid[1]["message"], "18");
    agent.fill(text(&invalid[1]["ref"]), "30");
    assert!(
        agent.ok(json!({"action": "fill", "selector": "#mail", "value": "a@b.c", "submit": true}))["invalid"].is_null()
    );
    assert_eq!(agent.log(), json!(["sent"]));
}

#[test]
fn a_modal_without_a_role_comes_first_and_takes_the_names() {
    let agent = Agent::on(
        r#"<label>Title <input id=under></label><button onclick="sheet.hidden = false">Rename</button>
        <div id=sheet hidden style="position:fixed;inset:0;background:#0005"><div style="margin:90px;background:#fff">
          Pick a new one <label>Title <input id=over></label></div></div>"#,
    );
    assert_has(&agent.click("button \"Rename\"")["changes"], "Pick a new one");
    agent.fill("textbox \"Title\"", "first");
    agent.ok(json!({"action": "type", "selector": "dialog >> textbox", "value": "!"}));
    assert_eq!(agent.js("[under.value, over.value]"), json!(["", "first!"]));
}

#[test]
fn a_new_page_is_shown_with_what_it_shares_folded() {
    let agent = Agent::new();
    let menu: String = (0..12).map(|number| format!("<li><a href=/m{number}>Section {number}</a>")).collect();
    let layout =
        |main: &str| format!("<title>Shop</title><header><nav><ul>{menu}</ul></nav></header><main>{main}</main>");
    agent.page("/next", &layout("<h1>Thanks</h1><a href=/>Again</a><script>console.error('no tracker')</script>"));
    agent.open(&layout("<a href=/next>Order</a>"));
    let result = agent.click("link \"Order\"");
    assert_eq!((text(&result["url"]), &result["status"]), (&*agent.site.url("/next"), &json!(200)));
    assert_eq!(result["consoleErrors"], json!(["no tracker"]));
    assert!(text(&result["changes"]).lines().count() < 8, "{result}");
    agent.click(&ref_in(text(&result["changes"]), "Again"));
}

#[test]
fn a_batch_reports_once_and_stops_at_the_first_failure() {
    let agent = Agent::on(r#"<input id=item><button onclick="this.after(`Added ${item.value}.`)">Add</button>"#);
    let add = |item: &str| {
        [
            json!({"action": "fill", "selector": "#item", "value": item}),
            json!({"action": "click", "selector": "button \"Add\""}),
        ]
    };
    let steps = [&add("tea")[..], &add("jam"), &[json!({"action": "back"})], &add("never")].concat();
    let result = agent.call(json!({"action": "batch", "actions": steps}));
    assert_eq!((&result["error"]["code"], &result["failedStep"]), (&json!("no_history"), &json!(5)));
    assert_has(&result["changes"], "Added jam.Added tea.");
    assert_lacks(&json!(agent.snapshot()), "never");
}

#[test]
fn wait_returns_what_appeared_and_explains_a_timeout() {
    let agent = Agent::new();
    agent.site.route("/job", |_| Response::ok("text/plain", "Export ready"));
    let job = agent.site.gate("/job");
    agent.open("<p id=state>Export running</p><p role=alert>Disk almost full</p><button id=get disabled>Get</button>");
    agent.js("void fetch('/job').then(reply => reply.text()).then(words => { state.textContent = words; get.disabled = false; location.hash = 'done' })");
    let error = agent.fails("timeout", json!({"action": "wait", "text": "Export ready", "timeoutMs": 1500}));
    for words in ["Export running", "Disk almost full", "127.0.0.1"] {
        assert_has(&error["message"], words);
    }
    job.open();
    assert_has(&agent.ok(json!({"action": "wait", "selector": "#get", "state": "enabled"}))["changes"], "Export ready");
    for condition in [
        json!({"textGone": "running"}),
        json!({"url": "#done"}),
        json!({"selector": "#absent", "state": "hidden"}),
        json!({"loadState": "networkidle"}),
    ] {
        let mut action = condition;
        action["action"] = json!("wait");
        agent.ok(action);
    }
}

#[test]
fn an_unnamed_control_has_not_changed_when_the_text_beside_it_has() {
    let agent = Agent::on(
        "<p><span id=count>One</span> <input></p><button onclick=\"count.textContent = 'Two'\">Next</button>",
    );
    assert_lacks(&agent.click("button \"Next\"")["changes"], "textbox");
}

#[test]
fn a_result_waits_for_an_animation_in_another_shadow_root() {
    let agent = Agent::on(
        "<button id=show>Show</button><div id=host></div><script>
        const root = host.attachShadow({mode: 'closed'});
        root.innerHTML = '<p style=opacity:0>Saved</p>';
        show.onclick = () => root.firstChild.animate({opacity: 1}, {delay: 150, duration: 50, fill: 'forwards'})</script>",
    );
    assert_has(&agent.click("#show")["changes"], "Saved");
}
