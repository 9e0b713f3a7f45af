//! Reads from a tree which elements are rows, and the texts that each shows.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use tabwire_snapshot::{Node, NodeId, NodeKey, Role, Tree};

use crate::likelihood::{RowLikelihood, is_control};
use crate::survey::Survey;

/// How much of a row is compared text by text. The limits keep nested rows linear in the size of the page.
const MAX_RECORD_PIECES: usize = 400;
const MAX_PIECES: usize = 48;
const MAX_PIECE_BYTES: usize = 2000;

/// Attributes by which a page says outright which record a row shows.
const RECORD_ATTRIBUTES: [&str; 6] = ["data-id", "data-key", "data-row-id", "data-row-key", "data-item-id", "row-id"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Prose, or the name of a link or option.
    Text,
    FieldName,
    /// What a button or switch says, which often moves on in place.
    Label,
    /// What a field or dropdown holds.
    Value,
}

/// One run of text in a row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub text: String,
    pub kind: Kind,
    pub shown: bool,
    /// It is in the same block as the piece before it.
    pub continues_line: bool,
    /// The target of the link that it is in.
    pub link: Option<u64>,
    /// How many [`RowLikelihood::Record`] rows contain this piece.
    pub depth: u32,
}

/// What is remembered of an element from one capture to the next.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// Identifies the row's list by the parent and tag, which all rows of one list share.
    pub list: (Option<NodeKey>, u64),
    pub likelihood: RowLikelihood,
    /// Whether the row is a single control, perhaps wrapped, with no text but its label.
    pub bare: bool,
    pub depth: u32,
    pub record_id: Option<NonZeroU64>,
    /// For a record with more texts than are compared, a digest of them all.
    pub digest: Option<NonZeroU64>,
    /// Sorts rows as a person reads them: by top edge, left edge and document order.
    pub place: (i32, i32, u32),
    pub visible: bool,
    /// The number of the capture since which it has been visible.
    pub shown_since: Option<u64>,
    pieces: (Arc<Vec<Piece>>, Range<usize>),
}

impl Row {
    pub(crate) fn pieces(&self) -> &[Piece] {
        self.pieces.0.get(self.pieces.1.clone()).unwrap_or_default()
    }

    /// The row's pieces of text, without those of lists nested inside it.
    pub(crate) fn own_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces().iter().filter(|piece| piece.depth <= self.depth)
    }

    /// Whether this is a region of the page: it has more text than a card would, and no other sign of being a record.
    pub(crate) fn is_region(&self) -> bool {
        self.likelihood < RowLikelihood::Record && self.pieces().len() >= MAX_PIECES
    }

    pub(crate) fn is_blank(&self) -> bool {
        !self.visible || self.pieces().is_empty()
    }

    /// A copy that does not keep its whole capture alive.
    pub(crate) fn detached(&self) -> Row {
        Row { pieces: (Arc::new(self.pieces().to_vec()), 0..self.pieces().len()), ..self.clone() }
    }
}

/// A [`Row`] for every element and document that the survey has redone, in document order.
pub(crate) fn outline(tree: &Tree, survey: &mut Survey) -> Vec<(NodeId, Row)> {
    let Texts { pieces, starts, depths } = texts(tree, survey);
    for id in survey.redone.iter().rev() {
        let (own, next) = (starts[id.index()], starts[id.index() + 1]);
        survey.has_text[id.index()] = own < next || tree.children(*id).any(|child| survey.has_text[child.index()]);
    }
    let Survey { shapes, likelihoods, .. } = &*survey;
    let running = pieces.iter().scan(0_u64, |sum, piece| {
        *sum = sum.wrapping_add(hash_of((&piece.text, piece.link)));
        Some(*sum)
    });
    let sums: Vec<_> = std::iter::once(0).chain(running).collect();
    let pieces = Arc::new(pieces);
    let row = |node: Node<'_>| {
        let index = node.id().index();
        let room = if likelihoods[index] >= RowLikelihood::Record { MAX_RECORD_PIECES } else { MAX_PIECES };
        let last = starts[index + 1 + tree.descendants(node.id()).len()];
        let end = last.min(starts[index] + room);
        let is_cut_record = end < last && likelihoods[index] >= RowLikelihood::Record;
        let is_row = likelihoods[index] != RowLikelihood::Alone;
        let record_id = || RECORD_ATTRIBUTES.iter().find_map(|name| node.attribute(name)).map(hash_of);
        Row {
            list: (tree.parent(node.id()).map(|parent| tree.node(parent).key()), hash_of(node.tag())),
            likelihood: likelihoods[index],
            bare: shapes[index].is_bare(),
            depth: depths[index],
            record_id: is_row.then(record_id).flatten().map(non_zero),
            digest: is_cut_record.then(|| non_zero(sums[last].wrapping_sub(sums[starts[index]]))),
            place: place_of(node),
            visible: node.is_visible(),
            shown_since: None,
            pieces: (Arc::clone(&pieces), starts[index]..end),
        }
    };
    let elements = survey.redone.iter().map(|id| tree.node(*id)).filter(|node| !node.is_text());
    let mut rows = Vec::with_capacity(elements.clone().count());
    rows.extend(elements.map(|node| (node.id(), row(node))));
    rows
}

pub(crate) fn place_of(node: Node<'_>) -> (i32, i32, u32) {
    let bounds = node.bounds().unwrap_or_default();
    (bounds.y as i32, bounds.x as i32, node.id().index() as u32)
}

/// There is a row for every element, and a hash that is never zero takes half the room in one.
fn non_zero(hash: u64) -> NonZeroU64 {
    NonZeroU64::MIN | hash
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// What a node passes on to the text inside it.
#[derive(Clone, Copy)]
struct Scope {
    /// `None` where text says nothing about a record.
    kind: Option<Kind>,
    link: Option<u64>,
    depth: u32,
    block: Option<NodeId>,
}

struct Texts {
    pieces: Vec<Piece>,
    /// The index of each node's first piece, followed by one entry for the end.
    starts: Vec<usize>,
    /// How many records hold each node. It is 0 for a node that was passed over.
    depths: Vec<u32>,
}

/// The texts of the rows that are redone. A kept node is passed over once those rows have all the pieces that they hold.
fn texts(tree: &Tree, survey: &Survey) -> Texts {
    let nodes = tree.node_count();
    let mut all = Texts {
        pieces: Vec::with_capacity(survey.redone.len() / 2),
        starts: Vec::with_capacity(nodes + 1),
        depths: Vec::with_capacity(nodes),
    };
    // Adjacent text nodes are joined, because frameworks write "Invoice " and "1002" as two nodes.
    let mut open_run = None;
    let mut last_block = None;
    // The redone rows around the present node: where each ends, and how many pieces there must be to fill it and the others.
    let mut open: Vec<(usize, usize)> = Vec::new();
    // The scopes of the present node's ancestors, each with the last node that it holds for.
    let mut scopes: Vec<(usize, Scope)> = Vec::new();
    let mut ids = tree.ids();
    while let Some(node) = ids.next().map(|id| tree.node(id)) {
        let (index, inside) = (node.id().index(), tree.descendants(node.id()).len());
        while open.pop_if(|(end, _)| *end < index).is_some() {}
        let wanted = open.last().map_or(0, |(_, wanted)| *wanted);
        if !survey.is_kept[index] {
            let is_record = survey.likelihoods[index] >= RowLikelihood::Record;
            open.push((index + inside, if is_record { usize::MAX } else { wanted.max(all.pieces.len() + MAX_PIECES) }));
        } else if !node.is_text() && (!survey.has_text[index] || all.pieces.len() >= wanted && node.is_block()) {
            all.starts.resize(index + inside + 1, all.pieces.len());
            all.depths.resize(index + inside + 1, 0);
            last_block = if survey.has_text[index] { Some(Some(node.id())) } else { last_block };
            open_run = None;
            inside.checked_sub(1).map(|more| ids.nth(more));
            continue;
        }
        let parent = tree.parent(node.id());
        while scopes.pop_if(|(last, _)| *last < index).is_some() {}
        let outermost = Scope { kind: Some(Kind::Text), link: None, depth: 0, block: None };
        let outer = scopes.last().map_or(outermost, |(_, scope)| *scope);
        let inner = || Scope {
            kind: outer.kind.and_then(|kind| kind_inside(node, kind)),
            link: node.href().map(hash_of).or(outer.link),
            depth: outer.depth + u32::from(survey.nests(index)),
            block: if node.is_block() { Some(node.id()) } else { outer.block },
        };
        let scope = if node.is_text() { outer } else { inner() };
        all.starts.push(all.pieces.len());
        all.depths.push(scope.depth);
        scopes.extend((inside > 0).then_some((index + inside, scope)));

        let continues = open_run.take() == Some(parent) && node.is_text();
        if let Some(run) = all.pieces.last_mut().filter(|_| continues) {
            run.text.push_str(cut(node.text(), MAX_PIECE_BYTES.saturating_sub(run.text.len())));
            open_run = Some(parent);
            continue;
        }
        // The moment that a `time` element stands for stays the same while its text ticks.
        let moment = outer.kind.and_then(|_| moment_of(node));
        let Some(kind) = scope.kind.or(moment.and(outer.kind)) else { continue };
        let mut add = |text: &str, kind| {
            let text = cut(text.trim_start(), MAX_PIECE_BYTES);
            if !text.is_empty() {
                let continues_line = last_block.replace(scope.block) == Some(scope.block);
                let (shown, Scope { link, depth, .. }) = (node.is_visible(), scope);
                all.pieces.push(Piece { text: text.into(), kind, shown, continues_line, link, depth });
            }
            !text.is_empty()
        };
        if node.is_text() {
            open_run = add(node.text(), kind).then_some(parent);
        } else if let Some(moment) = moment {
            add(moment, kind);
        } else if node.role().is_field() {
            add(node.name(), Kind::FieldName);
            add(node.value().unwrap_or(""), Kind::Value);
        } else if (is_control(node) || node.role() == Role::Img) && !is_named_by_text(tree, node) {
            add(node.name(), if node.role() == Role::Img && kind == Kind::Text { Kind::Label } else { kind });
        }
    }
    all.starts.push(all.pieces.len());
    all
}

fn moment_of(node: Node<'_>) -> Option<&str> {
    node.attribute("datetime").filter(|moment| !moment.is_empty() && !matches!(node.tag(), "ins" | "del"))
}

fn is_named_by_text(tree: &Tree, node: Node<'_>) -> bool {
    let mut texts = tree.descendants(node.id()).take(MAX_PIECES).map(|id| tree.node(id).text().trim());
    node.attribute("aria-label").is_none() && texts.any(|text| !text.is_empty() && node.name().contains(text))
}

fn kind_inside(node: Node<'_>, outer: Kind) -> Option<Kind> {
    let picks = node.attribute("aria-haspopup").is_some_and(|popup| popup == "listbox");
    match node.role() {
        _ if matches!(node.tag(), "head" | "script" | "style" | "noscript" | "template" | "option") => None,
        _ if moment_of(node).is_some() => None,
        Role::Alert | Role::Status | Role::Timer | Role::ProgressBar | Role::Tooltip => None,
        Role::Listbox | Role::Option | Role::Link => Some(Kind::Text),
        role if role.is_field() || picks || node.states().editable => Some(Kind::Value),
        Role::Button | Role::Checkbox | Role::Switch | Role::MenuItem | Role::MenuItemCheckbox => Some(Kind::Label),
        _ => Some(outer),
    }
}

fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
