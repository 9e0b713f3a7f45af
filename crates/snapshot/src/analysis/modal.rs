//! Finds the modal that is open, by its role or by what it covers.

use super::Hints;
use crate::style::Position;
use crate::text::is_readable;
use crate::{Node, NodeId, Rect, Role, Tree};

/// The share of the viewport that a veil, the overlay behind a modal, must cover. A scrollbar or a thin bar may stay
/// free.
const MIN_COVER: f64 = 0.88;

pub(super) fn find(tree: &Tree, unkept: &[NodeId], hints: &Hints) -> Option<NodeId> {
    let scroll = tree.document(tree.root()).scroll;
    let viewport = Rect::new(scroll.0, scroll.1, tree.viewport.0, tree.viewport.1);
    let is_shown = |node: &Node<'_>| node.data.document == 0 && node.is_visible();
    let (mut declared, mut veil): (Option<Node<'_>>, Option<Node<'_>>) = (None, None);
    let is_above = |node, other: Option<Node<'_>>| other.is_none_or(|other| paint_order(node) >= paint_order(other));
    for node in unkept.iter().map(|id| tree.node(*id)).filter(|node| node.is_element() && is_shown(node)) {
        if node.role().is_dialog() && declares_modal(node, hints) && is_above(node, declared) {
            declared = Some(node);
        }
        if is_veil(node, viewport) && is_above(node, veil) {
            veil = Some(node);
        }
    }
    let covering = veil.and_then(|veil| over_veil(veil, viewport, tree.ids().map(|id| tree.node(id)).filter(is_shown)));
    match (declared, covering) {
        (Some(declared), Some(covering)) => {
            let same = tree.contains(covering.id, declared.id) || tree.contains(declared.id, covering.id);
            Some(if same || is_above(declared, veil) { declared.id } else { covering.id })
        }
        (declared, covering) => declared.or(covering).map(Node::id),
    }
}

fn paint_order(node: Node<'_>) -> u32 {
    node.layout().map_or(0, |layout| layout.paint_order)
}

fn declares_modal(dialog: Node<'_>, hints: &Hints) -> bool {
    if dialog.says("aria-modal", "true") {
        return true;
    }
    // Only the browser knows whether `showModal` opened it. That fixes it to the viewport, where `show` does not.
    let guess = || dialog.style().position == Position::Fixed;
    dialog.tag() == "dialog" && hints.reported.get(&dialog.id).map_or_else(guess, |reported| reported.modal)
}

fn is_veil(node: Node<'_>, viewport: Rect) -> bool {
    let Some(layout) = node.layout().filter(|_| node.data.visible) else { return false };
    let covers = |area: Rect| layout.bounds.intersection(area).area() >= area.area() * MIN_COVER && area.area() > 0.0;
    let covers_all = match layout.style.position {
        Position::Fixed => covers(viewport),
        // An overlay that scrolls away, like that of a hero image, blocks nothing, so it must cover the whole page.
        Position::Absolute => {
            let height = node.tree.document(node.id).content_size.map_or(0.0, |size| size.1);
            covers(viewport) && covers(Rect::new(viewport.x, 0.0, viewport.width, height.max(viewport.height)))
        }
        Position::Static | Position::Relative => false,
    };
    let is_wallpaper = || layout.style.sunk || node.tree.closest(node.id, 8, |outer| outer.style().sunk).is_some();
    covers_all && !is_wallpaper() && !layout.style.ignores_pointer && !matches!(node.tag(), "html" | "body")
}

/// Finds the modal that a veil sets apart from the page: the veil's own content, or a box that floats above it.
fn over_veil<'a>(veil: Node<'a>, viewport: Rect, shown: impl Iterator<Item = Node<'a>> + Clone) -> Option<Node<'a>> {
    let tree = veil.tree;
    let is_content = |node: Node<'_>| {
        let in_view = node.bounds().is_some_and(|bounds| bounds.intersection(viewport).area() > 0.0);
        in_view && (node.is_operable() && node.id != veil.id || node.role() == Role::Iframe || is_readable(node.text()))
    };
    let is_below = |node: Node<'_>| paint_order(node) < paint_order(veil) && !tree.contains(veil.id, node.id);
    // A box that hides nothing, or that contains the main content, is an application's shell rather than a veil.
    let lies_under = |node: Node<'_>| {
        let both = node.bounds().zip(veil.bounds());
        both.is_some_and(|(own, veil)| own.intersection(veil).area() * 2.0 >= own.intersection(viewport).area())
    };
    let hides_something = shown
        .clone()
        .any(|node| is_below(node) && !tree.contains(node.id, veil.id) && is_content(node) && lies_under(node));
    let inside = || veil.descendants().filter(|node| node.is_visible());
    if !hides_something || inside().any(|node| node.role() == Role::Main) && !veil.role().is_dialog() {
        return None;
    }
    let holder = if veil.role() == Role::Iframe || inside().any(is_content) {
        veil
    } else {
        // Boxes that float above the veil, outermost only. The largest is the modal; the rest are toasts and the like.
        let mut next = 0;
        let floating = shown.filter(|node| {
            let floats = node.id.0 >= next
                && node.is_element()
                && !is_below(*node)
                && !tree.contains(node.id, veil.id)
                && (node.role().is_dialog() || floats(*node, veil));
            next = if floats { node.data.end } else { next };
            floats && node.descendants().any(|inner| inner.is_visible() && is_content(inner))
        });
        let rank = |node: &Node<'_>| (node.role().is_dialog(), node.bounds().map_or(0, |bounds| bounds.area() as u64));
        floating.max_by_key(rank)?
    };
    let dialogs = holder.descendants().filter(|node| node.role().is_dialog() && node.is_visible());
    let inner = dialogs.max_by_key(|node| paint_order(*node)).filter(|_| !holder.role().is_dialog());
    Some(inner.unwrap_or(holder))
}

/// Whether a box is lifted out of the flow, or is laid out beside the veil in a wrapper that is.
fn floats(node: Node<'_>, veil: Node<'_>) -> bool {
    let lifted = |node: Node<'_>| matches!(node.style().position, Position::Fixed | Position::Absolute);
    lifted(node) || veil.tree.closest(veil.id, 3, lifted).is_some_and(|wrapper| veil.tree.contains(wrapper.id, node.id))
}
