//! Copies the subtrees that an update has not touched, with their analysis wherever that may still hold.

use std::ops::Range;

use crate::capture::Capture;
use crate::node::Data;
use crate::{Node, NodeId, NodeKey, Toggle, Tree};

/// The record of what has been copied. All ids are those of the new tree.
#[derive(Default)]
pub(crate) struct Copies {
    pub(super) all: Vec<Range<usize>>,
    /// The copies that have not moved, in document order. Their nodes arrive frozen, except the `exceptions`.
    pub(super) unmoved: Vec<Range<usize>>,
    pub(super) exceptions: Vec<NodeId>,
    /// Each frozen node whose text is lent, with the element that shows it.
    pub(super) lent: Vec<(NodeId, NodeId)>,
    /// The nodes that the page has said something about.
    focus: Option<NodeKey>,
    marked: foldhash::HashSet<NodeKey>,
}

impl Copies {
    pub(crate) fn new(facts: &Capture) -> Self {
        let marked = facts.secret_fields.iter().chain(&facts.mixed_checkboxes).chain(&facts.spinners).copied();
        Self { focus: facts.focus, marked: marked.collect(), ..Self::default() }
    }

    /// Appends a subtree to `tree`, as a child of `parent`, with its boxes moved by `shift`.
    pub(crate) fn append(&mut self, tree: &mut Tree, parent: Option<NodeId>, root: Node<'_>, shift: (f64, f64)) {
        let (old, first) = (root.id.0..root.data.end, tree.nodes.len() as u32);
        let document = parent.map_or(0, |parent| tree.node(parent).data.document);
        // What is seen in a frame hangs on the boxes behind the frame.
        let is_unmoved = shift == (0.0, 0.0) && document == 0 && tree.strings.has_earlier_names();
        let follow = |id: NodeId| old.contains(&id.0).then(|| NodeId(id.0 - old.start + first));
        let nodes = old.clone().zip(first..).map(|(id, new)| {
            let node = root.tree.node(NodeId(id));
            let lent_to = node.data.lent_to.map(follow);
            let mut data = if is_unmoved && lent_to != Some(None) && !self.reaches_out(node) {
                self.lent.extend(lent_to.flatten().map(|owner| (NodeId(new), owner)));
                Data { lent_to: lent_to.flatten(), is_frozen: true, ..*node.data }
            } else {
                self.exceptions.extend(is_unmoved.then_some(NodeId(new)));
                Data { layout: node.data.layout.map(|layout| layout.shifted(shift)), ..node.data.as_captured() }
            };
            (data.end, data.document) = (data.end - old.start + first, document);
            data.parent = data.parent.and_then(follow).or(parent);
            data
        });
        tree.nodes.extend(nodes);
        let range = first as usize..tree.nodes.len();
        self.unmoved.extend(is_unmoved.then(|| range.clone()));
        self.all.push(range);
    }

    /// Whether a node can matter to a distant one, or hang on one, or on what the page says of it.
    #[inline]
    fn reaches_out(&self, node: Node<'_>) -> bool {
        let data = node.data;
        let is_tied =
            data.has_id || data.refers || data.is_entangled || data.is_contested || data.placeholder.is_some();
        let was_marked =
            data.password || data.spins || data.states.focused || data.states.checked == Some(Toggle::Mixed);
        let is_marked = self.focus == Some(data.key) || !self.marked.is_empty() && self.marked.contains(&data.key);
        is_tied || was_marked || is_marked || data.role.is_dialog() || node.is_out_of_flow()
    }
}
