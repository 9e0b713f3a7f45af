//! The events of a mouse and a keyboard.

use serde::{Deserialize, Serialize};

use super::keys::{Modifiers, Stroke};
use crate::types::Button;

/// A point of a layout viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

/// One event of a real input device.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Move {
        to: Point,
        held: Option<Button>,
        modifiers: Modifiers,
    },
    Press {
        at: Point,
        button: Button,
        count: u8,
        modifiers: Modifiers,
    },
    Release {
        at: Point,
        button: Button,
        /// 0 for a release that must not count as a click.
        count: u8,
        modifiers: Modifiers,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    KeyDown(Stroke),
    KeyUp(Stroke),
    /// Text as an input method commits it.
    Text(String),
}

impl Input {
    pub(crate) fn move_to(to: Point) -> Self {
        Self::Move { to, held: None, modifiers: Modifiers::NONE }
    }
}
