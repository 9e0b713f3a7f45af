//! One browser, its tabs and its refs, behind the crate's public methods.

#[cfg(feature = "ai")]
pub(crate) mod ai;
mod api;
mod browser;
mod collections;
pub(crate) mod lifecycle;
mod live_view;
mod recordings;
mod recovery;
mod run;
pub(crate) mod sequence;
#[cfg(test)]
mod tests;
mod unsaved;
