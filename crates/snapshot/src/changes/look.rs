//! Tells whether a page is drawn differently, where its lines are the same.

use crate::{Node, Rect, Tree};

/// Whether anything visible has moved, come, gone, or been given another colour or picture.
///
/// A style counts only below an element whose attributes changed. The pointer and the focus restyle a button even if
/// the button does nothing.
pub fn looks_different(before: &Tree, after: &Tree) -> bool {
    let twin = |node: Node<'_>, other: &'_ Tree| other.find(node.key()).filter(|id| other.node(*id).data.visible);
    let mut restyled_until = 0;
    for node in after.ids().map(|id| after.node(id)).filter(|node| node.is_element()) {
        let old = before.find(node.key()).map(|id| before.node(id));
        let is_edited = old.is_some_and(|old| !old.attributes().eq(node.attributes()));
        if is_edited {
            restyled_until = restyled_until.max(node.data.end);
        }
        let differs = match old.filter(|old| old.data.visible) {
            _ if !node.data.visible => false,
            None => paints(node),
            Some(old) => {
                has_moved(old.bounds(), node.bounds()) && !is_root(node)
                    || node.id.0 < restyled_until && colours(old) != colours(node)
                    || is_edited && DRAWING.iter().any(|name| old.attribute(name) != node.attribute(name))
            }
        };
        if differs {
            return true;
        }
    }
    let mut old = before.ids().map(|id| before.node(id)).filter(|node| node.is_element() && node.data.visible);
    old.any(|node| paints(node) && twin(node, after).is_none())
}

/// The attributes that say what a picture or a shape looks like.
const DRAWING: [&str; 7] = ["src", "href", "xlink:href", "d", "fill", "stroke", "points"];

fn is_root(node: Node<'_>) -> bool {
    matches!(node.tag(), "html" | "body")
}

fn paints(node: Node<'_>) -> bool {
    let is_shape = matches!(node.tag(), "path" | "rect" | "circle" | "ellipse" | "line" | "polygon" | "polyline");
    node.style().has_background() || is_shape || matches!(node.tag(), "img" | "svg" | "canvas" | "video")
}

fn colours(node: Node<'_>) -> impl PartialEq + use<> {
    let style = node.style();
    (style.fill, style.background, style.has_picture, style.fade, style.filtered, style.transformed)
}

fn has_moved(old: Option<Rect>, new: Option<Rect>) -> bool {
    let edges = |area: Rect| [area.x, area.y, area.right(), area.bottom()];
    old.zip(new).is_some_and(|(old, new)| edges(old).iter().zip(edges(new)).any(|(old, new)| (old - new).abs() > 1.5))
}
