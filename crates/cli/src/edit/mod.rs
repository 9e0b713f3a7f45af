//! Changes to files that a person also edits. Whatever a change does not concern stays as it was.

mod file;
mod json;
pub(crate) mod toml;

pub(crate) use file::{Readers, left_alone, update};
pub(crate) use json::Document;

/// The line end that new lines get: that of the first line.
fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}
