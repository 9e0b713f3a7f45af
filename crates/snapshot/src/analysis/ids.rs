//! References by `id`, and the labels that they tie to controls.

use foldhash::HashMap;

use super::Inherited;
use crate::{Node, NodeId, Tree};

/// How many levels to climb in search of the shadow tree that two nodes share.
const SHADOW_REACH: usize = 64;

/// The elements that some attribute refers to, by document, by whether they are in a shadow tree, and by id.
pub(super) struct Ids(HashMap<(u32, bool, String), Vec<NodeId>>);

impl Ids {
    pub(super) fn collect(tree: &mut Tree, scope: &[NodeId], unkept: &[NodeId]) -> Self {
        for &id in scope {
            let node = tree.node(id);
            let (has_id, refers) = (node.has("id"), node.has("for") || node.has("aria-labelledby"));
            // The items of a set with a roving tabindex hang on one another.
            let is_entangled = node.has("tabindex");
            tree.update(id, |data| (data.has_id, data.refers, data.is_entangled) = (has_id, refers, is_entangled));
        }
        let (mut wanted, mut declared) = (foldhash::HashSet::default(), Vec::new());
        for node in unkept.iter().map(|id| tree.node(*id)).filter(|node| node.data.refers || node.data.has_id) {
            if node.data.refers {
                wanted.extend(node.attribute("for"));
                wanted.extend(node.attribute("aria-labelledby").unwrap_or_default().split_ascii_whitespace());
            }
            declared.extend(node.attribute("id").map(|id| (node, id)));
        }
        let mut ids: HashMap<_, Vec<_>> = HashMap::default();
        for (node, id) in declared.into_iter().filter(|(_, id)| wanted.contains(id)) {
            ids.entry((node.data.document, node.data.in_shadow, id.to_owned())).or_default().push(node.id);
        }
        Self(ids)
    }

    /// The element that `id` means when `from` uses it.
    pub(super) fn resolve<'a>(&self, from: Node<'a>, id: &str) -> Option<Node<'a>> {
        let tree = from.tree;
        let found = self.0.get(&(from.data.document, from.data.in_shadow, id.to_owned()))?;
        if !from.data.in_shadow {
            return found.first().map(|id| tree.node(*id));
        }
        // Each instance of a component repeats its ids, and the flat tree does not say where a shadow tree ends:
        // the nearest relative is the one in the same instance.
        let after = found.partition_point(|other| *other < from.id);
        let near = found.get(after.saturating_sub(1)..found.len().min(after + 1))?;
        let mut scopes = std::iter::once(from.id).chain(tree.ancestors(from.id)).take(SHADOW_REACH);
        scopes.find_map(|scope| near.iter().find(|other| tree.contains(scope, **other))).map(|id| tree.node(*id))
    }
}

pub(super) fn pair_labels(tree: &mut Tree, scope: &[NodeId], ids: &Ids) {
    // The pairs among frozen nodes are there already.
    let (mut controls, mut labels) = (std::mem::take(&mut tree.controls), std::mem::take(&mut tree.labels));
    let (mut labelled_by, mut paired) = (Vec::new(), Vec::new());
    let mut wrapping = Inherited::new(None);
    for node in scope.iter().map(|id| tree.node(*id)).filter(|node| !node.is_text()) {
        let sources =
            node.attribute("aria-labelledby").filter(|_| node.data.refers).unwrap_or_default().split_ascii_whitespace();
        labelled_by.extend(sources.filter_map(|id| Some((node.id, ids.resolve(node, id)?.id))));
        let around = wrapping.at(node.id);
        let pair = if node.is_document() {
            wrapping.hand_down(node.data.end, None);
            None
        } else if node.tag() != "label" {
            around.filter(|label| is_labelable(node) && !controls.contains_key(label)).map(|label| (label, node.id))
        } else if let Some(target) = node.attribute("for") {
            let control = ids.resolve(node, target).filter(|node| is_labelable(*node) || node.tag().contains('-'));
            control.map(|control| (node.id, control.id))
        } else {
            wrapping.hand_down(node.data.end, Some(node.id));
            None
        };
        if let Some((label, control)) = pair {
            controls.insert(label, control);
            paired.push(control);
            labels.entry(control).or_default().push(label);
        }
    }
    labels.values_mut().for_each(|labels| labels.sort_unstable());
    // A control that was frozen has a label that it did not have.
    paired.into_iter().for_each(|control| tree.update(control, |_| {}));
    tree.labelled_by.append(&mut labelled_by);
    (tree.controls, tree.labels) = (controls, labels);
}

fn is_labelable(node: Node<'_>) -> bool {
    match node.tag() {
        "input" => node.input_type() != "hidden",
        tag => matches!(tag, "button" | "meter" | "output" | "progress" | "select" | "textarea"),
    }
}
