//! Finds the lists, grids and editors that draw only the rows near their window.

use crate::{Node, NodeId, Role, Tree};

/// Drawing few rows is the point of such a list, so a larger one is taken to be whole.
const MAX_NODES: usize = 8000;
const MIN_DRAWN: usize = 5;
/// Blank space up to this height may be a margin.
const MIN_GAP: f64 = 600.0;

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId]) {
    for &id in scope {
        let node = tree.node(id);
        if may_be_windowed(node) && has_undrawn_rows(node) || lacks_stated_rows(node) {
            tree.update(id, |data| data.states.partial = true);
        }
    }
}

/// A grid on a canvas keeps no blank space, but says how many rows it has.
fn lacks_stated_rows(grid: Node<'_>) -> bool {
    let stated = || grid.filled("aria-rowcount")?.parse::<usize>().ok();
    let drawn = || grid.descendants().take(MAX_NODES).filter(|node| node.role() == Role::Row).count();
    grid.data.on_canvas && grid.is_visible() && stated().is_some_and(|stated| stated > drawn())
}

fn may_be_windowed(node: Node<'_>) -> bool {
    let is_list = matches!(node.role(), Role::List | Role::Listbox | Role::Feed | Role::Tree | Role::RowGroup);
    let is_tall = || node.bounds().is_some_and(|bounds| bounds.height > 2.0 * MIN_GAP);
    let is_candidate = node.states().scrollable || (is_list || node.states().editable) && is_tall();
    is_candidate && node.is_visible() && (node.data.end - node.id.0) as usize <= MAX_NODES
}

/// Such a list keeps blank space for the rows that it does not draw, so that its scroll bar has the right size.
fn has_undrawn_rows(list: Node<'_>) -> bool {
    let Some(mut whole) = list.bounds() else { return false };
    let mut drawn = Vec::new();
    // The blank space in a pane of its own, such as that of a grid in a page, says nothing about this list.
    let mut inner_pane_end = 0;
    for (node, bounds) in list.descendants().filter_map(|node| Some((node, node.bounds()?))) {
        let is_content =
            node.is_text() || matches!(node.tag(), "img" | "svg" | "canvas" | "video" | "iframe" | "input");
        if node.is_visible() && (is_content || node.style().has_picture || node.style().lazy) {
            drawn.push((bounds.y, bounds.bottom()));
        } else if node.is_block() && bounds.height > whole.height && node.id.0 >= inner_pane_end {
            whole = bounds;
        }
        if node.states().scrollable && bounds.height < list.bounds().map_or(0.0, |own| own.height * 0.8) {
            inner_pane_end = inner_pane_end.max(node.data.end);
        }
    }
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut reached, mut widest_gap, mut covered) = (whole.y, 0.0_f64, 0.0);
    for (top, bottom) in drawn.iter().copied().chain([(whole.bottom(), whole.bottom())]) {
        widest_gap = widest_gap.max(top - reached);
        covered += (bottom - reached.max(top)).max(0.0);
        reached = reached.max(bottom);
    }
    drawn.len() >= MIN_DRAWN && widest_gap > MIN_GAP.max(covered)
}
