//! Chromium's own lock on a user data folder: the link `SingletonLock`, which reads `HOST-PID`.
//!
//! It is checked before a launch, because a second browser would pass its URL to the first one and exit, or kill the
//! first one if that is slow to answer.

use std::{fs, os::unix::net::UnixStream, path::Path, time::Instant};

use rustix::{
    io::Errno,
    process::{Pid, test_kill_process},
};

use crate::browser::launch::process::{EXIT_POLL, SAVE_GRACE};

const LOCK: &str = "SingletonLock";
const SOCKET: &str = "SingletonSocket";

/// Describes the browser that has `dir` open. A stale lock is removed.
///
/// `ours` is a browser that we launched and did not see end. Its pipe has closed, so it is waited for.
pub(super) fn holder(dir: &Path, ours: Option<u32>) -> Option<String> {
    let deadline = Instant::now() + SAVE_GRACE;
    while ours.is_some_and(|pid| runs_on(pid, dir)) && Instant::now() < deadline {
        std::thread::sleep(EXIT_POLL);
    }
    let lock = fs::read_link(dir.join(LOCK)).ok()?;
    let (host, pid) = lock.to_str()?.rsplit_once('-')?;
    let pid = pid.parse().ok()?;
    let answers = fs::read_link(dir.join(SOCKET)).and_then(UnixStream::connect).is_ok();
    if answers || (is_this_host(host) && runs_on(pid, dir)) {
        return Some(format!("another browser (process {pid})"));
    }
    // A container gets a new host name on each run, so our own browser's lock is stale even under another name.
    if !is_this_host(host) && ours != Some(pid) {
        let lock = dir.join(LOCK);
        return Some(format!("a browser on the machine {host:?}; if that has ended, remove {}", lock.display()));
    }
    let _ = fs::remove_file(dir.join(LOCK));
    None
}

/// Whether process `pid` is a browser that uses `dir`. After a reboot the id may belong to another program, which can
/// be detected only on Linux.
fn runs_on(pid: u32, dir: &Path) -> bool {
    if cfg!(target_os = "linux") {
        let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        return String::from_utf8_lossy(&line).contains(&*dir.to_string_lossy());
    }
    let pid = pid.try_into().ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
}

/// A Mac's name changes with its network, so Chromium disregards it there.
fn is_this_host(host: &str) -> bool {
    fs::read_to_string("/proc/sys/kernel/hostname").ok().is_none_or(|ours| ours.trim_end() == host)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_stale_unless_its_owner_may_be_a_browser_on_this_folder() {
        let dir = tempfile::tempdir().unwrap();
        let locked_by = |owner: String, ours| {
            let _ = fs::remove_file(dir.path().join(LOCK));
            std::os::unix::fs::symlink(owner, dir.path().join(LOCK)).unwrap();
            (holder(dir.path(), ours).is_some(), dir.path().join(LOCK).is_symlink())
        };
        let (host, no_browser) = (fs::read_to_string("/proc/sys/kernel/hostname").unwrap(), std::process::id());
        assert_eq!(locked_by(format!("{}-{no_browser}", host.trim()), None), (false, false));
        assert_eq!(locked_by("other-host-77".into(), None), (true, true));
        assert_eq!(locked_by("other-host-77".into(), Some(77)), (false, false));
    }
}
