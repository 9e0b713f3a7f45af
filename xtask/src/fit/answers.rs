//! Fits the networks of the local answerer to the studied questions.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tabwire_targeting::ask::fitting::{self, FEATURES, Network, Row, Sheet, UNITS, chances};
use tabwire_targeting::ask::{Page, Value};
use tabwire_targeting::fitting::WordVectors;

use super::adam::{Adam, Step};
use crate::eval::ask::{self, Question};
use crate::labelled::{Labelled, Part};

const NETWORKS_FILE: &str = "crates/targeting/src/ask/local/networks.bin";
const NETWORKS: u64 = 8;
const BATCH: usize = 32;
const EPOCHS: usize = 12;
const STEP: Step = Step { rate: 0.006, decay: 0.1 };
/// How much a question with its answer taken away counts, beside a labelled one.
const REMOVED: f32 = 0.15;

/// A question's candidates, each with whether it is right.
struct Example {
    site: usize,
    rows: Vec<(Vec<(usize, f32)>, bool)>,
    /// "The page does not say" is right.
    is_null: bool,
    weight: f32,
}

impl Example {
    fn answerable(site: usize, sheet: &Sheet, is_right: impl Fn(&Row) -> bool, weight: f32) -> Self {
        let rows = sheet.inputs().into_iter().zip(sheet.rows.iter().map(is_right)).collect();
        Self { site, rows, is_null: false, weight }
    }

    fn unanswerable(site: usize, sheet: &Sheet, weight: f32) -> Self {
        let rows = sheet.inputs().into_iter().zip(sheet.rows.iter().map(|row| row.value.is_none())).collect();
        Self { site, rows, is_null: true, weight }
    }
}

/// Writes the networks, or with `parts` scores each part of the sites by networks that were fitted on the others.
pub(super) fn fit(vectors: &Path, parts: Option<usize>, verbose: bool) -> Result<()> {
    let bytes = fs::read(vectors)?;
    let vectors = WordVectors::read(&bytes).context("the word vectors are damaged")?;
    let studied = Labelled::<Question>::from_corpus(Part::Studied, None)?;
    let page = |label| Page::new(studied.page(label).tree.clone());
    let mut sheets = Vec::new();
    for (site, label) in &studied.labels {
        sheets.extend(fitting::sheet(&label.field()?, &page(label), &vectors).map(|sheet| (*site, label, sheet)));
    }
    let examples: Vec<_> = sheets.iter().flat_map(|(site, label, sheet)| examples(*site, label, sheet)).collect();
    let fit_on = |is_in: &dyn Fn(usize) -> bool| {
        let examples: Vec<_> = examples.iter().filter(|it| is_in(it.site)).collect();
        (0..NETWORKS).map(|seed| train(examples.clone(), seed)).collect::<Vec<_>>()
    };
    let Some(parts) = parts else {
        return Ok(fs::write(crate::root().join(NETWORKS_FILE), Network::write_all(&fit_on(&|_| true)))?);
    };
    let folds: Vec<_> = (0..parts).map(|part| fit_on(&|site| site % parts != part)).collect();
    let mut answers = Vec::new();
    for (site, label) in &studied.labels {
        answers.push(fitting::answer(&label.field()?, &page(label), &vectors, &folds[site % parts]));
    }
    println!("The studied questions, each site left out of the fitting");
    ask::report(studied.labels.iter().map(|(_, label)| label).zip(&answers), verbose).map(drop)
}

/// The question as it is, and as if its answer were not on the page, since few labels are null.
fn examples(site: usize, label: &Question, sheet: &Sheet) -> Vec<Example> {
    let is_right = |row: &Row| label.accepts(&row.value);
    if label.accepts(&None::<Value>) || !sheet.rows.iter().any(is_right) {
        return vec![Example::unanswerable(site, sheet, 1.0)];
    }
    vec![
        Example::answerable(site, sheet, is_right, 1.0),
        Example::unanswerable(site, &sheet.without(is_right), REMOVED),
    ]
}

fn train(mut examples: Vec<&Example>, seed: u64) -> Network {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut network = Network((0..=FEATURES).map(|_| std::array::from_fn(|_| 0.2 * (random.f32() - 0.5))).collect());
    // The units start out half for and half against, and the linear one at full strength.
    network.0[FEATURES] = std::array::from_fn(|at| if at % 2 == 0 { 0.5 } else { -0.5 });
    network.0[FEATURES][0] = 2.0;
    let mut adam = Adam::new((FEATURES + 1) * UNITS);
    let batches = examples.len().div_ceil(BATCH);
    for epoch in 0..EPOCHS {
        random.shuffle(&mut examples);
        for (index, batch) in examples.chunks(BATCH).enumerate() {
            let mut gradient = vec![[0.0; UNITS]; FEATURES + 1];
            for example in batch {
                learn(&network, example, &mut gradient);
            }
            let weights = network.0.as_flattened_mut().iter_mut().zip(gradient.into_iter().flatten());
            adam.update(0, weights, STEP.at(epoch * batches + index, EPOCHS * batches));
        }
    }
    network
}

/// Adds the gradient of the negative logarithm of the chance of all that is right.
fn learn(network: &Network, example: &Example, gradient: &mut [[f32; UNITS]]) {
    let (scores, units): (Vec<_>, Vec<_>) = example.rows.iter().map(|(row, _)| network.run(row)).unzip();
    let chances = chances(&scores);
    let of_rows = |is_right: bool| example.rows.iter().zip(&chances).filter(move |(row, _)| row.1 == is_right);
    let right: f32 = match example.is_null {
        true => 1.0 - of_rows(false).map(|(_, chance)| chance).sum::<f32>(),
        false => of_rows(true).map(|(_, chance)| chance).sum(),
    };
    for (((row, is_right), chance), units) in example.rows.iter().zip(&chances).zip(units) {
        let wanted = if *is_right { (chance / right.max(1e-12)).min(1.0) } else { 0.0 };
        let error = example.weight * (chance - wanted);
        if error.abs() < 1e-4 {
            continue;
        }
        let back: [f32; UNITS] =
            std::array::from_fn(|at| if at == 0 || units[at] > 0.0 { error * network.0[FEATURES][at] } else { 0.0 });
        gradient[FEATURES].iter_mut().zip(units).for_each(|(sum, unit)| *sum += error * unit);
        for (feature, value) in row {
            gradient[*feature].iter_mut().zip(back).for_each(|(sum, back)| *sum += back * value);
        }
    }
}
