//! On macOS the system, not the browser, turns keys into editing commands, so injected keys have to bring their own.

use super::keys::Modifiers;

const NONE: Modifiers = Modifiers::NONE;
const ALT: Modifiers = Modifiers::ALT;
const CONTROL: Modifiers = Modifiers::CONTROL;
const META: Modifiers = Modifiers::META;

macro_rules! movement {
    ($modifiers:expr, $code:literal, $command:literal) => {
        ($modifiers, $code, $command, Some(concat!($command, "AndModifySelection")))
    };
}

/// Modifiers, key, command, and the command with Shift.
const COMMANDS: [(Modifiers, &str, &str, Option<&str>); 25] = [
    movement!(NONE, "ArrowLeft", "moveLeft"),
    movement!(NONE, "ArrowRight", "moveRight"),
    movement!(NONE, "ArrowUp", "moveUp"),
    movement!(NONE, "ArrowDown", "moveDown"),
    movement!(ALT, "ArrowLeft", "moveWordLeft"),
    movement!(ALT, "ArrowRight", "moveWordRight"),
    movement!(META, "ArrowLeft", "moveToLeftEndOfLine"),
    movement!(META, "ArrowRight", "moveToRightEndOfLine"),
    movement!(META, "ArrowUp", "moveToBeginningOfDocument"),
    movement!(META, "ArrowDown", "moveToEndOfDocument"),
    movement!(CONTROL, "KeyA", "moveToBeginningOfParagraph"),
    movement!(CONTROL, "KeyE", "moveToEndOfParagraph"),
    (NONE, "Backspace", "deleteBackward", Some("deleteBackward")),
    (NONE, "Delete", "deleteForward", None),
    (NONE, "Home", "scrollToBeginningOfDocument", Some("moveToBeginningOfDocumentAndModifySelection")),
    (NONE, "End", "scrollToEndOfDocument", Some("moveToEndOfDocumentAndModifySelection")),
    (ALT, "Backspace", "deleteWordBackward", None),
    (ALT, "Delete", "deleteWordForward", None),
    (CONTROL, "KeyK", "deleteToEndOfParagraph", None),
    (META, "Backspace", "deleteToBeginningOfLine", None),
    (META, "KeyA", "selectAll", None),
    (META, "KeyC", "copy", None),
    (META, "KeyX", "cut", None),
    (META, "KeyV", "paste", None),
    (META, "KeyZ", "undo", Some("redo")),
];

pub(super) fn command(code: &str, modifiers: Modifiers) -> Option<&'static str> {
    let others = modifiers.without(Modifiers::SHIFT);
    let &(_, _, plain, shifted) = COMMANDS.iter().find(|(held, key, ..)| *held == others && *key == code)?;
    if modifiers.has(Modifiers::SHIFT) { shifted } else { Some(plain) }
}
