//! A fenced browser asks no other host for anything.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, UdpSocket},
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tabwire_engine::Endpoint;
use tabwire_policy::Fence;
use tabwire_testkit::{DebuggableBrowser, Response, Site, refused_url};

use crate::harness::{Agent, assert_has};

/// Long enough that reaching it means a hang, even on a slow machine.
const TIMEOUT: Duration = Duration::from_secs(60);

#[test]
fn no_route_leads_out_and_the_tab_stays_usable() {
    let agent = Agent::new();
    let outside = agent.site.cross_url("/outside");
    let target = outside.clone();
    let redirect = agent.site.route("/redirect", move |_| Response::redirect(&target));
    agent.ok(json!({"action": "start", "allowedDomains": ["127.0.0.1"]}));
    let opened = agent.open(
        r#"<img src="{other}/outside"><iframe src="{other}/outside"></iframe><a href="{other}/outside">Link</a>
        <button onclick="window.open('{other}/outside')">Popup</button><form method=post action=/redirect><button>Post</button></form>
        <button onclick="new Worker(window.URL.createObjectURL(new Blob([`onmessage = () => fetch('{other}/outside').catch(() => postMessage(0))`]))).postMessage(0)">Worker</button>"#,
    );
    assert_eq!(opened["blocked"], json!(["localhost"]));
    for action in ["open", "download"] {
        for url in [&outside, &redirect] {
            assert_has(&agent.fails("domain_blocked", json!({"action": action, "url": url}))["message"], "localhost");
        }
    }
    for selector in ["link \"Link\"", "button \"Post\"", "button \"Worker\"", "button \"Popup\""] {
        assert_eq!(agent.click(selector)["blocked"], json!(["localhost"]), "{selector}");
    }
    assert!(agent.site.requests().iter().all(|request| request.path != "/outside"));
}

#[test]
fn a_fence_only_narrows_even_across_browsers() {
    let agent = Agent::on("Running");
    agent.ok(json!({"action": "start", "blockedDomains": ["localhost"]}));
    assert_eq!(agent.open("<img src='{other}/outside'>")["blocked"], json!(["localhost"]));
    agent.ok(json!({"action": "close"}));
    agent.fails("domain_policy_widened", json!({"action": "start", "allowedDomains": ["localhost"]}));
    agent.fails("domain_blocked", json!({"action": "open", "url": agent.site.cross_url("/outside")}));
}

/// A second server, on 127.0.0.1, that notes whatever reaches it. The pages under test are on `localhost`.
struct Outside {
    port: u16,
    /// The path of each request, and an empty one for a connection without a request.
    paths: Receiver<String>,
    udp: UdpSocket,
}

impl Outside {
    fn start() -> Self {
        let (listener, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let (port, (sender, paths)) = (listener.local_addr().unwrap().port(), channel());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                if sender.send(String::new()).is_err() {
                    return;
                }
                let sender = sender.clone();
                thread::spawn(move || {
                    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let _ = sender.send(lines.next().unwrap_or_default().split(' ').nth(1).unwrap_or_default().into());
                    lines.find(String::is_empty);
                    let _ =
                        stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 1\r\nConnection: close\r\n\r\na");
                });
            }
        });
        Self { port, paths, udp }
    }

    fn got_udp(&self) -> bool {
        self.udp.set_nonblocking(true).unwrap();
        self.udp.recv(&mut [0; 2000]).is_ok()
    }
}

/// Each attempt ends when it has failed or arrived, so nothing is still on its way afterwards.
const ATTEMPTS: &str = "
    const request = name => fetch(`http://${OUT}/${name}-fetch`, {mode: 'no-cors'}).catch(() => {});
    const socket = name => new Promise(done => new WebSocket(`ws://${OUT}/${name}-socket`).onclose = done);
    const attempt = name => Promise.all([request(name), socket(name)]).then(() => 0);";

const ROUTES: &str = "async () => {
    const message = port => new Promise(done => port.onmessage = done);
    const added = (tag, fields) => new Promise(done =>
        document.body.append(Object.assign(document.createElement(tag), fields, {onload: done, onerror: done})));
    const inFrame = fields => { const {port1, port2} = new MessageChannel();
        added('iframe', fields).then(event => event.target.contentWindow.postMessage(0, '*', [port2]));
        return message(port1) };
    await Promise.all([
        attempt('page'),
        added('img', {src: `http://${OUT}/image`}),
        added('script', {src: `http://${OUT}/script`}),
        added('link', {rel: 'stylesheet', href: `http://${OUT}/style`}),
        fetch('/redirect?fetch', {mode: 'no-cors'}).catch(() => {}),
        new Promise(done => { const events = new EventSource(`http://${OUT}/events`);
            events.onerror = () => done(events.close()) }),
        inFrame({src: '/frame', sandbox: 'allow-scripts'}),
        message(new Worker('/worker.js')),
        window.SharedWorker && message(new SharedWorker('/shared.js').port),
        navigator.serviceWorker?.register('/service.js').then(() => navigator.serviceWorker.ready),
    ]);
}";

const CALL: &str = "udp => Promise.all([
    window.WebTransport && new WebTransport(`https://127.0.0.1:${udp}`).closed.catch(() => {}),
    window.RTCPeerConnection && new Promise(done => {
        const relay = {urls: `turn:${OUT}?transport=tcp`, username: 'a', credential: 'b'};
        const peer = window.peer = new RTCPeerConnection({iceServers: [{urls: `stun:127.0.0.1:${udp}`}, relay]});
        peer.onicegatheringstatechange = () => peer.iceGatheringState == 'complete' && done();
        peer.createDataChannel('');
        peer.setLocalDescription();
    }),
]).then(() => 0)";

/// Has a page try every route to `outside`, and returns the hosts that results called blocked.
fn try_every_route(agent: &Agent, outside: &Outside) -> Vec<Value> {
    let out = format!("127.0.0.1:{}", outside.port);
    let attempts = format!("const OUT = '{out}';{ATTEMPTS}");
    for (path, script) in [
        ("/worker.js", "attempt('worker').then(postMessage)"),
        ("/shared.js", "onconnect = event => attempt('shared').then(() => event.ports[0].postMessage(0))"),
        ("/service.js", "oninstall = event => event.waitUntil(attempt('service'))"),
    ] {
        agent.site.file(path, "text/javascript", format!("{attempts}{script}"));
    }
    let answer = "onmessage = event => attempt('frame').then(() => event.ports[0].postMessage(0))";
    agent.page("/frame", &format!("<script>{attempts}{answer}</script>"));
    let target = format!("http://{out}/redirected");
    agent.site.route("/redirect", move |request| Response::redirect(&format!("{target}-{}", &request.path[10..])));
    agent.page(
        "/",
        &format!(
            "<script>{attempts}</script><a href=http://{out}/popup target=_blank>Popup</a><a href=/redirect?link>Link</a>
            <button onclick='document.body.append(Object.assign(document.createElement(`iframe`), {{src: `http://{out}/iframe`}}))'>Frame</button>"
        ),
    );
    agent.ok(json!({"action": "open", "url": agent.site.cross_url("/")}));
    let mut results = vec![agent.ok(json!({"action": "evaluate", "script": ROUTES})), agent.click("text=Frame")];
    agent.call(json!({"action": "download", "url": agent.site.cross_url("/redirect?download")}));
    results.extend(["text=Popup", "text=Link"].map(|link| agent.click(link)));
    results.into_iter().map(|mut result| result["blocked"].take()).collect()
}

fn call_out(outside: &Outside) -> String {
    format!("({CALL})({})", outside.udp.local_addr().unwrap().port())
}

/// Returns how many connections were made without a request.
#[track_caller]
fn assert_sealed(agent: &Agent, outside: &Outside) -> usize {
    let blocked = try_every_route(agent, outside);
    agent.js(&call_out(outside));
    let arrived: Vec<_> = outside.paths.try_iter().collect();
    assert!(arrived.iter().all(String::is_empty), "{arrived:?}");
    assert!(!outside.got_udp());
    assert_eq!(blocked, vec![json!(["127.0.0.1"]); 4]);
    agent.fails("domain_blocked", json!({"action": "download", "url": agent.site.cross_url("/redirect?download")}));
    agent.js("new Promise(done => new WebSocket(`ws://${location.host}/own`).onclose = () => done())");
    assert!(agent.site.requests().iter().any(|request| request.path == "/own"));
    arrived.len()
}

fn only_localhost() -> Fence {
    Fence::new(Some(&["localhost".to_owned()]), &[]).unwrap()
}

#[test]
fn without_a_fence_every_route_arrives() {
    let (agent, outside) = (Agent::new(), Outside::start());
    agent.ok(json!({"action": "tab_new", "url": agent.page("/call", &format!("<script>OUT = '127.0.0.1:{}'</script>", outside.port))}));
    agent.js(&format!("void {}", call_out(&outside)));
    outside.udp.set_read_timeout(Some(TIMEOUT)).unwrap();
    outside.udp.recv(&mut [0; 2000]).unwrap();
    agent.ok(json!({"action": "tab_new"}));
    try_every_route(&agent, &outside);
    let scopes = ["page", "frame", "worker", "shared", "service"].into_iter();
    let mut missing: Vec<_> =
        scopes.flat_map(|scope| ["fetch", "socket"].map(|way| format!("/{scope}-{way}"))).collect();
    let others = "image script style events iframe popup redirected-fetch redirected-link redirected-download";
    missing.extend(others.split(' ').map(|name| format!("/{name}")));
    while !missing.is_empty() {
        let path = outside.paths.recv_timeout(TIMEOUT).unwrap_or_else(|_| panic!("{missing:?} never arrived"));
        missing.retain(|wanted| *wanted != path);
    }
}

#[test]
fn under_the_proxy_no_route_even_connects() {
    let (agent, outside) = (Agent::with(|config| config.fence = only_localhost()), Outside::start());
    assert_eq!(assert_sealed(&agent, &outside), 0);
    assert_eq!(agent.js("[typeof SharedWorker, typeof RTCPeerConnection]"), json!(["function", "function"]));

    // The browser only sees the proxy hang up.
    let refused = refused_url().replace("127.0.0.1", "localhost");
    for url in [refused.replace("http:", "https:"), refused] {
        let error = agent.fails("navigation_failed", json!({"action": "open", "url": url}));
        assert_has(&error["message"], "ERR_CONNECTION_REFUSED");
    }
}

#[test]
fn a_fence_round_a_running_browser_holds_without_the_proxy() {
    let (agent, outside) = (Agent::new(), Outside::start());
    agent.ok(json!({"action": "start"}));
    agent.ok(json!({"action": "start", "blockedDomains": ["127.0.0.1"]}));
    assert_sealed(&agent, &outside);
}

#[test]
fn url_patterns_judge_paths_those_of_websockets_too() {
    let agent = Agent::with(|config| {
        let fence = Fence::default().allowing_urls(&["*://127.0.0.1:*/app/*".to_owned()]).unwrap();
        config.fence = fence.blocking_urls(&["*://*:*/app/admin*".to_owned()]).unwrap();
    });
    agent.ok(json!({"action": "open", "url": agent.page("/app/", "App")}));
    let error = agent.fails("domain_blocked", json!({"action": "open", "url": agent.site.url("/app/%61dmin")}));
    assert_has(&error["message"], "URL patterns");
    agent.js("Promise.all(['/app/in', '/app/admin', '/other'].flatMap(path => [fetch(path).catch(() => {}),
        new Promise(done => new WebSocket(`${path}?socket`).onclose = done)])).then(() => 0)");
    let mut paths: Vec<_> = agent.site.requests().into_iter().map(|request| request.path).collect();
    paths.sort();
    assert_eq!(paths, ["/app/", "/app/in", "/app/in?socket"]);
}

#[test]
fn the_users_own_proxy_gets_what_the_fence_lets_pass() {
    let theirs = Site::start();
    theirs.page("http://shop.test/", "<title>Through</title><img src=http://ads.test/>");
    let agent = Agent::with(|config| {
        config.launch.args.push(format!("--proxy-server=127.0.0.1:{}", theirs.port()));
        config.fence = Fence::new(Some(&["shop.test".to_owned()]), &[]).unwrap();
    });
    let opened = agent.ok(json!({"action": "open", "url": "http://shop.test/"}));
    assert_eq!((&opened["title"], &opened["blocked"]), (&json!("Through"), &json!(["ads.test"])));
    let socket = "new Promise(done => new WebSocket('ws://chat.test').onclose = () => done())";
    assert_eq!(agent.ok(json!({"action": "evaluate", "script": socket}))["blocked"], json!(["chat.test"]));
    assert!(theirs.requests().iter().all(|request| request.path.starts_with("http://shop.test/")));
}

#[test]
fn in_a_persons_browser_our_tabs_are_fenced() {
    let (browser, outside) = (DebuggableBrowser::start(), Outside::start());
    let agent = Agent::with(|config| {
        config.backends.attach = Some(Endpoint::new(browser.ws_url(), Vec::new()).unwrap());
        config.fence = only_localhost();
    });
    assert_sealed(&agent, &outside);
}

#[test]
fn in_a_context_of_a_shared_browser_no_route_even_connects() {
    let agent = Agent::with(|config| {
        config.backends.add(std::sync::Arc::new(tabwire_providers::SharedBrowser::default()));
        config.fence = only_localhost();
    });
    assert_eq!(assert_sealed(&agent, &Outside::start()), 0);
}
