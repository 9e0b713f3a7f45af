//! Ends and watches processes, on every system.

pub(crate) use system::{Signal, end, is_running, signal};

#[cfg(unix)]
mod system {
    use rustix::process::Pid;
    pub(crate) use rustix::process::Signal;

    pub(crate) fn signal(pid: u64, signal: Signal) {
        rustix::process::kill_process(as_pid(pid), signal).unwrap();
    }

    /// Ends a process as gently as the system allows.
    pub(crate) fn end(pid: u64) {
        signal(pid, Signal::TERM);
    }

    /// A process that has exited and has not been reaped does not count.
    pub(crate) fn is_running(pid: u64) -> bool {
        let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        !is_zombie && rustix::process::test_kill_process(as_pid(pid)).is_ok()
    }

    fn as_pid(pid: u64) -> Pid {
        Pid::from_raw(pid.try_into().unwrap()).unwrap()
    }
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library reaches only its own children")]
mod system {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use windows_sys::Win32::{
        Foundation::WAIT_TIMEOUT,
        System::Threading::{
            OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
        },
    };

    /// Windows can only kill another process.
    pub(crate) struct Signal;

    impl Signal {
        pub(crate) const KILL: Self = Self;
    }

    pub(crate) fn signal(pid: u64, _: Signal) {
        // SAFETY: the handle is open.
        assert_ne!(unsafe { TerminateProcess(open(pid).unwrap().as_raw_handle(), 1) }, 0);
    }

    pub(crate) fn end(pid: u64) {
        signal(pid, Signal::KILL);
    }

    pub(crate) fn is_running(pid: u64) -> bool {
        // SAFETY: the handle is open.
        open(pid).is_some_and(|process| unsafe { WaitForSingleObject(process.as_raw_handle(), 0) } == WAIT_TIMEOUT)
    }

    fn open(pid: u64) -> Option<OwnedHandle> {
        // SAFETY: a handle that is not null is new and ours alone.
        unsafe {
            let handle = OpenProcess(PROCESS_SYNCHRONIZE | PROCESS_TERMINATE, 0, pid.try_into().unwrap());
            (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle))
        }
    }
}
