//! The small neural network that scores a candidate answer, and the file that holds several of them.
//!
//! A first layer reads each word of the question by itself. The mean and the maximum of its units over the words then
//! join the candidate's other features in a second layer.

use std::sync::LazyLock;

use super::{features::Feature, term_features::TermFeature};

/// The width of both layers. The second one's first unit is linear, and all others are rectified.
pub const UNITS: usize = 32;
/// Where each part of the weights starts. The rows for the candidate's features come first.
pub(super) const TERM_ROWS: usize = Feature::NAMES.len();
/// The rows for the first layer's means, and then for its maxima.
pub const POOL_ROWS: usize = TERM_ROWS + TermFeature::NAMES.len();
/// The last row, which sums the second layer up.
pub const OUTPUT_ROW: usize = POOL_ROWS + 2 * UNITS;

/// The networks that ship. `cargo fit` writes them.
pub static NETWORKS: LazyLock<Vec<Network>> =
    LazyLock::new(|| Network::read_all(include_bytes!("networks.bin")).unwrap_or_default());

/// What describes one candidate: the numbers that are not 0, each with its row of the weights.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Of the candidate as a whole.
    pub features: Vec<(usize, f32)>,
    /// Of each word of the question, at the candidate's place.
    pub terms: Vec<Vec<(usize, f32)>>,
}

/// What each unit gave for one candidate.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// The first layer, for each word.
    pub terms: Vec<[f32; UNITS]>,
    /// Its means and maxima.
    pub pooled: [[f32; UNITS]; 2],
    /// The second layer.
    pub units: [f32; UNITS],
}

/// The weights, in rows.
#[derive(Clone, Debug)]
pub struct Network(pub Vec<[f32; UNITS]>);

impl Network {
    /// The file starts with the names of the features, so that it cannot be read with others than it was fitted on.
    fn header() -> Vec<u8> {
        format!("{}\n{}\n{UNITS}\n", Feature::NAMES.join(" "), TermFeature::NAMES.join(" ")).into_bytes()
    }

    fn read_all(bytes: &[u8]) -> Option<Vec<Self>> {
        let (numbers, _) = bytes.strip_prefix(Self::header().as_slice())?.as_chunks();
        let (rows, _) = numbers.as_chunks::<UNITS>();
        let network = |rows: &[[[u8; 4]; UNITS]]| Self(rows.iter().map(|row| row.map(f32::from_le_bytes)).collect());
        Some(rows.chunks_exact(OUTPUT_ROW + 1).map(network).collect())
    }

    /// The bytes of the file.
    pub fn write_all(networks: &[Self]) -> Vec<u8> {
        let weights = networks.iter().flat_map(|network| network.0.as_flattened());
        Self::header().into_iter().chain(weights.flat_map(|weight| weight.to_le_bytes())).collect()
    }

    /// The logarithm of a candidate's odds against "the page does not say".
    #[inline]
    pub fn run(&self, inputs: &Inputs, pass: &mut Pass) -> f32 {
        let (mut mean, mut most) = ([0.0_f32; UNITS], [0.0_f32; UNITS]);
        let share = 1.0 / inputs.terms.len().max(1) as f32;
        pass.terms.clear();
        for term in &inputs.terms {
            let mut units = self.sum([0.0; UNITS], term.iter().copied());
            for at in 0..UNITS {
                units[at] = units[at].max(0.0);
                (mean[at], most[at]) = (mean[at] + share * units[at], most[at].max(units[at]));
            }
            pass.terms.push(units);
        }
        pass.pooled = [mean, most];
        let units = self.sum([0.0; UNITS], inputs.features.iter().copied());
        pass.units = self.sum(units, (POOL_ROWS..).zip(pass.pooled.as_flattened().iter().copied()));
        pass.units[1..].iter_mut().for_each(|unit| *unit = unit.max(0.0));
        self.0.last().map_or(0.0, |output| output.iter().zip(pass.units).map(|(a, b)| a * b).sum())
    }

    #[inline]
    fn sum(&self, mut units: [f32; UNITS], inputs: impl Iterator<Item = (usize, f32)>) -> [f32; UNITS] {
        for (row, value) in inputs.filter_map(|(row, value)| Some((self.0.get(row)?, value))) {
            units.iter_mut().zip(row).for_each(|(unit, weight)| *unit += value * weight);
        }
        units
    }
}

/// Each score's share, beside a score of 0 for none of them.
pub fn chances(scores: &[f32]) -> Vec<f32> {
    let top = scores.iter().copied().fold(0.0, f32::max);
    let sum = (-top).exp() + scores.iter().map(|score| (score - top).exp()).sum::<f32>();
    scores.iter().map(|score| (score - top).exp() / sum).collect()
}
