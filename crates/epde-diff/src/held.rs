//! Inputs that keep each sample's value until the next: a zero-order hold.

/// A switch or a relay has at most this many levels, and may change at every sample.
const SWITCH_LEVELS: usize = 3;
/// With more levels than this, changes of one level at a time are a converter's rounding.
const ROUNDED_LEVELS: usize = 8;

/// Whether a series is exact and held from each sample to the next, as steps, square waves, pulses and
/// random binary sequences are. NaN marks a missing sample.
///
/// Such a series has at most three levels, or repeats its value exactly after most of its changes. A
/// smooth signal that rests for a while is not held, and neither is one that a converter has rounded.
///
/// ```
/// assert!(epde_diff::is_held(&[0.0, 0.0, 2.5, 2.5, 2.5, -1.0, -1.0, 0.3, 0.3]));
/// assert!(!epde_diff::is_held(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.4, 0.9, 1.6]));
/// ```
pub fn is_held(samples: &[f64]) -> bool {
    let present: Vec<f64> = samples.iter().copied().filter(|y| !y.is_nan()).collect();
    let dwells: Vec<&[f64]> = present.chunk_by(|a, b| a == b).collect();
    let lasting = 2 * dwells.iter().filter(|dwell| dwell.len() > 1).count() > dwells.len();
    if 4 * dwells.len() > 3 * present.len() {
        return false;
    }
    let mut levels: Vec<f64> = dwells.iter().map(|dwell| dwell[0]).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    if levels.len() <= SWITCH_LEVELS {
        return true;
    }
    let quantum = levels.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
    let least = dwells.windows(2).filter(|pair| (pair[1][0] - pair[0][0]).abs() < 1.5 * quantum).count();
    let on_a_clock = dwells[1..dwells.len() - 1].iter().all(|dwell| dwell.len() == dwells[1].len());
    lasting && (levels.len() <= ROUNDED_LEVELS || on_a_clock || 2 * least < dwells.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(signal: impl Fn(f64) -> f64) -> bool {
        is_held(&(0..600).map(|i| signal(f64::from(i))).collect::<Vec<_>>())
    }

    #[test]
    fn knows_steps_from_smooth_and_rounded_signals() {
        assert!(held(|_| 3.0), "a constant");
        assert!(held(|i| f64::from(i % 200.0 == 7.0)), "pulses of one sample");
        assert!(held(|i| (i * i).sin().signum()), "a random binary sequence");
        assert!(held(|i| (i / 3.0).floor().powi(2).sin()), "random levels");
        assert!(held(|i| (i / 30.0).floor()), "a staircase");
        assert!(held(|i| if i % 7.0 == 0.0 { f64::NAN } else { (i / 90.0).floor().sin() }), "with gaps");
        assert!(!held(|i| (i / 20.0).sin()), "a wave");
        assert!(!held(|i| (i / 20.0).sin().max(0.8)), "a wave that mostly rests");
        assert!(!held(|i| (10.0 * (i / 80.0).sin()).round()), "a rounded wave");
    }
}
