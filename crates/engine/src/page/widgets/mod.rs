//! The kinds of control that hold a value.

mod checkbox;
mod choice;
mod choose;
mod code_boxes;
mod dates;
mod editor;
mod field;
mod grid_cell;
mod moves;
mod native_select;
mod options;
mod picker;
mod rating;
mod secrets;
mod slider;
mod text;
mod widget;

pub(crate) use choose::{Control, is_date, takes};
pub(crate) use field::{
    Field, MAX_VALUE_CHARS, held_by, is_same_but_for_format, locate_field, not_editable, read_value, refused,
    report_value,
};
pub(crate) use native_select::native_options;
pub(crate) use secrets::{conceal, text_for};
pub(crate) use text::{keep_typed_text, offers_values};
pub(crate) use widget::Wanted;
