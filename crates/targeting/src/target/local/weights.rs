//! The fitted weights, read from `weights.txt`.

use std::sync::LazyLock;

use super::features::NAMES;

/// One weight for each feature, in the order of their names.
#[derive(Clone, Debug)]
pub struct Weights {
    /// What fitting starts from and is drawn towards: a feature that the labels never show keeps this weight.
    pub prior: Vec<f32>,
    /// For use without an embedding model.
    pub lexical: Vec<f32>,
    /// For use with all-MiniLM-L6-v2.
    pub semantic: Vec<f32>,
}

/// The weights that ship.
pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let column = |index| NAMES.iter().map(|name| cell(name, index).unwrap_or(0.0)).collect();
    Weights { prior: column(1), lexical: column(2), semantic: column(3) }
});

fn cell(feature: &str, column: usize) -> Option<f32> {
    let line = include_str!("weights.txt").lines().find(|line| line.split(' ').next() == Some(feature))?;
    line.split_ascii_whitespace().nth(column)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_has_its_three_weights() {
        for name in NAMES {
            assert!((1..=3).all(|column| cell(name, column).is_some()), "{name}");
        }
    }
}
