//! Carries `::before` and `::after` through an update. The box that the last whole capture measured is kept for as
//! long as the pseudo-element looks the same.

use super::changes::{Doubt, Generated};
use super::styles;
use crate::node::{Data, Kind};

use crate::style::{Display, Layout, Position};
use crate::text::is_readable;
use crate::{Node, NodeKey, Rect, Tree};

/// Where an element's box was, and where it is now.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub shift: (f64, f64),
    pub growth: (f64, f64),
}

impl Motion {
    pub(super) fn between(old: Rect, new: Rect) -> Self {
        Self { shift: (new.x - old.x, new.y - old.y), growth: (new.width - old.width, new.height - old.height) }
    }

    pub(super) fn rigid(self) -> Self {
        Self { shift: self.shift, ..Self::default() }
    }

    pub(super) fn carry(self, bounds: Rect) -> Rect {
        Rect { x: bounds.x + self.shift.0, y: bounds.y + self.shift.1, ..bounds }
    }

    /// Where the text of a pseudo-element is now. An `::after` stays at the end of its element.
    pub(super) fn carry_text(self, bounds: Rect, trails: bool) -> Rect {
        let (x, y) = if trails { self.growth } else { (0.0, 0.0) };
        self.carry(Rect { x: bounds.x + x, y: bounds.y + y, ..bounds })
    }

    fn is_inside(self, text: Rect, element: Rect, trails: bool) -> bool {
        self.carry_text(text, trails).intersection(element).area() * 2.0 > text.area()
    }

    /// Where the background of a pseudo-element may be now.
    pub(super) fn carry_background(self, bounds: Rect) -> Rect {
        let (width, height) = (bounds.width + self.growth.0.max(0.0), bounds.height + self.growth.1.max(0.0));
        self.carry(Rect { width, height, ..bounds })
    }
}

/// A pseudo-element of an element that has been read again.
pub(super) struct Pseudo<'a> {
    pub read: &'a Generated,
    pub layout: Layout,
    pub styles: &'a [String],
    pub trails: bool,
    pub host: NodeKey,
}

impl Pseudo<'_> {
    /// Its text node, if it has text. `old` is the one that it had.
    pub(super) fn text(&self, old: Option<Node<'_>>, motion: Motion, tree: &mut Tree) -> Result<Option<Data>, Doubt> {
        let style = self.layout.style;
        let alternative = self.styles.get(styles::CONTENT).and_then(|content| styles::alternative_text(content));
        let text = match (&self.read.text, old) {
            (Some(text), _) if text.is_empty() && alternative.is_none() => return Ok(None),
            (Some(text), _) if style.display == Display::Inline => text.clone(),
            (Some(text), _) => format!(" {text} "),
            (None, Some(old)) if old.style().display == style.display => old.text().to_owned(),
            (None, _) => return Err("a counter or a quotation mark has appeared".into()),
        };
        let measured = old
            .filter(|old| old.text() == crate::without_invisible(&text))
            .and_then(|old| old.layout())
            .filter(|old| {
                let is_legible = old.bounds.width > 1.0 && old.bounds.height > 2.0;
                let is_placed_alike =
                    (old.style.position, old.style.transformed) == (style.position, style.transformed);
                is_placed_alike && (is_legible == self.read.is_legible || text.trim().is_empty())
            });
        let is_loose = matches!(style.position, Position::Absolute | Position::Fixed) || style.transformed;
        let shows_words = self.read.is_legible && !style.hidden && !style.transparent && is_readable(&text);
        let is_known =
            if is_loose { measured.is_some_and(|old| old.style == style) } else { self.read.is_within_element };
        if shows_words && !is_known {
            return Err("the text of a pseudo-element is in a place that a script cannot measure".into());
        }
        let measured = measured
            .filter(|old| is_loose || !shows_words || motion.is_inside(old.bounds, self.layout.bounds, self.trails));
        let area = self.layout.bounds;
        let bounds = match measured {
            Some(old) => motion.carry_text(old.bounds, self.trails),
            None if self.read.is_legible => Rect { width: area.width.max(4.0), height: area.height.max(4.0), ..area },
            None => Rect { width: 0.0, height: 0.0, ..area },
        };
        // The browser's ids are positive, and those of text on a canvas are not this far below zero.
        let made_up = (i64::MIN / 2).wrapping_add(self.host.node.wrapping_mul(2)).wrapping_add(self.trails.into());
        Ok(Some(Data {
            key: old.map_or(NodeKey { node: made_up, ..self.host }, Node::key),
            kind: Kind::Text,
            text: tree.strings.add(text),
            layout: Some(tree.layouts.pack(Layout { bounds, ..self.layout })),
            generated: true,
            trails: self.trails,
            alternative: alternative.map(|text| tree.strings.add(text)),
            ..Data::default()
        }))
    }

    /// Its box, if it has a background. `old` are those that the element's pseudo-elements had.
    pub(super) fn background<'l>(&self, mut old: impl Iterator<Item = &'l Layout>, motion: Motion) -> Option<Layout> {
        let measured = old.find(|old| {
            old.style == self.layout.style && (old.bounds.area() > 0.0) == (self.layout.bounds.area() > 0.0)
        });
        let bounds = measured.map_or(self.layout.bounds, |old| motion.carry_background(old.bounds));
        self.layout.style.has_background().then_some(Layout { bounds, ..self.layout })
    }
}
