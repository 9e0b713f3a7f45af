//! The WebDriver back ends from the command line: their settings, and the processes of a Firefox that we start.

#![cfg(target_os = "linux")]

use std::{fs, path::Path};

use serde_json::json;
use tabwire_testkit::{Site, refused_url};

use crate::{
    processes::{Signal, is_running, signal},
    support::{SEARCH_PAGE, User, eventually},
};

fn firefox_user() -> User {
    let mut user = User::new();
    user.variables.push(("TABWIRE_BACKEND", "firefox".to_owned()));
    user.variables.push(("TABWIRE_FIREFOX_PREFS", json!({"network.dns.disabled": true}).to_string()));
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/geckodriver/bin/geckodriver");
    user.variables.extend(installed.is_file().then(|| ("TABWIRE_GECKODRIVER_PATH", installed.display().to_string())));
    user
}

/// The parent and the process group.
fn kin(pid: u64) -> Option<(u64, u64)> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(1).map(str::parse);
    fields.next()?.ok().zip(fields.next()?.ok())
}

fn group_of(pid: u64) -> Vec<u64> {
    let group = kin(pid).unwrap().1;
    let all = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    all.filter(|other| kin(*other).is_some_and(|(_, theirs)| theirs == group)).collect()
}

/// The addresses that these processes listen on, as the kernel spells them.
fn listening(pids: &[u64]) -> Vec<String> {
    let files = pids.iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten());
    let files: Vec<_> = files.filter_map(|file| fs::read_link(file.path()).ok()).collect();
    let table =
        ["tcp", "tcp6"].map(|kind| fs::read_to_string(format!("/proc/net/{kind}")).unwrap_or_default()).concat();
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let ours = rows.filter(|row| row[3] == "0A" && files.contains(&format!("socket:[{}]", row[9]).into()));
    ours.map(|row| row[1].split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn firefox_is_private_is_replaced_when_killed_and_goes_when_we_are() {
    let (mut user, site) = (firefox_user(), Site::start());
    user.variables.push(("SOME_API_KEY", "not-for-browsers".to_owned()));
    let (mut run, url) = (user.talk(&["run"]), site.page("/", SEARCH_PAGE));
    let started = run.ask(json!({"action": "start", "url": url, "timeoutMs": 80_000}));
    assert!(started["browser"].as_str().is_some_and(|name| name.starts_with("firefox/")), "{started}");
    let browser = started["browserPid"].as_u64().unwrap();
    let first = group_of(browser);
    let environment = fs::read_to_string(format!("/proc/{browser}/environ")).unwrap();
    assert!(environment.contains("PATH=") && !environment.contains("not-for-browsers"));
    // geckodriver, and Firefox for Marionette and for BiDi.
    assert_eq!(listening(&first), ["0100007F"; 3]);

    signal(browser, Signal::KILL);
    eventually("Firefox exits", || !is_running(browser));
    assert_eq!(run.ask(json!({"action": "snapshot"}))["error"]["code"], "session_lost");
    assert_eq!(run.ask(json!({"action": "open", "url": url, "timeoutMs": 80_000}))["title"], "Library");
    assert!(!first.iter().any(|pid| is_running(*pid)));
    assert_eq!(user.profiles().len(), 1);

    let browser = run.ask(json!({"action": "status"}))["browserPid"].as_u64().unwrap();
    let (second, geckodriver) = (group_of(browser), kin(browser).unwrap().0);
    assert!(second.contains(&geckodriver) && second.len() > 3, "{second:?}");
    signal(kin(geckodriver).unwrap().0, Signal::KILL);
    eventually("geckodriver and Firefox exit", || !second.iter().any(|pid| is_running(*pid)));
}

#[test]
fn what_is_missing_or_malformed_is_named_and_no_login_is() {
    let mut user = firefox_user();
    user.variables.push(("GRID_WORD", "open-sesame".to_owned()));
    let closed = refused_url().replace("://", "://ann:${GRID_WORD}@");
    let remote = ["--backend", "webdriver", "--webdriver-url"];
    for (words, code, named) in [
        (&["--geckodriver-path", "no-such-driver"][..], "browser_not_found", "no-such-driver"),
        (&["--geckodriver-path", "false"], "launch_failed", "geckodriver exited with status 1"),
        (&["--firefox-path", "no-such-fox"], "browser_not_found", "no-such-fox"),
        (&["--firefox-path", "true"], "launch_failed", "firefoxPath"),
        (&remote[..2], "invalid_arguments", "webdriverUrl"),
        (&[&remote[..], &["http://${NO_SUCH_HOST}"]].concat(), "invalid_arguments", "NO_SUCH_HOST"),
        (&[&remote[..], &[&closed]].concat(), "attach_failed", "could not be reached"),
    ] {
        let error = user.talk(&[&["run"], words].concat()).ask(json!({"action": "start"}))["error"].take();
        assert_eq!(error["code"], code, "{words:?} gave {error}");
        assert!(error.to_string().contains(named) && !error.to_string().contains("sesame"), "{words:?} gave {error}");
    }
    assert!(user.profiles().is_empty());
}
