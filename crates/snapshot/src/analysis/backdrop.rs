//! Finds text that has the colour of what is behind it.
//!
//! Dropping text that a person can read is the worse mistake, so text counts as hidden only where its backdrop is sure
//! to be one plain colour.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::Inherited;
use crate::style::{Color, Layout, Overflow, Position};
use crate::{Node, NodeId, Rect, Tree};

/// Colours whose channels differ by no more than this, of 255, cannot be told apart in text.
const MAX_DIFFERENCE: f32 = 15.0;
const WHITE: Rgb = [255.0; 3];
/// The height of the strips of a page by which boxes are looked up.
const BAND: f64 = 512.0;
const MAX_BANDS: i64 = 16;
/// Where more boxes than this may lie behind a text, it is taken to be visible.
const MAX_BOXES: usize = 4000;
const FAR: f64 = 1e9;

type Rgb = [f32; 3];

fn blend(color: Color, opacity: f32, behind: Rgb) -> Rgb {
    let alpha = f32::from(color.alpha) / 255.0 * opacity;
    std::array::from_fn(|at| f32::from(color.rgb[at]) * alpha + behind[at] * (1.0 - alpha))
}

fn is_alike(one: Rgb, other: Rgb) -> bool {
    one.iter().zip(other).all(|(one, other)| (one - other).abs() <= MAX_DIFFERENCE)
}

/// What a node's ancestors paint behind it.
#[derive(Clone, Copy)]
struct Backdrop {
    /// `None` where it is a picture, or cannot be told.
    color: Option<Rgb>,
    /// Where that colour is painted. `None` is the whole document.
    area: Option<Rect>,
    /// The paint order of the nearest opaque ancestor, which hides whatever was painted earlier.
    floor: u32,
    opacity: f32,
    /// The area over which scrolling may move the node, relative to the boxes around it.
    travel: Option<Rect>,
}

/// A box that paints something, and so may be the backdrop of a text that it does not hold.
struct Painted {
    /// `None` for a `::before` or `::after`.
    id: Option<NodeId>,
    bounds: Rect,
    /// `None` for a picture.
    color: Option<Color>,
    /// `None` where the capture's paint order does not tell.
    order: Option<u32>,
}

/// The painted boxes, indexed by document and band. A box that spans many bands is stored under the band `None`.
struct Boxes {
    all: Vec<Painted>,
    bands: HashMap<(u32, Option<i64>), Vec<usize>>,
    by_document: HashMap<u32, Vec<usize>>,
}

/// The visible text nodes that have the colour which their ancestors paint behind them, each with whether no other box
/// sets it off. `generated` are the boxes of pseudo-elements.
pub(super) fn camouflaged(tree: &Tree, visited: &[NodeId], generated: &[(NodeId, Layout)]) -> Vec<(NodeId, bool)> {
    let boxes = LazyCell::new(|| Boxes::collect(tree, generated));
    let blank = Backdrop { color: Some(WHITE), area: None, floor: 0, opacity: 1.0, travel: None };
    let mut inherited = Inherited::new(blank);
    let mut found = Vec::new();
    for node in visited.iter().map(|id| tree.node(*id)).filter(|node| !node.data.is_frozen) {
        let Some(layout) = &node.layout() else { continue };
        let outer = inherited.at(node.id);
        if node.is_document() {
            // A frame is transparent by default. Light text suggests a dark colour scheme, whose backdrop is then
            // unknown.
            let shows_through = |color: &Rgb| node.parent().is_none_or(|frame| boxes.is_plain(frame, &outer, *color));
            let color = outer.color.filter(|_| !has_light_text(node)).filter(shows_through);
            inherited.hand_down(node.data.end, Backdrop { color, ..blank });
        } else if node.is_element() {
            inherited.hand_down(node.data.end, inside(node, layout, outer));
        } else if node.data.visible && !layout.style.is_outlined() {
            let backdrop = if node.is_generated() { inside(node, layout, outer) } else { outer };
            let Some((fill, behind)) = layout.style.fill.zip(backdrop.color) else { continue };
            let blends_in = is_alike(blend(fill, backdrop.opacity, behind), behind);
            if blends_in && !node.text().trim().is_empty() && !is_all_emoji(node.text()) {
                found.push((node.id, boxes.is_plain(node, &backdrop, behind)));
            }
        }
    }
    found
}

/// Whether the text has emoji and no words. An emoji has its own colours, but does not make words beside it readable.
fn is_all_emoji(text: &str) -> bool {
    !text.contains(char::is_alphanumeric) && text.contains(|letter| letter >= '\u{2600}')
}

fn has_light_text(document: Node<'_>) -> bool {
    let fill = document.children().find(|child| child.is_element()).and_then(|html| html.style().fill);
    fill.is_some_and(|fill| fill.rgb.iter().all(|channel| *channel > 127))
}

fn inside(node: Node<'_>, layout: &Layout, mut backdrop: Backdrop) -> Backdrop {
    let style = &layout.style;
    let is_root = matches!(node.tag(), "html" | "body");
    backdrop.opacity *= style.opacity();
    if style.position == Position::Fixed || style.sticky {
        backdrop.travel = Some(column(layout.bounds));
    }
    // The top layer has a backdrop of its own, and SVG text is not painted in `color`.
    if matches!(node.tag(), "dialog" | "svg") || node.has("popover") {
        backdrop.color = None;
    }
    if !style.hidden {
        match style.background {
            _ if style.has_picture || style.paints_text => backdrop.color = None,
            Some(color) if color.alpha == u8::MAX => {
                // The root's background covers the canvas. The body's does so unless the root has one.
                let covers_all = is_root && !node.parent().is_some_and(|html| html.style().has_background());
                let (area, floor) = if covers_all { (None, 0) } else { (Some(layout.bounds), layout.paint_order) };
                let color = Some(color.rgb.map(f32::from));
                backdrop = Backdrop { color, area, floor, opacity: 1.0, travel: None };
            }
            Some(color) if color.alpha > 0 => {
                backdrop.color = backdrop.color.map(|behind| blend(color, 1.0, behind));
                backdrop.area = Some(backdrop.area.map_or(layout.bounds, |area| area.intersection(layout.bounds)));
            }
            _ => {}
        }
    }
    // These change the colours of the element's text, and leave those of what is behind it.
    let has_own_backdrop = style.background.is_some_and(|color| color.alpha == u8::MAX);
    if (style.filtered || style.blends) && !has_own_backdrop && !is_root {
        backdrop.color = None;
    }
    if !is_root && (style.overflow_x == Overflow::Scroll || style.overflow_y == Overflow::Scroll) {
        backdrop.travel = backdrop.travel.or(Some(layout.bounds));
    }
    backdrop
}

fn column(bounds: Rect) -> Rect {
    Rect::new(bounds.x, -FAR, bounds.width, 2.0 * FAR)
}

fn bands(bounds: Rect) -> Option<std::ops::RangeInclusive<i64>> {
    let (first, last) = ((bounds.y / BAND) as i64, (bounds.bottom() / BAND) as i64);
    (last.saturating_sub(first) < MAX_BANDS).then_some(first..=last)
}

impl Boxes {
    fn collect(tree: &Tree, generated: &[(NodeId, Layout)]) -> Self {
        let mut boxes = Boxes { all: Vec::new(), bands: HashMap::new(), by_document: HashMap::new() };
        // Whether an ancestor has a negative z-index, and whether one stays in place as the page scrolls.
        let mut inherited = Inherited::new((false, false));
        let mut generated = generated.iter().peekable();
        for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element()) {
            let (style, (mut sunk, mut pinned)) = (node.style(), inherited.at(node.id));
            sunk |= style.sunk;
            pinned |= style.position == Position::Fixed || style.sticky;
            inherited.hand_down(node.data.end, (sunk, pinned));
            let is_picture = matches!(node.tag(), "img" | "video" | "canvas" | "svg" | "iframe" | "object" | "embed");
            let own = node.layout().map(|layout| (Some(node.id), layout));
            let extra = std::iter::from_fn(|| generated.next_if(|(owner, _)| *owner <= node.id));
            for (id, layout) in own.into_iter().chain(extra.map(|(_, layout)| (None, *layout))) {
                let is_picture = layout.style.has_picture || (is_picture && id.is_some());
                if (is_picture || layout.style.has_background()) && layout.bounds.area() > 0.0 {
                    let is_pinned = pinned || layout.style.position == Position::Fixed;
                    let is_wallpaper = is_pinned && layout.bounds.height * 2.0 >= tree.viewport.1;
                    let bounds = if is_wallpaper { column(layout.bounds) } else { layout.bounds };
                    let color = layout.style.background.filter(|_| !is_picture);
                    // The capture's paint order is reliable only for absolutely positioned and fixed boxes.
                    let is_lifted = matches!(layout.style.position, Position::Absolute | Position::Fixed);
                    let order = id.filter(|_| is_lifted && !sunk).map(|_| layout.paint_order);
                    boxes.add(node.data.document, Painted { id, bounds, color, order });
                }
            }
        }
        boxes
    }

    fn add(&mut self, document: u32, painted: Painted) {
        let index = self.all.len();
        match bands(painted.bounds) {
            Some(bands) => bands.for_each(|band| self.bands.entry((document, Some(band))).or_default().push(index)),
            None => self.bands.entry((document, None)).or_default().push(index),
        }
        self.by_document.entry(document).or_default().push(index);
        self.all.push(painted);
    }

    /// Whether nothing but `color` is behind the node, wherever scrolling takes it.
    fn is_plain(&self, node: Node<'_>, backdrop: &Backdrop, color: Rgb) -> bool {
        let Some(layout) = node.layout() else { return false };
        let (probe, document) = (backdrop.travel.unwrap_or(layout.bounds), node.data.document);
        // Glyphs reach a little past a box with tight lines.
        if backdrop.area.is_some_and(|area| area.intersection(probe).area() < probe.area() * 0.6) {
            return false;
        }
        let lists: Vec<_> = match bands(probe) {
            Some(bands) => bands.map(Some).chain([None]).filter_map(|band| self.bands.get(&(document, band))).collect(),
            None => self.by_document.get(&document).into_iter().collect(),
        };
        let shows = |painted: &Painted| {
            painted.bounds.intersection(probe).area() > 0.0
                && painted.id.is_none_or(|id| !node.tree.contains(id, node.id))
                && painted.order.is_none_or(|order| (backdrop.floor..=layout.paint_order).contains(&order))
                && painted.color.is_none_or(|own| !is_alike(blend(own, 1.0, color), color))
        };
        lists.iter().map(|list| list.len()).sum::<usize>() <= MAX_BOXES
            && !lists.into_iter().flatten().filter_map(|index| self.all.get(*index)).any(shows)
    }
}
