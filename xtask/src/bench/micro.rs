//! The suite `micro`: records a page with Chromium, runs `benches/` on the recording, and collects criterion's samples.

mod recording;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::pages::Page;
use super::report::{Report, TABWIRE, Unit};
use crate::shell;

#[derive(clap::Args)]
#[command(next_help_heading = "Suite micro")]
pub(super) struct Micro {
    /// Run only the benches whose names match.
    #[arg(long, value_name = "REGEX")]
    filter: Option<String>,
    /// The cargo profile to build the benches with.
    #[arg(long, value_name = "NAME", default_value = "dist")]
    cargo_profile: String,
}

#[derive(Deserialize)]
struct Identity {
    full_id: String,
}

/// Each sample is a number of iterations, and the nanoseconds that they took together.
#[derive(Deserialize)]
struct Samples {
    iters: Vec<f64>,
    times: Vec<f64>,
}

impl Micro {
    pub(super) fn run(&self, page: &Page, report: &mut Report) -> Result<()> {
        let folder = tempfile::tempdir()?;
        recording::take(page, folder.path())?;
        let results = folder.path().join("results");
        fs::create_dir(&results)?;

        let mut cargo = shell::cargo();
        cargo.args(["bench", "--locked", "--package", "tabwire-benches", "--profile", &self.cargo_profile]);
        cargo.args(["--features", "criterion", "--", "--noplot"]).args(&self.filter);
        shell::run(cargo.env("TABWIRE_BENCH_RECORDING", folder.path()).env("CRITERION_HOME", &results))?;

        let mut benches = Vec::new();
        collect(&results, &mut benches)?;
        ensure!(!benches.is_empty(), "no bench matches --filter");
        benches.sort_by(|(one, _), (other, _)| one.full_id.cmp(&other.full_id));
        let mut sheet = report.sheet("micro", TABWIRE);
        for (Identity { full_id }, Samples { iters, times }) in benches {
            for (nanoseconds, iterations) in times.iter().zip(iters) {
                sheet.add(&format!("{full_id}: {}", page.name), Unit::Microseconds, nanoseconds / iterations / 1000.0);
            }
        }
        Ok(())
    }
}

fn collect(folder: &Path, benches: &mut Vec<(Identity, Samples)>) -> Result<()> {
    let latest = folder.join("new");
    if latest.is_dir() {
        benches.push((read(&latest.join("benchmark.json"))?, read(&latest.join("sample.json"))?));
        return Ok(());
    }
    let mut folders = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir());
    folders.try_for_each(|inner| collect(&inner, benches))
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let parsed = fs::read(file).map(|bytes| serde_json::from_slice(&bytes));
    Ok(parsed.with_context(|| format!("cannot read {}", file.display()))??)
}
