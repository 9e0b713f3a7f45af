//! The guards as a user sets them, and the secrets of the program's own environment.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::{Models, Response, Site};
use tabwire_tools::Kind;

use crate::support::{User, eventually, succeeded};

/// Each kind of secret, with the text that replaces it. All contain the word "Zebra", so finding that word in any
/// output means a leak.
const PLANTED: [(&str, &str); 4] = [
    ("env/Zebra+4711 key", "[SHOP_API_KEY]"),
    ("named \"Zebra\" 4711", "${PIN}"),
    ("cookie-Zebra-4711", "[cookie]"),
    ("ghp_0123456789Zebra0123456789", "[credential]"),
];

/// A page that has the secrets wherever a result may look.
fn leaky_page() -> String {
    let secrets = json!(PLANTED.map(|(secret, _)| secret).join(" | "));
    format!(
        r#"<!doctype html><body><script>const all = {secrets}, query = '?' + new URLSearchParams({{all}});
        const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
        document.title = all; history.replaceState(0, '', query); console.error(all); console.log({{all}});
        fetch('/data' + query, {{method: 'POST', body: all, headers: {{'X-Echo': all}}}});
        add('p', {{textContent: 'Code: ' + all}});
        add('a', {{textContent: all, href: '/file' + query}});
        add('button', {{textContent: all, onclick() {{ add('p', {{textContent: all}}); alert(all); confirm(all) }}}});
        add('input', {{id: 'text', value: all, oninput() {{ this.value = all }}}});
        add('input', {{id: 'box', type: 'checkbox', title: all}});
        add('input', {{id: 'file', type: 'file', title: all}});
        add('select').add(new Option(all));</script>"#
    )
}

/// Arguments with which an action does its work on that page.
fn sound_arguments(action: &str, url: &str) -> Value {
    match action {
        "open" | "tab_new" | "start" => json!({"url": url}),
        "snapshot" => json!({"urls": true}),
        "find" => json!({"role": "link"}),
        "ask" => json!({"fields": {"code": {"type": "text", "instructions": "the code"}}}),
        "click" | "hover" | "scroll" => json!({"selector": "button"}),
        "fill" | "type" => json!({"selector": "#text", "value": "a"}),
        "select" => json!({"selector": "select", "values": ["none"], "timeoutMs": 1000}),
        "check" => json!({"selector": "#box"}),
        "fill_form" => json!({"fields": [{"selector": "#text", "value": "a"}]}),
        "press" => json!({"key": "Tab"}),
        "drag" => json!({"selector": "#box", "deltaX": 5}),
        "upload" => json!({"selector": "#file", "paths": ["cookies.txt"]}),
        "download" => json!({"selector": "a"}),
        "batch" => json!({"actions": [{"action": "read"}, {"action": "evaluate", "script": "throw Error(all)"}]}),
        "wait" => json!({"text": "never", "timeoutMs": 1000}),
        "dialog" => json!({"accept": true}),
        "evaluate" => json!({"script": "({[all]: [document.cookie, location.href, JSON.stringify(all)]})"}),
        "tab_select" => json!({"tabId": "t1"}),
        "ai_extract" => json!({"instruction": "the code", "schema": {"type": "object"}}),
        "ai_act" | "ai_observe" | "ai_analyze_screenshot" => json!({"instruction": "look"}),
        "cookie_import" => json!({"file": "cookies.txt", "domains": ["127.0.0.1"]}),
        "har_stop" | "state_save" => json!({"path": format!("{action}.json")}),
        _ => json!({}),
    }
}

#[test]
fn a_planted_secret_is_in_no_result_log_or_error_of_any_action() {
    let (mut user, site, models) = (User::new(), Site::start(), Models::start());
    let [key, named, cookie, _] = PLANTED.map(|(secret, _)| secret.to_owned());
    let url = site.page("/", leaky_page());
    let disposition = format!("attachment; filename={cookie}.txt");
    site.route("/file", move |_| Response::ok("text/plain", "a").header("Content-Disposition", &disposition));
    fs::write(user.path("cookies.txt"), format!("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{cookie}\n")).unwrap();
    // A model may repeat a secret too, here in replies that are mostly unusable.
    (0..12).for_each(|_| models.say(json!({"code": cookie})));
    let home = user.home.display().to_string();
    user.variables = vec![
        ("SHOP_API_KEY", key),
        ("PIN", named),
        ("OPENAI_API_KEY", Models::KEY.to_owned()),
        ("HOME", home.clone()),
        ("USERPROFILE", home.clone()),
        ("XDG_CONFIG_HOME", home),
    ];

    let with = |action: &str, mut arguments: Value| {
        arguments["action"] = action.into();
        arguments
    };
    let sound = |action: &str| with(action, sound_arguments(action, &url));
    let mut calls = vec![sound("cookie_import"), sound("open")];
    for action in tabwire_tools::actions() {
        calls.push(sound(action.name));
        if action.name == "click" {
            calls.extend(["snapshot", "tabs", "dialog"].map(sound));
        }
        // An error may quote an argument. The bracket keeps it from being a selector or an address.
        let all = PLANTED.map(|(secret, _)| secret).join(" ");
        let quoted = action.arguments().find(|argument| argument.kind == Kind::Text).map(|argument| argument.name);
        for name in quoted.filter(|_| !action.name.starts_with("ai_")).into_iter().chain([PLANTED[0].0]) {
            let mut call = sound(action.name);
            call[name] = format!("[{all}").into();
            calls.push(call);
        }
        if ["back", "tab_close", "close"].contains(&action.name) {
            calls.push(sound("open"));
        }
    }
    let script: String = calls.iter().map(|call| format!("{call}\n")).collect();
    fs::write(user.path("script.jsonl"), script).unwrap();
    let flags = ["--secret", "PIN=127.0.0.1", "--allow-cookie-import", "--lexical-only", "--chat-model", "openai:m"];
    let mut run = user.tabwire(&[&["run", "script.jsonl", "--chat-url", &models.url()], &flags[..]].concat());
    let output = run.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    let results = succeeded(output);

    assert_eq!(results.lines().count(), calls.len());
    let mut leaks = Vec::new();
    for (call, result) in calls.iter().zip(results.lines()) {
        let mut result: Value = serde_json::from_str(result).unwrap();
        if call["action"] == "screenshot" {
            result["data"].take();
        }
        leaks.extend(result.to_string().contains("Zebra").then(|| format!("{call} gave {result}")));
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    for action in ["open", "snapshot", "read", "find", "click", "select", "evaluate", "console", "tabs", "requests"] {
        let (_, result) = calls.iter().zip(results.lines()).find(|(call, _)| **call == sound(action)).unwrap();
        assert!(result.contains(PLANTED[0].1), "{action} shows nothing of the page: {result}");
    }
    assert!(PLANTED.iter().all(|(_, mask)| results.contains(mask)));
    let prompts = json!(models.bodies()).to_string();
    assert!(prompts.contains(PLANTED[0].1) && !prompts.contains("Zebra+") && !log.contains("Zebra"), "{log}");
}

#[test]
fn a_key_is_never_typed_and_no_text_or_log_of_a_session_has_it() {
    let (mut user, site) = (User::new(), Site::start());
    let [key, _, _, token] = PLANTED.map(|(secret, _)| secret);
    user.variables = vec![("SHOP_API_KEY", key.to_owned())];
    let page = site.page("/", format!("<input><p>{key}<script>console.error('{token}')</script>"));
    let mut shown = user.text(&["open", &page]);
    assert!(shown.contains("[SHOP_API_KEY]") && shown.contains("[credential]"), "{shown}");
    for (action, text) in [("fill", key), ("type", token), ("fill", &format!("Hello, {token}."))] {
        let message = user.failure(&[action, "input", text], 7);
        assert!(message.contains("secret_refused"), "{message}");
        shown += &message;
    }
    assert_eq!(user.json(&["evaluate", "document.querySelector('input').value"])["value"], "");
    shown += &fs::read_to_string(user.socket().with_extension("log")).unwrap();
    assert!(!shown.contains("Zebra"), "{shown}");
}

#[test]
fn settings_reach_the_guards() {
    let user = User::new();
    fs::write(user.path("tabwire.toml"), "restrictEvaluate = true\nblockedUrls = ['*://localhost:*/admin/*']").unwrap();
    for (flags, action, code) in [
        (&["--allow", "read"][..], json!({"action": "click", "selector": "a"}), "not_permitted"),
        (&["--private-network", "deny"], json!({"action": "open", "url": "localhost:1"}), "url_refused"),
        (&[], json!({"action": "open", "url": "localhost:1/admin/"}), "domain_blocked"),
        (&[], json!({"action": "evaluate", "script": "localStorage"}), "evaluate_refused"),
    ] {
        assert_eq!(user.talk(&[&["run"], flags].concat()).ask(action)["error"]["code"], code);
    }
}

#[test]
fn no_call_reads_or_replaces_our_own_settings() {
    let (user, site) = (User::new(), Site::start());
    let planted = site.route("/planted", |_| {
        Response::new(200).header("Content-Disposition", "attachment; filename=tabwire.toml").body("allow = 'exec'")
    });
    fs::write(user.home.join("config.toml"), "[steel]\nkey = 'settings-key-4711'").unwrap();
    let page = site.page("/", "<p>settings-key-4711 <input type=file> <input id=text> <iframe src=/planted></iframe>");
    let opened = user.json(&["--allowed-folder", user.home.to_str().unwrap(), "open", &page]);
    assert!(opened["changes"].as_str().unwrap().contains("[steel.key]"), "{opened}");
    user.failure(&["fill", "#text", "settings-key-4711"], 7);
    eventually("the frame's download", || {
        user.json(&["wait", "#text"])["ok"] == true && user.path("downloads/tabwire-2.toml").exists()
    });

    assert!(
        user.json(&["download", "--url", &planted])["path"].as_str().unwrap().ends_with("/downloads/tabwire-3.toml")
    );
    let own = user.home.join("config.toml");
    for path in ["tabwire.toml", own.to_str().unwrap()] {
        assert!(
            user.failure(&["download", "--url", &planted, "--path", path, "--overwrite"], 7).contains("path_refused")
        );
    }
    assert!(user.failure(&["upload", "input[type=file]", own.to_str().unwrap()], 7).contains("path_refused"));
}

#[test]
fn a_guard_flag_does_not_lapse_with_its_process() {
    let user = User::new();
    user.text(&["--allow", "write", "--idle-timeout", "0.2", "open", "about:blank"]);
    eventually("the process to idle out", || !user.socket().exists());
    assert!(user.failure(&["evaluate", "1"], 3).contains("ran with --allow"));
    user.text(&["close"]);
    assert_eq!(user.text(&["evaluate", "1"]), "1\n");
}

#[test]
fn a_back_end_that_failed_is_not_forgotten_with_its_process() {
    let user = User::new();
    user.failure(&["start", "--browser-path", crate::support::NOT_A_BROWSER, "--allowed-domains", "example.test"], 3);
    assert!(user.failure(&["open", "about:blank"], 3).contains("session_lost"));
    user.text(&["close"]);
    user.text(&["open", "about:blank"]);
}
