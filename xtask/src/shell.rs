//! Runs other programs at the workspace's root.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

pub(crate) const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
pub(crate) const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // These variables describe xtask. If they were passed on, build scripts that watch them would rerun after every
    // plain `cargo` command.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Shows the command, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let line = spell(command);
    eprintln!("$ {line}");
    let status = command.current_dir(crate::root()).status().with_context(|| format!("cannot run {line}"))?;
    ensure!(status.success(), "{line} failed ({status})");
    Ok(())
}

/// What the command prints.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let line = spell(command);
    let output = command.current_dir(crate::root()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {line}"))?;
    ensure!(output.status.success(), "{line} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a program from `folder`, and lets it find the others there before any on `PATH`.
pub(crate) fn from_folder(folder: &Path, program: &str) -> Result<Command> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(folder.join(program));
    command.env("PATH", env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&search_path)))?);
    Ok(command)
}

/// Rust's name for this machine.
pub(crate) fn host_tuple() -> Result<String> {
    Ok(output(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned())
}

fn spell(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    program.into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
