//! The kinds of control that hold a value.

mod checkbox;
mod choose;
mod dropdown;
mod editor;
mod field;
mod native_select;
mod options;
mod picker;
mod secrets;
mod slider;
mod text;
mod widget;

pub(crate) use choose::{Control, takes};
pub(crate) use field::{
    Field, MAX_VALUE_CHARS, held_by, is_same_but_for_format, locate_field, not_editable, read_value, refused,
    report_value,
};
pub(crate) use native_select::native_options;
pub(crate) use secrets::{conceal, text_for};
pub(crate) use widget::Wanted;
