//! Checks an action's arguments against its schema.

pub(crate) mod coerce;
mod json_text;
pub(crate) mod schema;
mod shared;
pub(crate) mod suggest;
pub(crate) mod validate;

pub(crate) use json_text::parse;
#[cfg(test)]
pub(crate) use schema::strings;
pub use schema::{Argument, Kind};
pub(crate) use shared::{Shared, invalid};
pub(crate) use suggest::quote;
