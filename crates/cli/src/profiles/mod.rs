//! The process that holds a browser for all of its clients: a persistent profile's, or the user's everyday one.
//!
//! A client connects to the profile's socket, writes a `Hello` and reads an `Answer`, each a line of JSON. From then
//! on the socket is its DevTools pipe. When the client stops writing, the host closes its tabs, closes the browser if
//! no other client is left, and only then hangs up.

mod everyday;
mod guest;
mod handshake;
mod host;
mod provider;

use tabwire_providers::NamedProfile;

use crate::platform::daemon::Daemon;

pub(crate) use everyday::{EVERYDAY_HOST, Everyday, serve as serve_everyday};
pub(crate) use host::serve;
pub(crate) use provider::SharedProfiles;

/// The hidden subcommand that holds a persistent profile's browser.
pub(crate) const PROFILE_HOST: &str = "profile-host";

fn daemon_of(profile: &NamedProfile) -> Daemon {
    Daemon::new(profile.dir().to_owned(), "host", "host.lock")
}
