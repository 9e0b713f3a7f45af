//! Finds the subtrees of an updated tree that are seen exactly as before, so that no pass has to go into them.

use super::{Clip, Context, OUTERMOST, document_context, enter, inside, with_stroke};
use crate::Node;
use crate::analysis::{Earlier, Inherited};

/// Follows the sweep over the new tree, and works out beside it what each node inherited in the old one.
pub(super) struct Keeper<'a> {
    earlier: &'a Earlier<'a>,
    /// `None` below a node that is new, has another parent or looks different.
    before: Inherited<Option<Context>>,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(earlier: &'a Earlier<'a>) -> Self {
        Self { earlier, before: Inherited::new(Some(OUTERMOST)) }
    }

    /// Whether the node and all inside it can stay frozen. Call it for each node of the sweep, with what that inherits.
    #[inline]
    pub(super) fn keeps(&mut self, node: Node<'_>, now: &Context) -> bool {
        let Some(before) = *self.before.peek(node.id) else { return false };
        let old = self.earlier.unchanged(node);
        // A `select` decides whether its options show.
        let stands_alone = self.earlier.is_intact(node) && !matches!(node.tag(), "option" | "optgroup");
        if old.is_some() && stands_alone && self.shows_alike(node, &before, now) {
            return true;
        }
        if node.data.end > node.id.0 + 1 {
            let old = old.filter(|_| self.earlier.may_hold_intact(node));
            self.before.hand_down(node.data.end, old.map(|old| handed_down(old, before)));
        }
        false
    }

    /// An intact subtree has no box that is out of the flow, so the clips for those do not count.
    fn shows_alike(&self, node: Node<'_>, before: &Context, now: &Context) -> bool {
        let effects = |it: &Context| (it.transparent, it.paints_text, it.turned, it.blind);
        let areas = |it: &Context| (it.in_flow.seen, it.in_flow.reachable);
        effects(before) == effects(now)
            && areas(before) == areas(now)
            && self.adds_no_overflow(node, before.in_flow, now.in_flow)
    }

    /// Whether the scroller around the node is known to overflow already, or did not although it had the same box.
    fn adds_no_overflow(&self, node: Node<'_>, before: Clip, now: Clip) -> bool {
        match (before.scroller, now.scroller) {
            (None, None) => true,
            (Some(_), Some((scroller, ..))) => {
                let scroller = node.tree.node(scroller);
                let had_room = |old: Node<'_>| !old.data.overflows && old.bounds() == scroller.bounds();
                scroller.data.overflows || self.earlier.unchanged(scroller).is_some_and(had_room)
            }
            _ => false,
        }
    }
}

fn handed_down(node: Node<'_>, mut context: Context) -> Context {
    if node.is_document() {
        return document_context(node);
    }
    let Some(mut layout) = node.layout() else { return context };
    layout.bounds = with_stroke(node, layout.bounds);
    let clip = enter(node, &layout, &mut context);
    inside(node, &layout, clip, context)
}
