//! Key names and text to the key strokes of a US keyboard.

use unicode_segmentation::UnicodeSegmentation;

use super::{event::Input, layout, mac};
use crate::types::{Code, Error, Result};

/// The modifier keys that are down, as the browser's bit mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Modifiers(u8);

impl Modifiers {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALT: Self = Self(1);
    pub(crate) const CONTROL: Self = Self(2);
    pub(crate) const META: Self = Self(4);
    pub(crate) const SHIFT: Self = Self(8);

    pub(crate) fn bits(self) -> i64 {
        self.0.into()
    }

    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// One key, with the modifiers that are down at the time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub key: String,
    pub code: String,
    pub key_code: u8,
    pub location: u8,
    /// What it types.
    pub text: Option<String>,
    pub modifiers: Modifiers,
}

impl Stroke {
    /// The editing command that the browser's system would derive from this stroke, and that has to be sent with it.
    pub(crate) fn command(&self, platform: Platform) -> Option<&'static str> {
        mac::command(&self.code, self.modifiers).filter(|_| platform == Platform::Mac)
    }
}

/// Whose shortcuts apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Mac,
    Other,
}

impl Platform {
    pub(crate) const LOCAL: Self = if cfg!(target_os = "macos") { Self::Mac } else { Self::Other };

    /// The platform that a WebDriver server means by a `platformName`.
    #[cfg(feature = "webdriver")]
    pub(crate) fn named(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        if ["mac", "os x", "darwin", "ios"].iter().any(|apple| name.starts_with(apple)) {
            Self::Mac
        } else {
            Self::Other
        }
    }
}

/// Modifier keys that go down before some input and come up after it.
#[derive(Debug, Default)]
pub(crate) struct HeldKeys {
    keys: Vec<(Modifiers, Stroke)>,
    pub modifiers: Modifiers,
}

impl HeldKeys {
    pub(crate) fn parse<'a>(names: impl IntoIterator<Item = &'a str>, platform: Platform) -> Result<Self> {
        let mut held = Self::default();
        for name in names {
            let (bit, stroke) = layout::modifier(name.trim(), platform).ok_or_else(|| {
                Error::new(Code::InvalidArguments, format!("{name:?} is not a modifier key"))
                    .hint("use Shift, Control, Alt, Meta or ControlOrMeta")
            })?;
            if !held.modifiers.has(bit) {
                held.modifiers = held.modifiers.with(bit);
                held.keys.push((bit, Stroke { modifiers: held.modifiers, ..stroke }));
            }
        }
        Ok(held)
    }

    pub(crate) fn around(&self, inner: impl IntoIterator<Item = Input>) -> Vec<Input> {
        let down = self.keys.iter().map(|(_, stroke)| Input::KeyDown(stroke.clone()));
        let up =
            self.keys.iter().rev().map(|(bit, stroke)| {
                Input::KeyUp(Stroke { modifiers: stroke.modifiers.without(*bit), ..stroke.clone() })
            });
        down.chain(inner).chain(up).collect()
    }
}

fn down_and_up(stroke: Stroke) -> [Input; 2] {
    [Input::KeyDown(stroke.clone()), Input::KeyUp(stroke)]
}

/// The events of a key or a chord, such as `Enter` or `Control+Shift+Y`.
pub(crate) fn chord(spelling: &str, platform: Platform) -> Result<Vec<Input>> {
    let (modifiers, name) = match spelling.strip_suffix('+') {
        Some(rest) if rest.is_empty() || rest.ends_with('+') => (rest.trim_end_matches('+'), "+"),
        _ => spelling.rsplit_once('+').unwrap_or(("", spelling)),
    };
    let name = if name == " " { name } else { name.trim() };
    let held = HeldKeys::parse(modifiers.split('+').filter(|name| !name.is_empty()), platform)?;
    if let Some((bit, stroke)) = layout::modifier(name, platform) {
        let down = Input::KeyDown(Stroke { modifiers: held.modifiers.with(bit), ..stroke.clone() });
        return Ok(held.around([down, Input::KeyUp(Stroke { modifiers: held.modifiers, ..stroke })]));
    }
    let stroke = layout::stroke(name, held.modifiers).ok_or_else(|| {
        Error::new(Code::InvalidArguments, format!("{name:?} is not a key"))
            .hint("name one key, such as Enter, Escape, ArrowDown, a or ControlOrMeta+A; use type for text")
    })?;

    Ok(held.around(down_and_up(stroke)))
}

/// The events of a chord that is the same on every system.
pub(crate) fn fixed_chord(spelling: &str) -> Result<Vec<Input>> {
    chord(spelling, Platform::Other)
}

/// The events of each character of a text. What no key types goes in as an input method would commit it.
pub(crate) fn typing(text: &str) -> impl Iterator<Item = Vec<Input>> {
    text.graphemes(true).map(|character| {
        let name = if matches!(character, "\n" | "\r\n" | "\r") { "Enter" } else { character };
        // The Tab key would leave the field.
        match layout::stroke(name, Modifiers::NONE).filter(|_| character != "\t") {
            Some(stroke) => down_and_up(stroke).into(),
            None => vec![Input::Text(character.to_owned())],
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(feature = "webdriver")]
    #[test]
    fn shortcuts_are_those_of_the_system_that_the_server_names() {
        assert_eq!(["mac", "macOS 15", "MAC", "Mac OS X", "iOS"].map(Platform::named), [Platform::Mac; 5]);
        assert_eq!(["linux", "windows", "Windows 11", "any"].map(Platform::named), [Platform::Other; 4]);
    }

    fn downs(spelling: &str, platform: Platform) -> Vec<Stroke> {
        let events = chord(spelling, platform).unwrap().into_iter();
        events.filter_map(|event| if let Input::KeyDown(stroke) = event { Some(stroke) } else { None }).collect()
    }

    fn last(spelling: &str) -> (String, String, u8, Option<String>, i64) {
        let stroke = downs(spelling, Platform::Other).pop().unwrap();
        (stroke.key, stroke.code, stroke.key_code, stroke.text, stroke.modifiers.bits())
    }

    #[test]
    fn keys_follow_the_layout() {
        let key = |key: &str, code: &str, number, text: Option<&str>, modifiers| {
            (key.to_owned(), code.to_owned(), number, text.map(str::to_owned), modifiers)
        };
        assert_eq!(last("enter"), key("Enter", "Enter", 13, Some("\r"), 0));
        assert_eq!(last("A"), key("A", "KeyA", 65, Some("A"), 8));
        assert_eq!(last("Shift+2"), key("@", "Digit2", 50, Some("@"), 8));
        assert_eq!(last("Ctrl+A"), key("a", "KeyA", 65, None, 2));
        assert_eq!(last("Control+Shift+y"), key("Y", "KeyY", 89, None, 10));
        assert_eq!(last("Control++"), key("+", "Equal", 187, None, 10));
        assert_eq!(last("KeyQ"), key("q", "KeyQ", 81, Some("q"), 0));
        assert_eq!(last("F12"), key("F12", "F12", 123, None, 0));
        assert_eq!(last("é"), key("é", "", 0, Some("é"), 0));
    }

    #[test]
    fn macos_gets_editing_commands() {
        let command = |spelling| downs(spelling, Platform::Mac).pop().unwrap().command(Platform::Mac);
        assert_eq!(command("ControlOrMeta+A"), Some("selectAll"));
        assert_eq!(command("Alt+Shift+ArrowLeft"), Some("moveWordLeftAndModifySelection"));
        assert_eq!(command("Meta+Shift+Z"), Some("redo"));
        assert_eq!(downs("ControlOrMeta+A", Platform::Other)[0].key, "Control");
    }

    #[test]
    fn text_is_not_a_key() {
        for spelling in ["hello", "", "Hyper+A", "Control+"] {
            assert_eq!(chord(spelling, Platform::Other).unwrap_err().code, Code::InvalidArguments, "{spelling}");
        }
    }
}
