//! A page's likeliest candidates as rows of numbers, and the verdict that the networks give on them.

use foldhash::{HashMap, HashSet};
use tabwire_snapshot::NodeId;

use super::{
    bars::is_barred,
    case::Case,
    comparison,
    description::{Part, Target},
    effects::effects,
    evidence,
    matcher::Matcher,
    network::{Network, Pass},
    partial::is_partly_named,
    position::{self, Rank},
    records,
    rivals::Rivals,
    semantic::{Closeness, Reader},
};
use crate::{
    target::classifier::{Query, Ranked, Verdict},
    vectors::WordVectors,
    words::Vocabulary,
};

/// How likely the best candidate must be for an action to run.
pub const PICK_AT: f32 = 0.7;
/// The least confidence in a candidate that comes first, matches plainly, and is the only one that does.
const PLAIN_CHANCE: f32 = 0.9;
/// Below this for every candidate, nothing is said to match.
const OFFER_AT: f32 = 0.08;
/// How many candidates are scored for being best by their words, by their meaning, and by their position.
const SHORTLISTS: [usize; 3] = [20, 14, 20];
/// Two controls of one name differ by less than this in every word if the description does not tell them apart.
const TELLING: f32 = 0.08;

/// One candidate.
#[derive(Clone, Debug)]
pub struct Row {
    /// The element.
    pub id: NodeId,
    /// The signals of each word of the description.
    pub signals: Vec<f32>,
    /// Its features.
    pub features: Vec<f32>,
    /// Equal for candidates that do the same thing, such as links to one place.
    effect: usize,
    /// It is never picked however it scores: it contradicts the description, or a look-alike fits as well.
    pub is_barred: bool,
    /// The description gives its whole label as it is spelt, and every other word is true of it.
    is_plain: bool,
}

/// The likeliest candidates for one description.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// In document order.
    pub rows: Vec<Row>,
}

impl Sheet {
    /// Works out the numbers.
    pub fn new(query: &Query, vectors: &WordVectors<'_>) -> Self {
        let mut vocabulary = Vocabulary::new();
        let mut target = Target::parse(&query.target, &mut vocabulary);
        target.discount_site(&query.title, &query.url);
        let candidates = &*query.candidates;
        let Some(scene) = candidates.first().filter(|_| !target.terms.is_empty()).map(|it| &*it.scene) else {
            return Self::default();
        };
        let mut matcher = Matcher::new(&target, vocabulary, vectors);
        let mut survey = evidence::survey(query, scene, &target, &mut matcher);
        records::follow_step(&mut survey, candidates, scene, &target);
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

        let row = |index: usize| {
            let (candidate, mut sense) = (&candidates[index], senses[index].clone());
            reader.widen(&mut sense, candidate);
            let features = case.features(index, &rivals, ranks.get(index).copied(), &sense);
            Row {
                id: candidate.id,
                signals: case.signals(index, &rivals, &sense, &term_vectors),
                features: features.values(),
                effect: effects[index],
                is_plain: case.is_plain(index, &features),
                is_barred: is_barred(&case, candidate, &survey.candidates[index], &features)
                    || has_double(&case, index, &effects, &ranks)
                    || is_partly_named(query, candidate),
            }
        };
        Self { rows: shortlist(&case, &fits, &senses, &ranks).into_iter().map(row).collect() }
    }

    /// Each row's chance of being the one meant, as the mean over the networks. "None of them" has the rest.
    pub fn chances(&self, networks: &[Network]) -> Vec<f32> {
        let (mut chances, mut pass) = (vec![0.0; self.rows.len()], Pass::default());
        for network in networks {
            let scores: Vec<f32> =
                self.rows.iter().map(|row| network.run(&row.signals, &row.features, &mut pass)).collect();
            let highest = scores.iter().copied().fold(0.0, f32::max);
            let total = (-highest).exp() + scores.iter().map(|score| (score - highest).exp()).sum::<f32>();
            for (chance, score) in chances.iter_mut().zip(scores) {
                *chance += (score - highest).exp() / total / networks.len() as f32;
            }
        }
        chances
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
        if let Some((_, chance)) = merged.first_mut().filter(|(best, _)| best.is_plain && !best.is_barred && is_alone) {
            let raised = chance.max(PLAIN_CHANCE);
            let rest = (1.0 - raised) / (1.0 - *chance).max(f32::EPSILON);
            *chance = raised;
            merged.iter_mut().skip(1).for_each(|(_, chance)| *chance *= rest);
        }
        let verdict = match merged.first() {
            Some(&(best, chance)) if chance >= pick_at && !best.is_barred => Verdict::Picked,
            Some(&(_, chance)) if chance >= OFFER_AT || chances.iter().sum::<f32>() > 0.5 => Verdict::Uncertain,
            _ => Verdict::None,
        };
        (verdict, merged.into_iter().map(|(row, chance)| Ranked::new(row.id, chance)).collect())
    }
}

/// The indexes of the candidates that are worth scoring, in order.
fn shortlist(case: &Case<'_>, fits: &[f32], senses: &[Closeness], ranks: &[Rank]) -> Vec<usize> {
    let both =
        |at: usize| fits[at] + 0.3 * senses[at].best() - if case.candidates[at].facts.behind_modal { 0.3 } else { 0.0 };
    let placed = |at: usize| {
        ranks.get(at).filter(|it| it.holds()).map(|it| {
            both(at)
                + 0.2 * case.survey.candidates[at].named_place.1
                + 0.2 * it.by_row.unwrap_or(0.0)
                + if it.by_own_row { 0.15 } else { 0.0 }
        })
    };
    let is_reached = |at: usize| {
        case.terms().any(|(term, it)| {
            (it.part == Part::Content || it.is_direction) && case.survey.candidates[at].fits[term] == 1.0
        })
    };
    let placed = |at: usize| placed(at).or_else(|| is_reached(at).then(|| both(at)));
    let orders: [&dyn Fn(usize) -> Option<f32>; 3] =
        [&|at| Some(both(at)), &|at| Some(senses[at].best() + 0.2 * fits[at]), &placed];
    let mut chosen: Vec<usize> = Vec::new();
    // What a dialog covers is not meant if the dialog has a control of that name.
    let uncovered: HashSet<usize> =
        case.candidates.iter().filter(|it| !it.facts.behind_modal).map(|it| it.facts.twins.group).collect();
    let is_in_reach = |at: &usize| {
        !(case.candidates[*at].facts.behind_modal && uncovered.contains(&case.candidates[*at].facts.twins.group))
    };
    for (order, length) in orders.into_iter().zip(SHORTLISTS) {
        let mut scored: Vec<(usize, f32)> =
            (0..fits.len()).filter(is_in_reach).filter_map(|at| Some((at, order(at)?))).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A long list of look-alikes would crowd out everything else.
        let mut taken: HashMap<usize, usize> = HashMap::default();
        let is_among_first = |at: &usize| {
            *taken.entry(case.candidates[*at].facts.twins.group).and_modify(|it| *it += 1).or_insert(1) <= 6
        };
        chosen.extend(scored.into_iter().map(|(at, _)| at).filter(is_among_first).take(length));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// Whether a control of the same name does something else, and fits every word of the description as well.
fn has_double(case: &Case<'_>, index: usize, effects: &[usize], ranks: &[Rank]) -> bool {
    let (facts, evidence) = (&case.candidates[index].facts, &case.survey.candidates[index]);
    let is_double = |other: usize| {
        let (its, theirs) = (&case.candidates[other].facts, &case.survey.candidates[other]);
        let tells = |at: usize| {
            let pairs = [
                (evidence.own(at), theirs.own(at)),
                (evidence.near[at], theirs.near[at]),
                (evidence.within[at], theirs.within[at]),
                (evidence.anchored[at], theirs.anchored[at]),
                (evidence.in_row[at], theirs.in_row[at]),
                (evidence.titled[at], theirs.titled[at]),
                (evidence.tightly[at], theirs.tightly[at]),
                (evidence.fits[at], theirs.fits[at]),
                (0.5 * evidence.around_akin[at], 0.5 * theirs.around_akin[at]),
            ];
            // The word that both are called by says nothing about which is meant, wherever else it stands.
            let is_shared = evidence.said[at].min(theirs.said[at]) > 0.8 && case.target.terms[at].in_head;
            !is_shared && pairs.iter().any(|(own, other)| own - other > TELLING)
        };
        its.twins.group == facts.twins.group
            && effects[other] != effects[index]
            && its.behind_modal <= facts.behind_modal
            && its.disabled <= facts.disabled
            && ranks.get(index).zip(ranks.get(other)).is_none_or(|(own, other)| own == other)
            && !case.terms().any(|(at, term)| term.part != Part::Function && tells(at))
    };
    facts.twins.size > 1 && (0..effects.len()).any(is_double)
}
