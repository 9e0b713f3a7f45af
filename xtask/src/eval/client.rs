//! Drives a `tabwire run` process, as any program would.

mod action;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabwire_testkit::OFFLINE_ARG;

pub(super) use self::action::{Action, Place};

/// The options by which an evaluation chooses and configures the program.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// The tabwire to measure, in place of a new `dist` build.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Print every action and result.
    #[arg(long)]
    verbose: bool,
    /// Flags for tabwire, after `--`, such as --headed.
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Options {
    /// Builds the program unless one was given.
    pub(crate) fn program(self) -> Result<Program> {
        let binary = match self.binary {
            Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
            None => crate::demo::build("dist")?,
        };
        Ok(Program { binary, flags: self.flags, verbose: self.verbose })
    }
}

pub(crate) struct Program {
    pub binary: PathBuf,
    pub flags: Vec<String>,
    pub verbose: bool,
}

impl Program {
    /// Starts a session that reaches only loopback, and keeps its files in `folder`.
    pub(super) fn start(&self, folder: &Path) -> Result<Client> {
        self.start_with(folder, |_| {})
    }

    /// The same, with further flags or variables.
    pub(crate) fn start_with(&self, folder: &Path, configure: impl FnOnce(&mut Command)) -> Result<Client> {
        let mut command = Command::new(&self.binary);
        command.arg("run").arg(format!("--browser-arg={OFFLINE_ARG}")).args(&self.flags).current_dir(folder);
        configure(&mut command);
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.with_context(|| format!("cannot run {}", self.binary.display()))?;
        let results = BufReader::new(process.stdout.take().context("tabwire has no output")?);
        Ok(Client { process, results, verbose: self.verbose, calls: 0 })
    }
}

/// The parts of a successful result that evaluations read.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    pub changes: String,
    pub text: String,
}

#[derive(Deserialize)]
struct Verdict {
    ok: bool,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    code: String,
    message: String,
}

/// A session, which ends when this is dropped.
pub(crate) struct Client {
    process: Child,
    results: BufReader<ChildStdout>,
    verbose: bool,
    calls: usize,
}

impl Client {
    /// Any result but a success is an error.
    pub(super) fn call(&mut self, action: &Action<'_>) -> Result<Reply> {
        self.exchange(action)
    }

    /// Sends the action with a ref in place of its selector, as a model would, if its element has one.
    pub(super) fn call_by_ref(&mut self, action: &Action<'_>) -> Result<Reply> {
        let mut action = serde_json::to_value(action)?;
        if let Some(selector) = action.get_mut("selector") {
            let scoped =
                self.exchange::<Reply>(&json!({"action": "snapshot", "selector": selector})).unwrap_or_default();
            let mut words = scoped.text.lines().take(1).flat_map(|line| line.split([' ', ':']));
            if let Some(reference) = words.find(|word| word.starts_with("@e")) {
                *selector = reference.into();
            }
        }
        self.exchange(&action)
    }

    /// Sends one line of a recorded script.
    pub(super) fn replay(&mut self, line: &str) -> Result<Reply> {
        self.exchange(&serde_json::from_str::<serde_json::Value>(line)?)
    }

    /// Runs a script in the page. It is no [`Action`], so that only a harness can send one.
    pub(super) fn evaluate<T: DeserializeOwned>(&mut self, script: &str) -> Result<T> {
        #[derive(Serialize)]
        #[serde(tag = "action", rename = "evaluate")]
        struct Evaluate<'a> {
            script: &'a str,
        }
        #[derive(Deserialize)]
        struct Evaluated<T> {
            value: T,
        }
        Ok(self.exchange::<Evaluated<T>>(&Evaluate { script })?.value)
    }

    pub(super) fn calls(&self) -> usize {
        self.calls
    }

    /// Sends an action, and returns its result as JSON text, whether or not it succeeded.
    pub(crate) fn send(&mut self, action: &impl Serialize) -> Result<String> {
        let action = serde_json::to_string(action)?;
        writeln!(self.process.stdin.as_mut().context("tabwire has no input")?, "{action}")?;
        self.calls += 1;
        let mut result = String::new();
        ensure!(self.results.read_line(&mut result)? > 0, "tabwire ended during {action}");
        if self.verbose {
            eprint!("> {action}\n< {result}");
        }
        Ok(result)
    }

    fn exchange<T: DeserializeOwned>(&mut self, action: &impl Serialize) -> Result<T> {
        let (result, action) = (self.send(action)?, serde_json::to_string(action)?);
        match serde_json::from_str(&result)? {
            Verdict { ok: true, .. } => Ok(serde_json::from_str(&result)?),
            Verdict { error: Some(Failure { code, message }), .. } => bail!("{action} gave {code}: {message}"),
            Verdict { .. } => bail!("{action} gave {result}"),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the input, at which tabwire closes its browser and exits.
        let _ = self.process.wait();
    }
}
