//! Folds text so that every spelling of a value reads the same: escaped, in capitals, or broken up by spaces.

use std::ops::Range;

use base64::{
    Engine,
    engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};

use crate::envelope::is_invisible;

const ENTITIES: [(&str, char); 7] = [
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&apos;", '\''),
    ("&#39;", '\''),
    ("&#x27;", '\''),
];

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, digit| Some(sum * 16 + char::from(*digit).to_digit(16)?))
}

/// The byte that a percent escape stands for, with the escape's length.
fn percent_byte(rest: &[u8]) -> Option<(u8, usize)> {
    let digits = rest.strip_prefix(b"%")?;
    // An address inside another is encoded twice.
    let twice = digits.strip_prefix(b"25").and_then(|inner| hex(inner.get(..2)?));
    twice.map(|byte| (byte as u8, 5)).or_else(|| Some((hex(digits.get(..2)?)? as u8, 3)))
}

fn percent_character(rest: &[u8]) -> Option<(char, usize)> {
    let (mut bytes, mut length) = ([0; 4], 0);
    for count in 1..=bytes.len() {
        let (byte, used) = percent_byte(rest.get(length..)?)?;
        (bytes[count - 1], length) = (byte, length + used);
        if let Ok(text) = str::from_utf8(&bytes[..count]) {
            return Some((text.chars().next()?, length));
        }
    }
    None
}

/// The character that the URL, JSON or HTML escape at the start of `rest` stands for, with the escape's length.
fn escape(rest: &[u8]) -> Option<(char, usize)> {
    match rest {
        [b'%', ..] => percent_character(rest).or(rest.starts_with(b"%25").then_some(('%', 3))),
        [b'\\', b'u', b'{', ..] => {
            let end = rest.iter().take(10).position(|byte| *byte == b'}')?;
            Some((char::from_u32(hex(rest.get(3..end)?)?)?, end + 1))
        }
        [b'\\', b'u', ..] => Some((char::from_u32(hex(rest.get(2..6)?)?)?, 6)),
        [b'\\', b'n' | b'r' | b't', ..] => Some((' ', 2)),
        [b'\\', b'\\', ..] => Some(('\\', 2)),
        [b'&', ..] => {
            let (entity, letter) = ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity.as_bytes()))?;
            Some((*letter, entity.len()))
        }
        _ => None,
    }
}

/// Calls `emit` with each byte of the folded text and the place in `text` that it came from.
fn fold(text: &str, decode: bool, mut emit: impl FnMut(u8, Range<usize>)) {
    let mut at = 0;
    while let Some(byte) = text.as_bytes().get(at) {
        if byte.is_ascii_alphanumeric() {
            emit(byte.to_ascii_lowercase(), at..at + 1);
            at += 1;
            continue;
        }
        let rest = text.get(at..).unwrap_or_default();
        let plain = || rest.chars().next().map(|character| (character, character.len_utf8()));
        let Some((character, length)) = escape(rest.as_bytes()).filter(|_| decode).or_else(plain) else { return };
        let source = at..at + length;
        at = source.end;
        // A form sends a space as `+`, and Markdown puts backslashes before punctuation.
        if character.is_whitespace() || character.is_control() || matches!(character, '+' | '\\') {
            continue;
        }
        if character.is_ascii() {
            emit(character.to_ascii_lowercase() as u8, source);
        } else if !is_invisible(character) {
            // Through upper case, so that `ß` equals `SS`. The Turkish capital `İ` leaves a dot behind.
            for letter in character.to_uppercase().flat_map(char::to_lowercase).filter(|it| *it != '\u{307}') {
                letter.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| emit(byte, source.clone()));
            }
        }
    }
}

/// The folded text. Without `decode`, what reads as an escape is taken literally.
pub(crate) fn folded(text: &str, decode: bool) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    fold(text, decode, |byte, _| bytes.push(byte));
    bytes
}

/// Where in `text` the bytes at `positions` of its folded form came from. `positions` must be sorted and unique.
pub(crate) fn sources(text: &str, positions: &[usize]) -> Vec<Range<usize>> {
    let (mut found, mut position) = (Vec::with_capacity(positions.len()), 0);
    fold(text, true, |_, source| {
        if positions.get(found.len()) == Some(&position) {
            found.push(source);
        }
        position += 1;
    });
    found
}

/// The last character of `before`, unless it is a part of an escape such as `\n` or `%3D`.
pub(crate) fn last_plain_byte(before: &str) -> Option<u8> {
    match before.as_bytes() {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'%', b'2', b'5', _, _] | [.., b'\\', b'u', _, _, _, _] | [] => None,
        [.., last] => Some(*last),
    }
}

/// The part of a base64 text that a value alone decides, in both alphabets and wherever in the bytes the value starts.
pub(crate) fn in_base64(value: &str) -> impl Iterator<Item = String> {
    [&STANDARD_NO_PAD, &URL_SAFE_NO_PAD].into_iter().flat_map(move |alphabet| {
        (0..3).filter_map(move |offset: usize| {
            let encoded = alphabet.encode([&[0; 2][..offset], value.as_bytes()].concat());
            // Each character holds six bits, and those at the edges share theirs with the bytes around the value.
            encoded.get((offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6).map(str::to_owned)
        })
    })
}
