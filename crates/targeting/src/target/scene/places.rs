//! The parts of a page that a description can name: sections, columns, landmarks and what authors called them.

use std::{collections::HashSet, ops::Range};

use tabwire_rows::Sketch;

use tabwire_snapshot::{Node, NodeId, Role, Tree};

use super::{Passage, Scene, menus, one_line};

const MAX_TITLE_CHARS: usize = 80;
const MAX_CAPTION_CHARS: usize = 48;
const MAX_MARKUP_CHARS: usize = 120;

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
    /// A list or some of its rows, named after the text before them.
    Caption,
    /// A cell, named after its column's header.
    Column,
    /// A table, named after all its headers.
    Table,
    /// A landmark or widget, named after its role.
    Landmark,
    /// A form, named after the button that ends it.
    Form,
    /// An element's id and classes, or what people call an element that looks as it does.
    Markup,
}

pub(super) fn find(tree: &Tree, scene: &Scene, sketches: &[Sketch]) -> Vec<Place> {
    let mut places: Vec<Place> = sketches.iter().flat_map(|table| columns(scene, table)).collect();
    let mut titles = Vec::new();
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && node.is_visible()) {
        let range = scene.span(node.id().index());
        if let Some(level) = title_level(node, scene) {
            titles.push((range.clone(), level));
        }
        let holds_none = scene.controls_in(range.start + 1..range.end) == 0;
        if holds_none || matches!(node.tag(), "html" | "body") {
            continue;
        }
        let mut add = |kind, text: String| {
            if !text.is_empty() {
                places.push(Place { range: range.clone(), kind, text });
            }
        };
        if node.role() != Role::Heading && !node.role().is_control() {
            add(PlaceKind::Titled, one_line(node.name(), MAX_TITLE_CHARS));
        }
        let word = if tree.modal() == Some(node.id()) { "dialog" } else { landmark_word(node) };
        add(PlaceKind::Landmark, word.to_owned());
        add(PlaceKind::Markup, menus::usual_name(scene, node).unwrap_or_default().to_owned());
        if node.tag() == "form" {
            let last = std::iter::successors(scene.control_before(range.end), |id| scene.control_before(id.index()));
            let buttons = last.take(3).filter(|id| range.contains(&id.index())).map(|id| tree.node(id));
            let sends = |it: &Node<'_>| it.role() == Role::Button && it.attribute("type") != Some("reset");
            buttons.filter(sends).for_each(|it| add(PlaceKind::Form, one_line(it.name(), MAX_CAPTION_CHARS)));
        }
        let markup = ["id", "data-testid", "name", "class"].into_iter().filter_map(|name| node.attribute(name));
        add(PlaceKind::Markup, one_line(&markup.collect::<Vec<_>>().join(" "), MAX_MARKUP_CHARS));
    }
    let is_footer = |it: &&Place| it.kind == PlaceKind::Landmark && it.text == "footer";
    let footer = places.iter().rfind(is_footer).map_or(usize::MAX, |it| it.range.start);
    places.extend(sections(scene, &titles, footer));
    let titled: HashSet<usize> =
        titles.iter().flat_map(|(range, _)| scene.passages_in(range.clone())).map(|it| it.at).collect();
    places.extend(sketches.iter().flat_map(|list| captions(scene, list, &titled)));
    places.sort_by_key(|place| (place.range.start, std::cmp::Reverse(place.range.end)));
    places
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

/// The short texts that say what a list is without being marked as titles: the one just before it, and any row that
/// only heads the rows after it.
fn captions(scene: &Scene, list: &Sketch, titled: &HashSet<usize>) -> Vec<Place> {
    let span = |row: &[NodeId]| Some(row.first()?.index()..scene.span(row.last()?.index()).end);
    let rows: Vec<Range<usize>> = list.rows.iter().filter_map(|row| span(row)).collect();
    let (start, end) =
        (rows.iter().map(|it| it.start).min().unwrap_or(0), rows.iter().map(|it| it.end).max().unwrap_or(0));
    if rows.len() < 2 || scene.controls_in(start..end) < 2 {
        return Vec::new();
    }
    let is_caption = |it: &&Passage| it.text.len() <= MAX_CAPTION_CHARS && !titled.contains(&it.at);
    let caption = |passage: &Passage, range| Place { range, kind: PlaceKind::Caption, text: passage.text.clone() };
    // The last text of the list before is none, and nor is one that is far off.
    let is_near = |it: &&Passage| {
        scene.controls_around(it.at, start) <= scene.controls_in(start..end) + 3
            || scene.lists.around(it.at).all(|(_, other)| other.range.contains(&start))
                && scene.controls_in(it.at..start) == 0
    };
    let before = scene.passages_in(0..start).last().filter(is_caption).filter(is_near);
    let mut places: Vec<Place> = before.map(|it| caption(it, start..end)).into_iter().collect();
    let mut until = end;
    // A heading may have a button that folds its rows away, if those have more to say than it has.
    let is_rich = |row: &&Range<usize>| scene.passages_in((*row).clone()).len() > 1;
    let most_controls = usize::from(rows.iter().filter(is_rich).count() * 2 > rows.len());
    for row in rows.iter().rev().filter(|row| scene.controls_in((*row).clone()) <= most_controls) {
        if let [only @ Passage { control: None, .. }] = scene.passages_in(row.clone()) {
            places.extend(Some(only).filter(is_caption).map(|it| caption(it, row.end..until.max(row.end))));
            until = row.start;
        }
    }
    places
}

/// A table's cells, each named after its header, and the table, named after all of those.
fn columns(scene: &Scene, table: &Sketch) -> Vec<Place> {
    let cell = |(cell, header): &(NodeId, String)| Place {
        range: scene.span(cell.index()),
        kind: PlaceKind::Column,
        text: header.clone(),
    };
    let mut seen = HashSet::new();
    let headers: Vec<&str> = table.headers.iter().map(|(_, it)| it.as_str()).filter(|it| seen.insert(*it)).collect();
    let text = one_line(&headers.join(" "), MAX_MARKUP_CHARS);
    let whole = (!text.is_empty()).then(|| Place { range: scene.span(table.id.index()), kind: PlaceKind::Table, text });
    table.headers.iter().map(cell).chain(whole).collect()
}
