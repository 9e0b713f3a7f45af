//! A scratch user, and ways to talk to the program as that user.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::mpsc::{Receiver, channel},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tabwire_testkit::OFFLINE_ARG;

/// Long enough that reaching it means a hang, even on a slow machine.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(90);

pub(crate) const SEARCH_PAGE: &str = r#"<!doctype html><title>Library</title><h1>Catalogue</h1>
<form onsubmit="event.preventDefault(); out.textContent = 'Results for ' + q.value">
<input type=search id=q aria-label="Search books"><button>Go</button></form><p id=out></p>"#;

/// A working directory and a `TABWIRE_HOME`. Its sessions are closed when it is dropped.
pub(crate) struct User {
    scratch: tempfile::TempDir,
    pub(crate) home: PathBuf,
    /// More environment variables, for every program.
    pub(crate) variables: Vec<(&'static str, String)>,
}

impl User {
    pub(crate) fn new() -> Self {
        Self::with_home("home")
    }

    pub(crate) fn with_home(home: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let user = Self { home: real(scratch.path()).join(home), scratch, variables: Vec::new() };
        fs::create_dir_all(&user.home).unwrap();
        fs::create_dir(user.path("")).unwrap();
        user
    }

    /// A path under the working directory.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        real(self.scratch.path()).join("work").join(native(name))
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TABWIRE_")) {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned());
        command.current_dir(self.path("")).env("TABWIRE_HOME", &self.home).env("TABWIRE_BROWSER_ARGS", OFFLINE_ARG);
        command
    }

    pub(crate) fn tabwire(&self, words: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tabwire"));
        command.args(words);
        command
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub(crate) fn text(&self, words: &[&str]) -> String {
        succeeded(self.tabwire(words).output().unwrap())
    }

    #[track_caller]
    pub(crate) fn json(&self, words: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[&["--json"], words].concat())).unwrap()
    }

    /// The message of a command that must fail with this exit status.
    #[track_caller]
    pub(crate) fn failure(&self, words: &[&str], status: i32) -> String {
        let output = self.tabwire(words).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub(crate) fn talk(&self, words: &[&str]) -> Conversation {
        converse(self.tabwire(words))
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.home.join("sessions/default.sock")
    }

    pub(crate) fn background_pid(&self) -> u64 {
        self.background_pid_of("default")
    }

    pub(crate) fn background_pid_of(&self, session: &str) -> u64 {
        let log = fs::read_to_string(self.home.join(format!("sessions/{session}.log"))).unwrap();
        log.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
    }

    pub(crate) fn profiles(&self) -> Vec<PathBuf> {
        entries(&self.home.join("profiles"))
    }
}

impl Drop for User {
    fn drop(&mut self) {
        for socket in
            entries(&self.home.join("sessions")).iter().filter(|file| file.extension() == Some("sock".as_ref()))
        {
            let _ = self.tabwire(&["close", "--session"]).arg(socket.file_stem().unwrap()).output();
        }
    }
}

pub(crate) fn converse(mut command: Command) -> Conversation {
    // Pipe standard error too: on the test runner's terminal, the program would prompt for consent.
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(child.stderr.take().unwrap());
    thread::spawn(move || log.lines().map_while(Result::ok).for_each(|line| eprintln!("{line}")));
    let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
    thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    Conversation { child, lines }
}

/// A running `tabwire run` or `tabwire mcp`.
pub(crate) struct Conversation {
    pub(crate) child: Child,
    lines: Receiver<String>,
}

impl Conversation {
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn send(&mut self, message: &Value) {
        self.write(format!("{message}\n").as_bytes());
    }

    #[track_caller]
    pub(crate) fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(TIMEOUT).expect("an answer")).unwrap()
    }

    #[cfg(unix)]
    pub(crate) fn try_receive(&mut self) -> Option<Value> {
        self.lines.try_recv().ok().map(|line| serde_json::from_str(&line).unwrap())
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, message: Value) -> Value {
        self.send(&message);
        self.receive()
    }

    /// Ends the input, and gives the exit status and the lines not yet received.
    pub(crate) fn finish(mut self) -> (ExitStatus, Vec<String>) {
        drop(self.child.stdin.take());
        (self.exit(), self.lines.iter().collect())
    }

    pub(crate) fn exit(&mut self) -> ExitStatus {
        eventually("the program exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            crate::processes::end(self.child.id().into());
            let _ = self.child.wait();
        }
    }
}

#[track_caller]
pub(crate) fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut is_true: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !is_true() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn ref_of<'a>(text: &'a str, label: &str) -> &'a str {
    let mut words = text.lines().filter(|line| line.contains(label)).flat_map(str::split_whitespace);
    words.find(|word| word.starts_with("@e")).unwrap_or_else(|| panic!("no ref for {label} in {text}"))
}

#[track_caller]
pub(crate) fn assert_private(path: &Path) {
    assert!(tabwire_private::is_private(path).unwrap(), "others can open {path:?}");
}

/// The path as the program will report it: on Unix without links, and on Windows without the `\\?\` prefix.
pub(crate) fn real(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

/// A path with this system's separators.
pub(crate) fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// A program that exits at once, and so is no browser.
pub(crate) const NOT_A_BROWSER: &str =
    if cfg!(windows) { r"C:\Windows\System32\hostname.exe" } else { "/usr/bin/false" };

/// The Python that has the official MCP client.
pub(crate) fn python() -> String {
    let program = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    format!("{}/../../target/python/{program}", env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}
