//! Cuts text to a length, and matches it against a pattern.

/// Truncates `text` to `most` characters, and appends an ellipsis if anything was removed.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()),
        None => text.to_owned(),
    }
}

/// Whether an address holds `pattern`, or as a whole matches it when it has `*`.
pub(crate) fn url_matches(url: &str, pattern: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return url.contains(pattern) };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    // A pattern without a scheme may start anywhere in the URL, for example at the host or the path.
    let after_first =
        if first.contains("://") { url.strip_prefix(first) } else { url.split_once(first).map(|(_, rest)| rest) };
    let rest = middle.split('*').fold(after_first, |rest, piece| Some(rest?.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}
