//! What the person does in the view, as its script reports it.

use serde::Deserialize;

use crate::{
    input::{Input, Modifiers, Platform, Point, Stroke},
    types::Button,
};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum Gesture {
    TakeOver,
    HandBack,

    ShowTab {
        tab: String,
    },
    AnswerDialog {
        accept: bool,
        text: String,
    },
    #[serde(untagged)]
    Device(DeviceEvent),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum DeviceEvent {
    Move {
        at: Point,
        held: Option<u8>,
        keys: Held,
    },
    Press {
        at: Point,
        button: u8,
        count: u8,
        keys: Held,
    },
    Release {
        at: Point,
        button: u8,
        count: u8,
        keys: Held,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    KeyDown(Key),
    KeyUp(Key),
    /// A paste, or what an input method has composed.
    Text {
        text: String,
    },
}

/// The modifier keys that are down.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Held {
    alt: bool,
    shift: bool,
    /// The key of shortcuts on the person's system: Command on a Mac, and Control elsewhere.
    shortcut: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Key {
    key: String,
    code: String,
    key_code: u8,
    location: u8,
    text: Option<String>,
    keys: Held,
}

impl Held {
    fn on(self, platform: Platform) -> Modifiers {
        let shortcut = if platform == Platform::Mac { Modifiers::META } else { Modifiers::CONTROL };
        let all = [(self.alt, Modifiers::ALT), (self.shift, Modifiers::SHIFT), (self.shortcut, shortcut)];
        all.into_iter().filter(|(is_down, _)| *is_down).fold(Modifiers::NONE, |held, (_, key)| held.with(key))
    }
}

impl DeviceEvent {
    /// The same event for a browser on `platform`.
    pub(super) fn into_input(self, platform: Platform) -> Input {
        let named = |button| match button {
            1 => Button::Middle,
            2 => Button::Right,
            _ => Button::Left,
        };
        let stroke = |Key { key, code, key_code, location, text, keys }| Stroke {
            key,
            code,
            key_code,
            location,
            text,
            modifiers: keys.on(platform),
        };
        match self {
            Self::Move { at, held, keys } => {
                Input::Move { to: at, held: held.map(named), modifiers: keys.on(platform) }
            }
            Self::Press { at, button, count, keys } => {
                Input::Press { at, button: named(button), count: count.max(1), modifiers: keys.on(platform) }
            }
            Self::Release { at, button, count, keys } => {
                Input::Release { at, button: named(button), count: count.max(1), modifiers: keys.on(platform) }
            }
            Self::Wheel { at, by } => Input::Wheel { at, by },
            Self::KeyDown(key) => Input::KeyDown(stroke(key)),
            Self::KeyUp(key) => Input::KeyUp(stroke(key)),
            Self::Text { text } => Input::Text(text),
        }
    }
}
