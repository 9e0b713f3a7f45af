//! Watching, guarding and making requests.

pub(crate) mod fetch;
mod interception;
mod logins;
pub(crate) mod requests;
mod traffic;
