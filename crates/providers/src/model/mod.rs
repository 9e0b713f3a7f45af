//! Clients of models: hosted ones, and one that runs in this process.

#[cfg(feature = "chat")]
pub(crate) mod chat;
#[cfg(feature = "service")]
pub(crate) mod client;
#[cfg(feature = "system-one")]
pub(crate) mod decision;
#[cfg(feature = "embedding")]
pub(crate) mod embedding;
#[cfg(any(feature = "chat", feature = "service"))]
pub(crate) mod error;
#[cfg(any(feature = "chat", feature = "clairic"))]
mod fields;
#[cfg(feature = "hosted")]
pub(crate) mod name;
