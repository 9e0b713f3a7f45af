//! Installs the system packages that a Chrome for Testing needs. Its archive for Linux lists them in `deb.deps`.

use std::{fs, io, path::Path, process::Stdio};

use tokio::process::Command;

use super::{super::system, InstallError};

pub(super) async fn install_for(executable: &Path) -> Result<(), InstallError> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let list = fs::read_to_string(executable.with_file_name("deb.deps"))
        .map_err(|error| InstallError::Libraries(format!("the browser's list of packages cannot be read: {error}")))?;
    let needs: Vec<_> = list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    apt_get(&["update"]).await?;
    // The list comes from the download, so `--` keeps it from being read as options.
    apt_get(&["satisfy", "--yes", "--no-install-recommends", "--no-remove", "--", &needs.join(", ")]).await
}

async fn apt_get(arguments: &[&str]) -> Result<(), InstallError> {
    let (program, before): (_, &[&str]) = if system::limits().root { ("apt-get", &[]) } else { ("sudo", &["apt-get"]) };
    let mut command = Command::new(program);
    // Standard output is for the result.
    let status = command.args(before).args(arguments).stdout(Stdio::from(io::stderr())).kill_on_drop(true).status();
    match status.await {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(InstallError::Libraries(format!("apt-get {} ended with {status}", arguments[0]))),
        Err(error) => Err(InstallError::Libraries(format!("cannot run {program}: {error}"))),
    }
}
