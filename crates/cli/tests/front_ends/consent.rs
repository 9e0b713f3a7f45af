//! How each front end asks the user for consent before cookies are imported.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::{
    http_server::{HttpServer, response, result},
    mcp,
    support::{SEARCH_PAGE, User, succeeded},
};

const QUESTION: &str = "Let tabwire copy the cookies of 127.0.0.1";

fn user_with_cookie_file() -> User {
    let user = User::new();
    fs::write(user.path("cookies.txt"), "127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tada\n").unwrap();
    user
}

fn import() -> Value {
    json!({"action": "cookie_import", "file": "cookies.txt"})
}

#[test]
fn the_official_client_is_asked_and_only_its_yes_imports() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/front_ends/official_elicitation.mjs");
    let site = Site::start();
    let url = site.page("/", SEARCH_PAGE);
    let check = |user: &User, server: &[&str]| {
        let output = user.program("node").args([script, &url]).args(server).output().unwrap();
        let told: Value = serde_json::from_str(&succeeded(output)).unwrap();
        assert_eq!(told["cookies"], json!({"decline": "", "cancel": "", "accept": "login=ada"}), "{server:?}");
        assert_eq!(told["errors"], json!({"decline": "import_needs_user", "cancel": "import_needs_user"}));
        let questions = told["questions"].as_array().unwrap();
        assert!(questions.len() == 3 && questions[0].as_str().unwrap().starts_with(QUESTION), "{questions:?}");
    };
    for words in mcp::OWN_AND_JOINED {
        let user = user_with_cookie_file();
        let file = user.path("cookies.txt");
        check(&user, &[&[file.to_str().unwrap(), env!("CARGO_BIN_EXE_tabwire"), "--structured"], words].concat());
    }
    let mut user = user_with_cookie_file();
    user.variables.push(("TABWIRE_HTTP_TOKEN", "a-token-of-our-own".to_owned()));
    let server = HttpServer::start(&user, &["--allowed-folder", ".", "--output-dir", "../out"]);
    check(&user, &[user.path("cookies.txt").to_str().unwrap(), &format!("http://{}/mcp", server.address)]);
}

#[test]
fn without_a_handshake_the_call_waits_for_its_answer_and_repeats_no_step() {
    let (user, site) = (user_with_cookie_file(), Site::start());
    let mut server = user.talk(&["mcp", "--structured"]);
    let mut ask = |message, capabilities| server.ask(mcp::without_handshake(message, capabilities))["result"].take();
    let offer = || json!({"elicitation": {"form": {}}});
    ask(mcp::browse(1, json!({"action": "open", "url": site.page("/", SEARCH_PAGE)})), offer());
    for no_form in [json!({}), json!({"elicitation": {"url": {}}})] {
        assert!(mcp::text(&ask(mcp::browse(2, import()), no_form)).starts_with("error import_needs_user"));
    }

    let count = json!({"action": "evaluate", "script": "[window.n = (window.n ?? 0) + 1, document.cookie]"});
    let mut call = mcp::browse(3, json!({"action": "batch", "actions": [count, import(), count]}));
    let asked = ask(call.clone(), offer());
    assert_eq!(asked["resultType"], "input_required", "{asked}");
    let request = &asked["inputRequests"]["consent"];
    assert!(request["method"] == "elicitation/create" && request.to_string().contains(QUESTION), "{request}");
    call["id"] = 4.into();
    call["params"]["requestState"] = asked["requestState"].clone();
    call["params"]["inputResponses"] = json!({"consent": {"action": "accept", "content": {}}});
    assert_eq!(ask(call.clone(), offer())["structuredContent"]["results"][2]["value"], json!([2, "login=ada"]));
    call["id"] = 5.into();
    assert!(mcp::text(&ask(call, offer())).contains("no call is waiting"));
}

#[test]
fn a_server_that_others_reach_does_not_ask_them() {
    let user = user_with_cookie_file();
    let send = |hosts: &[&str]| {
        let server = HttpServer::start(&user, &[&["--allowed-folder", ".", "--output-dir", "../out"], hosts].concat());
        let action = json!({"action": "cookie_import", "file": user.path("cookies.txt"), "handle": server.session().0});
        (server.post(action, &[]), server)
    };
    let (asked, _server) = send(&[]);
    assert!(response(asked).1.contains("input_required"));
    let (refused, _server) = send(&["--http-hosts", "browser.test"]);
    assert_eq!(result(refused)["error"]["code"], "import_needs_user");
}

/// `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_and_a_pipe_is_not() {
    use std::{
        io::{BufRead, BufReader, Read, Write},
        process::Stdio,
    };

    let user = user_with_cookie_file();
    fs::write(user.path("import.jsonl"), import().to_string()).unwrap();
    let answer = |words: &str, answer: &str| {
        let mut command = user.program("script");
        command.env("PROGRAM", env!("CARGO_BIN_EXE_tabwire")).env("SHELL", "/bin/sh");
        command.args(["-qec", &format!("\"$PROGRAM\" {words}"), "/dev/null"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut keys, mut screen) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (mut prompt, mut rest) = (Vec::new(), String::new());
        screen.read_until(b']', &mut prompt).unwrap();
        let prompt = String::from_utf8(prompt).unwrap();
        assert!(prompt.starts_with(QUESTION) && prompt.ends_with("[y/N]"), "{prompt}");
        writeln!(keys, "{answer}").unwrap();
        screen.read_to_string(&mut rest).unwrap();
        (child.wait().unwrap().code(), rest.contains(r#""imported":1"#))
    };
    assert!(user.failure(&["cookie-import", "--file", "cookies.txt"], 7).starts_with("error import_needs_user"));
    assert_eq!(user.talk(&["run"]).ask(import())["error"]["code"], "import_needs_user");
    assert_eq!(answer("cookie-import --file cookies.txt --json", ""), (Some(7), false));
    assert_eq!(answer("cookie-import --file cookies.txt --json", "Yes"), (Some(0), true));
    assert_eq!(answer("run --session default < import.jsonl", "n"), (Some(0), false));
    assert_eq!(answer("run < import.jsonl", "y"), (Some(0), true));
}
