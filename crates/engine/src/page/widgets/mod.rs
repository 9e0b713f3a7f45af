//! The kinds of control that hold a value.

mod checkbox;
mod dropdown;
mod native_select;
mod secrets;
mod text;

pub(crate) use checkbox::toggle_for;
pub(crate) use dropdown::is_dropdown;
pub(crate) use native_select::ALREADY_SELECTED;
pub(crate) use text::{Field, Kind, MAX_VALUE_CHARS, is_same_but_for_format};
