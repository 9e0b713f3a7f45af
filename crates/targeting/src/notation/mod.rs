//! Numbers, dates and durations, as pages write them.

// The answerer reads more notations than targets do.
#![cfg_attr(not(feature = "local-ask"), allow(dead_code, unused_imports))]

mod dates;
mod durations;
mod locale;
mod numbers;
#[cfg(test)]
mod tests;
mod time_unit;
mod tokens;
mod units;

pub(crate) use dates::{Moment, moments, times_of_day};
pub(crate) use durations::durations;
pub(crate) use locale::Locale;
pub(crate) use numbers::{Quantity, quantities, scale};
pub use time_unit::TimeUnit;
pub(crate) use units::Unit;
