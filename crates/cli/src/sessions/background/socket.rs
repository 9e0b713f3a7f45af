//! Where a session's background process listens.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions},
    io::{self, ErrorKind},
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error};

use crate::settings::Settings;

/// The longest path that fits a socket address on every Unix.
const MAX_ADDRESS_BYTES: usize = 103;

/// The socket, log and records of one session, in a folder that only its owner can enter.
pub(super) struct SessionFiles {
    folder: PathBuf,
    pub(super) name: String,
}

impl SessionFiles {
    pub(super) fn of(settings: &Settings) -> tabwire_engine::Result<Self> {
        Ok(Self { folder: settings.sessions_dir()?, name: settings.session.clone() })
    }

    pub(super) fn others(&self) -> io::Result<Vec<Self>> {
        Ok(self.all()?.into_iter().filter(|other| other.name != self.name).collect())
    }

    /// The sessions that have a socket, live or dead.
    pub(super) fn all(&self) -> io::Result<Vec<Self>> {
        let names = fs::read_dir(&self.folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let names = names.filter_map(|name| Some(name.strip_suffix(".sock")?.to_owned()));
        Ok(names.map(|name| Self { folder: self.folder.clone(), name }).collect())
    }

    pub(super) fn unusable(&self, error: &io::Error) -> Error {
        Error::new(Code::LaunchFailed, format!("cannot use {}: {error}", self.socket().display()))
            .hint("set TABWIRE_HOME to a folder of your own")
    }

    pub(super) fn socket(&self) -> PathBuf {
        self.file("sock")
    }

    pub(super) fn log(&self) -> PathBuf {
        self.file("log")
    }

    pub(super) fn flags(&self) -> PathBuf {
        self.file("flags")
    }

    pub(super) fn ending(&self) -> PathBuf {
        self.file("ended")
    }

    /// Lets the next command begin as if there had been no session.
    pub(super) fn forget(&self) -> io::Result<()> {
        remove_if_present(&self.flags()).and(remove_if_present(&self.ending()))
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }

    /// `None` when nothing listens, whether or not a dead process left its socket.
    pub(super) fn connect(&self) -> io::Result<Option<UnixStream>> {
        match self.keep_private().and_then(|()| self.by_short_path(|path| UnixStream::connect(path))) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Excludes other commands from starting a session until the file is dropped.
    pub(super) fn lock(&self) -> io::Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.keep_private()?;
        let lock = File::create(self.folder.join("start.lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Replaces a dead socket. The caller holds the lock, and has seen that nothing listens.
    pub(super) fn listen(&self) -> io::Result<UnixListener> {
        remove_if_present(&self.socket())?;
        let listener = self.by_short_path(|path| UnixListener::bind(path))?;
        fs::set_permissions(self.socket(), Permissions::from_mode(0o600))?;
        Ok(listener)
    }

    /// Fails on an open folder of another user's, who could be listening in it.
    fn keep_private(&self) -> io::Result<()> {
        if fs::metadata(&self.folder)?.permissions().mode() & 0o077 == 0 {
            return Ok(());
        }
        fs::set_permissions(&self.folder, Permissions::from_mode(0o700))
    }

    /// A deep folder is reached by stepping into it. Only a client does so, and it runs on one thread.
    fn by_short_path<T>(&self, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        let socket = self.socket();
        if socket.as_os_str().len() <= MAX_ADDRESS_BYTES {
            return open(&socket);
        }
        let before = env::current_dir()?;
        env::set_current_dir(&self.folder)?;
        let opened = open(Path::new(socket.file_name().unwrap_or_default()));
        env::set_current_dir(before)?;
        opened
    }
}

pub(super) fn remove_if_present(file: &Path) -> io::Result<()> {
    fs::remove_file(file).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The socket's file. If it was deleted under us, the one at its path is another process's.
pub(super) struct OwnSocket {
    path: PathBuf,
    inode: Option<u64>,
}

impl OwnSocket {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { inode: fs::metadata(&path).ok().map(|file| file.ino()), path }
    }

    pub(super) fn is_in_place(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| Some(file.ino()) == self.inode)
    }

    pub(super) fn remove(self) {
        // One that stays is dead, and the next command replaces it.
        let _ = fs::remove_file(&self.path);
    }
}
