//! Fits one network of the answerer to a softmax over each question's candidates and "the page does not say".

use fastrand::Rng;
use tabwire_targeting::ask::fitting::{Inputs, Network, OUTPUT_ROW, POOL_ROWS, Pass, UNITS, chances};

use super::adam::{Adam, Step};

const BATCH: usize = 32;
const EPOCHS: usize = 14;
const STEP: Step = Step { rate: 0.006, decay: 0.1 };
/// The share of the inputs that each batch does without, so that the network leans on no single one.
const DROPOUT: f32 = 0.2;
/// A candidate whose chance is this close to what it should be adds nothing to a step.
const NEGLIGIBLE: f32 = 1e-3;

/// A question's candidates, each with whether it is right.
pub(super) struct Example {
    pub site: usize,
    pub rows: Vec<(Inputs, bool)>,
    /// "The page does not say" is right.
    pub is_null: bool,
    pub weight: f32,
}

pub(super) fn fit(mut examples: Vec<&Example>, seed: u64) -> Network {
    let mut random = Rng::with_seed(seed);
    let mut network = Network((0..=OUTPUT_ROW).map(|_| std::array::from_fn(|_| 0.2 * (random.f32() - 0.5))).collect());
    // The units start out half for and half against, and the linear one at full strength.
    network.0[OUTPUT_ROW] = std::array::from_fn(|at| if at % 2 == 0 { 0.5 } else { -0.5 });
    network.0[OUTPUT_ROW][0] = 2.0;
    let (mut adam, mut passes) = (Adam::new((OUTPUT_ROW + 1) * UNITS), Vec::new());
    let batches = examples.len().div_ceil(BATCH);
    for epoch in 0..EPOCHS {
        random.shuffle(&mut examples);
        for (index, batch) in examples.chunks(BATCH).enumerate() {
            let scale =
                |row: usize| if row == OUTPUT_ROW { 1.0 } else { f32::from(random.f32() >= DROPOUT) / (1.0 - DROPOUT) };
            let scales: Vec<f32> = (0..=OUTPUT_ROW).map(scale).collect();
            let thinned = Network(scaled(&network.0, &scales).collect());
            let mut gradient = vec![[0.0; UNITS]; OUTPUT_ROW + 1];
            for example in batch {
                add_gradient(&thinned, example, &mut passes, &mut gradient);
            }
            let gradient: Vec<_> = scaled(&gradient, &scales).collect();
            let weights = network.0.as_flattened_mut().iter_mut().zip(gradient.as_flattened().iter().copied());
            adam.update(0, weights, STEP.at(epoch * batches + index, EPOCHS * batches));
        }
    }
    network
}

fn scaled(rows: &[[f32; UNITS]], scales: &[f32]) -> impl Iterator<Item = [f32; UNITS]> {
    rows.iter().zip(scales).map(|(row, scale)| row.map(|weight| weight * scale))
}

/// The loss is the negative logarithm of the chance of all that is right.
fn add_gradient(network: &Network, example: &Example, passes: &mut Vec<Pass>, gradient: &mut [[f32; UNITS]]) {
    passes.resize_with(passes.len().max(example.rows.len()), Pass::default);
    let scores: Vec<f32> =
        example.rows.iter().zip(&mut *passes).map(|((row, _), pass)| network.run(row, pass)).collect();
    let chances = chances(&scores);
    let of_rows = |is_right: bool| example.rows.iter().zip(&chances).filter(move |(row, _)| row.1 == is_right);
    let right: f32 = match example.is_null {
        true => 1.0 - of_rows(false).map(|(_, chance)| chance).sum::<f32>(),
        false => of_rows(true).map(|(_, chance)| chance).sum(),
    };
    for (((row, is_right), chance), pass) in example.rows.iter().zip(&chances).zip(&*passes) {
        let wanted = if *is_right { (chance / right.max(1e-12)).min(1.0) } else { 0.0 };
        let slope = example.weight * (chance - wanted);
        if slope.abs() > NEGLIGIBLE {
            go_back(network, row, pass, slope, gradient);
        }
    }
}

fn add_scaled(sums: &mut [f32; UNITS], values: &[f32; UNITS], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

/// Backpropagation for one candidate, whose score has this slope.
fn go_back(network: &Network, row: &Inputs, pass: &Pass, slope: f32, gradient: &mut [[f32; UNITS]]) {
    add_scaled(&mut gradient[OUTPUT_ROW], &pass.units, slope);
    let back = std::array::from_fn(|at| f32::from(at == 0 || pass.units[at] > 0.0) * slope * network.0[OUTPUT_ROW][at]);
    row.features.iter().for_each(|(feature, value)| add_scaled(&mut gradient[*feature], &back, *value));
    let mut pooled = [0.0; 2 * UNITS];
    for (at, value) in pass.pooled.as_flattened().iter().enumerate().filter(|(_, value)| **value > 0.0) {
        add_scaled(&mut gradient[POOL_ROWS + at], &back, *value);
        pooled[at] = network.0[POOL_ROWS + at].iter().zip(back).map(|(weight, back)| weight * back).sum();
    }
    for (term, units) in row.terms.iter().zip(&pass.terms) {
        let back = std::array::from_fn(|at| {
            let as_maximum = f32::from(units[at] == pass.pooled[1][at]) * pooled[UNITS + at];
            f32::from(units[at] > 0.0) * (pooled[at] / row.terms.len() as f32 + as_maximum)
        });
        term.iter().for_each(|(feature, value)| add_scaled(&mut gradient[*feature], &back, *value));
    }
}
