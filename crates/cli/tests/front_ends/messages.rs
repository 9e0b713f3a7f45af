//! Every request gets an answer, within a bounded memory, in JSON that is safe to print.

use serde_json::{Value, json};

#[cfg(target_os = "linux")]
use crate::mcp::browse;
use crate::{
    http_server::{HttpServer, response},
    mcp::{handshake, request},
    newcomer::write,
    support::User,
};

/// Messages with the id 7, and the code of each one's error.
fn bad_requests() -> Vec<(String, i32)> {
    let call = |params: &str| format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":7}}"#);
    let help = |topic: &str| call(&format!(r#"{{"name":"browse","arguments":{{"action":"help","topic":{topic}}}}}"#));
    vec![
        (help(r#""cut \ud83d""#), -32700),
        (help(r#""\udc00""#), -32700),
        (help("NaN"), -32700),
        (help("1e999"), -32700),
        (help(&("[".repeat(200) + &"]".repeat(200))), -32700),
        (r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"#.to_owned(), -32700),
        (r#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#.to_owned(), -32600),
        (r#"{"jsonrpc":"2.0","id":7}"#.to_owned(), -32600),
        (r#"[{"jsonrpc":"2.0","id":7,"method":"ping"}]"#.to_owned(), -32600),
        (help(&format!("[{}0]", r#"{"a":0},"#.repeat(200_000))), -32600),
    ]
}

#[test]
fn a_bad_request_is_answered_under_its_id() {
    let user = User::new();
    let mut server = handshake(&user, &["mcp"]);
    let bad_params = [json!({"name": "browse", "arguments": "help"}), json!({"arguments": {}}), json!({"name": 1})];
    let bad_params = bad_params.map(|params| (request(7, "tools/call", params).to_string(), -32602));
    for (message, code) in bad_requests().into_iter().chain(bad_params) {
        server.write(format!("{message}\n").as_bytes());
        let answer = server.receive();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(7), &json!(code)), "{message:.200}: {answer}");
    }
    server.write(b"{\"id\":8,\"method\":\"caf\xe9\"}\nnonsense\n");
    assert_eq!((server.receive()["id"].take(), server.receive()["error"]["code"].take()), (json!(8), json!(-32700)));
    // Neither a notification nor a response is answered, and the last line needs no line end.
    server.write(b"\n{\"method\":\"a\",\"params\":{\"b\":\"\\ud83d\"}}\n{\"id\":1,\"result\":{\"b\":\"\\ud83d\"}}\n");
    server.write(request(9, "ping", json!({})).to_string().as_bytes());
    let unread = server.finish().1;
    assert_eq!(unread, [r#"{"jsonrpc":"2.0","id":9,"result":{}}"#]);
}

#[test]
fn a_bad_request_is_answered_under_its_id_over_http() {
    let user = User::new();
    let server = HttpServer::start(&user, &[]);
    let bearer = format!("Bearer {}", server.token);
    for (message, code) in bad_requests() {
        let headers = [("Host", &*server.address), ("Authorization", &bearer), ("Content-Type", "application/json")];
        let (status, text) = response(server.send("POST /mcp", &headers, &message));
        let answer: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(7), &json!(code)), "{message:.200}");
        assert_eq!(status, if message.len() > 100_000 { 413 } else { 400 });
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_message_within_the_limit_takes_600_mib() {
    let user = User::new();
    let objects = |count: usize| format!("[{}{{}}]", r#"{"a":0},"#.repeat(count));
    let (mut server, mut runner) = (handshake(&user, &["mcp"]), user.talk(&["run"]));
    for (action, answer) in [
        (format!(r#"{{"action":"help","x":{}}}"#, objects(2_000_000)), "limit_exceeded"),
        (format!(r#"{{"action":"help","x":{}}}"#, objects(49_000)), "invalid_arguments"),
        (json!({"action": "batch", "actions": objects(1_500_000)}).to_string(), "invalid_arguments"),
    ] {
        server.write((browse(1, json!("ACTION")).to_string().replace("\"ACTION\"", &action) + "\n").as_bytes());
        runner.write(format!("{action}\n").as_bytes());
        assert!([server.receive(), runner.receive()].iter().all(|result| result.to_string().contains(answer)));
    }
    for process in [&server, &runner] {
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()).unwrap();
        assert!(peak.parse::<u64>().unwrap() < 600 << 10, "{peak} KiB");
    }
}

#[test]
fn json_output_holds_no_terminal_control() {
    let user = User::new();
    let script = r"'a\u009b31m\u0085\u007f\u2028'";
    let action = json!({"action": "evaluate", "script": script});
    write(&user.path("script"), action.to_string());
    let mut server = handshake(&user, &["mcp", "--structured"]);
    server.write("{\"jsonrpc\":\"2.0\",\"id\":\"a\u{9b}31m\u{85}\u{7f}\u{2028}\",\"method\":\"ping\"}\n".as_bytes());
    for output in
        [user.text(&["--json", "evaluate", script]), user.text(&["run", "script"]), server.finish().1.concat()]
    {
        assert!(output.contains(r"a\u009b31m\u0085\u007f\u2028"), "{output:?}");
    }
}
