//! Measures speed, size and endurance. docs/benchmarks.md says what each figure means.

mod actions;
mod baseline;
mod browse;
pub(crate) mod hot_code;
mod mcp;
mod micro;
mod pages;
mod peers;
mod process;
mod report;
mod round_trips;
mod scale;
mod soak;
mod stage;
mod statistics;
mod steps;
mod tables;
mod tool;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::{pages::Page, report::Report, stage::Stage};
use crate::eval::client;

#[derive(clap::Args)]
pub(crate) struct Bench {
    /// What to measure. Without a suite, --peers or --rtt: micro and actions.
    #[arg(value_name = "SUITE")]
    suites: Vec<Suite>,
    /// Run the suite actions on other browser tools too, and count tokens.
    #[arg(long)]
    peers: bool,
    /// Count the round trips of actions, over a link with this round-trip time.
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(10..=2000))]
    rtt: Option<u64>,
    /// Self-contained HTML pages for actions, in place of generated ones. The suite micro takes the first.
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pages: Vec<PathBuf>,
    /// Write every sample to this JSON file.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare with a file that --save wrote.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How often actions, scale and --rtt repeat their script.
    #[arg(long, value_name = "COUNT", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    #[command(flatten)]
    micro: micro::Micro,
    #[command(flatten)]
    actions: actions::Actions,
    #[command(flatten)]
    scale: scale::Scale,
    #[command(flatten)]
    soak: soak::Soak,
    #[command(flatten, next_help_heading = "Program")]
    program: client::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// The libraries, on one real capture.
    Micro,
    /// Actions from end to end.
    Actions,
    /// Large, deep and flooding pages.
    Scale,
    /// Long sessions, and many of them.
    Soak,
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        ensure!(cfg!(target_os = "linux"), "the benchmarks read /proc, so they need Linux");
        // Validate all inputs before the long measurements begin.
        let baseline = self.baseline.as_deref().map(Report::load).transpose()?;
        let pages = Page::given_or_generated(&self.pages)?;
        let save = self.save.clone();
        if let Some(path) = &save {
            Report::check_writable(path)?;
        }
        crate::setup::browser()?;

        let mut report = Report::new(process::machine()?, stage::find_browser()?.version);
        // What was measured before a failure is still shown and saved.
        if let Err(error) = self.measure(&pages, &mut report) {
            report.faults.push(format!("{error:#}"));
        }
        print!("{}", tables::all(&report));
        if let Some(baseline) = &baseline {
            print!("{}", baseline::table(baseline, &report));
        }
        if let Some(path) = &save {
            report.save(path)?;
        }
        ensure!(report.faults.is_empty(), "{}", report.faults.join("\n"));
        Ok(())
    }

    fn measure(self, pages: &[Page], report: &mut Report) -> Result<()> {
        let mut suites = self.suites;
        suites.extend(self.peers.then_some(Suite::Actions));
        if suites.is_empty() && self.rtt.is_none() {
            suites = vec![Suite::Micro, Suite::Actions];
        }
        if suites.contains(&Suite::Micro) {
            self.micro.run(pages.first().context("there is no page")?, report).context("micro")?;
        }
        if self.rtt.is_none() && suites.iter().all(|suite| *suite == Suite::Micro) {
            return Ok(());
        }
        let stage = Stage::new(self.program.program()?)?;
        if suites.contains(&Suite::Actions) {
            self.actions.run(&stage, pages, self.peers, self.rounds, report).context("actions")?;
        }
        if let Some(rtt) = self.rtt {
            round_trips::run(&stage, Duration::from_millis(rtt), self.rounds, report).context("--rtt")?;
        }
        if suites.contains(&Suite::Scale) {
            self.scale.run(&stage, self.rounds, report).context("scale")?;
        }
        if suites.contains(&Suite::Soak) {
            self.soak.run(&stage, report).context("soak")?;
        }
        Ok(())
    }
}
