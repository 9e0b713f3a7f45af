//! The guards on requests, and the request log. None of it depends on a protocol.

pub(crate) mod bodies;
mod credentials;
pub(crate) mod gate;
pub(crate) mod guard;
pub(crate) mod log;
pub(crate) mod logins;
pub(crate) mod mocks;
pub(crate) mod proxy;
mod resolver;
pub(crate) mod rules;
mod upstream;
