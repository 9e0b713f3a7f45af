//! What every measured program gets: the same offline browser, and a folder of its own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result};
use tabwire_testkit::OFFLINE_ARG;
use tempfile::TempDir;

use super::process::Process;
use crate::eval::client::Program;

pub(super) struct Browser {
    program: String,
    pub version: String,
}

pub(super) fn find_browser() -> Result<Browser> {
    let named = env::var("CHROME_PATH").ok().filter(|path| !path.is_empty());
    let usual = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"].map(str::to_owned);
    let ask = |program: String| {
        let output = Command::new(&program).arg("--version").output().ok().filter(|it| it.status.success())?;
        Some(Browser { program, version: String::from_utf8_lossy(&output.stdout).trim().to_owned() })
    };
    match named {
        Some(program) => ask(program).context("CHROME_PATH names no browser that runs"),
        None => usual.into_iter().find_map(ask).context("there is no Chromium on PATH; set CHROME_PATH"),
    }
}

/// The browser with the flags that keep it offline, quoted for a shell.
pub(super) fn browser_line() -> Result<String> {
    let browser = find_browser()?.program;
    let mut words = vec![&*browser, OFFLINE_ARG];
    words.extend(["--disable-background-networking", "--disable-component-update", "--disable-gpu"]);
    words.extend(Process(std::process::id()).is_root()?.then_some("--no-sandbox"));
    Ok(shlex::try_join(words)?)
}

pub(super) struct Stage {
    pub program: Program,
    launcher: TempDir,
}

impl Stage {
    pub(super) fn new(program: Program) -> Result<Self> {
        let stage = Self { program, launcher: tempfile::tempdir()? };
        write_script(&stage.browser(), &format!("exec {} \"$@\"", browser_line()?))?;
        Ok(stage)
    }

    /// A script that starts the browser. Not every tool can pass it flags.
    pub(super) fn browser(&self) -> PathBuf {
        self.launcher.path().join("browser")
    }

    pub(super) fn tabwire(&self, folder: &Folder) -> Command {
        let mut command = folder.command(&self.program.binary);
        command.env("TABWIRE_HOME", folder.path()).env("TABWIRE_BROWSER_PATH", self.browser());
        command.args(&self.program.flags);
        command
    }
}

/// Holds all that one program writes.
pub(super) struct Folder(TempDir);

impl Folder {
    pub(super) fn new() -> Result<Self> {
        // A short name, because sockets go in it.
        Ok(Self(tempfile::Builder::new().prefix("bench").tempdir()?))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // A proxy would bypass the rule that keeps the browser offline, and settings could select another browser.
        for (name, _) in env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            let is_setting = ["TABWIRE_", "AGENT_BROWSER_", "PLAYWRIGHT_MCP_"].iter().any(|it| upper.starts_with(it));
            if is_setting || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command.current_dir(self.path()).env("TMPDIR", self.path());
        command
    }

    /// The processes that were started in it and still run, apart from `spared`. They get a while to end.
    pub(super) fn stragglers(&self, spared: Option<Process>) -> Result<Vec<Process>> {
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            let mut left = Process::using(self.path())?;
            left.extend(spared.map(Process::children).transpose()?.into_iter().flatten());
            left.retain(|process| Some(*process) != spared);
            if left.is_empty() || Instant::now() > deadline {
                left.sort_by_key(|process| process.0);
                left.dedup();
                return Ok(left);
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

pub(super) fn write_script(path: &Path, line: &str) -> Result<()> {
    fs::write(path, format!("#!/bin/sh\n{line}\n"))?;
    make_executable(path)
}

pub(super) fn make_executable(path: &Path) -> Result<()> {
    crate::shell::output(Command::new("chmod").arg("u+x").arg(path)).map(drop)
}
