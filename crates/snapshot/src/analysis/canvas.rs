//! Lets a canvas's fallback content stand for what the canvas draws, as it does for a screen reader.

use crate::builder::default_display;
use crate::style::{Layout, Style};
use crate::{Node, NodeId, Tree};

/// Gives the fallback content the canvas's box. The drawn text says the same with less structure, so it is dropped.
/// `is_done` accepts the nodes whose descendants have been through this before.
pub(super) fn show_fallback(tree: &mut Tree, is_done: impl Fn(NodeId) -> bool) {
    let mut at = 0;
    while let Some(data) = tree.nodes.get(at as usize) {
        let canvas = tree.node(NodeId(at));
        let is_canvas = canvas.is_element() && canvas.tag() == "canvas";
        let around = canvas.layout().filter(|_| is_canvas && canvas.descendants().any(is_structure));
        let (id, end) = (canvas.id, data.end);
        if let Some(around) = around {
            lay_out_inside(tree, id, around);
        }
        at = if is_canvas || is_done(id) { end.max(at + 1) } else { at + 1 };
    }
}

/// Plain text or a link in a canvas only says that the browser is too old.
fn is_structure(node: Node<'_>) -> bool {
    matches!(node.tag(), "table" | "ul" | "ol" | "dl" | "button" | "input") || node.has("role")
}

fn lay_out_inside(tree: &mut Tree, canvas: NodeId, around: Layout) {
    for id in tree.descendants(canvas) {
        let node = tree.node(id);
        let is_shown = !node.is_generated()
            && node.parent().is_some_and(|parent| parent.data.layout.is_some())
            && !node.has("hidden")
            && !matches!(node.tag(), "script" | "style" | "template");
        let style = Style { display: default_display(node.tag()), hidden: around.style.hidden, ..Style::default() };
        let layout = is_shown.then(|| tree.layouts.pack(Layout { style, stacking_context: false, ..around }));
        tree.unfreeze(id);
        tree.update(id, |data| (data.layout, data.on_canvas) = (layout, true));
    }
}
