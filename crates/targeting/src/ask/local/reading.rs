//! A page laid out for questions: its lines, and how closely any two of them belong together.

use std::{
    cell::{OnceCell, RefCell},
    collections::{HashMap, HashSet},
    ops::{Range, RangeInclusive},
    rc::Rc,
};

use tabwire_snapshot::{Node, NodeId, Rect, Role, Tree};

use super::{
    entities::is_given_name,
    labels::covered,
    lexicon,
    lines::{Line, Run, Source, is_icon, lines},
    markup::Markup,
    meanings::Meanings,
    names::Names,
    record_names::name_lines,
    records::{List, Records, Row},
    sections::outline,
    series::series,
    tables::{Place, lines_in, places},
    words::{Splitter, Stem, Word, slice},
};
use crate::{notation::Locale, vectors::WordVectors};

const MAX_LINES: usize = 30_000;
/// How far up the tree anything is looked for.
const REACH: usize = 24;

const TELLING_ATTRIBUTES: [&str; 10] =
    ["class", "id", "name", "itemprop", "rel", "title", "aria-label", "data-testid", "autocomplete", "type"];

pub(super) struct Reading<'a> {
    pub tree: &'a Tree,
    pub splitter: Splitter,
    pub lines: Vec<Line>,
    pub places: Vec<Place>,
    pub records: Records<'a>,
    pub markup: Markup,
    pub meanings: Meanings<'a>,
    /// Each line's heading level, or 0.
    pub levels: Vec<u8>,
    /// The heading that each line stands under.
    pub sections: Vec<Option<usize>>,
    /// The heading that names the page.
    pub headline: Option<usize>,
    /// The first sentence of the running text that has the most sentences in one markup, as an article has.
    pub body: Option<usize>,
    pub title: Vec<Word>,
    pub language: &'a str,
    pub locale: Locale,
    pub truncated: bool,
    /// The page is about sound or video.
    plays_media: bool,
    series: OnceCell<Vec<List>>,
    record_names: OnceCell<HashSet<usize>>,
    proper_names: OnceCell<Names>,
    hints: RefCell<HashMap<NodeId, Rc<[Stem]>>>,
    names: RefCell<HashMap<NodeId, Rc<[Stem]>>>,
}

/// What two lines share.
#[derive(Clone, Copy)]
pub(super) struct Kinship {
    /// How many lines their nearest common ancestor holds.
    pub lines: usize,
    /// Whether the lines are in different records of one list.
    pub rivals: bool,
    /// Whether those records are so small that they may be the labelled parts of a larger one.
    pub is_slight: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn new(tree: &'a Tree, vectors: &'a WordVectors<'a>) -> Self {
        let splitter = Splitter::default();
        let (lines, truncated) = lines(tree, &splitter, MAX_LINES);
        let (levels, sections) = outline(tree, &lines);
        let html = tree.children(tree.root()).map(|id| tree.node(id)).find(|node| node.is_element());
        let language = html.and_then(|html| html.attribute("lang").or(html.attribute("xml:lang"))).unwrap_or_default();
        let placeholders = lines.iter().filter_map(|line| tree.node(line.node).attribute("placeholder"));
        let short = lines.iter().filter(|line| line.source != Source::Prose).map(|line| line.text.as_str());
        let mut places = places(tree, &lines);
        let plays =
            |line: &&Line| line.source != Source::Prose && line.words.iter().any(|it| lexicon::MEDIA.has(it.stem));
        let mut reading = Self {
            locale: Locale::of(language).learn_order(short.chain(placeholders)),
            records: Records::new(tree, &lines, &mut places),
            markup: Markup::new(tree, &lines, &places),
            places,
            meanings: Meanings::new(vectors, &splitter),
            plays_media: lines.iter().any(|line| plays(&line)),
            names: RefCell::default(),
            title: splitter.words(tree.title()),
            headline: None,
            body: None,
            series: OnceCell::new(),
            record_names: OnceCell::new(),
            proper_names: OnceCell::new(),
            hints: RefCell::default(),
            tree,
            splitter,
            lines,
            levels,
            sections,
            language,
            truncated,
        };
        reading.headline = reading.find_headline();
        let sentences =
            |group: &'_ Vec<usize>| group.iter().filter(|at| reading.lines[**at].source == Source::Prose).count();
        reading.body =
            reading.markup.alike.members.iter().max_by_key(|it| sentences(it)).and_then(|it| it.first().copied());
        reading
    }

    /// The top-level heading that repeats most of the title. A site's name is often one too, in its banner.
    fn find_headline(&self) -> Option<usize> {
        let merit = |at: usize| {
            let line = &self.lines[at];
            let shared = line.content().filter(|word| self.title.iter().any(|it| it.stem == word.stem)).count();
            let repeats = shared * 3 >= line.content().count() * 2 && shared > 0;
            let framing = |node: Node<'_>| matches!(node.role(), Role::Banner | Role::Navigation | Role::ContentInfo);
            let is_top = self.levels[at] == 1;
            let merit = if repeats { shared.min(8) } else { 0 } + if is_top { 4 } else { 0 };
            (is_top || merit >= 3).then(|| merit + if self.around(line.node).any(framing) { 0 } else { 3 })
        };
        let headings = (0..self.lines.len()).filter(|at| self.levels[*at] > 0 && self.lines[*at].content().count() > 0);
        let best = headings.clone().filter_map(|at| Some((merit(at)?, at))).rev().max_by_key(|(merit, _)| *merit);
        // A page without an `h1` is named by its first heading, if no other is of so high a level.
        let is_highest = |first: &usize| headings.clone().skip(1).all(|at| self.levels[at] > self.levels[*first]);
        best.map(|(_, at)| at).or_else(|| headings.clone().next().filter(is_highest))
    }

    /// How many lines lie between the headline and a line. What is before it counts as further away.
    pub(super) fn headline_distance(&self, at: usize) -> usize {
        let headline = self.headline.unwrap_or(0);
        at.saturating_sub(headline) + 3 * headline.saturating_sub(at)
    }

    /// The node and its nearer ancestors.
    pub(super) fn around(&self, id: NodeId) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let tree = self.tree;
        std::iter::once(id).chain(tree.ancestors(id).take(REACH)).map(move |id| tree.node(id))
    }

    pub(super) fn lines_in(&self, id: NodeId) -> Range<usize> {
        lines_in(self.tree, &self.lines, id)
    }

    /// The row finder's lists, and then all other series of like things.
    pub(super) fn lists(&self) -> impl Iterator<Item = &List> {
        self.records.lists.iter().chain(self.series.get_or_init(|| series(self)))
    }

    /// Whether a line says what its row or card is.
    pub(super) fn names_record(&self, line: usize) -> bool {
        let of_list = |list: &List| {
            let is_home = |at: &usize| {
                self.records
                    .around(*at)
                    .find(|(_, row)| (2..40).contains(&row.size()))
                    .is_some_and(|(it, _)| std::ptr::eq(it, list))
            };
            name_lines(self, list).into_iter().filter(is_home).collect::<Vec<_>>()
        };
        self.record_names.get_or_init(|| self.records.lists.iter().flat_map(of_list).collect()).contains(&line)
    }

    /// Whether the lines run over several rows of a list that has others besides those that are drawn.
    pub(super) fn has_more_rows(&self, lines: RangeInclusive<usize>) -> bool {
        let mut lists = self.records.shared(*lines.start(), *lines.end());
        lists.any(|(list, first, last)| first.node != last.node && self.records.rest(list).is_some())
    }

    pub(super) fn proper_names(&self) -> &Names {
        self.proper_names.get_or_init(|| Names::new(&self.lines, |word| is_given_name(word, &self.meanings)))
    }

    /// The lines of the smallest element that holds both lines, if it is within reach.
    pub(super) fn shared_lines(&self, a: usize, b: usize) -> Option<Range<usize>> {
        let holder = self.around(self.lines[a].node).find(|it| self.tree.contains(it.id(), self.lines[b].node))?;
        Some(self.lines_in(holder.id()))
    }

    /// The row or card that a line is one of several lines of.
    pub(super) fn record(&self, line: usize) -> Option<&Row> {
        self.records.around(line).map(|(_, row)| row).find(|row| (2..40).contains(&row.size()))
    }

    /// Where the line's first part is drawn.
    pub(super) fn bounds(&self, line: usize) -> Option<Rect> {
        self.tree.node(self.lines[line].node).bounds()
    }

    /// Whether the title or the headline has such a word.
    pub(super) fn is_about(&self, is_it: impl Fn(Stem) -> bool) -> bool {
        let headline = self.headline.into_iter().flat_map(|at| &self.lines[at].words);
        self.title.iter().chain(headline).any(|word| is_it(word.stem))
    }

    pub(super) fn is_alert(&self, line: usize) -> bool {
        self.around(self.lines[line].node).take(5).any(|node| node.role() == Role::Alert)
    }

    /// The same, or the class of a small element around the line says that it is one.
    pub(super) fn looks_like_alert(&self, line: usize) -> bool {
        let mut holders = self.around(self.lines[line].node).take(4).take_while(|it| self.lines_in(it.id()).len() <= 3);
        self.is_alert(line) || holders.any(|it| self.hints(it).iter().any(|stem| lexicon::ALERT_CLASS.has(*stem)))
    }

    /// Whether a run is a short link or button that does something, such as "Edit".
    pub(super) fn is_action(&self, line: &Line, run: &Run) -> bool {
        let words = &line.words[covered(line, &run.span)];
        let is_command = |word: &Word| {
            lexicon::ACTION.has(word.stem)
                && !slice(&line.text, &word.span).ends_with(['s', 'g'])
                && !slice(&line.text, &word.span).ends_with("ed")
        };
        words.len() <= 3
            && words.first().is_some_and(is_command)
            && (run.control.is_some() || self.around(run.node).take(2).any(Node::is_operable))
    }

    /// The nearest line on one side that has words on the screen, or is a form control.
    pub(super) fn neighbour(&self, at: usize, step: isize) -> Option<usize> {
        let is_read = |line: &Line| match line.source {
            Source::Text => !line.words.is_empty() && !matches!(&line.runs[..], [run] if self.is_action(line, run)),
            source => source != Source::Unwritten,
        };
        let nearby = (1..=4).filter_map(|distance| at.checked_add_signed(step * distance));
        nearby.into_iter().find(|other| self.lines.get(*other).is_some_and(is_read))
    }

    /// The lines that may be the title of what starts at a line, each with how likely that is.
    pub(super) fn titles(&self, start: usize) -> impl Iterator<Item = (usize, f32)> {
        let is_text = |at: &usize| self.lines[*at].source == Source::Text && !self.places[*at].is_header;
        let above = (start.saturating_sub(16)..start).rev().filter(is_text).zip([1.0, 0.75, 0.6]);
        // What stands above a heading belongs to something else.
        let section = self.sections[start];
        let above = above.filter(move |(at, _)| section.is_none_or(|heading| *at >= heading));
        let headings = self.headings(start).zip([0.9, 0.55]);
        above.chain(headings.map(move |(at, reach)| (at, if start - at > 16 { reach - 0.3 } else { reach })))
    }

    /// The seconds of a `3:45`, which are minutes and seconds on a page that plays something.
    pub(super) fn running_time(&self, line: usize, span: &Range<usize>) -> Option<f64> {
        let text = &self.lines[line].text;
        let is_clock = slice(text, &(span.end..text.len())).trim_start().starts_with(char::is_alphabetic);
        let (minutes, seconds) = slice(text, span).split_once(':').filter(|_| self.plays_media && !is_clock)?;
        Some(f64::from(minutes.parse::<u16>().ok()?) * 60.0 + f64::from(seconds.parse::<u8>().ok()?))
    }

    pub(super) fn kinship(&self, a: usize, b: usize) -> Kinship {
        let mut kinship = self.kinship_in_tree(a, b);
        for (list, ours, theirs) in self.records.shared(a, b) {
            if ours.node != theirs.node {
                let are_pairs = ours.size().min(theirs.size()) <= 2;
                kinship.rivals |= list.is_table || (!are_pairs && list.rows.len() > 2);
                kinship.is_slight &= are_pairs;
            } else if (list.is_table || ours.parts.len() > 1) && ours.size() <= 40 {
                let lines = kinship.lines.min(if list.is_table { 4 } else { ours.size() });
                return Kinship { lines, rivals: false, is_slight: false };
            }
        }
        kinship
    }

    fn kinship_in_tree(&self, a: usize, b: usize) -> Kinship {
        let (tree, a, b) = (self.tree, self.lines[a].node, self.lines[b].node);
        let branch = |from: NodeId, other: NodeId| {
            self.around(from).map(Node::id).take_while(|id| !tree.contains(*id, other)).last().unwrap_or(from)
        };
        let (ours, theirs) = (branch(a, b), branch(b, a));
        match tree.parent(ours).filter(|parent| tree.parent(theirs) == Some(*parent)) {
            Some(parent) => Kinship {
                lines: self.lines_in(parent).len(),
                rivals: self.are_alike(ours, theirs),
                is_slight: self.lines_in(ours).len() <= 2,
            },
            None => Kinship { lines: usize::MAX, rivals: false, is_slight: false },
        }
    }

    /// Whether two siblings are records of one shape. A label and its value can look alike too, but have a line each.
    fn are_alike(&self, a: NodeId, b: NodeId) -> bool {
        let tree = self.tree;
        let (first, second) = (tree.node(a), tree.node(b));
        let parts = |id: NodeId| tree.children(id).map(|id| tree.node(id)).filter(|node| node.is_element());
        let class = |node: Node<'a>| node.attribute("class").and_then(|class| class.split_whitespace().next());
        if a == b || first.tag() != second.tag() || first.role().is_cell() || matches!(first.tag(), "td" | "dd" | "p") {
            return false;
        }
        let several = self.lines_in(a).len() > 1 && self.lines_in(b).len() > 1;
        match first.tag() {
            "tr" => parts(a).count() > 1 && parts(a).count() == parts(b).count(),
            "li" | "article" => several,
            _ => {
                let outline = |id| {
                    parts(id).take(3).map(|part| (part.tag(), class(part), parts(part.id()).next().map(Node::tag)))
                };
                several && class(first) == class(second) && outline(a).eq(outline(b))
            }
        }
    }

    /// The words in an element's attributes, such as its class and id, that hint at what it holds.
    pub(super) fn hints(&self, node: Node<'_>) -> Rc<[Stem]> {
        let work_out = || {
            let values = TELLING_ATTRIBUTES.iter().filter_map(|name| node.attribute(name)).filter(|it| it.len() < 300);
            values.flat_map(|value| self.splitter.identifier(value)).collect()
        };
        self.hints.borrow_mut().entry(node.id()).or_insert_with(work_out).clone()
    }

    /// The words of an element's accessible name.
    pub(super) fn name_of(&self, node: Node<'_>) -> Rc<[Stem]> {
        let work_out =
            || self.splitter.identifier(Some(node.name()).filter(|it| it.len() < 300).unwrap_or_default()).into();
        self.names.borrow_mut().entry(node.id()).or_insert_with(work_out).clone()
    }

    /// The markup's words for one place in a line: of the elements that hold little else, and of an icon before it.
    pub(super) fn hints_at(&self, line: usize, byte: usize) -> Vec<Stem> {
        let (tree, node) = (self.tree, self.lines[line].node_at(byte));
        let holders = self.around(node).take(5).take_while(|holder| self.lines_in(holder.id()).len() <= 1);
        let mut hints: Vec<Stem> = holders.flat_map(|holder| self.hints(holder).to_vec()).collect();
        // A button that shows only a count says in its name what it counts.
        let control = self.lines[line].control().filter(|_| self.lines[line].words.len() == 1);
        hints.extend(control.map(|id| self.name_of(tree.node(id)).to_vec()).unwrap_or_default());
        if self.lines[line].source == Source::Toggle {
            let group = self.around(node).take(6).find(|it| matches!(it.role(), Role::Group | Role::RadioGroup));
            hints.extend(group.map(|group| self.splitter.identifier(group.name())).unwrap_or_default());
        }
        for holder in self.around(node).take(2).map(Node::id) {
            let siblings = tree.parent(holder).into_iter().flat_map(|parent| tree.children(parent).take(6));
            let before = siblings.map(|id| tree.node(id)).filter(|it| it.id() < holder && it.is_element()).last();
            if let Some(icon) = before.filter(|it| is_icon(tree, *it)) {
                hints.extend(self.splitter.identifier(&tree.visible_text(icon.id(), 40)));
            } else if let Some(icon) = before.filter(|it| matches!(it.tag(), "i" | "svg" | "img") && !it.is_block()) {
                hints.extend(self.hints(icon).iter().copied().chain(self.splitter.identifier(icon.name())));
            }
        }
        hints
    }
}
