//! Sends input to an element once it would receive it.

mod delivery;
mod reach;

pub(crate) use delivery::{Delivery, Device};
pub(crate) use reach::{Area, Need, Target};
