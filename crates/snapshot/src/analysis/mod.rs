//! Works out what a person sees and can do from what was captured. Each pass is one sweep over the arena.

mod backdrop;
mod canvas;
mod carry;
mod composites;
mod copies;
mod covers;
mod ids;
mod modal;
mod names;
mod operable;
mod pictures;
mod roles;
mod roving;
mod states;
mod unrendered;
mod values;
mod visibility;
mod windowed;

use std::collections::HashMap;

use crate::node::Data;
use crate::style::Layout;
use crate::{NodeId, Role, States, Tree};

/// What the browser's own accessibility tree says about an element.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Reported {
    /// `None` where the browser's role has no counterpart among ours.
    pub role: Option<Role>,
    pub name: Option<String>,
    pub value: Option<String>,
    pub states: States,
    pub modal: bool,
}

/// Omits the name and the value, because either can hold a password that the page has revealed.
impl std::fmt::Debug for Reported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Reported").field("role", &self.role).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub reported: HashMap<NodeId, Reported>,
    /// Whether the browser's names and roles override ours for every element, not only for custom elements.
    pub prefer_reported: bool,
    /// The boxes of `::before` and `::after` that have a background, in the order of their elements.
    pub generated_boxes: Vec<(NodeId, Layout)>,
}

impl Hints {
    /// The browser's report on this element, if that should override our own analysis.
    fn overriding(&self, tree: &Tree, id: NodeId) -> Option<&Reported> {
        if self.reported.is_empty() {
            return None;
        }
        self.reported.get(&id).filter(|_| self.prefer_reported || tree.node(id).tag().contains('-'))
    }
}

pub(crate) use self::carry::Earlier;
pub(crate) use self::copies::Copies;
pub(crate) use self::operable::{Content, Sign};
pub(crate) use self::visibility::Exposure;

pub(crate) fn run(tree: &mut Tree, hints: &Hints) {
    let all = find_what_is_seen(tree, hints, None);
    find_meanings(tree, &all, &all, hints);
}

/// Like `run`, but it takes over the analysis of the nodes that are far from any change. Returns false if a change
/// reached further than that, and then the tree is of no use.
pub(crate) fn run_after(tree: &mut Tree, hints: &Hints, earlier: &mut Earlier<'_>) -> bool {
    let visited = find_what_is_seen(tree, hints, Some(earlier));
    let scope = earlier.freeze(tree, &visited);
    find_meanings(tree, &scope, earlier.unkept(), hints);
    earlier.holds_for(tree, &scope)
}

/// Returns the nodes that it has looked at, in document order. A frozen one stands for a subtree that is as it was.
fn find_what_is_seen(tree: &mut Tree, hints: &Hints, earlier: Option<&Earlier<'_>>) -> Vec<NodeId> {
    let is_copy = |id| earlier.is_some_and(|earlier| earlier.is_copy(id));
    canvas::show_fallback(tree, is_copy);
    unrendered::drop_boxes(tree, is_copy);
    visibility::assign(tree, hints, earlier)
}

/// `scope` is in document order, and has the ancestors of all its nodes. `unkept` has those, and every node that can
/// matter to a distant one.
fn find_meanings(tree: &mut Tree, scope: &[NodeId], unkept: &[NodeId], hints: &Hints) {
    roles::assign(tree, scope, hints);
    states::assign(tree, scope, hints);
    let ids = ids::Ids::collect(tree, scope, unkept);
    ids::pair_labels(tree, scope, &ids);
    values::assign(tree, scope, hints);
    operable::assign(tree, scope);
    tree.modal = modal::find(tree, unkept, hints);
    names::assign(tree, scope, &ids, hints);
    composites::assign(tree, scope);
    pictures::assign(tree, scope);
    windowed::assign(tree, scope);
}

impl Tree {
    pub(crate) fn update(&mut self, id: NodeId, change: impl FnOnce(&mut Data)) {
        if let Some(data) = self.nodes.get_mut(id.index()) {
            self.is_overrun |= std::mem::take(&mut data.is_frozen);
            change(data);
        }
    }

    /// Drops the analysis that a node has brought along from the tree before.
    #[inline]
    fn unfreeze(&mut self, id: NodeId) {
        if let Some(data) = self.nodes.get_mut(id.index()).filter(|data| data.is_frozen) {
            *data = data.as_captured();
        }
    }
}

/// What each open ancestor hands down, during a sweep in document order.
struct Inherited<T> {
    base: T,
    /// Each value with the end of the subtree that it holds for.
    stack: Vec<(u32, T)>,
}

impl<T: Copy> Inherited<T> {
    fn new(base: T) -> Self {
        Self { base, stack: Vec::new() }
    }

    fn at(&mut self, id: NodeId) -> T {
        *self.peek(id)
    }

    fn peek(&mut self, id: NodeId) -> &T {
        while self.stack.last().is_some_and(|(end, _)| *end <= id.0) {
            self.stack.truncate(self.stack.len() - 1);
        }
        self.stack.last().map_or(&self.base, |(_, value)| value)
    }

    fn hand_down(&mut self, end: u32, value: T) {
        self.stack.push((end, value));
    }
}
