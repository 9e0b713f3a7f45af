//! Finds, launches, rents and releases browsers.

#[cfg(feature = "remote")]
pub(crate) mod attach;
#[cfg(feature = "remote")]
pub(crate) mod cloud;
#[cfg(feature = "remote")]
pub(crate) mod endpoint;
pub(crate) mod error;
pub(crate) mod launch;
pub(crate) mod lease;
pub(crate) mod local;
pub(crate) mod provider;
#[cfg(feature = "remote")]
pub(crate) mod webdriver;
#[cfg(feature = "remote")]
pub(crate) mod webdriver_session;
