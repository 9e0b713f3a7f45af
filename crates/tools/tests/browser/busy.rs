//! A page that is still working is not passed off as settled.

use std::net::TcpListener;

use serde_json::json;
use tokio_tungstenite::tungstenite;

use crate::harness::{Agent, BRIEFLY, assert_has, assert_lacks};

/// A worker's timer stands for a server that pushes its answer: nothing in the page shows that it is coming.
fn page_with(sign: &str, delay_ms: u32) -> String {
    format!(
        "<style>.wheel {{ width: 20px; height: 20px; border: 2px dotted; animation: turn 1s infinite }}
        @keyframes turn {{ to {{ transform: rotate(360deg) }} }}</style>
        <button id=go>Count</button><div id=bar></div><p>Crates in stock</p><p id=figure>12</p><script>
        const server = new Worker(URL.createObjectURL(new Blob(['onmessage = () => {{ postMessage(0); setTimeout(postMessage, {delay_ms}, 57) }}'])));
        window.finish = () => {{ figure.textContent = 57; bar.textContent = '' }};
        server.onmessage = ({{ data }}) => data && finish();
        go.onclick = () => {{ bar.innerHTML = `{sign}`; server.postMessage('count') }};
        </script>"
    )
}

#[test]
fn each_kind_of_sign_is_awaited_and_the_figure_comes_with_its_label() {
    let agent = Agent::new();
    let signs = [
        "<p aria-busy=true>Stock</p>",
        "<progress></progress>",
        "<div class=wheel></div>",
        "Counting crates…",
        "Clerk | Busy",
        "Clerk | Connecting",
    ];
    for sign in signs {
        agent.open(&page_with(sign, 1200));
        let result = agent.click("button");
        assert_eq!(result["changes"], "  Crates in stock\n~ 57", "{sign}");
        assert_lacks(&result, "stillLoading");
    }
}

#[test]
fn work_that_shows_no_sign_is_awaited_too() {
    let agent = Agent::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = format!("new WebSocket('ws://{}').onmessage = finish", server.local_addr().unwrap());
    let greeter = std::thread::spawn(move || {
        let mut client = tungstenite::accept(server.accept().unwrap().0).unwrap();
        client.send("57".into()).unwrap();
        client
    });
    let works = [
        "for (let slice = 0; slice < 40; slice++) await new Promise(go => setTimeout(go)); finish()",
        "requestIdleCallback(() => requestIdleCallback(finish))",
        "indexedDB.open('stock').onupgradeneeded = ({target}) => { const crates = target.result.createObjectStore('crates');
          const add = key => key < 200 ? crates.put(1, key).onsuccess = () => add(key + 1) : finish(); add(0) }",
        "await new Blob(['x'.repeat(5e7)]).text(); finish()",
        "AbortSignal.timeout(80).onabort = finish",
        "const stop = new AbortController(); scheduler.postTask(() => {}, {delay: 900, signal: stop.signal}).catch(() => {});
          stop.abort(); scheduler.postTask(finish, {delay: 90})",
        "await navigator.locks.request('stock', () => new Promise(go => setTimeout(go, 40))); finish()",
        "const file = await (await navigator.storage.getDirectory()).getFileHandle('stock', {create: true});
          const stream = await file.createWritable(); await stream.write('x'.repeat(1e7)); await stream.close(); finish()",
        "const echo = 'onconnect = ({ports: [port]}) => port.onmessage = () => port.postMessage(1)';
          const {port} = new SharedWorker(URL.createObjectURL(new Blob([echo]))); port.onmessage = finish; port.postMessage(1)",
        "await crypto.subtle.digest('SHA-512', new Uint8Array(5e7)); finish()",
        "await (await caches.open('stock')).put('/crates', new Response('x'.repeat(1e7))); finish()",
        "document.createElement('canvas').toBlob(async blob => { await createImageBitmap(blob);
          await Object.assign(new Image(), {src: URL.createObjectURL(blob)}).decode(); finish() })",
        "const reply = await fetch(location); for (const until = Date.now() + 400; Date.now() < until;);
          await reply.text(); await (await fetch(location)).text(); finish()",
        "const pause = () => new Promise(go => setTimeout(go, 450));
          await Promise.all([pause(), pause(), pause()]); await pause(); finish()",
        "let timer; const debounced = then => { clearTimeout(timer); timer = setTimeout(then, 200) };
          for (let step = 0; step < 5; step++) await new Promise(go => { debounced(go); debounced(go) }); finish()",
        &socket,
    ];
    for work in works {
        // The button reacts at once, so that nothing waits merely for a first reaction.
        agent.open(&format!(
            "<button id=go>Count</button><p id=figure>12</p><script>const finish = () => figure.textContent = 57;
            go.onclick = async () => {{ go.dataset.used = 1; {work} }}</script>"
        ));
        assert_eq!(agent.click("button")["changes"], "~ 57", "{work}");
    }
    greeter.join().unwrap();
}

#[test]
fn a_key_that_scrolls_has_an_effect() {
    let agent = Agent::on("<p style='height: 9000px'>Long</p><script>onscrollend = () => log.push(scrollY)</script>");
    for presses in 1..=5 {
        assert_lacks(&agent.ok(json!({"action": "press", "key": "ArrowDown"})), "noEffect");
        assert_eq!(agent.js("log.at(-1)"), presses * 40);
    }
}

#[test]
fn a_gauge_and_a_menu_item_are_no_signs() {
    let agent = Agent::on(&page_with("<progress value=1 max=4></progress><p role=menuitem>Sharing…</p>", 600_000));
    assert_lacks(&agent.click("button"), "stillLoading");
}

#[test]
fn a_sign_that_stays_is_reported_by_every_result_until_it_goes() {
    let agent = Agent::on(&page_with("Working...", 600_000));
    let ask = json!({"action": "ask", "fields": {"crates": {"type": "number", "instructions": "Crates in stock"}}});
    assert_eq!(agent.click("button")["stillLoading"], true);
    for action in [ask.clone(), json!({"action": "read"}), json!({"action": "snapshot"})] {
        assert_eq!(agent.ok(action)["stillLoading"], true);
    }
    agent.fails("timeout", json!({"action": "wait", "idle": true, "timeoutMs": BRIEFLY}));
    agent.js("setTimeout(finish, 300)");
    assert_has(&agent.ok(json!({"action": "wait", "idle": true}))["changes"], "57");
    assert_lacks(&agent.ok(ask), "stillLoading");
}

#[test]
fn wait_takes_a_change_a_script_and_a_target() {
    let agent = Agent::on(&page_with("", 600_000));
    agent.fails("timeout", json!({"action": "wait", "changed": "#figure", "timeoutMs": 1000}));
    // The change counts although it came before the wait began.
    agent.js("finish()");
    assert_has(&agent.ok(json!({"action": "wait", "changed": "#figure"}))["changes"], "57");

    agent.js("setTimeout(() => window.ready = 1, 300)");
    agent.ok(json!({"action": "wait", "script": "window.ready"}));
    assert_eq!(agent.js("window.ready"), 1);
    agent.fails("script_error", json!({"action": "wait", "script": "no such thing"}));

    agent.js("setTimeout(() => bar.innerHTML = '<a href=/next>Download the list</a>', 900)");
    assert_has(
        &agent.ok(json!({"action": "wait", "target": "Download the list link"}))["element"],
        "Download the list",
    );
}

#[test]
fn a_script_that_only_checks_a_field_has_blocked_no_submit() {
    let agent = Agent::on(
        "<form><input required aria-label=Name><button type=button onclick='this.after(form.checkValidity())'>Hint</button>
        <button>Send</button></form>",
    );
    assert_lacks(&agent.click("text=Hint"), "invalid");
    assert_has(&agent.click("text=Send")["invalid"], "Name");
}

#[test]
fn a_pop_up_that_closes_reports_its_opener() {
    let agent = Agent::new();
    agent.page("/add", "<button onclick='opener.document.body.append(`Added Oslo`); window.close()'>Save</button>");
    agent.open("<button onclick='window.open(`/add`)'>Add a city</button>");
    let pop_up = agent.click("button")["newTabs"][0]["id"].take();
    let result = agent.ok(json!({"action": "click", "selector": "button", "tabId": pop_up}));
    assert_eq!((&result["closedTabs"], &result["tabId"]), (&json!([pop_up]), &json!("t1")));
    assert_has(&result["changes"], "Added Oslo");
}
