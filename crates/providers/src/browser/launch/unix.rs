//! The system calls of a launch, on Linux and macOS.

use std::{
    fs::{self, DirBuilder, Metadata, Permissions},
    io,
    net::Shutdown,
    os::{
        fd::AsFd,
        unix::{
            fs::{DirBuilderExt, MetadataExt, PermissionsExt},
            net::UnixStream,
            process::CommandExt,
        },
    },
    path::Path,
    process::{Child, Command},
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, geteuid, kill_process_group, waitid};
use tabwire_cdp_wire::{Codec, client::Transport};

use super::flags::Limits;

const BROWSER_READS: i32 = 3;
const BROWSER_WRITES: i32 = 4;
const ENOUGH_SHARED_MEMORY: u64 = 1024 * 1024 * 1024;

pub(super) fn limits() -> Limits {
    let shared_memory = rustix::fs::statvfs("/dev/shm").map_or(0, |fs| fs.f_bavail.saturating_mul(fs.f_frsize));
    Limits {
        root: geteuid().is_root(),
        small_shared_memory: cfg!(target_os = "linux") && shared_memory < ENOUGH_SHARED_MEMORY,
    }
}

/// A second handle on the socket that the browser reads, so that it can be closed while another owner has the
/// transport.
#[derive(Debug)]
pub(super) struct Pipe(UnixStream);

impl Pipe {
    /// Makes the browser quit in good order.
    pub(super) fn hang_up(&self) {
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

/// Starts the browser. `command` is taken by value because it holds the browser's ends of the pipes, and our ends would
/// never see end of file while it is alive.
pub(super) fn spawn(mut command: Command, codec: Codec) -> io::Result<(Child, Transport, Pipe)> {
    let (writer, browser_reads) = channel(BROWSER_READS)?;
    let (reader, browser_writes) = channel(BROWSER_WRITES)?;
    // In a group of its own, the browser can be killed with its helpers, and a terminal's Ctrl-C reaches only us.
    command.process_group(0).fd_mappings(vec![browser_reads, browser_writes]).map_err(io::Error::other)?;
    let pipe = Pipe(writer.as_fd().try_clone_to_owned()?.into());
    // Use a write half, because dropping it shuts down writing even though the socket has a second handle.
    Ok((command.spawn()?, Transport::pipe(reader, writer.into_split().1, codec), pipe))
}

/// Sockets have larger buffers than pipes, so a big reply takes fewer reads.
fn channel(child_fd: i32) -> io::Result<(tokio::net::UnixStream, FdMapping)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((ours.try_into()?, FdMapping { parent_fd: theirs.into(), child_fd }))
}

/// Leaves the child unreaped, so that its id cannot pass to another process before [`kill_tree`] uses it.
pub(super) fn peek_exit(child: &mut Child) -> Option<String> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = waitid(WaitId::Pid(Pid::from_child(child)), options).ok()??;
    match status.terminating_signal() {
        Some(signal) => Some(format!("was killed by signal {signal}")),
        None => Some(format!("exited with status {}", status.exit_status()?)),
    }
}

pub(super) fn kill_tree(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    // A wrapper may have moved it to another group.
    let _ = child.kill();
}

pub(super) fn make_private(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o700));
}

pub(super) fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    fs::set_permissions(dir, Permissions::from_mode(0o700))
}

pub(super) fn is_ours(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw()
}
