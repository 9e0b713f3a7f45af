//! `TABWIRE_LOG`.

use serde_json::json;
use tabwire_testkit::Site;

use crate::{
    http_server::HttpServer,
    mcp::{browse, handshake},
    newcomer::{read, write},
    support::User,
};

#[test]
fn every_interface_logs_its_calls_to_a_private_file_with_secrets_masked() {
    let (mut user, site) = (User::new(), Site::start());
    let file = user.path("debug.log");
    user.variables.push(("TABWIRE_LOG", format!("trace:{}", file.display())));
    user.variables.push(("WORD", "Zq7-made-up-9981".to_owned()));
    let url = site.page("/", "<input type=password><input type=file>");
    user.text(&["open", &url, "--secret", "WORD=127.0.0.1"]);
    user.text(&["fill", "[type=password]", "typed-word-77"]);
    user.failure(&["evaluate", "throw new Error('Zq7-made-up-' + 9981 + ' typed-word-' + 77 + '\\nforged')"], 2);
    assert!(user.failure(&["upload", "[type=file]", "debug.log"], 7).contains("tabwire's own"));
    user.talk(&["run"]).ask(json!({"action": "status"}));
    handshake(&user, &["mcp"]).ask(browse(1, json!({"action": "help"})));
    HttpServer::start(&user, &[]).call(json!({"action": "Zq7-made-up-9981"}));

    let log = read(&file);
    for part in [&format!("call{{pid={} id=1 action=open}}", user.background_pid()), "action=status", "action=help"] {
        assert!(log.lines().any(|line| line.contains(part) && line.contains("ended status=0")), "{part} in {log}");
    }
    assert!(log.contains("Page.navigate") && log.contains("${WORD} [password] forged"), "{log}");
    assert!(!log.contains("Zq7") && !log.contains("typed-word"), "{log}");
    crate::support::assert_private(&file);
}

#[test]
fn a_level_logs_to_standard_error_and_nothing_is_logged_without_one() {
    let user = User::new();
    write(&user.path("script"), r#"{"action":"status"}"#);
    for (value, lines) in [("", 0), ("warn", 0), ("info", 1), ("debug", 2), ("1", 2)] {
        let output = user.tabwire(&["run", "script"]).env("TABWIRE_LOG", value).output().unwrap();
        assert_eq!(output.stdout, b"{\"ok\":true,\"state\":\"not_started\"}\n");
        assert_eq!(String::from_utf8(output.stderr).unwrap().matches("action=status").count(), lines, "{value}");
    }
    assert_eq!(user.tabwire(&["status"]).env("TABWIRE_LOG", "absent/log").output().unwrap().status.code(), Some(6));
}
