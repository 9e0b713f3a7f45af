//! Finds the elements whose meaning is only in their `aria-label`: a tick in a cell, a row of stars.

use crate::{Node, NodeId, Role, Tree};

const MAX_LABEL_CHARS: usize = 120;
const MAX_PARTS: usize = 40;

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId]) {
    for &id in scope {
        if means_its_label(tree.node(id)) {
            tree.update(id, |data| data.means_its_label = true);
        }
    }
}

fn means_its_label(node: Node<'_>) -> bool {
    let has_no_line = node.role().is_cell() || matches!(node.role(), Role::Generic | Role::ListItem);
    if node.name().is_empty() || !has_no_line || !node.is_visible() || node.is_operable() || node.data.holds_controls {
        return false;
    }
    let parts = || std::iter::once(node).chain(node.descendants()).filter(|part| part.is_visible());
    let speaks = |part: Node<'_>| part.text().contains(char::is_alphanumeric) || part.role() == Role::Img;
    // A label on a box that draws nothing is text that no person sees.
    let draws = |part: Node<'_>| {
        !part.text().trim().is_empty() || part.style().has_background() || matches!(part.tag(), "svg" | "img")
    };
    let has_icon_glyph = || node.descendants().any(|part| part.is_generated() && part.data.layout.is_some());
    let is_named_by_it =
        |outer: Node<'_>| outer.role().is_control() || matches!(outer.role(), Role::Heading | Role::Img);
    node.name().chars().count() <= MAX_LABEL_CHARS
        && node.descendants().nth(MAX_PARTS).is_none()
        && !parts().any(speaks)
        && (parts().any(draws) || has_icon_glyph())
        && node.tree.closest(node.id, 6, is_named_by_it).is_none()
}
