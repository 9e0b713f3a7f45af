//! Finds the rows of a list that has no table markup, by how alike its elements are.

use tabwire_snapshot::{Node, Role};

use crate::census::{Census, Content, Shape, hash_of, is_called, lasting_class};

/// Children of more kinds than this are the parts of a page, not a list.
const MAX_KINDS: usize = 12;
/// Elements of one tag without a common class are of one kind from this likeness on.
const ALIKE: f64 = 0.5;
/// The same for elements whose classes differ.
const NEARLY_SAME: f64 = 0.9;
/// How far below a row of the layout its cards are looked for.
const MAX_DEPTH: usize = 5;

/// What the rows of a list look like. It finds them again in another capture, even if there is only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    /// How many levels below the list the rows are. It is over 1 for cards in the rows of a layout, or in groups.
    depth: usize,
    tag: u64,
    class: Option<u64>,
    pub shape: Shape,
    /// The tag or role says that it is an item, so its shape does not matter.
    is_marked: bool,
    /// How many of the siblings after it belong to each row, as a `dd` belongs to its `dt`.
    followers: usize,
    /// How many cells the first line of each row has, if only that tells it from the second.
    cells: Option<usize>,
}

/// A row's elements: the first, and those that follow it.
pub(crate) type Card<'a> = Vec<Node<'a>>;

impl Pattern {
    fn of(census: &Census<'_>, node: Node<'_>) -> Self {
        Self {
            depth: 1,
            tag: hash_of(node.tag()),
            class: Some(lasting_class(node)).filter(|class| !class.is_empty()).map(hash_of),
            shape: census.content(node).shape,
            is_marked: matches!(
                node.role(),
                Role::ListItem | Role::Option | Role::TreeItem | Role::Article | Role::Term
            ),
            followers: 0,
            cells: None,
        }
    }

    fn fits(&self, census: &Census<'_>, node: Node<'_>) -> bool {
        let other = Self::of(census, node);
        let needed = if self.class == other.class { ALIKE } else { NEARLY_SAME };
        self.tag == other.tag
            && self.cells.is_none_or(|cells| cells == cells_in(node))
            && ((self.is_marked && other.is_marked)
                || (self.class.is_some() && self.class == other.class)
                || self.shape.likeness(other.shape) >= needed)
    }

    pub(crate) fn rows_in<'a>(&self, census: &Census<'a>, list: Node<'a>) -> Vec<Card<'a>> {
        self.rows(census, list, false)
    }

    /// With the rows that are inside other rows. That takes a walk through the whole list.
    pub(crate) fn all_rows_in<'a>(&self, census: &Census<'a>, list: Node<'a>) -> Vec<Card<'a>> {
        self.rows(census, list, true)
    }

    fn rows<'a>(&self, census: &Census<'a>, list: Node<'a>, with_nested: bool) -> Vec<Card<'a>> {
        let mut parents = vec![list];
        for _ in 1..self.depth {
            parents = parents.into_iter().flat_map(|parent| census.parts(parent)).collect();
        }
        let parts = |parent| {
            census.parts(parent).filter(|part| self.depth == 1 || !is_called(*part, "header heading")).collect()
        };
        let rows = parents.into_iter().flat_map(|parent| self.rows_among(census, parts(parent)));
        let with_replies = |card: Card<'a>| {
            let inside = card.first().filter(|_| self.is_marked).into_iter().flat_map(|row| row.descendants());
            let replies: Vec<_> =
                inside.filter(|part| self.is_nested_row(*part) && !census.content(*part).is_empty()).collect();
            std::iter::once(card).chain(replies.into_iter().map(|reply| vec![reply]))
        };
        if with_nested { rows.flat_map(with_replies).collect() } else { rows.collect() }
    }

    /// Whether an element inside a row is a row itself, as a reply in a thread or a branch of a tree is.
    pub(crate) fn is_nested_row(&self, node: Node<'_>) -> bool {
        let is_alike = || self.class.is_some_and(|class| class == hash_of(lasting_class(node)));
        self.is_marked && (node.role() == Role::TreeItem || (hash_of(node.tag()) == self.tag && is_alike()))
    }

    fn rows_among<'a>(&self, census: &Census<'a>, parts: Vec<Node<'a>>) -> Vec<Card<'a>> {
        let fits: Vec<_> = parts.iter().map(|part| self.fits(census, *part)).collect();
        let last = fits.iter().rposition(|fits| *fits).unwrap_or(0);
        let mut rows: Vec<Card<'a>> = Vec::new();
        for (at, part) in parts.into_iter().enumerate() {
            let is_kin = hash_of(part.tag()) == self.tag && self.followers == 0;
            let resembles = self.shape.likeness(census.content(part).shape) >= ALIKE;
            // An odd element among the rows is taken too, since a row that is left out would go unnoticed.
            if fits[at] || (is_kin && ((at < last && !rows.is_empty()) || (resembles && self.depth == 1))) {
                rows.push(vec![part]);
            } else if let Some(row) =
                rows.last_mut().filter(|row| self.followers > 0 && (at < last || row.len() <= self.followers))
            {
                row.push(part);
            }
        }
        rows
    }
}

/// The pattern of the rows that the children of `parent` are or hold.
pub(crate) fn pattern_in<'a>(census: &Census<'a>, parent: Node<'a>) -> Option<Pattern> {
    let Some(pattern) = pattern_of_children(census, parent) else { return pattern_of_only_row(census, parent) };
    Some(pattern_of_inner_cards(census, parent, pattern).unwrap_or(pattern))
}

/// One row is no repetition, so its markup must say what it is.
fn pattern_of_only_row<'a>(census: &Census<'a>, list: Node<'a>) -> Option<Pattern> {
    let mut parts = census.parts(list);
    let row = parts.next().filter(|_| parts.next().is_none())?;
    let pattern = Pattern::of(census, row);
    let is_list = matches!(list.role(), Role::List | Role::Listbox | Role::Feed | Role::Tree)
        || is_called(list, "list results items");
    (is_list && (pattern.is_marked || is_called(row, "item card result"))).then_some(pattern)
}

struct Kind {
    pattern: Pattern,
    count: usize,
    /// How often one comes after an element of another kind.
    runs: usize,
    chars: usize,
}

fn pattern_of_children<'a>(census: &Census<'a>, parent: Node<'a>) -> Option<Pattern> {
    let (mut kinds, mut previous) = (Vec::<Kind>::new(), None);
    for part in census.parts(parent) {
        let known = kinds.iter().position(|kind| kind.pattern.fits(census, part));
        if known.is_none() && kinds.len() < MAX_KINDS {
            kinds.push(Kind { pattern: Pattern::of(census, part), count: 0, runs: 0, chars: 0 });
        } else if known.is_none() {
            continue;
        }
        let at = known.unwrap_or(kinds.len() - 1);
        kinds[at].count += 1;
        kinds[at].runs += usize::from(previous.replace(at) != Some(at));
        kinds[at].chars += census.content(part).chars;
    }
    let most = kinds.iter().map(|kind| kind.count).max().filter(|most| *most > 1)?;
    let alternates = |kind: &&Kind| kind.runs * 5 >= most * 4;
    let mut alternating = kinds.iter().filter(alternates);
    match (alternating.next(), alternating.count()) {
        (Some(first), followers @ 1..) => Some(Pattern { followers, ..first.pattern }),
        _ => kinds
            .iter()
            .filter(|kind| kind.count > 1)
            .max_by_key(|kind| kind.count * 20 + kind.chars)
            .map(|kind| in_two_lines(census, parent, kind.pattern).unwrap_or(kind.pattern)),
    }
}

/// The pattern of records that each take two lines of a table, which differ only in their number of cells.
fn in_two_lines<'a>(census: &Census<'a>, parent: Node<'a>, line: Pattern) -> Option<Pattern> {
    let counts: Vec<usize> = census.parts(parent).map(cells_in).collect();
    let (pairs, _) = counts.as_chunks::<2>();
    let [first, second] = *pairs.first()?;
    // A line with fewer cells that comes first is a heading, and a last odd one may hold a pager.
    let alternate = pairs.len() > 1 && first > second && second > 0 && pairs.iter().all(|it| *it == [first, second]);
    alternate.then_some(Pattern { followers: 1, cells: Some(first), ..line })
}

fn cells_in(line: Node<'_>) -> usize {
    line.children().filter(|cell| cell.tag() == "td").count()
}

/// The pattern of the cards, if the rows only arrange cards or gather them into groups.
fn pattern_of_inner_cards<'a>(census: &Census<'a>, parent: Node<'a>, outer: Pattern) -> Option<Pattern> {
    let groups: Vec<_> = outer.rows_in(census, parent).into_iter().flatten().collect();
    let chars: usize = groups.iter().map(|group| census.content(*group).chars).sum();
    let largest = |nodes: &mut dyn Iterator<Item = Node<'a>>| nodes.max_by_key(|node| census.content(*node).texts);
    let mut holder = largest(&mut groups.iter().copied())?;
    for depth in 2..=MAX_DEPTH {
        if let Some(inner) = pattern_of_children(census, holder).filter(|inner| inner.followers == 0) {
            let inner = Pattern { depth, ..inner };
            let cards: Vec<_> =
                inner.rows_in(census, parent).into_iter().flatten().map(|card| census.content(card)).collect();
            let is_card = |card: &&Content| card.texts + card.marks > 1 && card.shape.likeness(inner.shape) >= ALIKE;
            let are_cards =
                cards.iter().filter(is_card).count() * 10 >= cards.len() * 9 && is_grid_or_group(census, holder, inner);
            let covers = cards.iter().map(|card| card.chars).sum::<usize>() * 10 >= chars * 8;
            if are_cards && covers && cards.len() > groups.len() {
                return Some(inner);
            }
        }
        holder = largest(&mut census.parts(holder))?;
    }
    None
}

/// The parts of one record, such as a name with a job beside a town with a country, can look like small cards too. Real
/// cards are marked as items, or have a heading or a picture.
fn is_grid_or_group<'a>(census: &Census<'a>, holder: Node<'a>, inner: Pattern) -> bool {
    let has_face =
        |card: Node<'a>| card.descendants().take(40).any(|part| matches!(part.role(), Role::Heading | Role::Img));
    inner.is_marked || census.parts(holder).filter(|card| inner.fits(census, *card)).all(has_face)
}
