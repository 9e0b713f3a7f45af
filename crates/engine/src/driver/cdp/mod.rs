//! The driver for browsers that speak the Chrome DevTools Protocol.

mod client;
mod devtools;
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
pub(crate) use link::ConnectOptions;
