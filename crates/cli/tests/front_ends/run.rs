use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::Site;

#[cfg(unix)]
use crate::support::SEARCH_PAGE;
use crate::support::User;
#[cfg(unix)]
use tabwire_testkit::refused_url;

#[track_caller]
fn assert_fails(result: &Value, code: &str) {
    assert_eq!((&result["ok"], &result["error"]["code"]), (&json!(false), &json!(code)), "{result}");
    assert!(["message", "hint"].iter().all(|field| !result["error"][field].as_str().unwrap().is_empty()), "{result}");
}

#[test]
fn each_bad_line_gets_an_error_and_the_next_one_works() {
    let user = User::new();
    let mut runner = user.talk(&["run"]);
    let huge = [vec![b' '; 17 << 20], b"{}\n".to_vec()].concat();
    for (line, code, message) in [
        (&b"open example.com\n"[..], "invalid_arguments", "line 1 is not JSON"),
        (b"{\"action\":\"caf\xe9\"}\n", "invalid_arguments", "line 5 is not UTF-8"),
        (b"[]\n", "invalid_arguments", "an action is a JSON object"),
        (&huge, "limit_exceeded", "line 13 is longer"),
    ] {
        runner.write(line);
        let result = runner.receive();
        assert_fails(&result, code);
        assert!(result["error"]["message"].as_str().unwrap().starts_with(message), "{result}");
        runner.write(b"\n \t\r\n\xef\xbb\xbf{\"action\":\"status\"}\r\n");
        assert_eq!(runner.receive(), json!({"ok": true, "state": "not_started"}));
    }
    let (status, unread) = runner.finish();
    assert!(status.success() && unread.is_empty(), "{status} {unread:?}");
}

#[test]
fn a_file_runs_to_its_last_line_whatever_the_results() {
    let user = User::new();
    fs::write(user.path("script.jsonl"), "nonsense\n{\"action\":\"evaluate\",\"script\":\"6 * 7\"}").unwrap();
    let printed = user.text(&["run", "script.jsonl"]);
    assert_eq!(printed.lines().skip(1).collect::<Vec<_>>(), [r#"{"ok":true,"value":42}"#]);
    assert!(user.failure(&["run", "absent.jsonl"], 6).contains("cannot read absent.jsonl"));
}

#[cfg(unix)]
#[test]
fn the_call_after_each_failure_to_reach_a_page_works() {
    use std::os::unix::fs::symlink;

    let (user, site) = (User::new(), Site::start());
    let (browser, good) = (user.path("chromium"), json!({"action": "open", "url": site.page("/", SEARCH_PAGE)}));
    let mut runner = user.talk(&["run", "--browser-path", "./chromium"]);
    assert_fails(&runner.ask(good.clone()), "browser_not_found");
    symlink("/usr/bin/false", &browser).unwrap();
    assert_fails(&runner.ask(good.clone()), "launch_failed");
    fs::remove_file(&browser).unwrap();
    let real = std::env::var_os("CHROME_PATH").map(Into::into);
    symlink(real.unwrap_or_else(|| tabwire_providers::find_browser(&Default::default()).unwrap()), &browser).unwrap();
    assert_eq!(runner.ask(good.clone())["title"], "Library");

    for (url, code) in [("http://[bad".to_owned(), "invalid_arguments"), (refused_url(), "navigation_failed")] {
        assert_fails(&runner.ask(json!({"action": "open", "url": url})), code);
        assert_eq!(runner.ask(good.clone())["title"], "Library");
    }
}

#[test]
fn a_screenshot_is_data_or_a_file() {
    let user = User::new();
    let mut runner = user.talk(&["run", "--viewport", "320x200"]);
    let inline = runner.ask(json!({"action": "screenshot"}));
    assert_eq!((&inline["width"], &inline["height"]), (&json!(320), &json!(200)), "{inline}");
    assert!(inline["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    let saved = runner.ask(json!({"action": "screenshot", "path": "shots/a.png", "mkdir": "true"}));
    assert_eq!((&saved["path"], saved.get("data")), (&json!(user.path("shots/a.png")), None));
    assert!(fs::read(user.path("shots/a.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn large_values_and_logs_say_that_they_were_cut() {
    let (user, site) = (User::new(), Site::start());
    let page = site.page("/", "<script>for (let n = 1; n <= 50; n++) console.warn('line ' + n)</script>");
    let mut runner = user.talk(&["run"]);
    runner.ask(json!({"action": "open", "url": page}));
    let value = runner.ask(json!({"action": "evaluate", "script": "'é'.repeat(9)", "maxChars": 4}));
    assert_eq!((&value["value"], &value["truncated"], &value["totalChars"]), (&json!("éééé"), &json!(true), &json!(9)));

    let mut console =
        |max_chars: u32| runner.ask(json!({"action": "console", "level": "warning", "maxChars": max_chars}));
    let (whole, cut) = (console(20_000), console(300));
    let (all, newest) = (whole["messages"].as_array().unwrap(), cut["messages"].as_array().unwrap());
    assert!(all.len() >= 50 && whole.get("omitted").is_none(), "{whole}");
    assert!(!newest.is_empty() && newest.len() < all.len(), "{cut}");
    assert_eq!(all[cut["omitted"].as_u64().unwrap() as usize..], newest[..]);
}

#[test]
fn a_recorded_script_replays_with_a_secret_and_bails_at_a_failure() {
    let (user, site) = (User::new(), tabwire_testkit::Site::start());
    let url = site.page("/", "<form method=post action=/in><input type=password name=word aria-label=Word></form>");
    site.page("/in", "Welcome");
    let page = user.text(&["--record", "script.jsonl", "open", &url]);
    user.text(&["fill", crate::support::ref_of(&page, "Word"), "first-word-1", "--submit"]);
    user.text(&["close"]);
    let replay = |flags: &[&str]| {
        let mut command = user.tabwire(&[&["run", "--bail", "script.jsonl"], flags].concat());
        let output = command.env("PASSWORD", "second-word").output().unwrap();
        (output.status.code(), output.stdout.iter().filter(|byte| **byte == b'\n').count())
    };
    assert_eq!(replay(&[]), (Some(7), 2));
    assert_eq!(replay(&["--secret", "PASSWORD=127.0.0.1"]), (Some(0), 3));
    let in_file = "[secrets.PASSWORD]\ndomains = [\"127.0.0.1\"]\nvalue = \"third-word\"\n";
    std::fs::write(user.home.join("config.toml"), in_file).unwrap();
    assert_eq!(replay(&[]), (Some(0), 3));
    let posts = site.requests().into_iter().filter(|request| request.method == "POST");
    assert_eq!(
        posts.map(|post| post.text()).collect::<Vec<_>>(),
        ["word=first-word-1", "word=second-word", "word=third-word"]
    );
}

#[test]
fn a_pipe_answers_a_cut_line_and_takes_actions_of_several_lines() {
    let user = User::new();
    let mut runner = user.talk(&["run"]);
    for cut in ["{\"action\":\"stat\n", "{\"action\":\"status\",\n", "{\n"] {
        runner.write(cut.as_bytes());
        assert_fails(&runner.receive(), "invalid_arguments");
        runner.write(format!("{:#}\n", json!({"action": "status"})).as_bytes());
        assert_eq!(runner.receive()["state"], "not_started");
    }
    assert!(runner.finish().0.success());
}

#[test]
fn an_array_runs_whole_or_not_at_all() {
    let user = User::new();
    let script = format!("\u{feff}{:#}", json!([{"action": "status"}, {"action": "help"}, {"action": "status"}]));
    fs::write(user.path("script"), script.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(user.text(&["run", "script"]).matches("{\"ok\":true").count(), 3);
    fs::write(user.path("script"), script.replacen("},", "}", 1)).unwrap();
    let output = user.tabwire(&["run", "script"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(result["error"]["message"].as_str().unwrap().starts_with("line 5 is not JSON"), "{result}");
}

#[cfg(unix)]
#[test]
fn an_action_that_cannot_be_recorded_leaves_no_part_of_its_line() {
    let user = User::new();
    fs::write(user.path("script"), "{\"action\":\"close\"}\n".repeat(200)).unwrap();
    let limited = "trap '' XFSZ; ulimit -f 2; exec \"$0\" run script --record out.jsonl";
    let output = user.program("sh").args(["-c", limited, env!("CARGO_BIN_EXE_tabwire")]).output().unwrap();
    assert!(crate::support::succeeded(output).contains("not recorded"));
    let recorded = fs::read_to_string(user.path("out.jsonl")).unwrap();
    assert!(recorded.ends_with("}\n") && recorded.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
}
