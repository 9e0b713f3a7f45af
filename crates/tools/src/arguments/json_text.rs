//! Parses a list or an object that a model sent as a string.

use serde::de::{DeserializeOwned, Error};

/// Parsed values take far more memory than their text, and the message's own limit does not count values in a string.
const MAX_VALUES: usize = 100_000;

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    if text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MAX_VALUES {
        return Err(Error::custom("as a string, it can hold only 100,000 commas and brackets"));
    }
    serde_json::from_str(text)
}
