//! Browsers that are hard to launch, and folders of the user's own. Scripts stand in for a policy and for a snap.

#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;
use tabwire_testkit::{Response, Site};

use crate::{
    everyday::chromium,
    newcomer::{names_in, newcomer, read, write},
    support::User,
};

fn script(user: &User, text: &str) -> String {
    let file = user.path("browser");
    write(&file, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o700)).unwrap();
    file.display().to_string()
}

#[test]
fn each_known_failure_comes_with_its_remedy() {
    for (said, then, remedy) in [
        ("DevTools remote debugging is disallowed by the system admin.", "cat <&3", "administrator"),
        ("No usable sandbox!", "exit 1", "AppArmor"),
    ] {
        let user = User::new();
        let browser = script(&user, &format!("echo '{said}' >&2; {then}"));
        for profile in [&[][..], &["--profile", "kept"]] {
            let told = user.failure(&[&["start", "--browser-path", &browser], profile].concat(), 3);
            assert!(told.contains(said) && told.contains(remedy), "{told}");
        }
    }
}

#[test]
fn a_snap_gets_folders_that_it_can_reach_and_files_by_their_content() {
    let ((user, home), site) = (newcomer(), Site::start());
    let browser =
        script(&user, &format!("# as /snap/bin/chromium\necho \"$@\" > \"$0.args\"; exec '{}' \"$@\"", chromium()));
    user.text(&["open", &site.page("/", "<input type=file>"), "--browser-path", &browser, "--profile", "kept"]);
    let shared = home.join("snap/chromium/common/tabwire");
    assert!(read(&user.path("browser.args")).contains(&format!("--user-data-dir={}/", shared.display())));
    assert_eq!(names_in(&shared.join("profiles")).len(), 1);
    write(&user.path("note.txt"), "hello");
    user.text(&["upload", "input", "note.txt"]);
    fs::remove_file(user.path("note.txt")).unwrap();
    assert_eq!(user.json(&["evaluate", "document.querySelector('input').files[0].text()"])["value"], "hello");
}

#[test]
fn a_folder_of_ones_own_keeps_its_logins_and_is_launched_as_its_owner_would() {
    let (user, site) = (newcomer().0, Site::start());
    let url = site.route("/", |_| Response::html("<p>In").header("Set-Cookie", "login=ada; Max-Age=999"));
    let browser = script(
        &user,
        &format!(
            "echo \"$@\" > \"$0.args\"; exec '{}' --disable-background-networking --password-store=basic \"$@\"",
            chromium()
        ),
    );
    write(&user.path("mine/Default/Sessions/kept"), "");
    for _ in 0..2 {
        user.text(&["open", &url, "--user-data-dir", "mine", "--browser-path", &browser]);
        assert!(user.failure(&["screenshot", "mine/x.png", "--user-data-dir", "mine"], 7).contains("path_refused"));
        user.text(&["close"]);
    }
    assert_eq!(
        site.requests().iter().rfind(|request| request.path == "/").unwrap().header("cookie"),
        Some("login=ada")
    );
    let args = read(&user.path("browser.args"));
    assert!(!args.contains("--disable-background-networking") && !args.contains("--password-store"), "{args}");
    assert!(user.path("mine/Default/Sessions").exists());
}

#[test]
fn a_profile_keeps_the_private_network_out_by_being_unshared() {
    let (user, site) = (User::new(), Site::start());
    let mut agent = user.talk(&["run", "--profile", "kept", "--private-network", "deny"]);
    let page = format!("data:text/html,<img src='{}'>", site.cross_url("/inside"));
    assert_eq!(agent.ask(json!({"action": "open", "url": page}))["ok"], true);
    assert_eq!(agent.ask(json!({"action": "open", "url": site.cross_url("/")}))["error"]["code"], "url_refused");
    assert!(site.requests().is_empty());
    assert!(user.failure(&["start", "--profile", "kept"], 3).contains("profile_in_use"));
}
