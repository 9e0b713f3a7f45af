//! Tells the rows of a list from other siblings, by how alike they are.

use foldhash::HashMap;
use tabwire_snapshot::{Carried, Node, NodeId, NodeKey, Role, Tree};

use crate::outline::hash_of;

/// How surely an element is a row of a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RowLikelihood {
    #[default]
    Alone,
    /// The element has siblings of the same shape. That is weak evidence, since toolbar buttons and form groups have
    /// too.
    Twin,
    /// The element repeats its siblings' controls, or is a card, or is one of a long stack.
    Record,
    /// The element's tag or role declares it a row or a list item.
    Marked,
}

/// What an element holds, summed over its subtree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    /// One bit for each tag, so that repeats and order do not count.
    tags: u64,
    pub controls: u32,
    texts: u32,
    loose_texts: u32,
    first_control: Option<NodeId>,
    last_control: Option<NodeId>,
}

impl Shape {
    /// The shape of a node that has been carried into another tree.
    pub(crate) fn carried(self, run: &Carried) -> Self {
        let [first_control, last_control] =
            [self.first_control, self.last_control].map(|id| id.map(|id| run.follow(id)));
        Self { first_control, last_control, ..self }
    }

    pub(crate) fn is_bare(self) -> bool {
        self.controls == 1 && self.loose_texts == 0
    }
}

/// An application often builds these from one kind of panel, which does not make them the rows of a list.
const PAGE_PARTS: [Role; 3] = [Role::Banner, Role::Main, Role::ContentInfo];

/// Rates the children of `parents` as rows. A likelihood is never lower than what `earlier` gives for that node.
pub(crate) fn rate_children(
    tree: &Tree,
    parents: &[NodeId],
    only_main: Option<NodeId>,
    shapes: &[Shape],
    likelihoods: &mut [RowLikelihood],
    earlier: impl Fn(NodeKey) -> RowLikelihood,
) {
    let mut children = Vec::new();
    // The panels around the main content are built alike too.
    let holds_main = |panel: &Node<'_>| only_main.is_some_and(|main| tree.contains(panel.id(), main));
    for &parent in parents.iter().filter(|id| tree.node(**id).role() != Role::Toolbar) {
        children.clear();
        children.extend(tree.children(parent).map(|id| tree.node(id)).filter(|node| node.is_element()));
        let kinship = Kinship::of(tree, &children, shapes);
        let is_only = |role: &Role| children.iter().filter(|child| child.role() == *role).count() == 1;
        let page_parts = PAGE_PARTS.map(|role| Some(role).filter(is_only));
        for (place, child) in children.iter().enumerate() {
            if (page_parts.contains(&Some(child.role())) || holds_main(child)) && !is_row_by_tag(*child) {
                likelihoods[child.id().index()] = RowLikelihood::Alone;
                continue;
            }
            let likelihood = rank(tree, *child, shapes[child.id().index()], kinship.shared_by(place));
            likelihoods[child.id().index()] = likelihood.max(earlier(child.key()));
        }
    }
}

/// Hidden controls count, so that a row has the same shape with and without the pointer on it.
pub(crate) fn is_control(node: Node<'_>) -> bool {
    node.is_operable() || node.role().is_control()
}

/// The shape of a node whose children have theirs.
pub(crate) fn shape_of(node: Node<'_>, shapes: &[Shape]) -> Shape {
    let mut shape = Shape::default();
    for inner in node.tree().children(node.id()).map(|child| shapes[child.index()]) {
        shape.tags |= inner.tags;
        shape.controls += inner.controls;
        shape.texts += inner.texts;
        shape.loose_texts += inner.loose_texts;
        shape.first_control = shape.first_control.or(inner.first_control);
        shape.last_control = inner.last_control.or(shape.last_control);
    }
    if node.is_text() {
        shape.texts = u32::from(node.is_visible() && node.text().chars().any(char::is_alphabetic));
        shape.loose_texts = shape.texts;
    } else {
        shape.tags |= 1 << (hash_of(node.tag()) % 64);
    }
    if is_control(node) && (shape.controls == 0 || node.role().is_field()) {
        let own = Some(node.id());
        shape = Shape { controls: 1, loose_texts: 0, first_control: own, last_control: own, ..shape };
    }
    shape
}

/// The ways in which two siblings of one tag can be alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Structure(u64),
    Class(&'a str),
    /// The name of the first (`true`) or last control.
    Control(bool, &'a str),
    /// The first word of that name.
    Verb(bool, &'a str),
    /// The last word of the last control's name, where many languages put the verb.
    FinalVerb(&'a str),
    LeftEdge(i64),
}

const MAX_LIKENESSES: usize = 8;

fn likenesses<'a>(tree: &'a Tree, node: Node<'a>, shape: Shape) -> [Option<Likeness<'a>>; MAX_LIKENESSES] {
    let class = node.attribute("class").and_then(|classes| classes.split_whitespace().next());
    let edge = node.bounds().filter(|bounds| bounds.y != 0.0).map(|bounds| bounds.x as i64);
    let [first, last] = [shape.first_control, shape.last_control].map(|control| Some(tree.node(control?).name()));
    let verb = |name: &'a str| name.split(|c: char| c.is_whitespace() || c.is_ascii_digit()).next().unwrap_or("");
    [
        Some(Likeness::Structure(shape.tags)),
        class.map(Likeness::Class),
        edge.map(Likeness::LeftEdge),
        first.filter(|name| !name.is_empty()).map(|name| Likeness::Control(true, name)),
        last.filter(|name| !name.is_empty()).map(|name| Likeness::Control(false, name)),
        first.map(|name| Likeness::Verb(true, verb(name))),
        last.map(|name| Likeness::Verb(false, verb(name))),
        last.filter(|_| !shape.is_bare()).and_then(|name| Some(Likeness::FinalVerb(name.rsplit_once(' ')?.1))),
    ]
}

fn is_row_by_tag(node: Node<'_>) -> bool {
    matches!(node.tag(), "li" | "tr")
}

/// Counts how many children of one element share each `Likeness`.
#[derive(Default)]
struct Kinship<'a> {
    /// Each sibling's likenesses in turn, with the index of their count.
    likenesses: Vec<(Likeness<'a>, usize)>,
    /// Where each sibling's likenesses end.
    ends: Vec<usize>,
    counts: Vec<u32>,
}

impl<'a> Kinship<'a> {
    fn of(tree: &'a Tree, siblings: &[Node<'a>], shapes: &[Shape]) -> Self {
        let undecided = siblings.iter().filter(|node| !is_row_by_tag(**node)).count();
        if undecided < 2 {
            return Self::default();
        }
        let room = undecided * MAX_LIKENESSES;
        let mut kinship = Self {
            likenesses: Vec::with_capacity(room),
            ends: Vec::with_capacity(siblings.len()),
            counts: vec![0; room],
        };
        let mut slots = HashMap::with_capacity_and_hasher(room, Default::default());
        for node in siblings {
            if !is_row_by_tag(*node) {
                for likeness in likenesses(tree, *node, shapes[node.id().index()]).into_iter().flatten() {
                    let next = slots.len();
                    let slot = *slots.entry((node.tag(), likeness)).or_insert(next);
                    kinship.counts[slot] += 1;
                    kinship.likenesses.push((likeness, slot));
                }
            }
            kinship.ends.push(kinship.likenesses.len());
        }
        kinship
    }

    /// The likenesses of the sibling at `place`, each with how many siblings have it.
    fn shared_by(&self, place: usize) -> impl Iterator<Item = (Likeness<'a>, u32)> {
        let end_of = |place: usize| self.ends.get(place).copied().unwrap_or(0);
        let own = &self.likenesses[place.checked_sub(1).map_or(0, end_of)..end_of(place)];
        own.iter().map(|(likeness, slot)| (*likeness, self.counts[*slot]))
    }
}

fn rank<'a>(
    tree: &Tree,
    node: Node<'_>,
    shape: Shape,
    shared: impl Iterator<Item = (Likeness<'a>, u32)>,
) -> RowLikelihood {
    /// The fewest stacked controls that count as a list. A shorter column may be a panel of settings.
    const LONG_STACK: u32 = 3;
    /// Siblings that share only one control, and have more controls than this, are page sections rather than rows. An
    /// example is a header and a footer that both have a Home link.
    const MAX_ODD_ROW_CONTROLS: u32 = 6;
    /// Siblings that share only a class, and have more controls than this, are the rows or columns of a layout.
    const MAX_CLASS_ROW_CONTROLS: u32 = 16;

    let role = node.role();
    if is_row_by_tag(node) || matches!(role, Role::Row | Role::ListItem | Role::Option | Role::TreeItem) {
        return RowLikelihood::Marked;
    }
    let (mut twin, mut same_control, mut same_verb, mut stacked) = (false, false, false, false);
    for (likeness, count) in shared {
        match likeness {
            Likeness::Structure(_) => twin |= count > 1,
            Likeness::Class(_) => twin |= count > 1 && shape.controls <= MAX_CLASS_ROW_CONTROLS,
            Likeness::Control(..) => same_control |= count > 1,
            Likeness::Verb(..) | Likeness::FinalVerb(_) => same_verb |= count > 1,
            Likeness::LeftEdge(_) => stacked |= count >= LONG_STACK,
        }
    }
    let is_button = shape.first_control.is_some_and(|control| tree.node(control).role() == Role::Button);
    let is_card = role == Role::Article || (shape.is_bare() && shape.texts > 1 && !is_button);
    let is_record = (same_control && (twin || shape.controls <= MAX_ODD_ROW_CONTROLS))
        || (twin && (same_verb || is_card || (stacked && shape.is_bare())));
    match (is_record && !role.is_cell(), twin) {
        (true, _) => RowLikelihood::Record,
        (false, true) => RowLikelihood::Twin,
        (false, false) => RowLikelihood::Alone,
    }
}
