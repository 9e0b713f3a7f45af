//! What MCP hosts need of the server, and of their entries.

use serde_json::{Value, json};
use tabwire_testkit::Site;

use crate::{
    mcp::{browse, handshake, request, text},
    newcomer::{newcomer, read, write},
    support::{Conversation, User, succeeded},
};

fn greeted(user: &User, words: &[&str], name: &str, capabilities: Value) -> (Conversation, Value) {
    let mut server = user.talk(words);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": {"name": name, "version": "1"}});
    let hello = server.ask(request(0, "initialize", hello))["result"].take();
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    (server, hello)
}

fn tools(server: &mut Conversation) -> Vec<Value> {
    server.ask(request(1, "tools/list", json!({})))["result"]["tools"].as_array().unwrap().clone()
}

#[test]
fn the_server_says_what_it_is_for_unless_it_is_switched_off() {
    let user = User::new();
    let (mut server, hello) = greeted(&user, &["mcp"], "t", json!({}));
    assert!(hello["instructions"].as_str().unwrap().contains("Prefer it to a web search"));
    let added = json!({"action": "help", "wait_for_previous": true, "arguments": r#"{"topic": "hover"}"#});
    assert!(text(&server.ask(browse(2, added))["result"]).starts_with("hover"));

    write(&user.path("tabwire.toml"), "enabled = false");
    let (mut server, hello) = greeted(&user, &["mcp"], "t", json!({}));
    assert_eq!((hello.get("instructions"), tools(&mut server)), (None, vec![]));
    assert!(server.ask(browse(2, json!({"action": "start"})))["error"].to_string().contains("enabled"));
    assert!(user.failure(&["start"], 7).contains("switched off"));
}

#[test]
fn a_page_of_results_fits_the_host_in_any_script() {
    let (user, site) = (User::new(), Site::start());
    let lines: String = (0..1500).map(|line| format!("<p>第{line}行的文字比它的字数占用更多的字节</p>")).collect();
    let url = site.page("/", format!("<meta charset=utf-8>{lines}"));
    let cases: [(&[&str], _, _); 3] = [
        (&["mcp"], "t", 19_000..20_480),
        (&["mcp", "--session", "s"], "Visual Studio Code - Insiders", 6000..8192),
        (&["mcp", "--result-bytes", "12000"], "Visual Studio Code", 11_000..12_500),
    ];
    for (words, host, sizes) in cases {
        let mut server = greeted(&user, words, host, json!({})).0;
        let mut size = |action| text(&server.ask(browse(1, action))["result"]).len();
        assert!(size(json!({"action": "open", "url": url})) < sizes.end);
        for action in
            [json!({"action": "snapshot"}), json!({"action": "evaluate", "script": "document.body.textContent"})]
        {
            assert!(sizes.contains(&size(action.clone())), "{host} {action}");
        }
    }
}

#[test]
fn browse_ai_runs_on_the_model_of_a_host_that_lends_it() {
    let (user, site) = (User::new(), Site::start());
    assert_eq!(tools(&mut handshake(&user, &["mcp"])).len(), 1);
    for words in crate::mcp::OWN_AND_JOINED {
        let mut server = greeted(&user, words, "t", json!({"sampling": {}})).0;
        assert_eq!(tools(&mut server)[1]["name"], "browse_ai");
        server.ask(browse(2, json!({"action": "open", "url": site.page("/", "<p>Seven crates")})));
        let schema = json!({"type": "object", "properties": {"crates": {"type": "integer"}}, "required": ["crates"]});
        let extract = json!({"action": "extract", "instruction": "Count", "schema": schema.to_string()});
        let asked = server.ask(request(3, "tools/call", json!({"name": "browse_ai", "arguments": extract})));
        assert!(asked["method"] == "sampling/createMessage" && asked.to_string().contains("Seven crates"), "{asked}");
        let said = json!({"role": "assistant", "model": "m", "content": {"type": "text", "text": r#"{"crates": 7}"#}});
        let result = server.ask(json!({"jsonrpc": "2.0", "id": asked["id"], "result": said}));
        assert!(text(&result["result"]).contains(r#"{"crates":7}"#), "{result}");
    }
}

#[test]
fn a_site_that_the_user_wants_remembered_is_not_asked_about_again() {
    let (user, site) = (User::new(), Site::start());
    let open = json!({"action": "open", "url": site.page("/", "<button onclick='this.remove()'>Pay</button>")});
    let click = json!({"action": "click", "selector": "button"});
    // A project cannot consent for the user.
    write(&user.path("tabwire.toml"), "allowedDomains = ['127.0.0.1']");
    let unattended = |words: &[&str]| {
        let mut agent = user.talk(&[&["run", "--site-consent"], words].concat());
        agent.ask(open.clone());
        agent.ask(click.clone())["error"]["code"].take()
    };
    assert_eq!(unattended(&[]), "site_needs_consent");
    assert_eq!(unattended(&["--allowed-domains", "127.0.0.1"]), Value::Null);

    let mut server = greeted(&user, &["mcp", "--site-consent"], "t", json!({"elicitation": {}})).0;
    server.ask(browse(1, open.clone()));
    let asked = server.ask(browse(2, click.clone()));
    assert_eq!(asked["params"]["requestedSchema"]["properties"]["remember"]["type"], "boolean", "{asked}");
    let answer = json!({"action": "accept", "content": {"remember": true}});
    assert_eq!(server.ask(json!({"jsonrpc": "2.0", "id": asked["id"], "result": answer}))["result"]["isError"], false);
    assert_eq!(read(&user.home.join("consent/sites.txt")), "# tabwire sites 1\nact 127.0.0.1\n");
    assert_eq!(unattended(&[]), Value::Null);
}

#[test]
fn an_entry_passes_on_the_variables_that_its_host_would_withhold() {
    let (mut user, home) = newcomer();
    user.variables.push(("SHOP_PASSWORD", "correct horse".to_owned()));
    let setup = |host| {
        succeeded(
            user.tabwire(&["setup", host, "--write", "--approve", "--secret", "SHOP_PASSWORD=shop.test"])
                .output()
                .unwrap(),
        )
    };
    let file = home.join(".codex/config.toml");
    write(&file, "[mcp_servers.tabwire]\nenv_vars = ['MINE', 'DISPLAY']\ntool_timeout_sec = 9\n");
    assert!(setup("codex").starts_with("wrote") && setup("codex").contains("already"));
    let entry = &read(&file).parse::<toml::Table>().unwrap()["mcp_servers"]["tabwire"];
    for name in ["MINE", "DISPLAY", "SHOP_PASSWORD", "TABWIRE_ALLOWED_DOMAINS", "TABWIRE_HOME", "HTTPS_PROXY"] {
        assert_eq!(
            entry["env_vars"].as_array().unwrap().iter().filter(|it| it.as_str() == Some(name)).count(),
            1,
            "{name}"
        );
    }
    assert_eq!(
        (entry["tool_timeout_sec"].as_integer(), entry["default_tools_approval_mode"].as_str()),
        (Some(9), Some("approve"))
    );

    user.text(&["setup", "codex", "--write", "--auto-connect"]);
    assert!(user.failure(&["setup", "codex", "--write", "--profile", "work"], 6).contains("rules out --profile"));

    setup("gemini");
    let entry =
        &serde_json::from_str::<Value>(&read(&home.join(".gemini/settings.json"))).unwrap()["mcpServers"]["tabwire"];
    assert_eq!(
        [&entry["env"]["SHOP_PASSWORD"], &entry["env"]["TABWIRE_PRIVATE_NETWORK"]],
        ["$SHOP_PASSWORD", "$TABWIRE_PRIVATE_NETWORK"]
    );

    write(&home.join(".lmstudio-home-pointer"), format!("{}\n", home.join("moved").display()));
    assert_eq!(user.json(&["setup", "lm-studio"])["path"], json!(home.join("moved/mcp.json")));
}

#[test]
fn the_compose_file_copies_every_member_of_the_workspace() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manifest: toml::Table = read(&root.join("Cargo.toml")).parse().unwrap();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        let folder = member.as_str().unwrap().trim_end_matches("/*");
        assert!(read(&root.join("deploy/compose.yaml")).contains(&format!("COPY {folder} /src/{folder}")), "{folder}");
    }
}
