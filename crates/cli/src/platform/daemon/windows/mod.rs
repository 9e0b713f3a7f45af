//! Daemons on Windows: the socket file holds the random name of a pipe, and the new process gets the pipe's first
//! instance as standard input, with its starter already connected.

#![allow(unsafe_code, reason = "neither the standard library nor tokio creates a pipe with an access list safely")]

mod stream;

use std::{
    env,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsHandle, AsRawHandle, FromRawHandle, IntoRawHandle, OwnedHandle},
        process::CommandExt,
    },
    path::Path,
    process::{Child, Command},
    ptr::null_mut,
    time::{Duration, Instant},
};

use tabwire_private::Descriptor;
use tokio::{net::windows::named_pipe::NamedPipeServer, sync::Mutex};
use windows_sys::Win32::{
    Foundation::{ERROR_PIPE_BUSY, INVALID_HANDLE_VALUE},
    Storage::FileSystem::{
        FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, SECURITY_IDENTIFICATION,
    },
    System::{
        Console::{STD_INPUT_HANDLE, SetStdHandle},
        Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, WaitNamedPipeW},
        Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW},
    },
};

pub(crate) use stream::{Duplicate, ReadHalf, Stream, WriteHalf};

/// A connection that no runtime has taken yet.
pub(crate) type Dialed = File;
/// The pipe's name.
pub(super) type FileId = String;

const NAME_START: &str = r"\\.\pipe\tabwire-";
/// Tells a new daemon the name of its pipe.
const NAME_VARIABLE: &str = "TABWIRE_BACKGROUND_PIPE";
const BUFFER_BYTES: u32 = 1 << 16;
/// A pipe has no queue, so a client waits until the daemon offers the next instance. It may be starting a browser.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const BUSY_POLL_MS: u32 = 100;

pub(super) fn connect(socket: &Path) -> io::Result<Dialed> {
    let name = fs::read_to_string(socket)?;
    // A file that is still being written, or is damaged, names no pipe of ours.
    let is_whole = name.strip_prefix(NAME_START).is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    if is_whole { dial(&name) } else { Err(ErrorKind::NotFound.into()) }
}

fn dial(name: &str) -> io::Result<Dialed> {
    let mut options = File::options();
    // The server may learn who we are, and cannot act as us.
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED).security_qos_flags(SECURITY_IDENTIFICATION);
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match options.open(name) {
            Ok(pipe) if tabwire_private::is_ours(pipe.as_handle())? => return Ok(pipe),
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY.cast_signed()) && Instant::now() < deadline => {
                // SAFETY: the name ends with a zero.
                unsafe { WaitNamedPipeW(wide(name).as_ptr(), BUSY_POLL_MS) };
            }
            // Any user can take the name of a daemon that has died.
            Ok(_) => return Err(ErrorKind::ConnectionRefused.into()),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(ErrorKind::ConnectionRefused.into());
            }
            Err(error) => return Err(error),
        }
    }
}

/// A command for this program that inherits a new pipe, and the first connection to it.
pub(super) fn listen(socket: &Path) -> io::Result<(Command, Dialed)> {
    let name = format!("{NAME_START}{}", crate::platform::random::hex::<16>().map_err(io::Error::other)?);
    let first = create_instance(&name, FILE_FLAG_FIRST_PIPE_INSTANCE)?;
    let stream = dial(&name)?;
    tabwire_private::create_new(socket)?.write_all(name.as_bytes())?;
    let mut command = Command::new(env::current_exe()?);
    command.stdin(first).env(NAME_VARIABLE, name);
    Ok((command, stream))
}

pub(super) fn detach(mut command: Command) -> io::Result<Child> {
    // A hidden console of its own keeps it out of reach of the terminal's Ctrl-C, and gives its children no window.
    match command.creation_flags(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // We run in a job that lets nothing leave, so the daemon ends with that job.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => command.creation_flags(CREATE_NO_WINDOW).spawn(),
        spawned => spawned,
    }
}

pub(crate) fn into_async(stream: Dialed) -> io::Result<Stream> {
    register(stream.into()).map(Stream::new)
}

pub(super) fn file_id(path: &Path) -> Option<FileId> {
    fs::read_to_string(path).ok()
}

pub(crate) struct Listener {
    name: String,
    /// The instance that the daemon's starter is connected to.
    first: parking_lot::Mutex<Option<NamedPipeServer>>,
    /// The instance that the next client gets. There always is one, because a pipe ends with its last instance.
    next: Mutex<NamedPipeServer>,
}

/// Takes over the pipe on standard input. Fails unless tabwire started this process as a daemon.
pub(crate) fn inherited_listener() -> io::Result<Listener> {
    let name = env::var(NAME_VARIABLE).map_err(|_| ErrorKind::InvalidInput)?;
    // SAFETY: `listen` set the variable along with an open handle, which nothing else here uses and which stops being
    // standard input. It must be the only handle, or closing the connection would not reach the client.
    let first = unsafe {
        let first = OwnedHandle::from_raw_handle(io::stdin().as_raw_handle());
        SetStdHandle(STD_INPUT_HANDLE, null_mut());
        first
    };
    let next = Mutex::new(register(create_instance(&name, 0)?)?);
    Ok(Listener { name, first: Some(register(first)?).into(), next })
}

impl Listener {
    /// Has the shape of `UnixListener::accept`, and like it loses no client when it is cancelled.
    pub(crate) async fn accept(&self) -> io::Result<(Stream, ())> {
        if let Some(first) = self.first.lock().take() {
            return Ok((Stream::new(first), ()));
        }
        let mut next = self.next.lock().await;
        let connected = next.connect().await;
        let pipe = std::mem::replace(&mut *next, register(create_instance(&self.name, 0)?)?);
        connected.map(|()| (Stream::new(pipe), ()))
    }
}

/// One more instance of a pipe, which only this user on this machine can open.
fn create_instance(name: &str, flags: u32) -> io::Result<OwnedHandle> {
    let (name, descriptor) = (wide(name), Descriptor::new()?);
    let (access, mode) = (PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags, PIPE_REJECT_REMOTE_CLIENTS);
    let (limit, attributes) = (PIPE_UNLIMITED_INSTANCES, descriptor.attributes());
    // SAFETY: the name ends with a zero, the descriptor outlives the call, and a valid handle is new and ours alone.
    unsafe {
        match CreateNamedPipeW(name.as_ptr(), access, mode, limit, BUFFER_BYTES, BUFFER_BYTES, 0, &attributes) {
            INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
            handle => Ok(OwnedHandle::from_raw_handle(handle)),
        }
    }
}

/// Hands either end of a pipe to the runtime. tokio's two types for the ends read and write alike.
fn register(pipe: OwnedHandle) -> io::Result<NamedPipeServer> {
    // SAFETY: the handle is open, is for overlapped use, and has no other owner.
    unsafe { NamedPipeServer::from_raw_handle(pipe.into_raw_handle()) }
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
