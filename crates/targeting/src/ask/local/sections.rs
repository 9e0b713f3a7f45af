//! Which heading each line stands under.

use tabwire_snapshot::{NodeId, Role, Tree};

use super::{
    lines::{Line, Source},
    reading::Reading,
};

/// Each line's heading level or 0, and the heading that it stands under.
pub(super) fn outline(tree: &Tree, lines: &[Line]) -> (Vec<u8>, Vec<Option<usize>>) {
    let (mut levels, mut sections) = (Vec::new(), Vec::new());
    let mut open: Vec<(usize, u8, NodeId)> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        // The "#" that links to a heading is often drawn apart from it, and names nothing.
        let is_worded = line.source != Source::Unwritten && !line.words.is_empty();
        let mut around = tree.ancestors(line.node).take(5).map(|id| tree.node(id));
        let heading = around.find(|it| is_worded && it.role() == Role::Heading);
        let level = heading.map_or(0, |it| it.states().level.unwrap_or(2));
        // A badge or a subtitle in a heading starts no section of its own.
        let opens = heading.map(|it| it.id()).filter(|id| open.last().is_none_or(|(.., last)| last != id));
        while open.pop_if(|(_, outer, _)| opens.is_some() && *outer >= level).is_some() {}
        levels.push(level);
        sections.push(open.last().map(|(heading, ..)| *heading));
        open.extend(opens.map(|id| (at, level, id)));
    }
    (levels, sections)
}

impl Reading<'_> {
    /// The headings over a line, from the nearest outwards.
    pub(super) fn headings(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.sections[line], |heading| self.sections[*heading])
    }

    /// Whether two lines are under two headings of one kind, as those of two methods in a reference are.
    pub(super) fn are_in_rival_sections(&self, a: usize, b: usize) -> bool {
        let over = |line: usize| (self.levels[line] > 0).then_some(line).into_iter().chain(self.headings(line));
        let are_rivals = |ours: usize, theirs: usize| {
            // A card may have its label above a value that is set as a heading.
            let holds_both = || self.shared_lines(a, b).is_none_or(|it| it.contains(&ours) && it.contains(&theirs));
            ours != theirs
                && self.sections[ours] == self.sections[theirs]
                && self.markup.alike.of(ours).binary_search(&theirs).is_ok()
                && holds_both()
        };
        over(a).any(|ours| over(b).any(|theirs| are_rivals(ours, theirs)))
    }
}
