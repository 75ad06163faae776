//! The two sides of an equation, evaluated on the data.

use epde_core::{Equation, Samples, Term};
use epde_data::GridRun;
use epde_diff::{DiffError, Spline};
use ndarray::{ArrayD, Slice, Zip};

/// The share of each axis, at each end, that is left out: a spline's derivatives are poor there.
const EDGE: f64 = 0.03;

/// An equation's terms on one run, with the derivatives of a smoothing spline. NaN marks the edges.
pub(super) struct Balance {
    pub left: ArrayD<f64>,
    pub right: ArrayD<f64>,
    /// Each right-hand term's root mean square, as a fraction of their sum.
    pub shares: Vec<f64>,
}

impl Balance {
    /// The balance of each equation of a system.
    pub fn of_system(equations: &[Equation], run: &GridRun) -> Result<Vec<Self>, DiffError> {
        let jets = Term::jets_of(equations.iter().flat_map(Equation::terms));
        let samples = Samples::differentiated(run, &jets, &Spline)?;
        Ok(equations.iter().map(|equation| Self::new(equation, &samples, run)).collect())
    }

    fn new(equation: &Equation, samples: &Samples, run: &GridRun) -> Self {
        let measured = &run.values[equation.field];
        let mut mask = ArrayD::from_elem(measured.raw_dim(), f64::NAN);
        let inside = |axis: ndarray::AxisDescription| {
            let edge = (EDGE * axis.len as f64) as usize;
            Slice::from(edge..axis.len - edge)
        };
        mask.slice_each_axis_mut(inside).fill(1.0);
        Zip::from(&mut mask).and(measured).for_each(|mask, value| *mask *= 1.0 + 0.0 * value);

        let values = |term: &Term| &samples.values(&term.expr()) * &mask;
        let mut right = 0.0 * &mask;
        let mut sizes = Vec::new();
        for (coefficient, term) in &equation.rhs {
            let part = *coefficient * values(term);
            sizes.push(part.iter().filter(|v| v.is_finite()).map(|v| v * v).sum::<f64>().sqrt());
            right += &part;
        }
        let total: f64 = sizes.iter().sum();
        Self { left: values(&equation.lhs), right, shares: sizes.iter().map(|size| size / total).collect() }
    }
}
