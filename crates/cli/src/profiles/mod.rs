//! The process that holds a persistent profile's browser for all of its clients.
//!
//! A client connects to the profile's socket, writes a `Hello` and reads an `Answer`, each a line of JSON. From then
//! on the socket is its DevTools pipe. When the client stops writing, the host closes its tabs, closes the browser if
//! no other client is left, and only then hangs up.

#[cfg(unix)]
mod handshake;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod provider;
#[cfg(unix)]
mod socket;

#[cfg(unix)]
pub(crate) use host::serve;
#[cfg(unix)]
pub(crate) use provider::SharedProfiles;

/// The hidden subcommand that holds a persistent profile's browser.
pub(crate) const PROFILE_HOST: &str = "profile-host";
