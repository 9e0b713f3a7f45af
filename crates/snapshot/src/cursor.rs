//! The token by which a caller asks for the next page of a text.

use std::fmt;
use std::str::FromStr;

/// Names a place in one of the texts that an owner, such as a tab, has stored. It is spelt `OWNER.TEXT.FROM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cursor<Owner> {
    /// The owner of the text. Its string form must not contain a dot.
    pub owner: Owner,
    /// The owner's number for the text.
    pub text: u64,
    /// Where the page starts.
    pub from: usize,
}

/// The text is not spelt like a cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not a cursor")]
#[non_exhaustive]
pub struct ParseCursorError;

impl<Owner> Cursor<Owner> {
    /// The place `from` in the owner's text of this number.
    pub fn new(owner: Owner, text: u64, from: usize) -> Self {
        Self { owner, text, from }
    }
}

impl<Owner: fmt::Display> fmt::Display for Cursor<Owner> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.owner, self.text, self.from)
    }
}

impl<Owner: FromStr> FromStr for Cursor<Owner> {
    type Err = ParseCursorError;

    fn from_str(text: &str) -> Result<Self, ParseCursorError> {
        let mut parts = text.trim().splitn(3, '.');
        let mut parse =
            || Some(Self::new(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?));
        parse().ok_or(ParseCursorError)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_has_exactly_three_parts() {
        assert_eq!(" a.2.30\n".parse(), Ok(Cursor::new('a', 2, 30)));
        assert_eq!(Cursor::new('a', 2, 30).to_string(), "a.2.30");
        for text in ["", "a.2", "a.2.", "a.2.30.4", "ab.2.30", "a.2.-1", "a.99999999999999999999.0"] {
            assert_eq!(text.parse::<Cursor<char>>(), Err(ParseCursorError), "{text}");
        }
    }
}
