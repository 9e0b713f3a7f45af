//! The browser's own prompts and its clipboard, and input that does not arrive.

use serde_json::json;
use tabwire_cdp_wire::{
    client::{Connection, Transport},
    protocol::{input, runtime, target},
};
use tabwire_testkit::{DebuggableBrowser, Response};

use crate::{
    attach::attached_to,
    harness::{Agent, assert_has, assert_lacks},
};

/// A browser that does not say that it is headless passes for one that a person is using.
fn attended_browser() -> DebuggableBrowser {
    DebuggableBrowser::with(&["--user-agent=Mozilla/5.0"])
}

#[test]
fn a_prompt_is_declined_and_named_and_the_next_input_arrives() {
    let agent = Agent::new();
    let challenge = |_: &_| Response::new(401).header("www-authenticate", "Basic realm=\"Attic\"");
    agent.site.route("/attic", challenge);
    agent.site.route("/hand-over", |_| Response::redirect("chatapp://room"));
    let frame = "document.body.append(Object.assign(document.createElement('iframe'), {src: 'chatapp://room'}))";
    let requests = [
        ("location = 'mailto:ada@example.test'", "to open another app"),
        ("window.open('chatapp://room')", "to open another app"),
        (frame, "to open another app"),
        ("location = '/hand-over'", "to open another app"),
        ("const sheet = window.open(); sheet.print(); sheet.close()", "to print"),
        ("new Image().src = '/attic'", "for an HTTP login"),
        ("navigator.credentials.get({publicKey: {challenge: new Uint8Array(9)}}).catch(() => {})", "for a passkey"),
        ("navigator.mediaDevices.getDisplayMedia().catch(() => {})", "to share the screen"),
        ("navigator.geolocation.getCurrentPosition(() => {})", "for the location"),
        ("print()", "to print"),
        ("fetch('/attic').then(answer => document.title = answer.status)", "for an HTTP login"),
    ];
    for (script, named) in requests {
        agent.open(&format!(
            "<button onclick=\"{script}\">Ask</button><script>onkeydown = e => log.push(e.key)</script>"
        ));
        let result = agent.click("button");
        assert_has(&result["notes"], named);
        assert_lacks(&result, "noEffect");
        agent.ok(json!({"action": "press", "key": "j"}));
        assert_eq!(agent.log(), json!(["j"]), "{script}");
    }
    assert_eq!(agent.js("document.title"), "401");
}

#[test]
fn a_persons_prompt_is_left_to_them_and_input_that_it_swallows_is_an_error() {
    let browser = attended_browser();
    let agent = attached_to(&browser.http_url());
    agent.open("<a href='chatapp://room'>Join</a><p style='height: 3000px'>Agenda<script>onkeydown = e => log.push(e.key)</script>");
    assert_has(&agent.click("link")["notes"], "left to the person");
    // The browser takes a moment to put its prompt up.
    let press = json!({"action": "press", "key": "j"});
    let arrived = (0..200).take_while(|_| agent.call(press.clone())["ok"] == true).count();
    assert_eq!(agent.log().as_array().unwrap().len(), arrived);
    for action in [
        press,
        json!({"action": "scroll", "deltaY": 300}),
        json!({"action": "hover", "selector": "link"}),
        json!({"action": "click", "x": 200, "y": 200}),
        json!({"action": "click", "selector": "link"}),
    ] {
        assert_has(&agent.fails("element_covered", action)["message"], "did not receive the input");
    }
}

const COPYING: &str = "<button onclick='navigator.clipboard.writeText(`plum-52`)'>Copy</button>
    <button onclick='navigator.clipboard.readText().then(text => this.after(`got ${text}`))'>Paste</button>
    <input aria-label=From value=quince><input aria-label=To>";

fn copies_and_pastes(agent: &Agent) {
    agent.open(COPYING);
    assert_eq!(agent.click("text=Copy")["copied"], "plum-52");
    assert_has(&agent.click("text=Paste")["changes"], "got plum-52");
    agent.ok(json!({"action": "press", "selector": "textbox \"From\"", "key": "Control+A"}));
    assert_eq!(agent.ok(json!({"action": "press", "key": "Control+C"}))["copied"], "quince");
    agent.open(COPYING);
    let pasted = agent.ok(json!({"action": "press", "selector": "textbox \"To\"", "key": "Control+V"}));
    assert_has(&pasted["changes"], "value=\"quince\"");
}

#[test]
fn a_page_gets_back_what_it_copied() {
    copies_and_pastes(&Agent::new());
}

#[test]
fn a_persons_clipboard_is_neither_read_nor_written() {
    let browser = attended_browser();
    let agent = attached_to(&browser.http_url());
    // A script is no input of ours, so it stands for the person here.
    agent.open(COPYING);
    agent.js("navigator.clipboard.writeText('their own')");
    agent.open(COPYING);
    assert_lacks(&agent.ok(json!({"action": "press", "selector": "textbox \"To\"", "key": "Control+V"})), "their own");
    assert_lacks(&agent.click("text=Paste"), "their own");
    copies_and_pastes(&agent);
    // The browser's own paste shows what its clipboard still holds, in a session that does not take it for a person's.
    assert_eq!(pasted_by_browser(&browser), "their own");
}

/// Presses Control+V over a connection of its own, as the person would at the keyboard.
fn pasted_by_browser(browser: &DebuggableBrowser) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let connection = Connection::start(Transport::websocket(browser.ws_url(), &[]).await.unwrap(), |_, _| {});
        let tab = connection.send(None, &target::CreateTarget::new("about:blank")).await.unwrap().target_id;
        let attached = connection.send(None, &target::AttachToTarget::new(tab).flatten(true)).await.unwrap();
        let session = attached.session_id.into();
        let evaluate = |script| connection.send(Some(&session), &runtime::Evaluate::new(script));
        evaluate("document.body.appendChild(document.createElement('input')).focus()").await.unwrap();
        let paste =
            input::DispatchKeyEvent::new(input::DispatchKeyEventKind::RawKeyDown).commands(vec!["paste".to_owned()]);
        connection.send(Some(&session), &paste).await.unwrap();
        let value = evaluate("document.activeElement.value").await.unwrap().result.value.unwrap();
        value.as_str().unwrap().to_owned()
    })
}

#[test]
fn a_frame_without_scripts_logs_no_errors_about_ours() {
    let agent = Agent::on("<iframe sandbox srcdoc='<input aria-label=Reply>'></iframe>");
    agent.fill("textbox", "no");
    assert_eq!(agent.ok(json!({"action": "console"}))["messages"], json!([]));
}
