//! Numbers the nodes of each document as a script in the page can, so that an update needs no ids.

use crate::node::Kind;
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
