//! How a launch fails.

use std::{io, path::PathBuf};

use super::options::Channel;

/// Why no browser was started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    /// There is no browser to run.
    #[error("{}", not_found(requested.as_ref(), *channel))]
    NotFound {
        /// The `browser_path`, if one was given.
        requested: Option<PathBuf>,
        /// The channel that was looked for.
        channel: Channel,
        /// Every place that was tried, in order.
        searched: Vec<PathBuf>,
    },
    /// The executable is there but could not be run.
    #[error("could not run {}: {source}", executable.display())]
    Spawn {
        /// What was run.
        executable: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The profile could not be made.
    #[error("could not make a browser profile in {}: {source}", parent.display())]
    Profile {
        /// Where it should have gone.
        parent: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The text cannot name a persistent profile.
    #[error("{name:?} is not a profile name: use up to 64 letters and digits, with '-', '_' or '.' between them")]
    ProfileName {
        /// The text.
        name: String,
    },
    /// Both a named profile and a folder of the user's own are chosen.
    #[error("a profile cannot be combined with userDataDir")]
    TwoProfiles,
    /// Another browser has the persistent profile open.
    #[error("the profile {name} is open in {holder}")]
    ProfileInUse {
        /// The profile's name.
        name: String,
        /// What is known of that browser.
        holder: String,
    },
    /// The persistent profile is another user's, in whole or in part.
    #[error("{} holds files of {}", dir.display(), user_name(*owner))]
    ProfileOwner {
        /// The folder.
        dir: PathBuf,
        /// The id of that user.
        owner: u32,
        /// Our own user's id.
        user: u32,
    },
    /// The persistent profile is in a format that this version does not know.
    #[error("{} was made by a later version of tabwire", dir.display())]
    ProfileFormat {
        /// The folder.
        dir: PathBuf,
    },
    /// There is no `home` option and no home folder to keep a persistent profile in.
    #[error("there is no home folder to keep the profile in")]
    NoHome,
    /// One of `args` would take the pipe or the temporary profile away.
    #[error("the browser flag {flag} is set by the launcher and cannot be overridden")]
    ReservedFlag {
        /// The flag, without its value.
        flag: String,
    },
    /// The runtime shut down during the launch.
    #[error("the launch was interrupted")]
    Interrupted,
}

impl LaunchError {
    /// What the user can do about a missing browser, or a persistent profile that cannot be used.
    pub fn remedy(&self) -> Option<String> {
        Some(match self {
            Self::NotFound { requested: Some(_), .. } => {
                "correct --browser-path, or leave it out; tabwire install downloads a browser".into()
            }
            Self::NotFound { channel: Channel::Stable, .. } => {
                "run tabwire install, or install Chrome, Chromium, Edge or Brave, or set --browser-path".into()
            }
            Self::NotFound { channel, .. } => format!("run tabwire install --channel {channel}, or set --browser-path"),
            Self::ProfileInUse { .. } => "close that browser, or use another profile".into(),
            Self::ProfileOwner { user: 0, .. } => "run as that user, without sudo".into(),
            Self::ProfileOwner { dir, user, .. } => {
                format!("take it back with: sudo chown -R {user} '{}'", dir.to_string_lossy().replace('\'', r"'\''"))
            }
            Self::ProfileFormat { .. } => "update tabwire, or use another profile".into(),
            Self::Profile { .. } => "check that it is a folder, and that you may write in it".into(),
            Self::NoHome => "set TABWIRE_HOME".into(),
            Self::TwoProfiles => "leave one of them out".into(),
            Self::ReservedFlag { flag } if flag == "--user-data-dir" => "use the setting --user-data-dir".into(),
            _ => return None,
        })
    }
}

fn user_name(id: u32) -> String {
    if id == 0 { "root, as it does after a run under sudo".into() } else { format!("the user with id {id}") }
}

fn not_found(requested: Option<&PathBuf>, channel: Channel) -> String {
    match (requested, channel) {
        (Some(path), _) => format!("there is no browser at {}", path.display()),
        (None, Channel::Stable) => "could not find Chrome, Chromium, Edge or Brave".into(),
        (None, channel) => format!("could not find the {channel} channel of Chrome, Edge or Brave"),
    }
}

/// What a failing browser prints on standard error, each with its remedy.
const REMEDIES: [(&str, &str); 8] = [
    (
        "error while loading shared libraries",
        "run tabwire install --with-deps, or install the library that it names; the chromium package brings them all",
    ),
    (
        "No usable sandbox",
        "this system denies that browser its sandbox: install Chrome or Chromium from a system package, or allow it \
         user namespaces in AppArmor or the container's seccomp profile",
    ),
    ("Failed to move to new namespace", "allow user namespaces here, as in the container's seccomp profile"),
    ("Missing X server", "run with --headless, or set DISPLAY; tabwire setup has an MCP host pass it on"),
    (
        "disallowed by the system admin",
        "a policy forbids driving this browser: ask the administrator, or set --browser-path to one that it does not cover",
    ),
    ("requires a non-default data directory", "Chrome's everyday profile is reached only with --auto-connect"),
    (
        "SingletonLock: Permission denied",
        "a snap cannot use that folder: choose one in the home folder that is not hidden",
    ),
    (
        "Operation not permitted",
        "a sandbox, such as an agent's, may forbid it: run outside that, or use the MCP server",
    ),
];

/// The remedy for a browser whose [report](super::BrowserProcess::failure_report) this is, if one is known.
pub(crate) fn remedy_for(report: &str) -> Option<&'static str> {
    REMEDIES.iter().find(|(symptom, _)| report.contains(symptom)).map(|(_, remedy)| *remedy)
}
