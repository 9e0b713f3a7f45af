//! Judges how likely a list is to be the one that a page is about.

use std::collections::HashMap;

use tabwire_snapshot::{Node, Role};

use crate::cards::{Card, Pattern};
use crate::census::{Census, Content, is_called};
use crate::fields;

const SIDE_WORDS: &str = "breadcrumb breadcrumbs dropdown foot footer menu nav navbar navbox navigation pager pagination \
    sidebar sidenav tabs toc";
/// Past these, more text in a row does not make it more of a record.
const MAX_CHARS: usize = 120;
const MAX_TEXTS: usize = 6;
const MAX_SAMPLED_ROWS: usize = 12;
/// What is assumed of a list whose cells were not read.
pub(crate) const USUAL_REGULARITY: f64 = 0.3;

/// For each node, how much its place on the page speaks for a list there.
pub(crate) fn place_weights(census: &Census<'_>) -> Vec<f64> {
    let tree = census.tree;
    let page_chars = census.content(tree.node(tree.root())).chars;
    let mut weights = vec![1.0; tree.node_count()];
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| !node.is_text()) {
        let outer: f64 = node.parent().map_or(1.0, |parent| weights[parent.id().index()]);
        // A wrapper of the whole page may be named after its sidebar.
        let is_small = || census.content(node).chars * 2 < page_chars;
        weights[node.id().index()] = match node.role() {
            _ if tree.modal() == Some(node.id()) => 10.0,
            Role::Main => outer.max(1.5),
            Role::Navigation | Role::Banner | Role::ContentInfo | Role::Complementary | Role::Search => 0.05,
            Role::Menu | Role::Menubar | Role::TabList | Role::Toolbar | Role::RadioGroup => 0.05,
            _ if outer >= 1.0 && census.content(node).texts > 1 && is_small() && is_called(node, SIDE_WORDS) => 0.1,
            _ => outer,
        };
    }
    weights
}

fn worth(content: Content) -> f64 {
    (content.chars.min(MAX_CHARS) as f64 * (content.texts + content.marks.min(1)).min(MAX_TEXTS) as f64).sqrt()
}

pub(crate) fn table_score<'a>(census: &Census<'a>, rows: impl Iterator<Item = Node<'a>>, has_headers: bool) -> f64 {
    let contents: Vec<_> = rows.map(|row| census.content(row)).collect();
    let sum: f64 =
        contents.iter().map(|row| worth(Content { texts: row.texts + row.fields + row.marks, ..*row })).sum();
    if has_headers { 3.0 * (sum + 10.0) } else { sum * evenness(&contents) * form_weight(&contents) }
}

pub(crate) fn cards_score(census: &Census<'_>, cards: &[Card<'_>]) -> f64 {
    let whole = |card: &Card<'_>| {
        let parts = card.iter().map(|part| census.content(*part));
        parts.reduce(|sum, part| Content {
            chars: sum.chars + part.chars,
            control_chars: sum.control_chars + part.control_chars,
            texts: sum.texts + part.texts,
            fields: sum.fields + part.fields,
            ..sum
        })
    };
    let contents: Vec<_> = cards.iter().filter_map(whole).collect();
    let (Some(first), Some(middle)) = (cards.first().and_then(|card| card.first()), contents.get(contents.len() / 2))
    else {
        return 0.0;
    };
    let mean = |measure: &dyn Fn(&Content) -> f64| contents.iter().map(measure).sum::<f64>() / contents.len() as f64;
    let likeness = mean(&|row| row.shape.likeness(middle.shape));
    let bare_links = mean(&|row| f64::from(u8::from(row.texts <= 1 && row.control_chars > 0)));
    let is_prose =
        matches!(first.role(), Role::Paragraph | Role::Heading) || (!first.is_block() && first.role() != Role::Link);
    let kind = if is_prose { 0.05 } else { 1.0 };
    // Two of a kind are as often two halves of a layout.
    let few = if contents.len() == 2 && !matches!(first.role(), Role::ListItem | Role::Article | Role::Term) {
        0.3
    } else {
        1.0
    };
    let sum: f64 = contents.iter().copied().map(worth).sum();
    sum * likeness * (1.0 - 0.7 * bare_links) * kind * few * evenness(&contents) * form_weight(&contents)
}

/// From 0 to 1: how well the cards fill the columns that they have between them. The sections of a page each have
/// columns of their own.
pub(crate) fn regularity<'a>(census: &Census<'a>, cards: &[Card<'a>], pattern: &Pattern) -> f64 {
    let sample: Vec<_> =
        cards.iter().take(MAX_SAMPLED_ROWS).map(|card| fields::cells_of(census, card, pattern)).collect();
    if sample.len() < 2 {
        return 1.0;
    }
    let mut counts: HashMap<u64, usize> = HashMap::new();
    sample.iter().flatten().for_each(|cell| *counts.entry(cell.column).or_default() += 1);
    // For each cell, the share of the other cards that have its column too.
    let shared: usize = counts.values().map(|count| count * (count - 1)).sum();
    let share = shared as f64 / (counts.values().sum::<usize>() * sample.len().saturating_sub(1)).max(1) as f64;
    share * share * share
}

/// Records are of about one size, unlike the sections of a page.
fn evenness(rows: &[Content]) -> f64 {
    let mut sizes: Vec<_> = rows.iter().map(|row| row.texts.max(1)).collect();
    sizes.sort_unstable();
    let median = sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(1);
    let mean = sizes.iter().sum::<usize>() as f64 / sizes.len().max(1) as f64;
    (1.3 * median as f64 / mean).min(1.0)
}

/// The groups of a form are alike too, and are mostly a label with a field.
fn form_weight(rows: &[Content]) -> f64 {
    let groups = rows.iter().filter(|row| row.fields > 0 && row.texts <= 3 * row.fields).count();
    if groups * 2 >= rows.len() { 0.1 } else { 1.0 }
}
