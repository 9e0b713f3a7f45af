//! The other browser tools and the tokenizer: how they are installed, started and spoken to.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::stage::{self, Folder, Stage};
use super::tool::Step;
use crate::shell;

const PACKAGES: &str = include_str!("peers.json");

/// tabwire's default.
const VIEWPORT: &str = "1280x800";

fn home() -> PathBuf {
    crate::root().join("target/peers")
}

pub(super) fn install() -> Result<()> {
    let installed = home().join("installed.json");
    if fs::read_to_string(&installed).is_ok_and(|packages| packages == PACKAGES) {
        return Ok(());
    }
    fs::create_dir_all(home())?;
    fs::write(home().join("package.json"), PACKAGES)?;
    let mut npm = Command::new(shell::NPM);
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(home());
    shell::run(&mut npm).context("the peers need Node.js, which `cargo xtask setup` installs")?;
    stage::make_executable(&agent_browser_binary())?;
    Ok(fs::write(installed, PACKAGES)?)
}

/// How many o200k tokens the text has.
pub(super) fn tokens(text: &str) -> Result<f64> {
    const COUNT: &str = "const [tokenizer, file] = process.argv.slice(1);
        const text = require('node:fs').readFileSync(file, 'utf8');
        process.stdout.write(String(require(tokenizer).encode(text, { disallowedSpecial: new Set() }).length));";
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, text)?;
    let tokenizer = home().join("node_modules/gpt-tokenizer/cjs/encoding/o200k_base.js");
    Ok(shell::output(Command::new("node").args(["--eval", COUNT]).arg(tokenizer).arg(file.path()))?.parse()?)
}

/// The native program, without the Node.js script that would add to each call's time.
fn agent_browser_binary() -> PathBuf {
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    home().join(format!("node_modules/agent-browser/bin/agent-browser-linux-{processor}"))
}

pub(super) fn agent_browser(stage: &Stage, folder: &Folder) -> Command {
    let mut command = folder.command(agent_browser_binary());
    command.envs([("CI", "1"), ("AGENT_BROWSER_NO_VERSION_CHECK", "1")]);
    command.env("AGENT_BROWSER_EXECUTABLE_PATH", stage.browser());
    command.envs(["AGENT_BROWSER_SOCKET_DIR", "AGENT_BROWSER_SCREENSHOT_DIR"].map(|name| (name, folder.path())));
    command
}

pub(super) fn playwright(stage: &Stage, folder: &Folder) -> Command {
    let mut command = folder.command(home().join("node_modules/.bin/playwright-mcp"));
    command.env("CI", "1").args(["--headless", "--isolated", "--viewport-size", VIEWPORT]);
    command.arg("--executable-path").arg(stage.browser());
    command
}

pub(super) fn devtools(stage: &Stage, folder: &Folder) -> Command {
    let mut command = folder.command(home().join("node_modules/.bin/chrome-devtools-mcp"));
    command.envs([("CI", "1"), ("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1")]);
    command.args([
        "--no-usage-statistics",
        "--no-performance-crux",
        "--headless",
        "--isolated",
        "--viewport",
        VIEWPORT,
    ]);
    command.arg("--executable-path").arg(stage.browser());
    command
}

pub(super) fn agent_browser_call(step: Step<'_>) -> (&'static str, Value) {
    match step {
        Step::Open(url) => ("agent_browser_open", json!({"url": url})),
        Step::Snapshot => ("agent_browser_snapshot", json!({"interactive": false})),
        Step::Click(element) => ("agent_browser_click", json!({"selector": element})),
        Step::Fill(element, value) => ("agent_browser_fill", json!({"selector": element, "text": value})),
        Step::Evaluate(script) => ("agent_browser_eval", json!({"script": script})),
        Step::Screenshot => ("agent_browser_screenshot", json!({})),
    }
}

pub(super) fn playwright_call(step: Step<'_>) -> (&'static str, Value) {
    match step {
        Step::Open(url) => ("browser_navigate", json!({"url": url})),
        Step::Snapshot => ("browser_snapshot", json!({})),
        Step::Click(element) => ("browser_click", json!({"target": element})),
        Step::Fill(element, value) => ("browser_type", json!({"target": element, "text": value})),
        Step::Evaluate(script) => ("browser_evaluate", json!({"function": format!("() => {script}")})),
        Step::Screenshot => ("browser_take_screenshot", json!({"scale": "css"})),
    }
}

pub(super) fn devtools_call(step: Step<'_>) -> (&'static str, Value) {
    match step {
        Step::Open(url) => ("navigate_page", json!({"pageId": 1, "url": url})),
        Step::Snapshot => ("take_snapshot", json!({"pageId": 1})),
        Step::Click(element) => ("click", json!({"pageId": 1, "uid": element})),
        Step::Fill(element, value) => ("fill", json!({"pageId": 1, "uid": element, "value": value})),
        Step::Evaluate(script) => ("evaluate_script", json!({"pageId": 1, "function": format!("() => {script}")})),
        Step::Screenshot => ("take_screenshot", json!({"pageId": 1})),
    }
}
