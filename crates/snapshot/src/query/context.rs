//! Says where an element is, to tell it from its look-alikes.

use crate::{Node, NodeId, Role, Tree};

const MAX_ROW_CHARS: usize = 80;
const MAX_NAME_CHARS: usize = 50;
/// How far up a row is looked for.
const ROW_REACH: usize = 8;

/// A short description of an element's surroundings, such as `row "Ada Admin" under "Team" in dialog "Share"`.
///
/// It has the text of the element's row or card, the nearest heading and the nearest landmark or named ancestor, as far
/// as there are any.
pub fn context(tree: &Tree, id: NodeId) -> String {
    let own = tree.visible_text(id, MAX_ROW_CHARS);
    let row = row_text(tree, id, &own);
    let place = tree.ancestors(id).map(|id| tree.node(id)).find(|node| is_place(*node));
    let heading = heading(tree, id, place).filter(|heading| {
        !row.as_ref().is_some_and(|(_, text)| text.contains(heading)) && place.is_none_or(|it| it.name() != *heading)
    });

    let row = row.map(|(word, text)| format!("{word} {}", quoted(&text, MAX_ROW_CHARS)));
    let heading = heading.map(|heading| format!("under {}", quoted(heading, MAX_NAME_CHARS)));
    let place = place.map(|place| {
        let role = if tree.modal() == Some(place.id()) { Role::Dialog } else { place.role() };
        match place.name() {
            "" => format!("in {role}"),
            name => format!("in {role} {}", quoted(name, MAX_NAME_CHARS)),
        }
    });
    [row, heading, place].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn is_place(node: Node<'_>) -> bool {
    let role = node.role();
    let is_named = !node.name().is_empty() && role != Role::Heading && !node.is_operable();
    node.is_element()
        && (role.is_landmark()
            || role.is_dialog()
            || role == Role::Iframe
            || is_named
            || node.tree.modal() == Some(node.id()))
}

/// The text around an element: that of its table row or list item, else that of the nearest wrapper with prose.
fn row_text(tree: &Tree, id: NodeId, own: &str) -> Option<(&'static str, String)> {
    let name = tree.node(id).name();
    let around = |node: Node<'_>| {
        let text = tree.visible_text(node.id(), MAX_ROW_CHARS + own.len() + 2);
        let text = super::flat::collapse(&remove_last_word_run(&text, own));
        Some(text).filter(|text| !text.is_empty() && text != name)
    };
    let wrappers = tree.ancestors(id).take(ROW_REACH).map(|id| tree.node(id));
    let mut wrappers =
        wrappers.take_while(|node| node.is_element() && node.tag() != "body" && !node.role().is_landmark());
    let mut rows = wrappers.clone().filter(|node| matches!(node.role(), Role::Row | Role::ListItem | Role::Article));
    if let Some(text) = rows.find_map(around) {
        return Some(("row", text));
    }
    // Skip wrappers that hold only buttons, because their text is the same in every card.
    let is_prose = |part: Node<'_>| {
        let is_button = |outer: Node<'_>| outer.role() == Role::Button || outer.id() == id;
        part.is_visible() && !part.text().trim().is_empty() && tree.closest(part.id(), 4, is_button).is_none()
    };
    let card = wrappers.find(|node| node.descendants().take(200).any(is_prose))?;
    // The start of a large wrapper is not near the element.
    let is_near = tree.descendants(card.id()).len() <= 200;
    around(card).filter(|_| is_near).map(|text| ("near", text))
}

fn remove_last_word_run(text: &str, words: &str) -> String {
    let padded = format!(" {text} ");
    padded.rsplit_once(&format!(" {words} ")).map_or_else(|| text.to_owned(), |(start, end)| format!("{start} {end}"))
}

/// The last visible heading before an element that is not closed off in another region.
fn heading<'a>(tree: &'a Tree, id: NodeId, place: Option<Node<'_>>) -> Option<&'a str> {
    let bound = place.filter(|place| !matches!(place.role(), Role::Form | Role::Group | Role::Table | Role::List));
    let start = bound.map_or(0, |place| place.id().0);
    let mut earlier = (start..id.0).rev().map(|at| tree.node(NodeId(at)));
    let is_elsewhere = |outer: Node<'_>| {
        let is_region = outer.role().is_landmark() || outer.role().is_dialog() || outer.role() == Role::Article;
        is_region && !tree.contains(outer.id(), id)
    };
    let heading = earlier.find(|node| {
        node.role() == Role::Heading && node.is_visible() && tree.closest(node.id(), ROW_REACH, is_elsewhere).is_none()
    })?;
    Some(heading.name()).filter(|name| !name.is_empty() && !tree.contains(heading.id(), id))
}

fn quoted(text: &str, max_chars: usize) -> String {
    let start: String = text.chars().take(max_chars).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    // Escaped as in a snapshot, where a page's text cannot pass for a ref.
    let escaped = start.replace('\\', "\\\\").replace('"', "\\\"");
    let escaped = (0..=9).fold(escaped, |text, digit| text.replace(&format!("@e{digit}"), &format!("\\u0040e{digit}")));
    format!("\"{escaped}{cut}\"")
}
