//! What is kept of a page so that its candidates can be told apart: its shape, its text and its named parts.

mod entries;
mod facts;
mod fields;

mod kin;
mod label;
mod lists;
mod menus;
mod passages;
mod places;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use tabwire_rows::Finder;
use tabwire_snapshot::{Node, NodeId, Role, Tree};

use crate::notation::Locale;
use lists::Lists;

pub(crate) use facts::Facts;
pub(crate) use kin::{Tie, assign_kin};
pub(crate) use label::Labeller;
pub(crate) use lists::{Drawn, List, RowId};
pub(crate) use passages::Passage;
pub(crate) use places::{Place, PlaceKind};

/// How many ancestors are ever looked at, which keeps a very deep page from costing quadratic time.
const MAX_CLIMB: usize = 64;
const MAX_PASSAGE_CHARS: usize = 300;

/// A page as the ranker reads it. Nodes are known by their index in document order.
#[derive(Default)]
pub(crate) struct Scene {
    nodes: Vec<Shape>,
    /// How many controls come before each node, and one more entry for the end.
    controls_before: Vec<usize>,
    controls: Vec<NodeId>,
    /// In document order.
    pub passages: Vec<Passage>,
    /// The values of the fields, in document order. They are kept apart from the passages, of which labels are made.
    entries: Vec<Passage>,
    /// By where they start.
    pub places: Vec<Place>,
    pub lists: Lists,
    pub locale: Locale,
    /// The width and height of all that is laid out.
    pub extent: (f64, f64),
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scene").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Default)]
struct Shape {
    parent: Option<usize>,
    end: usize,
    /// Equal for nodes that a template would have made from the same line.
    slot: u64,
    /// It is, or is inside, something that holds what a user typed.
    in_field: bool,
    is_item: bool,
    /// It is, or is inside, something that is struck through.
    is_struck: bool,
    in_heading: bool,
    /// The nearest block that it is or is in.
    block: usize,
    /// The nearest link, button or field that it is or is in.
    control: Option<usize>,
}

impl Scene {
    pub(crate) fn new(tree: &Tree) -> Self {
        let mut scene = Self { extent: tree.viewport(), ..Self::default() };
        let mut cells_seen = vec![0_u32; tree.node_count()];
        let mut follows_break = false;
        for node in tree.ids().map(|id| tree.node(id)) {
            let (at, parent) = (node.id().index(), tree.parent(node.id()).map(|id| id.index()));
            let outer = parent.map(|parent| scene.shape(parent)).unwrap_or_default();
            let column = parent.filter(|_| node.role().is_cell()).and_then(|row| cells_seen.get_mut(row));
            let column = column.map(|seen| std::mem::replace(seen, *seen + 1));
            let control = (node.is_operable() && node.role().is_control()).then_some(at).or(outer.control);
            scene.nodes.push(Shape {
                control,
                in_heading: outer.in_heading || node.role() == Role::Heading,
                block: if node.is_element() && node.is_block() { at } else { outer.block },
                is_struck: outer.is_struck || matches!(node.tag(), "del" | "s" | "strike"),
                is_item: matches!(node.role(), Role::Row | Role::ListItem | Role::Article),
                parent,
                end: at + 1 + tree.descendants(node.id()).len(),
                slot: if node.is_element() { slot(outer.slot, node, column) } else { outer.slot },
                in_field: outer.in_field || node.states().editable || matches!(node.tag(), "select" | "textarea"),
            });
            scene.controls_before.push(scene.controls.len());
            scene.controls.extend(node.is_operable().then(|| node.id()));
            if node.is_visible() && !outer.in_field {
                let has_own_name = node.role() == Role::Img || node.tag() == "input" || node.tag() == "select";
                let text = if has_own_name { node.name() } else { node.text() };
                // A `wbr` only says where a word may be broken.
                let broken =
                    scene.passages.last_mut().filter(|last| node.is_text() && follows_break && Some(last.at) > parent);
                if let Some(last) = broken.filter(|last| last.text.len() < MAX_PASSAGE_CHARS) {
                    last.text.push_str(&one_line(text, MAX_PASSAGE_CHARS));
                } else if text.chars().any(char::is_alphanumeric) {
                    scene.passages.push(Passage::new(at, one_line(text, MAX_PASSAGE_CHARS), node.bounds(), control));
                    scene.extent.1 = scene.extent.1.max(node.bounds().map_or(0.0, |bounds| bounds.bottom()));
                }
            }
            follows_break = node.tag() == "wbr";
        }
        scene.controls_before.push(scene.controls.len());
        scene.relate_passages();
        scene.entries = entries::find(tree);
        let finder = Finder::new(tree);
        let sketches: Vec<_> = finder.sketches().collect();
        scene.lists = Lists::new(tree, &scene, &finder, &sketches);
        scene.places = places::find(tree, &scene, &sketches);
        let language = tree.ids().take(8).find_map(|id| tree.node(id).attribute("lang"));
        scene.locale = Locale::of(language.unwrap_or_default());
        scene
    }

    fn shape(&self, at: usize) -> Shape {
        self.nodes.get(at).copied().unwrap_or_default()
    }

    /// A node and all that is inside it.
    pub(crate) fn span(&self, at: usize) -> Range<usize> {
        at..self.shape(at).end
    }

    /// The node, then its nearest ancestors.
    pub(crate) fn lineage(&self, at: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(at), |at| self.shape(*at).parent).take(MAX_CLIMB)
    }

    /// How many controls there are in a range of nodes.
    pub(crate) fn controls_in(&self, range: Range<usize>) -> usize {
        let before = |at: usize| self.controls_before.get(at).copied().unwrap_or_default();
        before(range.end).saturating_sub(before(range.start))
    }

    /// The first control at or after a node.
    fn control_from(&self, at: usize) -> Option<NodeId> {
        self.controls.get(*self.controls_before.get(at)?).copied()
    }

    /// The last control before a node.
    fn control_before(&self, at: usize) -> Option<NodeId> {
        self.controls.get(self.controls_before.get(at)?.checked_sub(1)?).copied()
    }

    /// The smallest element around both nodes.
    pub(crate) fn span_around(&self, a: usize, b: usize) -> Option<Range<usize>> {
        self.lineage(a).map(|at| self.span(at)).find(|span| span.contains(&b))
    }

    /// How many controls the smallest element around both nodes holds.
    pub(crate) fn controls_around(&self, a: usize, b: usize) -> usize {
        self.span_around(a, b).map_or(usize::MAX, |span| self.controls_in(span))
    }

    /// Whether the text at a node is in another record of the control's list, which may lack such a control.
    pub(crate) fn is_in_parallel_record(&self, control: usize, text: usize) -> bool {
        let branch =
            |from: usize, other: usize| self.lineage(from).take_while(|at| !self.span(*at).contains(&other)).last();
        let Some((own, other)) = branch(control, text).zip(branch(text, control)) else { return false };
        let slots = |at: usize| self.passages_in(self.span(at)).iter().take(12).map(|it| self.shape(it.at).slot);
        // Two cells of one row may be alike too, but a cell holds one text.
        let is_record = self.shape(other).is_item || slots(other).count() > 1;
        is_record
            && self.shape(own).slot == self.shape(other).slot
            && slots(other).any(|it| slots(own).any(|own| own == it))
    }

    /// Equal for the nodes that one line of a template has made, unless this one is struck through.
    pub(crate) fn slot_of(&self, at: usize) -> Option<u64> {
        Some(self.shape(at)).filter(|shape| !shape.is_struck).map(|shape| shape.slot)
    }

    /// Whether one of the page's chief lists is inside a node.
    pub(crate) fn holds_main_list(&self, at: usize) -> bool {
        let span = self.span(at);
        self.lists.all.iter().take_while(|list| list.prominence > 0.5).any(|list| span.contains(&list.range.start))
    }

    /// The places that a node is in, from the inside out. Only those that start shortly before it are looked at.
    pub(crate) fn places_around(&self, at: usize) -> impl Iterator<Item = &Place> {
        let started = self.places.get(..self.places.partition_point(|place| place.range.start <= at));
        started.unwrap_or_default().iter().rev().take(MAX_CLIMB).filter(move |place| place.range.end > at)
    }

    pub(crate) fn passages_in(&self, range: Range<usize>) -> &[Passage] {
        let index = |at: usize| self.passages.partition_point(|passage| passage.at < at);
        self.passages.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    /// The start of the text in a range of nodes.
    fn text_in(&self, range: Range<usize>, max_chars: usize) -> String {
        join(self.passages_in(range).iter(), max_chars)
    }
}

fn slot(outer: u64, node: Node<'_>, column: Option<u32>) -> u64 {
    // Ignore the classes of rows and items, which vary with states such as odd, active or unread.
    let is_item = node.role() == Role::Row || matches!(node.tag(), "li" | "tr" | "article" | "html" | "body");
    let class = node.attribute("class").filter(|_| !is_item);
    let class = class.and_then(|classes| classes.split_ascii_whitespace().next()).unwrap_or_default();
    let stem = class.split(|it: char| it.is_ascii_digit()).next().unwrap_or_default();
    let state = stem.rsplit(['-', '_']).next().unwrap_or_default();
    let stem =
        if matches!(state, "active" | "selected" | "current" | "odd" | "even" | "first" | "last") { "" } else { stem };
    let mut hasher = DefaultHasher::new();
    (outer, node.tag(), stem, column).hash(&mut hasher);
    hasher.finish()
}

fn join<'a>(passages: impl Iterator<Item = &'a Passage>, max_chars: usize) -> String {
    let mut text = String::new();
    for passage in passages {
        text.push_str(&passage.text);
        text.push(' ');
        if text.chars().count() > max_chars {
            break;
        }
    }
    one_line(&text, max_chars)
}

/// The text with single spaces, cut to `max_chars`.
fn one_line(text: &str, max_chars: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    spaced.skip(1).take(max_chars).collect()
}
