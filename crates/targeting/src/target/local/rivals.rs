//! How a candidate stands against the others.

use foldhash::{HashMap, HashSet};

use super::{
    case::Case,
    description::{Part, Term},
    evidence::Evidence,
    features::Features,
    matcher::{NOTHING, PerTerm, merge},
    numbers::flag,
    semantic::Closeness,
    signals::Signals,
    standing::Standing,
};
use crate::target::{candidate::Candidate, scene::RowId};

/// What a control is to its record.
#[derive(Clone, Copy, Default)]
pub(super) struct RecordRoles {
    /// It is the record's heading, or has its longest caption.
    pub is_title: bool,
    pub is_first: bool,
    /// It is the first that is pressed and shows words.
    pub is_first_worded: bool,
    /// How many candidates the record has.
    pub controls: usize,
    /// How many rows its list has.
    pub rows: usize,
}

/// The indexes of a record's candidates that stand out.
struct Record {
    first: usize,
    first_worded: Option<usize>,
    title: usize,
    controls: usize,
}

/// The best that any candidate does, overall and among each one's look-alikes.
pub(super) struct Rivals<'a> {
    case: &'a Case<'a>,
    fits: &'a [f32],
    best_fit: f32,
    /// The best fit among the candidates that have another name than the best.
    runner_up: f32,
    /// By group: the best context for each term, and the best anchor.
    of_twins: HashMap<usize, (PerTerm, PerTerm)>,
    of_peers: HashMap<usize, (f32, &'a Evidence)>,
    /// The first content word, and how well any candidate has it as its label with the other words around it.
    head: (usize, f32),
    /// How well any candidate has each term in its caption or as its anchor.
    pub on_page: PerTerm,
    /// How well any candidate says each term, or a word close to it.
    pub said: PerTerm,
    /// How well the markup of any candidate, or that around it, spells each term.
    pub marked: PerTerm,
    has_exact: bool,
    /// How many candidates have a caption that the description gives in full.
    quoted: usize,
    best_place: f32,
    /// Each wording's closeness in meaning, highest first.
    senses: Vec<f32>,
    records: HashMap<RowId, Record>,
    /// How well the first word is the whole name of a control that several records have.
    verb: f32,
    /// For each line of a template, the names of its controls.
    names: HashMap<usize, HashSet<usize>>,
    /// For each record, how well any of its controls says each term, or a word close to it.
    said_in_record: HashMap<RowId, PerTerm>,
}

impl<'a> Rivals<'a> {
    pub(super) fn new(case: &'a Case<'a>, fits: &'a [f32], senses: &[Closeness]) -> Self {
        let best_fit = fits.iter().copied().fold(0.0, f32::max);
        let groups = || case.candidates.iter().map(|it| it.facts.twins.group).zip(fits);
        let best_name = groups().find(|(_, fit)| **fit == best_fit).map(|(group, _)| group);
        let first = case.terms().find(|(_, term)| term.part == Part::Content).map_or(0, |(at, _)| at);
        let mut senses: Vec<f32> = senses.iter().map(Closeness::best).collect();
        senses.sort_by(|a, b| b.total_cmp(a));
        senses.dedup();
        let mut rivals = Self {
            case,
            fits,
            best_fit,
            runner_up: groups().filter(|(group, _)| Some(*group) != best_name).map(|(_, fit)| *fit).fold(0.0, f32::max),
            of_twins: HashMap::default(),
            of_peers: HashMap::default(),
            head: (first, 0.0),
            on_page: NOTHING,
            said: NOTHING,
            marked: NOTHING,
            has_exact: case.survey.candidates.iter().any(|it| case.is_exact(it)),
            quoted: case.survey.candidates.iter().filter(|it| it.caption.is_quoted_whole).count(),
            senses,
            best_place: case.survey.candidates.iter().map(|it| it.named_place).fold(0.0, f32::max),
            records: HashMap::default(),
            verb: 0.0,
            names: HashMap::default(),
            said_in_record: HashMap::default(),
        };
        (0..fits.len()).for_each(|index| rivals.take_in(index));
        rivals
    }

    fn take_in(&mut self, index: usize) {
        let (case, fit) = (self.case, self.fits[index]);
        let (candidate, evidence) = (&case.candidates[index], &case.survey.candidates[index]);
        let facts = &candidate.facts;
        if facts.twins.size > 1 {
            let (best, anchored) = self.of_twins.entry(facts.twins.group).or_insert((NOTHING, NOTHING));
            case.terms().for_each(|(at, _)| best[at] = best[at].max(case.context(evidence, at)));
            merge(anchored, &evidence.anchored, 1.0);
        }
        let best = self.of_peers.entry(facts.peers.group).or_insert((fit, evidence));
        *best = if fit > best.0 { (fit, evidence) } else { *best };
        let rest = case.worst(|term| term.part == Part::Content, |at| 1.0 - case.explained(evidence, at));
        self.head.1 = self.head.1.max(evidence.said[self.head.0] * evidence.covered.sqrt() * (1.0 - rest));
        merge(&mut self.on_page, &evidence.caption.literal, 1.0);
        merge(&mut self.on_page, &evidence.anchored, 1.0);
        merge(&mut self.said, &evidence.said, 1.0);
        merge(&mut self.marked, &evidence.marked, 1.0);
        merge(&mut self.said, &evidence.said_akin, 1.0);
        if facts.twins.size > 1 && self.head.0 == 0 {
            self.verb = self.verb.max(evidence.said[0] * evidence.covered.sqrt());
        }
        let weight = |index: usize| {
            let Candidate { facts, role, .. } = &case.candidates[index];
            let is_pressed = !role.is_cell() && !role.is_checkable() && !role.is_field();
            (is_pressed, facts.in_heading, facts.twins.size < 3, facts.shown.len())
        };
        self.names.entry(facts.peers.group).or_default().insert(facts.twins.group);
        if let Some(row) = facts.record {
            let said = self.said_in_record.entry(row).or_insert(NOTHING);
            merge(said, &evidence.said, 1.0);
            merge(said, &evidence.said_akin, 1.0);
        }
        for row in candidate.scene.records_around(facts.at) {
            let record = self.records.entry(row).or_insert(Record {
                first: index,
                first_worded: None,
                title: index,
                controls: 0,
            });
            record.controls += 1;
            record.title = if weight(index) > weight(record.title) { index } else { record.title };
            record.first_worded = record.first_worded.or(Some(index).filter(|_| weight(index).0 && facts.shows_words));
        }
    }

    pub(super) fn record_roles(&self, index: usize) -> RecordRoles {
        let candidate = &self.case.candidates[index];
        let record = candidate.facts.record;
        let roles = |row: RowId| {
            let (&Record { first, first_worded, title, controls }, list) =
                self.records.get(&row).zip(candidate.scene.lists.all.get(row.list))?;
            Some(RecordRoles {
                is_title: title == index,
                is_first: first == index,
                is_first_worded: first_worded == Some(index),
                controls,
                rows: list.rows,
            })
        };
        record.and_then(roles).unwrap_or_default()
    }

    /// The share of the controls from a candidate's line of a template that have a name of their own, as titles do.
    pub(super) fn variety(&self, index: usize) -> f32 {
        let peers = &self.case.candidates[index].facts.peers;
        let names = self.names.get(&peers.group).map_or(1, HashSet::len);
        names.saturating_sub(1) as f32 / (peers.size.max(2) - 1) as f32
    }

    /// How much better another control of the same record says a term.
    pub(super) fn mate_lag(&self, index: usize, at: usize) -> f32 {
        let evidence = &self.case.survey.candidates[index];
        let best = self.case.candidates[index].facts.record.and_then(|row| self.said_in_record.get(&row));
        best.map_or(0.0, |best| best[at] - evidence.said[at].max(evidence.said_akin[at]))
    }

    /// How much better a control of the same name has a term around it.
    pub(super) fn twin_lag(&self, index: usize, at: usize) -> f32 {
        let best = self.of_twins.get(&self.case.candidates[index].facts.twins.group);
        best.map_or(0.0, |(best, _)| best[at] - self.case.context(&self.case.survey.candidates[index], at))
    }

    /// How much better the best control from the same line of a template has a term.
    pub(super) fn peer_lag(&self, index: usize, at: usize) -> f32 {
        let firm = |it: &Evidence| it.said[at].max(0.8 * it.anchored[at]);
        let best = self.of_peers.get(&self.case.candidates[index].facts.peers.group);
        best.map_or(0.0, |(_, best)| firm(best) - firm(&self.case.survey.candidates[index]))
    }

    /// From 1 for a term that one text of the page spells, down to 0.
    fn rarity(&self, at: usize) -> f32 {
        1.0 / self.case.survey.spellings[at].max(1.0).sqrt()
    }

    pub(super) fn add_to(&self, features: &mut Features, index: usize, sense: &Closeness) {
        let case = self.case;
        let (facts, evidence, terms) =
            (&case.candidates[index].facts, &case.survey.candidates[index], &case.target.terms);
        (features.fit, features.best_fit) = (self.fits[index], self.best_fit);
        features.behind_best = (self.best_fit - self.fits[index]).min(0.5);
        features.not_best = (features.behind_best * 12.0).min(1.0);
        features.lead = ((self.fits[index] - self.runner_up) * 3.0).clamp(0.0, 1.0);
        features.alone_quoted = features.quoted_whole / self.quoted.max(1) as f32;
        features.exact_rival = flag(self.has_exact) * (1.0 - features.exact);
        // A missing word that appears elsewhere on the page cannot be mere filler.
        let elsewhere = |at: usize| (self.on_page[at] - case.explained(evidence, at)).max(0.0);
        features.page_gap = case.mean(|it| it.part == Part::Content, elsewhere).unwrap_or(0.0);
        // If some control is labelled with the first word and has the other words around it, those words name its
        // record.
        let (first, best_head) = self.head;
        features.head_rival = (best_head - evidence.said[first].max(evidence.fits[first])).max(0.0);
        features.verb_elsewhere = self.verb * (1.0 - evidence.own(0).max(evidence.said_akin[0]).max(evidence.fits[0]));
        features.named_place_behind = (self.best_place - evidence.named_place).min(1.5);
        features.peer_better = case.worst(|it| it.part == Part::Content, |at| self.peer_lag(index, at));
        if let Some((_, anchored)) = self.of_twins.get(&facts.twins.group) {
            let unsaid = |at: usize| 1.0 - if terms[at].in_head { evidence.own(at) } else { 0.0 };
            let weighed = |at: usize| self.twin_lag(index, at) * unsaid(at) * terms[at].weight().sqrt();
            features.twin_better = case.worst(|it| matches!(it.part, Part::Content | Part::Plain), weighed);
            let anchor_lag = |at: usize| (anchored[at] - evidence.anchored[at]) * (1.0 - evidence.said[at]);
            features.anchor_behind = case.worst(|it| it.part == Part::Content, anchor_lag);
            features.region_behind = case.worst(|it| matches!(it.part, Part::Region(_)), |at| self.twin_lag(index, at));
        }
        // A description that names a record and none of its controls means the one that opens it.
        let (roles, is_word) = (self.record_roles(index), |it: &Term| it.part == Part::Content);
        let asks_mate = case.worst(is_word, |at| self.mate_lag(index, at) * (1.0 - evidence.in_row[at]));
        let is_named =
            case.worst(is_word, |at| (evidence.in_row[at] * self.rarity(at)).max(flag(evidence.fits[at] == 1.0)));
        let is_plainly_opened = flag(roles.is_title) * (1.0 - asks_mate);
        (features.asks_mate, features.record_named) = (asks_mate, is_named);
        features.opens_named = is_named * is_plainly_opened;
        features.opens_counted = flag(case.target.position().is_some()) * is_plainly_opened;
        let own = sense.best();
        features.best_sense = self.senses.first().copied().unwrap_or(0.0);
        features.sense_behind = (features.best_sense - own) * 2.0;
        features.sense_lead = (own - self.senses.get(1).copied().unwrap_or(0.0)).max(0.0) * 3.0;
        features.sense_rank = 1.0 / (1 + self.senses.partition_point(|other| *other > own)) as f32;
    }
}

/// The numbers of one candidate on the sheet.
pub(super) struct Entry {
    pub index: usize,
    pub standing: Standing,
    pub features: Features,
    pub signals: Vec<Signals>,
}

/// Adds how far each entry leads or trails the others in what is worked out only for the sheet.
pub(super) fn set_against_each_other(entries: &mut [Entry], candidates: &[Candidate], effects: &[usize]) {
    for at in 0..entries.len() {
        let own = &entries[at];
        let group = |it: &Entry| candidates[it.index].facts.twins.group;
        let others = || entries.iter().filter(|it| effects[it.index] != effects[own.index]);
        let lead = |of: &dyn Fn(&Entry) -> f32| of(own) - others().map(of).fold(0.0, f32::max);
        let twin_lead = |of: &dyn Fn(&Entry) -> f32| {
            others().filter(|it| group(it) == group(own)).map(of).reduce(f32::max).map_or(0.0, |best| of(own) - best)
        };
        let leads = [
            lead(&|it| it.features.sense_all),
            lead(&|it| it.features.sense_joint),
            twin_lead(&|it| it.features.sense_context),
        ];
        let backing = |it: &Entry| it.signals.iter().map(Signals::backing).sum::<f32>();
        let backing_leads = [lead(&backing), twin_lead(&backing)].map(|it| it.clamp(-1.5, 1.5));
        let explained_leads: Vec<_> =
            (0..own.signals.len()).map(|word| lead(&|it| it.signals[word].backing())).collect();
        let word_leads: Vec<_> = (0..own.signals.len())
            .map(|word| (twin_lead(&|it| it.signals[word].support()), lead(&|it| it.signals[word].own())))
            .collect();
        let is_possible =
            |it: &Entry| it.features.contradicted + it.features.near_miss + it.features.not_counted == 0.0;
        let opponents =
            |margin: f32| others().filter(|it| is_possible(it) && it.features.fit >= own.features.fit - margin).count();
        let unopposed = [0.05, 0.25].map(|margin| flag(is_possible(own)) / (1 + opponents(margin)) as f32);
        let in_place = own.standing.has_position.max(own.features.right_row);
        let Entry { features, signals, .. } = &mut entries[at];
        (features.unopposed, features.unopposed_in_place) = (unopposed[1], unopposed[0] * in_place);
        [features.sense_all_lead, features.sense_joint_lead, features.sense_context_lead] = leads.map(|it| 2.0 * it);
        [features.backing_lead, features.backing_twin_lead] = backing_leads;
        signals.iter_mut().zip(explained_leads).for_each(|(it, lead)| it.backing_lead = lead);
        signals.iter_mut().zip(word_leads).for_each(|(it, leads)| (it.twin_lead, it.said_lead) = leads);
    }
}
