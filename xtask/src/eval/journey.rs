//! A new user's session in Gitea, from registering to deleting the repository, checked against the server's state.

mod checks;
mod export;
mod gitea;
mod steps;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::Lines;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::checks::Checker;
use self::gitea::Gitea;
use self::steps::{ATTACHMENT, PASSWORD, STEPS};
use super::client::{self, Action, Client, Program, Reply};

#[derive(clap::Args)]
pub(crate) struct Journey {
    /// How many times to play it, each on a new Gitea and a new browser.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// A Gitea 1.25, in place of the one that micromamba installs under target/.
    #[arg(long, value_name = "BINARY")]
    gitea: Option<PathBuf>,
    /// Record each run, acting by ref, and then replay that script on another new Gitea.
    #[arg(long)]
    replay: bool,
    /// Record each run, export it, and then run that test under Playwright on another new Gitea.
    #[arg(long, conflicts_with = "replay")]
    export: bool,
    #[command(flatten)]
    client: client::Options,
}

impl Journey {
    pub(crate) fn run(self) -> Result<()> {
        let gitea = self.gitea.map_or_else(gitea::install, |path| Ok(std::path::absolute(path)?))?;
        let program = self.client.program()?;
        for run in 1..=self.runs {
            println!("run {run} of {}", self.runs);
            let played = if self.replay {
                record_and_replay(&program, &gitea)
            } else if self.export {
                export::record_and_export(&program, &gitea)
            } else {
                play(&program, &gitea, Way::AsWritten).map(drop)
            };
            played.with_context(|| format!("run {run} failed"))?;
        }
        println!("{0} of {0} runs passed every check", self.runs);
        Ok(())
    }
}

/// How each action is sent.
enum Way<'a> {
    AsWritten,
    /// By ref, into this script.
    Recording(&'a Path),
    /// The next line of a script is sent in its place. The script was recorded on a Gitea at this address.
    Replaying {
        lines: Lines<'a>,
        url: &'a str,
    },
}

impl Way<'_> {
    fn configure(&self, command: &mut Command) {
        match self {
            Way::AsWritten => command,
            Way::Recording(script) => command.arg("--record").arg(script),
            Way::Replaying { .. } => command.args(["--secret", "PASSWORD=127.0.0.1"]).env("PASSWORD", PASSWORD),
        };
    }

    fn send(&mut self, client: &mut Client, action: &Action<'_>, gitea: &Gitea) -> Result<Reply> {
        match self {
            Way::AsWritten => client.call(action),
            Way::Recording(_) => client.call_by_ref(action),
            Way::Replaying { lines, url } => {
                client.replay(&lines.next().context("the script has ended")?.replace(*url, gitea.url()))
            }
        }
    }
}

fn record_and_replay(program: &Program, gitea: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("journey.jsonl");
    let url = play(program, gitea, Way::Recording(&file)).context("the recording")?;
    let script = std::fs::read_to_string(file)?;
    let has_ref = script.lines().any(|line| line.contains("\"@e"));
    ensure!(!has_ref && !script.contains(PASSWORD), "the script holds a ref or the password:\n{script}");
    println!("  replaying {} lines", script.lines().count());
    play(program, gitea, Way::Replaying { lines: script.lines(), url: &url }).context("the replay").map(drop)
}

/// Plays the journey on a new Gitea, and returns that server's address.
fn play(program: &Program, gitea: &Path, mut way: Way<'_>) -> Result<String> {
    let gitea = Gitea::start(gitea)?;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(ATTACHMENT.name), ATTACHMENT.content)?;
    let checker = Checker::new(&gitea, folder.path());
    let mut client = program.start_with(folder.path(), |command| way.configure(command))?;
    let began = Instant::now();
    way.send(&mut client, &Action::Open { url: gitea.url() }, &gitea)?;
    for (number, step) in (1..).zip(STEPS) {
        let (step_began, title) = (Instant::now(), step.title);
        ensure!((step.check)(&checker).is_err(), "the check of step {number} passes before the step");
        for action in step.actions {
            way.send(&mut client, action, &gitea).with_context(|| format!("step {number}, {title}"))?;
        }
        (step.check)(&checker).with_context(|| format!("the check of step {number}, {title}"))?;
        println!("  {number:2} {title:24} {:5.1} s", step_began.elapsed().as_secs_f64());
    }
    println!("  {} calls in {:.1} s", client.calls(), began.elapsed().as_secs_f64());
    Ok(gitea.url().to_owned())
}
