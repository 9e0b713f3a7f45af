//! Scores the local classifier on labelled targets, and fits its weights.

mod fit;
mod pages;
mod vectors;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use tabwire_targeting::fitting::{NAMES, PICK_AT, Sheet, WEIGHTS};
use tabwire_targeting::{Embedder, Purpose, Query, Verdict};

use self::pages::Page;
use self::vectors::StoredVectors;

const WEIGHTS_FILE: &str = "crates/targeting/src/target/local/weights.txt";
const OFFERED: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Targets {
    /// A folder of self-contained HTML pages.
    pages: PathBuf,
    /// Files of labels, one JSON object a line: page, action, target, accept (XPaths) and kind.
    #[arg(required = true)]
    labels: Vec<PathBuf>,
    /// Fit weights to the labels, and score each page with weights fitted on the others.
    #[arg(long)]
    fit: bool,
    /// Write the weights that were fitted on all the labels into the targeting crate.
    #[arg(long, requires = "fit")]
    write: bool,
    /// Score the ranker without its model too.
    #[arg(long)]
    lexical: bool,
    /// Print every miss.
    #[arg(long)]
    verbose: bool,
    /// Keep captures and embeddings in this folder. Empty it when a page changes.
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Label {
    page: String,
    action: String,
    target: String,
    accept: Vec<String>,
    kind: String,
    #[serde(skip)]
    file: String,
}

/// A label, with its candidates' features and which of them are right.
struct Example<'a> {
    label: &'a Label,
    query: &'a Query,
    sheet: Sheet,
    right: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Right,
    Wrong,
    Offered,
    Abstained,
}

impl Targets {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let labels: Vec<Label> = self
            .labels
            .iter()
            .map(|file| read(file))
            .collect::<anyhow::Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        ensure!(!labels.is_empty(), "there are no labels");
        let pages = pages::capture(&self.pages, &labels, self.cache.as_deref())?;
        let queries: Vec<Query> = labels.iter().map(|it| query(it, &pages[&it.page])).collect::<Result<_, _>>()?;
        let vectors = StoredVectors::open(self.cache.as_deref())?;

        let mut fitted = Vec::new();
        let rankers =
            [("lexical", None, &WEIGHTS.lexical), ("local", Some(&vectors as &dyn Embedder), &WEIGHTS.semantic)];
        for (name, embedder, shipped) in rankers {
            if embedder.is_none() && !self.lexical && !self.write {
                continue;
            }
            let mut examples = Vec::new();
            for (label, query) in labels.iter().zip(&queries) {
                let sheet = Sheet::new(query, embedder)?;
                let right = sheet.rows.iter().map(|row| pages[&label.page].accepts(label, row.id)).collect();
                examples.push(Example { label, query, sheet, right });
            }
            let verbose = self.verbose && embedder.is_some();
            if !self.fit {
                report(&format!("{name}, shipped weights"), &examples, |_| shipped, verbose);
                continue;
            }
            let all = fit::fit(&examples.iter().collect::<Vec<_>>(), &WEIGHTS.prior);
            let without = |page: &String| examples.iter().filter(|it| it.label.page != *page).collect::<Vec<_>>();
            let folds: BTreeMap<_, _> =
                pages.keys().map(|page| (page, fit::fit(&without(page), &WEIGHTS.prior))).collect();
            report(&format!("{name}, leaving one page out"), &examples, |it| &folds[&it.page], verbose);
            fitted.push(all);
        }
        vectors.save()?;
        if let ([lexical, semantic], true) = (fitted.as_slice(), self.write) {
            write_weights(lexical, semantic)?;
        }
        Ok(())
    }
}

fn read(file: &Path) -> anyhow::Result<Vec<Label>> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let parse =
        |line: &str| Ok(Label { file: name.to_string(), ..serde_json::from_str(line).context(line.to_owned())? });
    text.lines().filter(|line| !line.trim().is_empty()).map(parse).collect()
}

fn query(label: &Label, page: &Page) -> anyhow::Result<Query> {
    let purposes = [Purpose::Click, Purpose::Fill, Purpose::Select, Purpose::Check];
    let Some(purpose) = purposes.into_iter().find(|it| it.as_str() == label.action) else {
        bail!("{:?} is not an action", label.action);
    };
    Ok(Query::new(&page.tree, &label.target, purpose))
}

fn judge(example: &Example<'_>, weights: &[f32], pick_at: f32, verbose: bool) -> Outcome {
    let (verdict, ranked) = example.sheet.decide(weights, pick_at);
    let index = |id| example.sheet.rows.partition_point(|row| row.id < id);
    let is_right: Vec<bool> = ranked.iter().take(OFFERED).map(|it| example.right[index(it.id)]).collect();
    let outcome = match verdict {
        Verdict::Picked if is_right[0] => Outcome::Right,
        Verdict::Picked => Outcome::Wrong,
        _ if example.label.accept.is_empty() => Outcome::Right,
        _ if is_right.contains(&true) => Outcome::Offered,
        _ => Outcome::Abstained,
    };
    if verbose && outcome != Outcome::Right {
        println!("{outcome:?}: {} {:?}", example.label.page, example.label.target);
        let chance = |at: usize| ranked.iter().find(|it| index(it.id) == at).map_or(0.0, |it| it.confidence);
        let mut shown: Vec<usize> = ranked.iter().take(2).map(|it| index(it.id)).collect();
        if !shown.iter().any(|at| example.right[*at]) {
            shown.extend(example.right.iter().position(|right| *right));
        }
        for at in shown {
            let mark = if example.right[at] { '+' } else { '-' };
            println!("  {mark} {:.2} {:.150}", chance(at), example.query.candidates[at].label);
        }
    }
    outcome
}

fn report<'a>(title: &str, examples: &[Example<'_>], weights: impl Fn(&Label) -> &'a Vec<f32>, verbose: bool) {
    let mut tallies: BTreeMap<(&str, &str), [usize; 4]> = BTreeMap::new();
    for example in examples {
        let outcome = judge(example, weights(example.label), PICK_AT, verbose);
        for kind in [example.label.kind.as_str(), "ALL"] {
            tallies.entry((&example.label.file, kind)).or_default()[outcome as usize] += 1;
        }
    }
    println!("{title}: right, wrong, offered, abstained");
    for ((file, kind), counts) in tallies {
        let total: usize = counts.iter().sum();
        let shares = counts.map(|count| format!("{:5.1}%", 100.0 * count as f64 / total as f64));
        println!("  {file:8} {kind:10} {} of {total}", shares.join(" "));
    }
    for pick_at in [0.5, 0.6, 0.7, 0.8, 0.9] {
        let outcomes: Vec<_> = examples.iter().map(|it| judge(it, weights(it.label), pick_at, false)).collect();
        let share =
            |outcome| 100.0 * outcomes.iter().filter(|it| **it == outcome).count() as f64 / outcomes.len() as f64;
        println!("  picking at {pick_at}: {:5.1}% {:5.1}%", share(Outcome::Right), share(Outcome::Wrong));
    }
}

fn write_weights(lexical: &[f32], semantic: &[f32]) -> anyhow::Result<()> {
    let mut text =
        String::from("# `cargo xtask eval targets --fit --write` keeps the prior and writes the other columns.\n");
    writeln!(text, "{:22} {:>7} {:>7} {:>8}", "# feature", "prior", "lexical", "semantic")?;
    for (at, name) in NAMES.iter().enumerate() {
        writeln!(text, "{name:22} {:7.2} {:7.2} {:8.2}", WEIGHTS.prior[at], lexical[at], semantic[at])?;
    }
    Ok(std::fs::write(crate::root().join(WEIGHTS_FILE), text)?)
}
