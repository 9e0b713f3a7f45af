//! Splits a card into cells. A cell's column is its path in the card, so a card that lacks a part shifts no other.

use std::collections::HashMap;

use tabwire_snapshot::{Node, Role, control::words};

use crate::cards::Pattern;
use crate::cell::{Cell, link_in, text_of};
use crate::census::{Census, hash_of, is_among, is_called, lasting_class};

/// An element with text of its own is one cell up to this length, whatever it holds.
const MAX_SENTENCE_CHARS: usize = 200;
/// Whatever lies deeper in a card, or after so many cells, is one cell.
const MAX_DEPTH: usize = 24;
const MAX_CELLS: usize = 60;
/// Words of classes that say how a part looks, and not what it is.
const LOOKS: &str = "align auto between block body bold border bottom box btn center clearfix col column container content \
    black blue green gray grey orange red yellow css dark end fixed flex float font full grid inline inner item items justify leading left light main medium middle muted \
    primary pull relative right rounded row secondary semibold small start text top trailing truncate white wrap wrapper";
const PROSE_WORDS: &str = "comment content description markdown message prose summary";
const TAG_WORDS: &str = "badge chip label labels pill tag tags topic";

/// A part of a card, and what it has from the parts around it.
#[derive(Clone)]
struct Part<'a> {
    node: Node<'a>,
    path: u64,
    depth: usize,
    name: Option<String>,
    link: Option<&'a str>,
}

pub(crate) fn cells_of<'a>(census: &Census<'a>, card: &[Node<'a>], pattern: &Pattern) -> Vec<Cell> {
    let top = |(at, node): (usize, &Node<'a>)| Part {
        node: *node,
        path: at.min(MAX_CELLS) as u64,
        depth: 0,
        name: None,
        link: None,
    };
    let mut open: Vec<_> = card.iter().enumerate().map(top).rev().collect();
    let (mut cells, mut places) = (Vec::<Cell>::new(), HashMap::<u64, usize>::new());
    while let Some(mut part) = open.pop() {
        let node = part.node;
        part.link = node.href().and(link_in(node)).or(part.link);
        let is_whole = part.depth >= MAX_DEPTH || cells.len() + open.len() >= MAX_CELLS;
        let has_own_text = node
            .children()
            .any(|child| child.is_text() && child.is_visible() && child.text().contains(char::is_alphanumeric));
        let is_sentence =
            has_own_text && (census.content(node).chars <= MAX_SENTENCE_CHARS || !node.children().any(Node::is_block));
        let is_leaf = is_whole || is_atom(census, node);
        let stands_apart =
            |inner: Node<'_>| !is_leaf && (!is_sentence || is_control(inner) || inner.role() == Role::List);
        if !is_leaf {
            let inner = inner_parts(census, &part);
            open.extend(
                inner.into_iter().filter(|inner| stands_apart(inner.node) && !pattern.is_nested_row(inner.node)).rev(),
            );
        }
        if !is_leaf && !has_own_text {
            continue;
        }
        let text = text_of(node, |inner| {
            pattern.is_nested_row(inner)
                || (inner.parent().is_some_and(|it| it.id() == node.id()) && stands_apart(inner))
        });
        let link = part.link.or_else(|| link_in(node).filter(|_| is_leaf || is_sentence)).map(str::to_owned);
        match places.get(&part.path).and_then(|at| cells.get_mut(*at)) {
            Some(cell) => cell.text.extend([", ", &text].into_iter().filter(|_| !text.is_empty())),
            None if text.is_empty() => {}
            None => {
                places.insert(part.path, cells.len());
                cells.push(Cell { column: part.path, name: name_of(&part), text, link });
            }
        }
    }
    cells
}

fn is_control(node: Node<'_>) -> bool {
    node.role() == Role::Button || node.role().is_field() || node.role().is_checkable()
}

/// Whether the element is one value, whatever markup it has inside.
fn is_atom<'a>(census: &Census<'a>, node: Node<'a>) -> bool {
    let content = census.content(node);
    let is_one_line = content.texts <= 1 || !node.descendants().take(40).any(Node::is_block);
    match node.role() {
        Role::Img | Role::Time | Role::Heading => true,
        Role::Link | Role::Button | Role::Option => is_one_line && content.marks + content.fields <= 1,
        role if role.is_field() || (role.is_checkable() && is_one_line) => true,
        // A text has any number of paragraphs.
        _ => {
            let is_prose = |part: Node<'_>| {
                matches!(part.tag(), "p" | "blockquote" | "pre" | "ul" | "ol") && part.filled("class").is_none()
            };
            census.parts(node).any(|part| part.tag() == "p")
                && census.parts(node).all(is_prose)
                && is_called(node, PROSE_WORDS)
        }
    }
}

fn inner_parts<'a>(census: &Census<'a>, outer: &Part<'a>) -> Vec<Part<'a>> {
    let mut seen: HashMap<u64, usize> = HashMap::new();
    let mut parts = Vec::new();
    for node in outer.node.children().filter(|child| !child.is_text()) {
        let kind = hash_of((node.tag(), lasting_class(node)));
        // An empty element is counted too, so that those after it keep their columns.
        let place = *seen.entry(kind).and_modify(|count| *count += 1).or_default();
        let is_tag = || is_called(node, TAG_WORDS) || is_called(outer.node, TAG_WORDS);
        let is_one_of_many = node.role() == Role::ListItem || is_tag();
        if !census.content(node).is_empty() {
            let path = hash_of((outer.path, kind, if is_one_of_many { 0 } else { place.min(MAX_CELLS) }));
            let name = authored_name(node).or_else(|| outer.name.clone());
            parts.push(Part { node, path, depth: outer.depth + 1, name, link: outer.link });
        }
    }
    parts
}

/// What the page's author calls the part.
fn authored_name(node: Node<'_>) -> Option<String> {
    let stated = ["itemprop", "data-label", "data-field"].into_iter().find_map(|name| node.filled(name));
    let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace();
    // Generated names are short, or cannot be pronounced.
    let is_styling = |word: &String| {
        word.len() < 3 || word.split(['a', 'e', 'i', 'o', 'u']).any(|run| run.len() > 3 || run.len() == word.len())
    };
    let telling = |class: &str| {
        let mut words = words(class);
        // A list of labels is named after the labels.
        words.pop_if(|last| is_among("list group wrapper container", last));
        let is_utility =
            words.iter().any(is_styling) || words.first().is_some_and(|it| is_among("text font align justify", it));
        words
            .last()
            .filter(|last| {
                !is_utility
                    && !class.contains(|sign: char| sign.is_numeric() || ":[".contains(sign))
                    && !is_among(LOOKS, last)
            })
            .cloned()
    };
    stated.map(str::to_owned).or_else(|| classes.take(4).find_map(telling))
}

fn name_of(part: &Part<'_>) -> String {
    let by_role = match part.node.role() {
        Role::Heading => Some("title"),
        Role::Img => Some("image"),
        role @ (Role::Button | Role::Checkbox | Role::Time | Role::Term | Role::Definition) => Some(role.as_str()),
        _ => None,
    };
    let plain = if part.link.is_some() { "link" } else { "text" };
    by_role.map(str::to_owned).or_else(|| part.name.clone()).unwrap_or_else(|| plain.to_owned())
}
