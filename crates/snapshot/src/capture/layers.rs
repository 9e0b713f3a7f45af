//! Works out the order in which boxes are painted, after an update has changed it.

use crate::style::Position;
use crate::{NodeId, Tree};

/// A positioned box or a stacking context.
struct Layer {
    /// Sorts it among the layers of its stacking context.
    rank: (bool, i64),
    /// The stacking context that holds the layers inside it, which may be itself.
    context: usize,
    inner: Vec<usize>,
}

/// Numbers the layers as Chromium does: each before those inside it, even the negative ones.
///
/// `top_layer` has the elements that are above all else in their document, each with its place among them.
pub(super) fn renumber(tree: &mut Tree, top_layer: &foldhash::HashMap<NodeId, u32>) {
    let mut layers = vec![Layer { rank: (false, 0), context: 0, inner: Vec::new() }];
    let mut layer_of = vec![0; tree.node_count()];
    for node in tree.ids().skip(1).map(|id| tree.node(id)) {
        let outer = node.data.parent.map_or(0, |parent| layer_of[parent.index()]);
        let has_style = node.is_element() || node.is_generated() && !node.data.on_canvas;
        let layout = node.layout().filter(|_| has_style);
        let stacks = node.is_document() || layout.is_some_and(|layout| layout.stacking_context);
        layer_of[node.id.index()] = outer;
        if stacks || layout.is_some_and(|layout| layout.style.position != Position::Static) {
            let (own, place) = (layers.len(), top_layer.get(&node.id));
            let root = layer_of.get(tree.document(node.id).root as usize).copied().unwrap_or(0);
            let context = if place.is_some() { root } else { layers[outer].context };
            let height = layout.filter(|_| stacks).map_or(0, |layout| layout.style.height);
            let rank = place.map_or((false, height.into()), |place| (true, (*place).into()));
            layers[context].inner.push(own);
            layers.push(Layer { rank, context: if stacks { own } else { context }, inner: Vec::new() });
            layer_of[node.id.index()] = own;
        }
    }

    let (mut orders, mut waiting, mut next) = (vec![0; layers.len()], vec![0], 0);
    while let Some(layer) = waiting.pop() {
        (orders[layer], next) = (next, next + 1);
        let mut inner = std::mem::take(&mut layers[layer].inner);
        inner.sort_by_key(|layer| layers[*layer].rank);
        waiting.extend(inner.into_iter().rev());
    }
    for (data, layer) in tree.nodes.iter_mut().zip(layer_of) {
        data.layout.iter_mut().for_each(|layout| layout.paint_order = orders[layer]);
    }
}
