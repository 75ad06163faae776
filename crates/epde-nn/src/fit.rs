//! Fits a network to noisy samples.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

use crate::network::Scale;
use crate::{Block, Network, Patience, Trainer};

/// The fewest samples that a fit takes.
const FEWEST_SAMPLES: usize = 10;
/// One sample in this many is held out, up to a limit.
const HELD_OUT: (usize, usize) = (5, 2000);
/// The most samples for each weight while the network grows, and in the last steps.
const SAMPLES_PER_WEIGHT: (usize, usize) = (6, 64);
/// Training at one width ends after this many steps, or when steps times weights reach the second number.
const MOST_STEPS: (usize, usize) = (150, 40_000);
const PATIENCE: Patience = Patience::new(15, 0.97);
/// A network does not widen past this many weights.
const MOST_WEIGHTS: usize = 1200;
/// The precision of the weights' normal prior.
const PRIOR: f64 = 0.2;
/// Above this relative error a network may be too narrow to see the signal at all, so it grows anyway.
const BLIND: f64 = 0.3;
/// The steps on all samples, once the held-out ones have done their job: with one axis, and with several.
const LAST_STEPS: (usize, usize) = (40, 8);

/// Why samples cannot be fitted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FitError {
    /// Too few values are finite.
    #[error("a network needs at least {needed} samples, and {found} are not missing; give more")]
    TooFewSamples {
        /// The fewest that will do.
        needed: usize,
        /// The number of finite values.
        found: usize,
    },
    /// The points are not a table of finite coordinates that matches the values.
    #[error("a network needs one point for each value, with one to four finite coordinates")]
    BadPoints,
    /// The values' variance overflows.
    #[error("the values are too large for a network; rescale them")]
    Overflow,
    /// The build runs its networks on a GPU, and there is none.
    #[error("no GPU can be used ({0}); build without the feature `gpu`")]
    NoDevice(String),
}

/// How to fit a network to samples. It starts narrow, and widens while that helps on held-out samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The held-out error, relative to the values' standard deviation, that is small enough.
    pub tolerance: f64,
    /// The network does not widen beyond this many units in a layer.
    pub max_width: usize,
    /// Chooses the first weights and the held-out samples.
    pub seed: u64,
}

impl Default for Fit {
    fn default() -> Self {
        Self { tolerance: 1e-5, max_width: usize::MAX, seed: 0 }
    }
}

impl Fit {
    /// Fits `values` at `points`, which has a row for each. Values that are not finite are left out.
    pub fn run(&self, points: ArrayView2<f64>, values: ArrayView1<f64>) -> Result<Network, FitError> {
        self.run_until(points, values, &|| false)
    }

    /// The same, but it returns the network as it stands once `stopped` says so.
    pub fn run_until(
        &self,
        points: ArrayView2<f64>,
        values: ArrayView1<f64>,
        stopped: &dyn Fn() -> bool,
    ) -> Result<Network, FitError> {
        crate::device::fault().map_or(Ok(()), |fault| Err(FitError::NoDevice(fault)))?;
        let finite = points.iter().all(|coordinate| coordinate.is_finite());
        if points.nrows() != values.len() || !(1..=4).contains(&points.ncols()) || !finite {
            return Err(FitError::BadPoints);
        }
        let mut rows: Vec<usize> = (0..values.len()).filter(|&row| values[row].is_finite()).collect();
        if rows.len() < FEWEST_SAMPLES {
            return Err(FitError::TooFewSamples { needed: FEWEST_SAMPLES, found: rows.len() });
        }
        let known = values.select(Axis(0), &rows);
        let output = scale(known.sum() / known.len() as f64, known.std(0.0));
        if !(output.centre + output.unit).is_finite() {
            return Err(FitError::Overflow);
        }
        let inputs: Vec<Scale> = points.columns().into_iter().map(extent).collect();

        rows.shuffle(&mut StdRng::seed_from_u64(self.seed));
        let samples = |rows: &[usize], most: usize| {
            let rows = &rows[..most.min(rows.len())];
            let (points, values) = (points.select(Axis(0), rows), values.select(Axis(0), rows));
            Block::matching(0, [0; 4], points, values, 1.0 / (output.unit * (rows.len() as f64).sqrt()))
        };
        let (held_out, training) = rows.split_at((rows.len() / HELD_OUT.0).min(HELD_OUT.1));
        // A wider network must gain more than the held-out error's own scatter.
        let gain = 1.0 - (held_out.len() as f64).sqrt().recip();
        let held_out = samples(held_out, usize::MAX);
        let train = |network: Network| {
            let training = samples(training, SAMPLES_PER_WEIGHT.0 * network.size());
            self.train(network, training, &held_out, stopped)
        };
        let (mut network, mut error) = train(Network::new(inputs, output, self.seed));
        while let Some(wider) = network.widened().filter(|n| {
            error > self.tolerance && n.width() <= self.max_width && n.size() <= MOST_WEIGHTS && !stopped()
        }) {
            let (wider, wider_error) = train(wider);
            if wider_error > gain * error && error < BLIND {
                break;
            }
            (network, error) = (wider, wider_error);
        }
        tracing::debug!(width = network.width(), error, "a network was fitted");
        let all = samples(&rows, SAMPLES_PER_WEIGHT.1 * network.size());
        let steps = if points.ncols() == 1 { LAST_STEPS.0 } else { LAST_STEPS.1 };
        Ok(descend(network.clone(), all, stopped).take(steps).last().unwrap_or(network))
    }

    /// The network that did best on the held-out samples, and its error there.
    fn train(
        &self,
        network: Network,
        training: Block,
        held_out: &Block,
        stopped: &dyn Fn() -> bool,
    ) -> (Network, f64) {
        let error = |network: &Network| held_out.loss(std::slice::from_ref(network)).sqrt();
        let mut best = (network.clone(), error(&network));
        let (mut patience, steps) = (PATIENCE, MOST_STEPS.0.min(MOST_STEPS.1 / network.size()));
        for network in descend(network, training, stopped).take(steps) {
            let error = error(&network);
            if error < best.1 {
                best = (network, error);
            }
            if error <= self.tolerance || patience.runs_out(error) {
                break;
            }
        }
        best
    }
}

/// The network after each step. The weights have a normal prior, against noise as large as the residuals.
fn descend(network: Network, samples: Block, stopped: &dyn Fn() -> bool) -> impl Iterator<Item = Network> {
    let mut trainer = Trainer::new(vec![network]);
    let mut variance = samples.loss(&trainer.networks);
    std::iter::from_fn(move || {
        if stopped() {
            return None;
        }
        let decay = PRIOR * variance / samples.points.nrows() as f64;
        variance = trainer.step(std::slice::from_ref(&samples), decay)?;
        Some(trainer.networks[0].clone())
    })
}

fn scale(centre: f64, unit: f64) -> Scale {
    Scale { centre, unit: if unit == 0.0 { 1.0 } else { unit } }
}

/// The scale that maps coordinates to the range from -1 to 1.
fn extent(coordinates: ArrayView1<f64>) -> Scale {
    let low = coordinates.fold(f64::INFINITY, |low, &x| low.min(x));
    let high = coordinates.fold(f64::NEG_INFINITY, |high, &x| high.max(x));
    scale(low.midpoint(high), (high - low) / 2.0)
}
