//! The candidates for one question as numbers, and the answer that the networks give from them.

use std::sync::LazyLock;

use super::{
    candidate::Candidate,
    evidence::{answer, evidence},
    features::{Feature, describe},
    rivalry::{self, Standing},
    scoring::{Fit, Scorer},
    term::Part,
    term_features::{self, TermFeature, TermRow},
};
use crate::{
    ask::answer::{Answer, Value},
    network::{self, Inputs, Layout, Network},
};

/// A value with a smaller chance is not given, because a wrong value costs far more than none.
const ANSWER_AT: f32 = 0.78;
/// The same for a yes or a no that no control or value states, which is wrong more often than its chance says.
const INFERRED_AT: f32 = 0.88;
/// The same for a statement that has the question's words in their order.
const RESTATED_AT: f32 = 0.6;
/// The same for a value that alone has the question as its label, word for word.
const PLAIN_AT: f32 = 0.3;
/// How many of the candidates that fit best go before the networks.
const MAX_ROWS: usize = 64;
/// Many poor places with one value must not add up to a good one.
const MAX_REPEATS: usize = 2;
/// The many ways to cut one line must leave room for other lines.
const MAX_OF_A_LINE: usize = 16;
/// A candidate that scores this much less than the best is left out.
const REACH: f32 = 0.55;

/// What the networks read.
pub const LAYOUT: Layout = Layout { signals: TermFeature::NAMES, features: &[Feature::NAMES] };
/// The networks that ship. `cargo fit` writes them.
pub static NETWORKS: LazyLock<Vec<Network>> = LazyLock::new(|| LAYOUT.read(include_bytes!("networks.bin")));

/// One candidate.
#[derive(Clone, Debug)]
pub struct Row {
    /// Its value, or `None` for a place that is empty or cannot be read.
    pub value: Option<Value>,
    pub(super) features: Vec<(Feature, f32)>,
    pub(super) terms: Vec<TermRow>,
    pub(super) standing: Standing,
    /// The other lines that it rests on.
    #[cfg_attr(not(feature = "reader"), expect(dead_code))]
    pub(super) support: Vec<usize>,
    /// The page's words that it rests on.
    pub evidence: String,
}

impl Row {
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.get(feature) != 0.0
    }

    pub(super) fn get(&self, feature: Feature) -> f32 {
        self.features.iter().find(|(other, _)| *other == feature).map_or(0.0, |(_, value)| *value)
    }

    /// The networks are too sure in spite of these signs that another value is meant: a case that the page lacks,
    /// another kind of the same thing, the page's own date, or a total where a part is asked for.
    fn is_about_something_else(&self) -> bool {
        let is_dateline =
            self.has(Feature::Dateline) && self.has(Feature::Unsupported) && !self.has(Feature::NameClose);
        let is_other_kind = self.has(Feature::OtherKind) && !self.has(Feature::AsksBool);
        // "5 users" are not the users who "are active".
        let is_ignored = |term: &TermRow| {
            let is_condition = [TermFeature::Incidental, TermFeature::Absent, TermFeature::Topic]
                .iter()
                .all(|it| term.get(*it) == 0.0);
            is_condition && term.get(TermFeature::Closeness) < 0.45
        };
        let ignores_condition = self.has(Feature::AsksCount) && self.terms.last().is_some_and(is_ignored);
        // A reference repeats "Added in" under each method, and only one of them is named.
        let titles_another = |term: &TermRow| {
            let places =
                [TermFeature::Closeness, TermFeature::InSection, TermFeature::InOuterSection, TermFeature::InValue];
            term.get(TermFeature::Name) > 0.0
                && term.get(TermFeature::TitlesOtherSection) > 0.9
                && places.iter().all(|it| term.get(*it) < 0.55)
        };
        is_dateline
            || is_other_kind
            || self.has(Feature::WholeForPart)
            || self.terms.iter().any(titles_another)
            || self.has(Feature::NarrowingAbsent)
            || ignores_condition
    }

    /// It goes by the rows that are drawn of a list that has more, although the question is about all of them.
    fn overlooks_rows(&self) -> bool {
        (self.has(Feature::CountedPart) || self.has(Feature::PickedOfPart)) && !self.has(Feature::AsksShown)
    }

    /// Whether it says yes only because a line has the question's words.
    pub(super) fn is_mention(&self) -> bool {
        self.has(Feature::ByStatement) || self.has(Feature::ByPresence)
    }

    /// The same, or it says no only because a record or a list lacks them.
    fn is_inferred(&self) -> bool {
        self.is_mention() || self.has(Feature::Contrasted) || self.has(Feature::NameUnlisted)
    }

    pub(super) fn agrees(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Some(Value::Text(a)), Some(Value::Text(b))) => {
                let (a, b) = (a.trim_end_matches('.'), b.trim_end_matches('.'));
                a == b || (a.len() == b.len() && a.to_lowercase() == b.to_lowercase())
            }
            (a, b) => a == b,
        }
    }
}

/// The candidates for one question.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// In no order.
    pub rows: Vec<Row>,
}

impl Sheet {
    pub(super) fn add(&mut self, scorer: &Scorer<'_>, candidates: Vec<Candidate>) {
        let fitted = |candidate: Candidate| {
            let fit = scorer.fit(&candidate);
            (candidate, fit)
        };
        self.add_fitted(scorer, candidates.into_iter().map(fitted).collect());
    }

    pub(super) fn add_fitted(&mut self, scorer: &Scorer<'_>, mut fitted: Vec<(Candidate, Fit)>) {
        fitted.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let least = fitted.first().map_or(0.0, |(_, fit)| fit.score - REACH);
        let end = self.rows.len() + MAX_ROWS;
        for (mut candidate, fit) in fitted.into_iter().take_while(|(_, fit)| fit.score >= least) {
            if self.rows.len() == end {
                break;
            } else if self
                .rows
                .iter()
                .filter(|row| row.value == candidate.value && row.standing.score >= fit.score)
                .count()
                >= MAX_REPEATS
                || self.rows.iter().filter(|row| row.standing.line == candidate.line).count() >= MAX_OF_A_LINE
            {
                continue;
            }
            describe(scorer, &mut candidate, &fit);
            let terms = scorer.question.terms.iter().zip(&fit.signals);
            let closeness = terms.filter(|(term, _)| term.part != Part::Incidental).map(|(_, it)| it.closeness);
            let standing = Standing {
                line: candidate.line,
                span: candidate.span.clone(),
                score: fit.score,
                closeness: closeness.chain([scorer.picks[candidate.line].sureness]).collect(),
                distance: scorer.reading.headline_distance(candidate.line),
                record: scorer.reading.record(candidate.line).map(|row| row.node),
            };
            let evidence = evidence(scorer.reading, &candidate, &fit);
            let terms = term_features::describe(scorer, &candidate, &fit);
            let Candidate { value, features, .. } = candidate;
            self.rows.push(Row { value, features, terms, standing, support: fit.support, evidence });
        }
    }

    /// The sheet as it would be if the page lacked the places with such a value.
    #[must_use]
    pub fn without(&self, is_gone: impl Fn(&Row) -> bool) -> Self {
        let gone: Vec<&Row> = self.rows.iter().filter(|row| is_gone(row)).collect();
        let stays = |row: &&Row| !is_gone(row) && !gone.iter().any(|other| other.standing.overlaps(&row.standing));
        Self { rows: self.rows.iter().filter(stays).cloned().collect() }
    }

    /// The inputs of the networks for each row.
    pub fn inputs(&self) -> Vec<Inputs> {
        let inputs = |row: &Row| {
            let all = row.features.iter().copied().chain(rivalry::compare(row, &self.rows));
            let all = all.chain(rivalry::leads(row, &self.rows)).map(|(feature, value)| (feature as usize, value));
            LAYOUT.inputs(all, rivalry::term_leads(row, &self.rows).into_iter().map(|it| it.0))
        };
        self.rows.iter().map(inputs).collect()
    }

    /// Each value's likeliest row, with the chance of all the rows that have the value. The likeliest value is first.
    pub fn ranked(&self, networks: &[Network]) -> Vec<(&Row, f32)> {
        let mut rows: Vec<(&Row, f32)> = self.rows.iter().zip(network::chances(networks, &self.inputs())).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut values: Vec<(&Row, f32)> = Vec::new();
        for (row, chance) in rows {
            match values.iter_mut().find(|(other, _)| other.agrees(row)) {
                Some((_, sum)) => *sum += chance,
                None => values.push((row, chance)),
            }
        }
        values.sort_by(|a, b| b.1.total_cmp(&a.1));
        values
    }

    /// `None` unless one value, or one empty place, is likely enough.
    pub(super) fn answer(&self, ranked: &[(&Row, f32)]) -> Option<Answer> {
        let (row, chance) = *ranked.first()?;
        let enough = match () {
            () if row.has(Feature::Restates) => RESTATED_AT,
            () if row.is_inferred() => INFERRED_AT,
            () => ANSWER_AT,
        };
        self.answer_with(row, chance, enough)
    }

    /// A row's value, if its chance is enough and no rule withholds it.
    pub(super) fn answer_with(&self, row: &Row, chance: f32, enough: f32) -> Option<Answer> {
        let enough = if rivalry::is_plain(row, &self.rows) { PLAIN_AT } else { enough };
        let is_doubtful = row.is_about_something_else()
            || row.overlooks_rows()
            || row.has(Feature::Unproven)
            || rivalry::has_twin(row, &self.rows)
            || rivalry::is_stated_otherwise(row, &self.rows);
        (chance >= enough && !is_doubtful).then(|| answer(row.value.clone(), chance, row.evidence.clone()))
    }
}
