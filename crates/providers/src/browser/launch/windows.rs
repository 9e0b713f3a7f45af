//! The system calls of a launch, on Windows.

use std::{
    fs::{File, Metadata},
    io,
    os::windows::io::{AsRawHandle, OwnedHandle},
    path::Path,
    process::{Child, Command},
};

use tabwire_cdp_wire::{Codec, client::Transport};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

use super::flags::Limits;

pub(super) fn limits() -> Limits {
    Limits::default()
}

/// A pipe closes only with its last handle, so here the browser quits when the transport is dropped.
#[derive(Debug)]
pub(super) struct Pipe;

impl Pipe {
    pub(super) fn hang_up(&self) {}
}

pub(super) fn spawn(mut command: Command, codec: Codec) -> io::Result<(Child, Transport, Pipe)> {
    // A child inherits every inheritable handle, so two launches must not overlap.
    static SPAWNING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _one_at_a_time = SPAWNING.lock();

    let (browser_reads, writer) = io::pipe()?;
    let (reader, browser_writes) = io::pipe()?;
    command.arg(format!("--remote-debugging-io-pipes={},{}", share(&browser_reads)?, share(&browser_writes)?));
    Ok((command.spawn()?, Transport::pipe(blocking(reader), blocking(writer), codec), Pipe))
}

/// Lets a child inherit `pipe`, and gives the number that the child knows it by.
#[allow(unsafe_code, reason = "the standard library cannot mark a handle as inheritable")]
fn share(pipe: &impl AsRawHandle) -> io::Result<usize> {
    // SAFETY: the handle is open for as long as `pipe` is borrowed, and the call only sets a flag on it.
    match unsafe { SetHandleInformation(pipe.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(pipe.as_raw_handle().addr()),
    }
}

/// Anonymous pipes have no asynchronous mode, and tokio's files run on its blocking threads.
fn blocking(pipe: impl Into<OwnedHandle>) -> tokio::fs::File {
    File::from(pipe.into()).into()
}

pub(super) fn peek_exit(child: &mut Child) -> Option<String> {
    Some(format!("exited with status {}", child.try_wait().ok()??.code()?))
}

/// Chromium's helpers end when its main process does.
pub(super) fn kill_tree(child: &mut Child) {
    let _ = child.kill();
}

/// A folder inherits the permissions of its parent, and a user's temporary folder is private.
pub(super) fn make_private(_: &mut tempfile::Builder) {}

pub(super) fn create_private_dir(dir: &Path) -> io::Result<()> {
    std::fs::create_dir_all(dir)
}

/// Always true, because a user's temporary folder is private on Windows.
pub(super) fn is_ours(_: &Metadata) -> bool {
    true
}
