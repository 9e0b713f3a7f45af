//! Scores the local classifier on labelled targets.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use tabwire_targeting::fitting::{Bar, LEXICAL_NETWORKS, NETWORKS, PICK_AT, Sheet, VECTORS, WordVectors};
use tabwire_targeting::{Candidate, Purpose, Query, Verdict};

use crate::labelled::{Label, Labelled, Source};

const OFFERED: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Targets {
    #[command(flatten)]
    source: Source,
    /// Score the classifier without its word vectors.
    #[arg(long)]
    lexical: bool,
}

#[derive(Deserialize)]
pub(crate) struct Target {
    page: String,
    action: String,
    pub target: String,
    pub accept: Vec<String>,
    pub kind: String,
}

impl Label for Target {
    const FILE: &str = "targets.jsonl";

    fn page(&self) -> &str {
        &self.page
    }

    fn elements(&self) -> &[String] {
        &self.accept
    }
}

/// A label, with its candidates' numbers and which of them are right.
#[derive(Clone)]
pub(crate) struct Example<'a> {
    pub label: &'a Target,
    pub site: usize,
    pub query: Query,
    pub sheet: Sheet,
    /// For each row of the sheet.
    pub right: Vec<bool>,
    /// Every candidate that is right, on the sheet or not.
    pub right_candidates: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Right,
    Wrong,
    Offered,
    Abstained,
}

impl Targets {
    pub(crate) fn run(self) -> Result<()> {
        let labelled = self.source.load()?;
        let none = WordVectors::default();
        let (vectors, networks) = if self.lexical { (&none, &*LEXICAL_NETWORKS) } else { (&*VECTORS, &*NETWORKS) };
        let examples = examples(&labelled, |_| vectors)?;
        let chances: Vec<_> = examples.iter().map(|it| it.sheet.chances(networks)).collect();
        let (right, wrong) = report(&examples, &chances, self.source.verbose);
        self.source.hold_to_bar(right, wrong)
    }
}

/// `vectors` gives the word vectors for a site.
pub(crate) fn examples<'a, 'v>(
    labelled: &'a Labelled<Target>,
    vectors: impl Fn(usize) -> &'v WordVectors<'v>,
) -> Result<Vec<Example<'a>>> {
    let mut queries = HashMap::new();
    let mut examples = Vec::new();
    for (site, label) in &labelled.labels {
        let purposes = [Purpose::Click, Purpose::Fill, Purpose::Select, Purpose::Check];
        let purpose = purposes.into_iter().find(|it| it.as_str() == label.action);
        let (purpose, page) =
            (purpose.with_context(|| format!("{:?} is not an action", label.action))?, labelled.page(label));
        let mut query =
            queries.entry((&label.page, purpose)).or_insert_with(|| Query::new(&page.tree, "", purpose)).clone();
        query.target.clone_from(&label.target);
        let sheet = Sheet::new(&query, vectors(*site));
        let right = sheet.rows.iter().map(|row| page.accepts(&label.accept, row.id)).collect();
        let right_candidates = page.accepted_among(&label.accept, &query.candidates);
        examples.push(Example { label, site: *site, query, sheet, right, right_candidates });
    }
    Ok(examples)
}

impl Example<'_> {
    /// The same description on the page without what it means, so that the right answer is to abstain.
    pub(crate) fn without_its_answer(&self, vectors: &WordVectors<'_>) -> Self {
        let others = self.query.candidates.iter().enumerate().filter(|(at, _)| !self.right_candidates.contains(at));
        let mut query = self.query.clone();
        query.candidates = others.map(|(_, it)| it.clone()).collect::<Arc<[Candidate]>>();
        let sheet = Sheet::new(&query, vectors);
        Self { right: vec![false; sheet.rows.len()], right_candidates: Vec::new(), query, sheet, ..*self }
    }

    fn judge(&self, chances: &[f32], pick_at: f32) -> Outcome {
        let (verdict, ranked) = self.sheet.decide(chances, pick_at);
        let index = |id| self.sheet.rows.partition_point(|row| row.id < id);
        let is_right: Vec<bool> = ranked.iter().take(OFFERED).map(|it| self.right[index(it.id)]).collect();
        match verdict {
            Verdict::Picked if is_right[0] => Outcome::Right,
            Verdict::Picked => Outcome::Wrong,
            _ if self.label.accept.is_empty() => Outcome::Right,
            _ if is_right.contains(&true) => Outcome::Offered,
            _ => Outcome::Abstained,
        }
    }

    /// The bar that keeps a candidate from being picked, and whether that candidate is right.
    fn barred_pick(&self, chances: &[f32]) -> Option<(Bar, bool)> {
        let mut sheet = Sheet { rows: self.sheet.rows.clone(), inputs: Vec::new() };
        sheet.rows.iter_mut().for_each(|row| row.bar = None);
        let (Verdict::Picked, ranked) = sheet.decide(chances, PICK_AT) else { return None };
        let at = sheet.rows.iter().position(|row| row.id == ranked[0].id)?;
        Some((self.sheet.rows[at].bar?, self.right[at]))
    }

    /// Prints the first two candidates and a right one, each with what bars it.
    fn explain(&self, outcome: Outcome, chances: &[f32]) {
        println!("{outcome:?} {} {:?}", self.label.kind, self.label.target);
        let (_, ranked) = self.sheet.decide(chances, PICK_AT);
        let index = |id| self.query.candidates.partition_point(|it| it.id < id);
        let mut shown: Vec<usize> = ranked.iter().take(2).map(|it| index(it.id)).collect();
        if !shown.iter().any(|at| self.right_candidates.contains(at)) {
            shown.extend(self.right_candidates.first());
        }
        for (at, candidate) in shown.into_iter().map(|at| (at, &self.query.candidates[at])) {
            let chance = ranked
                .iter()
                .find(|it| it.id == candidate.id)
                .map_or("    ".into(), |it| format!("{:.2}", it.confidence));
            let bar = self.sheet.rows.iter().find(|row| row.id == candidate.id).and_then(|row| row.bar);
            let bar = bar.map(|it| format!("[{it:?}] ")).unwrap_or_default();
            let mark = if self.right_candidates.contains(&at) { '+' } else { '-' };
            println!("  {mark} {chance} {bar}{:.130}", candidate.label);
        }
    }
}

/// Prints the outcomes by kind, and gives the percentages of right and wrong.
pub(crate) fn report(examples: &[Example<'_>], chances: &[Vec<f32>], verbose: bool) -> (f64, f64) {
    let mut tallies: BTreeMap<&str, [usize; 4]> = BTreeMap::new();
    for (example, chances) in examples.iter().zip(chances) {
        let outcome = example.judge(chances, PICK_AT);
        if verbose && outcome != Outcome::Right {
            example.explain(outcome, chances);
        }
        for kind in [example.label.kind.as_str(), "all"] {
            tallies.entry(kind).or_default()[outcome as usize] += 1;
        }
    }
    if verbose {
        let mut bars: BTreeMap<String, [usize; 2]> = BTreeMap::new();
        for (bar, is_right) in examples.iter().zip(chances).filter_map(|(it, chances)| it.barred_pick(chances)) {
            bars.entry(format!("{bar:?}")).or_default()[usize::from(is_right)] += 1;
        }
        bars.iter().for_each(|(bar, [wrong, right])| println!("{bar} stops {wrong} wrong and {right} right picks"));
    }
    println!("{:12}  right  wrong offered neither", "");
    for (kind, counts) in tallies {
        let total: usize = counts.iter().sum();
        let shares = counts.map(|count| format!("{:5.1}%", 100.0 * count as f64 / total as f64));
        println!("  {kind:10} {} of {total}", shares.join(" "));
    }
    let shares = |pick_at: f32| {
        let outcomes: Vec<_> = examples.iter().zip(chances).map(|(it, chances)| it.judge(chances, pick_at)).collect();
        let share =
            |outcome| 100.0 * outcomes.iter().filter(|it| **it == outcome).count() as f64 / outcomes.len() as f64;
        (share(Outcome::Right), share(Outcome::Wrong))
    };
    let others = [0.5, 0.6, 0.7, 0.75, 0.8, 0.9]
        .map(|at| (at, shares(at)))
        .map(|(at, (right, wrong))| format!("{at}: {right:.1}% {wrong:.1}%"));
    println!("  right and wrong if picking at {}", others.join(", "));
    shares(PICK_AT)
}
