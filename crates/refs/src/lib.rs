//! Element references that never rebind and are never reused.
//!
//! The caller passes every capture of every tab to a [`RefTable`]. A [`Ref`] that the table gave out then either names
//! the same node, showing the same record, or is permanently stale. The crate does no I/O and knows nothing of
//! browsers.

mod likelihood;
mod list;
mod outline;
mod reading;
mod reference;
mod removal;
mod rows;
mod survey;
mod table;
mod time;
mod wording;

pub use reference::{Binding, ParseRefError, Ref, RefError, StaleReason, TabKey};
pub use table::{Assigned, RefTable};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
