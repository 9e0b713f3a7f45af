//! Sessions that attach to a browser that somebody else started.

use serde_json::{Value, json};
use tabwire_engine::Endpoint;
use tabwire_policy::Fence;
use tabwire_testkit::{DebuggableBrowser, Relay, Response, Site};

use crate::harness::{Agent, assert_has, assert_lacks, text};

pub(crate) fn attached_to(url: &str) -> Agent {
    Agent::with(|config| config.backends.attach = Some(Endpoint::new(url, Vec::new()).unwrap()))
}

fn tabs(agent: &Agent) -> Vec<Value> {
    agent.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().clone()
}

/// Waits for a user tab whose URL ends with `ending`, and returns its id.
pub(crate) fn their_tab(agent: &Agent, ending: &str) -> Value {
    let is_it = |tab: &Value| tab["foreign"] == true && text(&tab["url"]).ends_with(ending);
    let found = (0..1000).find_map(|_| tabs(agent).into_iter().find(is_it));
    found.unwrap()["id"].take()
}

#[test]
fn we_work_in_our_own_tabs_and_leave_only_theirs() {
    let theirs = Site::start();
    let page = theirs.page("/mail", "<title>Mail</title><button onclick='this.textContent = `Sent`'>Send</button>");
    let mut browser = DebuggableBrowser::on(&page);
    let agent = attached_to(&browser.http_url());
    agent.page("/popup", "<title>Popup</title>");
    agent.open("<a href=/popup target=_blank rel=noopener>New</a> <a href=/popup>Same</a>");
    let mail = their_tab(&agent, "/mail");
    assert_eq!(agent.ok(json!({"action": "status"}))["backend"], "attach");
    assert_has(&agent.click("text=New")["newTabs"], "/popup");
    let with_key = agent.ok(json!({"action": "click", "selector": "text=Same", "modifiers": ["Control"]}));
    assert_has(&with_key["newTabs"], "/popup");
    assert_eq!(tabs(&agent).iter().filter(|tab| tab["foreign"] != true).count(), 3);

    // A user tab can be used by its id, and keeps its own viewport size.
    agent.ok(json!({"action": "wait", "text": "Send", "tabId": mail}));
    assert_has(&agent.ok(json!({"action": "click", "selector": "text=Send", "tabId": mail}))["changes"], "Sent");
    assert_ne!(agent.ok(json!({"action": "evaluate", "script": "innerWidth", "tabId": mail}))["value"], 1280);
    assert_eq!(agent.js("innerWidth"), 1280);

    // Even with all of the session's tabs closed, a user tab is not selected automatically.
    for tab in tabs(&agent).iter().filter(|tab| tab["foreign"] != true) {
        agent.ok(json!({"action": "tab_close", "tabId": tab["id"]}));
    }
    assert_eq!(agent.js("location.href"), "about:blank");

    agent.ok(json!({"action": "close"}));
    assert!(browser.is_running());
    let later = attached_to(browser.ws_url());
    let left: Vec<_> =
        tabs(&later).into_iter().filter(|tab| tab["foreign"] == true).map(|tab| tab["url"].clone()).collect();
    assert_eq!(left, [page]);
}

#[test]
fn our_tab_keeps_drawing_behind_theirs() {
    let theirs = Site::start();
    let browser = DebuggableBrowser::on(&theirs.page("/", "Theirs"));
    let agent = attached_to(browser.ws_url());
    agent.open("<body>");
    crate::tabs::animate(&agent);
}

#[test]
fn an_address_needs_consent_and_its_credentials_are_never_shown() {
    let browser = DebuggableBrowser::start();
    let relay = Relay::to(browser.address());
    let url = format!("http://{}/?token=url-token-4711", relay.address());
    let start = json!({"action": "start", "cdpUrl": url, "headers": {"X-Key": "header-key-4711"}});

    let refusing = Agent::with(|config| {
        config.backends.endpoints.insert("work".to_owned(), Endpoint::new(browser.ws_url(), Vec::new()).unwrap());
    });
    refusing.fails("attach_needs_consent", start.clone());
    assert!(relay.greetings().is_empty());
    assert_has(&refusing.fails("invalid_arguments", json!({"action": "start", "endpoint": "home"}))["hint"], "work");
    assert_eq!(refusing.ok(json!({"action": "start", "endpoint": "work"}))["backend"], "attach");
    refusing.fails("invalid_arguments", json!({"action": "start", "backend": "local"}));

    let agent = Agent::with(|config| config.backends.allow_attach = true);
    assert_lacks(&agent.ok(start), "4711");
    assert!(relay.greetings().iter().all(|head| head.contains("header-key-4711")));
    assert_lacks(&agent.open("<p>header-key-4711 url-token-4711"), "4711");
    assert!(agent.site.requests().iter().all(|request| request.header("x-key").is_none()));
    agent.fails("unsupported", json!({"action": "har_start"}));
}

#[test]
fn a_back_end_that_fails_is_not_replaced_by_another() {
    let agent = Agent::with(|config| config.backends.allow_attach = true);
    agent.fails("attach_failed", json!({"action": "start", "cdpUrl": tabwire_testkit::refused_url()}));
    agent.fails("attach_failed", json!({"action": "open", "url": "about:blank"}));
    assert_has(&agent.fails("invalid_arguments", json!({"action": "start", "backend": "nimbus"}))["hint"], "local");
    agent.fails("unsupported", json!({"action": "start", "backend": "local", "proxyCountry": "DE"}));
    agent.fails("unsupported", json!({"action": "open", "url": "about:blank"}));
    assert!(agent.ok(json!({"action": "start", "backend": "local"}))["browserPid"].is_number());
}

#[test]
fn the_fence_holds_our_tabs_and_not_theirs() {
    let outside = Site::start();
    outside.page("/theirs", "<title>Theirs</title>");
    let browser = DebuggableBrowser::start();
    let fenced = Agent::with(|config| {
        config.backends.attach = Some(Endpoint::new(browser.ws_url(), Vec::new()).unwrap());
        config.fence = Fence::new(Some(&["127.0.0.1".to_owned()]), &[]).unwrap();
    });
    let away = outside.cross_url("/ours");
    let opened = fenced.open(&format!("<img src={away}><a href={away} target=_blank>Out</a><a href={away}>Here</a>"));
    assert_has(&opened["blocked"], "localhost");
    fenced.call(json!({"action": "click", "selector": "text=Out"}));
    fenced.call(json!({"action": "click", "selector": "text=Here", "modifiers": ["Control"]}));

    let person = attached_to(browser.ws_url());
    assert_eq!(person.ok(json!({"action": "open", "url": outside.cross_url("/theirs")}))["title"], "Theirs");
    fenced.fails("domain_blocked", json!({"action": "snapshot", "tabId": their_tab(&fenced, "/theirs")}));
    assert!(outside.requests().iter().all(|request| request.path != "/ours"));
}

#[test]
fn files_reach_a_browser_that_shares_no_disk() {
    let browser = DebuggableBrowser::start();
    let agent = attached_to(browser.ws_url());
    let report = agent.site.url("/report.csv");
    agent.site.route("/report.csv", |_| Response::new(200).header("Content-Type", "text/csv").body("a,b"));
    agent.open("<input type=file onchange='log.push(files[0].name, files[0].type)'>");
    std::fs::write(agent.folder().join("note.txt"), "héllo").unwrap();
    agent.ok(json!({"action": "upload", "selector": "input", "paths": ["note.txt"]}));
    assert_eq!(agent.log(), json!(["note.txt", "text/plain"]));
    assert_eq!(agent.js("document.querySelector('input').files[0].text()"), "héllo");

    agent.ok(json!({"action": "download", "url": report, "path": "saved.csv"}));
    assert_eq!(std::fs::read_to_string(agent.folder().join("saved.csv")).unwrap(), "a,b");
    agent.open("<a href=/report.csv download>Report</a>");
    assert_has(&agent.fails("unsupported", json!({"action": "download", "selector": "a"}))["hint"], "url");
}

#[test]
fn a_dense_screen_changes_no_coordinate() {
    let theirs = Site::start();
    let corner = "<button style='position:fixed;right:0;bottom:0;width:90px;height:40px' onclick='this.remove()'>Corner</button>";
    let browser = DebuggableBrowser::with(&["--force-device-scale-factor=2", &theirs.page("/theirs", corner)]);
    let agent = attached_to(browser.ws_url());
    agent.open(corner);
    for tab in [json!("t1"), their_tab(&agent, "/theirs")] {
        agent.ok(json!({"action": "wait", "text": "Corner", "tabId": tab}));
        let size = agent.ok(json!({"action": "evaluate", "script": "[innerWidth, innerHeight]", "tabId": tab}));
        let [width, height]: [u32; 2] = serde_json::from_value(size["value"].clone()).unwrap();
        let shot = agent.ok(json!({"action": "screenshot", "path": "a.png", "overwrite": true, "tabId": tab}));
        assert_eq!((&shot["width"], &shot["height"]), (&json!(width), &json!(height)));
        let png = std::fs::read(agent.folder().join("a.png")).unwrap();
        assert_eq!(png[16..24], [width.to_be_bytes(), height.to_be_bytes()].concat());
        agent.fails("invalid_arguments", json!({"action": "click", "x": width + 1, "y": 1, "tabId": tab}));
        let clicked = agent.ok(json!({"action": "click", "x": width - 9, "y": height - 9, "tabId": tab}));
        assert_has(&clicked["changes"], "Corner");
    }
}

#[test]
fn an_attached_browser_that_idled_out_is_not_replaced_by_a_local_one() {
    let browser = DebuggableBrowser::start();
    let agent = Agent::with(|config| config.backends.allow_attach = true);
    agent.ok(json!({"action": "start", "cdpUrl": browser.ws_url()}));
    agent.runtime.block_on(agent.tools.session().close_idle(std::time::Duration::from_secs(1)));
    agent.fails("session_lost", json!({"action": "open", "url": "about:blank"}));
    assert_eq!(agent.ok(json!({"action": "start"}))["backend"], "attach");
}

#[test]
fn a_page_from_the_back_forward_cache_works_with_its_frames() {
    let browser = DebuggableBrowser::start();
    let agent = attached_to(&browser.http_url());
    let button = |name| format!("<button onclick='this.textContent += ` done`'>{name}</button>");
    let cacheable =
        |path, html: String| agent.site.route(path, move |_| Response::html(&html).header("Cache-Control", "private"));
    cacheable("/near", button("Near"));
    cacheable("/far", button("Far"));
    cacheable("/next", "<h1>Next</h1><button onclick='history.back()'>Return</button>".to_owned());
    let frames = format!("<iframe src=/near></iframe><iframe src='{}'></iframe>", agent.site.cross_url("/far"));
    agent.ok(json!({"action": "open", "url": cacheable("/", format!("<a href=/next>On</a>{frames}"))}));
    agent.js("window.log = []; addEventListener('pageshow', event => log.push(event.persisted))");
    agent.click("text=On");
    for back in [json!({"action": "back"}), json!({"action": "click", "selector": "text=Return"})] {
        let arrived = agent.ok(back);
        assert_lacks(&arrived, "stillLoading");
        for name in ["Near", "Far"] {
            assert_has(&arrived["changes"], name);
            assert_has(&agent.click(&agent.ref_of(name))["changes"], "done");
        }
        assert_eq!(agent.log()[0], true);
        let forward = agent.ok(json!({"action": "forward"}));
        assert_has(&forward["changes"], "Next");
        assert_lacks(&forward, "stillLoading");
    }
}

#[test]
fn a_file_that_the_page_makes_is_saved_from_an_attached_browser_too() {
    let browser = DebuggableBrowser::start();
    let agent = attached_to(&browser.http_url());
    agent.open("<a download=rows.csv>Export</a><script>document.querySelector('a').href = URL.createObjectURL(new Blob(['a,b']))</script>");
    agent.ok(json!({"action": "download", "selector": "a"}));
    assert_eq!(std::fs::read_to_string(agent.folder().join("downloads/rows.csv")).unwrap(), "a,b");
}
