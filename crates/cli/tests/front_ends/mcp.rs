use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::support::{Conversation, SEARCH_PAGE, User, succeeded};

pub(crate) const OWN_AND_JOINED: [&[&str]; 2] = [&["mcp"], &["mcp", "--session", "shared"]];

pub(crate) fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}

pub(crate) fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub(crate) fn browse(id: u32, action: Value) -> Value {
    request(id, "tools/call", json!({"name": "browse", "arguments": action}))
}

pub(crate) fn handshake(user: &User, words: &[&str]) -> Conversation {
    let mut server = user.talk(words);
    let hello =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    assert_eq!(server.ask(request(0, "initialize", hello))["result"]["protocolVersion"], "2025-11-25");
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    server
}

/// Adds the metadata that every request carries in the MCP revision that has no handshake.
pub(crate) fn without_handshake(mut message: Value, capabilities: Value) -> Value {
    message["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    message
}

/// The result of one action, from a server that runs with `--structured`.
pub(crate) fn structured(server: &mut Conversation, action: Value) -> Value {
    server.ask(browse(1, action))["result"]["structuredContent"].take()
}

#[test]
fn the_official_client_fills_a_search_box_by_ref() {
    let (user, site) = (User::new(), Site::start());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/front_ends/official_client.mjs");
    let words = [script, env!("CARGO_BIN_EXE_tabwire"), &site.page("/", SEARCH_PAGE)];
    let output = user.program("node").args(words).output().expect("Node.js; run cargo xtask setup");
    let told: Value = serde_json::from_str(&succeeded(output)).unwrap();

    assert_eq!(told["tools"].as_array().unwrap().len(), 1);
    let schema = told["tools"][0]["inputSchema"].as_object().unwrap();
    assert_eq!(schema.keys().collect::<Vec<_>>(), ["type", "properties", "required"]);
    assert!(text(&told["snapshot"]).starts_with("<untrusted>\npage \"Library\" "), "{told}");
    assert!(text(&told["fill"]).contains("Results for moby dick"), "{}", told["fill"]);
    assert_eq!(text(&told["typed"]), "<untrusted>moby dick</untrusted>");
    assert_eq!(told["typed"].get("structuredContent"), None);
    let image = &told["screenshot"]["content"][1];
    assert_eq!((&image["type"], &image["mimeType"]), (&json!("image"), &json!("image/png")));
    assert!(image["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    assert_eq!(told["mistake"]["isError"], true);
    assert!(text(&told["mistake"]).contains("use selector"));
}

#[test]
fn the_revision_without_a_handshake_works() {
    let (user, site) = (User::new(), Site::start());
    let mut server = user.talk(&["mcp"]);
    let mut ask = |message: Value| server.ask(without_handshake(message, json!({})))["result"].take();
    let versions = ask(request(1, "server/discover", json!({})))["supportedVersions"].take();
    assert!(["2025-11-25", "2026-07-28"].iter().all(|version| versions.as_array().unwrap().contains(&json!(version))));
    let list = ask(request(2, "tools/list", json!({})));
    assert!(list["tools"][0]["name"] == "browse" && list["ttlMs"].is_number(), "{list}");
    let opened = ask(browse(3, json!({"action": "open", "url": site.page("/", SEARCH_PAGE)})));
    assert_eq!(opened["resultType"], "complete");
    assert!(text(&opened).contains("Catalogue"), "{opened}");
}

#[test]
fn the_browser_starts_only_when_a_page_is_needed() {
    let user = User::new();
    let mut server = handshake(&user, &["mcp", "--structured"]);
    assert_eq!(server.ask(request(2, "tools/list", json!({})))["result"]["tools"][0]["name"], "browse");
    assert_eq!(server.ask(request(3, "tools/call", json!({"name": "other"})))["error"]["code"], -32602);
    assert_eq!(structured(&mut server, json!({"action": "status"})), json!({"ok": true, "state": "not_started"}));
    assert!(user.profiles().is_empty());
    let image = structured(&mut server, json!({"action": "screenshot"}));
    assert_eq!(image, json!({"ok": true, "mimeType": "image/png", "width": 1280, "height": 800}));
    assert_eq!(user.profiles().len(), 1);
}

#[test]
fn a_cancelled_call_frees_its_tab_and_is_never_answered() {
    OWN_AND_JOINED.into_iter().for_each(cancel_a_call);
}

fn cancel_a_call(words: &[&str]) {
    let (user, site) = (User::new(), Site::start());
    let mut server = handshake(&user, words);
    server.ask(browse(1, json!({"action": "open", "url": site.page("/", SEARCH_PAGE)})));
    let running = site.gate("/running");
    let steps = json!([
        {"action": "evaluate", "script": "fetch('/running').then(() => 0)", "timeoutMs": 120_000},
        {"action": "evaluate", "script": "document.title = 'went on'"},
    ]);
    server.send(&browse(2, json!({"action": "batch", "actions": steps})));
    running.wait_for_request();
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}));
    let next = server.ask(browse(3, json!({"action": "evaluate", "script": "document.title"})));
    assert!(next["id"] == 3 && text(&next["result"]).starts_with("<untrusted>Library<"), "{next}");
    running.open();
    let (status, unread) = server.finish();
    assert!(status.success() && unread.is_empty(), "{status} {unread:?}");
}

#[test]
fn a_download_reports_rising_progress() {
    OWN_AND_JOINED.into_iter().for_each(download_with_progress);
}

fn download_with_progress(words: &[&str]) {
    let (user, site) = (User::new(), Site::start());
    let mut server = handshake(&user, words);
    server.ask(browse(1, json!({"action": "open", "url": site.page("/", SEARCH_PAGE)})));
    let url = site.file("/big.bin", "application/octet-stream", vec![7; 3 << 20]);
    let mut call = browse(2, json!({"action": "download", "url": url, "path": "big.bin"}));
    call["params"]["_meta"] = json!({"progressToken": "p"});
    let (mut message, mut progress) = (server.ask(call), Vec::new());
    while message["method"] == "notifications/progress" {
        assert_eq!(message["params"]["progressToken"], "p");
        progress.push(message["params"]["progress"].as_f64().unwrap());
        message = server.receive();
    }
    assert!(text(&message["result"]).contains("big.bin (3145728 bytes)"), "{message}");
    assert!(!progress.is_empty() && progress.is_sorted_by(|a, b| a < b), "{progress:?}");
}

#[test]
fn annotations_say_the_most_that_a_tool_can_do() {
    let user = User::new();
    let listed = |words: &[&str]| -> Vec<String> {
        let list = handshake(&user, words).ask(request(1, "tools/list", json!({})));
        let describe = |tool: &Value| {
            let hints = &tool["annotations"];
            assert!(hints["openWorldHint"] == true && hints["destructiveHint"] != hints["readOnlyHint"], "{hints}");
            format!("{} {}", tool["name"].as_str().unwrap(), hints["readOnlyHint"])
        };
        list["result"]["tools"].as_array().unwrap().iter().map(describe).collect()
    };
    assert_eq!(listed(&["mcp", "--tools", "core"]), ["browse false"]);
    assert_eq!(listed(&["mcp", "--allow", "read"]), ["browse true"]);
    assert_eq!(listed(&["mcp", "--tools", "tiers"]), ["browse_read true", "browse_write false", "browse_exec false"]);
    assert_eq!(listed(&["mcp", "--tools", "tiers", "--allow", "write"]), ["browse_read true", "browse_write false"]);
    assert!(user.failure(&["mcp", "--tools", "all"], 2).contains("core, full, lazy, split, tiers"));
}

#[test]
fn the_split_and_the_lazy_tools_fill_a_form() {
    let (user, site) = (User::new(), Site::start());
    let steps = [
        ("open", json!({"url": site.page("/", SEARCH_PAGE)})),
        ("fill", json!({"selector": "searchbox", "value": "maps", "submit": true})),
    ];
    for set in ["split", "lazy"] {
        let mut server = handshake(&user, &["mcp", "--tools", set]);
        let mut result = Value::Null;
        for (action, arguments) in &steps {
            let call = match set {
                "split" => json!({"name": format!("browse_{action}"), "arguments": arguments}),
                _ => json!({"name": "browse", "arguments": {"action": action, "arguments": arguments}}),
            };
            result = server.ask(request(1, "tools/call", call))["result"].take();
        }
        assert!(text(&result).contains("Results for maps"), "{set}: {result}");
    }
    let steps = steps.map(|(action, arguments)| json!({"action": action, "arguments": arguments}));
    let batch = json!({"name": "browse", "arguments": {"action": "batch", "arguments": {"actions": steps}}});
    let answer = handshake(&user, &["mcp", "--tools", "lazy"]).ask(request(1, "tools/call", batch));
    assert!(text(&answer["result"]).contains("Results for maps"), "{answer}");
}

#[test]
fn the_description_says_which_browser_is_driven() {
    let user = User::new();
    for (flags, words) in [
        (&["--headed"][..], "(visible Chromium, not the user's own)"),
        (&["--profile", "work"], "profile work"),
        (&["--backend", "firefox"], "headless Firefox"),
        (&["--cdp-url", &tabwire_testkit::refused_url()], "attached"),
    ] {
        let list = handshake(&user, &[&["mcp"], flags].concat()).ask(request(1, "tools/list", json!({})));
        assert!(list["result"]["tools"][0]["description"].as_str().unwrap().contains(words), "{list}");
    }
}

#[test]
fn a_call_that_takes_long_says_that_it_is_still_working() {
    let user = User::new();
    let mut server = handshake(&user, &["mcp"]);
    let mut call = browse(1, json!({"action": "wait", "text": "never", "timeoutMs": 120_000}));
    call["params"]["_meta"] = json!({"progressToken": "p"});
    let [first, second] = [server.ask(call), server.receive()].map(|mut notice| notice["params"].take());
    assert!(first["progress"].as_f64().unwrap() < second["progress"].as_f64().unwrap(), "{first} {second}");
    assert!(second["message"].as_str().unwrap().starts_with("still working"), "{second}");
}

#[test]
fn a_tier_s_tool_runs_nothing_above_it() {
    for words in OWN_AND_JOINED {
        let (user, site) = (User::new(), Site::start());
        let mut server = handshake(&user, &[words, &["--tools", "tiers"]].concat());
        let mut call = |tool: &str, action: Value| {
            text(&server.ask(request(1, "tools/call", json!({"name": tool, "arguments": action})))["result"]).to_owned()
        };
        call("browse_read", json!({"action": "open", "url": site.page("/", SEARCH_PAGE)}));
        let (typing, script) = (
            json!({"action": "type", "selector": "#q", "value": "a"}),
            json!({"action": "evaluate", "script": "q.value"}),
        );
        for (tool, action) in [
            ("browse_read", typing.clone()),
            ("browse_read", json!({"action": "batch", "actions": [typing]})),
            ("browse_write", script.clone()),
        ] {
            assert!(call(tool, action).starts_with("error not_permitted"), "{tool}");
        }
        call("browse_write", typing);
        assert_eq!(call("browse_exec", script), "<untrusted>a</untrusted>");
    }
}

#[test]
fn a_request_over_the_limit_is_answered_even_if_its_id_comes_last() {
    let user = User::new();
    let mut server = handshake(&user, &["mcp", "--structured"]);
    let arguments = format!(r#"{{"action":"evaluate","script":"{}"}}"#, "1".repeat(16 << 20));
    let params = format!(r#"{{"name":"browse","arguments":{arguments}}}"#);
    server
        .write(format!("{{\"method\":\"tools/call\",\"params\":{params},\"jsonrpc\":\"2.0\",\"id\":7}}\n").as_bytes());
    let answer = server.receive();
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(7), &json!(-32600)));
    let message = answer["error"]["message"].as_str().unwrap();
    assert!(message.starts_with("limit_exceeded: the message is longer than the limit of 16 MiB"), "{message}");
    assert_eq!(structured(&mut server, json!({"action": "status"}))["state"], "not_started");
}
