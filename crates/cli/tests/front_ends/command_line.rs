use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::{DebuggableBrowser, Site, refused_url};

use crate::support::eventually;
use crate::support::{SEARCH_PAGE, User, ref_of, succeeded};

#[test]
fn commands_share_one_page_and_its_refs() {
    let (user, site) = (User::new(), Site::start());
    let page = user.text(&["open", &site.page("/", SEARCH_PAGE)]);
    user.text(&["fill", ref_of(&page, "Search books"), "two words"]);
    assert!(user.text(&["click", ref_of(&page, "\"Go\"")]).contains("Results for two words"));

    let steps = r##"[{"action":"fill","selector":"#q","value":"more"},{"action":"press","key":"Enter"},
                     {"action":"evaluate","script":"q.value.length"}]"##;
    let batch = user.text(&["batch", steps]);
    assert!(batch.starts_with("ok: 3 of 3 steps ran\nstep 3: 4\n") && batch.contains("Results for more"), "{batch}");
    assert_eq!(user.json(&["tab-new"])["tabs"].as_array().unwrap().len(), 2);
    assert_eq!(user.json(&["tab_select", "t1"])["tabs"][0]["selected"], true);
    let cut = user.text(&["evaluate", "'a'.repeat(20001)"]);
    assert!(cut.ends_with("</untrusted>\ncut: the value has 20001 characters; return less or raise maxChars\n"));
}

#[test]
fn the_exit_status_tells_the_kind_of_failure() {
    let (user, site) = (User::new(), Site::start());
    let url = site.page("/", SEARCH_PAGE);
    let old = user.text(&["open", &url]);
    assert!(user.failure(&["open", &refused_url()], 3).starts_with("error navigation_failed"));
    user.text(&["open", &url]);
    fs::write(user.path("taken.png"), "mine").unwrap();
    for (words, status, code) in [
        (&["click"][..], 2, "invalid_arguments"),
        (&["click", ref_of(&old, "\"Go\"")], 4, "stale_ref"),
        (&["wait", "--text", "never", "--timeout-ms", "200"], 5, "timeout"),
        (&["screenshot", "taken.png"], 6, "file_exists"),
        (&["screenshot", "../outside.png"], 7, "path_refused"),
    ] {
        let message = user.failure(words, status);
        assert!(message.starts_with(&format!("error {code}")) && message.contains("\nhint: "), "{message}");
    }
    let output = user.tabwire(&["click", "--nonsense", "--json"]).output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &result["error"]["code"]), (Some(2), &json!("invalid_arguments")));
}

#[test]
fn files_go_to_each_callers_directory() {
    let user = User::new();
    let first = user.json(&["screenshot"])["path"].take();
    let second = user.text(&["screenshot"]);
    let (first, second) = (first.as_str().unwrap(), second.split(" saved to ").nth(1).unwrap().trim_end());
    assert_ne!(first, second);
    for path in [first, second] {
        assert!(path.starts_with(user.path("").to_str().unwrap()) && fs::read(path).unwrap().starts_with(b"\x89PNG"));
    }
    let elsewhere = tempfile::tempdir().unwrap();
    succeeded(user.tabwire(&["screenshot", "here.png"]).current_dir(elsewhere.path()).output().unwrap());
    assert!(elsewhere.path().join("here.png").is_file());
}

#[test]
fn launch_flags_are_remembered_and_never_ignored() {
    let user = User::new();
    fs::write(user.home.join("config.toml"), "viewport = '500x400'").unwrap();
    user.text(&["--viewport", "640x480", "start", "--output-dir", "out"]);
    assert_eq!(user.text(&["evaluate", "innerWidth"]), "640\n");
    assert_eq!(user.text(&["evaluate", "innerWidth", "--viewport=640x480", "--headless"]), "640\n");
    assert!(user.text(&["screenshot"]).contains(user.path("out").to_str().unwrap()));
    let refusal = user.failure(&["evaluate", "innerWidth", "--viewport", "800x600"], 2);
    assert!(refusal.contains(r#"viewport "640x480", not "800x600""#) && refusal.contains("tabwire close"), "{refusal}");
    assert_eq!(user.text(&["--session", "other", "evaluate", "innerWidth"]), "500\n");
}

#[test]
fn all_three_front_ends_read_the_same_settings() {
    let (user, site) = (User::new(), Site::start());
    fs::write(user.path("tabwire.toml"), "\u{feff}blockedDomains = ['localhost']\r\n").unwrap();
    let url = site.cross_url("/");
    let open = json!({"action": "open", "url": url});
    assert!(user.failure(&["open", &url], 7).starts_with("error domain_blocked"));
    assert_eq!(user.talk(&["run"]).ask(open.clone())["error"]["code"], "domain_blocked");
    let mut server = crate::mcp::handshake(&user, &["mcp", "--structured"]);
    assert_eq!(crate::mcp::structured(&mut server, open)["error"]["code"], "domain_blocked");
    assert!(site.requests().is_empty());

    fs::write(user.path("tabwire.toml"), "browserPath = './mine'").unwrap();
    for front_end in ["mcp", "run", "snapshot"] {
        assert!(user.failure(&[front_end], 2).contains("tabwire.toml: browserPath: a project's file cannot set it"));
    }
    assert_eq!(user.json(&["close"])["ok"], true);
}

#[test]
fn start_attaches_to_what_the_user_typed_without_more_consent() {
    let (mut user, site, mut browser) = (User::new(), Site::start(), DebuggableBrowser::start());
    let address = browser.http_url();
    user.variables.push(("TABWIRE_ENDPOINTS", json!({"desk": {"url": address}}).to_string()));
    for flag in [["--cdp-url", &address], ["--endpoint", "desk"]] {
        user.text(&["start", flag[0], flag[1], &site.page("/", SEARCH_PAGE)]);
        assert_eq!(user.json(&["evaluate", "document.title"])["value"], "Library");
        assert!(user.profiles().is_empty());
        user.text(&["close"]);
    }
    assert!(browser.is_running());
}

#[test]
fn a_script_file_runs_in_the_session() {
    let (user, site) = (User::new(), Site::start());
    user.text(&["open", &site.page("/", SEARCH_PAGE)]);
    let job = "\u{feff}for (const word of ['a', 'b']) await browse({action: 'fill', selector: '#q', value: word, submit: true});\r\n\
        return (await browse({action: 'evaluate', script: 'out.textContent'})).value;";
    std::fs::write(user.path("job.js"), job).unwrap();
    assert_eq!(user.json(&["script", "job.js"])["value"], "Results for b");
    assert!(user.failure(&["script", "absent.js"], 6).contains("absent.js"));
}

#[test]
fn the_smaller_choices_of_timeout_output_and_retention() {
    let user = User::new();
    let mut agent = user.talk(&["run", "--timeout", "3"]);
    eventually("the browser is up", || agent.ask(json!({"action": "start"}))["ok"] == true);
    let late = agent.ask(json!({"action": "evaluate", "script": "new Promise(done => setTimeout(done, 20000))"}));
    assert_eq!(late["error"]["code"], "timeout");
    let shot = agent.ask(json!({"action": "screenshot", "path": "a.png", "show": true, "timeoutMs": 300_000}));
    assert!(user.path("a.png").exists() && shot.to_string().contains("iVBORw0KGgo"));

    user.text(&["start"]);
    user.failure(&["evaluate", "new Promise(done => setTimeout(done, 20000))", "--timeout", "1"], 5);
    assert_eq!(user.json(&["session", "retain"])["state"], "retained");
    assert_eq!(user.tabwire(&["run", "--pretty"]).output().unwrap().status.code(), Some(2));
    assert_eq!(user.text(&["session", "reclaim", "--pretty"]).lines().nth(2), Some(r#"  "state": "active","#));
    assert!(!user.home.join("sessions/default.retained").exists());
}
