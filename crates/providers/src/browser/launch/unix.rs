//! The system calls of a launch, on Linux and macOS.

use std::{
    fs::Metadata,
    io,
    net::Shutdown,
    os::{
        fd::AsFd,
        unix::{fs::MetadataExt, net::UnixStream, process::CommandExt},
    },
    process::{Child, Command},
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, geteuid, kill_process_group, waitid};
use tabwire_cdp_wire::{Codec, client::Transport};

use super::{
    flags::Limits,
    process::{Ending, Spawned},
};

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
pub(super) fn spawn(mut command: Command, codec: Codec, _: Ending) -> io::Result<(Spawned, Transport)> {
    let (writer, browser_reads) = channel(BROWSER_READS)?;
    let (reader, browser_writes) = channel(BROWSER_WRITES)?;
    // In a group of its own, the browser can be killed with its helpers, and a terminal's Ctrl-C reaches only us.
    command.process_group(0).fd_mappings(vec![browser_reads, browser_writes]).map_err(io::Error::other)?;
    let pipe = Pipe(writer.as_fd().try_clone_to_owned()?.into());
    // Use a write half, because dropping it shuts down writing even though the socket has a second handle.
    Ok((Spawned { child: command.spawn()?, tree: Tree, pipe }, Transport::pipe(reader, writer.into_split().1, codec)))
}

/// Sockets have larger buffers than pipes, so a big reply takes fewer reads.
fn channel(child_fd: i32) -> io::Result<(tokio::net::UnixStream, FdMapping)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((ours.try_into()?, FdMapping { parent_fd: theirs.into(), child_fd }))
}

/// Leaves the child unreaped, so that its id cannot pass to another process before [`Tree::kill`] uses it.
pub(super) fn peek_exit(child: &mut Child) -> Option<String> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = waitid(WaitId::Pid(Pid::from_child(child)), options).ok()??;
    match status.terminating_signal() {
        Some(signal) => Some(format!("was killed by signal {signal}")),
        None => Some(format!("exited with status {}", status.exit_status()?)),
    }
}

/// A child and all that it starts, which is its process group.
#[derive(Debug)]
pub(super) struct Tree;

impl Tree {
    pub(super) fn kill(&self, child: &mut Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        // A wrapper may have moved it to another group.
        let _ = child.kill();
    }
}

/// Starts a program that cannot outlive this process. It does not watch its parent, so a shell in its process group
/// waits for our end of its standard input to close, and then kills the group.
#[cfg(feature = "webdriver")]
pub(super) fn spawn_helper(program: &std::path::Path, prepare: impl FnOnce(&mut Command)) -> io::Result<(Child, Tree)> {
    const WATCH: &str = r#"exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null"#;
    let mut command = Command::new("/bin/sh");
    prepare(command.args(["-c", WATCH, "sh"]).arg(program).process_group(0));
    Ok((command.spawn()?, Tree))
}

pub(super) fn is_ours(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw()
}
