//! `tabwire sessions`.

use std::process::Stdio;

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::{
    newcomer::{names_in, write},
    processes::{Signal, is_running, signal},
    support::{SEARCH_PAGE, User, eventually},
};

#[test]
fn each_running_session_is_listed_with_what_it_is_doing() {
    let (user, site) = (User::new(), Site::start());
    assert_eq!(user.json(&["sessions"]), json!({"ok": true, "sessions": []}));
    assert_eq!(names_in(&user.home), [""; 0]);

    let (url, gate) = (site.page("/slow", SEARCH_PAGE), site.gate("/slow"));
    user.text(&["start"]);
    user.text(&["start", "--session", "kept"]);
    let expires_at = user.json(&["session", "retain", "--session", "kept"])["expiresAt"].take();
    let mut loading = user.tabwire(&["open", &url, "--session", "a.busy"]).stdout(Stdio::null()).spawn().unwrap();
    gate.wait_for_request();
    write(&user.path("tabwire.toml"), "broken");
    let mut listed = user.json(&["sessions"])["sessions"].take();
    let text = user.text(&["sessions"]);
    gate.open();
    assert!(loading.wait().unwrap().success());

    assert!(listed[1].as_object_mut().unwrap().shift_remove("idleSeconds").unwrap().is_u64());
    let pid = |name| user.background_pid_of(name);
    let expected = json!([
        {"name": "a.busy", "state": "busy", "pid": pid("a.busy")},
        {"name": "default", "state": "idle", "pid": pid("default")},
        {"name": "kept", "state": "retained", "pid": pid("kept"), "expiresAt": expires_at},
    ]);
    assert_eq!(listed, expected);
    assert!(text.starts_with(&format!("a.busy   busy, process {}\ndefault  idle for ", pid("a.busy"))), "{text}");

    user.text(&["close", "--session", "kept"]);
    signal(pid("default"), Signal::KILL);
    eventually("the process is gone", || !is_running(pid("default")));
    let names = || -> Vec<Value> {
        user.json(&["sessions"])["sessions"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect()
    };
    // The browser may hold the dead process's socket for a moment.
    eventually("only one is left", || names() == ["a.busy"]);
}
