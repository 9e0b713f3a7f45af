//! HTTP authentication, from an address or from the settings.

use serde_json::json;
use tabwire_testkit::{DebuggableBrowser, Response, Site};

use crate::{
    attach::attached_to,
    harness::{Agent, assert_has, assert_lacks},
};

/// `ada:open sesame`.
const AUTHORIZATION: &str = "Basic YWRhOm9wZW4gc2VzYW1l";

fn protect(site: &Site, path: &str, kind: &'static str, body: &'static str) -> String {
    site.route(path, move |request| match request.header("authorization") {
        Some(AUTHORIZATION) => Response::ok(kind, body),
        _ => Response::html("Who are you?").status(401).header("WWW-Authenticate", "Basic realm=\"Staff\""),
    })
}

fn staff_page(site: &Site) -> String {
    protect(site, "/data", "text/plain", "Stock: 7");
    let page = "<button onclick='fetch(`data`).then(it => it.text(), String).then(it => this.after(it))'>Load</button>";
    protect(site, "/staff", "text/html", page)
}

pub(crate) fn a_login_in_the_address_leaves_requests_working(agent: &Agent) {
    let site = Site::start();
    let url = staff_page(&site);
    let opened = agent.ok(json!({"action": "open", "url": url.replace("//", "//ada:open%20sesame@")}));
    assert_eq!(opened["url"], url);
    assert_has(&agent.click("button")["changes"], "Stock: 7");
}

#[test]
fn a_login_in_the_address_works_in_a_launched_and_an_attached_browser() {
    let browser = DebuggableBrowser::start();
    for agent in [Agent::new(), attached_to(browser.ws_url())] {
        a_login_in_the_address_leaves_requests_working(&agent);
        let site = Site::start();
        let file = protect(&site, "/stock.csv", "text/csv", "7").replace("//", "//ada:open%20sesame@");
        assert_eq!(agent.ok(json!({"action": "download", "url": file}))["bytes"], 1);
    }
}

#[test]
fn a_login_from_the_settings_goes_only_to_its_origin() {
    let (site, wrong) = (Site::start(), Site::start());
    let agent = Agent::with(|config| {
        config.outbound.add_login(&site.url(""), "ada", "open sesame").unwrap();
        config.outbound.add_login(&wrong.url("/"), "ada", "guess").unwrap();
    });
    agent.ok(json!({"action": "open", "url": staff_page(&site)}));
    assert_has(&agent.click("button")["changes"], "Stock: 7");

    let refused = agent.ok(json!({"action": "open", "url": staff_page(&wrong)}));
    assert_eq!(refused["status"], 401);
    assert_eq!(wrong.requests().iter().filter(|request| request.path == "/staff").count(), 2);

    assert_lacks(&agent.call(json!({"action": "open", "url": site.cross_url("/staff")})), "Load");
    let elsewhere =
        site.requests().into_iter().filter(|it| it.header("host").is_some_and(|it| it.contains("localhost")));
    assert_eq!(elsewhere.map(|request| request.header("authorization").is_some()).max(), Some(false));
}
