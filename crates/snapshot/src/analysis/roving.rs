//! Finds the items of a set with a roving tabindex: one of them is a tab stop, and the others can be focused too.

use std::collections::HashSet;

use crate::{Node, NodeId, Tree};

/// How many levels may lie between an item and the element that holds the set.
const MAX_DEPTH: usize = 4;

/// Where the tab stops are: each ancestor, how far above the stop it is, and the stop's tag.
pub(super) struct TabStops<'a>(HashSet<(NodeId, usize, &'a str)>);

fn places(node: Node<'_>) -> impl Iterator<Item = (NodeId, usize, &str)> {
    node.tree.ancestors(node.id).take(MAX_DEPTH).enumerate().map(move |(depth, outer)| (outer, depth, node.tag()))
}

impl<'a> TabStops<'a> {
    pub(super) fn collect(tree: &'a Tree, scope: &[NodeId]) -> Self {
        let stops = scope.iter().map(|id| tree.node(*id)).filter(|node| node.says("tabindex", "0"));
        Self(stops.flat_map(places).collect())
    }

    /// Whether the element is out of the tab order, and stands in a list of its like of which one is a tab stop.
    pub(super) fn has_sibling_of(&self, node: Node<'_>) -> bool {
        let is_set = |outer: NodeId| {
            let outer = node.tree.node(outer);
            matches!(outer.tag(), "ul" | "ol" | "table" | "tbody" | "tr") || outer.has("role") || outer.listens()
        };
        !self.0.is_empty()
            && node.says("tabindex", "-1")
            && places(node).any(|place| self.0.contains(&place) && is_set(place.0))
    }
}
