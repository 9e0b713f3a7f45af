//! A program that starts a browser for us, such as geckodriver.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::{Child, Stdio},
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
    tree: system::Tree,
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
            let log = writer.try_clone()?;
            let (child, tree) = system::spawn_helper(program, |command| {
                command
                    .args(arguments(&profile.user_data_dir()))
                    .env_clear()
                    .envs(Environment::current().for_browser(Platform::CURRENT, options))
                    .envs(profile.variables())
                    .stdin(Stdio::piped())
                    .stdout(log)
                    .stderr(writer);
            })?;
            Ok((child, tree, Tail::follow(reader)))
        };
        let (child, tree, output) =
            spawn().map_err(|source| LaunchError::Spawn { executable: program.into(), source })?;
        Ok(Self { child, tree, output, profile })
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

impl Drop for HelperProcess {
    fn drop(&mut self) {
        self.tree.kill(&mut self.child);
        let _ = self.child.wait();
        // The end of the shared output shows that no process is left that could write to the folder.
        self.output.wait_for_end(EXIT_GRACE);
    }
}
