//! `tabwire config`.

use std::process::Stdio;

use serde_json::json;

use crate::{
    newcomer::{names_in, newcomer, read, result, write},
    support::succeeded,
};

#[test]
fn each_value_comes_with_its_source() {
    let (mut user, _) = newcomer();
    let (users, projects) = (user.home.join("config.toml"), user.path("tabwire.toml"));
    write(&users, "viewport = '1x1'\nidleTimeout = 5\nblockedDomains = ['a.test']");
    write(&projects, "viewport = '2x2'\nblockedDomains = ['b.test']");
    user.variables.push(("TABWIRE_HEADLESS", "no".to_owned()));
    let all = user.json(&["config", "--capture", "ax"]);
    for (key, value, source, origins) in [
        ("capture", json!("ax"), "flag", json!(["--capture"])),
        ("headless", json!(false), "variable", json!(["TABWIRE_HEADLESS"])),
        ("viewport", json!("2x2"), "project", json!([projects])),
        ("idleTimeout", json!(5), "user", json!([users])),
        ("blockedDomains", json!(["b.test", "a.test"]), "project", json!([projects, users])),
        ("channel", json!("stable"), "default", json!([])),
        ("profile", json!(null), "default", json!([])),
    ] {
        let mut expected = json!({"key": key, "value": value, "source": source, "origins": origins});
        assert!(all["settings"].as_array().unwrap().contains(&expected), "{key}: {all}");
        expected["ok"] = true.into();
        assert_eq!(user.json(&["config", "get", key, "--capture", "ax"]), expected);
    }
    assert!(user.text(&["config", "show"]).contains(&format!("\"2x2\"  ({})\n", projects.display())));
    for name in ["IDLETIMEOUT", "idle-timeout", "idle_timeout"] {
        assert_eq!(user.text(&["config", "get", name]), "5\n");
    }
    for words in [&["get", "veiwport"][..], &["set", "veiwport", "1x1"], &["unset", "veiwport"]] {
        assert!(user.failure(&[&["config"], words].concat(), 2).contains("use viewport"));
    }
    let note = &user.json(&["config", "set", "headless", "true"])["notes"][0];
    assert_eq!(note, "the value in effect is from TABWIRE_HEADLESS");
}

#[test]
fn what_is_set_is_read_back_and_reaches_the_browser() {
    let (user, _) = newcomer();
    let file = user.home.join("config.toml");
    for (key, words, value) in [
        ("Viewport", &["640x480"][..], json!("640x480")),
        ("lexical-only", &["yes"], json!(true)),
        ("dialogTimeout", &["1.5"], json!(1.5)),
        ("outputDir", &["a \"b\\c"], json!(user.path("a \"b\\c"))),
        ("blockedDomains", &["b.test,a.test", "c.test"], json!(["a.test", "b.test", "c.test"])),
        ("allowedFolders", &["[]"], json!([])),
        ("firefoxPrefs.ui.zoom", &["2"], json!(2)),
        ("steel", &[r#"{"create": {"blockAds": true}}"#], json!({"create": {"blockAds": true}})),
        ("steel.requestTimeout", &["30"], json!(30)),
        ("secrets", &["PIN=bank.test"], json!({"PIN": {"domains": ["bank.test"]}})),
        ("secrets.PIN.domains", &["a.test,b.test"], json!(["a.test", "b.test"])),
    ] {
        for changed in [true, false] {
            let result = user.json(&[&["config", "set", key], words].concat());
            assert_eq!((&result["path"], &result["changed"]), (&json!(file), &json!(changed)), "{key}");
        }
        assert_eq!(user.json(&["config", "get", key])["value"], value, "{}", read(&file));
    }
    crate::support::assert_private(&file);
    assert_eq!(user.text(&["evaluate", "innerWidth"]), "640\n");
    let absent = result(user.tabwire(&["config", "set", "browserPath", "/none"]).env_remove("CHROME_PATH")).1;
    assert_eq!(
        absent["notes"],
        json!([format!("there is no browser at {}", std::path::absolute("/none").unwrap().display())])
    );
    user.text(&["config", "set", "browserArgs", "--", "--lang=de", "--a=b, c"]);
    assert!(read(&file).contains(r#"browserArgs = ["--lang=de", "--a=b, c"]"#));
}

#[test]
fn a_bad_value_is_never_written() {
    let (user, _) = newcomer();
    let (file, content) = (user.home.join("config.toml"), "allow = 'read'\nbackend = 'local'\n");
    write(&file, content);
    for (line, status, problem) in [
        ("viewport big", 2, "1280x800"),
        ("viewport 1x1 2x2", 2, "one value"),
        ("viewport.width 1", 2, "no fields"),
        ("allowedDomains ", 2, "it is empty"),
        ("idleTimeout -1", 2, "seconds"),
        ("backend stele", 2, "one of local, browserbase"),
        ("cdpUrl http://127.0.0.1:1", 2, "not both"),
        ("session work", 2, "no file can set it"),
        ("steel.kye hunter2", 2, "kye"),
        ("steel {\"key\":null}", 2, "null"),
        ("secrets.PIN.value hunter2", 2, "domains"),
        ("browserPath chromium --project", 2, "a project's file cannot set it"),
        ("allow exec --project", 2, "only tighten"),
    ] {
        let message = user.failure(&["config", "set"].into_iter().chain(line.split(' ')).collect::<Vec<_>>(), status);
        assert!(message.contains(problem) && !message.contains("hunter2"), "{line}: {message}");
    }
    assert_eq!((read(&file), names_in(&user.path(""))), (content.to_owned(), vec![]));

    write(&file, "viewport = \n");
    assert!(user.failure(&["config", "set", "viewport", "1x1"], 6).contains("line 1"));
    assert_eq!(read(&file), "viewport = \n");
}

#[test]
fn comments_stay_and_a_faulty_file_can_be_mended() {
    let (user, _) = newcomer();
    let file = user.path("tabwire.toml");
    write(&file, "\u{feff}# ours\r\nveiwport = 1\r\n\r\n# small\r\nviewport = 'big' # for CI\r\nHeadless = false\r\n");
    let change = |words: &[&str]| {
        std::fs::create_dir_all(user.path("sub")).unwrap();
        result(user.tabwire(&[&["config", "--project"], words].concat()).current_dir(user.path("sub"))).1
    };
    assert!(change(&["set", "viewport", "9x9"])["notes"][0].as_str().unwrap().contains("have a fault"));
    change(&["unset", "veiwport"]);
    change(&["unset", "Headless"]);
    assert_eq!(change(&["set", "capture", "ax"]), json!({"ok": true, "key": "capture", "path": file, "changed": true}));
    assert_eq!(read(&file), "\u{feff}# ours\r\n\r\n# small\r\nviewport = \"9x9\" # for CI\r\ncapture = \"ax\"\r\n");
    assert_eq!(change(&["unset", "channel"])["changed"], false);

    user.text(&["config", "set", "channel", "beta", "--config", "new/mine.toml"]);
    assert_eq!(read(&user.path("new/mine.toml")), "channel = \"beta\"\n");
}

#[test]
fn no_secret_is_printed() {
    let (mut user, _) = newcomer();
    user.variables.push(("MINE", "hunter2".to_owned()));
    let mut printed = String::new();
    for (key, value) in [
        ("steel.key", "hunter2"),
        ("steel.url", "https://steel.test/hunter2"),
        ("browserbase.key", "${MINE}"),
        ("cdpUrl", "wss://ada:hunter2@a.test:9/x?token=hunter2"),
        ("webdriverUrl", "ada:hunter2@grid.test"),
        ("headers.X-Pin", "2718281"),
        ("secrets", "PIN=bank.test"),
        ("secrets.PIN.value", "hunter2"),
        ("secrets", "PIN=other.test"),
        ("browserArgs", r#"["--proxy-server=ada:hunter2@proxy.test", "--api-key=hunter2", "--lang=de"]"#),
    ] {
        printed += &user.text(&["config", "set", key, value]);
        printed += &user.json(&["config", "get", key]).to_string();
    }
    for format in [&["config"][..], &["config", "--json"]] {
        printed += &succeeded(user.tabwire(format).env_remove("TABWIRE_BROWSER_ARGS").output().unwrap());
    }
    assert!(!printed.contains("hunter2") && !printed.contains("2718281"), "{printed}");
    for kept in ["wss://***@a.test:9/***", "${MINE}", "--lang=de", r#"{"domains":["other.test"],"value":"***"}"#] {
        assert!(printed.contains(kept), "{kept}: {printed}");
    }
    let file = read(&user.home.join("config.toml"));
    assert!(file.contains("key = \"hunter2\"") && file.contains("X-Pin = \"2718281\""), "{file}");
}

#[test]
fn changes_made_at_once_are_all_kept() {
    let (user, _) = newcomer();
    let set = |index| user.tabwire(&["config", "set", &format!("headers.H{index}"), "x"]).stdout(Stdio::null()).spawn();
    let running: Vec<_> = (0..8).map(|index| set(index).unwrap()).collect();
    assert!(running.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(user.json(&["config", "get", "headers"])["value"].as_object().unwrap().len(), 8);
}

#[test]
fn a_file_in_utf16_is_read_and_can_be_changed() {
    let user = crate::support::User::new();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = "\u{feff}# é\r\nviewport = '900x700'\r\n".encode_utf16().flat_map(order).collect();
        write(&user.path("tabwire.toml"), bytes);
        assert_eq!(user.json(&["config", "get", "viewport"])["value"], "900x700");
        user.text(&["config", "set", "viewport", "9x9", "--project"]);
        assert_eq!(read(&user.path("tabwire.toml")), "# é\r\nviewport = \"9x9\"\r\n");
    }
}
