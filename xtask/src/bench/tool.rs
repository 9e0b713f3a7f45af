//! The same six actions on each tool that is compared.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::browse::{self, Action, Browse};
use super::mcp::{Answer, Mcp, milliseconds};
use super::peers;
use super::report::{Cost, TABWIRE};
use super::stage::{Folder, Stage};

/// Where a command line saves its screenshot.
const SHOT: &str = "shot.png";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Tabwire,
    TabwireCommandLine,
    AgentBrowser,
    AgentBrowserCommandLine,
    Playwright,
    DevTools,
}

impl Kind {
    pub(super) const OURS: [Self; 2] = [Self::Tabwire, Self::TabwireCommandLine];
    pub(super) const PEERS: [Self; 4] =
        [Self::AgentBrowser, Self::AgentBrowserCommandLine, Self::Playwright, Self::DevTools];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Tabwire => TABWIRE,
            Self::TabwireCommandLine => "tabwire-cli",
            Self::AgentBrowser => "agent-browser",
            Self::AgentBrowserCommandLine => "agent-browser-cli",
            Self::Playwright => "playwright-mcp",
            Self::DevTools => "devtools-mcp",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    Open(&'a str),
    Snapshot,
    Click(&'a str),
    Fill(&'a str, &'a str),
    Evaluate(&'a str),
    Screenshot,
}

/// Translates an action into the name and arguments of a peer's MCP tool.
pub(super) type Dialect = fn(Step<'_>) -> (&'static str, Value);

enum Interface {
    Browse(Browse),
    Peer(Mcp, Dialect),
    CommandLine,
}

/// A running tool. Its browser is closed when this is dropped.
pub(super) struct Tool<'a> {
    kind: Kind,
    interface: Interface,
    stage: &'a Stage,
    folder: &'a Folder,
}

impl<'a> Tool<'a> {
    pub(super) fn start(kind: Kind, stage: &'a Stage, folder: &'a Folder) -> Result<Self> {
        let peer = |command: &mut Command, dialect| {
            Mcp::start(command, stage.program.verbose).map(|it| Interface::Peer(it, dialect))
        };
        let interface = match kind {
            Kind::Tabwire => Interface::Browse(Browse::start(stage, folder, &[])?),
            Kind::AgentBrowser => peer(peers::agent_browser(stage, folder).arg("mcp"), peers::agent_browser_call)?,
            Kind::Playwright => peer(&mut peers::playwright(stage, folder), peers::playwright_call)?,
            Kind::DevTools => peer(&mut peers::devtools(stage, folder), peers::devtools_call)?,
            Kind::TabwireCommandLine | Kind::AgentBrowserCommandLine => Interface::CommandLine,
        };
        Ok(Self { kind, interface, stage, folder })
    }

    pub(super) fn server(&mut self) -> Option<&mut Mcp> {
        match &mut self.interface {
            Interface::Browse(Browse { mcp, .. }) | Interface::Peer(mcp, _) => Some(mcp),
            Interface::CommandLine => None,
        }
    }

    /// Runs an action, and fails unless it succeeds.
    pub(super) fn perform(&mut self, step: Step<'_>) -> Result<Answer> {
        let answer = match &mut self.interface {
            Interface::Browse(browse) => browse.attempt(action(step)),
            Interface::Peer(mcp, dialect) => {
                let (tool, arguments) = dialect(step);
                mcp.call(tool, &arguments)
            }
            Interface::CommandLine => self.run_step(step),
        };
        answer.and_then(Answer::succeeded).with_context(|| format!("{step:?}"))
    }

    /// The ref on the line of a snapshot that has `label`, as this tool takes it.
    pub(super) fn reference(&self, snapshot: &Answer, label: &str) -> Result<String> {
        match self.kind {
            Kind::Tabwire | Kind::TabwireCommandLine => browse::reference(snapshot, label),
            Kind::AgentBrowser | Kind::AgentBrowserCommandLine => {
                Ok(format!("@{}", snapshot.reference(label, "ref=")?))
            }
            Kind::Playwright => snapshot.reference(label, "ref="),
            Kind::DevTools => snapshot.reference(label, "uid="),
        }
    }

    fn run_step(&self, step: Step<'_>) -> Result<Answer> {
        let (is_ours, max_chars) = (self.kind == Kind::TabwireCommandLine, browse::MAX_CHARS.to_string());
        let shot = self.folder.path().join(SHOT);
        let mut answer = match step {
            Step::Open(url) if is_ours => self.run(&["open", url, "--no-changes"]),
            Step::Open(url) => self.run(&["open", url]),
            Step::Snapshot if is_ours => self.run(&["snapshot", "--max-chars", &max_chars]),
            Step::Snapshot => self.run(&["snapshot"]),
            Step::Click(element) => self.run(&["click", element]),
            Step::Fill(element, value) => self.run(&["fill", element, value]),
            Step::Evaluate(script) => self.run(&[if is_ours { "evaluate" } else { "eval" }, script]),
            Step::Screenshot => self.run(&["screenshot", &shot.to_string_lossy()]),
        }?;
        if let Ok(image) = fs::read(&shot) {
            answer.image = image;
            fs::remove_file(shot)?;
        }
        Ok(answer)
    }

    fn run(&self, words: &[&str]) -> Result<Answer> {
        let mut command = match self.kind {
            Kind::TabwireCommandLine => self.stage.tabwire(self.folder),
            _ => peers::agent_browser(self.stage, self.folder),
        };
        let began = Instant::now();
        let output = command.args(words).output()?;
        let cost = Cost { elapsed: milliseconds(began.elapsed()), own_cpu: None };
        let is_error = !output.status.success();
        let text = String::from_utf8_lossy(if is_error { &output.stderr } else { &output.stdout }).into_owned();
        if self.stage.program.verbose {
            eprintln!("> {words:?}\n< {text:.2000}");
        }
        Ok(Answer { text, image: Vec::new(), is_error, cost })
    }
}

impl Drop for Tool<'_> {
    fn drop(&mut self) {
        // These tools keep their browser in a background process. The others close it when their input ends.
        let _ = match &mut self.interface {
            Interface::CommandLine => self.run(&["close"]),
            Interface::Peer(mcp, _) if self.kind == Kind::AgentBrowser => mcp.call("agent_browser_close", &json!({})),
            Interface::Peer(..) | Interface::Browse(_) => return,
        };
    }
}

fn action(step: Step<'_>) -> Action<'_> {
    match step {
        Step::Open(url) => Action::load(url),
        Step::Snapshot => Action::WHOLE_SNAPSHOT,
        Step::Click(selector) => Action::Click { selector },
        Step::Fill(selector, value) => Action::Fill { selector, value },
        Step::Evaluate(script) => Action::Evaluate { script },
        Step::Screenshot => Action::Screenshot,
    }
}
