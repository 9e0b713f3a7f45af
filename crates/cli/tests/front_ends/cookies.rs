//! Cookies that a real Chromium and a real Firefox have stored, imported by the program.

#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tabwire_testkit::{OFFLINE_ARG, Response, Site, refused_url};

use crate::{
    processes::signal,
    support::{User, eventually},
};

/// Chromium writes its cookies out every 30 seconds, or after 512 changes.
const CHURN: &str = "<script>for (let n = 0; n < 600; n++) document.cookie = `churn=${n}; max-age=9999`</script>";
const SET_COOKIES: [&str; 4] = [
    "a=the-login-of-ada; Max-Age=86400; HttpOnly; SameSite=Strict",
    "b=secure; Max-Age=86400; Secure; SameSite=None; Partitioned",
    "c=elsewhere; Max-Age=86400; Path=/docs",
    "d=session",
];

/// A child process in its own process group. The whole group is killed on drop.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        let started = command.process_group(0).stderr(Stdio::null()).spawn();
        Self(started.unwrap_or_else(|error| panic!("{command:?}: {error}; run cargo xtask setup")))
    }

    fn quit(mut self) {
        signal(self.0.id().into(), Signal::TERM);
        eventually("the browser exits", || self.0.try_wait().unwrap().is_some());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// A user whose home and session bus are the test's own, and a site that signs every visitor of `/sign-in` in.
struct Desk {
    user: User,
    site: Site,
    home: PathBuf,
}

impl Desk {
    fn new() -> Self {
        let (mut user, site) = (User::new(), Site::start());
        let home = user.home.with_file_name("person");
        fs::create_dir_all(home.join("run")).unwrap();
        let under = |folder| home.join(folder).to_str().unwrap().to_owned();
        user.variables.extend([
            ("HOME", under("")),
            ("XDG_CONFIG_HOME", under(".config")),
            ("CHROME_CONFIG_HOME", under(".config")),
            ("XDG_DATA_HOME", under(".local/share")),
            ("XDG_CACHE_HOME", under(".cache")),
            ("XDG_RUNTIME_DIR", under("run")),
            ("XDG_CURRENT_DESKTOP", "GNOME".to_owned()),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", under("run/no-bus"))),
        ]);
        // On another host, so that its cookie is not among those of localhost.
        let churn = site.page("/churn", CHURN);
        site.route("/sign-in", move |_| {
            let page = Response::html(format!("<script>onload = () => location = '{churn}'</script>"));
            SET_COOKIES.iter().fold(page, |page, cookie| page.header("Set-Cookie", cookie))
        });
        site.route("/", |request| Response::html(request.header("cookie").unwrap_or_default().to_owned()));
        Self { user, site, home }
    }

    /// Starts a session bus with an unlocked keyring, for all later programs.
    fn start_keyring(&mut self) -> Running {
        let script = "printf pass | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
            echo $DBUS_SESSION_BUS_ADDRESS; wait";
        let mut bus = Running::start(
            self.user.program("dbus-run-session").args(["--", "sh", "-c", script]).stdout(Stdio::piped()),
        );
        let address = BufReader::new(bus.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        self.user.variables.push(("DBUS_SESSION_BUS_ADDRESS", address));
        // Ask the bus, because a call to the keyring itself would start a second, locked keyring.
        let has_owner = "--print-reply --dest=org.freedesktop.DBus / \
            org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets";
        eventually("the keyring is on the bus", || {
            self.user.program("dbus-send").args(has_owner.split(' ')).output().unwrap().status.success()
        });
        bus
    }

    fn start_chromium(&self, password_store: &str) -> Running {
        let flags = "--headless --no-sandbox --no-first-run --disable-background-networking --disable-component-update \
            --disable-breakpad --remote-debugging-port=0";
        let mut command = self.user.program("chromium");
        command.args(flags.split(' ')).arg(OFFLINE_ARG).arg(format!("--password-store={password_store}"));
        command.arg(format!("--user-data-dir={}", self.home.join(".config/chromium").display()));
        Running::start(command.arg(self.site.cross_url("/sign-in")).stdout(Stdio::null()))
    }

    fn start_firefox(&self) -> Running {
        let profile = self.home.join(".mozilla/firefox/x1y2.default-esr");
        fs::create_dir_all(&profile).unwrap();
        let closed_port: u16 = refused_url().trim_end_matches('/').rsplit(':').next().unwrap().parse().unwrap();
        // All but loopback goes to a proxy that is not there.
        let preferences = json!({
            "network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
            "network.proxy.http": "127.0.0.1", "network.proxy.http_port": closed_port,
            "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": closed_port,
            "network.dns.forceResolve": "127.0.0.1", "network.trr.mode": 5,
            "network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false,
            "datareporting.policy.dataSubmissionEnabled": false, "browser.preonboarding.enabled": false,
            "browser.sessionstore.interval": 100, "browser.sessionstore.interval.idle": 100,
        });
        let lines =
            preferences.as_object().unwrap().iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
        fs::write(profile.join("user.js"), lines.collect::<String>()).unwrap();
        let mut command = self.user.program("firefox-esr");
        command.args(["--headless", "--no-remote", "--profile"]).arg(profile).arg(self.site.cross_url("/sign-in"));
        Running::start(command.stdout(Stdio::null()))
    }

    /// Waits until the one profile has stored the site's cookies.
    fn wait_for_the_store(&self) {
        let mut program = self.user.talk(&["run"]);
        eventually("the browser has stored its cookies", || {
            let listed = program.ask(json!({"action": "cookie_profiles", "domains": ["localhost"]}));
            listed["profiles"][0]["cookies"] == 4
        });
    }

    /// Imports into a new browser, checks what the site is sent, and gives the import's result.
    fn import_and_visit(&self) -> Value {
        let mut program = self.user.talk(&["run", "--allow-cookie-import"]);
        let imported = program.ask(json!({"action": "cookie_import", "domains": ["localhost"]}));
        assert_eq!((&imported["imported"], &imported["skipped"]), (&json!(4), &json!({})), "{imported}");
        let opened = program.ask(json!({"action": "open", "url": self.site.cross_url("/")})).to_string();
        assert!(opened.contains("a=[cookie]") && !opened.contains("login-of-ada"), "{opened}");
        let visit = self.site.requests().into_iter().rfind(|request| request.path == "/").unwrap();
        let mut sent: Vec<_> = visit.header("cookie").unwrap().split("; ").collect();
        sent.sort_unstable();
        assert_eq!(sent, ["a=the-login-of-ada", "b=secure", "d=session"]);

        program.ask(json!({"action": "state_save", "path": "state.json", "overwrite": true}));
        let state: Value = serde_json::from_slice(&fs::read(self.user.path("state.json")).unwrap()).unwrap();
        let field = |name: &str, field: &str| {
            state["cookies"].as_array().unwrap().iter().find(|cookie| cookie["name"] == name).unwrap()[field].clone()
        };
        let kept = [field("a", "httpOnly"), field("a", "sameSite"), field("b", "secure"), field("b", "sameSite")];
        assert_eq!(json!(kept), json!([true, "Strict", true, "None"]));
        let kept = [field("b", "partitionKey"), field("c", "path"), field("d", "expires")];
        assert_eq!(json!(kept), json!(["http://localhost", "/docs", -1]));
        // A wrong unit or epoch would be off by years.
        let days_left = (field("a", "expires").as_f64().unwrap()
            - std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64())
            / 86400.0;
        assert_eq!(days_left.round(), 1.0);
        program.finish();
        imported
    }
}

#[test]
fn chromium_without_a_keyring_is_read_while_it_runs_and_afterwards() {
    let desk = Desk::new();
    let chromium = desk.start_chromium("basic");
    desk.wait_for_the_store();
    let imported = desk.import_and_visit();
    assert_eq!([&imported["browser"], &imported["profile"]], ["chromium", "Default"]);
    chromium.quit();
    desk.import_and_visit();

    let copy = desk.home.join(".config/google-chrome/Profile 1");
    fs::create_dir_all(&copy).unwrap();
    fs::copy(desk.home.join(".config/chromium/Default/Cookies"), copy.join("Cookies")).unwrap();
    let listed = desk.user.text(&["cookie-profiles", "localhost"]);
    assert!(listed.contains("chrome \"Profile 1\": 4 cookies"), "{listed}");
    let fails = |words: &[&str]| desk.user.failure(&[&["--allow-cookie-import", "cookie-import"], words].concat(), 2);
    assert!(fails(&["localhost"]).contains("cookie_profile_ambiguous"));
    assert!(fails(&["example.com"]).contains("cookies_not_found"));
    assert!(fails(&["localhost", "--browser", "brave"]).contains("browser_not_installed"));
    let chosen = desk.user.text(&["cookie-import", "localhost", "--profile", "Profile 1"]);
    assert_eq!(chosen.trim(), "imported 4 cookies from chrome \"Profile 1\"");
}

#[test]
fn chromium_with_gnome_keyring_is_read_only_with_that_keyring() {
    let mut desk = Desk::new();
    let keyring = desk.start_keyring();
    let chromium = desk.start_chromium("gnome-libsecret");
    desk.wait_for_the_store();
    desk.import_and_visit();
    chromium.quit();

    drop(keyring);
    let mut program = desk.user.talk(&["run", "--allow-cookie-import"]);
    let refused = program.ask(json!({"action": "cookie_import", "domains": ["localhost"]})).to_string();
    assert!(refused.contains("4 without a key") && refused.contains("Secret Service gave no key"), "{refused}");
}

#[test]
fn firefox_is_read_while_it_runs_and_after_a_crash() {
    let desk = Desk::new();
    let firefox = desk.start_firefox();
    desk.wait_for_the_store();
    assert_eq!(desk.import_and_visit()["browser"], "firefox");
    drop(firefox);
    desk.import_and_visit();
}

#[test]
fn a_project_cannot_consent_for_the_user() {
    let desk = Desk::new();
    fs::write(desk.user.path("tabwire.toml"), "allowCookieImport = true").unwrap();
    assert!(desk.user.failure(&["cookie-import", "localhost"], 2).contains("allowCookieImport"));
}

#[test]
fn a_browser_folder_that_cannot_be_read_is_not_taken_for_no_browser() {
    use std::os::unix::fs::PermissionsExt;

    let (user, home) = crate::newcomer::newcomer();
    let (program, folder) = (home.with_file_name("tabwire"), home.join(".config/chromium"));
    crate::newcomer::write(&folder.join("Default/Cookies"), "");
    // Root can read anything, so it runs a copy of the program as another user.
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_tabwire")).arg(&program).status().unwrap().success());
    let set_mode = |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    set_mode(home.parent().unwrap(), 0o755);
    set_mode(&folder, 0o000);
    crate::newcomer::write(&user.path("script"), r#"{"action": "cookie_profiles"}"#);
    let mut command = user.program(program.to_str().unwrap());
    if rustix::process::geteuid().is_root() {
        command.uid(65534).gid(65534);
    }
    let output = command.args(["run", "script"]).output().unwrap();
    set_mode(&folder, 0o700);
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(reply["error"]["message"].as_str().is_some_and(|it| it.contains("folder of chromium")), "{reply}");
    assert!(reply["error"]["hint"].as_str().unwrap().contains("Privacy & Security"));
}
