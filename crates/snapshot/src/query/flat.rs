//! A page's text as one string, so that words are found however elements split them.

use std::ops::Range;

use crate::text::is_unreadable;
use crate::{Node, NodeId, Role, Tree};

/// How well a text matches what was asked for, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Caseless,
    /// It is a whole run of text, in an element that has more.
    Run,
    /// It is some whole words of a longer text.
    Words,
    /// It starts with a word and ends inside one.
    Prefix,
    /// It starts inside a word or ends inside a number, as "follow" in "unfollow" and "row 1" in "row 12".
    /// That is good for a search, and too loose to act on.
    Fragment,
}

/// One space for each run of white space, and nothing unreadable.
pub(super) fn collapse(text: &str) -> String {
    let readable: String = text.chars().filter(|c| c.is_whitespace() || !is_unreadable(*c)).collect();
    readable.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Like `collapse`, but also in lower case and with typographic quotes replaced by plain ones.
pub(super) fn fold(text: &str) -> String {
    collapse(text).chars().flat_map(fold_char).collect()
}

fn fold_char(c: char) -> impl Iterator<Item = char> {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        'ς' => 'σ',
        _ => c,
    }
    .to_lowercase()
}

/// Where `needle` occurs in `text`, and how it sits among the words there.
fn occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = (Range<usize>, Fit)> + 'a {
    // Scripts without case, such as Chinese, mostly have no spaces between words either.
    let in_word = |c: char| c.is_lowercase() || c.is_numeric();
    let splits = move |at: usize, test: &dyn Fn(char) -> bool| {
        text[..at].chars().next_back().is_some_and(test) && text[at..].chars().next().is_some_and(test)
    };
    text.match_indices(needle).filter(|_| !needle.is_empty()).map(move |(start, _)| {
        let end = start + needle.len();
        let fit = match () {
            _ if splits(start, &in_word) || splits(end, &char::is_numeric) => Fit::Fragment,
            _ if splits(end, &in_word) => Fit::Prefix,
            _ => Fit::Words,
        };
        (start..end, fit)
    })
}

/// A name or text that is looked for.
pub(super) struct Needle {
    pub exact: String,
    pub folded: String,
}

impl Needle {
    pub(super) fn new(text: &str) -> Self {
        Self { exact: collapse(text), folded: fold(text) }
    }

    /// What is left of a text that a snapshot cut short.
    pub(super) fn before_cut(&self) -> Option<Needle> {
        let start = self.exact.strip_suffix('…').or_else(|| self.exact.strip_suffix("..."))?;
        Some(Needle::new(start)).filter(|needle| !needle.exact.is_empty())
    }

    pub(super) fn fit(&self, text: &str) -> Option<Fit> {
        if text == self.exact {
            return Some(Fit::Exact);
        }
        let folded = fold(text);
        if folded == self.folded {
            return Some(Fit::Caseless);
        }
        occurrences(&folded, &self.folded).map(|(_, fit)| fit).min()
    }
}

/// The folded text of a whole tree, with the range that each node covers.
pub(super) struct Flat<'a> {
    tree: &'a Tree,
    text: String,
    spans: Vec<Range<usize>>,
    /// The nodes that wrote something, with the offset at which they began.
    writers: Vec<(usize, NodeId)>,
}

impl<'a> Flat<'a> {
    pub(super) fn new(tree: &'a Tree, with_hidden: bool) -> Self {
        let mut flat = Flat { tree, text: String::new(), spans: vec![0..0; tree.node_count()], writers: Vec::new() };
        let mut open: Vec<Node<'_>> = Vec::new();
        let mut skipped = None;
        for node in tree.ids().map(|id| tree.node(id)) {
            if skipped.is_some_and(|skipped| tree.contains(skipped, node.id())) {
                continue;
            }
            while let Some(done) = open.pop_if(|outer| !tree.contains(outer.id(), node.id())) {
                flat.close(done);
            }
            if !with_hidden && !node.is_visible() {
                flat.push(if node.text().starts_with(char::is_whitespace) { " " } else { "" });
                skipped = Some(node.id());
                continue;
            }
            flat.push(if separates(node) { " " } else { "" });
            let start = flat.text.len();
            flat.push(own_text(node));
            if !flat.text[start..].trim().is_empty() {
                flat.writers.push((start, node.id()));
            }
            flat.spans[node.id().index()].start = start;
            open.push(node);
            if matches!(node.tag(), "head" | "script" | "style" | "noscript" | "template" | "textarea" | "input") {
                skipped = Some(node.id());
            }
        }
        open.into_iter().rev().for_each(|node| flat.close(node));
        flat
    }

    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.extend(fold_char(c).filter(|_| !is_unreadable(c)));
            } else if !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    fn close(&mut self, node: Node<'_>) {
        self.spans[node.id().index()].end = self.text.len();
        self.push(if separates(node) { " " } else { "" });
    }

    /// The folded text of a node.
    pub(super) fn text_of(&self, id: NodeId) -> &str {
        self.spans.get(id.index()).and_then(|span| self.text.get(span.clone())).unwrap_or("").trim()
    }

    /// The smallest element around each occurrence, with a fit of [`Fit::Run`] at best.
    pub(super) fn holders<'s>(&'s self, needle: &'s Needle) -> impl Iterator<Item = (NodeId, Fit)> + 's {
        occurrences(&self.text, &needle.folded).filter_map(|(found, fit)| {
            let writer = self.writers.partition_point(|(start, _)| *start <= found.start).checked_sub(1)?;
            let writer = self.writers[writer].1;
            let holds = |id: &NodeId| self.tree.node(*id).is_element() && self.spans[id.index()].end >= found.end;
            let holder = std::iter::once(writer).chain(self.tree.ancestors(writer)).find(holds)?;
            // Neighbouring inline elements often have no space between them, yet each is a word of its own.
            let is_run = self.text_of(writer) == needle.folded;
            let stands_apart = fit == Fit::Words || self.tree.node(holder).is_operable();
            Some((holder, if is_run && stands_apart { Fit::Run } else { fit }))
        })
    }
}

/// Whether the node separates words. A hidden element has no layout to judge by, so it separates them unless its tag
/// only styles text.
fn separates(node: Node<'_>) -> bool {
    let styles_a_word = matches!(node.tag(), "" | "b" | "em" | "i" | "mark" | "span" | "strong" | "u");
    node.separates_words() || (!node.is_visible() && !styles_a_word)
}

pub(super) fn own_text(node: Node<'_>) -> &str {
    match node.tag() {
        "input" if node.role() == Role::Button => node.filled("value").unwrap_or(node.name()),
        _ => node.text(),
    }
}
