//! From a selector or a description to exactly one element.

mod finder;
mod naming;
mod redrawn;
mod target;

pub(crate) use finder::{Finder, Names, Retry, leading_ref};
pub(crate) use target::check_target;
