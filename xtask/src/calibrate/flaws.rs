//! What a laboratory does to clean samples.

use epde_data::{Grid, GridRun};
use ndarray::{ArrayD, Axis};
use rand::RngExt;
use rand::rngs::StdRng;
use rand_distr::{StandardNormal, StudentT};

/// A flaw of the record. Each comes with noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    White,
    Proportional,
    Coloured,
    Averaged,
    HeavyTails,
    Outliers,
    Gaps,
    Rounded,
    Clipped,
    BadFirstSample,
    UnevenTimes,
    Upsampled,
    LateClock,
    Kicked,
}

impl Flaw {
    /// The first four suit a field, a map and a stochastic law too, and all but the last suit a delay. Plain noise is
    /// the most common.
    pub const DRAWN: [Self; 17] = {
        use Flaw::*;
        [
            White,
            Proportional,
            Outliers,
            Gaps,
            White,
            White,
            Proportional,
            Coloured,
            Averaged,
            HeavyTails,
            Rounded,
            Clipped,
            BadFirstSample,
            UnevenTimes,
            Upsampled,
            LateClock,
            Kicked,
        ]
    };

    /// The run as recorded, with noise of this share of each field's root mean square. Inputs stay exact.
    pub fn record(self, clean: &GridRun, fields: usize, level: f64, rng: &mut StdRng) -> GridRun {
        let mut run = clean.clone();
        run.values[..fields].iter_mut().for_each(|values| self.spoil(values, level, rng));
        let times = run.grid.coordinates(0);
        match self {
            Self::LateClock => {
                let origin = [100.0, 2000.0, 1.7e9][times.len() % 3];
                GridRun {
                    grid: Grid::new(vec![times.iter().map(|t| t + origin).collect()])
                        .expect("the times rise"),
                    ..run
                }
            }
            Self::UnevenTimes => {
                let kept: Vec<usize> = (0..times.len()).filter(|_| rng.random_bool(0.6)).collect();
                let grid = Grid::new(vec![kept.iter().map(|&i| times[i]).collect()]).expect("the times rise");
                GridRun {
                    grid,
                    values: run.values.iter().map(|values| values.select(Axis(0), &kept)).collect(),
                }
            }
            _ => run,
        }
    }

    fn spoil(self, values: &mut ArrayD<f64>, level: f64, rng: &mut StdRng) {
        let rms = values.pow2().mean().unwrap_or(0.0).sqrt();
        let white: Vec<f64> = (0..values.len() + 4).map(|_| rng.sample(StandardNormal)).collect();
        let (sigma, mut memory) = (level * rms, white[0]);
        let values = values.as_slice_mut().expect("a new array is contiguous");
        for (i, value) in values.iter_mut().enumerate() {
            memory = 0.7 * memory + (1.0 - 0.49_f64).sqrt() * white[i];
            *value += match self {
                Self::Proportional => level * value.abs() * white[i],
                Self::Coloured => sigma * memory,
                Self::Averaged => sigma * white[i..i + 5].iter().sum::<f64>() / 5f64.sqrt(),
                Self::HeavyTails => {
                    sigma * rng.sample(StudentT::new(3.0).expect("three degrees")) / 3f64.sqrt()
                }
                Self::Outliers if rng.random_bool(0.02) => 3.0 * rms * white[i],
                Self::Gaps if rng.random_bool(0.2) => f64::NAN,
                Self::BadFirstSample if i == 0 => 1.5 * rms,
                Self::Rounded => ((*value / sigma + white[i]) / 2.0).round() * 2.0 * sigma - *value,
                _ => sigma * white[i],
            };
        }
        if self == Self::Clipped {
            let mut sorted = values.to_vec();
            let (_, &mut ceiling, _) = sorted.select_nth_unstable_by(values.len() * 92 / 100, f64::total_cmp);
            values.iter_mut().for_each(|value| *value = value.min(ceiling));
        } else if self == Self::Upsampled {
            for i in 0..(values.len() - 1) / 3 * 3 {
                let (before, share) = (i - i % 3, (i % 3) as f64 / 3.0);
                values[i] = values[before] + share * (values[before + 3] - values[before]);
            }
        }
    }
}
