//! The system calls of a launch, on Windows.

#![allow(unsafe_code, reason = "the standard library has no job objects, and cannot pass on a handle")]

use std::{
    fs::{File, Metadata},
    io,
    os::windows::{
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
        process::CommandExt,
    },
    process::{Child, Command},
    ptr::null,
};

use tabwire_cdp_wire::{Codec, client::Transport};
use windows_sys::Win32::{
    Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation},
    System::{
        JobObjects::{
            AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
            JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
            TerminateJobObject,
        },
        Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED},
    },
};

use super::{
    flags::Limits,
    process::{Ending, Spawned},
};

pub(super) fn limits() -> Limits {
    Limits::default()
}

/// A pipe closes only with its last handle, so here the browser quits when the transport is dropped.
#[derive(Debug)]
pub(super) struct Pipe;

impl Pipe {
    pub(super) fn hang_up(&self) {}
}

pub(super) fn spawn(mut command: Command, codec: Codec, ending: Ending) -> io::Result<(Spawned, Transport)> {
    // A child inherits every inheritable handle, so two launches must not overlap.
    static SPAWNING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _one_at_a_time = SPAWNING.lock();

    let (browser_reads, writer) = io::pipe()?;
    let (reader, browser_writes) = io::pipe()?;
    command.arg(format!("--remote-debugging-io-pipes={},{}", share(&browser_reads)?, share(&browser_writes)?));
    let (child, tree) = Tree::spawn(&mut command, ending)?;
    Ok((Spawned { child, tree, pipe: Pipe }, Transport::pipe(blocking(reader), blocking(writer), codec)))
}

/// Lets a child inherit `pipe`, and gives the number that the child knows it by.
fn share(pipe: &impl AsRawHandle) -> io::Result<usize> {
    // SAFETY: the handle is open for as long as `pipe` is borrowed, and the call only sets a flag on it.
    check(unsafe { SetHandleInformation(pipe.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    Ok(pipe.as_raw_handle().addr())
}

/// Anonymous pipes have no asynchronous mode, and tokio's files run on its blocking threads.
fn blocking(pipe: impl Into<OwnedHandle>) -> tokio::fs::File {
    File::from(pipe.into()).into()
}

pub(super) fn peek_exit(child: &mut Child) -> Option<String> {
    Some(format!("exited with status {}", child.try_wait().ok()??.code()?))
}

/// A child and all that it starts, which is a job object.
#[derive(Debug)]
pub(super) struct Tree(OwnedHandle);

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// The standard library keeps the handle of a child's first thread to itself, so the whole process is resumed.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

impl Tree {
    fn spawn(command: &mut Command, ending: Ending) -> io::Result<(Child, Self)> {
        let tree = Self::new(ending)?;
        // It starts suspended, so that it cannot start a process before it is in the job. Without a console of ours, a
        // terminal's Ctrl-C reaches only us.
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        match tree.admit(&child) {
            Ok(()) => Ok((child, tree)),
            Err(error) => child.kill().and(Err(error)),
        }
    }

    fn new(ending: Ending) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        if ending == Ending::Killed {
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        }
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: a handle that is not null is new and ours alone, and `limits` has the type that `kind` names.
        unsafe {
            let job = CreateJobObjectW(null(), null());
            check((!job.is_null()).into())?;
            let tree = Self(OwnedHandle::from_raw_handle(job));
            check(SetInformationJobObject(job, kind, (&raw const limits).cast(), size))?;
            Ok(tree)
        }
    }

    fn admit(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        let resumed = unsafe {
            check(AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle()))?;
            NtResumeProcess(child.as_raw_handle())
        };
        if resumed < 0 { Err(io::Error::other(format!("it could not be resumed ({resumed:#x})"))) } else { Ok(()) }
    }

    pub(super) fn kill(&self, _: &mut Child) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Starts a program that cannot outlive this process.
#[cfg(feature = "webdriver")]
pub(super) fn spawn_helper(program: &std::path::Path, prepare: impl FnOnce(&mut Command)) -> io::Result<(Child, Tree)> {
    let mut command = Command::new(program);
    prepare(&mut command);
    Tree::spawn(&mut command, Ending::Killed)
}

fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Always true, because another user's folder is private, and so its lock cannot be opened.
pub(super) fn is_ours(_: &Metadata) -> bool {
    true
}
