//! Runs every test, on a real browser.

use anyhow::Result;

use crate::{setup, shell};

/// The benchmarks have no tests, and their features would have the heaviest dependencies built a second time.
pub(crate) const CARGO_TEST: [&str; 6] =
    ["test", "--locked", "--workspace", "--exclude", "tabwire-benches", "--all-features"];

#[derive(clap::Args)]
pub(crate) struct Test {
    /// Run only the tests whose names contain one of these.
    filters: Vec<String>,
    /// Run only the browser tests, on browsers that tabwire attaches to and that have Chromium's default flags.
    #[arg(long)]
    attached: bool,
    /// How many tests run at once. Each may start a browser.
    #[arg(long, default_value_t = 2)]
    threads: u16,
}

impl Test {
    pub(crate) fn run(self) -> Result<()> {
        setup::all()?;
        let mut cargo = shell::cargo();
        cargo.args(CARGO_TEST);
        if self.attached {
            cargo.env("TEST_ATTACHED", "1").args(["--test", "browser"]);
        }
        cargo.args(["--no-fail-fast", "--"]);
        shell::run(cargo.arg(format!("--test-threads={}", self.threads)).args(self.filters))
    }
}
