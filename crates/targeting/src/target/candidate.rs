//! The elements that a description may mean.

use std::sync::Arc;

use tabwire_snapshot::{NodeId, Role, Tree};

use super::{
    purpose::Purpose,
    scene::{Facts, Labeller, Scene, assign_kin},
};

const MAX_NAME_CHARS: usize = 120;

/// An element that suits an action. Nothing that it shows has the value of any field.
#[derive(Clone)]
#[non_exhaustive]
pub struct Candidate {
    /// The element.
    pub id: NodeId,
    /// Its role.
    pub role: Role,
    /// Its accessible name, cut to a line, or `""`.
    pub name: String,
    /// One line for a model to read: role, name, up to two named ancestors, row and column, and for an unnamed control
    /// its neighbours and icon.
    pub label: String,
    pub(crate) facts: Facts,
    pub(crate) scene: Arc<Scene>,
}

impl std::fmt::Debug for Candidate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "#{} {}", self.id.index(), self.label)
    }
}

/// The elements of a page that suit a purpose, in document order.
pub fn candidates(tree: &Tree, purpose: Purpose) -> Vec<Candidate> {
    let scene = Arc::new(Scene::new(tree));
    let nodes: Vec<_> = tree.ids().map(|id| tree.node(id)).filter(|node| purpose.suits(*node)).collect();
    let mut facts: Vec<_> = nodes.iter().map(|node| Facts::read(tree, &scene, *node)).collect();
    assign_kin(&scene, &mut facts);
    let mut labeller = Labeller::new(tree, &scene);
    let describe = |(node, facts): (tabwire_snapshot::Node<'_>, Facts)| Candidate {
        id: node.id(),
        role: node.role(),
        name: node.name().chars().take(MAX_NAME_CHARS).collect(),
        label: labeller.label(node, &facts),
        facts,
        scene: scene.clone(),
    };
    nodes.into_iter().zip(facts).map(describe).collect()
}
