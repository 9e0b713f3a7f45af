//! Finds text that a blank, opaque box lies over.
//!
//! A box with content of its own is a pop-up, which will close, so the text under it stays.

use crate::style::{Layout, Position};
use crate::{Node, NodeId, Tree};

/// A box over more of the viewport than this is a veil that a page shows while it loads.
const MAX_SHARE: f64 = 0.5;
/// How often each node of a page may be looked at, on average. It keeps many boxes in one parent from costing
/// quadratic time.
const VISITS_PER_NODE: usize = 8;

pub(super) fn covered(tree: &Tree, visited: &[NodeId]) -> Vec<NodeId> {
    let (mut found, mut visits) = (Vec::new(), tree.node_count() * VISITS_PER_NODE);
    let is_blank = |node: &Node<'_>| node.is_element() && node.data.end == node.id.0 + 1;
    for cover in visited.iter().map(|id| tree.node(*id)).filter(|node| node.data.visible && is_blank(node)) {
        let Some(layout) = cover.layout().filter(|layout| is_opaque_box(layout, tree)) else { continue };
        let Some(parent) = cover.parent() else { continue };
        let is_under = |text: &Node<'_>| {
            let Some(own) = text.layout().filter(|_| text.is_text() && text.data.visible) else { return false };
            own.paint_order < layout.paint_order
                && own.bounds.intersection(layout.bounds).area() >= own.bounds.area() * 0.95
                && !can_move_out(*text, parent)
        };
        let beside = tree.descendants(parent.id).len().min(visits);
        visits -= beside;
        found.extend(parent.descendants().take(beside).filter(is_under).map(Node::id));
    }
    found
}

fn is_opaque_box(Layout { style, bounds, .. }: &Layout, tree: &Tree) -> bool {
    let fills_its_bounds = !(style.transformed || style.shaped || style.masked || style.filtered || style.blends);
    style.position == Position::Absolute
        && style.background.is_some_and(|color| color.alpha == u8::MAX)
        && fills_its_bounds
        && style.fade == 0
        && !style.sunk
        && bounds.area() <= tree.viewport.0 * tree.viewport.1 * MAX_SHARE
}

/// Whether scrolling may take the text out from under a box in `parent`.
fn can_move_out(text: Node<'_>, parent: Node<'_>) -> bool {
    let mut around =
        text.tree.ancestors(text.id).take(32).take_while(|id| *id >= parent.id).map(|id| text.tree.node(id));
    around.any(|outer| outer.states().scrollable || outer.is_document() || outer.style().sticky)
}
