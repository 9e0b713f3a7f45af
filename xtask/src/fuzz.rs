//! Runs the fuzz targets under cargo-fuzz, or replays their saved inputs without it.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell;

const BUILD_DIR: &str = "target/fuzz";
/// An input that takes longer than this is a finding.
const SECONDS_PER_INPUT: u32 = 60;

#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The targets to run, one after the other. Without any, all of them.
    targets: Vec<String>,
    /// How long each target runs.
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Only build the targets and replay their seeds and regressions, on the stable toolchain.
    #[arg(long, conflicts_with = "seconds")]
    check: bool,
}

impl Fuzz {
    pub(crate) fn run(self) -> Result<()> {
        let targets = choose(self.targets, all_targets()?)?;
        if self.check {
            // The features of `cargo xtask test`, so that the two share one build.
            let replay = ["--test", "replay", "--", "--exact"];
            return shell::run(shell::cargo().args(crate::test::CARGO_TEST).args(replay).args(targets));
        }
        install()?;
        targets.iter().try_for_each(|target| fuzz(target, self.seconds))
    }
}

fn all_targets() -> Result<Vec<String>> {
    let mut targets = Vec::new();
    for entry in fs::read_dir(crate::root().join("fuzz/entry_points"))? {
        targets.extend(entry?.file_name().to_string_lossy().strip_suffix(".rs").map(str::to_owned));
    }
    targets.sort();
    Ok(targets)
}

fn choose(named: Vec<String>, all: Vec<String>) -> Result<Vec<String>> {
    for name in &named {
        ensure!(all.contains(name), "there is no target {name}; there are {}", all.join(", "));
    }
    Ok(if named.is_empty() { all } else { named })
}

/// Runs nightly cargo through rustup, because the `cargo` that runs xtask is tied to one toolchain.
fn nightly_cargo() -> Command {
    let mut cargo = Command::new("rustup");
    cargo.args(["run", "nightly", "cargo"]);
    cargo
}

fn install() -> Result<()> {
    let works = |command: &mut Command| {
        command.arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|it| it.success())
    };
    if !works(&mut nightly_cargo()) {
        shell::run(Command::new("rustup").args(["toolchain", "install", "nightly", "--profile=minimal"]))?;
    }
    if !works(nightly_cargo().arg("fuzz")) {
        shell::run(shell::cargo().args(["install", "--locked", "cargo-fuzz"]))?;
    }
    Ok(())
}

fn fuzz(target: &str, seconds: u32) -> Result<()> {
    // libFuzzer adds what it learns to the first folder, and only reads the others.
    let (corpus, findings) = (format!("{BUILD_DIR}/corpus/{target}"), format!("{BUILD_DIR}/findings/{target}/"));
    for folder in [&corpus, &findings] {
        fs::create_dir_all(crate::root().join(folder))?;
    }
    let saved = ["seeds", "regressions"].map(|kind| format!("fuzz/{kind}/{target}"));
    let mut cargo = nightly_cargo();
    // The release profile would strip the names that a stack trace needs, and takes long to link.
    for (setting, value) in [("STRIP", "false"), ("LTO", "off"), ("OPT_LEVEL", "2")] {
        cargo.env(format!("CARGO_PROFILE_RELEASE_{setting}"), value);
    }
    // What is fuzzed has no unsafe code of ours, so a sanitizer would only slow it.
    cargo.args(["fuzz", "run", "--sanitizer=none", "--release", "--debug-assertions", "--codegen-units=16"]);
    cargo.args(["--features=entry-points", "--target-dir", BUILD_DIR, target, &corpus]);
    cargo.args(saved.iter().filter(|folder| crate::root().join(folder).is_dir()));
    cargo.args(["--", "-len_control=10", "-entropic_scale_per_exec_time=1", "-print_final_stats=1"]);
    cargo.args([format!("-max_total_time={seconds}"), format!("-timeout={SECONDS_PER_INPUT}")]);
    shell::run(cargo.arg(format!("-artifact_prefix={findings}")))
        .with_context(|| format!("{target} failed; an input that broke it is in {findings}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_target_is_refused() {
        let choose = |named: &[&str]| choose(named.iter().map(|&name| name.into()).collect(), all_targets().unwrap());
        assert_eq!(choose(&["har"]).unwrap(), ["har"]);
        assert_eq!(choose(&[]).unwrap(), all_targets().unwrap());
        assert!(choose(&["har", "codec"]).unwrap_err().to_string().contains("no target codec; there are codecs, "));
    }

    #[test]
    fn every_target_is_replayed() {
        let replay = fs::read_to_string(crate::root().join("fuzz/tests/replay.rs")).unwrap();
        assert!(replay.contains(&format!("targets!({});", all_targets().unwrap().join(", "))));
    }
}
