//! Clients of hosted models.

#[cfg(feature = "chat")]
pub(crate) mod chat;
#[cfg(feature = "service")]
pub(crate) mod client;
#[cfg(feature = "system-one")]
pub(crate) mod decision;
#[cfg(any(feature = "chat", feature = "service"))]
pub(crate) mod error;
#[cfg(any(feature = "chat", feature = "clairic"))]
mod fields;
#[cfg(feature = "hosted")]
pub(crate) mod name;
