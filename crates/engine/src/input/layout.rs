//! The US keyboard.

use super::keys::{Modifiers, Platform, Stroke};

/// Code, key code, plain and shifted character.
const PUNCTUATION: [(&str, u8, char, char); 12] = [
    ("Space", 32, ' ', ' '),
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];

/// Name, key code and another spelling that callers use.
const NAMED: [(&str, u8, &str); 19] = [
    ("Backspace", 8, "Back"),
    ("Tab", 9, "\t"),
    ("Enter", 13, "Return"),
    ("Pause", 19, "Break"),
    ("CapsLock", 20, "Caps"),
    ("Escape", 27, "Esc"),
    ("PageUp", 33, "PgUp"),
    ("PageDown", 34, "PgDn"),
    ("End", 35, "End"),
    ("Home", 36, "Home"),
    ("ArrowLeft", 37, "Left"),
    ("ArrowUp", 38, "Up"),
    ("ArrowRight", 39, "Right"),
    ("ArrowDown", 40, "Down"),
    ("PrintScreen", 44, "Print"),
    ("Insert", 45, "Ins"),
    ("Delete", 46, "Del"),
    ("ContextMenu", 93, "Menu"),
    ("NumLock", 144, "NumLock"),
];

const KEYPAD_SIGNS: [(&str, u8, char); 5] =
    [("Multiply", 106, '*'), ("Add", 107, '+'), ("Subtract", 109, '-'), ("Decimal", 110, '.'), ("Divide", 111, '/')];

/// Every key that types a character: code, key code, plain and shifted character.
fn character_keys() -> impl Iterator<Item = (String, u8, char, char)> {
    let letters = (b'A'..=b'Z')
        .map(|upper| (format!("Key{}", upper as char), upper, upper.to_ascii_lowercase() as char, upper as char));
    let digits = (b'0'..=b'9')
        .zip(")!@#$%^&*(".chars())
        .map(|(digit, sign)| (format!("Digit{}", digit as char), digit, digit as char, sign));
    let punctuation =
        PUNCTUATION.iter().map(|&(code, number, plain, shifted)| (code.to_owned(), number, plain, shifted));
    let keypad =
        (b'0'..=b'9').map(|digit| (format!("Numpad{}", digit as char), digit + 48, digit as char, digit as char));
    let signs = KEYPAD_SIGNS.iter().map(|&(name, number, sign)| (format!("Numpad{name}"), number, sign, sign));
    letters.chain(digits).chain(punctuation).chain(keypad).chain(signs)
}

pub(super) fn modifier(name: &str, platform: Platform) -> Option<(Modifiers, Stroke)> {
    let (bit, key, key_code) = match name.to_ascii_lowercase().trim_end_matches("left") {
        "shift" => (Modifiers::SHIFT, "Shift", 16),
        "controlormeta" | "mod" if platform == Platform::Mac => (Modifiers::META, "Meta", 91),
        "control" | "ctrl" | "controlormeta" | "mod" => (Modifiers::CONTROL, "Control", 17),
        "alt" | "option" => (Modifiers::ALT, "Alt", 18),
        "meta" | "cmd" | "command" | "super" | "win" => (Modifiers::META, "Meta", 91),
        _ => return None,
    };
    Some((bit, Stroke { key: key.to_owned(), code: format!("{key}Left"), key_code, location: 1, ..Stroke::default() }))
}

/// The stroke for a key's name, its code, or the character that it types.
pub(super) fn stroke(name: &str, held: Modifiers) -> Option<Stroke> {
    let is_shortcut = held.without(Modifiers::SHIFT) != Modifiers::NONE;
    let stroke = named(name, held).or_else(|| character(name, held, is_shortcut))?;
    Some(Stroke { text: stroke.text.filter(|_| !is_shortcut), ..stroke })
}

fn named(name: &str, modifiers: Modifiers) -> Option<Stroke> {
    let spelled = name.replace(['_', ' '], "");
    let listed =
        NAMED.iter().find(|(key, _, other)| key.eq_ignore_ascii_case(&spelled) || other.eq_ignore_ascii_case(&spelled));
    let function = || name.strip_prefix(['F', 'f'])?.parse::<u8>().ok().filter(|number| (1..=24).contains(number));
    let (key, key_code) = match listed {
        Some(&(key, key_code, _)) => (key.to_owned(), key_code),
        None => function().map(|number| (format!("F{number}"), 111 + number))?,
    };
    let text = (key == "Enter").then(|| "\r".to_owned());
    Some(Stroke { code: key.clone(), key, key_code, text, modifiers, ..Stroke::default() })
}

fn character(name: &str, mut modifiers: Modifiers, is_shortcut: bool) -> Option<Stroke> {
    let mut letters = name.chars();
    let only = letters.next().filter(|_| letters.next().is_none());
    // In a shortcut such as Control+A, the capital letter does not imply Shift.
    let only = only.map(|letter| if is_shortcut { letter.to_ascii_lowercase() } else { letter });
    let found = character_keys().find(|(code, _, plain, shifted)| {
        code.eq_ignore_ascii_case(name) || only == Some(*plain) || only == Some(*shifted)
    });
    let Some((code, key_code, plain, shifted)) = found else {
        let key = only.filter(|letter| letter.len_utf16() == 1 && !letter.is_control())?.to_string();
        return Some(Stroke { text: Some(key.clone()), key, modifiers, ..Stroke::default() });
    };
    if only == Some(shifted) && plain != shifted {
        modifiers = modifiers.with(Modifiers::SHIFT);
    }
    let key = if modifiers.has(Modifiers::SHIFT) { shifted } else { plain }.to_string();
    let location = if code.starts_with("Numpad") { 3 } else { 0 };
    Some(Stroke { text: Some(key.clone()), key, code, key_code, location, modifiers })
}
