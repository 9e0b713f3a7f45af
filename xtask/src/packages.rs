//! Uses the packaged crates as an outside user would: each example is built as the `main` of a separate project.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use tabwire_testkit::OFFLINE_ARG;

use crate::{setup, shell};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TOKIO: &str = r#"tokio = { version = "1", features = ["macros", "rt", "sync"] }"#;
const JSON: &str = r#"serde_json = "1""#;
/// What a crate that only computes must not bring along.
const HEAVY: [&str; 4] = ["tokio", "rustls", "native-tls", "openssl"];

struct Library {
    name: &'static str,
    example: &'static str,
    /// Our other crates that the example uses.
    ours: &'static [&'static str],
    others: &'static [&'static str],
}

const LIBRARIES: [Library; 12] = [
    Library { name: "cdp-wire", example: "exchange", ours: &[], others: &[] },
    Library { name: "cookies", example: "signed_in", ours: &[], others: &[TOKIO] },
    Library { name: "engine", example: "sign_up", ours: &[], others: &[TOKIO] },
    Library { name: "har", example: "redirect", ours: &["cdp-wire"], others: &[JSON] },
    Library { name: "policy", example: "guard", ours: &[], others: &[] },
    Library { name: "private", example: "token", ours: &[], others: &[] },
    Library { name: "providers", example: "first_page", ours: &["cdp-wire"], others: &[TOKIO] },
    Library { name: "refs", example: "recycled_row", ours: &["snapshot"], others: &[] },
    Library { name: "rows", example: "cards", ours: &["snapshot"], others: &[] },
    Library { name: "snapshot", example: "changes", ours: &[], others: &[] },
    Library { name: "targeting", example: "pick_row", ours: &["snapshot"], others: &[] },
    Library { name: "tools", example: "greet", ours: &[], others: &[TOKIO, JSON] },
];

pub(crate) fn run() -> Result<()> {
    setup::browser()?;
    // The examples below build what is packaged.
    shell::run(shell::cargo().args(["package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir=target"]))?;
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let mut workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"use-*\"]\n".to_owned();
    workspace += "[profile.dev]\ndebug = false\n[patch.crates-io]\n";
    for library in &LIBRARIES {
        library.lay_out(scratch)?;
        workspace += &format!("tabwire-{0}.path = \"tabwire-{0}-{VERSION}\"\n", library.name);
    }
    fs::write(scratch.join("Cargo.toml"), workspace)?;
    // The same versions as ours, so that what has been built is used again.
    fs::copy(crate::root().join("Cargo.lock"), scratch.join("Cargo.lock"))?;
    LIBRARIES.iter().try_for_each(|library| library.try_out(scratch))
}

impl Library {
    fn lay_out(&self, scratch: &Path) -> Result<()> {
        let Self { name, example, ours, others } = self;
        let package = format!("tabwire-{name}-{VERSION}");
        let archive = format!("target/package/{package}.crate");
        shell::run(std::process::Command::new("tar").args(["-xzmf", &archive, "-C"]).arg(scratch))?;
        ensure!(scratch.join(&package).join("README.md").is_file(), "{package} has no README");

        let project = scratch.join(format!("use-{name}"));
        fs::create_dir_all(project.join("src"))?;
        fs::copy(scratch.join(package).join(format!("examples/{example}.rs")), project.join("src/main.rs"))?;
        let ours = ours.iter().chain([name]).map(|name| format!("tabwire-{name} = \"{VERSION}\""));
        let dependencies: Vec<_> = ours.chain(others.iter().map(|line| (*line).to_owned())).collect();
        let head = format!("[package]\nname = \"use-{name}\"\nedition = \"2024\"\n[dependencies]\n");
        Ok(fs::write(project.join("Cargo.toml"), head + &dependencies.join("\n"))?)
    }

    fn try_out(&self, scratch: &Path) -> Result<()> {
        let cargo = |subcommand| {
            let mut cargo = shell::cargo();
            cargo.env("CARGO_TARGET_DIR", crate::root().join("target"));
            cargo
                .args([subcommand, "--quiet", "--manifest-path"])
                .arg(scratch.join(format!("use-{}/Cargo.toml", self.name)));
            cargo
        };
        let needs_runtime = self.others.contains(&TOKIO);
        let tree = shell::output(cargo("tree").args(["--edges=normal", "--prefix=none"]))?;
        let heavy = tree.lines().filter_map(|line| line.split(' ').next()).find(|name| HEAVY.contains(name));
        ensure!(needs_runtime || heavy.is_none(), "{} pulls in {}", self.name, heavy.unwrap_or_default());
        let starts_browser = ["engine", "providers", "tools"].contains(&self.name);
        shell::run(cargo("run").arg("--").args(starts_browser.then_some(OFFLINE_ARG)))
    }
}
