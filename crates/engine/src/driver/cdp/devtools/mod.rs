//! Traces, heap snapshots, videos and extensions.

mod extensions;
mod heap;
mod screencast;
mod tracer;
