//! `tabwire setup`, on hosts' files as people keep them.

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{
    mcp::{handshake, structured},
    newcomer::{names_in, newcomer, read, write},
    support::succeeded,
};

const WORKSPACE: &str = "--workspace=${workspaceFolder}";

fn program() -> String {
    crate::support::real(env!("CARGO_BIN_EXE_tabwire")).display().to_string()
}

/// Leaves out the long list in an entry of Codex, which has a test of its own.
fn without_variables(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with("env_vars")).collect()
}

fn parsed(file: &Path) -> Value {
    match file.extension().unwrap() == "toml" {
        true => toml::from_str(&without_variables(&read(file))).unwrap(),
        false => serde_json::from_str(&read(file)).unwrap(),
    }
}

#[test]
fn each_host_gets_its_entry_in_its_own_file() {
    let (user, home) = newcomer();
    let applications = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let plain = json!({"command": program(), "args": ["mcp"]});
    let typed = json!({"type": "stdio", "command": program(), "args": ["mcp"]});
    let editor = json!({"type": "stdio", "command": program(), "args": ["mcp", WORKSPACE]});
    let with = |entry: &Value, name: &str, value: Value| {
        let mut entry = entry.clone();
        entry[name] = value;
        entry
    };
    for (host, users, projects, servers, entry) in [
        ("claude-code", ".claude.json", ".mcp.json", "mcpServers", &typed),
        (
            "codex",
            ".codex/config.toml",
            ".codex/config.toml",
            "mcp_servers",
            &with(&plain, "tool_timeout_sec", json!(330)),
        ),
        ("Cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers", &editor),
        ("vscode", &format!("{applications}/Code/User/mcp.json"), ".vscode/mcp.json", "servers", &editor),
        ("lmstudio", ".lmstudio/mcp.json", "", "mcpServers", &plain),
        ("pi", ".pi/agent/mcp.json", ".pi/mcp.json", "mcpServers", &with(&typed, "exposure", json!("direct"))),
        ("omp", ".omp/agent/mcp.json", ".omp/mcp.json", "mcpServers", &with(&typed, "timeout", json!(330_000))),
    ] {
        let (file, printed) = (home.join(crate::support::native(users)), user.text(&["setup", host]));
        assert!(!file.exists());
        assert_eq!(user.json(&["setup", host]), json!({"ok": true, "path": file, "text": printed}));
        for changed in [true, false] {
            assert_eq!(user.json(&["setup", host, "--write"]), json!({"ok": true, "path": file, "changed": changed}));
        }
        assert_eq!((read(&file), parsed(&file)), (printed, json!({servers: {"tabwire": entry}})));
        crate::support::assert_private(&file);
        if projects.is_empty() {
            assert!(user.failure(&["setup", host, "--project"], 2).starts_with("error unsupported"));
        } else {
            user.text(&["setup", host, "--project", "--write"]);
            assert_eq!(read(&user.path(projects)), read(&file));
        }
    }
    for (host, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("pi", "PI_CODING_AGENT_DIR", "mcp.json"),
    ] {
        succeeded(user.tabwire(&["setup", host, "--write"]).env(variable, home.join("moved")).output().unwrap());
        assert!(home.join("moved").join(file).is_file());
    }
}

#[test]
fn the_entry_starts_a_server_with_the_flags_that_setup_was_given() {
    let (user, home) = newcomer();
    user.text(&["setup", "cursor", "--write", "--viewport", "640x480", "--output-dir", "out"]);
    user.text(&["setup", "cursor", "--write", "--viewport=640x480", "--allowed-domains", "[]"]);
    let entry = parsed(&home.join(".cursor/mcp.json"))["mcpServers"]["tabwire"].take();
    let output_dir = format!("--output-dir={}", user.path("out").display());
    let args = ["mcp", WORKSPACE, "--viewport=640x480", &output_dir, "--allowed-domains=[]"];
    assert_eq!(entry["args"], json!(args));
    let mut server = handshake(&user, &[&args[..], &["--structured"]].concat());
    assert_eq!(structured(&mut server, json!({"action": "evaluate", "script": "innerWidth"}))["value"], 640);

    assert!(user.failure(&["setup", "cursor", "--write", "--viewport=1x1"], 6).contains("another value of --viewport"));
    assert!(user.failure(&["setup", "cursor", "--viewport=big"], 2).contains("1280x800"));
    assert!(user.failure(&["setup", "cursor", "--write", "--allowed-domains=b.test"], 6).contains("another value"));
    assert!(user.failure(&["setup", "cursor", "--record=x.jsonl"], 2).contains("only once"));
    assert!(user.failure(&["setup", "cursor", "--project", "--proxy=http://me:pw@a.test:1"], 2).contains("credential"));
    assert!(user.text(&["setup", "cursor", "--project", "--proxy=http://a.test:1"]).contains("a.test:1"));
}

#[test]
fn the_rest_of_a_file_stays_as_it_was() {
    let (user, _) = newcomer();
    for (host, before, after) in [
        (
            "vscode",
            "\u{feff}// mine\r\n{\r\n\t\"servers\": {\r\n\t\t\"é\": {\"n\": 1.50}, // last\r\n\t},\r\n\t\"inputs\": [],\r\n}",
            "\u{feff}// mine\r\n{\r\n\t\"servers\": {\r\n\t\t\"é\": {\"n\": 1.50}, // last\r\n\t\t\"tabwire\": {\r\n\
             \t\t\t\"type\": \"stdio\",\r\n\t\t\t\"command\": \"US\",\r\n\t\t\t\"args\": [\"mcp\", \"--workspace=${workspaceFolder}\"]\r\n\t\t},\r\n\t},\r\n\
             \t\"inputs\": [],\r\n}",
        ),
        (
            "cursor",
            r#"{"mcpServers": {"tabwire": {"env": {"A": "b"}, "command": /* old */ "/old/tabwire", "args": ["--headed"]}}}"#,
            r#"{"mcpServers": {"tabwire": {"env": {"A": "b"}, "command": /* old */ "US", "args": ["--headed", "mcp", "--workspace=${workspaceFolder}"]}}}"#,
        ),
        (
            "pi",
            r#"{"mcpServers": {"tabwire": {"enabled": false}}}"#,
            r#"{"mcpServers": {"tabwire": {"enabled": false, "args": ["mcp"], "command": "US", "exposure": "direct"}}}"#,
        ),
        (
            "codex",
            "\u{feff}model = 'x' # mine\r\n\r\n[mcp_servers.a]\r\ncommand='a'\r\n\r\n# last\r\n[tui]\r\nx = 1",
            "\u{feff}model = 'x' # mine\r\n\r\n[mcp_servers.a]\r\ncommand='a'\r\n\r\n[mcp_servers.tabwire]\r\n\
             command = \"US\"\r\nargs = [\"mcp\"]\r\ntool_timeout_sec = 330\r\n\r\n# last\r\n[tui]\r\nx = 1",
        ),
        (
            "codex",
            "[mcp_servers.tabwire]\n  command = 'tabwire' # why\n  args = ['mcp', '--headed']\n  env = { A = 'b' }\n",
            "[mcp_servers.tabwire]\n  command = \"US\" # why\n  args = ['mcp', '--headed']\n  env = { A = 'b' }\ntool_timeout_sec = 330\n",
        ),
    ] {
        write(&user.path("file"), before);
        for changed in [true, false] {
            assert_eq!(user.json(&["setup", host, "--write", "--file", "file"])["changed"], changed);
            let quoted =
                if host == "codex" { toml::Value::from(program()).to_string() } else { json!(program()).to_string() };
            assert_eq!(without_variables(&read(&user.path("file"))), after.replace("\"US\"", &quoted));
        }
    }
    assert_eq!(names_in(&user.path("")), ["file"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_the_file_keeps_its_mode_and_owner() {
    let (user, home) = newcomer();
    let (link, real) = (home.join(".claude.json"), home.join("dotfiles/claude.json"));
    symlink("dotfiles/claude.json", &link).unwrap();
    user.text(&["setup", "claude-code", "--write"]);
    assert!(link.is_symlink() && real.is_file());

    write(&real, "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away.
    let _ = std::os::unix::fs::chown(&real, Some(65534), Some(65534));
    let before = real.metadata().unwrap();
    user.text(&["setup", "claude-code", "--write"]);
    let after = real.metadata().unwrap();
    assert!(link.is_symlink() && read(&real).contains("tabwire"));
    assert_eq!((after.mode(), after.uid(), after.gid()), (before.mode(), before.uid(), before.gid()));
    assert_ne!(after.ino(), before.ino(), "a reader must never see half a file");
}

#[cfg(unix)]
#[test]
fn a_link_on_the_path_is_preferred_and_its_name_stays_text() {
    let (user, home) = newcomer();
    let bin = home.join(r#"my "bin\ é"#);
    fs::create_dir(&bin).unwrap();
    symlink(program(), bin.join("tabwire")).unwrap();
    for (host, file, servers) in [("pi", "a.json", "mcpServers"), ("codex", "a.toml", "mcp_servers")] {
        succeeded(user.tabwire(&["setup", host, "--write", "--file", file]).env("PATH", &bin).output().unwrap());
        assert_eq!(parsed(&user.path(file))[servers]["tabwire"]["command"], json!(bin.join("tabwire")));
    }
}

#[test]
fn an_entry_outlasts_the_cache_or_the_version_folder_that_setup_ran_from() {
    let (user, home) = newcomer();
    let versioned = format!(".pnpm/tabwire@{}", env!("CARGO_PKG_VERSION"));
    write(&home.join("tagged/CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55");
    write(&home.join("venv/CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55");
    write(&home.join("venv/pyvenv.cfg"), "");
    for (folder, is_copied) in [("npm/_npx/1f", true), ("tagged", true), (&versioned, true), ("venv", false)] {
        let (folder, name) = (home.join(folder), format!("tabwire{}", std::env::consts::EXE_SUFFIX));
        let installed = folder.join("bin").join(&name);
        fs::create_dir_all(folder.join("bin")).unwrap();
        // Another process makes the copy, since a child that another test starts could inherit our handle to it.
        let copy = "require('fs').copyFileSync(...process.argv.slice(1))";
        succeeded(user.program("node").args(["-e", copy, &program()]).arg(&installed).output().unwrap());
        let mut setup = user.program(installed.to_str().unwrap());
        setup.args(["setup", "pi", "--write", "--file", "a.json"]).env("PATH", folder.join("bin"));
        succeeded(setup.output().unwrap());
        let entry = parsed(&user.path("a.json"))["mcpServers"]["tabwire"]["command"].take();
        assert_eq!(Path::new(entry.as_str().unwrap()) != installed, is_copied, "{entry}");
        if is_copied {
            fs::remove_dir_all(folder).unwrap();
        }
        assert!(
            succeeded(user.program(entry.as_str().unwrap()).arg("--version").output().unwrap()).contains("tabwire")
        );
    }
}

#[test]
fn a_file_that_is_not_understood_is_left_alone() {
    let (user, _) = newcomer();
    let file = user.path("file");
    for (host, content, problem) in [
        ("cursor", &b"{\n\"a\": \"hunter2\" \"b\": 1}"[..], "line 2"),
        ("cursor", b"{} {}", "not JSON"),
        ("cursor", b"[]", "its top level is not an object"),
        ("cursor", br#"{"mcpServers": []}"#, "mcpServers is not an object"),
        ("cursor", br#"{"mcpServers": {"tabwire": 1}}"#, "tabwire is not an object"),
        ("cursor", br#"{"mcpServers": {"tabwire": {"args": "mcp"}}}"#, "not a list of strings"),
        ("cursor", br#"{"mcpServers": {"tabwire": {"url": "http://localhost:1"}}}"#, "for a URL"),
        ("cursor", br#"{"mcpServers": {"tabwire": {"command": "docker", "args": ["run", "mcp"]}}}"#, "another program"),
        ("cursor", br#"{"mcpServers": {"tabwire": {"command": "sandbox.sh"}}}"#, "another program"),
        ("cursor", br#"{"mcpServers": {"tabwire": {"command": ["tabwire"]}}}"#, "another program"),
        ("codex", b"[mcp_servers.tabwire]\ncommand = 'sandbox.sh'\nargs = ['mcp']", "another program"),
        ("cursor", b"{\"caf\xe9\": 1}", "not UTF-8"),
        ("codex", b"a = 1\nkey = hunter2\n", "line 2"),
        ("codex", b"mcp_servers = 1", "not a table"),
    ] {
        write(&file, content);
        let message = user.failure(&["setup", host, "--write", "--file", "file"], 6);
        assert!(message.contains("was left as it is") && message.contains(problem), "{message}");
        assert!(!message.contains("hunter2"), "{message}");
        assert_eq!(fs::read(&file).unwrap(), content);
    }
    write(&file, "{}");
    let mut rights = file.metadata().unwrap().permissions();
    rights.set_readonly(true);
    fs::set_permissions(&file, rights).unwrap();
    assert!(user.failure(&["setup", "cursor", "--write", "--file", "file"], 6).contains("read-only"));
    assert!(user.failure(&["setup", "cursor", "--write", "--file", "."], 6).contains("not a regular file"));
    assert_eq!((read(&file), names_in(&user.path(""))), ("{}".to_owned(), vec!["file".to_owned()]));
}

#[test]
fn an_entry_that_could_not_start_is_refused_or_remarked_on() {
    let (user, home) = newcomer();
    assert!(user.failure(&["setup", "cursor", "--write", "--config", "absent.toml"], 2).contains("absent.toml"));
    assert!(!home.join(".cursor").exists());
    write(&user.home.join("config.toml"), "viewport = 'big'");
    assert!(user.json(&["setup", "cursor", "--write"])["notes"][0].as_str().unwrap().contains("would not start"));
}
