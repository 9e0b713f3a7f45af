//! One browser, its tabs and its refs, behind the crate's public methods.

pub(crate) mod ai;
mod api;
mod browser;
pub(crate) mod lifecycle;
mod recordings;
mod recovery;
mod run;
pub(crate) mod sequence;
mod unsaved;
