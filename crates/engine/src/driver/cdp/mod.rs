//! The driver for browsers that speak the Chrome DevTools Protocol.

mod client;
pub(crate) mod devtools;
mod driver;
mod events;
mod failures;
mod link;
mod network;
mod page;
mod state;
mod storage;
mod streams;
mod targets;

pub(crate) use client::Cdp;
pub(crate) use devtools::{screencast::no_video, tracer::no_trace};
pub(crate) use link::ConnectOptions;
pub(crate) use state::GuardedTarget;
