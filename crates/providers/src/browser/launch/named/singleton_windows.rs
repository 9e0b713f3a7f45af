//! Chromium's own lock on a user data folder: the file `lockfile`, which it keeps open and lets nobody write.

use std::{fs::File, path::Path, time::Instant};

use crate::browser::launch::process::{EXIT_POLL, SAVE_GRACE};

const SHARING_VIOLATION: i32 = 32;

/// Describes the browser that has `dir` open.
///
/// `ours` is a browser that we launched and did not see end. Its pipe has closed, so it is waited for.
pub(super) fn holder(dir: &Path, ours: Option<u32>) -> Option<String> {
    let is_held = || {
        let opened = File::options().write(true).open(dir.join("lockfile"));
        opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    let deadline = Instant::now() + SAVE_GRACE;
    while ours.is_some() && is_held() && Instant::now() < deadline {
        std::thread::sleep(EXIT_POLL);
    }
    is_held().then(|| "another browser".into())
}
