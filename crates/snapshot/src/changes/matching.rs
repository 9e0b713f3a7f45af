//! Pairs the lines of two outlines.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use crate::outline::Line;
use crate::{NodeKey, Outline, Role};

/// What became of a line of the later outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Same,
    Moved,
    /// It replaces this line of the earlier outline.
    Changed(usize),
    Added,
}

pub(super) struct Matching {
    pub fates: Vec<Fate>,
    /// The earlier outline's lines that have no counterpart.
    pub removed: Vec<usize>,
}

struct Pairs {
    /// For each later line, its earlier one.
    earlier: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, later: usize, earlier: usize) {
        self.earlier[later] = Some(earlier);
        self.taken[earlier] = true;
    }

    /// Pairs unpaired lines that agree on `identity`, in order.
    fn join_by<'a, K: std::hash::Hash + Eq>(
        &mut self,
        before: &'a [Line],
        after: &'a [Line],
        identity: impl Fn(&'a Line) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, line) in before.iter().enumerate().filter(|(index, _)| !self.taken[*index]) {
            if let Some(identity) = identity(line) {
                waiting.entry(identity).or_default().push_back(index);
            }
        }
        for (index, line) in after.iter().enumerate() {
            if self.earlier[index].is_none()
                && let Some(earlier) = identity(line).and_then(|identity| waiting.get_mut(&identity)?.pop_front())
            {
                self.join(index, earlier);
            }
        }
    }
}

pub(super) fn pair(before: &Outline, after: &Outline) -> Matching {
    let (before, after) = (before.lines(), after.lines());
    let mut pairs = Pairs { earlier: vec![None; after.len()], taken: vec![false; before.len()] };
    // Most of a page is as it was, and pairing that needs no hashing.
    let is_same = |(old, new): &(&Line, &Line)| old.key == new.key && old.text == new.text;
    let head = before.iter().zip(after).take_while(is_same).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(is_same).count();
    (0..head).for_each(|index| pairs.join(index, index));
    (1..=tail).for_each(|back| pairs.join(after.len() - back, before.len() - back));

    pairs.join_by(before, after, |line| Some((line.key, line.without_focus())));
    pairs.join_by(before, after, |line| line.reference);
    // Content that was drawn again with new nodes is the same content, unless it needs a new ref.
    pairs.join_by(before, after, |line| -> Option<Cow<'_, str>> {
        line.reference.is_none().then(|| line.without_focus())
    });
    pairs.join_by(before, after, |line| -> Option<NodeKey> { line.reference.is_none().then_some(line.key) });
    join_replaced_text(&mut pairs, before, after);

    let in_order = longest_ascending(&pairs.earlier[head..after.len() - tail]);
    let middle = head..after.len() - tail;
    let fate = |(index, line): (usize, &Line)| match pairs.earlier[index] {
        _ if !middle.contains(&index) => Fate::Same,
        None => Fate::Added,
        Some(old) if before[old].text != line.text && without_near(&before[old]) != without_near(line) => {
            Fate::Changed(old)
        }
        Some(_) if in_order[index - head] => Fate::Same,
        Some(_) => Fate::Moved,
    };
    let fates = after.iter().enumerate().map(fate).collect();
    Matching { fates, removed: (0..before.len()).filter(|index| !pairs.taken[*index]).collect() }
}

/// The line without its `near` hint, so that a change in nearby text does not count as a change of the control.
fn without_near(line: &Line) -> Cow<'_, str> {
    let text = line.without_focus();
    let Some((head, rest)) = text.split_once(" near=\"").filter(|(head, _)| line.details.contains(&head.len())) else {
        return text;
    };
    let mut is_escaped = false;
    let closes = |letter: char| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        letter == '"' && !was_escaped
    };
    format!("{head}{}", rest.split_once(closes).map_or("", |(_, tail)| tail)).into()
}

/// Pairs a lone text or heading with the one that stood in its place, so that a counter shows as changed, not replaced.
fn join_replaced_text(pairs: &mut Pairs, before: &[Line], after: &[Line]) {
    for (index, line) in after.iter().enumerate() {
        let place = index.checked_sub(1).map_or(Some(0), |previous| pairs.earlier[previous].map(|old| old + 1));
        let Some(place) = place.filter(|_| pairs.earlier[index].is_none()) else { continue };
        let alike = before.get(place).is_some_and(|old| old.role == line.role && old.depth == line.depth);
        let is_lone =
            pairs.earlier.get(index + 1).is_none_or(Option::is_some) && pairs.taken.get(place + 1) != Some(&false);
        if alike && is_lone && !pairs.taken[place] && matches!(line.role, Role::Text | Role::Heading) && !line.operable
        {
            pairs.join(index, place);
        }
    }
}

/// Marks a longest run of pairs that are in the same order on both sides. The others moved.
fn longest_ascending(earlier: &[Option<usize>]) -> Vec<bool> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; earlier.len()];
    for (index, place) in earlier.iter().enumerate().filter(|(_, place)| place.is_some()) {
        let length = tails.partition_point(|tail| earlier[*tail] < *place);
        previous[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut marked = vec![false; earlier.len()];
    for index in std::iter::successors(tails.last().copied(), |index| previous[*index]) {
        marked[index] = true;
    }
    marked
}
