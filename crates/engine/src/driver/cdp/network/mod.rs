//! Watching, guarding and making requests.

pub(crate) mod fetch;
mod interception;
mod logins;
mod overrides;
pub(crate) mod requests;
mod traffic;
