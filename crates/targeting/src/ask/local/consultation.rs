//! What the language model is asked where the networks are unsure, and how its opinion changes their chances.

use std::sync::LazyLock;

use super::{
    evidence::{answer, quote},
    features::{Feature, features},
    leads::leads,
    passage::passage,
    question::Question,
    reading::Reading,
    scoring::Scorer,
    sheet::{Row, Sheet},
    words::slice,
};
use crate::{
    ask::{
        answer::{Answer, Value},
        field::{Field, Kind},
    },
    network::{self, Inputs, Layout, Network},
};

/// The model is not asked if a value has this chance, since it then changes few answers.
const SURE: f32 = 0.97;
/// It weighs at most so many of the page's values, each with at least this chance.
const MAX_VALUES: usize = 8;
const MIN_CHANCE: f32 = 0.006;
/// It reads so many of the lines that have most of the question.
const LEADS: usize = 3;
/// At this chance, two to three in a hundred of the held-out questions get a wrong answer.
const ANSWER_AT: f32 = 0.83;
/// The word with which it was taught to abstain.
const NO_ANSWER: &str = "unanswerable";

features! {
    Opinion:
    // From the first networks.
    Odds Chance IsFirst Unfound
    // From the model.
    Likelihood Probability Unanswerable Margin LogShare Share
    // What says how far either can be trusted.
    OfText OfBool Counted Ranked Empty
}

/// What the networks read that weigh the model's opinion.
pub const LAYOUT: Layout = Layout { signals: &[], features: &[Opinion::NAMES] };

/// Those that ship. `cargo fit` writes them.
pub static NETWORKS: LazyLock<Vec<Network>> = LazyLock::new(|| LAYOUT.read(include_bytes!("reader_networks.bin")));

/// A value that the model weighs.
pub struct Proposal<'a> {
    /// `None` for a place that is empty.
    pub value: Option<Value>,
    /// What the first networks give it.
    pub chance: f32,
    /// `None` for a yes, a no or an option that no line of the page was taken for.
    row: Option<&'a Row>,
}

/// One question for the model.
pub struct Consultation<'a> {
    /// What it reads.
    pub passage: String,
    /// What it is asked.
    pub question: String,
    /// One for each proposal, then the one for no answer.
    pub replies: Vec<String>,
    /// The likeliest comes first.
    pub proposals: Vec<Proposal<'a>>,
    sheet: &'a Sheet,
    kind: Kind,
    /// The words that a proposal without a row rests on.
    evidence: String,
}

impl<'a> Consultation<'a> {
    /// `None` if the networks are sure, or if there is nothing to weigh.
    pub(super) fn new(
        reading: &Reading<'_>,
        field: &Field,
        sheet: &'a Sheet,
        ranked: &[(&'a Row, f32)],
    ) -> Option<Self> {
        // A line that only has the question's words may mean anything.
        if ranked.first().is_some_and(|(row, chance)| *chance >= SURE && !row.is_mention()) {
            return None;
        }
        let question = Question::new(field, reading);
        let leads = leads(&Scorer::new(reading, &question), LEADS);
        let likely = ranked.iter().take(MAX_VALUES).filter(|(_, chance)| *chance >= MIN_CHANCE);
        let found = likely.map(|(row, chance)| Proposal { value: row.value.clone(), chance: *chance, row: Some(row) });
        let mut proposals: Vec<Proposal<'a>> = found.collect();
        for value in possible_values(field).into_iter().map(Some).filter(|_| !leads.is_empty()) {
            if proposals.iter().all(|it| it.value != value) {
                proposals.push(Proposal { value, chance: MIN_CHANCE, row: None });
            }
        }
        proposals.iter().find(|it| it.value.is_some())?;
        let rows: Vec<&Row> = proposals.iter().filter_map(|it| it.row).collect();
        let quoted: Vec<String> = leads.iter().map(|at| quote(&reading.lines[*at], 0..0)).collect();
        Some(Self {
            passage: passage(reading, &rows, &leads),
            question: wording(&question),
            replies: proposals.iter().map(|it| it.reply(reading)).chain([NO_ANSWER.into()]).collect(),
            proposals,
            sheet,
            kind: field.kind,
            evidence: quoted.join(" | "),
        })
    }

    /// The first networks' odds for each proposal against none of them, as logarithms.
    pub fn odds(&self) -> Vec<f32> {
        let none = (1.0 - self.proposals.iter().map(|it| it.chance).sum::<f32>()).max(MIN_CHANCE);
        self.proposals.iter().map(|it| (it.chance / none).ln()).collect()
    }

    /// The inputs of the networks for each proposal, given the logarithm of each reply's likelihood.
    pub fn inputs(&self, likelihoods: &[f32]) -> Vec<Inputs> {
        let unanswerable = likelihoods.get(self.proposals.len()).copied().unwrap_or(0.0);
        let all = likelihoods.iter().map(|it| it.exp()).sum::<f32>().max(f32::MIN_POSITIVE).ln();
        let inputs = |(index, ((proposal, odds), own)): (usize, ((&Proposal<'_>, f32), &f32))| {
            let feature = |feature: Feature| proposal.row.map_or(0.0, |row| row.get(feature));
            let opinion = [
                (Opinion::Odds, odds / 2.0),
                (Opinion::Chance, proposal.chance),
                (Opinion::IsFirst, f32::from(index == 0)),
                (Opinion::Unfound, f32::from(proposal.row.is_none())),
                (Opinion::Likelihood, own.max(-10.0) / 3.0),
                (Opinion::Probability, own.exp()),
                (Opinion::Unanswerable, unanswerable.exp()),
                (Opinion::Margin, (own - unanswerable).clamp(-8.0, 8.0) / 3.0),
                (Opinion::LogShare, (own - all).max(-8.0) / 3.0),
                (Opinion::Share, (own - all).exp()),
                (Opinion::OfText, f32::from(self.kind == Kind::Text)),
                (Opinion::OfBool, f32::from(self.kind == Kind::Bool)),
                (Opinion::Counted, feature(Feature::Counted)),
                (Opinion::Ranked, feature(Feature::Picked)),
                (Opinion::Empty, feature(Feature::Empty)),
            ];
            LAYOUT.inputs(opinion.map(|(it, value)| (it as usize, value)), [[]; 0])
        };
        self.proposals.iter().zip(self.odds()).zip(likelihoods).enumerate().map(inputs).collect()
    }

    /// `None` unless one proposal is likely enough, now that the model has weighed them.
    pub fn answer(&self, likelihoods: &[f32], networks: &[Network]) -> Option<Answer> {
        let chances = network::chances(networks, &self.inputs(likelihoods));
        let (best, chance) = self.proposals.iter().zip(chances).max_by(|a, b| a.1.total_cmp(&b.1))?;
        match best.row {
            Some(row) => self.sheet.answer_with(row, chance, ANSWER_AT),
            None => (chance >= ANSWER_AT).then(|| answer(best.value.clone(), chance, self.evidence.clone())),
        }
    }
}

impl Proposal<'_> {
    /// The value in the words that the model would use, which are the page's where it has any.
    fn reply(&self, reading: &Reading<'_>) -> String {
        let written = self.row.map_or("", |row| slice(&reading.lines[row.standing.line].text, &row.standing.span));
        match &self.value {
            None => NO_ANSWER.to_owned(),
            Some(Value::Bool(yes)) => if *yes { "yes" } else { "no" }.to_owned(),
            Some(Value::Choice(text) | Value::Text(text)) => text.clone(),
            Some(Value::Number(number)) if written.is_empty() => number.to_string(),
            Some(_) => written.to_owned(),
        }
    }
}

/// All the values of a field that has only a few.
fn possible_values(field: &Field) -> Vec<Value> {
    match field.kind {
        Kind::Bool => vec![Value::Bool(true), Value::Bool(false)],
        Kind::Choice if field.options.len() <= MAX_VALUES => field.options.iter().cloned().map(Value::Choice).collect(),
        _ => Vec::new(),
    }
}

fn wording(question: &Question) -> String {
    let (text, is_whole) = (&question.text, question.text.ends_with('?'));
    match question.kind {
        Kind::Bool => format!("Question: {text} (yes, no or {NO_ANSWER})"),
        _ if is_whole || question.starts_with("what|how|when|where|why|who|which") => format!("Question: {text}"),
        _ => format!("Question: What is the {text}?"),
    }
}
