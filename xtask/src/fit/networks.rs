//! Fits networks to a softmax over each example's candidates and "none of them".

use fastrand::Rng;
use tabwire_targeting::fitting::{Network, Pass, Row, SIGNALS, UNITS, WORD_UNITS, dot};

use super::adam::{Adam, Step};
use crate::eval::targets::Example;

const EPOCHS: usize = 14;
const STEP: Step = Step { rate: 0.006, decay: 0.1 };
/// The share of the examples that each epoch also sees with their answers taken off the page.
const UNANSWERABLE: f32 = 0.15;
const DROPOUT: f32 = 0.05;
const BATCH: usize = 16;
/// A candidate whose chance is this close to what it should be adds nothing to a step.
const NEGLIGIBLE: f32 = 2e-3;

/// Fits `count` networks, two at a time.
pub(super) fn fit(examples: &[&Example<'_>], unanswerable: &[&Example<'_>], count: usize) -> Vec<Network> {
    // A label whose element is not on its sheet says nothing about weights.
    let examples: Vec<_> =
        examples.iter().filter(|it| it.label.accept.is_empty() || it.right.contains(&true)).copied().collect();
    let half = |first: usize| {
        (first..count).step_by(2).map(|seed| fit_one(&examples, unanswerable, seed as u64)).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(|| half(1));
        [half(0), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))].concat()
    })
}

fn fit_one(examples: &[&Example<'_>], unanswerable: &[&Example<'_>], seed: u64) -> Network {
    let mut random = Rng::with_seed(seed);
    let features = examples.iter().find_map(|it| it.sheet.rows.first()).map_or(0, |row| row.features.len());
    let mut network = Network::blank(features);
    network.weights().for_each(|weight| *weight = 0.3 * (random.f32() - 0.5));
    let (mut adam, mut passes) = (Adam::new(network.weights().count()), Vec::new());
    for epoch in 0..EPOCHS {
        let mut order = examples.to_vec();
        order.extend(unanswerable.iter().filter(|_| random.f32() < UNANSWERABLE));
        random.shuffle(&mut order);
        let batches = order.len().div_ceil(BATCH);
        for (at, batch) in order.chunks(BATCH).enumerate() {
            let mut gradient = Network::blank(features);
            for example in batch {
                add_gradient(&network, &with_dropout(example, &mut random), &example.right, &mut passes, &mut gradient);
            }
            let mut first = 0;
            let layers = [&mut network.words, &mut network.hidden, &mut network.output];
            for (layer, slopes) in layers.into_iter().zip([gradient.words, gradient.hidden, gradient.output]) {
                let weights = layer.iter_mut().zip(slopes.iter().map(|it| it / BATCH as f32));
                adam.update(first, weights, STEP.at(epoch * batches + at, EPOCHS * batches));
                first += slopes.len();
            }
        }
    }
    network
}

/// The example's rows with a few inputs set to 0 in all of them, so that the network leans on no single one.
fn with_dropout(example: &Example<'_>, random: &mut Rng) -> Vec<Row> {
    let mut rows = example.sheet.rows.clone();
    let features = rows.first().map_or(0, |row| row.features.len());
    for at in (0..features).filter(|_| random.f32() < DROPOUT) {
        rows.iter_mut().for_each(|row| row.features[at] = 0.0);
    }
    for at in (0..SIGNALS).filter(|_| random.f32() < DROPOUT) {
        rows.iter_mut().flat_map(|row| row.signals.iter_mut().skip(at).step_by(SIGNALS)).for_each(|it| *it = 0.0);
    }
    rows
}

/// The loss is the negative logarithm of the chance of the right rows together, or of "none" if there is none.
fn add_gradient(network: &Network, rows: &[Row], right: &[bool], passes: &mut Vec<Pass>, gradient: &mut Network) {
    passes.resize_with(passes.len().max(rows.len()), Pass::default);
    let scores: Vec<f32> =
        rows.iter().zip(passes.iter_mut()).map(|(row, pass)| network.run(&row.signals, &row.features, pass)).collect();
    let highest = scores.iter().copied().fold(0.0, f32::max);
    let odds: Vec<f32> = scores.iter().map(|score| (score - highest).max(-60.0).exp()).collect();
    let total = (-highest).exp() + odds.iter().sum::<f32>();
    let of_right: f32 = odds.iter().zip(right).filter(|(_, right)| **right).map(|(odds, _)| odds).sum();
    for (((row, pass), odds), is_right) in rows.iter().zip(passes.iter()).zip(odds).zip(right) {
        let slope = odds / total - if *is_right { odds / of_right } else { 0.0 };
        if slope.abs() > NEGLIGIBLE {
            go_back(network, row, pass, slope, gradient);
        }
    }
}

fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

/// Backpropagation for one row, whose score has this slope.
fn go_back(network: &Network, row: &Row, pass: &Pass, slope: f32, gradient: &mut Network) {
    add_scaled(&mut gradient.output, &pass.layer, slope);
    let (units, inputs) = pass.layer.split_at(UNITS);
    let slopes: [f32; UNITS] =
        std::array::from_fn(|unit| if units[unit] > 0.0 { slope * network.output[unit] } else { 0.0 });
    add_outer_product(&mut gradient.hidden, inputs, &slopes);
    let pooled: [f32; 2 * WORD_UNITS] = std::array::from_fn(|at| match inputs[at] > 0.0 {
        true => slope * network.output[UNITS + at] + dot(&network.hidden[at * UNITS..][..UNITS], &slopes),
        false => 0.0,
    });
    for (signals, word) in row.signals.chunks_exact(SIGNALS).zip(&pass.words) {
        let slopes: [f32; WORD_UNITS] = std::array::from_fn(|unit| {
            let as_maximum = if word[unit] == inputs[WORD_UNITS + unit] { pooled[WORD_UNITS + unit] } else { 0.0 };
            if word[unit] > 0.0 { pooled[unit] / pass.words.len() as f32 + as_maximum } else { 0.0 }
        });
        add_outer_product(&mut gradient.words, signals, &slopes);
        add_scaled(&mut gradient.words[SIGNALS * WORD_UNITS..], &slopes, 1.0);
    }
}

fn add_outer_product<const N: usize>(rows: &mut [f32], inputs: &[f32], slopes: &[f32; N]) {
    for (row, input) in rows.as_chunks_mut::<N>().0.iter_mut().zip(inputs).filter(|(_, input)| **input != 0.0) {
        add_scaled(row, slopes, *input);
    }
}
