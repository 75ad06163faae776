//! The weak form on a few points of each run, between which a term's smooth values are interpolated.

use epde_core::observations::Observed;
use epde_core::{Leaf, Samples, Sketch};
use epde_data::Grid;
use epde_diff::{AxisOperator, along_axes};
use epde_linalg::{BandedCholesky, axpy, dot};
use ndarray::ArrayViewD;

use super::WeakForm;
use super::run::WeakRun;
use super::switched::between_switches;

/// The points for each spline function that the signal needs, in a series and on an axis of a field.
const POINTS_PER_FUNCTION: [f64; 2] = [3.0, 1.5];
/// The points that one interpolating polynomial passes through. An axis keeps at least twice as many.
const STENCIL: usize = 8;
/// With a held input, the intervals of Gauss's rule for each spline function.
const INTERVALS_PER_FUNCTION: usize = 2;

/// Whitened columns from the values at those points.
pub struct Thinned<'a> {
    form: &'a WeakForm<'a>,
    factor: &'a BandedCholesky,
    runs: Vec<ThinRun<'a>>,
}

struct ThinRun<'a> {
    observed: &'a Observed,
    grid: Grid,
    /// For each axis, the map from the values at its points to the integrals against its test functions.
    integrals: Vec<AxisOperator>,
    rows: &'a [usize],
}

impl<'a> Thinned<'a> {
    /// The sketch in the metric of a covariance with this factor.
    pub fn new(form: &'a WeakForm<'a>, factor: &'a BandedCholesky) -> Self {
        Self { form, factor, runs: form.runs.iter().map(ThinRun::new).collect() }
    }
}

impl<'a> ThinRun<'a> {
    fn new(run: &'a WeakRun<'a>) -> Self {
        Self::across_switches(run).unwrap_or_else(|| Self::interpolated(run))
    }

    /// No polynomial follows a term across the step of an input, so it is integrated between the steps.
    fn across_switches(run: &'a WeakRun<'a>) -> Option<Self> {
        let (observed, axis) = (run.observed, &run.axes[0]);
        let (origin, pieces) = (observed.grid().coordinates(0)[0], axis.breaks.len() - 1);
        let parts = (INTERVALS_PER_FUNCTION * observed.resolution()[0] + pieces / 2) / pieces;
        let inside = |ends: &[f64]| {
            let (start, length) = (ends[0], ends[1] - ends[0]);
            (1..parts).map(move |part| start + length * part as f64 / parts as f64)
        };
        let ends = axis.breaks.windows(2).flat_map(inside).chain(axis.breaks.iter().copied());
        let (grid, mut integrals) =
            between_switches(observed, axis, &Vec::from_iter(ends.map(|t| origin + t)))?;
        integrals.truncate(1);
        Some(Self { observed, grid, integrals, rows: &run.rows })
    }

    fn interpolated(run: &'a WeakRun<'a>) -> Self {
        let (grid, resolution) = (run.observed.grid(), run.observed.resolution());
        let of_axis = |axis: usize| {
            let (all, integrals) = (grid.coordinates(axis), &run.axes[axis].integrals[0]);
            let wanted = POINTS_PER_FUNCTION[usize::from(grid.ndim() > 1)]
                * resolution[axis].max(integrals.rows()) as f64;
            match (wanted as usize).max(2 * STENCIL) {
                count if 5 * count >= 4 * all.len() => (all.to_vec(), integrals.clone()),
                count => {
                    let points = spaced(all, count);
                    let integrals = through(integrals, all, &points);
                    (points, integrals)
                }
            }
        };
        let (points, integrals) = (0..grid.ndim()).map(of_axis).unzip();
        let grid = Grid::new(points).expect("the points rise like the samples");
        Self { observed: run.observed, grid, integrals, rows: &run.rows }
    }
}

/// So many points from the first sample to the last, as dense as the samples are.
fn spaced(all: &[f64], count: usize) -> Vec<f64> {
    let at = |i: usize| {
        let place = (i * (all.len() - 1)) as f64 / (count - 1) as f64;
        let below = (place as usize).min(all.len() - 2);
        (all[below] + (place - below as f64) * (all[below + 1] - all[below])).min(all[below + 1])
    };
    (0..count).map(at).collect()
}

/// An operator on all samples, after Lagrange interpolation from the points.
fn through(operator: &AxisOperator, all: &[f64], points: &[f64]) -> AxisOperator {
    let stencil = |&x: &f64| {
        let first =
            points.partition_point(|&p| p < x).saturating_sub(STENCIL / 2).min(points.len() - STENCIL);
        let nodes = &points[first..first + STENCIL];
        let weight = |own: f64| nodes.iter().filter(|&&p| p != own).map(|p| (x - p) / (own - p)).product();
        (first, std::array::from_fn::<f64, STENCIL, _>(|i| weight(nodes[i])))
    };
    let stencils: Vec<_> = all.iter().map(stencil).collect();
    let row = |k: usize| {
        let (start, entries) = operator.row(k);
        let stencils = &stencils[start..start + entries.len()];
        let first = stencils.first().map_or(0, |stencil| stencil.0);
        let mut row = vec![0.0; stencils.last().map_or(0, |stencil| stencil.0 + STENCIL) - first];
        for ((own, weights), &entry) in stencils.iter().zip(entries) {
            axpy(entry, weights, &mut row[own - first..][..STENCIL]);
        }
        (first, row)
    };
    AxisOperator::from_rows(points.len(), (0..operator.rows()).map(row))
}

impl Sketch for Thinned<'_> {
    fn points(&self) -> usize {
        self.runs.iter().map(|run| run.grid.len()).sum()
    }

    fn values(&self, leaf: Leaf) -> Vec<f64> {
        let expr = self.form.as_measured(&leaf.into());
        let of_run = |run: &ThinRun| {
            let mut samples = Samples::new(run.grid.clone());
            run.observed.supply(&mut samples, &expr.jets());
            Vec::from_iter(samples.values(&expr).iter().copied())
        };
        self.runs.iter().flat_map(of_run).collect()
    }

    fn column(&self, mut values: &[f64]) -> Vec<f64> {
        let (mut column, mut offset) = (vec![0.0; self.factor.size()], 0);
        for ThinRun { grid, integrals, rows, .. } in &self.runs {
            let own = values.split_off(..grid.len()).expect("there is a value for each point");
            if let [only] = &integrals[..] {
                for (k, entry) in column[offset..offset + rows.len()].iter_mut().enumerate() {
                    let (first, weights) = only.row(k);
                    *entry = dot(weights, &own[first..first + weights.len()]);
                }
            } else {
                let own = ArrayViewD::from_shape(grid.shape(), own).expect("the values fill the grid");
                let integrals = along_axes(own, integrals.iter().enumerate());
                rows.iter().zip(&integrals).for_each(|(row, &value)| column[offset + row] = value);
            }
            offset += rows.len();
        }
        self.factor.forward(&mut column);
        column
    }
}
