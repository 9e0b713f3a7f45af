//! Where a list and its rows are, without what they hold.

use tabwire_snapshot::{Node, NodeId};

/// A list whose cells have not been read. It holds no value of any field.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sketch {
    /// The element that holds the rows.
    pub id: NodeId,
    /// The elements of each row, in the order in which a person reads the rows.
    pub rows: Vec<Vec<NodeId>>,
    /// Each cell of a table that has a header, with that header.
    pub headers: Vec<(NodeId, String)>,
    /// It is a table or a grid.
    pub is_table: bool,
    /// How likely it is the list that the page is about, to compare with the others of its page.
    pub score: f64,
}

/// Puts rows in reading order. The parts of a row that a grid draws apart have the same `aria-rowindex`.
pub(crate) fn in_reading_order(mut rows: Vec<Vec<Node<'_>>>) -> Vec<Vec<NodeId>> {
    let index = |row: &[Node<'_>]| row.first()?.filled("aria-rowindex")?.parse::<usize>().ok();
    let corner = |row: &[Node<'_>]| row.first().and_then(|it| it.bounds()).map_or((0.0, 0.0), |it| (it.y, it.x));
    if rows.iter().all(|row| index(row).is_some()) {
        rows.sort_by_key(|row| index(row));
        rows = rows.chunk_by(|a, b| index(a) == index(b)).map(<[_]>::concat).collect();
    } else if rows.iter().all(|row| row.first().is_some_and(|it| it.is_out_of_flow())) {
        rows.sort_by(|a, b| corner(a).0.total_cmp(&corner(b).0).then(corner(a).1.total_cmp(&corner(b).1)));
    }
    rows.into_iter().map(|row| row.into_iter().map(Node::id).collect()).collect()
}
