//! A candidate in one line, for a model or a person to read.

use std::fmt::Write;

use tabwire_snapshot::{Node, Role, Tree};

use super::{
    Scene,
    facts::Facts,
    join,
    kin::Tie,
    one_line,
    places::{Place, PlaceKind},
};

const MAX_ROW_CHARS: usize = 100;
const MAX_NEIGHBOUR_CHARS: usize = 40;
/// A scope with more controls than this is a region, not a row.
const MAX_ROW_CONTROLS: usize = 12;

/// Writes the labels of controls that are given in document order.
pub(crate) struct Labeller<'a> {
    tree: &'a Tree,
    scene: &'a Scene,
    upcoming: &'a [Place],
    /// The places around the last control, outermost first.
    open: Vec<&'a Place>,
}

impl<'a> Labeller<'a> {
    pub(crate) fn new(tree: &'a Tree, scene: &'a Scene) -> Self {
        Self { tree, scene, upcoming: &scene.places, open: Vec::new() }
    }

    pub(crate) fn label(&mut self, node: Node<'_>, facts: &Facts) -> String {
        let (started, upcoming) =
            self.upcoming.split_at(self.upcoming.partition_point(|it| it.range.start <= facts.at));
        self.upcoming = upcoming;
        self.open.extend(started.iter().filter(|it| !matches!(it.kind, PlaceKind::Markup | PlaceKind::Table)));
        self.open.retain(|place| place.range.end > facts.at);

        let mut label = node.role().to_string();
        let mut add = |key: &str, text: &str| {
            if !text.is_empty() {
                let _ = write!(label, "{key} \"{}\"", text.replace('"', "'"));
            }
        };
        add("", &facts.caption);
        if !facts.caption.chars().any(char::is_alphabetic) {
            add(" icon", &facts.icon);
            add(" title", facts.aliases.first().map_or("", String::as_str));
            let span = self.scene.span(facts.at);
            let text = |it: Option<&super::Passage>| it.map(|it| one_line(&it.text, MAX_NEIGHBOUR_CHARS));
            add(" after", &text(self.scene.passages_in(0..span.start).last()).unwrap_or_default());
            add(" before", &text(self.scene.passages_in(span.end..usize::MAX).first()).unwrap_or_default());
        }
        let row = self.row(node, facts);
        add(" row", &row);
        let inward = |kind| self.open.iter().rev().filter(move |it| it.kind == kind).map(|it| it.text.as_str());
        add(" column", inward(PlaceKind::Column).next().unwrap_or_default());
        let mut titles: Vec<_> = inward(PlaceKind::Titled).filter(|it| *it != facts.caption).take(6).collect();
        titles.dedup();
        titles.into_iter().filter(|it| !row.contains(it)).take(2).for_each(|title| add(" in", title));
        let is_region = |word: &&str| matches!(*word, "header" | "footer" | "sidebar" | "navigation" | "dialog");
        if let Some(region) = inward(PlaceKind::Landmark).find(is_region) {
            let _ = write!(label, " in {region}");
        }
        if facts.disabled {
            label.push_str(" disabled");
        }
        label
    }

    /// The text that tells the control from its look-alikes, else that of its table row.
    fn row(&self, node: Node<'_>, facts: &Facts) -> String {
        let (scene, own) = (self.scene, self.scene.span(facts.at));
        let text = |range| {
            let others = scene.passages_in(range).iter().filter(|passage| !own.contains(&passage.at));
            join(others, MAX_ROW_CHARS)
        };
        let twins = &facts.twins;
        if twins.size > 1 && scene.controls_in(twins.scope.clone()) <= MAX_ROW_CONTROLS && !facts.in_prose {
            // A record may start in the row above, which then lies outside every look-alike's scope.
            let above = scene.passages_in(0..twins.scope.start).last().filter(|it| twins.tie(it.at) == Tie::Leading);
            let sibling =
                above.and_then(|it| scene.lineage(it.at).find(|at| scene.shape(*at).parent == Some(twins.list)));
            let longest = |range| scene.passages_in(range).iter().map(|it| it.text.len()).max();
            let is_short = |at: &usize| {
                let above = *at..twins.scope.start;
                twins.size > 2
                    && scene.passages_in(above.clone()).len() <= 6
                    && longest(above) > longest(twins.scope.clone())
            };
            return text(sibling.filter(is_short).unwrap_or(twins.scope.start)..twins.scope.end);
        }
        let row = self.tree.ancestors(node.id()).take(6).find(|id| self.tree.node(*id).role() == Role::Row);
        row.map(|row| text(scene.span(row.index()))).unwrap_or_default()
    }
}
