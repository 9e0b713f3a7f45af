//! Starts a local browser.

mod discovery;
mod environment;
mod error;
mod flags;
#[cfg(feature = "webdriver")]
mod helper_process;
#[cfg(feature = "install")]
mod install;
mod installed;
mod named;
mod options;
mod owned_dir;
mod process;
mod profile;
mod snap;
mod stderr;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use tabwire_cdp_wire::client::Transport;

use discovery::Host;
use environment::{Environment, Platform};
use installed::InstalledBuilds;
use named::claim::Claim;
use process::Ending;
use profile::Profile;

pub use error::LaunchError;
pub(crate) use error::remedy_for;
#[cfg(feature = "webdriver")]
pub(crate) use helper_process::HelperProcess;
#[cfg(feature = "install")]
pub use install::{InstallError, Installation, install_browser, install_browser_with_libraries};
pub use named::NamedProfile;
pub use options::{Channel, LaunchOptions, UnknownChannel};
pub use process::BrowserProcess;
pub(crate) use snap::Snap;

/// A browser that has been started, and the pipe to it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Launched {
    /// The only way to talk to the browser. Closing it makes the browser quit.
    pub transport: Transport,
    /// Owns the process and its files.
    pub process: BrowserProcess,
}

/// Starts a browser with one `about:blank` tab.
///
/// It returns once the process exists, and commands may be sent at once. If the browser cannot start, the transport
/// closes and [`BrowserProcess::failure_report`] says why. Dropping the future leaves nothing behind.
///
/// # Errors
/// If there is no browser, an argument is reserved, the profile cannot be made, or the executable cannot be run.
pub async fn launch(options: &LaunchOptions) -> Result<Launched, LaunchError> {
    launch_on(options.user_data_dir.as_deref().map(NamedProfile::in_folder).transpose()?, options).await
}

async fn launch_on(named: Option<NamedProfile>, options: &LaunchOptions) -> Result<Launched, LaunchError> {
    let options = options.clone();
    let started = tokio::task::spawn_blocking(move || start(named, &options)).await;
    started.unwrap_or(Err(LaunchError::Interrupted))
}

/// The executable that [`launch`] would run: the requested one, else a downloaded Chrome for Testing, else the system's.
///
/// # Errors
/// [`LaunchError::NotFound`], with the places that were tried.
pub fn find_browser(options: &LaunchOptions) -> Result<PathBuf, LaunchError> {
    if options.browser_path.is_none()
        && let Some((_, executable)) = InstalledBuilds::of(options).and_then(|installed| installed.builds().pop())
    {
        return Ok(executable);
    }
    let environment = Environment::current();
    Host { platform: Platform::CURRENT, environment: &environment, exists: &|path| path.is_file() }.find(options)
}

impl LaunchOptions {
    /// Whether the browser is a snap, which cannot read most of the files that we can.
    pub fn is_confined(&self) -> bool {
        find_browser(self).is_ok_and(|executable| Snap::behind(&executable).is_some())
    }
}

fn start(named: Option<NamedProfile>, options: &LaunchOptions) -> Result<Launched, LaunchError> {
    flags::check(&options.args)?;
    let executable = find_browser(options)?;
    let snap = Snap::behind(&executable);
    let named = named.map(|named| named.within_reach_of(snap.as_ref()));
    let claim = named.as_ref().map(Claim::take).transpose()?;
    let profile = Profile::create(options.home.as_deref(), snap.as_ref())?.keeping(claim);
    if options.headless {
        profile.keep_from_other_apps()?;
    }

    let mut command = Command::new(&executable);
    command
        .args(if named.is_some_and(|named| !named.is_users_own()) { flags::PERSISTENT_FLAGS } else { &[] })
        .args(flags::command_line(options, &profile.user_data_dir(), system::limits()))
        .env_clear()
        .envs(Environment::current().for_browser(Platform::CURRENT, options))
        .envs(profile.variables())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let ending = if profile.claim().is_some() { Ending::Orderly } else { Ending::Killed };
    let (spawned, transport) = system::spawn(command, options.codec, ending)
        .map_err(|source| LaunchError::Spawn { executable: executable.clone(), source })?;
    tracing::debug!(pid = spawned.child.id(), executable = %executable.display(), "launched a browser");
    Ok(Launched { transport, process: BrowserProcess::adopt(spawned, executable, profile) })
}
