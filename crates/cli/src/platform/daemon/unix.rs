//! Daemons on Unix: the socket is a file, and the new process gets its listener as standard input.

pub(crate) use std::os::unix::net::UnixStream as BlockingStream;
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
    process::Command,
};

pub(crate) use tokio::net::{
    UnixListener as Listener, UnixStream as Stream,
    unix::{OwnedReadHalf as ReadHalf, OwnedWriteHalf as WriteHalf},
};

pub(crate) const IS_SUPPORTED: bool = true;
/// The longest path that fits a socket address on every Unix.
const MAX_ADDRESS_BYTES: usize = 103;

pub(super) fn connect(socket: &Path) -> io::Result<BlockingStream> {
    by_short_path(socket, |path| BlockingStream::connect(path))
}

/// A command for this program that inherits a listener on `socket`.
pub(super) fn command_listening_on(socket: &Path) -> io::Result<Command> {
    let listener = by_short_path(socket, |path| UnixListener::bind(path))?;
    fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    let program = std::env::current_exe()?;
    // After an upgrade has replaced the file, Linux calls it "PATH (deleted)" and still runs it through this link.
    let mut command = Command::new(if program.exists() { &program } else { Path::new("/proc/self/exe") });
    // A process group of its own keeps it out of reach of the terminal's Ctrl-C.
    command.arg0(&program).stdin(OwnedFd::from(listener)).process_group(0);
    Ok(command)
}

/// Takes over the listener on standard input. Fails unless tabwire started this process as a daemon.
pub(crate) fn inherited_listener() -> io::Result<Listener> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    listener.local_addr()?.as_pathname().ok_or(ErrorKind::InvalidInput)?;
    listener.set_nonblocking(true)?;
    Listener::from_std(listener)
}

/// A second handle on a connection, which stays open until both are closed.
pub(crate) fn duplicate(stream: &Stream) -> io::Result<BlockingStream> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub(super) fn file_id(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| file.ino())
}

/// Calls `open` with a path that fits a socket address. A path that is too long is reached through a symbolic link in a
/// private temporary folder.
fn by_short_path<T>(socket: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match socket.parent().zip(socket.file_name()) {
        Some((folder, name)) if socket.as_os_str().len() > MAX_ADDRESS_BYTES => {
            let short = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
            let link = short.path().join("link");
            symlink(folder, &link)?;
            open(&link.join(name))
        }
        _ => open(socket),
    }
}
