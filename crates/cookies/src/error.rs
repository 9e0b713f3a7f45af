//! What can go wrong. No message holds a cookie's value.

use crate::Browser;
#[cfg(feature = "stores")]
use crate::Profile;

/// Why no cookies were read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of domains is empty.
    #[error("no domain is named")]
    NoDomains,
    /// A name is not a bare domain.
    #[error("{name:?} {problem}")]
    BadDomain {
        /// The name as it was given.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// No browser has this name.
    #[error("{0:?} is not one of {names}", names = Browser::ALL.map(Browser::as_str).join(", "))]
    UnknownBrowser(String),
    /// That browser, or with `None` every browser, has no profile with a cookie store.
    #[error("there is no {} profile on this machine", .0.map_or("browser", Browser::as_str))]
    NotInstalled(Option<Browser>),
    /// The system does not let this program read a browser's folder, as macOS does until the user allows it.
    #[error("the system does not let this program read the folder of {browser}, {}", folder.display())]
    Forbidden {
        /// Whose folder it is.
        browser: Browser,
        /// The folder.
        folder: std::path::PathBuf,
    },
    /// No profile has this name.
    #[cfg(feature = "stores")]
    #[error("there is no profile {name:?}, only {}", list(known))]
    UnknownProfile {
        /// The name as it was given.
        name: String,
        /// The profiles that there are.
        known: Vec<Profile>,
    },
    /// None of these profiles has a live cookie for the domains.
    #[cfg(feature = "stores")]
    #[error("there are no live cookies for those domains in {}", list(.0))]
    NotFound(Vec<Profile>),
    /// Each of these profiles has live cookies for the domains.
    #[cfg(feature = "stores")]
    #[error("several profiles have cookies for those domains: {}", list(.0))]
    Ambiguous(Vec<Profile>),
    /// A profile's cookie store cannot be copied or understood.
    #[error("cannot read the cookies of {profile}: {problem}")]
    Unreadable {
        /// The profile, as it is displayed.
        profile: String,
        /// What went wrong.
        problem: String,
    },
    /// A file is in none of the known formats.
    #[error("{0}")]
    BadFile(String),
}

#[cfg(feature = "stores")]
fn list(profiles: &[Profile]) -> String {
    profiles.iter().map(Profile::to_string).collect::<Vec<_>>().join(", ")
}
