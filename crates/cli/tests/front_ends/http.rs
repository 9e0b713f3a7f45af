//! `tabwire mcp --http`.

use std::fs;

use serde_json::{Value, json};
use tabwire_testkit::{Response, Site};

#[cfg(unix)]
use crate::processes::{Signal, signal};
use crate::{
    http_server::{HttpServer, response, result},
    mcp,
    processes::is_running,
    support::{SEARCH_PAGE, User, eventually, succeeded},
};

const FORM_PAGE: &str = "<!doctype html><title>Join</title><form method=post action=/join>
<input name=name aria-label=Name oninput='localStorage[this.value] = 1'><button>Join</button></form>";

#[track_caller]
fn lost(server: &HttpServer, handle: &str) -> String {
    let error = server.call(json!({"action": "tabs", "handle": handle}))["error"].take();
    assert_eq!(error["code"], "session_lost", "{error}");
    error["message"].as_str().unwrap().to_owned()
}

#[test]
fn twenty_official_clients_each_finish_a_form_and_see_nothing_of_each_other() {
    let (user, site) = (User::new(), Site::start());
    site.route("/join", |request| {
        let name = request.text().replace("name=", "");
        let page = format!("<title>{name}</title><h1>Welcome, {name}</h1><input type=file aria-label=Photo>");
        Response::html(page).header("Set-Cookie", &format!("{name}=1"))
    });
    let server = HttpServer::start(&user, &[]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/front_ends/official_http_clients.mjs");
    let mut node = user.program("node");
    node.args([script, &format!("http://{}/mcp", server.address), &site.page("/", FORM_PAGE)]);
    let told: Value = serde_json::from_str(&succeeded(node.env("TOKEN", &server.token).output().unwrap())).unwrap();

    assert_eq!(told["tool"]["inputSchema"]["properties"]["handle"], json!({"type": "string"}));
    assert!(!told["tool"]["description"].as_str().unwrap().contains("starts by itself"));
    assert_eq!(told["ownRef"]["ok"], true, "{}", told["ownRef"]);
    let clients = told["clients"].as_array().unwrap();
    assert_eq!(clients.len(), 20);
    for (number, client) in clients.iter().enumerate() {
        let name = format!("client{number}");
        assert!(client["joined"]["changes"].as_str().unwrap().contains(&format!("Welcome, {name}\"")), "{client}");
        let titles: Vec<_> = client["tabs"]["tabs"].as_array().unwrap().iter().map(|tab| &tab["title"]).collect();
        assert_eq!(titles, [&json!(name)]);
        assert_eq!(client["stored"]["value"], json!([format!("{name}=1"), [name]]));
        assert_eq!(client["browserPid"], clients[0]["browserPid"]);
        if number > 0 {
            let refusal = &client["foreignRef"];
            assert!(refusal.to_string().contains("was never given out in this session"), "{refusal}");
        }
    }
    let browser = clients[0]["browserPid"].as_u64().unwrap();
    assert!(!is_running(browser) && user.profiles().is_empty());
    eventually("the empty folders are removed", || fs::read_dir(user.path("")).unwrap().count() == 0);
}

#[test]
fn only_the_holder_of_the_token_gets_in_and_no_web_page() {
    let mut user = User::new();
    let status =
        |server: &HttpServer, headers: &[(&str, &str)]| response(server.post(json!({"action": "help"}), headers)).0;
    let generated = HttpServer::start(&user, &[]);
    assert!(generated.address.starts_with("127.0.0.1:") && generated.token.len() == 48);
    assert_eq!(status(&generated, &[]), 200);
    assert_eq!(status(&generated, &[("Origin", &format!("http://{}", generated.address))]), 403);
    assert_eq!(status(&generated, &[("Host", "browser.test")]), 403);

    user.variables.push(("TABWIRE_HTTP_TOKEN", "a-token-of-our-own".to_owned()));
    let server = HttpServer::start(&user, &["--http-hosts", "browser.test", "--http-origins", "https://app.test"]);
    for (header, expected) in [
        (("Authorization", "bearer a-token-of-our-own"), 200),
        (("Authorization", ""), 401),
        (("Authorization", "Bearer "), 401),
        (("Authorization", "Bearer a-token-of-our-ow"), 401),
        (("Authorization", "Basic a-token-of-our-own"), 401),
        (("Host", "browser.test:443"), 200),
        (("Host", "other.test"), 403),
        (("Origin", "https://app.test"), 200),
        (("Origin", "https://app.test:8443"), 403),
        (("Origin", "null"), 403),
    ] {
        assert_eq!(status(&server, &[header]), expected, "{header:?}");
    }
    assert_eq!(response(server.send("GET /health", &[], "")).0, 200);
    assert_eq!(server.call(json!({"action": "snapshot"}))["error"]["message"], "handle is missing");
    assert_eq!(lost(&server, "0123"), "this server has no session with that handle");
    assert!(user.profiles().is_empty());
}

#[test]
fn a_body_over_the_limit_is_refused() {
    let user = User::new();
    let server = HttpServer::start(&user, &[]);
    let help = |topic: &str| json!({"action": "help", "topic": topic});
    // Exceed the limit by just one byte, so that the server has read the whole body when it answers.
    let around = mcp::without_handshake(mcp::browse(1, help("")), json!({"elicitation": {}})).to_string().len();
    assert_eq!(response(server.post(help(&"x".repeat((16 << 20) + 1 - around)), &[])).0, 413);
    assert_eq!(response(server.post(help("click"), &[])).0, 200);
}

#[test]
fn a_server_that_could_not_keep_its_promises_does_not_start() {
    let user = User::new();
    fs::write(user.path("token"), "short\n").unwrap();
    let taken = Site::start();
    for (words, reason) in [
        (&["0", "--http-token-file", "token"][..], "16 or more"),
        (&["0", "--session", "a"], "with session"),
        (&["0", "--profile", "a"], "with profile"),
        (&["0", "--allowed-folder", ".."], "hold the output folder"),
        (&["0", "--http-origins", "*"], "not an origin"),
        (&["0", "--http-hosts", "https://a.test"], "not a host"),
        (&[&taken.port().to_string()], "cannot listen"),
    ] {
        let message = user.failure(&[&["mcp", "--http"], words].concat(), 2);
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_client_reads_its_own_files_and_the_shared_ones_but_not_another_s() {
    let (user, site) = (User::new(), Site::start());
    fs::create_dir(user.path("shared")).unwrap();
    for file in ["shared/all.txt", "operator.txt"] {
        fs::write(user.path(file), "text").unwrap();
    }
    let server = HttpServer::start(&user, &["--allowed-folder", "shared"]);
    let url = site.page("/", "<input type=file>");
    let start = || server.call(json!({"action": "start", "url": url}))["handle"].take();
    let (owner, other) = (start(), start());
    let saved = server.call(json!({"action": "screenshot", "path": "a.png", "handle": owner}))["path"].take();
    let saved = saved.as_str().unwrap();
    assert!(!saved.contains(owner.as_str().unwrap()));
    let upload = |handle: &Value, path: &str| {
        let action = json!({"action": "upload", "selector": "input", "paths": [path], "handle": handle});
        server.call(action)["error"]["code"].take()
    };
    assert_eq!(upload(&owner, saved), Value::Null);
    assert_eq!(upload(&other, user.path("shared/all.txt").to_str().unwrap()), Value::Null);
    assert_eq!(upload(&other, saved), "path_refused");
    assert_eq!(upload(&other, "a.png"), "file_error");
    assert_eq!(upload(&other, "../operator.txt"), "path_refused");
    drop(server);
    assert!(fs::exists(saved).unwrap());
}

#[test]
fn the_longest_idle_handle_makes_way_and_never_a_busy_one() {
    let (user, site) = (User::new(), Site::start());
    let server = HttpServer::start(&user, &["--max-sessions", "2"]);
    let (older, newer) = (server.session().0, server.session().0);
    server.call(json!({"action": "tabs", "handle": older}));
    let third = server.session().0;
    assert!(lost(&server, &newer).contains("longest idle"));

    let (url, loading) = (site.page("/", SEARCH_PAGE), site.gate("/"));
    let busy = server.post(json!({"action": "open", "url": url, "timeoutMs": 120_000, "handle": older}), &[]);
    loading.wait_for_request();
    server.call(json!({"action": "tabs", "handle": third}));
    let fourth = server.session().0;
    assert!(lost(&server, &third).contains("longest idle"));
    assert_eq!(server.call(json!({"action": "session", "op": "retain", "handle": fourth}))["state"], "retained");
    assert_eq!(server.call(json!({"action": "start"}))["error"]["code"], "limit_exceeded");
    loading.open();
    assert_eq!(result(busy)["title"], "Library");
    assert_eq!(server.call(json!({"action": "close", "handle": older}))["state"], "ended");
    assert!(lost(&server, &older).contains("closed"));
}

#[test]
fn an_idle_handle_ends_and_a_failed_start_leaves_none() {
    let user = User::new();
    let server = HttpServer::start(&user, &["--idle-timeout", "0.2"]);
    let (handle, browser) = server.session();
    eventually("the browser exits", || !is_running(browser));
    assert!(lost(&server, &handle).contains("0.2 s without a call"));

    let server = HttpServer::start(&user, &[]);
    let failed = server.call(json!({"action": "start", "url": tabwire_testkit::refused_url()}));
    assert!(failed["error"]["code"] == "navigation_failed" && failed.get("handle").is_none(), "{failed}");
    eventually("its browser is closed", || user.profiles().is_empty());
}

#[cfg(unix)]
#[test]
fn a_signal_answers_the_running_call_and_closes_every_browser() {
    let (user, site) = (User::new(), Site::start());
    let mut server = HttpServer::start(&user, &[]);
    let (handle, browser) = server.session();
    server.session();
    let (url, loading) = (site.page("/", SEARCH_PAGE), site.gate("/"));
    let running = server.post(json!({"action": "open", "url": url, "timeoutMs": 120_000, "handle": handle}), &[]);
    loading.wait_for_request();
    signal(server.child.id().into(), Signal::TERM);
    assert_eq!(result(running)["error"]["code"], "cancelled");
    assert_eq!(server.child.wait().unwrap().code(), Some(143));
    assert!(!is_running(browser) && user.profiles().is_empty());
}
