//! Mouse and keyboard events, independent of any protocol.

mod event;
pub(crate) mod keys;
mod layout;
mod mac;

pub(crate) use event::{Input, Point};
pub(crate) use keys::{HeldKeys, Modifiers, Platform, Stroke};
