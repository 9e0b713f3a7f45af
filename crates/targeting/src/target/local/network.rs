//! The small neural network that scores a candidate, and the file that holds several of them.

use std::sync::LazyLock;

use super::{features::Features, signals::Signals, standing::Standing, traits::Traits};
use crate::vectors::dot;

/// How many numbers describe a word of the description, for one candidate.
pub const SIGNALS: usize = Signals::NAMES.len();
/// How many describe a candidate as a whole.
const FEATURES: usize = Traits::NAMES.len() + Standing::NAMES.len() + Features::NAMES.len();
/// The units that read a word's signals. Their mean and their maximum over the words go on.
pub const WORD_UNITS: usize = 32;
/// The units that read those and the features.
pub const UNITS: usize = 48;

/// The networks that ship. `cargo fit` writes them.
pub static NETWORKS: LazyLock<Vec<Network>> =
    LazyLock::new(|| Network::read_all(include_bytes!("networks.bin")).unwrap_or_default());

/// Those that were fitted without the word vectors.
pub static LEXICAL_NETWORKS: LazyLock<Vec<Network>> =
    LazyLock::new(|| Network::read_all(include_bytes!("lexical_networks.bin")).unwrap_or_default());

/// Each layer has a row of weights for each input, and a last one of biases. Most inputs are 0, and their rows are skipped.
#[derive(Clone, Debug)]
pub struct Network {
    /// The layer that reads one word.
    pub words: Vec<f32>,
    /// The layer that reads the candidate.
    pub hidden: Vec<f32>,
    /// The score, from the hidden units and directly from their inputs.
    pub output: Vec<f32>,
}

/// What the units gave for one candidate.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// For each word.
    pub words: Vec<[f32; WORD_UNITS]>,
    /// The hidden units, then their inputs: the means, the maxima, the features, and 1.
    pub layer: Vec<f32>,
    /// The logarithm of its odds against "none of them".
    pub score: f32,
}

impl Network {
    /// A network for candidates with so many features, with every weight 0.
    pub fn blank(features: usize) -> Self {
        let inputs = 2 * WORD_UNITS + features + 1;
        Self {
            words: vec![0.0; WORD_UNITS * (SIGNALS + 1)],
            hidden: vec![0.0; UNITS * inputs],
            output: vec![0.0; UNITS + inputs],
        }
    }

    /// Every weight, in the order of the file.
    pub fn weights(&mut self) -> impl Iterator<Item = &mut f32> {
        self.words.iter_mut().chain(&mut self.hidden).chain(&mut self.output)
    }

    /// The file starts with the names of the inputs, so that it cannot be read with others than it was fitted on.
    fn header() -> Vec<u8> {
        let names = [Signals::NAMES, Traits::NAMES, Standing::NAMES, Features::NAMES].map(|it| it.join(" "));
        format!("{}\n{WORD_UNITS} {UNITS}\n", names.join("\n")).into_bytes()
    }

    fn read_all(bytes: &[u8]) -> Option<Vec<Self>> {
        let (numbers, _) = bytes.strip_prefix(Self::header().as_slice())?.as_chunks();
        let network = |numbers: &[[u8; 4]]| {
            let mut network = Self::blank(FEATURES);
            network.weights().zip(numbers).for_each(|(weight, bytes)| *weight = f32::from_le_bytes(*bytes));
            network
        };
        Some(numbers.chunks_exact(Self::blank(FEATURES).weights().count()).map(network).collect())
    }

    /// The bytes of the file.
    pub fn write_all(networks: &mut [Self]) -> Vec<u8> {
        Self::header()
            .into_iter()
            .chain(networks.iter_mut().flat_map(Self::weights).flat_map(|it| it.to_le_bytes()))
            .collect()
    }

    /// Scores a candidate, and leaves what each unit gave in `pass`.
    pub fn run(&self, signals: &[f32], features: &[f32], pass: &mut Pass) -> f32 {
        let ((words, _), (hidden, _)) = (self.words.as_chunks(), self.hidden.as_chunks::<UNITS>());
        pass.words.clear();
        pass.words.extend(signals.chunks_exact(SIGNALS).map(|word| fire(words, word)));
        let (mut means, mut maxima) = ([0.0; WORD_UNITS], [0.0_f32; WORD_UNITS]);
        let share = 1.0 / pass.words.len().max(1) as f32;
        for word in &pass.words {
            means = std::array::from_fn(|at| means[at] + share * word[at]);
            maxima = std::array::from_fn(|at| maxima[at].max(word[at]));
        }
        pass.layer.clear();
        for part in [&[0.0; UNITS][..], &means, &maxima, features] {
            pass.layer.extend_from_slice(part);
        }
        let (units, inputs) = pass.layer.split_at_mut(UNITS);
        units.copy_from_slice(&fire(hidden, inputs));
        pass.layer.push(1.0);
        pass.score = dot(&self.output, &pass.layer);
        pass.score
    }
}

/// What a layer's units give for these inputs.
fn fire<const N: usize>(rows: &[[f32; N]], inputs: &[f32]) -> [f32; N] {
    let mut sums = rows.last().copied().unwrap_or([0.0; N]);
    for (row, input) in rows.iter().zip(inputs).filter(|(_, input)| **input != 0.0) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
    }
    sums.map(|sum| sum.max(0.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_networks_that_ship_were_fitted_on_these_inputs() {
        assert!(!super::NETWORKS.is_empty() && !super::LEXICAL_NETWORKS.is_empty(), "run `cargo fit`");
    }
}
