//! Sends input to an element once it would receive it.

mod delivery;
mod interactor;
mod keyboard;
mod pipeline;
mod pointer;
mod reach;
mod submit;
mod text;

pub(crate) use delivery::Then;
pub(crate) use interactor::{HeldDrag, Interactor};
pub(crate) use keyboard::Caret;
pub(crate) use pointer::Gesture;
pub(crate) use reach::Need;
