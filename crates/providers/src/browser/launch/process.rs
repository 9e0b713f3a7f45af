//! A running browser.

use std::{
    path::{Path, PathBuf},
    process::Child,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{profile::Profile, stderr::Tail, system};

/// How long a browser that is on its way out gets to finish.
const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How long a browser gets to write a persistent profile to disk.
pub(super) const SAVE_GRACE: Duration = Duration::from_secs(20);
pub(super) const EXIT_POLL: Duration = Duration::from_millis(5);
const REFUSAL_POLL: Duration = Duration::from_millis(100);

/// A browser that has just been started.
pub(super) struct Spawned {
    pub(super) child: Child,
    pub(super) tree: system::Tree,
    pub(super) pipe: system::Pipe,
}

/// How a browser ends if this process is killed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// With us, where the system can see to that.
    Killed,
    /// By itself, when its pipe closes. A browser that is killed loses the cookies of its last half minute.
    Orderly,
}

/// Owns a launched browser and its temporary profile.
///
/// Dropping it kills the browser's processes and removes the profile, which blocks for some tens of milliseconds.
/// [`shutdown`](Self::shutdown) does the same off the async threads. A [`NamedProfile`](super::NamedProfile) stays, and
/// its browser first gets 20 seconds to quit by itself.
#[derive(Debug)]
pub struct BrowserProcess {
    child: Mutex<Child>,
    executable: PathBuf,
    profile_dir: PathBuf,
    scratch_dir: PathBuf,
    stderr: Tail,
    pipe: system::Pipe,
    tree: system::Tree,
    profile: Profile,
}

impl BrowserProcess {
    pub(super) fn adopt(Spawned { mut child, tree, pipe }: Spawned, executable: PathBuf, profile: Profile) -> Self {
        if let Some(claim) = profile.claim() {
            claim.note_browser(Some(child.id()));
        }
        Self {
            stderr: child.stderr.take().map(Tail::follow).unwrap_or_default(),
            child: Mutex::new(child),
            executable,
            profile_dir: profile.user_data_dir(),
            scratch_dir: profile.scratch_dir(),
            pipe,
            tree,
            profile,
        }
    }

    /// The id of the browser's main process.
    pub fn pid(&self) -> u32 {
        self.child.lock().id()
    }

    /// What was run.
    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// The browser's user data folder.
    pub fn profile_dir(&self) -> &Path {
        &self.profile_dir
    }

    /// A private folder that goes away with the browser, for files such as downloads in flight.
    pub fn scratch_dir(&self) -> &Path {
        &self.scratch_dir
    }

    /// Describes how the browser ended, with the last lines of its stderr. Call it when the pipe closes unexpectedly.
    pub async fn failure_report(&self) -> String {
        // The pipe closes a moment before the exit status and the last output are there.
        let deadline = Instant::now() + EXIT_GRACE;
        let exit = loop {
            let exit = system::peek_exit(&mut self.child.lock());
            if exit.is_some() || Instant::now() >= deadline {
                break exit;
            }
            tokio::time::sleep(EXIT_POLL).await;
        };
        let stderr = self.stderr.clone();
        let left = deadline.saturating_duration_since(Instant::now());
        let _ = tokio::task::spawn_blocking(move || stderr.wait_for_end(left)).await;

        let ending = exit.as_deref().unwrap_or("is still running");
        let mut report = vec![format!("{} {ending}", self.executable.display())];
        report.extend(self.stderr.lines());
        report.join("\n")
    }

    /// Resolves if the browser says that it will not be driven, as under a policy. It then runs on, and never answers.
    pub async fn refuses_debugging(&self) {
        while !self.stderr.lines().iter().any(|line| line.starts_with("DevTools remote debugging")) {
            tokio::time::sleep(REFUSAL_POLL).await;
        }
    }

    /// Ends the browser and removes its temporary files.
    pub async fn shutdown(self) {
        let _ = tokio::task::spawn_blocking(move || drop(self)).await;
    }
}

impl Drop for BrowserProcess {
    fn drop(&mut self) {
        let child = self.child.get_mut();
        // Only a persistent profile needs a graceful exit. A temporary one is about to be deleted.
        if self.profile.claim().is_some() {
            self.pipe.hang_up();
            let deadline = Instant::now() + SAVE_GRACE;
            while system::peek_exit(child).is_none() && Instant::now() < deadline {
                std::thread::sleep(EXIT_POLL);
            }
            // Wait for the helper processes too, because one of them writes the cookies.
            self.stderr.wait_for_end(EXIT_GRACE);
        }
        self.tree.kill(child);
        let _ = child.wait();
        // The browser's helpers share its stderr. Once that ends, none is left to write to the profile.
        self.stderr.wait_for_end(EXIT_GRACE);
        if let Some(claim) = self.profile.claim() {
            claim.note_browser(None);
        }
    }
}
