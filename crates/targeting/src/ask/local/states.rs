//! Whether a control is the chosen one, as far as the page shows.

use tabwire_snapshot::{Node, Role, Toggle};

use super::{lexicon, reading::Reading};

/// Whether a control is ticked, pressed or selected. `None` if it has no such state, or is partly ticked.
pub(super) fn is_on(node: Node<'_>) -> Option<bool> {
    let states = node.states();
    match states.checked.or(states.pressed) {
        Some(Toggle::Mixed) => None,
        Some(toggle) => Some(toggle == Toggle::On),
        None if states.selected || states.current => Some(true),
        None => (node.role() == Role::Option || node.attribute("aria-selected").is_some()).then_some(false),
    }
}

/// The state of what holds this place in a line. Menus and tabs often show theirs only by a class.
pub(super) fn is_chosen(reading: &Reading<'_>, line: usize, byte: usize) -> Option<bool> {
    let holders = || {
        let around = reading.around(reading.lines[line].node_at(byte)).take(5);
        around.take_while(|holder| reading.lines_in(holder.id()).len() <= 2)
    };
    let is_marked = |node: Node<'_>| {
        let classes = reading.splitter.identifier(node.attribute("class").unwrap_or_default());
        classes.into_iter().any(|stem| lexicon::CHOSEN.has(stem))
    };
    holders().find_map(is_on).or_else(|| holders().any(is_marked).then_some(true))
}

/// Whether a line heads the column that its table is sorted by.
pub(super) fn is_sorted_by(reading: &Reading<'_>, at: usize) -> bool {
    reading.around(reading.lines[at].node).take(5).any(|it| it.attribute("aria-sort").is_some_and(|it| it != "none"))
}
