//! What is known of the noise beforehand: a declared size, error bars and replicates.

use epde_data::arrays::flat;
use epde_data::{Dataset, Run};
use epde_diff::Noise;
use ndarray::{Array1, ArrayD};

/// The noise of a variable, as its user declares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Sigma {
    /// One standard deviation for all readings, in the variable's units.
    Absolute(f64),
    /// The standard deviation as a fraction of each value.
    Relative(f64),
    /// Counted events, whose variance is their expected number.
    Counts,
    /// For each run, the standard deviation of each reading, in the shape of the run's values.
    Bars(Vec<ArrayD<f64>>),
}

impl Sigma {
    /// The variance of a reading whose true value is `value`. `reading` is its flat position in the dataset's run.
    pub fn variance(&self, run: usize, reading: usize, value: f64) -> f64 {
        match self {
            Self::Bars(bars) => flat(&bars[run])[reading].powi(2),
            _ => self.law().variance(value),
        }
    }

    /// The variance as a function of the value. Error bars give their mean square.
    fn law(&self) -> Noise {
        match self {
            Self::Absolute(sigma) => Noise { additive: sigma * sigma, ..Noise::default() },
            Self::Relative(share) => Noise { proportional: share * share, ..Noise::default() },
            Self::Counts => Noise { shot: 1.0, floor: Noise::FEWEST_EVENTS, ..Noise::default() },
            Self::Bars(bars) => {
                let present = bars.iter().flatten().filter(|bar| !bar.is_nan());
                let additive = present.clone().map(|bar| bar * bar).sum::<f64>() / present.count() as f64;
                Noise { additive, ..Noise::default() }
            }
        }
    }
}

/// How well a variable was measured, as far as that is known before it is smoothed.
#[derive(Clone, Debug, Default)]
pub struct Precision {
    pub(super) law: Option<Noise>,
    /// For each run, how many times more precise each point of its grid is than the law says.
    pub(super) weights: Vec<Option<ArrayD<f64>>>,
    /// For each run that is resampled, the variance of the white noise that would disturb long averages as much.
    pub(super) resampled: Vec<Option<f64>>,
}

impl Precision {
    /// Of each variable, from its declared noise and from the replicates at each time of a series. Resampling
    /// other scattered points changes their noise, so theirs is always estimated.
    pub fn of(dataset: &Dataset, sigmas: &[Option<Sigma>]) -> Vec<Self> {
        let resampled = dataset.axes().len() > 1 && dataset.runs().iter().any(|run| run.as_grid().is_none());
        let of_variable = |variable: usize| {
            let sigma = sigmas.get(variable).and_then(Option::as_ref).filter(|_| !resampled);
            let law = sigma.map(Sigma::law);
            let weights = dataset.runs().iter().enumerate().map(|(index, run)| {
                let relative = match (sigma, &law) {
                    (Some(Sigma::Bars(bars)), Some(law)) => Some(bars[index].pow2() / law.additive),
                    _ => None,
                };
                match run {
                    Run::Scattered(run) if !resampled => {
                        let variance = |row: usize| relative.as_ref().map_or(1.0, |relative| relative[[row]]);
                        let weight = |rows: &Vec<usize>| {
                            let present = rows.iter().filter(|&&row| !run.values[variable][row].is_nan());
                            (present.clone().count() as f64).powi(2)
                                / present.map(|&row| variance(row)).sum::<f64>()
                        };
                        Some(Array1::from_iter(epde_diff::replicates(run).iter().map(weight)).into_dyn())
                    }
                    _ => relative.map(|relative| relative.recip()),
                }
            });
            let weights = weights
                .map(|all| all.map(|all| all.mapv_into(|weight| if weight.is_nan() { 1.0 } else { weight })));
            let variance = |run: &Run| match run {
                Run::Scattered(run) => epde_diff::resampled_variance(run, variable),
                Run::Grid(_) => None,
            };
            Self { weights: weights.collect(), law, resampled: dataset.runs().iter().map(variance).collect() }
        };
        (0..dataset.variables().len()).map(of_variable).collect()
    }
}
