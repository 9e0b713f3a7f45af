//! Traces, heap snapshots, videos and extensions.

mod extensions;
mod heap;
pub(crate) mod screencast;
pub(crate) mod tracer;
