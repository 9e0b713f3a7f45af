//! Refuses a profile that another user has written to, as a run under `sudo` does.
//!
//! A browser starts on such a profile, and then silently saves nothing.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use super::{FOLDER, NamedProfile};
use crate::{browser::launch::error::LaunchError, dirs::STATE_FOLDER};

pub(super) fn check(profile: &NamedProfile, user: u32) -> Result<(), LaunchError> {
    let foreign_owner = |path: &Path| fs::metadata(path).ok().map(|it| it.uid()).filter(|owner| *owner != user);
    let refuse = |dir: &Path, owner| Err(LaunchError::ProfileOwner { dir: dir.to_owned(), owner, user });

    // Check the folder of all profiles, or the state folder. A custom `home` may be any folder, so never suggest a
    // `chown` of that.
    if let Some(above) = profile.dir().ancestors().skip(1).take(2).find(|dir| dir.exists())
        && (above.ends_with(FOLDER) || above.ends_with(STATE_FOLDER))
        && let Some(owner) = foreign_owner(above)
        && rustix::fs::access(above, rustix::fs::Access::WRITE_OK).is_err()
    {
        return refuse(above, owner);
    }
    // A browser replaces files at these levels each time it runs.
    let levels = [profile.dir().to_owned(), profile.user_data_dir(), profile.user_data_dir().join("Default")];
    let files = levels.iter().flat_map(|dir| entries(dir));
    match [profile.dir().to_owned()].into_iter().chain(files).find_map(|path| foreign_owner(&path)) {
        Some(owner) => refuse(profile.dir(), owner),
        None => Ok(()),
    }
}

/// Links lead out of the profile, so they are left out.
fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| !path.is_symlink())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::browser::error::ProviderError;

    #[test]
    fn another_users_profile_is_refused() {
        let home = tempfile::tempdir().unwrap();
        let profile = NamedProfile::open(Some(home.path()), "work").unwrap();
        let us = rustix::process::geteuid().as_raw();
        assert!(check(&profile, us).is_ok());
        let refused = check(&profile, us + 1);
        assert!(
            matches!(refused, Err(LaunchError::ProfileOwner { dir, owner, .. }) if dir == profile.dir() && owner == us)
        );
    }

    #[test]
    fn the_remedy_for_roots_profile_can_be_pasted_into_a_shell() {
        let error = ProviderError::from(LaunchError::ProfileOwner { dir: "/a b/it's $x".into(), owner: 0, user: 501 });
        assert_eq!(error.message, "/a b/it's $x holds files of root, as it does after a run under sudo");
        assert_eq!(error.hint.unwrap(), r"take it back with: sudo chown -R 501 '/a b/it'\''s $x'");
    }
}
