//! Finds content that is not shown now, and that any reader would get to see.

use super::flat::{Flat, Needle};
use crate::text::is_readable;
use crate::{Node, NodeId, Tree};

const MIN_SECTION: (f64, f64) = (60.0, 12.0);
const MAX_PARTS: usize = 2000;

/// The summary of each closed `details` that holds some words.
pub fn closed_sections_with(tree: &Tree, words: &str) -> Vec<NodeId> {
    let is_closed = |node: &Node<'_>| node.tag() == "details" && !node.has("open") && node.is_visible();
    let closed: Vec<_> = tree.ids().map(|id| tree.node(id)).filter(is_closed).collect();
    if closed.is_empty() {
        return Vec::new();
    }
    let (flat, needle) = (Flat::new(tree, true), Needle::new(words));
    let mut found = Vec::new();
    for (holder, _) in flat.holders(&needle) {
        let before = closed.partition_point(|details| details.id <= holder);
        let Some(details) = closed[..before].last().filter(|details| tree.contains(details.id, holder)) else {
            continue;
        };
        let Some(summary) = details.children().find(|child| child.tag() == "summary") else { continue };
        if !tree.contains(summary.id, holder) && found.last() != Some(&summary.id) {
            found.push(summary.id);
        }
    }
    found
}

/// The outermost blocks of text outside the viewport that are laid out and not drawn. Such a block may be waiting to be
/// scrolled to.
pub fn may_fade_in(tree: &Tree) -> Vec<NodeId> {
    let (mut found, mut at) = (Vec::new(), 0);
    while (at as usize) < tree.node_count() {
        let node = tree.node(NodeId(at));
        let is_undrawn = node.is_element() && (node.style().transparent || node.style().hidden);
        if is_undrawn && is_section(node) {
            found.push(node.id);
        }
        at = if is_undrawn { node.data.end } else { at + 1 };
    }
    found
}

fn is_section(node: Node<'_>) -> bool {
    let is_out_of_view = |area: crate::Rect| {
        area.width >= MIN_SECTION.0
            && area.height >= MIN_SECTION.1
            && (area.y >= node.tree.viewport.1 * 0.6 || area.bottom() <= 0.0)
    };
    // The buttons of a row are transparent until the pointer is on it, and have no other text.
    let is_prose = |part: Node<'_>| {
        let is_control = |outer: Node<'_>| outer.id >= node.id && outer.role() == crate::Role::Button;
        part.data.layout.is_some() && is_readable(part.text()) && node.tree.closest(part.id, 3, is_control).is_none()
    };
    !node.is_out_of_flow()
        && node.tree.viewport_bounds(node.id).is_some_and(is_out_of_view)
        && node.descendants().take(MAX_PARTS).any(is_prose)
}
