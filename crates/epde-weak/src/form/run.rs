//! The weak form over one run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use epde_core::{Expr, Jet, Samples, SharedSamples, Value};
use epde_data::Grid;
use epde_diff::{Derivatives, Differentiator, Orders, along_axes};
use epde_linalg::{Banded, axpy};
use ndarray::{ArrayD, ArrayViewD, Zip};
use rayon::prelude::*;

use super::axis::{TestAxes, TestAxis};
use super::exact::Exact;
use super::powers::Powers;
use super::response::{Blocks, Piece, Slopes, correlated};
use super::switched::Switched;
use crate::error::WeakError;
use epde_core::observations::Observed;

/// One run's test functions, which are products of those of its axes.
pub struct WeakRun<'a> {
    pub observed: &'a Observed,
    pub blocks: Blocks,
    pub powers: Vec<Powers<'a>>,
    pub axes: Vec<Arc<TestAxis>>,
    switched: Option<Switched<'a>>,
    /// The smooth derivatives on the whole grid, for terms that are not exact.
    pub smooth: SharedSamples,
    /// A named back end's name, and its fit to each variable.
    fits: Option<(&'a str, Vec<Box<dyn Derivatives + 'a>>)>,
    /// The row of each test function, in the order of the axes.
    pub rows: Vec<usize>,
    /// The two rows of each pair of test functions that share samples, with the axes in reverse order.
    pairs: Vec<(u32, u32)>,
}

impl<'a> WeakRun<'a> {
    pub fn new(
        observed: &'a Observed,
        orders: Orders,
        share: f64,
        known: &TestAxes,
        back_end: Option<&'a dyn Differentiator>,
    ) -> Result<Self, WeakError> {
        let grid = observed.grid();
        let axes: Vec<Arc<TestAxis>> =
            (super::cover::choose(observed, orders, share).into_iter().enumerate())
                .map(|(axis, cover)| known.of(grid, axis, cover))
                .collect();
        // The band of the covariance is narrowest when the axis that it spans least of varies slowest.
        let mut order: Vec<usize> = (0..axes.len()).collect();
        order.sort_by(|&a, &b| (axes[b].reach() * axes[a].len()).cmp(&(axes[a].reach() * axes[b].len())));
        let stride =
            |axis: usize| order.iter().take_while(|&&a| a != axis).map(|&a| axes[a].len()).product::<usize>();
        let number = || {
            let (mut rows, mut pairs) = (vec![0], vec![(0, 0)]);
            for (position, axis) in axes.iter().enumerate() {
                let stride = stride(position);
                rows = rows.iter().flat_map(|row| (0..axis.len()).map(move |k| row + k * stride)).collect();
                let shifts = axis.pairs.iter().map(|(k, l)| ((k * stride) as u32, (l * stride) as u32));
                pairs = shifts.flat_map(|(k, l)| pairs.iter().map(move |(i, j)| (i + k, j + l))).collect();
            }
            (rows, pairs)
        };
        let ((rows, pairs), blocks) = rayon::join(number, || blocks(observed, &axes));
        let fit = |back_end: &'a dyn Differentiator| {
            let fits: Vec<_> =
                (0..observed.variables.len()).into_par_iter().map(|i| observed.fit_by(back_end, i)).collect();
            fits.into_iter().collect::<Result<_, _>>().map(|fits| (back_end.name(), fits))
        };
        tracing::debug!(functions = ?axes.iter().map(|axis| axis.len()).collect::<Vec<_>>(), blocks = ?blocks.samples.grid().shape(), "weak form");
        let powers = observed.variables.par_iter().map(Powers::new).collect();
        Ok(Self {
            observed,
            blocks,
            powers,
            switched: back_end.is_none().then(|| Switched::new(observed, &axes[0])).flatten(),
            axes,
            smooth: Samples::new(grid.clone()).into(),
            fits: back_end.map(fit).transpose()?,
            rows,
            pairs,
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn bandwidth(&self) -> usize {
        self.pairs.iter().map(|(i, j)| i.abs_diff(*j) as usize).max().unwrap_or(0)
    }

    /// The smooth values of these derivatives, from the spline unless a back end is named. If that fails, they are
    /// NaN and `fault` says why.
    pub fn smooth(&self, jets: &[Jet], fault: &OnceLock<WeakError>) -> Samples {
        self.smooth.with(jets, |samples| {
            let Some((name, fits)) = &self.fits else { return self.observed.supply(samples, jets) };
            let new: Vec<Jet> = jets.iter().copied().filter(|&jet| samples.get(jet).is_none()).collect();
            let filled = samples.fill(&new, |jet| fits[jet.variable].derivative(jet.orders));
            let finite = |values: &ArrayD<f64>| values.fold(true, |all, value| all & value.is_finite());
            let undefined = !new.iter().filter_map(|&jet| samples.get(jet)).all(finite);
            if let Some(error) = filled
                .err()
                .map(WeakError::from)
                .or(undefined.then(|| WeakError::NotFinite(name.to_string())))
            {
                fault.get_or_init(|| error);
            }
        })
    }

    /// The column of an exact derivative, from the samples themselves.
    pub fn exact(&self, exact: &Exact) -> Vec<f64> {
        let mut product = ArrayD::from_elem(self.observed.grid().shape(), exact.scale);
        exact.powers.iter().for_each(|&(variable, power)| self.powers[variable].scale(power, &mut product));
        let Some(switched) = &self.switched else { return self.integrate(product.view(), exact.orders) };
        let mut smooth = ArrayD::from_elem(product.shape(), exact.scale);
        exact.powers.iter().for_each(|&(variable, power)| {
            smooth *= &self.observed.variables[variable].fit.powi(power as i32)
        });
        let factors =
            exact.powers.iter().flat_map(|&(variable, power)| vec![Jet::of(variable).into(); power]);
        let mut column = switched.column(&Expr::product(factors.chain([exact.scale.into()])), exact.orders);
        axpy(1.0, &self.integrate((product - smooth).view(), exact.orders), &mut column);
        column
    }

    /// The column of any expression: its smooth values, and their first-order change if the residuals
    /// are added back. Smoothing then biases the column only to second order.
    pub fn general(&self, smooth: &Samples, expr: &Expr, corrections: &Slopes) -> Vec<f64> {
        let (mut column, mut parts) = match &self.switched {
            Some(switched) => (switched.column(expr, Orders::NONE), BTreeMap::new()),
            None => (vec![0.0; self.len()], BTreeMap::from([(Orders::NONE, smooth.values(expr))])),
        };
        for (&(variable, orders), slope) in corrections {
            let change = slope
                .evaluate(&|leaf| smooth.leaf(leaf))
                .times(self.observed.residuals(variable).view().into());
            let part = match parts.remove(&orders) {
                Some(part) => part.plus(change),
                None => change,
            };
            parts.insert(orders, part);
        }
        parts
            .iter()
            .for_each(|(&orders, values)| axpy(1.0, &self.integrate(values.view(), orders), &mut column));
        column
    }

    fn integrate(&self, values: ArrayViewD<f64>, orders: Orders) -> Vec<f64> {
        let integrals = along_axes(
            values,
            self.axes.iter().enumerate().map(|(a, axis)| (a, &axis.integrals[usize::from(orders[a])])),
        );
        let mut column = vec![0.0; self.len()];
        self.rows.iter().zip(&integrals).for_each(|(&row, &value)| column[row] = value);
        column
    }

    /// The entry of a matrix for each pair of test functions, from row `offset` on.
    pub fn pair_entries(&self, matrix: &Banded, offset: usize) -> ArrayD<f64> {
        let entries = self.pairs.iter().map(|&(i, j)| matrix.get(offset + i as usize, offset + j as usize));
        let shape: Vec<usize> = self.axes.iter().rev().map(|axis| axis.pairs.len()).collect();
        ArrayD::from_shape_vec(shape, entries.collect()).expect("the pairs are those of each axis, combined")
    }

    /// The weight that a variance on each block has in the sum of `entries` times the covariance.
    pub fn on_blocks(&self, entries: &ArrayD<f64>, (a, b): (Orders, Orders)) -> ArrayD<f64> {
        along_axes(
            entries.view(),
            self.axes
                .iter()
                .enumerate()
                .map(|(i, axis)| (self.axes.len() - 1 - i, axis.covariance_transposed(a[i], b[i]))),
        )
    }

    /// Adds the covariance of two columns and its transpose to the rows from `offset` on.
    pub fn add_covariance(&self, left: &[Piece], right: &[Piece], offset: usize, sum: &mut Banded) {
        let mut variances: BTreeMap<(Orders, Orders), ArrayD<f64>> = BTreeMap::new();
        for (a, b, orders) in correlated(left, right) {
            let add = |variance: &mut ArrayD<f64>| {
                Zip::from(variance).and(a).and(b).for_each(|v, a, b| *v += a * b)
            };
            variances.entry(orders).and_modify(add).or_insert_with(|| a * b);
        }
        // The first axis goes last, so that pieces which differ only on the others share that product.
        let mut partial: BTreeMap<(u8, u8), ArrayD<f64>> = BTreeMap::new();
        let operator = |axis: usize, a: u8, b: u8| self.axes[axis].covariance(a, b);
        for ((a, b), variance) in variances {
            let others = (1..self.axes.len()).rev().map(|axis| operator(axis, a[axis], b[axis])).enumerate();
            let contracted = along_axes(variance.view(), others);
            partial.entry((a[0], b[0])).and_modify(|total| *total += &contracted).or_insert(contracted);
        }
        let finished = partial
            .into_iter()
            .map(|((a, b), variance)| operator(0, a, b).apply(variance.view(), self.axes.len() - 1));
        let Some(total) = finished.reduce(|total, next| total + next) else { return };
        for (&(i, j), &value) in
            self.pairs.iter().zip(total.as_slice().expect("operators give standard layout"))
        {
            sum.add(
                offset + i.max(j) as usize,
                offset + i.min(j) as usize,
                if i == j { 2.0 * value } else { value },
            );
        }
    }
}

fn blocks(observed: &Observed, axes: &[Arc<TestAxis>]) -> Blocks {
    let grid = observed.grid();
    let middles = axes.iter().enumerate().map(|(position, axis)| {
        let points = grid.coordinates(position);
        axis.blocks.iter().map(|block| points[block.start].midpoint(points[block.end - 1])).collect()
    });
    let mut samples = Samples::new(Grid::new(middles.collect()).expect("the blocks follow one another"));
    observed.supply(&mut samples, &(0..observed.variables.len()).map(Jet::of).collect::<Vec<_>>());
    let blocks: Vec<&[Range<usize>]> = axes.iter().map(|axis| &axis.blocks[..]).collect();
    let widening = (0..observed.variables.len())
        .into_par_iter()
        .map(|variable| observed.widening(variable, &blocks).sqrt());
    Blocks { derivatives: samples.clone().into(), samples, widening: widening.collect() }
}
