//! Chrome DevTools Protocol codecs, types and client.
//!
//! - [`protocol`] has the typed commands, replies and events.
//! - [`codec`] turns them into bytes and back, as JSON or as Chromium's CBOR. It knows no sockets and no clock.
//! - `client`, behind the feature of that name, is a tokio connection that pipelines commands.
//!
//! Split reads, lone surrogates, unknown fields and unknown enum values are ordinary input, and no input panics.

#[cfg(feature = "client")]
pub mod client;
pub mod codec;
pub mod protocol;
mod session;

pub use codec::Codec;
pub use protocol::{Binary, Command};
pub use session::SessionId;

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../README.md")]
struct Readme;
