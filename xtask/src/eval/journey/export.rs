//! The journey as a Playwright test that `tabwire export` wrote.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use super::{
    Way,
    checks::Checker,
    gitea::Gitea,
    play,
    steps::{ATTACHMENT, PASSWORD, STEPS},
};
use crate::{eval::client::Program, setup};

/// The last step deletes what the others made. So the test runs once without that step, and once whole.
pub(super) fn record_and_export(program: &Program, gitea: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("journey.jsonl");
    let url = play(program, gitea, Way::Recording(&file)).context("the recording")?;
    let script = fs::read_to_string(file)?;
    let (last, earlier) = STEPS.split_last().context("the journey has no steps")?;
    let lines: Vec<_> = script.lines().collect();
    for (lines, steps) in
        [(&lines[..lines.len() - last.actions.len()], earlier), (&lines[..], std::slice::from_ref(last))]
    {
        let gitea = Gitea::start(gitea)?;
        // Playwright is found from the repository's own packages.
        let project = tempfile::tempdir_in(crate::root().join("target"))?;
        run_exported(program, project.path(), &lines.join("\n").replace(&url, gitea.url()))?;
        let checker = Checker::new(&gitea, project.path());
        for step in steps {
            (step.check)(&checker).with_context(|| format!("after the exported test, the check of {}", step.title))?;
        }
    }
    Ok(())
}

fn run_exported(program: &Program, project: &Path, script: &str) -> Result<()> {
    fs::write(project.join("journey.jsonl"), script)?;
    fs::write(project.join(ATTACHMENT.name), ATTACHMENT.content)?;
    let launch = serde_json::json!({"executablePath": setup::installed_browser().context("no browser is installed")?, "args": [tabwire_testkit::OFFLINE_ARG]});
    fs::write(
        project.join("playwright.config.js"),
        format!("export default {{ use: {{ launchOptions: {launch} }} }};"),
    )?;
    let exported = Command::new(&program.binary)
        .current_dir(project)
        .args(["export", "journey.jsonl", "journey.spec.ts"])
        .status()?;
    ensure!(exported.success(), "the export failed");
    let mut playwright = Command::new(crate::root().join("node_modules/.bin/playwright"));
    playwright.current_dir(project).args(["test", "--reporter=line", "--output=results"]).env("PASSWORD", PASSWORD);
    ensure!(playwright.status()?.success(), "the exported test failed");
    Ok(())
}
