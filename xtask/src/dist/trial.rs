//! Tries the packages as a user would: installed in new folders, with the examples of their READMEs.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use tabwire_testkit::{OFFLINE_ARG, Site};

use super::{VERSION, program_name};
use crate::{setup, shell};

pub(super) fn run(wheel: &Path, npm: &[PathBuf], bundle: &Path) -> Result<()> {
    setup::browser()?;
    let (site, scratch) = (Site::start(), tempfile::tempdir()?);
    let (first, second) = (site.page("/", "<a href=/next>Onward</a>"), site.page("/next", "<h1>Arrived</h1>"));
    let timed = |what: &str, command: &mut Command| {
        let began = Instant::now();
        shell::run(command).map(|()| println!("{what} installed in {:.1} s", began.elapsed().as_secs_f64()))
    };
    let try_example = |client: &str, file: &str, interpreter: &Path| -> Result<()> {
        let readme = fs::read_to_string(crate::root().join("clients").join(client).join("README.md"))?;
        let block = readme.split("```").nth(1).and_then(|block| block.split_once('\n'));
        let (_, example) = block.context("the README has no example")?;
        fs::write(scratch.path().join(file), example.replace("https://example.com", &first))?;
        let mut command = Command::new(interpreter);
        command.arg(scratch.path().join(file)).env("TABWIRE_HOME", scratch.path().join("home"));
        let printed = shell::output(command.env("TABWIRE_BROWSER_ARGS", OFFLINE_ARG))?;
        ensure!(printed.contains("link \"Onward\" @e1") && printed.contains(&second), "{client} printed {printed}");
        Ok(())
    };
    let try_program = |command: &mut Command| -> Result<()> {
        let printed = shell::output(command.arg("--version"))?;
        ensure!(printed.contains(VERSION), "the installed program printed {printed}");
        Ok(())
    };

    let environment = scratch.path().join("venv");
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    shell::run(Command::new(shell::PYTHON).args(["-m", "venv"]).arg(&environment))?;
    timed("the wheel", Command::new(programs.join("pip")).args(["install", "--quiet", "--no-index"]).arg(wheel))?;
    try_program(&mut Command::new(programs.join("tabwire")))?;
    try_example("python", "example.py", &programs.join("python"))?;

    let in_scratch = |task: &str| {
        let mut command = Command::new(shell::NPM);
        command.args([task, "--offline", "--no-audit", "--no-fund", "--prefix"]).arg(scratch.path());
        command
    };
    timed("the npm packages", in_scratch("install").args(npm))?;
    try_program(in_scratch("exec").args(["--", "tabwire"]))?;
    try_example("typescript", "example.mjs", Path::new("node"))?;

    let (mcpb, unpacked) = (setup::node_program("mcpb", "@anthropic-ai/mcpb@2.1.2")?, scratch.path().join("bundle"));
    shell::run(Command::new(&mcpb).arg("unpack").arg(bundle).arg(&unpacked))?;
    shell::run(Command::new(&mcpb).arg("validate").arg(unpacked.join("manifest.json")))?;
    try_program(&mut Command::new(unpacked.join("server").join(program_name())))
}
