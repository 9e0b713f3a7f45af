//! Builds tabwire, and orders a coffee on a bundled page, as a person would from a shell.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{setup, shell};

const PAGE: &str = include_str!("demo.html");
const RECEIPT: &str = "One large flat white with oat milk for Ada";

#[derive(clap::Args)]
pub(crate) struct Demo {
    /// Build with optimisations, which takes longer.
    #[arg(long)]
    release: bool,
    /// Run this program instead of building one.
    #[arg(long, conflicts_with = "release")]
    binary: Option<PathBuf>,
    /// Fail unless the README shows this very transcript.
    #[arg(long)]
    check: bool,
    /// Flags for tabwire, after `--`, such as --headed.
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Demo {
    pub(crate) fn run(self) -> Result<()> {
        setup::browser()?;
        let binary = self.binary.map_or_else(|| build(if self.release { "release" } else { "dev" }), Ok)?;
        let session = format!("demo-{}", std::process::id());
        let transcript = RefCell::new(String::new());
        let tabwire = |shown: &str, words: &[&str]| -> Result<String> {
            println!("\n$ tabwire {shown}");
            let output = Command::new(&binary).args(["--session", &session]).args(&self.flags).args(words).output()?;
            let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            print!("{printed}");
            *transcript.borrow_mut() += &format!("$ tabwire {shown}\n{printed}");
            ensure!(output.status.success(), "tabwire {shown} failed");
            Ok(printed)
        };
        let ordered = order(&tabwire);
        let transcript_of_order = format!("```console\n{}```", transcript.borrow());
        let closed = tabwire("close", &["close"]);
        ordered.and(closed)?;
        if self.check {
            let readme = fs::read_to_string(crate::root().join("README.md"))?;
            ensure!(readme.contains(&transcript_of_order), "the README shows another transcript");
        }
        println!("\nThe program is {0}\nFor an MCP host, the command is: {0} mcp", binary.display());
        Ok(())
    }
}

fn order(tabwire: &dyn Fn(&str, &[&str]) -> Result<String>) -> Result<()> {
    let escaped: String = PAGE.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let page = tabwire("open data:text/html,…", &["open", &format!("data:text/html;charset=utf-8,{escaped}")])?;
    let act = |action: &str, name: &str, value: Option<&str>| {
        let mut words = page.lines().filter(|line| line.contains(name)).flat_map(str::split_whitespace);
        let reference = words.find(|word| word.starts_with("@e")).with_context(|| format!("{name} has no ref"))?;
        let words: Vec<_> = [action, reference].into_iter().chain(value).collect();
        tabwire(&words.join(" "), &words)
    };
    act("fill", "\"Name\"", Some("Ada"))?;
    act("select", "\"Size\"", Some("Large"))?;
    act("check", "\"Oat milk\"", None)?;
    ensure!(act("click", "\"Order\"", None)?.contains(RECEIPT), "the page did not confirm the order");
    Ok(())
}

/// Builds the program with a cargo profile, and asks cargo where it is.
pub(crate) fn build(profile: &str) -> Result<PathBuf> {
    built_by(shell::cargo().arg("build"), profile)
}

/// Builds tabwire with `cargo build`, or a command that takes the same options.
pub(crate) fn built_by(cargo: &mut Command, profile: &str) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        executable: Box<Path>,
    }

    cargo.args(["--locked", "--package", "tabwire", "--message-format=json-render-diagnostics"]);
    let messages = shell::output(cargo.args(["--profile", profile]))?;
    let artifact = messages.lines().rev().find_map(|line| serde_json::from_str::<Artifact>(line).ok());
    Ok(artifact.context("cargo built no program")?.executable.into())
}
