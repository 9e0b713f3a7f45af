//! Stores the boxes of a tree's nodes compactly. A pass over a large tree is as slow as its nodes are big.

use std::num::NonZeroU32;

use foldhash::HashMap;

use crate::Rect;
use crate::style::{Layout, Style};

/// Chromium lays a page out in these fractions of a pixel, so whole numbers of them lose nothing and add up exactly.
const UNITS_PER_PX: f64 = 64.0;

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PX + 0.5_f64.copysign(pixels)) as i32
}

/// A [`Layout`] as a node holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedLayout {
    bounds: [i32; 4],
    /// Its place in [`Layouts`], counted from 1.
    style: NonZeroU32,
    pub paint_order: u32,
}

impl PackedLayout {
    #[inline]
    pub(crate) fn bounds(&self) -> Rect {
        let [x, y, width, height] = self.bounds.map(|units| f64::from(units) / UNITS_PER_PX);
        Rect { x, y, width, height }
    }

    pub(crate) fn at(self, bounds: Rect) -> Self {
        Self { bounds: [bounds.x, bounds.y, bounds.width, bounds.height].map(units), ..self }
    }

    #[inline]
    pub(crate) fn shifted(mut self, (x, y): (f64, f64)) -> Self {
        self.bounds[0] = self.bounds[0].saturating_add(units(x));
        self.bounds[1] = self.bounds[1].saturating_add(units(y));
        self
    }
}

/// The distinct styles of a tree, each with whether it starts a stacking context.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layouts {
    styles: Vec<(Style, bool)>,
    places: HashMap<(Style, bool), NonZeroU32>,
    /// A text has the style of its parent, which spares half of the lookups.
    latest: Option<NonZeroU32>,
}

impl Layouts {
    pub(crate) fn pack(&mut self, layout: Layout) -> PackedLayout {
        let entry = (layout.style, layout.stacking_context);
        let style = self.latest.filter(|latest| *self.entry(*latest) == entry).unwrap_or_else(|| {
            *self.places.entry(entry).or_insert_with(|| {
                let place = NonZeroU32::MIN.saturating_add(self.styles.len() as u32);
                self.styles.push(entry);
                place
            })
        });
        self.latest = Some(style);
        PackedLayout { bounds: [0; 4], style, paint_order: layout.paint_order }.at(layout.bounds)
    }

    /// `packed` must come from this table, or from one that it was copied from.
    #[inline(always)]
    pub(crate) fn unpack(&self, packed: &PackedLayout) -> Layout {
        let (style, stacking_context) = *self.entry(packed.style);
        Layout { bounds: packed.bounds(), style, paint_order: packed.paint_order, stacking_context }
    }

    pub(crate) fn style_count(&self) -> usize {
        self.styles.len()
    }

    #[inline(always)]
    fn entry(&self, place: NonZeroU32) -> &(Style, bool) {
        &self.styles[place.get() as usize - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_far_down_a_page_comes_back_exactly_after_many_moves() {
        let mut layouts = Layouts::default();
        let bounds = Rect::new(-8.015625, 9_000_000.328125, 33.5, 0.0);
        let floating = Layout { bounds, style: Style { floats: true, ..Style::default() }, ..Layout::default() };
        let packed = [floating, Layout::default(), floating].map(|layout| layouts.pack(layout));
        let moved = (0..1000).fold(packed[2], |it, _| it.shifted((0.3, -17.1)).shifted((-0.3, 17.1)));
        let back = layouts.unpack(&moved);
        assert_eq!((back.bounds, back.style, layouts.style_count()), (bounds, floating.style, 2));
    }
}
