//! Persistent profiles, shared among processes.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Barrier},
    thread,
};

use serde_json::{Value, json};
use tabwire_testkit::{Response, Site};

use crate::{
    processes::{Signal, is_running, signal},
    support::{Conversation, User, eventually},
};

/// `/in` signs in with a session cookie, and the title of `/me` is the cookies that the server got.
fn site() -> Site {
    let site = Site::start();
    site.route("/in", |_| Response::html("<title>in</title>").header("Set-Cookie", "login=42; HttpOnly"));
    site.route("/me", |request| {
        let cookies = request.header("cookie").unwrap_or("nobody");
        Response::html(format!("<title>{cookies}</title><a href=/file download>File</a>"))
    });
    site.file("/file", "text/csv", "a,b");
    site
}

fn client(user: &User) -> Conversation {
    user.talk(&["run", "--profile", "work"])
}

#[track_caller]
fn ok(client: &mut Conversation, action: Value) -> Value {
    let result = client.ask(action);
    assert_eq!(result["ok"], true, "{result}");
    result
}

#[track_caller]
fn title_of(client: &mut Conversation, url: &str) -> Value {
    ok(client, json!({"action": "open", "url": url}));
    ok(client, json!({"action": "evaluate", "script": "document.title"}))["value"].take()
}

#[track_caller]
fn browser_of(client: &mut Conversation) -> u64 {
    ok(client, json!({"action": "start"}))["browserPid"].as_u64().unwrap()
}

fn folder(user: &User) -> PathBuf {
    user.home.join("saved-profiles/work")
}

fn host_of(user: &User) -> u64 {
    let log = fs::read_to_string(folder(user).join("host.log")).unwrap();
    log.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_login_survives_a_restart() {
    let (user, site) = (User::with_home(&"a home too deep for a socket;".repeat(4)), site());
    user.text(&["open", &site.url("/in"), "--profile", "work"]);
    let (browser, host) = (user.json(&["status"])["browserPid"].as_u64().unwrap(), host_of(&user));
    user.text(&["close"]);
    assert!(!is_running(browser) && user.profiles().is_empty());
    eventually("the host exits", || !is_running(host));

    assert_eq!(title_of(&mut client(&user), &site.url("/me")), "login=42");
    assert_eq!(title_of(&mut user.talk(&["run"]), &site.url("/me")), "nobody");
}

#[test]
fn processes_share_the_browser_and_its_cookies_but_not_their_tabs() {
    let (user, site) = (User::new(), site());
    let (mut one, mut two) = (client(&user), client(&user));
    for client in [&mut one, &mut two] {
        client.send(&json!({"action": "start"}));
    }
    let browser = one.receive()["browserPid"].as_u64().unwrap();
    assert_eq!(two.receive()["browserPid"], browser);
    crate::support::assert_private(&folder(&user).join("host.sock"));

    title_of(&mut one, &site.url("/in"));
    assert_eq!(title_of(&mut two, &site.url("/me")), "login=42");
    for (client, path) in [(&mut one, "/in"), (&mut two, "/me")] {
        let tabs = ok(client, json!({"action": "tabs"}))["tabs"].take();
        assert_eq!(tabs.as_array().unwrap().iter().map(|tab| &tab["url"]).collect::<Vec<_>>(), [&site.url(path)]);
    }

    let other = format!("--browser-path={}", crate::support::NOT_A_BROWSER);
    for (setting, says) in [("--headed", "headless true, not false"), (&other, "browserPath ")] {
        let refused = user.talk(&["run", "--profile", "work", setting]).ask(json!({"action": "start"}));
        assert_eq!(refused["error"]["code"], "profile_in_use", "{refused}");
        assert!(refused["error"]["message"].as_str().unwrap().contains(says), "{refused}");
    }

    assert!(one.finish().0.success() && is_running(browser));
    ok(&mut two, json!({"action": "download", "selector": "a", "path": "saved.csv"}));
    assert_eq!(fs::read_to_string(user.path("saved.csv")).unwrap(), "a,b");

    // A client connects while the last one is leaving. It may get either the closing browser or a new one.
    let mut three = client(&user);
    ok(&mut three, json!({"action": "status"}));
    two.send(&json!({"action": "close"}));
    assert_eq!(title_of(&mut three, &site.url("/me")), "login=42");
    assert_eq!(two.receive()["ok"], true);
    let last = browser_of(&mut three);
    assert!(three.finish().0.success());
    assert!(!is_running(browser) && !is_running(last) && !folder(&user).join("host.sock").exists());
}

#[test]
fn sigkill_of_the_host_the_browser_or_a_client_leaves_no_orphan_and_keeps_the_login() {
    let (user, site) = (User::new(), site());
    let mut survivor = client(&user);
    title_of(&mut survivor, &site.url("/in"));
    for victim in ["host", "browser"] {
        let (browser, host) = (browser_of(&mut survivor), host_of(&user));
        signal(if victim == "host" { host } else { browser }, Signal::KILL);
        let lost = survivor.ask(json!({"action": "evaluate", "script": "new Promise(() => {})"}));
        assert_eq!(lost["error"]["code"], "session_lost", "{victim}: {lost}");
        assert_eq!(title_of(&mut survivor, &site.url("/me")), "login=42", "{victim}");
        eventually("the old processes exit", || !is_running(browser) && !is_running(host));
    }

    let (browser, host) = (browser_of(&mut survivor), host_of(&user));
    survivor.child.kill().unwrap();
    survivor.exit();
    eventually("the browser and its host exit", || !is_running(browser) && !is_running(host));
    assert_eq!(user.profiles(), Vec::<PathBuf>::new());
}

#[test]
fn a_profile_is_a_name_that_no_project_can_choose() {
    let user = User::new();
    assert!(user.failure(&["start", "--profile", "../work"], 2).contains("is not a profile name"));
    fs::write(user.path("tabwire.toml"), "profile = 'work'").unwrap();
    assert!(user.failure(&["start"], 2).contains("profile"));
    assert!(!user.home.join("saved-profiles").exists());
}

#[test]
fn a_client_leaves_the_download_of_another_alone() {
    let (user, site) = (User::new(), site());
    let (mut first, mut second) = (client(&user), client(&user));
    let [begun, resumed] = [(); 2].map(|()| Arc::new(Barrier::new(2)));
    let pauses = [begun.clone(), resumed.clone()];
    site.route("/slow", move |_| {
        let pauses = pauses.clone();
        Response::new(200).header("Content-Disposition", "attachment; filename=slow.bin").stream(move |body| {
            body.write_all(&[0; 4096])?;
            pauses.iter().for_each(|pause| _ = pause.wait());
            body.write_all(&[0; 4096])
        })
    });
    title_of(&mut second, &site.url("/me"));
    title_of(&mut first, &site.page("/files", "<a href=/slow>Slow</a>"));
    let saved = thread::scope(|scope| {
        let saved = scope.spawn(|| ok(&mut first, json!({"action": "download", "selector": "text=Slow"})));
        begun.wait();
        (0..3).for_each(|_| _ = title_of(&mut second, &site.url("/me")));
        resumed.wait();
        saved.join().unwrap()
    });
    assert_eq!(fs::metadata(saved["path"].as_str().unwrap()).unwrap().len(), 8192);
}
