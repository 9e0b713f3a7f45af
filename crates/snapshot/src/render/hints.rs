//! Hints that distinguish a control without a name from its neighbours.

use super::element::push_pair;
use crate::text::{collapse, is_readable, shorten};
use crate::{Node, NodeId, Role};

const MAX_HINT_CHARS: usize = 48;
/// How many nodes to search, inside the control and to either side of it.
const REACH: usize = 30;

/// The prefixes by which icon sets name their classes.
const ICON_PREFIXES: [&str; 19] = [
    "icon-", "icon_", "icons-", "ico-", "fa-", "bi-", "bx-", "bxs-", "bxl-", "mdi-", "ti-", "ri-", "pi-", "ph-", "ni-",
    "lucide-", "feather-", "tabler-", "codicon-",
];
/// Words that follow an icon set's prefix to choose a size or style, rather than to name an icon.
const MODIFIERS: &str = "solid regular light thin brands duotone sharp fw xs sm md lg xl spin pulse inverse stack \
    border only left right small large big button btn wrapper wrap container box holder white dark outline svg icon ui";

/// The classes by which pages without ARIA mark a state.
const STATE_CLASSES: [&str; 5] = ["checked", "selected", "active", "current", "disabled"];

/// Identifies a control that has no name.
pub(super) fn push(text: &mut String, control: Node<'_>) {
    let is_field = control.role().is_field();
    if is_field && control.role() != Role::Listbox && push_loose_label(text, control) {
        return;
    }
    if !control.states().editable && shows_text(control) {
        return;
    }
    if let Some(title) = parts(control).find_map(tooltip) {
        return push_pair(text, "title", &collapse(title, MAX_HINT_CHARS * 2));
    }
    let is_button = !is_field && !control.role().is_checkable();
    if is_button && push_icon(text, control) {
        return;
    }
    let target = control.href().map(str::trim).filter(|href| href.len() > 1 && !href.starts_with("javascript:"));
    if let Some(target) = target {
        return push_pair(text, "href", &shorten(target, MAX_HINT_CHARS));
    }
    let authored = authored_name(control);
    // Nearby text is a guess, and the same for a whole row of swatches: a button's own attribute says more.
    let near = place_in_table(control).or_else(|| nearby_text(control).filter(|_| !is_button || authored.is_none()));
    let kind = telling_classes(control).filter(|_| is_button && authored.is_none());
    if let Some(kind) = &kind {
        push_pair(text, "class", kind);
    }
    if let Some(near) = &near {
        push_pair(text, "near", near);
    }
    let class = || Some(("class", control.filled("class")?)).filter(|_| is_button && kind.is_none());
    if let Some((key, value)) = authored.or_else(class).filter(|_| near.is_none()) {
        push_pair(text, key, &shorten(value, MAX_HINT_CHARS));
    }
}

/// The classes of a control that is drawn by CSS, if they read as words. They may be all that distinguishes such
/// controls.
fn telling_classes(control: Node<'_>) -> Option<String> {
    let is_passing = |class: &str| {
        let mut words = class.split(['-', '_']);
        words.any(|word| matches!(word, "hover" | "focus" | "state") || STATE_CLASSES.contains(&word))
    };
    let classes: Vec<_> = control.filled("class")?.split_ascii_whitespace().filter(|it| !is_passing(it)).collect();
    // Digits and capitals suggest a generated name, and a long list suggests utility classes.
    let is_words = |class: &&str| class.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'_'));
    let words: Vec<_> = classes.iter().copied().filter(is_words).filter(|class| names_icon(class)).take(2).collect();
    (classes.len() <= 4 && !words.is_empty()).then(|| shorten(&words.join(" "), MAX_HINT_CHARS).into_owned())
}

/// What the page's author called the element, as attribute and value.
fn authored_name(control: Node<'_>) -> Option<(&str, &str)> {
    let is_plain = |name: &str| name.len() <= 24 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let is_data = |(name, value): &(&str, &str)| {
        name.starts_with("data-")
            && is_plain(name)
            && (1..=24).contains(&value.len())
            && !matches!(*value, "true" | "false")
    };
    let given = ["name", "id", "data-testid"].into_iter().find_map(|key| Some((key, control.filled(key)?)));
    given.or_else(|| control.attributes().find(is_data).filter(|_| !control.role().is_field()))
}

/// Shows a state that only a class gives away, on an item that declares none. Without it a click that ticks such an
/// item would seem to have done nothing.
pub(super) fn push_state_class(text: &mut String, control: Node<'_>) {
    let states = control.states();
    let declares = states.selected || states.current || states.disabled || states.checked.or(states.pressed).is_some();
    if declares || control.role().is_field() || states.expanded.is_some() || states.scrollable {
        return;
    }
    let item = control.parent().filter(|parent| parent.tag() == "li" && !parent.is_operable());
    let item = item.filter(|item| item.children().take(3).filter(|child| child.is_operable()).count() == 1);
    let classes = [Some(control), item].into_iter().flatten().filter_map(|node| node.attribute("class"));
    let words = classes.flat_map(str::split_ascii_whitespace).map(|class| class.strip_prefix("is-").unwrap_or(class));
    if let Some(state) = words.filter_map(|word| STATE_CLASSES.iter().position(|state| *state == word)).min() {
        text.extend([" class=", STATE_CLASSES[state]]);
    }
}

/// Appends the text of an unassociated label as a `near` hint, and returns whether there was one.
pub(super) fn push_loose_label(text: &mut String, field: Node<'_>) -> bool {
    loose_label(field).filter(|label| label != field.name()).map(|label| push_pair(text, "near", &label)).is_some()
}

/// Appends an `icon` hint, and returns whether the control has an icon.
pub(super) fn push_icon(text: &mut String, control: Node<'_>) -> bool {
    parts(control).find_map(icon).map(|icon| text.extend([" icon=", &icon])).is_some()
}

/// What the icon in an element stands for: its tooltip, or else its name in its icon set.
pub fn icon_name(node: Node<'_>) -> Option<String> {
    parts(node).find_map(tooltip).map(hint).or_else(|| parts(node).find_map(icon))
}

/// The text of a `label` that stands before a field without being tied to any.
pub(crate) fn loose_label(field: Node<'_>) -> Option<String> {
    let tree = field.tree;
    let scope = tree.ancestors(field.id).take(3).last()?;
    let before = (scope.0..field.id.0).rev().take(REACH).map(|at| tree.node(NodeId(at)));
    let mut since_last_field = before.take_while(|node| !(node.is_operable() && node.role().is_field()));
    let label = since_last_field.find(|node| node.tag() == "label" && node.is_visible())?;
    let is_loose = tree.control_of(label.id).is_none_or(|control| !tree.node(control).is_operable());
    Some(short_text(label)).filter(|text| is_loose && !text.is_empty())
}

/// The control and the first of the elements in it that belong to no other control.
fn parts(control: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let inner = control.descendants().take(REACH).take_while(|node| !node.is_operable());
    std::iter::once(control)
        .chain(inner.filter(|node| node.is_element() && (node.data.rendered || node.tag() == "title")))
}

/// Whether the control has visible text, which will be rendered on or under its line.
fn shows_text(control: Node<'_>) -> bool {
    let is_word = |node: Node<'_>| node.is_visible() && node.text().chars().any(char::is_alphanumeric);
    control.descendants().take(REACH * 4).any(is_word)
}

fn tooltip(node: Node<'_>) -> Option<&str> {
    let is_tooltip = |name: &str| {
        matches!(name, "title" | "aria-label" | "alt" | "data-tip" | "data-tippy-content" | "data-tooltip-content")
            || name.starts_with("data-") && (name.ends_with("-title") || name.ends_with("-tooltip"))
    };
    let svg_title = || node.children().next().map(Node::text).filter(|_| node.tag() == "title");
    let attribute = node.attributes().find(|(name, value)| is_tooltip(name) && is_readable(value) && *value != "true");
    attribute.map(|(_, value)| value).or_else(svg_title)
}

fn icon(node: Node<'_>) -> Option<String> {
    let named = ["data-icon", "data-lucide", "data-feather", "icon"].into_iter().find_map(|name| node.filled(name));
    let from_class = || {
        let classes = node.attribute("class")?;
        // Prefer a prefixed class: `icon-close` names the icon, while `menu-icon` may only say where it is.
        let names = classes.split_ascii_whitespace().filter_map(|class| Some((class, icon_in_class(class)?)));
        let best = names.min_by_key(|(class, _)| class.ends_with("-icon"));
        best.map(|(_, name)| name).or_else(|| beside_icon_class(classes))
    };
    let from_source = || match node.tag() {
        "use" => node.filled("href").or_else(|| node.filled("xlink:href"))?.rsplit('#').next(),
        "img" | "input" => {
            let path = node.filled("src").filter(|src| !src.starts_with("data:"))?.split(['?', '#']).next()?;
            path.rsplit('/').next()?.split('.').next()
        }
        "svg" => node.filled("data-testid"),
        _ => None,
    };
    let name = named.or_else(from_class).or_else(from_source)?;
    let name = icon_in_class(name).unwrap_or(name);
    let is_plain = |character: &char| character.is_alphanumeric() || matches!(character, '-' | '_');
    Some(name.chars().filter(is_plain).take(MAX_HINT_CHARS).collect::<String>()).filter(|name| !name.is_empty())
}

fn icon_in_class(class: &str) -> Option<&str> {
    let prefixed = ICON_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix));
    let name = prefixed.or_else(|| Some(class.split_once("icon-")?.1)).or_else(|| class.strip_suffix("-icon"))?;
    Some(name.trim_start_matches(['-', '_'])).filter(|name| names_icon(name))
}

/// The `trash` of `class="trash icon"`.
fn beside_icon_class(classes: &str) -> Option<&str> {
    let mut words = classes.split_ascii_whitespace();
    let is_icon = words.clone().any(|word| word == "icon") && words.clone().count() <= 3;
    words.find(|word| is_icon && names_icon(word))
}

fn names_icon(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && !MODIFIERS.split(' ').any(|modifier| modifier == name)
}

/// The row and column of a control that has a cell to itself.
fn place_in_table(control: Node<'_>) -> Option<String> {
    let tree = control.tree;
    let cell = tree.closest(control.id, 4, |node| node.role().is_cell())?;
    if shows_text(cell) {
        return None;
    }
    let row = cell.parent()?;
    let cells = || row.children().take(REACH * 2).filter(|node| node.role().is_cell());
    let heads_row = cells().map(|cell| short_text(cell)).find(|text| !text.is_empty());
    let column = cells().position(|other| other.id == cell.id);
    let header = column.and_then(|column| {
        let table = tree.closest(row.id, 3, |node| matches!(node.role(), Role::Table | Role::Grid))?;
        let first_row = table.descendants().take(REACH).find(|node| node.role() == Role::Row && node.id != row.id)?;
        let header = first_row.children().filter(|node| node.role().is_cell()).nth(column)?;
        Some(short_text(header)).filter(|text| header.role() == Role::ColumnHeader && !text.is_empty())
    });
    heads_row.into_iter().chain(header).reduce(|row, column| format!("{row} / {column}"))
}

fn short_text(node: Node<'_>) -> String {
    let texts = node.descendants().take(REACH).filter(|node| node.is_visible());
    texts.map(Node::text).find(|text| is_readable(text)).map(hint).unwrap_or_default()
}

fn hint(text: &str) -> String {
    shorten(&collapse(text, MAX_HINT_CHARS + 2), MAX_HINT_CHARS).into_owned()
}

/// The closest text among the nearest relatives. For a checkbox it prefers the text after, and otherwise the text
/// before.
fn nearby_text(control: Node<'_>) -> Option<String> {
    let tree = control.tree;
    // The button after a field is not its caption, though the link beside a row's checkbox is.
    let is_taken = |text: &Node<'_>| {
        let is_other = |outer: Node<'_>| outer.is_operable() && !tree.contains(outer.id, control.id);
        control.role().is_field() && tree.closest(text.id, 4, is_other).is_some()
    };
    let is_word =
        |node: &Node<'_>| node.is_visible() && node.text().chars().any(char::is_alphanumeric) && !is_taken(node);
    let node = |at: u32| tree.node(NodeId(at));
    let before = (0..control.id.0).rev().take(REACH).map(node).find(is_word);
    let after = (control.data.end..).take(REACH).map(node).find(is_word);
    let sides = if control.role().is_checkable() { [after, before] } else { [before, after] };
    let mut relatives = tree.ancestors(control.id).take(6).take_while(|id| tree.node(*id).is_element());
    relatives.find_map(|scope| {
        let text = sides.into_iter().flatten().find(|text| tree.contains(scope, text.id)).map(Node::text);
        // In a form without text, the button says more about a field than any text outside does.
        let button = || {
            let form = Some(tree.node(scope)).filter(|scope| scope.tag() == "form" && control.role().is_field())?;
            form.descendants()
                .take(REACH)
                .filter(|part| part.role() == Role::Button)
                .map(Node::name)
                .find(|name| !name.is_empty())
        };
        text.or_else(button).map(hint)
    })
}
