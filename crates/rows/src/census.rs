//! Measures every node of a tree once, so that judging a list does not walk its rows again.

use std::hash::{BuildHasher, Hash};

use tabwire_snapshot::{Node, NodeId, Role, Tree};

/// What a node shows, summed over its subtree.
#[derive(Clone, Copy, Default)]
pub(crate) struct Content {
    pub chars: usize,
    /// How many of the characters are in links and buttons.
    pub control_chars: usize,
    pub texts: usize,
    pub fields: usize,
    /// Pictures, and fields that hold no text.
    pub marks: usize,
    pub shape: Shape,
}

impl Content {
    pub(crate) fn is_empty(self) -> bool {
        self.texts + self.fields + self.marks == 0
    }
}

/// The tags and classes in the top four levels of a subtree, with 32 bits for each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape(u128);

impl Shape {
    /// From 0 to 1: the share of those that two subtrees have in common below their tops.
    pub(crate) fn likeness(self, other: Self) -> f64 {
        let (own, other) = (self.0 >> 32, other.0 >> 32);
        if own == other { 1.0 } else { f64::from((own & other).count_ones()) / f64::from((own | other).count_ones()) }
    }
}

pub(crate) struct Census<'a> {
    pub tree: &'a Tree,
    contents: Vec<Content>,
    /// For each node, how many visible characters come before it. One more entry has them all.
    offsets: Vec<usize>,
}

impl<'a> Census<'a> {
    pub(crate) fn of(tree: &'a Tree) -> Self {
        let mut contents = vec![Content::default(); tree.node_count()];
        for node in tree.ids().rev().map(|id| tree.node(id)) {
            let own = &mut contents[node.id().index()];
            if node.is_visible() {
                count(node, own);
            }
            own.shape.0 |= 1 << (hash_of((node.tag(), lasting_class(node))) % 32);
            let own = *own;
            if let Some(parent) = node.parent().filter(|_| !own.is_empty()) {
                let outer = &mut contents[parent.id().index()];
                outer.chars += own.chars;
                outer.control_chars += own.control_chars;
                outer.texts += own.texts;
                outer.fields += own.fields;
                outer.marks += own.marks;
                outer.shape.0 |= own.shape.0 << 32;
            }
        }
        let running = tree.ids().scan(0, |sum, id| {
            *sum += if tree.node(id).is_text() { contents[id.index()].chars } else { 0 };
            Some(*sum)
        });
        let offsets = std::iter::once(0).chain(running).collect();
        Self { tree, contents, offsets }
    }

    pub(crate) fn content(&self, node: Node<'_>) -> Content {
        self.contents[node.id().index()]
    }

    /// The child elements that show something.
    pub(crate) fn parts(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> + Clone {
        node.children().filter(|child| child.is_element() && !self.content(*child).is_empty())
    }

    /// How many visible characters stand between the end of `earlier` and the start of `later`.
    pub(crate) fn chars_between(&self, earlier: NodeId, later: NodeId) -> usize {
        let end = earlier.index() + 1 + self.tree.descendants(earlier).len();
        self.offsets[later.index()].saturating_sub(self.offsets[end])
    }
}

fn count(node: Node<'_>, own: &mut Content) {
    let role = node.role();
    if node.is_text() {
        own.chars = node.text().chars().filter(|letter| !letter.is_whitespace()).count();
        own.texts = usize::from(own.chars > 0);
    } else if role.is_field() && role != Role::Listbox {
        // The options of a select are not text of the page.
        *own = Content { fields: 1, ..Content::default() };
    } else if role == Role::Img || role.is_checkable() {
        own.marks += 1;
    } else if matches!(role, Role::Link | Role::Button | Role::MenuItem | Role::Tab) {
        own.control_chars = own.chars;
    }
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Classes that differ between the rows of one list.
const PASSING_CLASSES: &str = "active alt checked current disabled even first focus focused hover last odd selected";

/// The first class that an element is likely to share with its like in other rows.
pub(crate) fn lasting_class(node: Node<'_>) -> &str {
    let is_lasting = |class: &&str| {
        !class.contains(|letter: char| letter.is_ascii_digit())
            && !class.rsplit(['-', '_']).next().is_some_and(|word| is_among(PASSING_CLASSES, word))
    };
    node.attribute("class").unwrap_or_default().split_ascii_whitespace().find(is_lasting).unwrap_or_default()
}

pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether the element's class, id or label has one of these words.
pub(crate) fn is_called(node: Node<'_>, words: &str) -> bool {
    let names = ["class", "id", "aria-label", "data-testid"].into_iter().filter_map(|name| node.attribute(name));
    names.flat_map(tabwire_snapshot::control::words).any(|word| is_among(words, &word))
}
