//! The small neural network that scores a candidate answer, and the file that holds several of them.

use std::sync::LazyLock;

use super::features::Feature;

/// How many numbers can describe a candidate.
pub const FEATURES: usize = Feature::NAMES.len();
/// The hidden units. The first is linear, and the others are rectified.
pub const UNITS: usize = 32;

/// The networks that ship. `cargo fit` writes them.
pub(super) static NETWORKS: LazyLock<Vec<Network>> =
    LazyLock::new(|| Network::read_all(include_bytes!("networks.bin")).unwrap_or_default());

/// The weights: a row for each feature, and then the row that sums the units up.
#[derive(Clone, Debug)]
pub struct Network(pub Vec<[f32; UNITS]>);

impl Network {
    /// The file starts with the names of the features, so that it cannot be read with others than it was fitted on.
    fn header() -> Vec<u8> {
        format!("{}\n{UNITS}\n", Feature::NAMES.join(" ")).into_bytes()
    }

    fn read_all(bytes: &[u8]) -> Option<Vec<Self>> {
        let (numbers, _) = bytes.strip_prefix(Self::header().as_slice())?.as_chunks();
        let (rows, _) = numbers.as_chunks::<UNITS>();
        let network = |rows: &[[[u8; 4]; UNITS]]| Self(rows.iter().map(|row| row.map(f32::from_le_bytes)).collect());
        Some(rows.chunks_exact(FEATURES + 1).map(network).collect())
    }

    /// The bytes of the file.
    pub fn write_all(networks: &[Self]) -> Vec<u8> {
        let weights = networks.iter().flat_map(|network| network.0.as_flattened());
        Self::header().into_iter().chain(weights.flat_map(|weight| weight.to_le_bytes())).collect()
    }

    /// The logarithm of a candidate's odds against "the page does not say", and what each unit gave.
    #[inline]
    pub fn run(&self, features: &[(usize, f32)]) -> (f32, [f32; UNITS]) {
        let mut units = [0.0_f32; UNITS];
        for (row, value) in features.iter().filter_map(|(feature, value)| Some((self.0.get(*feature)?, value))) {
            units = std::array::from_fn(|at| units[at] + value * row[at]);
        }
        units[1..].iter_mut().for_each(|unit| *unit = unit.max(0.0));
        (self.0.last().map_or(0.0, |output| output.iter().zip(units).map(|(a, b)| a * b).sum()), units)
    }
}

/// Each score's share, beside a score of 0 for none of them.
pub fn chances(scores: &[f32]) -> Vec<f32> {
    let top = scores.iter().copied().fold(0.0, f32::max);
    let sum = (-top).exp() + scores.iter().map(|score| (score - top).exp()).sum::<f32>();
    scores.iter().map(|score| (score - top).exp() / sum).collect()
}
