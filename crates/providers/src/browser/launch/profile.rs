//! The files of one launched browser.

use std::{
    fs, io,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use super::snap::Snap;
use super::{
    error::LaunchError,
    named::claim::Claim,
    owned_dir::{self, OwnedDir},
};

/// Settings that have no flag: no network prediction, and no bubbles over the page.
const PREFERENCES: &str = include_str!("preferences.json");
/// A frame or a redirect that leads to another app raises a prompt, which no command can close and which takes all input
/// from the page. This list stops such a navigation first.
const OWN_SCHEMES_ONLY: &str = r#""policy": {"url_blocklist": ["*"], "url_allowlist": ["http://*", "https://*", "ws://*",
    "wss://*", "about:*", "blob:*", "data:*", "file:*", "filesystem:*", "chrome://*", "chrome-extension://*",
    "chrome-untrusted://*", "devtools://*"]},"#;
/// Chromium aborts unless it can bind `$TMPDIR/.org.chromium.Chromium.XXXXXX/SingletonSocket`, and a socket's path has
/// at most 103 bytes on macOS and 107 on Linux.
const MAX_TEMP_PATH: usize = 103 - "/.org.chromium.Chromium.XXXXXX/SingletonSocket".len();
const SHORT_PARENT: &str = "/tmp";

#[derive(Debug)]
pub(super) struct Profile {
    dir: OwnedDir,
    /// Stands in as the browser's temporary folder when the path of `dir` is too long.
    short_dir: Option<OwnedDir>,
    /// The browser has a `/tmp` of its own, and would not find ours there.
    is_confined: bool,
    sweep: Option<JoinHandle<()>>,
    /// A named profile, which stands in for the user data folder in `dir`.
    claim: Option<Claim>,
}

impl Profile {
    pub(super) fn create(home: Option<&Path>, snap: Option<&Snap>) -> Result<Self, LaunchError> {
        let failed_in = |parent: &Path| {
            let parent = parent.to_owned();
            |source| LaunchError::Profile { parent, source }
        };
        let home = snap.map(Snap::shared_dir).or_else(|| home.map(Path::to_owned));
        let parent = home.map_or_else(std::env::temp_dir, |home| home.join("profiles"));
        let dir = OwnedDir::create(&parent).map_err(failed_in(&parent))?;
        let mut profile = Self { dir, short_dir: None, is_confined: snap.is_some(), sweep: None, claim: None };
        profile.populate().map_err(failed_in(&parent))?;

        let mut parents = vec![parent];
        if cfg!(unix) && snap.is_none() && profile.dir.path().as_os_str().len() > MAX_TEMP_PATH {
            let short = Path::new(SHORT_PARENT);
            profile.short_dir = Some(OwnedDir::create(short).map_err(failed_in(short))?);
            parents.push(short.into());
        }
        let sweep = move || parents.iter().for_each(|parent| owned_dir::sweep(parent));
        profile.sweep = thread::Builder::new().name("profile-sweep".into()).spawn(sweep).ok();
        Ok(profile)
    }

    pub(super) fn keeping(mut self, claim: Option<Claim>) -> Self {
        self.claim = claim;
        self
    }

    /// For a browser that nobody sees. A named profile is left as it is, since it may be used in a window later.
    pub(super) fn keep_from_other_apps(&self) -> Result<(), LaunchError> {
        let parent = self.dir.path().join("profile/Default");
        let preferences = PREFERENCES.replacen('{', &format!("{{{OWN_SCHEMES_ONLY}"), 1);
        fs::write(parent.join("Preferences"), preferences).map_err(|source| LaunchError::Profile { parent, source })
    }

    pub(super) fn claim(&self) -> Option<&Claim> {
        self.claim.as_ref()
    }

    fn populate(&self) -> io::Result<()> {
        write_preferences(&self.user_data_dir())?;
        fs::create_dir(self.scratch_dir())
    }

    pub(super) fn user_data_dir(&self) -> PathBuf {
        self.claim.as_ref().map_or_else(|| self.dir.path().join("profile"), |claim| claim.user_data_dir().to_owned())
    }

    pub(super) fn scratch_dir(&self) -> PathBuf {
        self.dir.path().join("scratch")
    }

    /// Environment variables that redirect the browser's temporary files and crash dumps into this profile's folders.
    pub(super) fn variables(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let temp = if self.is_confined {
            Path::new(SHORT_PARENT)
        } else {
            self.short_dir.as_ref().unwrap_or(&self.dir).path()
        };
        let temp = ["TMPDIR", "MAC_CHROMIUM_TMPDIR", "TEMP", "TMP"].map(|name| (name, temp.to_owned()));
        temp.into_iter().chain([("BREAKPAD_DUMP_LOCATION", self.dir.path().join("crashes"))])
    }
}

/// Writes the default preferences, unless the profile already has some.
pub(super) fn write_preferences(user_data_dir: &Path) -> io::Result<()> {
    let default = user_data_dir.join("Default");
    fs::create_dir_all(&default)?;
    let file = default.join("Preferences");
    if file.try_exists()? { Ok(()) } else { fs::write(file, PREFERENCES) }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // Wait for the sweep, or a short-lived program might always exit before one finishes.
        if let Some(sweep) = self.sweep.take() {
            let _ = sweep.join();
        }
    }
}
