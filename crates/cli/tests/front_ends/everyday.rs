//! `--auto-connect` on a real Chromium with a window, whose user has switched remote debugging on. xdotool is the user.

#![cfg(target_os = "linux")]

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use tabwire_testkit::{OFFLINE_ARG, Site};

use crate::{
    newcomer::{newcomer, result, write},
    processes::{Signal, signal},
    support::{Conversation, User, eventually, succeeded},
};

/// A screen, and on it the user's browser with one tab.
struct Desk {
    display: String,
    programs: [Child; 2],
    port: String,
}

impl Desk {
    fn new(user: &User, home: &Path, url: &str) -> Self {
        let mut screen = Command::new("Xvfb");
        screen.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x700x24"]).stderr(Stdio::null());
        let mut screen = screen.stdout(Stdio::piped()).spawn().expect("Xvfb; run cargo xtask setup");
        let display = format!(":{}", BufReader::new(screen.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let folder = home.join(".config/chromium");
        write(&folder.join("Local State"), r#"{"devtools": {"remote_debugging": {"user-enabled": true}}}"#);
        let mut browser = user.program(chromium().as_str());
        browser.args([
            "--no-sandbox",
            "--no-first-run",
            "--disable-gpu",
            "--password-store=basic",
            "--ozone-platform=x11",
        ]);
        browser.args(["--disable-background-networking", "--disable-component-update", "--disable-sync", OFFLINE_ARG]);
        browser.args([
            "--window-position=0,0",
            "--window-size=1000,700",
            &format!("--user-data-dir={}", folder.display()),
            url,
        ]);
        let browser = browser.env("DISPLAY", &display).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut desk = Self { display, programs: [browser, screen], port: String::new() };
        let announced = || std::fs::read_to_string(folder.join("DevToolsActivePort")).unwrap_or_default();
        eventually("the browser is up", || announced().contains('/') && desk.shows("Theirs"));
        desk.port = announced().lines().next().unwrap().to_owned();
        desk
    }

    fn xdotool(&self, words: &str) -> bool {
        Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output().unwrap().status.success()
    }

    fn shows(&self, title: &str) -> bool {
        self.xdotool(&format!("search --onlyvisible --name ^{title}"))
    }

    /// Answers the browser's question, once it is there, and returns the result of `action`, which raises it.
    fn answering(&self, allow: bool, agent: &mut Conversation, action: Value) -> Value {
        agent.send(&action);
        let mut reply = None;
        eventually("the question is answered", || {
            // The button's height depends on the fonts, and a click beside it does nothing.
            let clicks = (260..400).step_by(20).map(|y| format!("mousemove 663 {y} click 1")).collect::<Vec<_>>();
            self.xdotool(&if allow { clicks.join(" ") } else { "mousemove 400 250 key Escape".to_owned() });
            reply = agent.try_receive();
            reply.is_some()
        });
        reply.unwrap()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        for program in &mut self.programs {
            signal(program.id().into(), Signal::TERM);
            program.wait().unwrap();
        }
    }
}

pub(crate) fn chromium() -> String {
    let named = std::env::var("CHROME_PATH").ok().filter(|path| !path.is_empty());
    named.unwrap_or_else(|| tabwire_providers::find_browser(&Default::default()).unwrap().display().to_string())
}

#[test]
fn one_allow_serves_every_agent_and_a_cancel_is_not_asked_again() {
    let ((user, home), site) = (newcomer(), Site::start());
    let (_, refusal) = result(&mut user.tabwire(&["open", "about:blank", "--auto-connect"]));
    assert!(refusal["error"]["hint"].as_str().unwrap().contains("chrome://inspect"), "{refusal}");
    let desk = Desk::new(&user, &home, &site.page("/theirs", "<title>Theirs</title>"));
    site.page("/pop", "<title>Pop</title>");
    let open =
        json!({"action": "open", "url": site.page("/", "<title>Ours</title><a href=/pop target=_blank>Pop</a>")});
    let start = json!({"action": "start", "timeoutMs": 80_000});
    let message = |reply: Value| reply["error"]["message"].as_str().unwrap_or_default().to_owned();
    let mut first = user.talk(&["run", "--auto-connect", "--consented-sites", "127.0.0.1"]);
    let mut second = user.talk(&["run", "--auto-connect"]);

    // Both wait on one question, which one Escape answers.
    for agent in [&mut first, &mut second] {
        assert!(message(agent.ask(json!({"action": "start", "timeoutMs": 6000}))).contains("Allow"));
    }
    let waiting = json!({"action": "open", "url": "about:blank", "timeoutMs": 80_000});
    assert!(message(desk.answering(false, &mut first, waiting)).contains("declined"));
    assert!(message(second.ask(open.clone())).contains("declined"));

    assert_eq!(desk.answering(true, &mut first, start.clone())["ok"], true);
    for agent in [&mut first, &mut second] {
        assert_eq!(agent.ask(open.clone())["title"], "Ours");
    }
    let click = json!({"action": "click", "selector": "text=Pop"});
    assert!(first.ask(click.clone())["newTabs"].is_array());
    assert_eq!(second.ask(click)["error"]["code"], "site_needs_consent");
    let tabs = second.ask(json!({"action": "tabs"}))["tabs"].take();
    assert_eq!(tabs.as_array().unwrap().iter().map(|tab| &tab["title"]).collect::<Vec<_>>(), ["Ours", "Theirs"]);
    assert_eq!(second.ask(json!({"action": "tab_close", "tabId": tabs[1]["id"]}))["error"]["code"], "not_permitted");
    assert_eq!(second.ask(json!({"action": "tab_select", "tabId": tabs[0]["id"]}))["ok"], true);
    eventually("the user's tab is in front again", || desk.shows("Theirs"));

    // The approval outlasts its agents, and their tabs do not.
    assert!(first.finish().0.success() && second.finish().0.success());
    let tabs = succeeded(user.tabwire(&["tabs", "--auto-connect", "--session", "third"]).output().unwrap());
    assert!(tabs.contains("Theirs") && !tabs.contains("Ours") && !tabs.contains("Pop"), "{tabs}");
    let mut by_address = user.talk(&["run", "--cdp-url", &format!("http://127.0.0.1:{}", desk.port)]);
    assert_eq!(desk.answering(true, &mut by_address, start)["ok"], true);
}
