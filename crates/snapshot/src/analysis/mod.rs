//! Works out what a person sees and can do from what was captured. Each pass is one sweep over the arena.

mod backdrop;
mod canvas;
mod composites;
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Reported {
    /// `None` where the browser's role has no counterpart among ours.
    pub role: Option<Role>,
    pub name: Option<String>,
    pub value: Option<String>,
    pub states: States,
    pub modal: bool,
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

pub(crate) fn run(tree: &mut Tree, hints: &Hints) {
    canvas::show_fallback(tree);
    unrendered::drop_boxes(tree);
    let exposure = visibility::assign(tree, hints);
    roles::assign(tree, hints);
    states::assign(tree, hints);
    let ids = ids::Ids::collect(tree);
    ids::pair_labels(tree, &ids);
    values::assign(tree, hints);
    operable::assign(tree, &exposure);
    tree.modal = modal::find(tree, hints);
    names::assign(tree, &ids, hints);
    composites::assign(tree);
    pictures::assign(tree);
    windowed::assign(tree);
}

impl Tree {
    pub(crate) fn update(&mut self, id: NodeId, change: impl FnOnce(&mut Data)) {
        if let Some(data) = self.nodes.get_mut(id.index()) {
            change(data);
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
        while self.stack.pop_if(|(end, _)| *end <= id.0).is_some() {}
        self.stack.last().map_or(self.base, |(_, value)| *value)
    }

    fn hand_down(&mut self, end: u32, value: T) {
        self.stack.push((end, value));
    }
}
