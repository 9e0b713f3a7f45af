//! Takes the boxes from nodes that the browser lays out and never draws.

use crate::style::Display;
use crate::{Node, NodeId, Tree};

/// `is_done` accepts the nodes whose descendants have been through this before.
pub(super) fn drop_boxes(tree: &mut Tree, is_done: impl Fn(NodeId) -> bool) {
    let mut at = 0;
    while (at as usize) < tree.node_count() {
        let node = tree.node(NodeId(at));
        let end = if is_svg_definition(node) || is_undisplayed_group(node) || is_folded_away(node) {
            node.data.end
        } else {
            at
        };
        let next = if is_done(node.id) { node.data.end } else { end };
        for id in (at..end).map(NodeId) {
            tree.unfreeze(id);
            tree.update(id, |data| data.layout = None);
        }
        at = next.max(at + 1);
    }
}

/// A `use` element draws a copy of such content, which is a node of its own.
fn is_svg_definition(node: Node<'_>) -> bool {
    matches!(node.tag(), "defs" | "clippath" | "mask" | "pattern" | "marker")
        || node.tag() == "symbol" && !node.data.in_shadow
}

/// An SVG group with `display: none` is still laid out, for the gradients and patterns that it may hold.
fn is_undisplayed_group(node: Node<'_>) -> bool {
    node.tag() == "g" && node.style().display == Display::None
}

/// The content of closed `details` gets boxes once a script asks about it. A style can show it all the same, and then
/// the `details` grows around it.
fn is_folded_away(node: Node<'_>) -> bool {
    let Some(details) = node.parent().filter(|parent| parent.tag() == "details" && !parent.has("open")) else {
        return false;
    };
    let is_inside = node.bounds().zip(details.bounds()).is_some_and(|(own, outer)| {
        let below_summary = details.children().take(4).find(|child| child.tag() == "summary").and_then(Node::bounds);
        own.intersection(outer).area() * 2.0 > own.area()
            && below_summary.is_none_or(|summary| own.y >= summary.bottom() - 1.0)
    });
    node.tag() != "summary" && !is_inside
}
