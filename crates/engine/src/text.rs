//! Cuts text to a length.

/// Truncates `text` to `most` characters, and appends an ellipsis if anything was removed.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()),
        None => text.to_owned(),
    }
}
