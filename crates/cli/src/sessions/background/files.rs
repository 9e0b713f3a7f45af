//! The socket, log and records of a session's background process.

use std::{io, path::PathBuf};

use tabwire_engine::{Code, Error};

use crate::{
    platform::{daemon::Daemon, files::remove_if_present},
    settings::Settings,
};

/// All sessions share one lock file, so that two commands cannot both take the last free slot.
const LOCK_FILE: &str = "start.lock";

pub(super) struct SessionFiles {
    folder: PathBuf,
    pub(super) name: String,
    pub(super) daemon: Daemon,
}

impl SessionFiles {
    pub(super) fn of(settings: &Settings) -> tabwire_engine::Result<Self> {
        Ok(Self::new(settings.sessions_dir()?, settings.session.clone()))
    }

    fn new(folder: PathBuf, name: String) -> Self {
        Self { daemon: Daemon::new(folder.clone(), &name, LOCK_FILE), folder, name }
    }

    pub(super) fn others(&self) -> io::Result<Vec<Self>> {
        Ok(self.all()?.into_iter().filter(|other| other.name != self.name).collect())
    }

    /// The sessions that have a socket, live or dead.
    pub(super) fn all(&self) -> io::Result<Vec<Self>> {
        Ok(Daemon::names_in(&self.folder)?.into_iter().map(|name| Self::new(self.folder.clone(), name)).collect())
    }

    pub(super) fn unusable(&self, error: &io::Error) -> Error {
        Error::new(Code::LaunchFailed, format!("cannot use {}: {error}", self.daemon.socket().display()))
            .hint(crate::platform::daemon::remedy(error))
    }

    pub(super) fn flags(&self) -> PathBuf {
        self.folder.join(format!("{}.flags", self.name))
    }

    pub(super) fn ending(&self) -> PathBuf {
        self.folder.join(format!("{}.ended", self.name))
    }

    /// Lets the next command begin as if there had been no session.
    pub(super) fn forget(&self) -> io::Result<()> {
        remove_if_present(&self.flags()).and(remove_if_present(&self.ending()))
    }
}
