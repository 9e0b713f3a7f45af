//! What is said about samples.

/// Interpolates between the two nearest samples. It is not a number if there are none.
pub(super) fn percentile(samples: &[f64], percent: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = sorted.len().saturating_sub(1) as f64 * percent / 100.0;
    match (sorted.get(rank.floor() as usize), sorted.get(rank.ceil() as usize)) {
        (Some(below), Some(above)) => below + (above - below) * rank.fract(),
        _ => f64::NAN,
    }
}

pub(super) fn median(samples: &[f64]) -> f64 {
    percentile(samples, 50.0)
}

/// How one set of samples lies against an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shift {
    Lower,
    Higher,
    WithinNoise,
    /// There are so few samples that even sets without overlap could differ by chance.
    TooFewSamples,
}

/// The Mann-Whitney test, two-sided at 1%: a run has dozens of figures, and timings are far from normal.
///
/// It uses the normal approximation. Ties count half and do not narrow the spread, which errs towards noise.
pub(super) fn shift(before: &[f64], after: &[f64]) -> Shift {
    const CRITICAL_Z: f64 = 2.576;
    let pairs = (before.len() * after.len()) as f64;
    let margin = CRITICAL_Z * (pairs * (before.len() + after.len() + 1) as f64 / 12.0).sqrt();
    if pairs / 2.0 <= margin {
        return Shift::TooFewSamples;
    }
    let orders = after.iter().flat_map(|new| before.iter().map(|old| f64::from(new.total_cmp(old) as i8)));
    match orders.sum::<f64>() / 2.0 {
        lean if lean > margin => Shift::Higher,
        lean if lean < -margin => Shift::Lower,
        _ => Shift::WithinNoise,
    }
}

/// The medians of a series' second quarter and of its last. The first quarter is warm-up.
pub(super) fn early_and_late(series: &[f64]) -> (f64, f64) {
    let quarter = series.len() / 4;
    (median(&series[quarter..2 * quarter]), median(&series[series.len() - quarter..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(from: u32, count: u32) -> Vec<f64> {
        (from..from + count).map(f64::from).collect()
    }

    #[test]
    fn percentiles_interpolate_whatever_the_order() {
        assert_eq!(median(&[9.0, 1.0, 4.0]), 4.0);
        assert_eq!(median(&[10.0, 1.0, 4.0, 2.0]), 3.0);
        assert_eq!(percentile(&steps(0, 11), 95.0), 9.5);
        assert_eq!(percentile(&[7.0], 95.0), 7.0);
        assert!(median(&[]).is_nan());
    }

    #[test]
    fn a_shift_needs_more_than_chance() {
        // With 20 samples a side, the tables put the 1% limit of U at 105. These have U = 98 and U = 112.5.
        assert_eq!(shift(&steps(0, 20), &steps(6, 20)), Shift::Higher);
        assert_eq!(shift(&steps(6, 20), &steps(0, 20)), Shift::Lower);
        assert_eq!(shift(&steps(0, 20), &steps(5, 20)), Shift::WithinNoise);
        assert_eq!(shift(&[2.0; 20], &[2.0; 20]), Shift::WithinNoise);
    }

    #[test]
    fn an_outlier_is_no_shift() {
        let mut after = steps(0, 20);
        after[3] = 1e6;
        assert_eq!(shift(&steps(0, 20), &after), Shift::WithinNoise);
    }

    #[test]
    fn five_samples_a_side_are_the_fewest_that_tell() {
        assert_eq!(shift(&steps(0, 4), &steps(100, 4)), Shift::TooFewSamples);
        assert_eq!(shift(&steps(0, 5), &steps(100, 5)), Shift::Higher);
        assert_eq!(shift(&[], &steps(0, 5)), Shift::TooFewSamples);
    }

    #[test]
    fn warm_up_and_spikes_are_not_growth() {
        let series = [1.0, 2.0, 3.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 90.0, 5.0];
        assert_eq!(early_and_late(&series), (5.0, 5.0));
        assert_eq!(early_and_late(&steps(0, 12)), (4.0, 10.0));
    }
}
