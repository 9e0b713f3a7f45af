//! Traces, heap snapshots, videos and Lighthouse scores, once the browser has delivered their data.

pub(crate) mod heap;
pub(crate) mod lighthouse;
#[cfg(feature = "pdf-text")]
pub(crate) mod pdf_text;
mod programs;
pub(crate) mod trace;
pub(crate) mod video;
