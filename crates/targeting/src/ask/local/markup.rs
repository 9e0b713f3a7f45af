//! The lines that have the same markup, and so probably the same role in different records.

use std::ops::Range;

use foldhash::HashMap;
use tabwire_snapshot::{Node, NodeId, Tree};

use super::{
    lines::{Line, Source},
    tables::Place,
};

/// How many elements around a line make its markup.
const DEPTH: usize = 7;

/// Lines in groups.
#[derive(Default)]
pub(super) struct Groups {
    /// The lines of each group, in order.
    pub members: Vec<Vec<usize>>,
    group_of: Vec<usize>,
}

impl Groups {
    fn by<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let (mut groups, mut known) = (Self::default(), HashMap::default());
        for (line, key) in keys.enumerate() {
            let group = *known.entry(key).or_insert(groups.members.len());
            groups.members.resize_with(groups.members.len().max(group + 1), Vec::new);
            groups.members[group].push(line);
            groups.group_of.push(group);
        }
        groups
    }

    /// The lines of a line's group, itself included.
    pub(super) fn of(&self, line: usize) -> &[usize] {
        &self.members[self.group_of[line]]
    }

    /// Those of them in a range.
    pub(super) fn within(&self, line: usize, lines: &Range<usize>) -> &[usize] {
        let all = self.of(line);
        let start = all.partition_point(|it| *it < lines.start);
        &all[start..all.partition_point(|it| *it < lines.end).max(start)]
    }
}

pub(super) struct Markup {
    /// By their elements and their column.
    pub alike: Groups,
    /// By those and by their label too, which tells the fields of one form apart.
    pub namesakes: Groups,
}

impl Markup {
    pub(super) fn new(tree: &Tree, lines: &[Line], places: &[Place]) -> Self {
        let path = |id: NodeId| {
            let around = std::iter::once(id).chain(tree.ancestors(id)).map(|id| tree.node(id));
            let step = |(depth, node): (usize, Node<'_>)| {
                format!("{}.{} ", node.tag(), if depth < 4 { class(node) } else { "" })
            };
            around.filter(|node| node.is_element()).take(DEPTH).enumerate().map(step).collect::<String>()
        };
        let is_written = |line: &Line| matches!(line.source, Source::Text | Source::Prose);
        let paths =
            lines.iter().zip(places).map(|(line, place)| (path(line.node), is_written(line), place.column.start));
        let alike = Groups::by(paths);
        let label = |at: usize| match lines[at].text.split_once(':') {
            _ if !lines[at].name.is_empty() => lines[at].name.as_str(),
            _ if lines[at].source == Source::Toggle && !lines[at].text.is_empty() => &lines[at].text,
            Some((label, _)) if !label.contains(char::is_numeric) => label,
            _ if !places[at].column.is_empty() => "",
            _ => at.checked_sub(1).map_or("", |above| &lines[above].text),
        };
        let namesakes = Groups::by((0..lines.len()).map(|at| (alike.group_of[at], label(at))));
        Self { alike, namesakes }
    }
}

/// The element's first class, unless that differs from one record to the next, as the classes of rows do.
pub(super) fn class(node: Node<'_>) -> &str {
    let is_state = |class: &str| {
        matches!(class, "odd" | "even" | "first" | "last" | "active" | "selected" | "current" | "unread")
            || class.ends_with(char::is_numeric)
    };
    let class = node.attribute("class").and_then(|it| it.split_whitespace().next());
    class.filter(|it| !matches!(node.tag(), "tr" | "li") && !is_state(it)).unwrap_or_default()
}
