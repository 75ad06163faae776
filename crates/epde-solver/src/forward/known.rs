//! Inputs and boundary values between the times of their samples.

use epde_core::{Jet, Samples};
use epde_diff::is_held;
use ndarray::{ArrayD, Axis, Slice};

use crate::SolveError;
use crate::series::nodes;

/// Samples that hold every jet that a solution needs.
pub(super) struct Known<'a> {
    samples: Option<&'a Samples>,
    /// The inputs that are held from each sample to the next.
    held: Vec<Jet>,
}

impl<'a> Known<'a> {
    pub fn new(
        samples: Option<&'a Samples>,
        needed: &[Jet],
        inputs: &[Jet],
        times: &[f64],
    ) -> Result<Self, SolveError> {
        let suffice = |samples: &Samples| {
            let own = samples.grid().coordinates(0);
            let holds = |&jet: &Jet| samples.get(jet).is_some_and(|v| v.shape() == samples.grid().shape());
            own.first() <= times.first() && times.last() <= own.last() && needed.iter().all(holds)
        };
        if !needed.is_empty() && !samples.is_some_and(suffice) {
            return Err(SolveError::Setup(
                "the inputs and the boundary values are not known over the whole time",
            ));
        }
        let mut known = Self { samples: samples.filter(|_| !needed.is_empty()), held: Vec::new() };
        let held = |&jet: &Jet| known.values(jet).lanes(Axis(0)).into_iter().all(|at| is_held(&at.to_vec()));
        known.held = inputs.iter().copied().filter(held).collect();
        Ok(known)
    }

    /// The times of the samples; none if nothing is needed.
    pub fn times(&self) -> &'a [f64] {
        self.samples.map_or(&[], |samples| samples.grid().coordinates(0))
    }

    /// The samples of a needed jet.
    pub fn values(&self, jet: Jet) -> &'a ArrayD<f64> {
        self.samples.and_then(|samples| samples.get(jet)).expect("`new` saw every needed jet")
    }

    /// The times at which a held input changes.
    pub fn jumps(&self) -> impl Iterator<Item = f64> {
        let at = |jet: Jet, i: usize| self.values(jet).index_axis(Axis(0), i);
        let changes = move |&i: &usize| self.held.iter().any(|&jet| at(jet, i) != at(jet, i - 1));
        (1..self.times().len()).filter(changes).map(|i| self.times()[i])
    }

    /// A jet on the first `shape` samples of the space axes, by Lagrange's formula in time.
    pub fn plane(&self, jet: Jet, t: f64, shape: &[usize]) -> ArrayD<f64> {
        let times = self.times();
        let next = times.partition_point(|&time| time <= t).max(1);
        let nodes = if self.held.contains(&jet) { next - 1..next } else { nodes(next, times.len()) };
        nodes.clone().fold(ArrayD::zeros(shape), |mut sum, i| {
            let others = nodes.clone().filter(|&j| j != i);
            let weight = others.map(|j| (t - times[j]) / (times[i] - times[j])).product();
            let plane = self.values(jet).index_axis(Axis(0), i);
            sum.scaled_add(weight, &plane.slice_each_axis(|axis| Slice::from(..shape[axis.axis.0])));
            sum
        })
    }
}
