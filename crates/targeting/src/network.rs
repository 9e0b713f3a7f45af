//! The small neural networks that score a candidate, for a target or for a question, and the files that hold them.
//!
//! A first layer reads each word of the request by itself. The mean and the maximum of its units over the words then
//! join the candidate's other features in a second layer.

/// The width of both layers. The second one's first unit is linear, and all others are rectified.
pub const UNITS: usize = 48;
/// The rows of the weights that read the first layer's means and then its maxima come first. This one follows, and sums
/// the second layer up.
pub const OUTPUT_ROW: usize = 2 * UNITS;
/// The biases of the first layer, and then those of the second.
pub const BIAS_ROWS: [usize; 2] = [OUTPUT_ROW + 1, OUTPUT_ROW + 2];
/// Each input has a row from here on.
const INPUT_ROWS: usize = OUTPUT_ROW + 3;

/// The numbers that are not 0, each with its row of the weights.
pub type Sparse = Vec<(u16, f32)>;

/// What describes one candidate.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The candidate as a whole.
    pub features: Sparse,
    /// Each word of the request, at the candidate's place.
    pub words: Vec<Sparse>,
}

/// The names of the inputs that a kind of network has.
#[derive(Debug)]
pub struct Layout {
    /// Those of a word.
    pub(crate) signals: &'static [&'static str],
    /// Those of a candidate, in groups.
    pub(crate) features: &'static [&'static [&'static str]],
}

impl Layout {
    /// The features come with their indexes, and each word's signals in order.
    pub(crate) fn inputs<Signals: IntoIterator<Item = f32>>(
        &self,
        features: impl IntoIterator<Item = (usize, f32)>,
        words: impl IntoIterator<Item = Signals>,
    ) -> Inputs {
        let entry = |(at, value): (usize, f32)| (value != 0.0).then_some(((INPUT_ROWS + at) as u16, value));
        Inputs {
            features: features.into_iter().filter_map(|(at, value)| entry((self.signals.len() + at, value))).collect(),
            words: words.into_iter().map(|it| it.into_iter().enumerate().filter_map(entry).collect()).collect(),
        }
    }

    /// How many rows of weights a network has.
    pub fn rows(&self) -> usize {
        INPUT_ROWS + self.signals.len() + self.features.iter().map(|it| it.len()).sum::<usize>()
    }

    /// A file starts with the names of the inputs, so that it cannot be read with others than it was fitted on.
    fn header(&self) -> Vec<u8> {
        format!("{}\n{}\n{UNITS}\n", self.signals.join(" "), self.features.concat().join(" ")).into_bytes()
    }

    /// The networks in a file, or none if it has other inputs.
    pub(crate) fn read(&self, bytes: &[u8]) -> Vec<Network> {
        let (numbers, _) = bytes.strip_prefix(self.header().as_slice()).unwrap_or_default().as_chunks();
        let (rows, _) = numbers.as_chunks::<UNITS>();
        let network = |rows: &[[[u8; 4]; UNITS]]| Network(rows.iter().map(|row| row.map(f32::from_le_bytes)).collect());
        rows.chunks_exact(self.rows()).map(network).collect()
    }

    /// The bytes of a file.
    pub fn write(&self, networks: &[Network]) -> Vec<u8> {
        let weights = networks.iter().flat_map(|network| network.0.as_flattened());
        self.header().into_iter().chain(weights.flat_map(|weight| weight.to_le_bytes())).collect()
    }
}

/// What each unit gave for one candidate.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The first layer, for each word.
    pub words: Vec<[f32; UNITS]>,
    /// Its means and maxima.
    pub pooled: [[f32; UNITS]; 2],
    /// The second layer.
    pub units: [f32; UNITS],
}

impl Default for Pass {
    fn default() -> Self {
        Self { words: Vec::new(), pooled: [[0.0; UNITS]; 2], units: [0.0; UNITS] }
    }
}

/// The weights, in rows.
#[derive(Clone, Debug)]
pub struct Network(pub Vec<[f32; UNITS]>);

impl Network {
    /// The logarithm of a candidate's odds against "none of them".
    pub fn run(&self, inputs: &Inputs, pass: &mut Pass) -> f32 {
        let row = |at: usize| self.0.get(at).copied().unwrap_or([0.0; UNITS]);
        let entry = |(row, value): &(u16, f32)| (usize::from(*row), *value);
        let (mut mean, mut most) = ([0.0_f32; UNITS], [0.0_f32; UNITS]);
        let share = 1.0 / inputs.words.len().max(1) as f32;
        pass.words.clear();
        for word in &inputs.words {
            let mut units = self.sum(row(BIAS_ROWS[0]), word.iter().map(entry));
            for at in 0..UNITS {
                units[at] = units[at].max(0.0);
                (mean[at], most[at]) = (mean[at] + share * units[at], most[at].max(units[at]));
            }
            pass.words.push(units);
        }
        pass.pooled = [mean, most];
        let units = self.sum(row(BIAS_ROWS[1]), inputs.features.iter().map(entry));
        let pooled = pass.pooled.as_flattened().iter().copied().enumerate();
        pass.units = self.sum(units, pooled.filter(|(_, value)| *value > 0.0));
        pass.units[1..].iter_mut().for_each(|unit| *unit = unit.max(0.0));
        row(OUTPUT_ROW).iter().zip(pass.units).map(|(weight, unit)| weight * unit).sum()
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
pub fn softmax(scores: &[f32]) -> Vec<f32> {
    let top = scores.iter().copied().fold(0.0, f32::max);
    let sum = (-top).exp() + scores.iter().map(|score| (score - top).exp()).sum::<f32>();
    scores.iter().map(|score| (score - top).exp() / sum).collect()
}

/// Each candidate's chance of being the one meant, as the mean over the networks. "None of them" has the rest.
pub(crate) fn chances(networks: &[Network], candidates: &[Inputs]) -> Vec<f32> {
    let (mut means, mut pass) = (vec![0.0; candidates.len()], Pass::default());
    for network in networks {
        let scores: Vec<f32> = candidates.iter().map(|it| network.run(it, &mut pass)).collect();
        means.iter_mut().zip(softmax(&scores)).for_each(|(mean, chance)| *mean += chance / networks.len() as f32);
    }
    means
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_only_with_the_inputs_that_it_was_written_for() {
        let layout = Layout { signals: &["spelt"], features: &[&["is_link"]] };
        let network = Network((0..layout.rows()).map(|row| [row as f32; UNITS]).collect());
        let bytes = layout.write(&[network.clone(), network.clone()]);
        assert_eq!(layout.read(&bytes).iter().map(|it| &it.0).collect::<Vec<_>>(), [&network.0; 2]);
        assert!(Layout { features: &[&["is_button"]], ..layout }.read(&bytes).is_empty());
    }
}
