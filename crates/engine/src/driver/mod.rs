//! What differs between protocols. A driver supplies primitives, and keeps the browser state up to date.

pub(crate) mod capabilities;
pub(crate) mod cdp;
#[cfg(test)]
pub(crate) mod fake;
mod inline_upload;
pub(crate) mod page_size;
pub(crate) mod script;
pub(crate) mod state;
pub(crate) mod traits;
#[cfg(feature = "webdriver")]
pub(crate) mod webdriver;
