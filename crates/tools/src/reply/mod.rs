//! Results: their limits, their masks, and their JSON and text forms.

pub(crate) mod bound;
pub(crate) mod mask;
mod output;
mod result;
mod rows;
mod text;

pub(crate) use output::{Output, Report, Scripted, Steps};
pub use result::{Picture, Reply};
