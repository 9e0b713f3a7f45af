//! The menus and footers that a page draws without marking them.

use tabwire_snapshot::{Node, Rect};

use super::Scene;

const MIN_LINKS: usize = 3;
const MAX_LINKS: usize = 80;
/// The links of a menu are shorter than this on average, and headlines longer.
const MAX_MEAN_CHARS: usize = 22;
/// How far from the top or the bottom of the page a bar may be, in pixels.
const MARGIN: f64 = 220.0;

/// What people call an element that holds little but short links, by where it is drawn.
pub(super) fn usual_name(scene: &Scene, node: Node<'_>) -> Option<&'static str> {
    let span = scene.span(node.id().index());
    let (texts, controls) = (scene.passages_in(span.clone()), scene.controls_in(span));
    if !(MIN_LINKS..=MAX_LINKS).contains(&controls) || texts.len() > 2 * MAX_LINKS {
        return None;
    }
    let links = || texts.iter().filter(|it| it.control.is_some());
    let (count, chars) = (links().count(), links().map(|it| it.text.chars().count()).sum::<usize>());
    if count < MIN_LINKS || count * 10 < texts.len() * 7 || chars > count * MAX_MEAN_CHARS {
        return None;
    }
    let edges = |it: Rect| [it.x, it.y, it.x + it.width, it.bottom()];
    let join = |a: [f64; 4], b: [f64; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    let [left, top, right, bottom] = links().filter_map(|it| it.bounds).map(edges).reduce(join)?;
    let (width, height) = scene.extent;
    let is_upright = bottom - top > 60.0 && right - left < width / 4.0;
    let ends_page = scene.passages_in(scene.span(node.id().index()).end..usize::MAX).len() <= 8;
    match () {
        _ if left < 0.0 => None,
        _ if is_upright && top < 2.0 * MARGIN && (right < width / 3.0 || left > width * 0.7) => {
            Some("sidebar navigation menu")
        }
        _ if !is_upright && bottom < MARGIN => Some("header navigation menu"),
        _ if ends_page && top > MARGIN && bottom > height - MARGIN => Some("footer"),
        _ => None,
    }
}
