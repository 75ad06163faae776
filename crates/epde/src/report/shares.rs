//! How much each term of a model contributes, on the data.

use epde_core::{Equation, Samples, Symbols, Term};
use epde_data::GridRun;
use epde_diff::Spline;
use ndarray::{AxisDescription, Slice};

use crate::outcome::Model;

/// The share of each axis, at each end, that is left out: a spline's derivatives are poor there.
const EDGE: f64 = 0.03;

/// For each equation, each right-hand term's root mean square as a fraction of their sum. The derivatives are those of
/// a smoothing spline. Nothing if a term reads what was not measured, or if no spline fits.
pub fn shares(model: &Model, symbols: &Symbols, run: &GridRun) -> Option<Vec<Vec<f64>>> {
    let equations = model.parse(symbols).ok().filter(|own| epde_kinds::Kind::of(own).is_none())?;
    let jets = Term::jets_of(equations.iter().flat_map(|equation| equation.terms().skip(1)));
    let samples = Samples::differentiated(run, &jets, &Spline).ok()?;
    let inside = |axis: AxisDescription| {
        let edge = (EDGE * axis.len as f64) as usize;
        Slice::from(edge..axis.len - edge)
    };
    let size = |(coefficient, term): &(f64, Term)| {
        let values = samples.values(&term.expr());
        coefficient.abs()
            * super::series::root_mean_square(values.slice_each_axis(inside)).unwrap_or(f64::NAN)
    };
    let of_equation = |equation: &Equation| {
        let sizes = Vec::from_iter(equation.rhs.iter().map(size));
        sizes.iter().map(|size| size / sizes.iter().sum::<f64>()).collect()
    };
    Some(equations.iter().map(of_equation).collect())
}
