use serde_json::json;

#[cfg(unix)]
use crate::processes::{Signal, signal};
use crate::{
    mcp,
    processes::is_running,
    support::{Conversation, User, eventually},
};

/// Starts `run` or `mcp` with a browser, and gives the browser's process id.
fn with_browser(user: &User, front_end: &str) -> (Conversation, u64) {
    let start = json!({"action": "start"});
    let mut program =
        if front_end == "mcp" { mcp::handshake(user, &["mcp", "--structured"]) } else { user.talk(&[front_end]) };
    let status = if front_end == "mcp" { mcp::structured(&mut program, start) } else { program.ask(start) };
    let browser = status["browserPid"].as_u64().unwrap_or_else(|| panic!("{status}"));
    assert!(is_running(browser) && !user.profiles().is_empty());
    (program, browser)
}

#[test]
fn the_end_of_input_closes_the_browser_and_removes_its_profile() {
    for front_end in ["run", "mcp"] {
        let user = User::new();
        let (program, browser) = with_browser(&user, front_end);
        assert!(program.finish().0.success());
        assert!(!is_running(browser) && user.profiles().is_empty(), "{front_end}");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_closes_the_browser_and_removes_its_profile() {
    for (front_end, sent, status) in [("run", Signal::INT, 130), ("mcp", Signal::TERM, 143)] {
        let user = User::new();
        let (mut program, browser) = with_browser(&user, front_end);
        signal(program.child.id().into(), sent);
        assert_eq!(program.exit().code(), Some(status));
        assert!(!is_running(browser) && user.profiles().is_empty(), "{front_end}");
    }
    let user = User::new();
    let browser = user.json(&["start"])["browserPid"].as_u64().unwrap();
    let background = user.background_pid();
    signal(background, Signal::TERM);
    eventually("the background process exits", || !is_running(background));
    assert!(!is_running(browser) && user.profiles().is_empty() && !user.socket().exists());
}

#[test]
fn sigkill_leaves_no_browser_and_the_next_start_sweeps_its_profile() {
    let user = User::new();
    let (mut program, browser) = with_browser(&user, "run");
    program.child.kill().unwrap();
    program.exit();
    eventually("the browser exits", || !is_running(browser));
    assert_eq!(user.profiles().len(), 1);
    assert!(with_browser(&user, "run").0.finish().0.success());
    assert_eq!(user.profiles(), Vec::<std::path::PathBuf>::new());
}
