//! tabwire over MCP, with its own CPU time in each answer.

use anyhow::{Context, Result};
use serde::Serialize;

use super::mcp::{Answer, Mcp};
use super::process::Process;
use super::stage::{Folder, Stage};

/// The most that a result may hold.
pub(super) const MAX_CHARS: u32 = 5_000_000;

/// The longest that an action may take.
const MAX_TIMEOUT_MS: u32 = 120_000;

/// The actions that the suites use.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Action<'a> {
    Open { url: &'a str, changes: bool },
    Back,
    Snapshot { max_chars: u32 },
    Read,
    Find { text: &'a str },
    Screenshot,
    Click { selector: &'a str },
    Hover { selector: &'a str },
    Fill { selector: &'a str, value: &'a str },
    Select { selector: &'a str, values: &'a [&'a str] },
    Check { selector: &'a str },
    Press { selector: &'a str, key: &'a str },
    Scroll { selector: &'a str },
    Wait { text: &'a str },
    Dialog { accept: bool },
    Evaluate { script: &'a str },
    Console,
    Requests { limit: u32 },
    TabNew { url: &'a str },
    TabClose,
    Close,
}

impl<'a> Action<'a> {
    pub(super) const WHOLE_SNAPSHOT: Self = Self::Snapshot { max_chars: MAX_CHARS };

    /// Opens a page without showing it.
    pub(super) fn load(url: &'a str) -> Self {
        Self::Open { url, changes: false }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Arguments<'a> {
    #[serde(flatten)]
    action: Action<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_ms: Option<u32>,
}

pub(super) struct Browse {
    pub mcp: Mcp,
    timeout_ms: Option<u32>,
    pub calls: u32,
}

impl Browse {
    pub(super) fn start(stage: &Stage, folder: &Folder, flags: &[&str]) -> Result<Self> {
        let mcp = Mcp::start(stage.tabwire(folder).arg("mcp").args(flags), stage.program.verbose)?;
        Ok(Self { mcp, timeout_ms: None, calls: 0 })
    }

    /// Uses the longest timeout, for pages on which the browser itself is slow.
    pub(super) fn with_long_timeout(self) -> Self {
        Self { timeout_ms: Some(MAX_TIMEOUT_MS), ..self }
    }

    pub(super) fn process(&self) -> Process {
        self.mcp.process()
    }

    /// Runs an action, and fails unless it succeeds.
    pub(super) fn call(&mut self, action: Action<'_>) -> Result<Answer> {
        self.expect(action, "")
    }

    /// Runs an action, and fails unless it succeeds and its answer contains `expected`.
    pub(super) fn expect(&mut self, action: Action<'_>, expected: &str) -> Result<Answer> {
        self.attempt(action)?.succeeded().and_then(|it| it.saying(expected)).with_context(|| format!("{action:?}"))
    }

    /// Runs an action, and returns its answer even if that is an error.
    pub(super) fn attempt(&mut self, action: Action<'_>) -> Result<Answer> {
        self.calls += 1;
        let before = self.process().cpu_times()?;
        let mut answer = self.mcp.call("browse", &Arguments { action, timeout_ms: self.timeout_ms })?;
        answer.cost.own_cpu = Some(self.process().cpu_times()?.milliseconds_since(&before));
        Ok(answer)
    }
}

/// The ref on the line of a snapshot that has `label`.
pub(super) fn reference(snapshot: &Answer, label: &str) -> Result<String> {
    Ok(format!("@{}", snapshot.reference(label, " @")?))
}
