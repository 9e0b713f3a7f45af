//! A page's likeliest candidates as rows of numbers, and the verdict that the networks give on them.

use std::sync::LazyLock;

use foldhash::HashMap;
use tabwire_snapshot::NodeId;

use super::{
    bars::{Bar, first_of},
    case::Case,
    comparison,
    description::Target,
    doubles::has_double,
    effects::effects,
    evidence,
    features::Features,
    matcher::Matcher,
    numbers::flag,
    pages::with_last_page,
    partial::is_partly_named,
    position,
    rivals::{Entry, Rivals, set_against_each_other},
    semantic::Reader,
    shortlist::shortlist,
    signals::Signals,
    standing::Standing,
    steps,
    traits::Traits,
};
use crate::{
    network::{self, Inputs, Layout, Network},
    target::classifier::{BARRED_CONFIDENCE, Query, Ranked, Verdict},
    vectors::WordVectors,
    words::Vocabulary,
};

/// How likely the best candidate must be for an action to run.
pub const PICK_AT: f32 = 0.75;
/// The least confidence in a candidate that comes first, matches plainly, and is the only one that does.
const PLAIN_CHANCE: f32 = 0.9;
/// Below this for every candidate, nothing is said to match.
const OFFER_AT: f32 = 0.08;

/// What the networks read.
pub const LAYOUT: Layout =
    Layout { signals: Signals::NAMES, features: &[Traits::NAMES, Standing::NAMES, Features::NAMES] };
/// The networks that ship. `cargo fit` writes them.
pub static NETWORKS: LazyLock<Vec<Network>> = LazyLock::new(|| LAYOUT.read(include_bytes!("networks.bin")));
/// Those that were fitted without the word vectors.
pub static LEXICAL_NETWORKS: LazyLock<Vec<Network>> =
    LazyLock::new(|| LAYOUT.read(include_bytes!("lexical_networks.bin")));

/// One candidate.
#[derive(Clone, Debug)]
pub struct Row {
    /// The element.
    pub id: NodeId,

    /// Equal for candidates that do the same thing, such as links to one place.
    effect: usize,
    /// What keeps it from being picked.
    pub bar: Option<Bar>,
    /// The description gives its whole label as it is spelt, and every other word is true of it.
    is_plain: bool,
}

/// The likeliest candidates for one description.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// In document order.
    pub rows: Vec<Row>,
    /// For each row.
    pub inputs: Vec<Inputs>,
}

impl Sheet {
    /// Works out the numbers.
    pub fn new(query: &Query, vectors: &WordVectors<'_>) -> Self {
        let mut vocabulary = Vocabulary::new();
        let numbered = with_last_page(&query.target, &query.candidates);
        let mut target = Target::parse(numbered.as_ref().unwrap_or(&query.target), &mut vocabulary);
        let candidates = &*query.candidates;
        let Some(scene) = candidates.first().filter(|_| !target.terms.is_empty()).map(|it| &*it.scene) else {
            return Self::default();
        };
        target.adapt_to(query, scene);
        let mut matcher = Matcher::new(&target, scene, vocabulary, vectors);
        let mut survey = evidence::survey(query, scene, &target, &mut matcher);
        steps::follow(&mut survey, candidates, scene, &target);
        let has_compared = comparison::compare(&mut survey, candidates, scene, &target, &mut matcher);

        let case = Case { target: &target, candidates, survey: &survey, purpose: query.purpose };
        let fits: Vec<f32> = survey.candidates.iter().map(|evidence| case.fit(evidence)).collect();
        let ranks = target
            .position()
            .filter(|_| !has_compared)
            .map(|(_, position)| position::ranks(&case, position))
            .unwrap_or_default();
        let term_vectors = matcher.term_vectors.clone();
        let mut reader = Reader::new(&case, &mut matcher);
        let senses: Vec<_> =
            candidates.iter().zip(&survey.candidates).map(|(it, its)| reader.closeness(it, its)).collect();
        let (rivals, effects) = (Rivals::new(&case, &fits, &senses), effects(candidates));

        let (mut entries, mut rows) = (Vec::new(), Vec::new());
        for index in shortlist(&case, &fits, &senses, &ranks) {
            let (candidate, evidence, mut sense) =
                (&candidates[index], &survey.candidates[index], senses[index].clone());
            reader.widen(&mut sense, candidate, evidence);
            let mut features = case.features(index, &rivals, &sense);
            let standing = case.standing(index, ranks.get(index), &features, &rivals);
            let contradiction =
                (standing.miss > 0.0).then_some(Bar::OtherPosition).or_else(|| case.contradiction(index, &features));
            let is_plain = case.is_plain(index, &features);
            (features.contradicted, features.is_plain) = (flag(contradiction.is_some()), flag(is_plain));
            let bar = contradiction.or_else(|| {
                first_of([
                    (Bar::OnlyMentioned, &|| case.is_only_mentioned(index)),
                    (Bar::NearMiss, &|| case.is_near_miss(index, &features)),
                    (Bar::NotAllDrawn, &|| case.overlooks_rows(index)),
                    (Bar::UnknownList, &|| ranks.get(index).is_some_and(|it| case.counts_unknown_list(index, it))),
                    (Bar::Double, &|| has_double(&case, index, &effects, &ranks)),
                    (Bar::PartlyNamed, &|| is_partly_named(query, candidate)),
                    (Bar::NotCounted, &|| ranks.get(index).is_some_and(|it| case.counts_past_the_end(index, it))),
                    (Bar::NotCounted, &|| case.is_no_record(index, &rivals) || case.only_leads_on(index)),
                    (Bar::NotCounted, &|| case.counts_pages_back(index)),
                    (Bar::OtherPosition, &|| standing.has_two_positions > 0.0 && standing.other_position == 0.0),
                ])
            });
            (features.near_miss, features.not_counted) =
                (flag(bar == Some(Bar::NearMiss)), flag(bar == Some(Bar::NotCounted)));
            features.partly_named = flag(bar == Some(Bar::PartlyNamed));
            rows.push(Row { id: candidate.id, effect: effects[index], is_plain, bar });
            entries.push(Entry {
                index,
                standing,
                features,
                signals: case.signals(index, &rivals, &sense, &term_vectors),
            });
        }
        set_against_each_other(&mut entries, candidates, &effects);
        let inputs = |entry: &Entry| {
            let features =
                [case.traits(entry.index, &rivals).values(), entry.standing.values(), entry.features.values()];
            LAYOUT.inputs(features.into_iter().flatten().enumerate(), entry.signals.iter().map(Signals::values))
        };
        Self { rows, inputs: entries.iter().map(inputs).collect() }
    }

    /// Each row's chance of being the one meant. "None of them" has the rest.
    pub fn chances(&self, networks: &[Network]) -> Vec<f32> {
        network::chances(networks, &self.inputs)
    }

    /// The verdict, and the likeliest candidates.
    pub fn decide(&self, chances: &[f32], pick_at: f32) -> (Verdict, Vec<Ranked>) {
        let mut rows: Vec<(&Row, f32)> = self.rows.iter().zip(chances.iter().copied()).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Of candidates that do the same thing, the best stands for all.
        let (mut merged, mut places) = (Vec::<(&Row, f32)>::new(), HashMap::default());
        for (row, chance) in rows {
            let place = *places.entry(row.effect).or_insert(merged.len());
            match merged.get_mut(place) {
                Some((_, sum)) => *sum += chance,
                None => merged.push((row, chance)),
            }
        }
        merged.sort_by(|a, b| b.1.total_cmp(&a.1));
        // The networks have seen few pages that are small or odd, and a plain match must not depend on that.
        let is_alone = merged.iter().skip(1).all(|(other, _)| !other.is_plain);
        if let Some((_, chance)) =
            merged.first_mut().filter(|(best, _)| best.is_plain && best.bar.is_none() && is_alone)
        {
            let raised = chance.max(PLAIN_CHANCE);
            let rest = (1.0 - raised) / (1.0 - *chance).max(f32::EPSILON);
            *chance = raised;
            merged.iter_mut().skip(1).for_each(|(_, chance)| *chance *= rest);
        }
        let verdict = match merged.first() {
            Some(&(best, chance)) if chance >= pick_at && best.bar.is_none() => Verdict::Picked,
            Some(&(_, chance)) if chance >= OFFER_AT || chances.iter().sum::<f32>() > 0.5 => Verdict::Uncertain,
            _ => Verdict::None,
        };
        let rank = |(row, chance): (&Row, f32)| {
            Ranked::new(row.id, if row.bar.is_some() { chance.min(BARRED_CONFIDENCE) } else { chance })
        };
        (verdict, merged.into_iter().map(rank).collect())
    }
}
