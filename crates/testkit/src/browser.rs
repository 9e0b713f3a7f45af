//! A real Chromium with a debugging port, as a person or a service would have started it.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::OFFLINE_ARG;

/// A headless Chromium with one empty tab. It is killed when dropped.
#[derive(Debug)]
pub struct DebuggableBrowser {
    child: Child,
    ws_url: String,
    _profile: TempDir,
}

impl DebuggableBrowser {
    /// Starts one, and waits until it listens.
    pub fn start() -> Self {
        Self::with(&["about:blank"])
    }

    /// The same with more arguments, the last of them its tab's address.
    pub fn with(arguments: &[&str]) -> Self {
        let profile = tempfile::tempdir().expect("a temporary folder");
        fs::create_dir(profile.path().join("tmp")).expect("a folder in it");
        let named = std::env::var("CHROME_PATH").ok().filter(|path| !path.is_empty());
        let usual = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"].map(str::to_owned);
        let spawn = |program: String| {
            Command::new(program)
                .args(["--headless", "--no-sandbox", "--no-first-run", "--disable-gpu", "--password-store=basic"])
                .args(["--disable-background-networking", "--disable-component-update", "--disable-sync", OFFLINE_ARG])
                .args(["--remote-debugging-port=0", &format!("--user-data-dir={}", profile.path().display())])
                .args(arguments)
                .env("TMPDIR", profile.path().join("tmp"))
                // Its downloads go under its home.
                .env("HOME", profile.path())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .ok()
        };
        let mut child = named.into_iter().chain(usual).find_map(spawn).expect("Chromium on PATH, or CHROME_PATH");
        let mut lines = BufReader::new(child.stderr.take().expect("a piped stderr")).lines().map_while(Result::ok);
        let ws_url = lines.find_map(|line| line.strip_prefix("DevTools listening on ").map(str::to_owned));
        // A browser whose stderr fills up stops.
        std::thread::spawn(move || lines.for_each(drop));
        Self { child, ws_url: ws_url.expect("the browser's address"), _profile: profile }
    }

    /// One whose tab is on `url`.
    pub fn on(url: &str) -> Self {
        Self::with(&[url])
    }

    /// Its `ws://…/devtools/browser/…` address.
    pub fn ws_url(&self) -> &str {
        &self.ws_url
    }

    /// Its host and port.
    pub fn address(&self) -> &str {
        self.ws_url.split('/').nth(2).expect("a host in the address")
    }

    /// The `http://` address that answers `/json/version`.
    pub fn http_url(&self) -> String {
        format!("http://{}", self.address())
    }

    /// Whether its main process still runs.
    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Kills it. Its other processes follow by themselves.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for DebuggableBrowser {
    fn drop(&mut self) {
        self.kill();
    }
}
