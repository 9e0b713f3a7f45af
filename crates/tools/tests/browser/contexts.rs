//! Sessions that each have a context of one browser.

use std::{
    io,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use serde_json::json;
use tabwire_policy::Fence;
use tabwire_providers::SharedBrowser;
use tabwire_testkit::{Response, TIMEOUT};

use crate::harness::{Agent, assert_has};

#[test]
fn each_has_its_own_tabs_cookies_downloads_and_fence() {
    let shared = Arc::new(SharedBrowser::default());
    let first = Agent::with(|config| config.backends.add(shared.clone()));
    let second = Agent::with(|config| {
        config.backends.add(shared.clone());
        config.fence = Fence::new(Some(&["127.0.0.1".to_owned()]), &[]).unwrap();
    });
    first
        .site
        .route("/file", |_| Response::new(200).header("Content-Disposition", "attachment; filename=a.txt").body("a"));
    let page = first.page("/", "<a href=/file>File</a> <a href={other}/other target=_blank>Other</a>");
    first.page("/other", "<title>Other</title>");
    for agent in [&first, &second] {
        agent.ok(json!({"action": "open", "url": page}));
    }
    let pid = |agent: &Agent| agent.ok(json!({"action": "status"}))["browserPid"].as_u64().unwrap();
    assert_eq!(pid(&first), pid(&second));

    first.js("document.cookie = 'who=first'");
    assert_eq!(second.js("document.cookie"), "");
    assert_has(&first.click("text=Other")["newTabs"], "/other");
    assert_eq!(second.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().len(), 1);
    assert_has(&second.call(json!({"action": "click", "selector": "text=Other"})), "blocked");

    first.ok(json!({"action": "download", "selector": "text=File", "path": "a.txt"}));
    assert_eq!(second.ok(json!({"action": "reload"})).get("downloads"), None);
    first.ok(json!({"action": "close"}));
    second.ok(json!({"action": "download", "selector": "text=File", "path": "b.txt"}));
    assert_eq!(std::fs::read_to_string(second.folder().join("b.txt")).unwrap(), "a");
}

#[test]
fn a_download_that_is_too_large_is_stopped_in_its_context() {
    let agent = Agent::with(|config| {
        config.backends.add(Arc::new(SharedBrowser::default()));
        config.max_download_bytes = 1000;
    });
    let (hung_up, heard) = mpsc::channel();
    agent.site.route("/endless", move |_| {
        let hung_up = hung_up.clone();
        Response::new(200).header("Content-Disposition", "attachment; filename=a.bin").stream(move |body| {
            // Paced, so that a download which goes on does not fill the disk.
            while body.write_all(&[0; 4096]).is_ok() {
                thread::sleep(Duration::from_millis(5));
            }
            hung_up.send(()).map_err(io::Error::other)
        })
    });
    agent.open("<a href=/endless>File</a>");
    agent.fails("limit_exceeded", json!({"action": "download", "selector": "text=File"}));
    heard.recv_timeout(TIMEOUT).unwrap();
}
