//! Tabs, frames and workers as they come and go.

mod adoption;
pub(crate) mod attach;
mod frames;
mod prompts;
mod replacement;
