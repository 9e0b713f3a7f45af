//! Finds or starts a background copy of this program, and connects to it over a socket that only its owner can open.
//!
//! A session's background process and a profile's host both work this way. The process that starts one binds the
//! socket and hands it over, so the socket takes connections before the new process is ready for them. On Windows the
//! socket is a named pipe.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Stdio,
};

pub(crate) use system::{Dialed, Duplicate, Listener, ReadHalf, Stream, WriteHalf, inherited_listener, into_async};

use super::files;

/// Where one background process listens and logs.
#[derive(Clone)]
pub(crate) struct Daemon {
    folder: PathBuf,
    name: String,
    lock_file: &'static str,
}

/// A file lock that stops other processes from starting a daemon with the same lock file while it is held.
pub(crate) struct StartLock {
    _file: File,
}

impl Daemon {
    pub(crate) fn new(folder: PathBuf, name: &str, lock_file: &'static str) -> Self {
        Self { folder, name: name.to_owned(), lock_file }
    }

    /// The names of the daemons that have a socket in `folder`, live or dead.
    pub(crate) fn names_in(folder: &Path) -> io::Result<Vec<String>> {
        let names = fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        Ok(names.filter_map(|name| Some(name.strip_suffix(".sock")?.to_owned())).collect())
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.folder.join(format!("{}.sock", self.name))
    }

    /// The file that takes the process's standard error.
    pub(crate) fn log(&self) -> PathBuf {
        self.folder.join(format!("{}.log", self.name))
    }

    /// Connects to the daemon. Returns `None` if nothing listens, even if a dead process left its socket file behind.
    pub(crate) fn connect(&self) -> io::Result<Option<Dialed>> {
        // Restricting fails for an open folder of another user, who could be listening on a socket in it.
        match tabwire_private::restrict(&self.folder).and_then(|()| system::connect(&self.socket())) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Blocks until the lock is free.
    pub(crate) fn lock(&self) -> io::Result<StartLock> {
        tabwire_private::create_dir_all(&self.folder)?;
        tabwire_private::restrict(&self.folder)?;
        let file = tabwire_private::open(File::options().write(true), &self.folder.join(self.lock_file))?;
        file.lock()?;
        Ok(StartLock { _file: file })
    }

    /// Runs `tabwire SUBCOMMAND` on a new socket, and connects to it. The caller has seen that nothing listens.
    pub(crate) fn start(&self, _: &StartLock, subcommand: &str, env: &[(&str, &str)]) -> io::Result<Dialed> {
        files::remove_if_present(&self.socket())?;
        let (mut command, stream) = system::listen(&self.socket())?;
        command.arg(subcommand).envs(env.iter().copied()).stdout(Stdio::null()).stderr(File::create(self.log())?);
        let mut child = system::detach(command)?;
        // Reap the child, so that it does not become a zombie if it exits before this process.
        std::thread::Builder::new().name("daemon-reaper".into()).spawn(move || child.wait())?;
        Ok(stream)
    }
}

/// Identifies the socket file that this daemon was started with. If that file is deleted, another daemon may bind the
/// same path, and its socket must be left alone.
pub(crate) struct OwnSocket {
    path: PathBuf,
    file_id: Option<system::FileId>,
}

impl OwnSocket {
    pub(crate) fn of(daemon: &Daemon) -> Self {
        let path = daemon.socket();
        Self { file_id: system::file_id(&path), path }
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.file_id.is_some() && system::file_id(&self.path) == self.file_id
    }

    pub(crate) fn remove(self) {
        // Failure is harmless: the next client finds the socket dead and replaces it.
        let _ = fs::remove_file(&self.path);
    }
}

/// What to do about a socket that cannot be used.
pub(crate) fn remedy(error: &io::Error) -> &'static str {
    /// `EPERM` and `EROFS`, which a sandbox gives. The rights of a folder give `EACCES`.
    const OF_A_SANDBOX: [i32; 2] = [1, 30];
    match error.raw_os_error() {
        Some(code) if cfg!(unix) && OF_A_SANDBOX.contains(&code) => {
            "a sandbox forbids it: run tabwire outside the sandbox, or use its MCP server, which tabwire setup adds"
        }
        _ => "set TABWIRE_HOME to a folder of your own",
    }
}
