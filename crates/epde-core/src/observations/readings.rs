//! Values in a series that no sensor measured: those that a logger filled in, and those at a sensor's limit.

/// A value was filled in if it misses the line through its neighbours by at most this share of the usual bend.
const ON_THE_LINE: f64 = 0.02;
/// The readings between filled-in values number at least this many, and this share of them keep one pace.
const FEWEST_READINGS: usize = 24;
const REGULAR: f64 = 0.9;
/// A long series is searched only if its first so many values hold some that were filled in.
const GLANCE: usize = 20_000;
/// A limit holds at least one in this many samples. A fine encoder dwells on fewer at a turning point.
const RAREST: usize = 200;
/// It also holds at least this many, and this many times as many as any of the next few values.
const PILE: usize = 5;
const NEXT_VALUES: usize = 3;
/// Noise turns the sign of at least this share of the fourth differences, and a smooth signal of far fewer.
const ROUGH: f64 = 0.4;

/// The positions of the values that repeat the last reading, or lie on straight lines between readings, where
/// a slow sensor was logged at a fast pace.
pub fn filled_in(times: &[f64], values: &[f64]) -> Vec<usize> {
    let n = values.len();
    if n > GLANCE && filled_in(&times[..GLANCE], &values[..GLANCE]).is_empty() {
        return Vec::new();
    }
    let changes = |i: usize| i == 0 || values[i] != values[i - 1];
    let bend = |i: usize| match i == 0 || i + 1 == n {
        true => f64::INFINITY,
        false => {
            let share = (times[i] - times[i - 1]) / (times[i + 1] - times[i - 1]);
            (values[i - 1] + share * (values[i + 1] - values[i - 1]) - values[i]).abs()
        }
    };
    let usual = (1..n - 1).map(bend).sum::<f64>() / n as f64;
    let bends = |i: usize| bend(i) > ON_THE_LINE * usual;
    let between = |is_reading: &dyn Fn(usize) -> bool| {
        let readings: Vec<usize> = (0..n).filter(|&i| is_reading(i)).collect();
        let mut gaps: Vec<usize> = readings.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        let pace = *gaps.get(gaps.len() / 2).filter(|&&pace| pace > 1 && gaps.len() >= FEWEST_READINGS)?;
        // A reading that happens to show no change leaves a gap of two paces.
        let regular =
            gaps.iter().filter(|&&gap| gap % pace == 0).count() as f64 >= REGULAR * gaps.len() as f64;
        let gaps =
            readings.windows(2).map(|pair| pair[0]..pair[1]).chain(readings.last().map(|&last| last..n));
        regular
            .then(|| gaps.flat_map(|gap| gap.clone().filter(move |i| (i - gap.start) % pace != 0)).collect())
    };
    between(&changes).or_else(|| between(&bends)).unwrap_or_default()
}

/// The positions of the values that pile up at the least or the greatest, as those of a saturated sensor do.
/// Exact values may rest at a level, and counts at zero.
pub fn clipped(values: &[f64]) -> Vec<usize> {
    let piles = [1.0, -1.0].map(|sign: f64| {
        let below = |limit: f64| values.iter().map(|y| sign * y).filter(|&y| y < limit).reduce(f64::max);
        let count = |level: f64| values.iter().filter(|&&y| sign * y == level).count();
        let limit = below(f64::INFINITY)
            .filter(|&limit| (PILE.max(values.len() / RAREST)..values.len() / 2).contains(&count(limit)))?;
        let next = std::iter::successors(below(limit), |&level| below(level)).take(NEXT_VALUES);
        let counted = limit == 0.0 && values.iter().all(|y| y.is_nan() || y.fract() == 0.0);
        (!counted && count(limit) >= PILE * next.map(count).max()?).then_some(sign * limit)
    });
    if piles == [None; 2] {
        return Vec::new();
    }
    let (piled, free): (Vec<usize>, Vec<usize>) =
        (0..values.len()).filter(|&i| !values[i].is_nan()).partition(|&i| piles.contains(&Some(values[i])));
    let fourth = |at: &[usize]| {
        at.iter().zip([1.0, -4.0, 6.0, -4.0, 1.0]).map(|(&i, weight)| weight * values[i]).sum::<f64>()
    };
    let turns = free.windows(6).filter(|at| fourth(&at[..5]) * fourth(&at[1..]) < 0.0).count();
    if turns as f64 > ROUGH * free.len() as f64 { piled } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noisy(i: usize) -> f64 {
        (i as f64 / 30.0).sin() + 0.02 * ((i * i) as f64).sin()
    }

    #[test]
    fn finds_what_a_logger_filled_in() {
        let times: Vec<f64> = (0..=400).map(f64::from).collect();
        let filled =
            |value: &dyn Fn(usize) -> f64| filled_in(&times, &(0..=400).map(value).collect::<Vec<_>>());
        let between: Vec<usize> = (0..400).filter(|i| i % 4 != 0).collect();
        let line =
            |i: usize| noisy(i / 4 * 4) + (i % 4) as f64 / 4.0 * (noisy(i / 4 * 4 + 4) - noisy(i / 4 * 4));
        assert_eq!(filled(&line), between);
        assert_eq!(filled(&|i| noisy(i / 4 * 4)), between);
        assert!(filled(&noisy).is_empty());
        assert!(filled(&|i| (10.0 * (i as f64 / 30.0).sin()).round()).is_empty());
    }

    #[test]
    fn tells_a_saturated_sensor_from_a_signal_at_rest() {
        let clip = |value: &dyn Fn(usize) -> f64| clipped(&(0..400).map(value).collect::<Vec<_>>());
        assert_eq!(clip(&|i| noisy(i).min(0.9)), (0..400).filter(|&i| noisy(i) >= 0.9).collect::<Vec<_>>());
        assert!(clip(&|i| (i as f64 / 30.0).sin().min(0.9)).is_empty());
        assert!(clip(&|i| (5.0 * noisy(i) + 2.0).max(0.0).round()).is_empty());
        assert!(clip(&noisy).is_empty());
    }
}
