//! Starting this program again, as a background process or a profile's host.

use std::{io, os::unix::process::CommandExt, process::Command};

/// A command for this program, even if an upgrade has replaced its file since it started.
pub(crate) fn command() -> io::Result<Command> {
    let path = std::env::current_exe()?;
    // Linux names a replaced file "PATH (deleted)", and still runs it through this link.
    let mut command = Command::new(if path.exists() { &path } else { std::path::Path::new("/proc/self/exe") });
    command.arg0(&path);
    Ok(command)
}
