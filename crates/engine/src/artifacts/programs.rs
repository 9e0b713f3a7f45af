//! Programs that the user has installed.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Output, Stdio},
};

use tokio::process::Command;

use crate::{secrets::keys, text::shortened};

const MAX_COMPLAINT_CHARS: usize = 4000;

/// Finds the configured file, or else `name` on `PATH`. Relative entries of `PATH` are skipped, because they could lead
/// to a downloaded file.
pub(crate) fn find(name: &str, configured: Option<&Path>) -> Option<PathBuf> {
    if let Some(file) = configured {
        return std::path::absolute(file).ok().filter(|file| file.is_file());
    }
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect();
    let mut files =
        folders.iter().flat_map(|folder| endings.iter().map(move |end| folder.join(format!("{name}{end}"))));
    files.find(|file| file.is_file())
}

/// A command for `program` that inherits none of our API keys. The process is killed when its future is dropped.
pub(crate) fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).kill_on_drop(true);
    for (name, _) in keys::from_environment() {
        command.env_remove(name);
    }
    command
}

/// The first line that a failed program wrote to stderr, or else its exit status.
pub(crate) fn complaint(output: &Output) -> String {
    match String::from_utf8_lossy(&output.stderr).lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => shortened(line, MAX_COMPLAINT_CHARS),
        None => output.status.to_string(),
    }
}
