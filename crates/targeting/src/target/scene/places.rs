//! The parts of a page that a description can name: sections, columns, landmarks and what authors called them.

use std::{collections::HashMap, ops::Range};

use tabwire_snapshot::{Node, NodeId, Role, Tree};

use super::{Scene, one_line};

const MAX_TITLE_CHARS: usize = 80;
const MAX_MARKUP_CHARS: usize = 120;
const MAX_COLUMNS: usize = 64;
/// The level given to a title that is not a heading element. It ranks below every real heading.
const LOWEST_LEVEL: u8 = 7;

/// A range of nodes with a name.
pub(crate) struct Place {
    pub range: Range<usize>,
    pub kind: PlaceKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlaceKind {
    /// What a heading governs, or an element with an accessible name.
    Titled,
    /// A cell, named after its column's header.
    Column,
    /// A table, named after all its headers.
    Table,
    /// A landmark or widget, named after its role.
    Landmark,
    /// An element's id and classes.
    Markup,
}

pub(super) fn find(tree: &Tree, scene: &Scene) -> Vec<Place> {
    let mut places = Vec::new();
    let mut headers = HashMap::new();
    let mut titles = Vec::new();
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && node.is_visible()) {
        let range = scene.span(node.id().index());
        if let Some(level) = title_level(node, scene) {
            titles.push((range.clone(), level));
        }
        let holds_none = scene.controls_in(range.start + 1..range.end) == 0;
        if holds_none && !node.role().is_cell() || matches!(node.tag(), "html" | "body") {
            continue;
        }
        let mut add = |kind, text: String| {
            if !text.is_empty() {
                places.push(Place { range: range.clone(), kind, text });
            }
        };
        if node.role().is_cell() && !holds_none {
            add(PlaceKind::Column, column_header(tree, scene, node, &mut headers).unwrap_or_default());
        } else if is_table(node) {
            let row = headers.entry(node.id()).or_insert_with(|| header_row(tree, scene, node.id()));
            add(PlaceKind::Table, one_line(&row.join(" "), MAX_MARKUP_CHARS));
        }
        if holds_none {
            continue;
        }
        if node.role() != Role::Heading && !node.role().is_control() {
            add(PlaceKind::Titled, one_line(node.name(), MAX_TITLE_CHARS));
        }
        let word = if tree.modal() == Some(node.id()) { "dialog" } else { landmark_word(node) };
        add(PlaceKind::Landmark, word.to_owned());
        let markup = ["id", "data-testid", "name", "class"].into_iter().filter_map(|name| node.attribute(name));
        add(PlaceKind::Markup, one_line(&markup.collect::<Vec<_>>().join(" "), MAX_MARKUP_CHARS));
    }
    let is_footer = |it: &&Place| it.kind == PlaceKind::Landmark && it.text == "footer";
    let footer = places.iter().rfind(is_footer).map_or(usize::MAX, |it| it.range.start);
    places.extend(sections(scene, &titles, footer));
    places.sort_by_key(|place| (place.range.start, std::cmp::Reverse(place.range.end)));
    places
}

fn is_table(node: Node<'_>) -> bool {
    matches!(node.role(), Role::Table | Role::Grid | Role::TreeGrid)
}

fn landmark_word(node: Node<'_>) -> &'static str {
    match node.role() {
        Role::Banner => "header",
        Role::ContentInfo => "footer",
        Role::Complementary => "sidebar",
        Role::Navigation | Role::Menubar => "navigation",
        Role::Dialog | Role::AlertDialog => "dialog",
        Role::Table | Role::Grid | Role::TreeGrid => "table",
        Role::TabList => "tabs",
        Role::Main => "main content",
        Role::Iframe => "frame",
        role @ (Role::Search | Role::Toolbar | Role::Menu | Role::Article | Role::List | Role::Row | Role::Alert) => {
            role.as_str()
        }
        _ if node.tag() == "form" => "form",
        _ if node.tag() == "aside" => "sidebar",
        _ => "",
    }
}

/// A heading's level. Short text that is styled as a title counts too.
fn title_level(node: Node<'_>, scene: &Scene) -> Option<u8> {
    if node.role() == Role::Heading {
        return Some(node.states().level.unwrap_or(2));
    }
    let is_title_class = |class: &str| ["title", "heading", "-header", "_header"].iter().any(|it| class.ends_with(it));
    let is_styled = node.attribute("class").is_some_and(|classes| classes.split_ascii_whitespace().any(is_title_class));
    let is_title = is_styled && node.is_block() || matches!(node.tag(), "legend" | "caption" | "dt" | "summary");
    (is_title && scene.passages_in(scene.span(node.id().index())).len() == 1).then_some(LOWEST_LEVEL)
}

/// The section under each title. It ends at the next title of the same level, at the end of the element that the title
/// opens, or at the footer.
fn sections(scene: &Scene, titles: &[(Range<usize>, u8)], footer: usize) -> Vec<Place> {
    let mut next_at_level = [usize::MAX; LOWEST_LEVEL as usize + 1];
    let mut places = Vec::new();
    for (title, level) in titles.iter().rev() {
        let level = usize::from(*level).min(LOWEST_LEVEL.into());
        let next = next_at_level.iter().take(level + 1).copied().min().unwrap_or(usize::MAX);
        let next = if title.start < footer { next.min(footer) } else { next };
        let mut range = title.clone();
        for outer in scene.lineage(title.start).skip(1).map(|at| scene.span(at)) {
            let opens = scene.passages_in(outer.start..title.start).is_empty();
            let is_bare =
                scene.controls_in(title.end..range.end) == 0 && scene.passages_in(title.end..range.end).len() < 2;
            if !opens && !is_bare {
                break;
            }
            range = if opens { outer.start } else { range.start }..outer.end.min(next.max(title.end));
            if !opens || outer.end > next {
                break;
            }
        }
        next_at_level.get_mut(level).into_iter().for_each(|slot| *slot = range.start);
        let text = scene.text_in(title.clone(), MAX_TITLE_CHARS);
        places.extend((!text.is_empty()).then_some(Place { range, kind: PlaceKind::Titled, text }));
    }
    places
}

/// The cells of a row, each as often as the columns that it spans.
fn columns(tree: &Tree, row: NodeId) -> impl Iterator<Item = Node<'_>> {
    let cells = tree.children(row).map(|id| tree.node(id)).filter(|node| node.role().is_cell() && node.is_visible());
    let width = |cell: Node<'_>| cell.attribute("colspan").and_then(|it| it.trim().parse().ok()).unwrap_or(1).max(1);
    cells.flat_map(move |cell| std::iter::repeat_n(cell, width(cell))).take(MAX_COLUMNS)
}

fn header_row(tree: &Tree, scene: &Scene, table: NodeId) -> Vec<String> {
    let Some(row) = tree.descendants(table).take(200).find(|id| tree.node(*id).role() == Role::Row) else {
        return Vec::new();
    };
    let in_head = tree.parent(row).is_some_and(|group| tree.node(group).tag() == "thead");
    let text = |cell: Node<'_>| {
        let is_header = in_head || cell.role() == Role::ColumnHeader;
        if is_header { scene.text_in(scene.span(cell.id().index()), MAX_TITLE_CHARS) } else { String::new() }
    };
    columns(tree, row).map(text).collect()
}

fn column_header(
    tree: &Tree,
    scene: &Scene,
    cell: Node<'_>,
    headers: &mut HashMap<NodeId, Vec<String>>,
) -> Option<String> {
    let row = tree.parent(cell.id()).filter(|_| cell.role() != Role::ColumnHeader)?;
    let table = tree.ancestors(row).take(4).find(|id| is_table(tree.node(*id)))?;
    let column = columns(tree, row).position(|other| other.id() == cell.id())?;
    headers.entry(table).or_insert_with(|| header_row(tree, scene, table)).get(column).cloned()
}
