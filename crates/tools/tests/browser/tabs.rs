//! Tabs and pop-ups, and that a frozen or crashed tab does not break the session.

use serde_json::json;

use crate::harness::{Agent, assert_has};

#[test]
fn popups_are_reported_and_refs_act_in_their_own_tab() {
    let agent = Agent::new();
    agent.page(
        "/consent",
        "<title>Consent</title><button onclick=\"opener.postMessage('yes', '*'); window.close()\">Allow</button>",
    );
    agent.open(r#"<button onclick="window.open('{other}/consent', '', 'width=400')">Link</button><a href=/consent target=_blank>Blank</a><button onclick="log.push('own')">Own</button>"#);
    let own = agent.ref_of("Own");
    assert_eq!(
        agent.click("button \"Link\"")["newTabs"],
        json!([{"id": "t2", "url": agent.site.cross_url("/consent")}])
    );
    assert_has(&agent.ok(json!({"action": "tab_select", "tabId": "t2"}))["changes"], "Allow");
    agent.click(&own);
    assert_eq!(agent.click("button \"Allow\"")["closedTabs"], json!(["t2"]));
    assert_eq!(agent.log_of(2), json!(["own", "yes"]));
    assert_eq!(agent.click("link \"Blank\"")["newTabs"][0]["id"], "t3");
    agent.fails("tab_not_found", json!({"action": "snapshot", "tabId": "t2"}));
}

/// Plays an animation that outlasts any call if the tab gets one frame a second.
pub(crate) fn animate(agent: &Agent) {
    let script = "async () => {
        let frames = 0;
        for (; frames < 120; frames += 1) document.body.textContent = await new Promise(requestAnimationFrame);
        return frames;
    }";
    assert_eq!(agent.js(script), 120);
}

#[test]
fn a_tab_keeps_drawing_behind_its_pop_up() {
    let agent = Agent::on("<button onclick='window.open()'>Open</button>");
    assert_eq!(agent.click("text=Open")["newTabs"][0]["id"], "t2");
    animate(&agent);
    agent.ok(json!({"action": "record_start"}));
    agent.ok(json!({"action": "record_stop"}));
    agent.ok(json!({"action": "open", "url": agent.site.cross_url("/")}));
    animate(&agent);
}

#[test]
fn closing_tabs_retires_their_refs_and_leaves_the_browser() {
    let agent = Agent::on("<button>Only</button>");
    let only = agent.ref_of("Only");
    let tabs = agent.ok(json!({"action": "tab_close"}))["tabs"].take();
    assert_eq!((&tabs[0]["id"], &tabs[0]["url"], &tabs[1]), (&json!("t2"), &json!("about:blank"), &json!(null)));
    agent.click_fails("stale_ref", &only);
}

#[test]
fn a_spinning_tab_is_marked_and_can_be_left_or_closed() {
    let agent = Agent::on("<button onclick=\"log.push('alive')\">Alive</button>");
    agent.page("/spin", "<button onclick='for (;;);'>Spin</button>");
    let spin = || {
        let error =
            agent.fails("timeout", json!({"action": "click", "selector": "button \"Spin\"", "timeoutMs": 3000}));
        assert_eq!(error["inputSent"], true);
        assert_has(&error["message"], "busy");
    };
    agent.ok(json!({"action": "tab_new", "url": agent.site.cross_url("/spin")}));
    spin();
    let status = agent.ok(json!({"action": "status"}));
    assert_eq!((&status["state"], &status["tabs"][1]["responsive"]), (&json!("tab_unresponsive"), &json!(false)));
    agent.ok(json!({"action": "click", "selector": "button \"Alive\"", "tabId": "t1"}));
    assert_has(&agent.ok(json!({"action": "reload"}))["changes"], "Spin");
    spin();
    agent.ok(json!({"action": "tab_close"}));
    assert_eq!(agent.log(), json!(["alive"]));
}

#[cfg(target_os = "linux")]
mod killed {
    use std::process::Command;

    use super::*;

    fn kill(pid: &str) {
        assert!(Command::new("kill").args(["-9", pid]).status().unwrap().success());
    }

    /// The renderers among the descendants of the test's own browser.
    fn renderers(pid: &str) -> Vec<String> {
        let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let children: String =
            tasks.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok()).collect();
        let is_renderer = std::fs::read(format!("/proc/{pid}/cmdline"))
            .is_ok_and(|line| String::from_utf8_lossy(&line).contains("--type=renderer"));
        children.split_whitespace().flat_map(renderers).chain(is_renderer.then(|| pid.to_owned())).collect()
    }

    #[test]
    fn a_frozen_tab_gets_a_new_process_and_keeps_its_id_and_emulation() {
        let agent = Agent::on("<button>Here</button><script>onbeforeunload = () => {}</script>");
        agent.ok(json!({"action": "emulate", "timezone": "Asia/Tokyo"}));
        let browser = agent.ok(json!({"action": "status"}))["browserPid"].to_string();
        let resident_pages = |pid: &String| {
            let sizes = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
            sizes.split(' ').nth(1).and_then(|pages| pages.parse::<u64>().ok())
        };
        for way_out in [json!({"action": "reload"}), json!({"action": "open", "url": agent.site.url("/?next")})] {
            // Allocate a lot of memory, so that this tab's renderer can be recognised by its size.
            agent.js("(window.ballast = new Uint8Array(2e8).fill(1)).length");
            let is_awake = |pid: &String| {
                std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|it| !it.contains(") T "))
            };
            let renderer = renderers(&browser).into_iter().filter(is_awake).max_by_key(resident_pages).unwrap();
            assert!(Command::new("kill").args(["-STOP", &renderer]).status().unwrap().success());
            let result = agent.call(way_out);
            // The browser may have ended it by now.
            let _ = Command::new("kill").args(["-9", &renderer]).status();
            assert_has(&result["notes"], "was frozen");
            assert_has(&result["changes"], "Here");
            assert_eq!(agent.js("Intl.DateTimeFormat().resolvedOptions().timeZone"), "Asia/Tokyo");
            let tabs = agent.ok(json!({"action": "tabs"}))["tabs"].take();
            assert_eq!((&tabs[0]["id"], tabs.get(1)), (&json!("t1"), None));
        }
    }

    #[test]
    fn a_crashed_tab_comes_back_and_a_lost_browser_is_replaced_by_open() {
        let agent = Agent::on("<button>Here</button>");
        let browser = agent.ok(json!({"action": "status"}))["browserPid"].to_string();
        for renderer in renderers(&browser) {
            // A spare renderer may have ended by itself.
            let _ = Command::new("kill").args(["-9", &renderer]).status();
        }
        agent.fails("tab_crashed", json!({"action": "wait", "text": "never"}));
        assert_eq!(agent.ok(json!({"action": "tabs"}))["tabs"][0]["crashed"], true);
        assert_has(&agent.ok(json!({"action": "reload"}))["changes"], "Here");

        kill(&browser);
        agent.fails("session_lost", json!({"action": "wait", "text": "never"}));
        assert_eq!(agent.ok(json!({"action": "status"}))["state"], "ended");
        assert_has(&agent.open("Anew")["changes"], "Anew");
        assert_eq!(agent.ok(json!({"action": "tabs"}))["tabs"][0]["id"], "t2");
    }
}
