//! Numbers the nodes of each document as a script in the page can, so that an update needs no ids.

use crate::node::Kind;
use crate::style::{Layout, Overflow};
use crate::{Document, Tree};

/// How the nodes of a document were numbered when it was captured whole.
///
/// Its elements and texts get serials from 1, in the order of the flat tree. The content of `iframe`, `textarea` and
/// `use` elements is left out.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Numbering {
    /// Starts at 0. For each node, it is multiplied by 31 and gains the parent's serial, and 1 more for an element.
    pub digest: u32,
    /// Some text shows a CSS counter, which changes with elements that may be far away.
    pub has_counters: bool,

    /// The highest serial that has been given out.
    pub(crate) last: u32,
    /// A `use` element repeats text, and a script cannot read what such an element draws.
    pub(crate) repeats_text: bool,
}

impl Document {
    /// How its nodes are numbered for [`Tree::updated`].
    pub fn numbering(&self) -> Numbering {
        self.numbering
    }
}

impl Tree {
    /// The boxes of a document's elements, from which a script can tell later what has moved.
    ///
    /// Each element has five little-endian 32-bit floats, in the order of the serials: its flags, and its left edge,
    /// top edge, width and height. The flags are 1 with a box, 2 if that can stay behind when its parent moves, 4 for
    /// a float, 8 if it clips its content, and 16 for `content-visibility: auto`.
    pub fn element_boxes(&self, document: &Document) -> Vec<u8> {
        let own = self.node(document.node());
        let elements = own.descendants().filter(|node| node.is_element() && node.data.serial > 0);
        let numbers = elements.filter(|node| node.data.document == own.data.document).flat_map(|node| {
            let Some(Layout { bounds, style, .. }) = node.layout().filter(|_| !node.data.on_canvas) else {
                return [0.0; 5];
            };
            let is_loose = node.is_out_of_flow() || style.sticky;
            let clips = (style.overflow_x, style.overflow_y) != (Overflow::Visible, Overflow::Visible);
            let flags = [true, is_loose, style.floats, clips, style.lazy]
                .into_iter()
                .rfold(0, |flags, bit| flags * 2 + u8::from(bit));
            [flags.into(), bounds.x, bounds.y, bounds.width, bounds.height]
        });
        numbers.flat_map(|number| (number as f32).to_le_bytes()).collect()
    }
}

pub(super) fn assign(tree: &mut Tree) {
    let mut copied_until = 0;
    for id in tree.ids() {
        let node = tree.node(id);
        let (data, is_copy, has_words) = (*node.data, id.0 < copied_until, !node.text().trim_ascii().is_empty());
        let parent = node.parent().map_or(0, |parent| parent.data.serial);
        if !is_copy && node.tag() == "use" {
            copied_until = data.end;
        }
        let Some(Document { numbering, .. }) = tree.documents.get_mut(data.document as usize) else { continue };
        numbering.repeats_text |= is_copy && has_words;
        if !is_copy && !data.generated && data.kind != Kind::Document {
            let step = parent.wrapping_add(u32::from(data.kind == Kind::Element));
            (numbering.digest, numbering.last) =
                (numbering.digest.wrapping_mul(31).wrapping_add(step), numbering.last + 1);
            let serial = numbering.last;
            tree.update(id, |data| data.serial = serial);
        }
    }
}
