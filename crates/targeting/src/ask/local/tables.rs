//! Which lines head each line's row and column, in tables and definition lists.

use std::ops::Range;

use tabwire_snapshot::{Node, NodeId, Role, Tree};

use super::lines::{Line, Source};

/// A header with more lines than this is a pane of a layout table, not a real header.
const MAX_HEADER_LINES: usize = 4;
const MAX_CELL_LINES: usize = 14;

/// A line's place in a table. Ranges are of lines, and empty where there is no such header.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    /// Its row's header, or its term in a definition list.
    pub key: Range<usize>,
    pub column: Range<usize>,
    /// The header that a group of rows or of columns stands under.
    pub group: Range<usize>,
    /// It heads a column, or is the label of a label-and-value row.
    pub is_header: bool,
    /// How many lines of its cell come before it, if it is in one.
    pub rank: Option<usize>,
}

/// The lines inside a node.
pub(super) fn lines_in(tree: &Tree, lines: &[Line], id: NodeId) -> Range<usize> {
    let start = lines.partition_point(|line| line.node < id);
    start..lines.partition_point(|line| line.node < id || tree.contains(id, line.node))
}

fn is_table(node: Node<'_>) -> bool {
    node.tag() == "table" || matches!(node.role(), Role::Table | Role::Grid | Role::TreeGrid)
}

fn is_row(node: Node<'_>) -> bool {
    node.tag() == "tr" || node.role() == Role::Row
}

fn is_cell(node: Node<'_>) -> bool {
    matches!(node.tag(), "td" | "th") || node.role().is_cell()
}

fn is_header_cell(node: Node<'_>) -> bool {
    node.tag() == "th" || matches!(node.role(), Role::ColumnHeader | Role::RowHeader)
}

/// The visible rows of a table, without those of tables in it.
fn rows(tree: &Tree, table: NodeId) -> Vec<NodeId> {
    outermost(tree, table, is_row).into_iter().filter(|row| tree.node(*row).is_visible()).collect()
}

pub(super) fn cells(tree: &Tree, row: NodeId) -> Vec<NodeId> {
    outermost(tree, row, is_cell)
}

fn outermost(tree: &Tree, root: NodeId, wanted: fn(Node<'_>) -> bool) -> Vec<NodeId> {
    let (mut found, mut pending) = (Vec::new(), tree.children(root).collect::<Vec<_>>());
    while let Some(id) = pending.pop() {
        if wanted(tree.node(id)) {
            found.push(id);
        } else if !is_table(tree.node(id)) {
            pending.extend(tree.children(id));
        }
    }
    found.sort_unstable();
    found
}

pub(super) fn places(tree: &Tree, lines: &[Line]) -> Vec<Place> {
    let mut grid = Grid { tree, lines, places: vec![Place::default(); lines.len()] };
    let mut term: Option<(Option<NodeId>, Range<usize>)> = None;
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && node.is_visible()) {
        if is_table(node) {
            grid.table(node.id());
        } else if node.tag() == "dt" || node.role() == Role::Term {
            let own = grid.lines_of(node.id(), MAX_HEADER_LINES);
            grid.each(own.clone(), |place, _| place.is_header = true);
            term = Some((tree.parent(node.id()), own));
        } else if (node.tag() == "dd" || node.role() == Role::Definition)
            && let Some((_, key)) = term.as_ref().filter(|(parent, _)| *parent == tree.parent(node.id()))
        {
            let own = grid.lines_of(node.id(), MAX_CELL_LINES);
            grid.each(own, |place, rank| (place.key, place.rank) = (key.clone(), Some(rank)));
        }
    }
    grid.places
}

struct Grid<'a> {
    tree: &'a Tree,
    lines: &'a [Line],
    places: Vec<Place>,
}

impl Grid<'_> {
    fn table(&mut self, table: NodeId) {
        let tree = self.tree;
        let (mut columns, mut group): (Vec<Range<usize>>, _) = (Vec::new(), 0..0);
        let width = |cell: NodeId| {
            tree.node(cell).attribute("colspan").and_then(|span| span.parse().ok()).unwrap_or(1_usize).clamp(1, 50)
        };
        // The header over several columns that each column has above its own.
        let mut spanning: Vec<Range<usize>> = Vec::new();
        // How many more rows each column is taken by a cell from above.
        let mut taken: Vec<usize> = Vec::new();
        let rows = rows(tree, table);
        let has_records = rows.len() > 1;
        for row in rows {
            let cells = cells(tree, row);
            let headers: Vec<_> = cells.iter().map(|cell| self.lines_of(*cell, MAX_HEADER_LINES)).collect();
            let is_th = |at: usize| cells.get(at).is_some_and(|cell| is_header_cell(tree.node(*cell)));
            let in_head = tree.parent(row).is_some_and(|parent| tree.node(parent).tag() == "thead");
            let is_blank = |at: usize| cells.get(at).is_some_and(|cell| !tree.node(*cell).is_visible());
            let all_th = (0..cells.len()).all(|at| is_th(at) || is_blank(at) || (at == 0 && headers[0].is_empty()));
            // A first row of three or more short, plain words heads its columns, whatever its tags.
            let is_caption = |lines: &Range<usize>| matches!(&self.lines[lines.clone()], [line] if line.source == Source::Text && line.words.len() <= 3 && !line.ends_in_colon() && !line.text.contains(char::is_numeric));
            let captions = headers.iter().filter(|lines| is_caption(lines)).count();
            let are_captions =
                captions > 2 && captions + headers.iter().filter(|it| it.is_empty()).count() == cells.len();
            let looks_it = taken.is_empty() && !is_th(0) && has_records && are_captions;
            // A row of totals is often set in header cells.
            let is_figure = |line: &Line| line.words.iter().all(|word| word.numeric) && !line.words.is_empty();
            let is_total =
                !taken.is_empty() && !in_head && headers.iter().any(|it| self.lines[it.clone()].iter().any(is_figure));
            let heads_columns = cells.len() > 1 && (in_head || all_th || looks_it) && !is_total;
            let first = headers.iter().position(|lines| !lines.is_empty()).unwrap_or(0);
            let key = headers.get(first).cloned().unwrap_or_default();
            let is_indented = self.lines.get(key.start).is_some_and(|line| line.text.starts_with(['•', '-', '–']));
            let row_group = if is_indented || !columns.is_empty() { group.clone() } else { 0..0 };
            if (cells.len() == 1 && is_th(0)) || (columns.is_empty() && !is_indented && !heads_columns) {
                group = key.clone();
            }
            let mut column = 0;
            for (at, cell) in cells.iter().copied().enumerate() {
                column += taken.iter().skip(column).take_while(|rows| **rows > 0).count();
                let covered = column..column + width(cell);
                column = covered.end;
                taken.resize(taken.len().max(column), 0);
                let height = tree.node(cell).attribute("rowspan").and_then(|span| span.parse().ok());
                taken[covered.clone()].fill(height.unwrap_or(1));
                if heads_columns {
                    columns.resize(columns.len().max(column), 0..0);
                    spanning.resize(columns.len(), 0..0);
                    if covered.len() > 1 {
                        spanning[covered.clone()].fill(headers[at].clone());
                    }
                    columns[covered].fill(headers[at].clone());
                    self.each(headers[at].clone(), |place, _| place.is_header = true);
                    continue;
                }
                // A row can hold several pairs of label and value.
                let before = at.checked_sub(1).filter(|before| is_th(*before) || self.is_prompt(&headers[*before]));
                let key = before.map_or(if at > first { key.clone() } else { 0..0 }, |before| headers[before].clone());
                let header = columns.get(covered.start).filter(|_| covered.len() == 1).cloned().unwrap_or_default();
                let over =
                    spanning.get(covered.start).filter(|it| !it.is_empty() && !header.is_empty() && **it != header);
                let is_header = columns.is_empty() && is_th(at) && !(is_total && at > 0);
                self.each(self.lines_of(cell, MAX_CELL_LINES), |place, rank| {
                    let (key, column, group) = (key.clone(), header.clone(), over.unwrap_or(&row_group).clone());
                    *place = Place { key, column, group, is_header, rank: Some(rank) };
                });
            }
            taken.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        }
    }

    fn is_prompt(&self, lines: &Range<usize>) -> bool {
        lines.len() == 1 && self.lines.get(lines.start).is_some_and(Line::ends_in_colon)
    }

    fn lines_of(&self, id: NodeId, at_most: usize) -> Range<usize> {
        Some(lines_in(self.tree, self.lines, id)).filter(|lines| lines.len() <= at_most).unwrap_or_default()
    }

    fn each(&mut self, lines: Range<usize>, change: impl Fn(&mut Place, usize)) {
        self.places
            .get_mut(lines)
            .unwrap_or_default()
            .iter_mut()
            .zip(0..)
            .for_each(|(place, rank)| change(place, rank));
    }
}
