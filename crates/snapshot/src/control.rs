//! What belongs to a control that a library draws from several elements: its box, and the values that it shows.
//!
//! Such a control has one element that takes the focus, here called its field. The value, the chips and the arrow
//! are usually drawn beside that element, inside a common wrapper.

use crate::text::collapse;
use crate::{Node, NodeId, Rect, Role, Tree};

const MAX_LEVELS: usize = 8;
const MAX_PARTS: usize = 400;
const MAX_ITEM_CHARS: usize = 200;
/// How much taller than its content a wrapper may be, for padding and a floating label.
const MAX_PADDING: f64 = 36.0;
const REMOVE_WORDS: [&str; 6] = ["remove", "delete", "close", "dismiss", "cancel", "deselect"];
const CHIP_WORDS: [&str; 4] = ["chip", "tag", "token", "pill"];
const CROSSES: [char; 5] = ['×', '✕', '✖', '⨯', '╳'];
/// Icon fonts draw these words as pictures.
const LIGATURES: [&str; 6] = ["close", "cancel", "arrow_drop_down", "arrow_drop_up", "expand_more", "expand_less"];

/// A value, chip or placeholder that a control shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// Its words, on one line.
    pub text: String,
    /// The outermost element that holds this item and no other.
    pub element: NodeId,
    /// The cross that removes a chip.
    pub remover: Option<NodeId>,
    /// Whether it is drawn as one of several values.
    pub is_chip: bool,
    /// Whether it only stands in for a value.
    pub is_placeholder: bool,
    pub(crate) texts: Vec<NodeId>,
}

/// The lower-case words in a text or an identifier: `deleteIcon` and `delete-icon` both give "delete" and "icon".
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for character in text.chars() {
        match words.last_mut() {
            _ if !character.is_alphabetic() => {}
            Some(word) if last.is_alphabetic() && !(last.is_lowercase() && character.is_uppercase()) => {
                word.extend(character.to_lowercase());
            }
            _ => words.push(character.to_lowercase().collect()),
        }
        last = character;
    }
    words
}

/// Whether the element's author describes it with one of these plain words, in its label, title, class or part.
pub fn is_described_as(node: Node<'_>, wanted: &[&str]) -> bool {
    let sources = ["aria-label", "title", "class", "part", "data-part", "data-icon"];
    let mut texts = sources.into_iter().filter_map(|name| node.attribute(name));
    texts.any(|text| words(text).iter().any(|word| wanted.contains(&word.as_str())))
}

/// Whether an input only carries a widget's value for the form, and is hidden from people and screen readers.
pub fn is_value_carrier(node: Node<'_>) -> bool {
    let is_skipped = node.attribute("tabindex") == Some("-1") && node.says("aria-hidden", "true");
    node.input_type() == "text" && is_skipped && !node.is_visible() && !node.states().focused
}

/// Whether the element shows a choice and opens a list for it. Some have the role of that list.
pub fn is_dropdown(node: Node<'_>) -> bool {
    let opens = || node.has("aria-haspopup") && node.states().expanded.is_some();
    node.role() == Role::Combobox || node.role() == Role::Listbox && opens()
}

/// The element that draws the whole control to which `field` belongs. It is `field` itself if that stands alone.
pub fn face(tree: &Tree, field: NodeId) -> NodeId {
    let own = tree.node(field);
    let (mut face, mut area) = (own, own.bounds().filter(|bounds| own.is_visible() && is_roomy(*bounds)));
    for outer in tree.ancestors(field).take(MAX_LEVELS).map(|id| tree.node(id)) {
        if is_structure(outer) {
            break;
        }
        let added: Vec<_> = parts(outer).filter(|part| !tree.contains(face.id, part.id)).collect();
        if added.len() >= MAX_PARTS || added.iter().any(|part| is_foreign(*part, own, area)) {
            break;
        }
        let bounds = outer.bounds().filter(|bounds| is_roomy(*bounds));
        let has_grown = area.zip(bounds).is_some_and(|(inner, outer)| outer.height > inner.height + MAX_PADDING);
        let wraps_chips = added.iter().any(|part| part.id < field && (is_remover(*part) || is_chip(*part)));
        let is_first_box = is_bare(own) && face.id == field;
        if has_grown && !wraps_chips && !is_first_box {
            break;
        }
        (face, area) = (outer, bounds.or(area));
    }
    face.id
}

/// What the control of `field` shows, apart from the text inside an input.
pub fn shown(tree: &Tree, field: NodeId) -> Vec<Item> {
    let (own, face) = (tree.node(field), tree.node(face(tree, field)));
    let mut runs: Vec<Vec<Node<'_>>> = Vec::new();
    for text in parts(face).filter(|part| part.is_text() && !is_decoration(*part, face)) {
        match runs.last_mut() {
            Some(run) if run.last().is_some_and(|last| last.data.parent == text.data.parent) => run.push(text),
            _ => runs.push(vec![text]),
        }
    }
    runs.retain(|run| run.iter().any(|text| text.text().contains(char::is_alphanumeric)));
    let item = |run: &Vec<Node<'_>>| {
        let first = *run.first()?;
        let holds_another =
            |id| runs.iter().flat_map(|it| it.first()).any(|it| it.id != first.id && tree.contains(id, it.id));
        let wrappers = tree.ancestors(first.id).take_while(|id| !tree.contains(*id, field) && !holds_another(*id));
        let element = tree.node(wrappers.last().unwrap_or(first.id));
        let remover = element.descendants().take(MAX_PARTS).find(|part| is_remover(*part)).map(Node::id);
        let has_own_ground = first.id < field
            && is_bare(own)
            && between(first, element).any(|it| it.is_element() && it.style().has_background());
        let is_chip = remover.is_some() || has_own_ground || between(first, element).any(is_chip);
        let text = collapse(&run.iter().map(|text| text.text()).collect::<String>(), MAX_ITEM_CHARS);
        let overlaps = first.bounds().zip(own.bounds()).is_some_and(|(a, b)| a.intersection(b).area() > 0.0);
        let is_undrawn = !own.is_visible() || own.tag() == "input" && !own.bounds().is_some_and(is_roomy);
        let stands_before = first.id < field && is_bare(own) && !own.name().contains(&text);
        let is_value = tree.contains(field, first.id) || is_chip || overlaps || is_undrawn || stands_before;
        let is_placeholder = !is_chip && is_placeholder(first, face);
        let texts = run.iter().map(|text| text.id).collect();
        is_value.then_some(Item { text, element: element.id, remover, is_chip, is_placeholder, texts })
    };
    let mut items: Vec<_> = runs.iter().filter_map(item).collect();
    // A floating label may be drawn inside the field, without the markup of a label.
    if items.len() > 1 && own.has("aria-label") {
        items.retain(|item| item.is_chip || item.text != own.name());
    }
    items
}

/// The hidden `select` whose value the control of `field` shows: inside its face, or just before it.
pub fn backing_select(tree: &Tree, field: NodeId) -> Option<NodeId> {
    let face = tree.node(face(tree, field));
    let is_hidden_select = |node: &Node<'_>| node.tag() == "select" && !node.is_visible() && !node.is_operable();
    let before = || face.parent()?.children().filter(|node| node.is_element() && node.id < face.id).last();
    face.descendants()
        .take(MAX_PARTS)
        .find(is_hidden_select)
        .or_else(|| before().filter(is_hidden_select))
        .map(Node::id)
}

/// The visible nodes in an element's box. A list that drops down from it is left out.
pub(crate) fn parts(outer: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let area = outer.bounds().filter(|bounds| is_roomy(*bounds));
    let hangs_out = move |part: Node<'_>| {
        let middle = part.bounds().filter(|bounds| bounds.area() > 0.0).map(|it| it.y + it.height / 2.0);
        area.zip(middle).is_some_and(|(area, middle)| middle > area.bottom() || middle < area.y - MAX_PADDING / 2.0)
    };
    let mut at = outer.id.0 + 1;
    let next = move || {
        while at < outer.data.end {
            let part = outer.tree.node(NodeId(at));
            let is_there = (part.is_visible() || part.is_operable() || part.data.holds_controls) && !hangs_out(part);
            at = if is_there { at + 1 } else { part.data.end };
            if is_there {
                return Some(part);
            }
        }
        None
    };
    std::iter::from_fn(next).take(MAX_PARTS * 2)
}

fn is_roomy(bounds: Rect) -> bool {
    bounds.width >= 14.0 && bounds.height >= 10.0
}

/// An input without a background of its own is not the box that a person sees.
fn is_bare(field: Node<'_>) -> bool {
    field.tag() == "input" && !field.style().has_background()
}

fn is_structure(node: Node<'_>) -> bool {
    let role = node.role();
    let is_container = matches!(role, Role::Row | Role::Toolbar | Role::TabPanel | Role::Menubar | Role::Menu);
    let is_section = matches!(node.tag(), "body" | "html" | "form" | "fieldset");
    !node.is_element() || is_container || is_section || role.is_landmark() || role.is_dialog() || role.is_cell()
}

/// Whether a part shows that its wrapper holds more than the one control.
fn is_foreign(part: Node<'_>, field: Node<'_>, area: Option<Rect>) -> bool {
    let (role, tree) = (part.role(), part.tree);
    let is_apart = || area.zip(part.bounds()).is_some_and(|(area, own)| area.intersection(own).area() <= 0.0);
    let has_words = || tree.visible_text(part.id, 20).contains(char::is_alphanumeric);
    if part.is_operable() && (role.is_field() || role.is_checkable()) {
        let is_combobox = |node: Node<'_>| node.role() == Role::Combobox && tree.contains(node.id, field.id);
        let lies_over = field.tag() != "input" && part.tag() == "input" && area.is_some() && !is_apart();
        return role != Role::Listbox && !lies_over && tree.closest(part.id, MAX_LEVELS, is_combobox).is_none();
    }
    let is_caption = matches!(part.tag(), "label" | "legend") || role == Role::Heading;
    let is_neighbour = matches!(role, Role::Button | Role::Link) && part.id > field.id && !is_remover(part);
    (is_caption || is_neighbour) && !tree.contains(part.id, field.id) && is_apart() && has_words()
}

fn between<'a>(inner: Node<'a>, outer: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    std::iter::successors(Some(inner), |node| node.parent()).take_while(move |node| node.id >= outer.id)
}

/// Whether a text is a label, an icon or a part of a chip's cross, and so no value.
fn is_decoration(text: Node<'_>, face: Node<'_>) -> bool {
    let is_label = |node: Node<'_>| matches!(node.tag(), "label" | "legend") && !node.data.holds_controls;
    let is_cross = |node: Node<'_>| node.role() == Role::Button && !node.data.holds_controls && is_remover(node);
    let is_quiet = |node: Node<'_>| matches!(node.role(), Role::Alert | Role::Status | Role::Log);
    LIGATURES.contains(&text.text().trim())
        || between(text, face).any(|node| node.id != face.id && (is_label(node) || is_cross(node) || is_quiet(node)))
}

fn is_remover(node: Node<'_>) -> bool {
    let is_small = node.bounds().is_some_and(|bounds| bounds.width <= 40.0);
    let is_cross = || node.children().any(|text| text.text().trim().starts_with(CROSSES));
    node.is_element() && is_small && (is_described_as(node, &REMOVE_WORDS) || is_cross())
}

fn is_chip(node: Node<'_>) -> bool {
    node.attribute("class").is_some_and(|class| words(class).iter().any(|word| CHIP_WORDS.contains(&word.as_str())))
}

/// Some libraries give a value the class of the placeholder, so the text must be pale as well.
fn is_placeholder(text: Node<'_>, face: Node<'_>) -> bool {
    let is_pale = text.parent().and_then(|parent| parent.style().fill).is_none_or(|color| {
        let light = color.rgb.iter().map(|channel| u32::from(*channel)).sum::<u32>() / 3;
        color.alpha < 170 || (106..215).contains(&light)
    });
    let is_faded = |node: Node<'_>| node.style().opacity() < 0.799;
    between(text, face).any(|node| {
        node.has("data-placeholder") && node.filled("data-placeholder").is_none_or(|said| said == "true")
            || is_described_as(node, &["placeholder"]) && (is_pale || is_faded(node))
    })
}

/// Whether a field takes the keys of a terminal, which passes each on at once, shortcuts too.
pub fn is_terminal(field: Node<'_>) -> bool {
    let says_so = |node: Node<'_>| {
        let texts = [node.attribute("class").unwrap_or_default(), node.attribute("aria-label").unwrap_or_default()];
        texts.into_iter().flat_map(words).any(|word| matches!(word.as_str(), "terminal" | "xterm" | "hterm" | "tty"))
    };
    says_so(field) || field.tree.closest(field.id, 3, says_so).is_some()
}
