use std::{fs, process::Stdio};

use tabwire_testkit::Site;

use crate::{
    processes::{Signal, is_running, signal},
    support::{NOT_A_BROWSER, SEARCH_PAGE, User, assert_private, eventually, succeeded},
};

#[test]
fn commands_that_need_no_browser_start_no_process() {
    let user = User::new();
    assert_eq!(user.text(&["status"]), "not_started\n");
    assert_eq!(user.json(&["close"])["ok"], true);
    assert!(user.text(&["help", "fill"]).contains("submit"));
    assert!(user.text(&["fill", "--help"]).contains("--submit"));
    assert!(user.failure(&["fill", "@e1"], 2).contains("value is missing"));
    assert_eq!(fs::read_dir(&user.home).unwrap().count(), 0);
}

#[test]
fn racing_commands_get_one_private_process_even_in_a_deep_home() {
    let user = User::with_home(&"deep/".repeat(30));
    let count =
        || user.tabwire(&["evaluate", "window.n = (window.n ?? 0) + 1"]).stdout(Stdio::piped()).spawn().unwrap();
    let racers = [count(), count(), count(), count(), count()];
    let mut counts = racers.map(|racer| succeeded(racer.wait_with_output().unwrap()));
    counts.sort();
    assert_eq!(counts.concat(), "1\n2\n3\n4\n5\n");
    assert_private(&user.socket());
    assert_private(&user.home.join("sessions"));
}

#[test]
fn close_ends_the_process_and_the_next_command_starts_another() {
    let user = User::new();
    let browser = user.json(&["start"])["browserPid"].as_u64().unwrap();
    let background = user.background_pid();
    assert_eq!(user.text(&["close"]), "ended\n");
    assert!(!is_running(browser) && user.profiles().is_empty() && !user.socket().exists());
    assert_eq!(user.text(&["evaluate", "1"]), "1\n");
    eventually("the first process exits", || !is_running(background));
    assert_eq!(user.json(&["status"])["state"], "active");
}

#[test]
fn an_idle_process_ends_but_not_during_a_call() {
    let user = User::new();
    let slow = "new Promise(done => setTimeout(done, 600, 1))";
    assert_eq!(user.text(&["--idle-timeout", "0.2", "evaluate", slow]), "1\n");
    let background = user.background_pid();
    eventually("the process exits", || !is_running(background));
    assert!(user.profiles().is_empty() && !user.socket().exists());
}

#[test]
fn a_killed_process_fails_its_call_once_and_is_replaced() {
    let (user, site) = (User::new(), Site::start());
    let browser = user.json(&["start", &site.page("/", SEARCH_PAGE)])["browserPid"].as_u64().unwrap();
    let (running, background) = (site.gate("/running"), user.background_pid());
    let caller = user.tabwire(&["evaluate", "fetch('/running')"]).stderr(Stdio::piped()).spawn().unwrap();
    running.wait_for_request();
    signal(background, Signal::KILL);
    let output = caller.wait_with_output().unwrap();
    assert!(output.status.code() == Some(3) && output.stderr.starts_with(b"error session_lost"), "{output:?}");
    eventually("the browser exits", || !is_running(browser) && !is_running(background));
    assert!(user.socket().exists());
    assert_eq!(user.text(&["status"]), "ended\n");
    assert!(user.failure(&["evaluate", "1"], 3).contains("its background process died"));
    user.text(&["start"]);
    assert_eq!(user.text(&["evaluate", "1"]), "1\n");
}

#[test]
fn a_call_is_cancelled_when_its_command_goes_away() {
    let (user, site) = (User::new(), Site::start());
    user.text(&["open", &site.page("/", SEARCH_PAGE)]);
    let running = site.gate("/running");
    let mut caller = user.tabwire(&["evaluate", "fetch('/running')", "--timeout-ms", "120000"]).spawn().unwrap();
    running.wait_for_request();
    caller.kill().unwrap();
    caller.wait().unwrap();
    // The tab takes one call at a time, so this one would time out behind the other.
    assert_eq!(user.text(&["evaluate", "document.title"]), "<untrusted>Library</untrusted>\n");
}

#[test]
fn a_failed_launch_does_not_bind_the_next_command() {
    let user = User::new();
    assert!(user.failure(&["--browser-path", "./absent", "snapshot"], 3).starts_with("error browser_not_found"));
    assert!(user.failure(&["--browser-path", NOT_A_BROWSER, "snapshot"], 3).starts_with("error launch_failed"));
    assert_eq!(user.text(&["evaluate", "1"]), "1\n");
}

#[cfg(unix)]
#[test]
fn another_version_is_refused_and_can_still_close() {
    use std::{
        io::{BufRead, BufReader, Write},
        os::unix::net::UnixStream,
    };

    use serde_json::{Value, json};

    let user = User::new();
    user.text(&["start"]);
    let ask = |action: &str| -> Value {
        let mut socket = UnixStream::connect(user.socket()).unwrap();
        let request = json!({"version": "99.0.0", "action": {"action": action}, "format": "text", "caller": "new"});
        writeln!(socket, "{request}").unwrap();
        serde_json::from_str(&BufReader::new(socket).lines().last().unwrap().unwrap()).unwrap()
    };
    let refusal = ask("tabs")["done"].take();
    assert!(refusal["status"] == 2 && refusal["output"].as_str().unwrap().contains("is 99.0.0"), "{refusal}");
    assert_eq!(ask("close"), json!({"done": {"output": "ended", "status": 0}}));
}
