//! WebDriver's names for keys: a character, or one from a private range for a key that types none.

use crate::{
    input::Stroke,
    types::{Code, Error, Result},
};

#[rustfmt::skip]
const NAMED: [(&str, char); 19] = [
    ("Backspace", '\u{e003}'), ("Tab", '\u{e004}'), ("Enter", '\u{e006}'), ("Shift", '\u{e008}'),
    ("Control", '\u{e009}'), ("Alt", '\u{e00a}'), ("Pause", '\u{e00b}'), ("Escape", '\u{e00c}'),
    ("PageUp", '\u{e00e}'), ("PageDown", '\u{e00f}'), ("End", '\u{e010}'), ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'), ("ArrowUp", '\u{e013}'), ("ArrowRight", '\u{e014}'), ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'), ("Delete", '\u{e017}'), ("Meta", '\u{e03d}'),
];

/// What the keypad types, in the order of its names from U+E01A on.
const KEYPAD: &str = "0123456789*+,-./";

pub(super) fn value_of(stroke: &Stroke) -> Result<char> {
    let named = NAMED.iter().find(|(name, _)| *name == stroke.key).map(|(_, value)| *value);
    let function = || {
        let number = stroke.key.strip_prefix('F')?.parse::<u32>().ok().filter(|number| (1..=12).contains(number))?;
        char::from_u32(0xe030 + number)
    };
    let keypad = || {
        let at = KEYPAD.find(&stroke.key).filter(|_| stroke.code.starts_with("Numpad"))?;
        char::from_u32(0xe01a + u32::try_from(at).ok()?)
    };
    let character = || stroke.key.parse::<char>().ok().filter(|key| !('\u{e000}'..='\u{e05d}').contains(key));
    named.or_else(function).or_else(keypad).or_else(character).ok_or_else(|| {
        Error::new(Code::Unsupported, format!("WebDriver has no key {:?}", stroke.key)).hint("use a Chromium back end")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_its_value_or_is_unsupported() {
        let value =
            |key: &str, code: &str| value_of(&Stroke { key: key.into(), code: code.into(), ..Stroke::default() }).ok();
        assert_eq!([value("F", "KeyF"), value("F12", "F12"), value("é", "")], ['F', '\u{e03c}', 'é'].map(Some));
        assert_eq!(
            [value("7", "Digit7"), value("7", "Numpad7"), value("/", "NumpadDivide")],
            ['7', '\u{e021}', '\u{e029}'].map(Some)
        );
        assert_eq!([value("CapsLock", "CapsLock"), value("F13", "F13"), value("\u{e006}", "")], [None; 3]);
    }
}
