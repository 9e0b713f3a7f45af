//! JSON as it enters and leaves the program: measured before it is parsed, and safe to print on a terminal.

use std::fmt::Write;

use tabwire_engine::{Code, Error, Result};

/// A parsed value takes up to a hundred times the memory of its text, so a limit on bytes alone is not enough.
pub(crate) const MAX_VALUES: usize = 100_000;

/// Follows the nesting of JSON text without parsing it, so it also works on text that is broken or incomplete.
#[derive(Default)]
pub(crate) struct Scanner {
    pub(crate) depth: usize,
    pub(crate) is_in_string: bool,
    is_escaped: bool,
    /// The commas and opening brackets so far, which is about the number of values.
    pub(crate) values: usize,
}

impl Scanner {
    pub(crate) fn step(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => (self.depth, self.values) = (self.depth + 1, self.values + 1),
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b',' => self.values += 1,
            _ => {}
        }
    }

    /// Scans one line. A JSON string cannot span lines, so a string that is still open at the end is treated as closed.
    pub(crate) fn feed_line(&mut self, line: &[u8]) {
        line.iter().for_each(|byte| self.step(*byte));
        (self.is_in_string, self.is_escaped) = (false, false);
    }
}

pub(crate) fn count_values(text: &[u8]) -> usize {
    let mut scanner = Scanner::default();
    scanner.feed_line(text);
    scanner.values
}

/// Fails if a message has too many bytes or too many values. `what` names the message in the error.
pub(crate) fn check_size(what: &str, bytes: usize, values: usize) -> Result<()> {
    if bytes > MAX_MESSAGE_BYTES {
        return Err(too_long(what));
    }
    if values > MAX_VALUES {
        return Err(Error::new(
            Code::LimitExceeded,
            format!("{what} holds more than the limit of 100,000 JSON values"),
        )
        .hint("split it over several calls or lines"));
    }
    Ok(())
}

/// Describes a parse error without its line number, because the caller numbers the lines itself.
pub(crate) fn fault(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let reason = text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason);
    let reason = match reason.contains("hex escape") {
        true => "a string holds half of a character, such as an emoji that was cut in two,",
        false => reason,
    };
    format!("{reason} at column {}", error.column())
}

/// Escapes the control characters and line separators that JSON allows in strings, because a terminal or a line-based
/// reader would act on them.
pub(crate) fn printable(json: String) -> String {
    let needs_escape = |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}');
    if !json.contains(needs_escape) {
        return json;
    }
    json.chars().fold(String::with_capacity(json.len()), |mut escaped, c| {
        match needs_escape(c) {
            true => _ = write!(escaped, "\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
        escaped
    })
}

/// The largest message that any front end accepts.
pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// The error for a message over `MAX_MESSAGE_BYTES`. `what` names the message.
pub(crate) fn too_long(what: &str) -> Error {
    Error::new(Code::LimitExceeded, format!("{what} is longer than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20))
        .hint("split it over several calls, or upload the content as a file")
}
