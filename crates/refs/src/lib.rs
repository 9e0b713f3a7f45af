//! Element references that never rebind and are never reused.
//!
//! A [`RefTable`] is shown every capture of every tab. A [`Ref`] that it gave out then means the same node, likelihood
//! for the same thing, or is stale for good. The crate does no I/O and knows nothing of browsers.

mod likelihood;
mod list;
mod outline;
mod reading;
mod reference;
mod removal;
mod rows;
mod table;
mod time;
mod wording;

pub use reference::{Binding, ParseRefError, Ref, RefError, StaleReason, TabKey};
pub use table::{Assigned, RefTable};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
