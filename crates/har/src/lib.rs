//! Folds DevTools network events into HAR 1.2.
//!
//! A [`Fold`] is shown every event of every session, and gives one [`Exchange`] for each request and redirect hop. It
//! does no I/O and reads no clock. The caller asks the browser for the bodies that an exchange lacks, and puts its
//! [`Entry`] in a [`Spool`], which keeps entries on disk until the file is written.

mod entry;
mod exchange;
mod flight;
mod fold;
mod headers;
mod hop;
mod spool;
mod timings;

pub use entry::{Cache, Content, Cookie, Entry, Pair, PostData, Request, Response, Timings};
pub use exchange::{Exchange, MAX_BODY_BYTES, MAX_BODY_CHARS, Progress, Step};
pub use fold::Fold;
pub use spool::{Spool, Summary};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
