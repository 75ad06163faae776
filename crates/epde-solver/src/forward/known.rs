//! Inputs and boundary values between the times of their samples.

use epde_core::{Jet, Samples};
use ndarray::{ArrayD, Axis, Slice};

use super::SolveError;

/// The samples that one interpolating polynomial passes through.
const NODES: usize = 6;

/// Samples that hold every jet that a solution needs.
pub(super) struct Known<'a>(Option<&'a Samples>);

impl<'a> Known<'a> {
    pub fn new(samples: Option<&'a Samples>, needed: &[Jet], times: &[f64]) -> Result<Self, SolveError> {
        let suffice = |samples: &Samples| {
            let own = samples.grid().coordinates(0);
            let holds = |&jet: &Jet| samples.get(jet).is_some_and(|v| v.shape() == samples.grid().shape());
            own.first() <= times.first() && times.last() <= own.last() && needed.iter().all(holds)
        };
        if needed.is_empty() || samples.is_some_and(suffice) {
            Ok(Self(samples))
        } else {
            Err(SolveError::Setup("the inputs and the boundary values are not known over the whole time"))
        }
    }

    /// A jet of a series.
    pub fn number(&self, jet: Jet, t: f64) -> f64 {
        let (values, weights) = self.around(jet, t);
        weights.map(|(i, weight)| weight * values[[i]]).sum()
    }

    /// A jet of a field, on the first `shape` samples of the space axes.
    pub fn plane(&self, jet: Jet, t: f64, shape: &[usize]) -> ArrayD<f64> {
        let (values, weights) = self.around(jet, t);
        weights.fold(ArrayD::zeros(shape), |mut sum, (i, weight)| {
            let plane = values.index_axis(Axis(0), i);
            sum.scaled_add(weight, &plane.slice_each_axis(|axis| Slice::from(..shape[axis.axis.0])));
            sum
        })
    }

    /// A jet's samples, and Lagrange's weight for each of those nearest to a time.
    fn around(&self, jet: Jet, t: f64) -> (&ArrayD<f64>, impl Iterator<Item = (usize, f64)>) {
        let (samples, values) =
            self.0.and_then(|s| Some((s, s.get(jet)?))).expect("`new` saw every needed jet");
        let times = samples.grid().coordinates(0);
        let count = NODES.min(times.len());
        let first =
            times.partition_point(|&time| time < t).saturating_sub(count / 2).min(times.len() - count);
        let weight = move |i: usize| {
            let others = (first..first + count).filter(|&j| j != i);
            (i, others.map(|j| (t - times[j]) / (times[i] - times[j])).product())
        };
        (values, (first..first + count).map(weight))
    }
}
