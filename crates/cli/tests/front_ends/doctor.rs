//! `tabwire doctor`, on healthy and on broken machines.

#[cfg(unix)]
use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
};

use serde_json::{Value, json};
use tabwire_testkit::{Site, refused_url};

#[cfg(unix)]
use crate::newcomer::read;
use crate::{
    newcomer::{newcomer, result, write},
    support::User,
};
#[cfg(unix)]
use tabwire_testkit::OFFLINE_ARG;

/// Arguments for `doctor` that name a remote browser, so that it skips the slow launch check.
const NO_BROWSER: [&str; 3] = ["doctor", "--cdp-url", "http://127.0.0.1:1"];

/// One check, as `status: detail; remedy`.
#[track_caller]
fn check(report: &Value, name: &str) -> String {
    let mut checks = report["checks"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    let check = checks.find(|check| check["name"] == name).unwrap_or_else(|| panic!("no {name} in {report}"));
    let part = |field: &str| check[field].as_str().unwrap_or_default();
    assert_eq!(matches!(part("status"), "failed" | "warning"), !part("remedy").is_empty(), "{check}");
    format!("{}: {}; {}", part("status"), part("detail"), part("remedy"))
}

#[track_caller]
fn assert_check(report: &Value, name: &str, status: &str, text: &str) {
    let check = check(report, name);
    assert!(check.starts_with(status) && check.contains(text), "{name} is {check}");
}

#[cfg(unix)]
#[test]
fn a_fresh_home_and_an_empty_path_are_fine_for_root_and_for_others() {
    let (user, home) = newcomer();
    let is_root = rustix::process::geteuid().is_root();
    // The build's folder may be closed to another user.
    let program = home.with_file_name("tabwire");
    let built = env!("CARGO_BIN_EXE_tabwire");
    assert!(Command::new("cp").arg(built).arg(&program).status().unwrap().success());
    fs::set_permissions(home.parent().unwrap(), Permissions::from_mode(0o755)).unwrap();
    let doctor = |name: &str, mode, uid: Option<u32>| {
        let home = user.path(name);
        fs::create_dir(&home).unwrap();
        std::os::unix::fs::chown(&home, uid, uid).unwrap();
        fs::set_permissions(&home, Permissions::from_mode(mode)).unwrap();
        let mut command = Command::new(&program);
        command.env_clear().env("PATH", "").env("HOME", &home).current_dir(&home).arg("doctor");
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", home.display()));
        command.envs(std::env::var_os("CHROME_PATH").map(|path| ("CHROME_PATH", path)));
        // A container may not let an ordinary user have the sandbox.
        command.args(["--browser-arg", OFFLINE_ARG, "--browser-arg=--no-sandbox"]);
        uid.into_iter().for_each(|uid| _ = command.uid(uid).gid(uid));
        result(&mut command)
    };
    let ordinary = is_root.then_some(65534);
    for (status, report) in [doctor("ours", 0o700, None), doctor("theirs", 0o700, ordinary)] {
        assert_eq!((status, &report["ok"]), (0, &json!(true)), "{report}");
        assert_check(&report, "settings", "ok", "config.toml: no such file\n");
        assert_check(&report, "launch", "ok", " ran a page");
        assert_check(&report, "keys", "ok", "none found");
    }
    let (status, report) = doctor("closed", 0o500, ordinary);
    assert_eq!(status, 6, "{report}");
    assert_check(&report, "state", "failed", "TABWIRE_HOME");
}

#[test]
fn being_switched_off_is_a_warning() {
    let user = User::new();
    write(&user.path("tabwire.toml"), "enabled = false");
    let output = user.tabwire(&NO_BROWSER).arg("--json").output().unwrap();
    assert_check(&serde_json::from_slice(&output.stdout).unwrap(), "settings", "warning", "switched off");
}

#[test]
fn broken_settings_fail_one_check_and_the_others_still_run() {
    let (mut user, _) = newcomer();
    write(
        &user.home.join("config.toml"),
        "lexicalOnly = true\nprivateNetwork = 'deny'\nallowedDomains = []\nallow = 'read'",
    );
    write(&user.path("tabwire.toml"), "\nviewport = ");
    let output = user.tabwire(&["doctor"]).output().unwrap();
    let (text, error) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(2));
    for part in ["failed   settings", "tabwire.toml: line 2", "remedy: ", "ok       launch"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(error.starts_with("error invalid_arguments: these checks failed: settings\n"), "{error}");
    assert!(user.profiles().is_empty() && !user.socket().exists());

    write(&user.path("tabwire.toml"), "viewport = '9x9'");
    let report = user.json(&NO_BROWSER);
    for origin in [
        "config.toml: allowedDomains, lexicalOnly",
        "tabwire.toml: viewport",
        "--cdp-url: cdpUrl",
        "TABWIRE_HOME: home",
    ] {
        assert_check(&report, "settings", "ok", origin);
    }
    user.variables.push(("TABWIRE_HEADLESS", "perhaps".to_owned()));
    let (status, report) = result(&mut user.tabwire(&NO_BROWSER));
    assert_eq!((status, &report["error"]["code"]), (2, &json!("invalid_arguments")));
    assert_check(&report, "settings", "failed", "TABWIRE_HEADLESS");
}

#[cfg(unix)]
#[test]
fn a_missing_or_failing_browser_gets_its_remedy() {
    let (user, _) = newcomer();
    let doctor = || result(&mut user.tabwire(&["doctor", "--browser-path", "./browser"]));
    let (status, report) = doctor();
    assert_eq!((status, &report["error"]["code"]), (3, &json!("browser_not_found")));
    assert_check(&report, "browser", "failed", "tabwire install");
    assert_check(&report, "launch", "skipped", "");

    let script = r#"#!/bin/sh
        printf '%s\n' "$@" >"$0.args"; echo 'error while loading shared libraries: libnss3.so' >&2; exit 127"#;
    write(&user.path("browser"), script);
    fs::set_permissions(user.path("browser"), Permissions::from_mode(0o755)).unwrap();
    let (status, report) = doctor();
    assert_eq!((status, &report["error"]["code"]), (3, &json!("launch_failed")));
    assert_check(&report, "launch", "failed", "libnss3.so; run tabwire install --with-deps");
    let args = read(&user.path("browser.args"));
    let rules = args.lines().rfind(|arg| arg.starts_with("--host-resolver-rules=")).unwrap();
    assert!(rules.ends_with("MAP * ~NOTFOUND") && args.contains("\n--no-proxy-server\n"), "it must be offline: {args}");
}

#[test]
fn keys_are_named_and_nothing_is_contacted() {
    let ((mut user, _), site) = (newcomer(), Site::start());
    let url = site.page("/", "");
    for name in ["OPENAI_API_KEY", "BROWSERBASE_API_KEY", "MINE"] {
        user.variables.push((name, "hunter2-hunter2".to_owned()));
    }
    user.variables.extend(["http_proxy", "https_proxy"].map(|name| (name, url.clone())));
    let settings = format!(
        "chatModel = 'openai:m'\nchatUrl = '{url}'\nwebdriverUrl = '{url}'\nprofile = 'work'\n\
         steel = {{ key = '${{MINE}}', url = '{url}' }}\nsecrets.MINE.domains = ['a.test']\nsecrets.PIN.domains = ['a.test']"
    );
    write(&user.home.join("config.toml"), settings);
    for flags in [["--backend", "steel"], ["--backend", "webdriver"], ["--cdp-url", &url], ["--backend", "local"]] {
        let report = user.json(&[&["doctor"], &flags[..]].concat());
        assert_check(&report, "browser", "ok", "");
        assert_check(&report, "chatModel", "ok", "openai:m with OPENAI_API_KEY");
        let found = "found OPENAI_API_KEY, BROWSERBASE_API_KEY, steel.key, secret MINE\nsecrets without a value: PIN";
        assert_check(&report, "keys", "warning", found);
        assert!(!report.to_string().contains("hunter2"));
    }
    assert!(site.requests().is_empty() && !user.home.join("saved-profiles").exists(), "{:?}", site.requests());

    for (backend, remedy) in [("browser-use", "set BROWSER_USE_API_KEY"), ("stele", "one of local")] {
        let (status, report) = result(&mut user.tabwire(&["doctor", "--backend", backend]));
        assert_eq!(status, 2);
        assert_check(&report, "browser", "failed", remedy);
    }
}

#[test]
fn it_finds_a_hosted_model_wanting_where_its_client_does() {
    let ((user, _), url) = (newcomer(), refused_url());
    let find = json!({"action": "batch", "actions": [
        {"action": "open", "url": "data:text/html,<button>Go</button><button>Stop</button>"},
        {"action": "click", "target": "zxqv"},
    ]});
    for (name, has_url) in [
        ("typesafe", true),
        ("vercel", true),
        ("clef", true),
        ("openai:m", true),
        ("anthropic:m", true),
        ("systemone", false),
        ("openai-compatible:m", false),
    ] {
        let flags = &["--classifier", name, "--classifier-url", &url][..if has_url { 4 } else { 2 }];
        let (status, report) = result(&mut user.tabwire(&[&NO_BROWSER, flags].concat()));
        let refusal = user.talk(&[&["run"], flags].concat()).ask(find.clone())["error"].take();
        assert_eq!((status, &report["error"]["code"]), (3, &refusal["code"]), "{report}");
        let problem = check(&report, "classifier").split([':', ';']).rev().nth(1).unwrap().to_owned();
        assert!(refusal["message"].as_str().unwrap().contains(&problem), "{problem}: {refusal}");
    }
    assert_check(
        &user.json(&[&NO_BROWSER[..], &["--chat-model", "ollama:m"]].concat()),
        "chatModel",
        "ok",
        "not called",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_keyring_is_neither_started_nor_unlocked() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    use crate::{cookies::Running, support::eventually};

    let (mut user, home) = newcomer();
    let keyring = |user: &User| check(&user.json(&NO_BROWSER), "keyring");
    assert!(keyring(&user).starts_with("warning: none answers"));

    let folder = home.display();
    for name in ["org.freedesktop.secrets", "org.gnome.keyring.SystemPrompter"] {
        let service = format!("[D-BUS Service]\nName={name}\nExec=/bin/sh -c 'echo >{folder}/started; exit 1'\n");
        write(&home.join(format!("services/{name}.service")), service);
    }
    let config = format!(
        "<busconfig><listen>unix:dir={folder}</listen><servicedir>{folder}/services</servicedir>\
         <policy context='default'><allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/></policy>\
         </busconfig>"
    );
    write(&home.join("bus.conf"), config);
    let mut daemon = user.program("dbus-daemon");
    daemon.args(["--nofork", "--print-address", "--config-file"]).arg(home.join("bus.conf"));
    let mut bus = Running::start(daemon.stdout(Stdio::piped()));
    let address = BufReader::new(bus.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    user.variables.extend([("DBUS_SESSION_BUS_ADDRESS", address), ("XDG_RUNTIME_DIR", folder.to_string())]);
    assert!(keyring(&user).starts_with("ok: Secret Service, which may ask"));

    let script = "printf pass | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null";
    let _keyring = Running::start(user.program("sh").args(["-c", script]));
    eventually("the keyring is open", || keyring(&user).starts_with("ok: Secret Service, unlocked"));
    let lock = "--print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \
        org.freedesktop.Secret.Service.Lock array:objpath:/org/freedesktop/secrets/collection/login";
    assert!(user.program("dbus-send").args(lock.split(' ')).output().unwrap().status.success());
    assert!(keyring(&user).starts_with("warning: Secret Service, locked"));
    assert!(!home.join("started").exists());
}
