//! The few computed styles that decide what a person sees.

use crate::Rect;

/// How an element's box joins its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Display {
    #[default]
    Inline,
    /// A box of its own within a line, such as `inline-block`.
    InlineBox,
    Block,
    Row,
    Cell,
    /// Only an SVG group has a box in spite of this.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    #[default]
    Static,
    Relative,
    Absolute,
    Fixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Overflow {
    #[default]
    Visible,
    Hidden,
    Scroll,
}

/// A colour in sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Color {
    pub rgb: [u8; 3],
    pub alpha: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Style {
    pub display: Display,
    pub position: Position,
    pub overflow_x: Overflow,
    pub overflow_y: Overflow,
    /// `visibility` is not `visible`.
    pub hidden: bool,
    /// `opacity` is nearly zero.
    pub transparent: bool,
    /// `filter` makes the box nearly transparent.
    pub filtered_out: bool,
    /// How much `opacity` takes away, of `u16::MAX`.
    pub fade: u16,
    /// It has a `filter`.
    pub filtered: bool,
    /// It has a `mix-blend-mode`.
    pub blends: bool,
    /// Its `mask-image` is transparent all over.
    pub masked_out: bool,
    /// `color` is nearly transparent.
    pub inkless: bool,
    /// The colour of its text, where known.
    pub fill: Option<Color>,
    /// It has a `text-shadow` that is not transparent.
    pub shadowed: bool,
    /// It has a `-webkit-text-stroke`.
    pub stroked: bool,
    pub background: Option<Color>,
    /// It has a `background-image`, which may be a gradient.
    pub has_picture: bool,
    /// `contain` clips its content.
    pub contains_paint: bool,
    /// Its `transform` turns its back to the viewer.
    pub turned: bool,
    /// It has a `transform`.
    pub transformed: bool,
    /// It has a `clip-path`.
    pub shaped: bool,
    /// It has a `mask-image`.
    pub masked: bool,
    /// `backface-visibility: hidden`.
    pub hides_back: bool,
    pub sticky: bool,
    pub floats: bool,
    /// `clip` leaves next to nothing, which counts only where the box is out of the flow.
    pub empty_clip: bool,
    pub empty_clip_path: bool,
    /// `background-clip: text`, which paints text that has no colour of its own.
    pub paints_text: bool,
    /// A negative `z-index`.
    pub sunk: bool,
    /// Its `z-index`, which is 0 for `auto`.
    pub height: i32,
    pub pointer_cursor: bool,
    pub ignores_pointer: bool,
    pub keeps_white_space: bool,
    /// `content-visibility: auto`.
    pub lazy: bool,
    /// `content-visibility: hidden`.
    pub hides_content: bool,
}

impl Style {
    /// Whether its text shows even without a fill that stands out.
    pub(crate) fn is_outlined(&self) -> bool {
        self.shadowed || self.stroked
    }

    pub(crate) fn opacity(&self) -> f32 {
        1.0 - f32::from(self.fade) / f32::from(u16::MAX)
    }

    pub(crate) fn has_background(&self) -> bool {
        self.has_picture || self.background.is_some_and(|color| color.alpha > 0)
    }
}

/// A node's box, in the coordinates of its document.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub bounds: Rect,
    pub style: Style,
    /// Boxes with a higher number are painted later.
    pub paint_order: u32,
    pub stacking_context: bool,
}
