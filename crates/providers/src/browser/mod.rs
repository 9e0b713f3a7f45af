//! Finds, launches, rents and releases browsers.

#[cfg(feature = "attach")]
pub(crate) mod approval;
#[cfg(feature = "attach")]
pub(crate) mod attach;
#[cfg(feature = "clouds")]
pub(crate) mod cloud;
#[cfg(feature = "endpoint")]
pub(crate) mod endpoint;
pub(crate) mod error;
#[cfg(feature = "attach")]
pub(crate) mod everyday;
pub(crate) mod launch;
pub(crate) mod lease;
pub(crate) mod local;
pub(crate) mod provider;
#[cfg(feature = "webdriver")]
pub(crate) mod webdriver;
#[cfg(feature = "webdriver")]
pub(crate) mod webdriver_session;
