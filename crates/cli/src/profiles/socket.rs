//! Where a profile's host listens, and how one is started.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind},
    os::{
        fd::OwnedFd,
        unix::{
            fs::{PermissionsExt, symlink},
            net::{UnixListener, UnixStream},
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::Stdio,
};

use tabwire_providers::NamedProfile;

use super::PROFILE_HOST;

const SOCKET: &str = "host.sock";
/// The longest path that fits a socket address on every Unix.
const MAX_ADDRESS_BYTES: usize = 103;

pub(super) fn path(profile: &NamedProfile) -> PathBuf {
    profile.dir().join(SOCKET)
}

pub(crate) fn log(profile: &NamedProfile) -> PathBuf {
    profile.dir().join("host.log")
}

/// Connects to the profile's host, after starting one if nothing listens. It blocks.
///
/// The socket is bound here and handed over, so it takes connections before the new process is ready for them.
pub(super) fn reach(profile: &NamedProfile) -> io::Result<UnixStream> {
    let starting = File::create(profile.dir().join("host.lock"))?;
    starting.lock()?;
    let stream = by_short_path(profile, |socket| match UnixStream::connect(socket) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
            let listener = listen(socket)?;
            let stream = UnixStream::connect(socket)?;
            start_host(listener, profile).map(|()| stream)
        }
        other => other,
    })?;
    stream.set_nonblocking(true)?;
    Ok(stream)
}

fn listen(socket: &Path) -> io::Result<UnixListener> {
    match fs::remove_file(socket) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let listener = UnixListener::bind(socket)?;
    fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    Ok(listener)
}

fn start_host(listener: UnixListener, profile: &NamedProfile) -> io::Result<()> {
    let mut host = crate::platform::command()?
        .arg(PROFILE_HOST)
        .stdin(OwnedFd::from(listener))
        .stdout(Stdio::null())
        .stderr(File::create(log(profile))?)
        // Out of reach of the terminal's Ctrl-C.
        .process_group(0)
        .spawn()?;
    std::thread::Builder::new().name("profile-host-reaper".into()).spawn(move || host.wait()).map(drop)
}

/// A deep folder is reached through a link in a private folder with a short path.
fn by_short_path<T>(profile: &NamedProfile, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let socket = path(profile);
    if socket.as_os_str().len() <= MAX_ADDRESS_BYTES {
        return open(&socket);
    }
    let short = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
    let link = short.path().join("profile");
    symlink(profile.dir(), &link)?;
    open(&link.join(SOCKET))
}
