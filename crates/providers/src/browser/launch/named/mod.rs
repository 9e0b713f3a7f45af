//! Profiles that outlast their browser.

pub(crate) mod claim;
#[cfg(unix)]
mod ownership;
#[cfg_attr(unix, path = "singleton_unix.rs")]
#[cfg_attr(windows, path = "singleton_windows.rs")]
mod singleton;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::snap::Snap;
use super::{Launched, error::LaunchError, options::LaunchOptions};
use crate::dirs::state_dir;

const FOLDER: &str = "saved-profiles";
const MAX_NAME_LENGTH: usize = 64;
const MARKER: &str = "format";
const FORMAT: &str = "version = 1\n";

/// A persistent profile: a private folder that keeps logins and extensions, and that is never removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedProfile {
    name: String,
    dir: PathBuf,
    user_data_dir: PathBuf,
}

impl NamedProfile {
    /// Whether `name` can name a profile.
    ///
    /// # Errors
    /// [`LaunchError::ProfileName`].
    pub fn check_name(name: &str) -> Result<(), LaunchError> {
        let is_valid = name.len() <= MAX_NAME_LENGTH
            && name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && !name.ends_with('.')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.'));
        if is_valid { Ok(()) } else { Err(LaunchError::ProfileName { name: name.to_owned() }) }
    }

    /// Finds or makes the profile `name` under `home`, or else under the user's state folder.
    ///
    /// # Errors
    /// If the name is invalid, or the folder cannot be made, is another user's or is in a later format.
    pub fn open(home: Option<&Path>, name: &str) -> Result<Self, LaunchError> {
        Self::check_name(name)?;
        let home = home.map(Path::to_owned).or_else(state_dir).ok_or(LaunchError::NoHome)?;
        let parent = home.join(FOLDER);
        let dir = std::path::absolute(parent.join(name)).map_err(|source| LaunchError::Profile { parent, source })?;
        Self { name: name.to_owned(), user_data_dir: dir.join("browser"), dir }.prepared()
    }

    /// A user data folder of the user's own. Our files go into a folder inside it.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn in_folder(folder: &Path) -> Result<Self, LaunchError> {
        let failed = |source| LaunchError::Profile { parent: folder.to_owned(), source };
        let user_data_dir = std::path::absolute(folder).map_err(failed)?;
        Self { name: folder.display().to_string(), dir: user_data_dir.join("tabwire"), user_data_dir }.prepared()
    }

    /// The profile that `name` or the options' `user_data_dir` chooses, if either does.
    ///
    /// # Errors
    /// As [`open`](Self::open), and if both do.
    pub fn chosen(name: Option<&str>, options: &LaunchOptions) -> Result<Option<Self>, LaunchError> {
        match (name, &options.user_data_dir) {
            (Some(_), Some(_)) => Err(LaunchError::TwoProfiles),
            (Some(name), None) => Self::open(options.home.as_deref(), name).map(Some),
            (None, folder) => folder.as_deref().map(Self::in_folder).transpose(),
        }
    }

    fn prepared(self) -> Result<Self, LaunchError> {
        let parent = self.dir.parent().unwrap_or(&self.dir);
        let failed = |source| LaunchError::Profile { parent: parent.to_owned(), source };
        #[cfg(unix)]
        ownership::check(&self, rustix::process::geteuid().as_raw())?;
        make_private(&self.dir).map_err(failed)?;
        match self.mark().map_err(failed)? {
            true => Ok(self),
            false => Err(LaunchError::ProfileFormat { dir: self.dir }),
        }
    }

    pub(super) fn is_users_own(&self) -> bool {
        self.dir.parent() == Some(&self.user_data_dir)
    }

    pub(super) fn within_reach_of(self, snap: Option<&Snap>) -> Self {
        match snap.filter(|_| !self.is_users_own()) {
            Some(snap) => Self { user_data_dir: snap.place_for(&self.user_data_dir), ..self },
            None => self,
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder, which only the owner can enter.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The browser's own part of the folder.
    pub fn user_data_dir(&self) -> PathBuf {
        self.user_data_dir.clone()
    }

    /// As [`launch`](super::launch), on this profile. The browser is asked to quit, and given time to, before it is
    /// ever killed.
    ///
    /// # Errors
    /// As `launch`, and [`LaunchError::ProfileInUse`].
    pub async fn launch(&self, options: &LaunchOptions) -> Result<Launched, LaunchError> {
        super::launch_on(Some(self.clone()), options).await
    }

    /// Returns whether the folder's format marker is this version's, and writes the marker if the folder is new.
    fn mark(&self) -> io::Result<bool> {
        let marker = self.dir.join(MARKER);
        match fs::read(&marker) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // Renamed into place, since another process may be reading it.
                let draft = tempfile::NamedTempFile::new_in(&self.dir)?;
                fs::write(&draft, FORMAT)?;
                draft.persist(marker)?;
                Ok(true)
            }
            format => Ok(format?.trim_ascii() == FORMAT.trim().as_bytes()),
        }
    }
}

fn make_private(dir: &Path) -> io::Result<()> {
    tabwire_private::create_dir_all(dir)?;
    tabwire_private::restrict(dir)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path() {
        for name in ["work", "Work-2", "a.b_c", &"x".repeat(64)] {
            assert!(NamedProfile::check_name(name).is_ok(), "{name}");
        }
        let home = tempfile::tempdir().unwrap();
        for name in ["", ".", "..", "../x", "a/b", r"a\b", "/abs", "-flag", "a b", "a.", "é", "a\0", &"x".repeat(65)] {
            assert!(matches!(NamedProfile::open(Some(home.path()), name), Err(LaunchError::ProfileName { .. })));
        }
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_later_format_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let marker = NamedProfile::open(Some(home.path()), "work").unwrap().dir().join(MARKER);
        assert_eq!(fs::read_to_string(&marker).unwrap(), "version = 1\n");
        fs::write(&marker, "version = 2\n").unwrap();
        assert!(matches!(NamedProfile::open(Some(home.path()), "work"), Err(LaunchError::ProfileFormat { .. })));
        assert_eq!(fs::read_to_string(&marker).unwrap(), "version = 2\n");
    }
}
