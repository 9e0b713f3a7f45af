//! Finds the row that a superlative means, as in "the cheapest" or "the post with the most comments".

mod columns;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use foldhash::HashMap;
use tabwire_snapshot::Role;

use self::columns::Column;
use super::{
    description::{Part, Target},
    evidence::Survey,
    matcher::Matcher,
};
use crate::{
    order::{Extreme, Measure, Value, values, winner},
    target::{candidate::Candidate, scene::Scene},
    words::is_in,
};

/// A longer text is prose, whose numbers are no values of a record.
const MAX_VALUE_CHARS: usize = 90;
/// How many of the row finder's lists are compared, and how many runs of look-alikes besides.
const MAX_LISTS: usize = 12;
/// A look-alike with more texts around it stands for a part of the page, and no record.
const MAX_RECORD_TEXTS: usize = 24;

/// Records that can be compared.
struct Series {
    /// The parts of each, in document order, with its place in the series.
    parts: Vec<(Range<usize>, usize)>,
    rows: usize,
    /// Where the element that holds them starts.
    start: usize,
}

impl Series {
    fn row_of(&self, at: usize) -> Option<usize> {
        let started = self.parts.partition_point(|(part, _)| part.start <= at);
        self.parts.get(started.checked_sub(1)?).filter(|(part, _)| part.contains(&at)).map(|(_, row)| *row)
    }
}

struct Comparison<'a, 'm> {
    scene: &'a Scene,
    candidates: &'a [Candidate],
    matcher: &'a mut Matcher<'m>,
    extreme: Extreme,
    /// The terms beside the superlative, which may say what is compared.
    attribute: Vec<usize>,
    /// The terms that may say which rows take part.
    others: Vec<usize>,
    /// The candidates that win, each with its line of a template and its value.
    winners: Vec<(usize, u64, Value)>,
    /// The candidates that have been compared.
    compared: BTreeSet<usize>,
}

/// Credits the superlative to the candidates in the row that wins, and marks those in the other rows. Returns whether
/// any list had values to compare.
pub(super) fn compare(
    survey: &mut Survey,
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    matcher: &mut Matcher<'_>,
) -> bool {
    let Some((words, extreme)) = target.extreme() else { return false };
    let is_word = |at: &usize| target.terms.get(*at).is_some_and(|term| term.part == Part::Content);
    let beside = |at: &usize| (words.start.saturating_sub(1)..words.end + 3).contains(at) && *at != words.start;
    // "Posts" says little of a control, but much in "the most posts".
    let is_counted = |at: &usize| *at == words.end && target.terms[*at].part == Part::Plain && extreme.is_degree();
    let mut comparison = Comparison {
        scene,
        candidates,
        matcher,
        extreme,
        attribute: (0..target.terms.len()).filter(beside).filter(|at| is_word(at) || is_counted(at)).collect(),
        others: (0..target.terms.len()).filter(is_word).filter(|at| !words.contains(at)).collect(),
        winners: Vec::new(),
        compared: BTreeSet::new(),
    };
    comparison.compare_captions(survey);
    let priced = comparison.compared.clone();
    // The lists come best first.
    for (list, found) in scene.lists.all.iter().enumerate().filter(|(_, it)| it.rows > 1).take(MAX_LISTS) {
        let series = Series { parts: scene.records_of(list).collect(), rows: found.rows, start: found.range.start };
        comparison.compare_rows(survey, &series, &priced);
    }
    for series in comparison.look_alikes() {
        let settled = comparison.compared.clone();
        comparison.compare_rows(survey, &series, &settled);
    }

    // "The third most read" is a place in a list that the page has ordered, and "the latest news" may be a label. Other
    // superlatives mean a row that wins, or else a way of sorting.
    let may_be_label =
        is_in("most best top latest newest", &target.terms[words.start].text) && extreme.measures != [Measure::Money];
    let is_order = may_be_label || target.says("sort order filter show first field limit");
    for (at, it) in survey.candidates.iter_mut().enumerate() {
        it.is_in_wrong_row |= (!is_order || comparison.compared.contains(&at)) && it.said[words.start] < 0.8;
    }
    // A row may win in its own list and lose in one of the layout around it.
    let mut best: HashMap<u64, Value> = HashMap::default();
    for (_, slot, value) in &comparison.winners {
        let best = best.entry(*slot).or_insert(*value);
        *best = if extreme.order(*value, *best).is_lt() { *value } else { *best };
    }
    for (at, slot, value) in comparison.winners {
        let evidence = &mut survey.candidates[at];
        words.clone().chain(target.position().map(|(at, _)| at)).for_each(|term| evidence.fits[term] = 1.0);
        evidence.is_in_wrong_row = false;
        evidence.is_beaten |= best.get(&slot).is_some_and(|best| *best != value);
    }
    !comparison.compared.is_empty()
}

/// "The cheapest direct flight" compares only the members that say "direct", if several do.
fn taking_part(fits: impl Iterator<Item = (usize, usize)>) -> impl Fn(&usize) -> bool {
    let fits: HashMap<usize, usize> = fits.collect();
    let best = fits.values().copied().max().unwrap_or(0);
    let is_narrowed = fits.values().filter(|fit| **fit == best).count() > 1;
    move |member| !is_narrowed || fits.get(member).is_none_or(|fit| *fit == best)
}

impl Comparison<'_, '_> {
    /// Compares the controls that show a value themselves, as the fares of a grid and a choice of sizes do.
    fn compare_captions(&mut self, survey: &mut Survey) {
        let mut groups: BTreeMap<_, Vec<(usize, Value)>> = BTreeMap::new();
        for (at, Candidate { facts, role, .. }) in self.candidates.iter().enumerate() {
            let is_priced = facts.caption.len() <= MAX_VALUE_CHARS && facts.caption.contains(char::is_numeric);
            let found = if is_priced { values(&facts.caption, self.scene.locale) } else { Vec::new() };
            let wanted = self.extreme.measures;
            let is_wanted = |measure: &Measure| match wanted.first() {
                Some(Measure::Money) => *measure == Measure::Money,
                _ => *role == Role::Radio && wanted.contains(measure),
            };
            if let [(_, price, _)] = found.iter().filter(|(measure, ..)| is_wanted(measure)).collect::<Vec<_>>()[..] {
                let table = self.scene.lists.table_row(facts.at).map(|(part, _)| part.row.list);
                let name = (facts.shows_words && facts.twins.size > 1).then_some(facts.twins.group);
                groups
                    .entry((
                        role.as_str(),
                        name,
                        table.ok_or((facts.peers.group, if *role == Role::Radio { facts.peers.list } else { 0 })),
                    ))
                    .or_default()
                    .push((at, *price));
            }
        }
        let mut leaders = Vec::new();
        for members in groups.values().filter(|it| it.len() > 1) {
            let fit = |at: usize| {
                let it = &survey.candidates[at];
                self.others.iter().filter(|term| it.said[**term].max(it.around(**term)) > 0.75).count()
            };
            let takes_part = taking_part(members.iter().map(|(at, _)| (*at, fit(*at))));
            let won = winner(self.extreme, members.iter().copied().filter(|(at, _)| takes_part(at)));
            let slot = |at: usize| self.scene.slot_of(self.candidates[at].facts.at).unwrap_or_default();
            self.winners.extend(won.map(|(at, price)| (at, slot(at), price)));
            self.compared.extend(members.iter().map(|(at, _)| *at));
            if members.is_sorted_by(|a, b| self.extreme.order(a.1, b.1).is_le()) {
                won.into_iter().for_each(|(at, _)| leaders.push(at));
            }
        }
        leaders.into_iter().for_each(|at| survey.candidates[at].heads_its_order = true);
    }

    /// The records that the row finder has not seen, each known by a control of one name or one line of a template.
    fn look_alikes(&self) -> Vec<Series> {
        let mut runs: BTreeMap<(usize, usize, bool), Vec<Range<usize>>> = BTreeMap::new();
        for (_, it) in self.candidates.iter().enumerate().filter(|(at, _)| !self.compared.contains(at)) {
            let is_named_alike = it.facts.twins.size > 2;
            let kin = if is_named_alike { &it.facts.twins } else { &it.facts.peers };
            let record = kin.record(self.scene);
            if kin.size > 1 && self.scene.passages_in(record.clone()).len() <= MAX_RECORD_TEXTS {
                runs.entry((kin.list, kin.group, is_named_alike)).or_default().push(record);
            }
        }
        let has_digits = |part: &Range<usize>| {
            let mut texts = self.scene.passages_in(part.clone()).iter().chain(self.scene.entries_in(part.clone()));
            texts.any(|it| it.text.contains(char::is_numeric))
        };
        let runs = runs.into_iter().filter(|(_, parts)| parts.iter().filter(|it| has_digits(it)).count() > 1);
        let series = |((start, ..), parts): ((usize, usize, bool), Vec<_>)| Series {
            rows: parts.len(),
            parts: parts.into_iter().zip(0..).collect(),
            start,
        };
        let mut all: Vec<Series> = runs.map(series).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.rows));
        all.truncate(MAX_LISTS);
        all
    }

    fn compare_rows(&mut self, survey: &mut Survey, series: &Series, settled: &BTreeSet<usize>) {
        let open = self.candidates.iter().enumerate().filter(|(at, _)| !settled.contains(at));
        let members: Vec<(usize, usize)> =
            open.filter_map(|(at, it)| Some((at, series.row_of(it.facts.at)?))).collect();
        if members.is_empty() {
            return;
        }
        let mut said: BTreeMap<usize, BTreeSet<usize>> = (0..series.rows).map(|row| (row, BTreeSet::new())).collect();
        // What is compared, such as "points", and the label of the control choose no rows.
        let is_compared = |term: &usize| self.extreme.is_degree() && self.attribute.last() == Some(term);
        let is_label = |term: &usize| {
            members
                .iter()
                .any(|(at, _)| self.candidates[*at].facts.twins.size > 1 && survey.candidates[*at].said[*term] > 0.85)
        };
        for term in self.others.iter().filter(|term| !is_compared(term) && !is_label(term)) {
            let mentions = survey.mentions[*term].iter().filter(|it| it.strength > 0.85);
            let headed = members.iter().filter(|(at, _)| survey.candidates[*at].titled[*term] > 0.75);
            for row in mentions.filter_map(|it| series.row_of(it.at)).chain(headed.map(|(_, row)| *row)) {
                said.entry(row).or_default().insert(*term);
            }
        }
        let takes_part = taking_part(said.iter().map(|(row, terms)| (*row, terms.len())));
        let columns = self.columns_asked(series, &takes_part);
        let Some(column) = columns.first() else { return };
        let best = |column: &Column| winner(self.extreme, column.values.iter().map(|(row, it)| (*row, *it)));
        let won = best(column).filter(|(row, _)| columns.iter().all(|it| best(it).is_some_and(|(its, _)| its == *row)));
        let is_sorted = column.values.values().is_sorted_by(|a, b| self.extreme.order(**a, **b).is_le());
        for (at, row) in members {
            self.compared.insert(at);
            if let Some((_, value)) = won.filter(|(won, _)| *won == row) {
                self.winners.push((at, column.slot, value));
                survey.candidates[at].heads_its_order |= is_sorted;
                let near = &mut survey.candidates[at].near;
                self.attribute.iter().for_each(|term| near[*term] = near[*term].max(0.6 * column.named));
            }
        }
    }
}
