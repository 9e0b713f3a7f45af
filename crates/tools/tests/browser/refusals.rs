//! A browser that refuses a command: the cause is told, and no guard is left open.

use std::sync::Arc;

use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::json;
use tabwire_testkit::DebuggableBrowser;
use tokio::{net::TcpListener, runtime::Runtime};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    attach::attached_to,
    harness::{Agent, assert_has, assert_lacks},
};

/// In each command that holds the first text, the second is replaced by the third, so Chromium itself refuses it.
type Fault = [&'static str; 3];

struct Faulty {
    agent: Agent,
    fault: Arc<Mutex<Option<Fault>>>,
    _relay: Runtime,
    _browser: DebuggableBrowser,
}

impl Faulty {
    fn on(body: &str) -> Self {
        let (browser, fault) = (DebuggableBrowser::start(), Arc::<Mutex<Option<Fault>>>::default());
        let relay = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = relay.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = format!("ws://{}/", listener.local_addr().unwrap());
        let (upstream, planned) = (browser.ws_url().to_owned(), Arc::clone(&fault));
        relay.spawn(async move {
            let client = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
            let (to_client, mut commands) = client.split();
            let (mut to_browser, replies) = tokio_tungstenite::connect_async(upstream).await.unwrap().0.split();
            tokio::spawn(replies.forward(to_client));
            while let Some(Ok(mut command)) = commands.next().await {
                if let (Message::Text(text), Some([words, old, new])) = (&command, *planned.lock())
                    && text.contains(words)
                {
                    command = text.replace(old, new).into();
                }
                let _ = to_browser.send(command).await;
            }
        });
        let agent = attached_to(&address);
        agent.open(body);
        Self { agent, fault, _relay: relay, _browser: browser }
    }

    fn plan(&self, fault: Fault) {
        *self.fault.lock() = Some(fault);
    }

    /// A new style sheet makes the next look a whole capture.
    fn plan_for_capture(&self, fault: Fault) {
        self.agent
            .js("void document.head.append(Object.assign(document.createElement('style'), {textContent: 'p {}'}))");
        self.plan(fault);
    }
}

#[test]
fn a_refused_capture_says_what_the_browser_said() {
    let browser = Faulty::on("<h1>Hi</h1>");
    browser.plan_for_capture(["DOMSnapshot.captureSnapshot", "captureSnapshot", "noSuchCommand"]);
    assert_has(
        &browser.agent.fails("unsupported", json!({"action": "snapshot"}))["message"],
        "DOMSnapshot.captureSnapshot",
    );
    browser.plan_for_capture(["DOMSnapshot.captureSnapshot", "computedStyles", "noSuchArgument"]);
    assert_has(&browser.agent.fails("internal", json!({"action": "snapshot"}))["message"], "Invalid parameters");
}

#[test]
fn a_revealed_password_stays_hidden_when_the_page_cannot_be_asked() {
    let browser =
        Faulty::on("<input id=pw type=password value=tulip aria-label=Password><input type=submit value=Send>");
    browser.agent.js("pw.type = 'text'");
    browser.plan_for_capture([".documentInfo(", "\"uniqueContextId\":\"", "\"uniqueContextId\":\"1.2\",\"unused\":\""]);
    let snapshot = json!(browser.agent.snapshot());
    assert_has(&snapshot, "Send");
    assert_lacks(&snapshot, "tulip");
    browser.plan_for_capture([".documentInfo(", ".documentInfo(", ".pageTitle("]);
    assert_lacks(&browser.agent.fails("internal", json!({"action": "snapshot"})), "tulip");
}

#[test]
fn missing_accessibility_data_is_told() {
    let browser = Faulty::on(
        "<x-box>Gift</x-box><script>customElements.define('x-box', class extends HTMLElement {
        constructor() { super(); this.attachInternals().role = 'checkbox' } })</script>",
    );
    browser.plan(["Accessibility.", "Accessibility.", "Accessibility.no"]);
    assert_has(&browser.agent.ok(json!({"action": "snapshot"}))["notes"], "no accessibility data");
}

#[test]
fn a_tab_that_refuses_the_fence_is_not_used_though_another_tab_is_busy() {
    let browser = Faulty::on("<h1>First</h1>");
    let agent = &browser.agent;
    agent.page("/busy", "<h1>Second</h1>");
    agent.ok(json!({"action": "tab_new", "url": agent.site.cross_url("/busy")}));
    let busy = agent.site.gate("/hold");
    agent.js("setTimeout(() => { const request = new XMLHttpRequest(); request.open('GET', '/hold', false); request.send() })");
    busy.wait_for_request();

    browser.plan(["RTCPeerConnection", "addScriptToEvaluateOnNewDocument", "noSuchCommand"]);
    let refusal = agent.fails("unsupported", json!({"action": "start", "allowedDomains": ["127.0.0.1", "localhost"]}));
    assert_has(&refusal["message"], "cannot be enforced");
    agent.fails("unsupported", json!({"action": "snapshot", "tabId": "t1"}));
    busy.open();
    // A tab that is opened later is refused in the same way.
    agent.fails("unsupported", json!({"action": "tab_new", "url": agent.site.url("/")}));
}
