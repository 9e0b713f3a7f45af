//! Daemons on Unix: the socket is a file, and the new process gets its listener as standard input.

use std::{
    fs::{self, Permissions},
    io::{self, ErrorKind},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{
            fs::{MetadataExt, PermissionsExt, symlink},
            net::UnixListener,
            process::CommandExt,
        },
    },
    path::Path,
    process::{Child, Command},
};

use tokio::io::AsyncWriteExt;
pub(crate) use tokio::net::{
    UnixListener as Listener, UnixStream as Stream,
    unix::{OwnedReadHalf as ReadHalf, OwnedWriteHalf as WriteHalf},
};

/// A connection that no runtime has taken yet.
pub(crate) type Dialed = std::os::unix::net::UnixStream;
pub(super) type FileId = u64;

/// The longest path that fits a socket address on every Unix.
const MAX_ADDRESS_BYTES: usize = 103;

pub(super) fn connect(socket: &Path) -> io::Result<Dialed> {
    by_short_path(socket, |path| Dialed::connect(path))
}

/// A command for this program that inherits a listener on `socket`, and the first connection to it.
pub(super) fn listen(socket: &Path) -> io::Result<(Command, Dialed)> {
    let listener = by_short_path(socket, |path| UnixListener::bind(path))?;
    fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    let program = std::env::current_exe()?;
    // After an upgrade has replaced the file, Linux calls it "PATH (deleted)" and still runs it through this link.
    let mut command = Command::new(if program.exists() { &program } else { Path::new("/proc/self/exe") });
    command.arg0(&program).stdin(OwnedFd::from(listener));
    Ok((command, connect(socket)?))
}

pub(super) fn detach(mut command: Command) -> io::Result<Child> {
    // A process group of its own keeps it out of reach of the terminal's Ctrl-C.
    command.process_group(0).spawn()
}

/// Takes over the listener on standard input. Fails unless tabwire started this process as a daemon.
pub(crate) fn inherited_listener() -> io::Result<Listener> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    listener.local_addr()?.as_pathname().ok_or(ErrorKind::InvalidInput)?;
    listener.set_nonblocking(true)?;
    Listener::from_std(listener)
}

pub(crate) fn into_async(stream: Dialed) -> io::Result<Stream> {
    stream.set_nonblocking(true)?;
    Stream::from_std(stream)
}

/// A second handle on a connection, which stays open until both are closed.
#[derive(Debug)]
pub(crate) struct Duplicate(Dialed);

impl Duplicate {
    pub(crate) fn of(stream: &Stream) -> io::Result<Self> {
        Ok(Self(stream.as_fd().try_clone_to_owned()?.into()))
    }

    /// Tells the other side that nothing more will come, and waits until it has closed the connection.
    pub(crate) async fn hang_up(self) -> io::Result<()> {
        let mut stream = into_async(self.0)?;
        stream.shutdown().await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
    }
}

pub(super) fn file_id(path: &Path) -> Option<FileId> {
    fs::metadata(path).ok().map(|file| file.ino())
}

/// Calls `open` with a path that fits a socket address. A path that is too long is reached through a symbolic link in a
/// private temporary folder.
fn by_short_path<T>(socket: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match socket.parent().zip(socket.file_name()) {
        Some((folder, name)) if socket.as_os_str().len() > MAX_ADDRESS_BYTES => {
            let short = tabwire_private::temp_dir(".tmp", Path::new("/tmp"))?;
            let link = short.path().join("link");
            symlink(folder, &link)?;
            open(&link.join(name))
        }
        _ => open(socket),
    }
}
