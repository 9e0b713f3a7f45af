//! Page text made fit for one line.

/// Whether a character shows nothing that can be read: an icon font's glyph, a control or a zero-width mark.
pub(crate) fn is_unreadable(character: char) -> bool {
    matches!(character,
        '\0'..='\x08' | '\x0e'..='\x1f' | '\x7f'..='\u{9f}' | '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{fffc}'
        | '\u{e0000}'..='\u{e001f}' | '\u{f0000}'..)
}

/// Joins pieces of text, with one space for each run of white space and none at the ends.
#[derive(Debug)]
pub(crate) struct Collapser {
    text: String,
    room: usize,
    space_due: bool,
}

impl Collapser {
    pub(crate) fn with_limit(max_chars: usize) -> Self {
        Self { text: String::new(), room: max_chars, space_due: false }
    }

    pub(crate) fn push(&mut self, piece: &str) {
        for character in piece.chars() {
            if character.is_whitespace() {
                self.space_due = true;
            } else if !is_unreadable(character) {
                let spaced = std::mem::take(&mut self.space_due) && !self.text.is_empty();
                let Some(room) = self.room.checked_sub(1 + usize::from(spaced)) else {
                    self.room = 0;
                    return;
                };
                self.room = room;
                if spaced {
                    self.text.push(' ');
                }
                self.text.push(character);
            }
        }
    }

    pub(crate) fn space(&mut self) {
        self.space_due = true;
    }

    /// How many bytes have been written.
    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.room == 0
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }
}

/// The text on one line, cut to `max_chars`.
pub(crate) fn collapse(text: &str, max_chars: usize) -> String {
    let mut line = Collapser::with_limit(max_chars);
    line.push(text);
    line.finish()
}

/// Whether the text has anything to read.
pub(crate) fn is_readable(text: &str) -> bool {
    text.chars().any(|character| !character.is_whitespace() && !is_unreadable(character))
}

/// The text cut to `max_chars`, the last of them an ellipsis if anything was cut.
pub(crate) fn shorten(text: &str, max_chars: usize) -> std::borrow::Cow<'_, str> {
    if text.chars().nth(max_chars).is_none() {
        return text.into();
    }
    let limit = text.chars().take(max_chars.saturating_sub(1)).map(char::len_utf8).sum();
    format!("{}…", text[..cut_outside_refs(text, limit)].trim_end()).into()
}

/// The last position up to `limit` where a cut does not create a false ref, as cutting `@e12` or `me@e1.example` to
/// `@e1` would.
pub(crate) fn cut_outside_refs(text: &str, mut limit: usize) -> usize {
    loop {
        let number_end = text[..limit].trim_end_matches(['.', '-']);
        let mark_end = number_end.trim_end_matches(|character: char| character.is_ascii_digit());
        match mark_end.strip_suffix("@e").filter(|_| mark_end.len() < number_end.len()) {
            Some(before) if !text[limit..].starts_with(char::is_whitespace) => limit = before.len(),
            _ => return limit,
        }
    }
}

/// "1 line", "2 lines".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_makes_no_ref() {
        assert_eq!(shorten("link @e123 current", 9), "link…");
        assert_eq!(shorten("link @e123 current", 11), "link @e123…");
        assert_eq!(shorten("me@e2.example", 6), "me…");
        assert_eq!(shorten("me@e2.example", 7), "me…");
        assert_eq!(shorten("me@e2.example", 8), "me@e2.e…");
        assert_eq!(shorten("Room 12-14, east", 9), "Room 12-…");
    }
}
