//! States, from attributes and live properties.

use super::{Hints, Inherited};
use crate::control::is_described_as;
use crate::{Node, NodeId, Role, Sort, States, Toggle, Tree};

#[derive(Clone, Copy, Default)]
struct Disabled {
    /// Disabled by a `fieldset`, which affects only form controls.
    natively: bool,
    /// Disabled by `aria-disabled`, which affects every descendant.
    declared: bool,
}

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId], hints: &Hints) {
    let mut inherited = Inherited::new(Disabled::default());
    for &id in scope {
        let node = tree.node(id);
        if node.is_text() {
            continue;
        }
        let mut disabled = inherited.at(id);
        let mut states = node.states();
        let mut hands_down = node.is_document();
        disabled.natively &= !node.is_document();
        if node.tag() == "legend" && node.parent().is_some_and(|set| set.has("disabled")) {
            (disabled.natively, hands_down) = (false, true);
        }
        read_native(node, &mut states);
        for (name, value) in node.attributes() {
            match name.strip_prefix("aria-") {
                Some("disabled") if value.eq_ignore_ascii_case("true") => {
                    (disabled.declared, hands_down) = (true, true)
                }
                Some(name) => read_aria(node, name, &value.trim().to_ascii_lowercase(), &mut states),
                None if name == "disabled" && (is_form_control(node) || node.tag().contains('-')) => {
                    (disabled.natively, hands_down) = (true, true);
                }
                None => {}
            }
        }
        states.disabled = disabled.declared || disabled.natively && (is_form_control(node) || node.has("disabled"));
        if let Some(reported) = hints.overriding(tree, id) {
            merge(&mut states, reported.states);
        }
        if hands_down {
            inherited.hand_down(node.data.end, disabled);
        }
        tree.update(id, |data| data.states = states);
    }
}

fn is_form_control(node: Node<'_>) -> bool {
    matches!(node.tag(), "button" | "fieldset" | "input" | "optgroup" | "option" | "select" | "textarea")
}

fn read_native(node: Node<'_>, states: &mut States) {
    if node.role().is_checkable() {
        states.checked = Some(if node.data.chosen { Toggle::On } else { Toggle::Off });
    }
    match node.tag() {
        "input" | "textarea" | "select" => {
            let typed = node.tag() != "select"
                && !matches!(
                    node.input_type(),
                    "button"
                        | "checkbox"
                        | "color"
                        | "file"
                        | "hidden"
                        | "image"
                        | "radio"
                        | "range"
                        | "reset"
                        | "submit"
                );
            states.required = node.has("required");
            states.readonly = typed && node.has("readonly");
            states.multiple = node.has("multiple");
            states.editable = typed;
            states.scrollable = false;
        }
        "option" => states.selected = node.data.chosen,
        "summary" if node.role() == Role::Button => states.expanded = node.parent().map(|details| details.has("open")),
        tag if node.role() == Role::Heading => {
            states.level = Some(tag.strip_prefix('h').and_then(|digit| digit.parse().ok()).unwrap_or(2));
        }
        _ => {}
    }
}

fn read_aria(node: Node<'_>, name: &str, value: &str, states: &mut States) {
    let toggle = match value {
        "true" => Some(Toggle::On),
        "false" => Some(Toggle::Off),
        "mixed" => Some(Toggle::Mixed),
        _ => None,
    };
    let (is_true, is_set) = (value == "true", !matches!(value, "" | "false" | "undefined" | "null"));
    match name {
        // A native box's live state outranks an attribute that scripts forget to update.
        "checked" if node.tag() != "input" || toggle == Some(Toggle::Mixed) => {
            states.checked = toggle.or(states.checked)
        }
        // A drawn switch may leave its input behind, and then its wrapper agrees with the attribute.
        "checked" if is_true && node.parent().is_some_and(|wrapper| is_described_as(wrapper, &["checked"])) => {
            states.checked = toggle
        }
        "pressed" => states.pressed = toggle,
        "expanded" if toggle.is_some() && node.tag() != "summary" => states.expanded = Some(is_true),
        "selected" if node.tag() != "option" => states.selected = is_true,
        "current" => states.current = is_set,
        "required" => states.required |= is_true,
        "readonly" => states.readonly |= is_true,
        "invalid" => states.invalid = is_set,
        "multiselectable" => states.multiple |= is_true,
        "level" if node.role() == Role::Heading => {
            states.level = value.parse().ok().filter(|level| *level > 0).or(states.level);
        }
        "sort" if value == "ascending" => states.sort = Some(Sort::Ascending),
        "sort" if value == "descending" => states.sort = Some(Sort::Descending),
        _ => {}
    }
}

fn merge(states: &mut States, reported: States) {
    states.checked = reported.checked.or(states.checked);
    states.pressed = reported.pressed.or(states.pressed);
    states.expanded = reported.expanded.or(states.expanded);
    states.level = reported.level.filter(|_| states.level.is_some()).or(states.level);
    states.selected |= reported.selected;
    states.disabled |= reported.disabled;
    states.required |= reported.required;
    states.readonly |= reported.readonly;
    states.invalid |= reported.invalid;
    states.focused |= reported.focused;
    states.multiple |= reported.multiple;
}
