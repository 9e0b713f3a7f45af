//! Where an action runs: in a browser of this process, or in that of a background process.

pub(crate) mod activity;
pub(crate) mod background;
pub(crate) mod call;
pub(crate) mod joined;
pub(crate) mod own;
pub(crate) mod process;
pub(crate) mod query;
