//! What a command prints.

mod printed;
pub(crate) mod progress;

pub(crate) use printed::{Format, Printed};
