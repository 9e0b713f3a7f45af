//! What a page must not get, and what a result must not show.

pub(crate) mod keys;
mod masks;

pub(crate) use keys::check_unmasked;
pub(crate) use masks::Masks;
