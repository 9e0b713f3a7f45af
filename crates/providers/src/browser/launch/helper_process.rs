//! A program that starts a browser for us, such as geckodriver.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use super::{
    environment::{Environment, Platform},
    error::LaunchError,
    options::LaunchOptions,
    profile::Profile,
    stderr::Tail,
    system,
};

const EXIT_GRACE: Duration = Duration::from_secs(2);

/// Owns a helper program, the processes that it starts, and a temporary folder. Dropping it blocks while they are
/// killed and the folder is removed.
#[derive(Debug)]
pub(crate) struct HelperProcess {
    child: Child,
    output: Tail,
    profile: Profile,
}

impl HelperProcess {
    /// Runs `program` with a browser's minimal environment. `arguments` is given a private folder.
    pub(crate) fn start(
        program: &Path,
        options: &LaunchOptions,
        arguments: impl FnOnce(&Path) -> Vec<OsString>,
    ) -> Result<Self, LaunchError> {
        let profile = Profile::create(options.home.as_deref(), super::Snap::behind(program).as_ref())?;
        let spawn = || -> io::Result<_> {
            let (reader, writer) = io::pipe()?;
            let child = tied_to_us(program)
                .args(arguments(&profile.user_data_dir()))
                .env_clear()
                .envs(Environment::current().for_browser(Platform::CURRENT, options))
                .envs(profile.variables())
                .stdin(Stdio::piped())
                .stdout(writer.try_clone()?)
                .stderr(writer)
                .spawn()?;
            Ok((child, Tail::follow(reader)))
        };
        let (child, output) = spawn().map_err(|source| LaunchError::Spawn { executable: program.into(), source })?;
        Ok(Self { child, output, profile })
    }

    /// The last lines that it and its children wrote.
    pub(crate) fn output(&self) -> Vec<String> {
        self.output.lines()
    }

    /// How it ended, if it has.
    pub(crate) fn ending(&mut self) -> Option<String> {
        system::peek_exit(&mut self.child)
    }

    pub(crate) fn scratch_dir(&self) -> PathBuf {
        self.profile.scratch_dir()
    }
}

/// Builds a command that cannot outlive this process. The program does not watch its parent, so a shell in its process
/// group waits for our end of its standard input to close, and then kills the group.
#[cfg(unix)]
fn tied_to_us(program: &Path) -> Command {
    use std::os::unix::process::CommandExt;
    const WATCH: &str = r#"exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCH, "sh"]).arg(program).process_group(0);
    command
}

#[cfg(not(unix))]
fn tied_to_us(program: &Path) -> Command {
    Command::new(program)
}

impl Drop for HelperProcess {
    fn drop(&mut self) {
        system::kill_tree(&mut self.child);
        let _ = self.child.wait();
        // The end of the shared output shows that no process is left that could write to the folder.
        self.output.wait_for_end(EXIT_GRACE);
    }
}
