//! Downloads Chrome for Testing to where the search for a browser looks first.

mod libraries;
mod source;
mod unpack;

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    installed::{self, InstalledBuilds},
    options::LaunchOptions,
    owned_dir::{self, OwnedDir},
};
use crate::browser::{error::ProviderError, local::HostedBrowser};
use source::Mirror;

/// The version before the newest stays, since a browser may be running from it.
const VERSIONS_KEPT: usize = 2;

/// A Chrome for Testing on this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installation {
    /// Such as `156.0.8078.73`.
    pub version: String,
    /// The executable that [`find_browser`](crate::find_browser) returns after this, unless another browser is
    /// requested.
    pub executable: PathBuf,
    /// False if it was there already.
    pub is_new: bool,
}

/// Why nothing was installed. No message holds the mirror's address, which may have a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// There is no build for this system.
    #[error("Chrome for Testing is not built for this system")]
    Unsupported,
    /// The mirror's address cannot be used.
    #[error("the mirror must be an https address, or an http one on this machine")]
    Mirror,
    /// A file did not arrive, or is not what it should be.
    #[error("{0}")]
    Download(String),
    /// The system's packages for the browser could not be installed.
    #[error("{0}")]
    Libraries(String),
    /// The browser arrived, and does not start on this machine.
    #[error("the downloaded browser does not start here: {0}")]
    Start(ProviderError),
    /// The folder of downloaded browsers cannot be written.
    #[error("the browser cannot be stored: {0}")]
    Storage(#[from] io::Error),
}

/// Installs the newest Chrome for Testing of the options' `channel` under their `home`, unless it is there.
///
/// `advance` gets the bytes that have arrived, and the archive's size if it is known. A build appears whole or not at
/// all, whoever else is installing, and dropping the future leaves nothing. Files are written on the calling thread.
///
/// It is started once before it is kept, since it would be used in place of the system's browser from then on.
///
/// # Errors
/// See [`InstallError`].
pub async fn install_browser(
    options: &LaunchOptions,
    mirror: Option<&str>,
    advance: impl FnMut(u64, Option<u64>),
) -> Result<Installation, InstallError> {
    install(options, mirror, advance, false).await
}

/// As [`install_browser`], and installs the system packages that the browser needs with `apt-get`.
///
/// # Errors
/// See [`InstallError`].
pub async fn install_browser_with_libraries(
    options: &LaunchOptions,
    mirror: Option<&str>,
    advance: impl FnMut(u64, Option<u64>),
) -> Result<Installation, InstallError> {
    install(options, mirror, advance, true).await
}

async fn install(
    options: &LaunchOptions,
    mirror: Option<&str>,
    advance: impl FnMut(u64, Option<u64>),
    with_libraries: bool,
) -> Result<Installation, InstallError> {
    let platform = installed::platform().ok_or(InstallError::Unsupported)?;
    let source = Mirror::new(mirror)?;
    let installed = InstalledBuilds::of(options).ok_or_else(|| io::Error::other("there is no home folder"))?;
    owned_dir::sweep(&installed.0);
    let version = source.newest(options.channel).await?;
    if let Some((version, executable)) = installed.builds().pop().filter(|(present, _)| *present >= version) {
        if with_libraries {
            libraries::install_for(&executable).await?;
        }
        return Ok(Installation { version: version.to_string(), executable, is_new: false });
    }

    let stage = OwnedDir::create(&installed.0)?;
    // The file has no name, so the system removes it however this process ends.
    let mut archive = tempfile::tempfile_in(stage.path())?;
    source.download(version, platform, &mut archive, advance).await?;
    // Unpack under a random name, so that no link in the archive can leave the folder and re-enter it by name.
    let unpacked = stage.path().join(stage.path().file_name().unwrap_or_default());
    unpack::unpack(archive, &unpacked).await?;
    let no_browser = || InstallError::Download("the archive has no browser in it".to_owned());
    let fetched = installed::executable_in(&unpacked).ok_or_else(no_browser)?;
    if with_libraries {
        libraries::install_for(&fetched).await?;
    }
    open_to_sandbox(&fetched).await?;
    try_out(fetched, options).await.map_err(InstallError::Start)?;

    let build = installed.0.join(version.to_string());
    let is_new = put_in_place(&unpacked, &build)?;
    for (old, _) in installed.builds().iter().rev().skip(VERSIONS_KEPT).filter(|(old, _)| *old != version) {
        // Move the old build into the staging folder, which is deleted on drop. A failure only wastes space.
        let _ = fs::rename(installed.0.join(old.to_string()), stage.path().join(old.to_string()));
    }
    let executable = installed::executable_in(&build).ok_or_else(no_browser)?;
    Ok(Installation { version: version.to_string(), executable, is_new })
}

/// On Windows, the browser's own setup program lets its sandboxed processes read its folder.
async fn open_to_sandbox(executable: &Path) -> io::Result<()> {
    let setup = executable.with_file_name("setup.exe");
    if cfg!(windows) && setup.is_file() {
        let mut flag = OsString::from("--configure-browser-in-directory=");
        flag.push(executable.parent().unwrap_or(executable));
        // Its exit status is not 0 even when it succeeds. The trial that follows shows whether it has.
        tokio::process::Command::new(setup).arg(flag).kill_on_drop(true).output().await?;
    }
    Ok(())
}

async fn try_out(executable: PathBuf, options: &LaunchOptions) -> Result<(), ProviderError> {
    let options =
        LaunchOptions { browser_path: Some(executable), headless: true, user_data_dir: None, ..options.clone() };
    HostedBrowser::start(super::launch(&options).await?).await?.close().await;
    Ok(())
}

/// Moves an unpacked build to its final folder. Returns false if another process installed the same version first.
fn put_in_place(unpacked: &Path, build: &Path) -> io::Result<bool> {
    match fs::rename(unpacked, build) {
        Ok(()) => Ok(true),
        Err(_) if installed::executable_in(build).is_some() => Ok(false),
        // Something has removed the browser from an earlier copy.
        Err(_) if build.is_dir() => fs::remove_dir_all(build).and_then(|()| fs::rename(unpacked, build)).map(|()| true),
        Err(error) => Err(error),
    }
}
