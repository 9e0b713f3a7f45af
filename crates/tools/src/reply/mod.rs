//! Results: their limits, their masks, and their JSON and text forms.

pub(crate) mod bound;
pub(crate) mod mask;
mod output;
mod result;
mod text;

pub(crate) use output::{Output, Report, Steps};
pub use result::{Picture, Reply};
