//! The columns of many terms of a field at once.
//!
//! A field's derivatives would take many times its own memory. So they are evaluated a few times at a time, in slabs
//! that fit the processor's cache, and each slab serves all terms.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use epde_core::{Expr, Jet, Leaf, Tensor, Value};
use epde_diff::{AxisOperator, Orders, along_axes};
use epde_linalg::axpy;
use ndarray::{ArrayD, ArrayViewD, Axis};
use rayon::prelude::*;

use super::bias::{self, Covariance};
use super::exact::Exact;
use super::response::Slopes;
use super::run::WeakRun;

/// About the samples in a slab, and the slabs that are worked on side by side.
const SLAB: usize = 16_384;
const TOGETHER: usize = 16;
/// With more samples than this, only one product of variables is held at a time.
const LARGE: usize = 3 << 20;

/// The columns of sums of exact derivatives. Those of one product of variables share its samples.
pub fn exact(run: &WeakRun, terms: &[&[Exact]]) -> Vec<Vec<f64>> {
    let mut wanted: BTreeMap<&[(usize, usize)], BTreeSet<Orders>> = BTreeMap::new();
    for part in terms.iter().copied().flatten() {
        wanted.entry(&part.powers).or_default().insert(part.orders);
    }
    let of_product = |(powers, orders): (&&[(usize, usize)], &BTreeSet<Orders>)| {
        let mut product = ArrayD::ones(run.observed.grid().shape());
        powers.iter().for_each(|&(variable, power)| run.powers[variable].scale(power, &mut product));
        let (mut in_time, mut integrals) = (BTreeMap::new(), BTreeMap::new());
        for &orders in orders {
            let partial =
                in_time.entry(orders[0]).or_insert_with(|| integral(run, 0, orders).apply(product.view(), 0));
            integrals.insert(orders, over_space(run, partial.view(), orders));
        }
        (powers.to_vec(), integrals)
    };
    let together = if run.observed.grid().len() > LARGE { usize::MAX } else { 1 };
    let integrals: BTreeMap<_, _> =
        Vec::from_iter(&wanted).into_par_iter().with_min_len(together).map(of_product).collect();
    let column = |parts: &&[Exact]| {
        let mut column = vec![0.0; run.len()];
        parts
            .iter()
            .for_each(|part| add(run, part.scale, &integrals[&part.powers][&part.orders], &mut column));
        column
    };
    terms.iter().map(column).collect()
}

/// An expression on the splines, and what makes up for their smoothing and their noise.
pub struct Integrand {
    expr: Expr,
    corrections: Slopes,
    curvatures: Vec<([Jet; 2], Expr)>,
}

impl Integrand {
    /// Without corrections, the expression stands as it is.
    pub fn new(expr: Expr, corrections: Slopes) -> Self {
        let curvatures = if corrections.is_empty() { Vec::new() } else { bias::curvatures(&expr) };
        Self { expr, corrections, curvatures }
    }

    /// What to integrate against each derivative of the test functions.
    fn parts<'s>(&self, slab: &'s Slab) -> BTreeMap<Orders, Tensor<'s>> {
        let value = |expr: &Expr| expr.evaluate(&|leaf| slab.leaf(leaf));
        let changes = self.corrections.iter().map(|(&(variable, orders), slope)| {
            (orders, value(slope).times(slab.of(slab.run.observed.residuals(variable)).into()))
        });
        let biases = (self.curvatures.iter())
            .map(|(pair, weight)| (Orders::NONE, value(weight).times(slab.covariances[pair].view().into())));
        let mut parts = BTreeMap::from([(Orders::NONE, value(&self.expr))]);
        for (orders, change) in changes.chain(biases) {
            let sum = parts.remove(&orders).into_iter().fold(change, Value::plus);
            parts.insert(orders, sum);
        }
        parts
    }
}

/// The columns of any expressions.
pub fn general(run: &WeakRun, integrands: &[Integrand]) -> Vec<Vec<f64>> {
    let exprs = integrands.iter().flat_map(|own| own.corrections.values().chain([&own.expr]));
    let jets: BTreeSet<Jet> = exprs.flat_map(Expr::jets).filter(|jet| jet.is_derivative()).collect();
    let pairs: BTreeSet<[Jet; 2]> =
        integrands.iter().flat_map(|own| &own.curvatures).map(|(pair, _)| *pair).collect();
    let (grid, variables) = (run.observed.grid(), &run.observed.variables);
    let in_space = |&jet: &Jet| {
        let bases = variables[jet.variable].surface.bases().iter().enumerate().skip(1);
        (
            jet,
            bases
                .map(|(axis, basis)| basis.operator(grid.coordinates(axis), jet.orders[axis].into()))
                .collect(),
        )
    };
    let jets: Vec<(Jet, Vec<AxisOperator>)> = jets.iter().map(in_space).collect();
    let covariances: Vec<_> =
        pairs.into_iter().map(|pair| (pair, Covariance::new(run.observed, pair))).collect();
    let times = grid.coordinates(0).len();
    let length = SLAB.div_ceil(grid.len() / times);
    let of_slab = |&first: &usize| {
        let slab = Slab::new(run, first..times.min(first + length), &jets, &covariances);
        integrands.iter().map(|integrand| slab.column(integrand)).collect::<Vec<_>>()
    };
    let mut columns = vec![vec![0.0; run.len()]; integrands.len()];
    let firsts: Vec<usize> = (0..times).step_by(length).filter(|_| !integrands.is_empty()).collect();
    for parts in firsts.chunks(TOGETHER).flat_map(|firsts| firsts.par_iter().map(of_slab).collect::<Vec<_>>())
    {
        parts.iter().zip(&mut columns).for_each(|(part, column)| axpy(1.0, part, column));
    }
    columns
}

/// The samples at some indices of the first axis.
struct Slab<'a> {
    run: &'a WeakRun<'a>,
    range: Range<usize>,
    derivatives: BTreeMap<Jet, ArrayD<f64>>,
    covariances: BTreeMap<[Jet; 2], ArrayD<f64>>,
    /// For each order, this slab's share of the integrals along the first axis.
    integrals: Vec<AxisOperator>,
}

impl<'a> Slab<'a> {
    /// Each jet comes with the maps from its spline's coefficients to its values along the other axes.
    fn new(
        run: &'a WeakRun<'a>,
        range: Range<usize>,
        jets: &[(Jet, Vec<AxisOperator>)],
        covariances: &[([Jet; 2], Covariance)],
    ) -> Self {
        let times = &run.observed.grid().coordinates(0)[range.clone()];
        let derivative = |(jet, others): &(Jet, Vec<AxisOperator>)| {
            let surface = &run.observed.variables[jet.variable].surface;
            let first = surface.bases()[0].operator(times, jet.orders[0].into());
            let others = others.iter().enumerate().rev().map(|(index, operator)| (index + 1, operator));
            (*jet, along_axes(surface.coefficients().view(), [(0, &first)].into_iter().chain(others)))
        };
        let share = |whole: &AxisOperator| {
            let rows = (0..whole.rows()).map(|k| whole.row(k)).map(|(first, weights)| {
                let [start, end] = [first, first + weights.len()].map(|i| i.clamp(range.start, range.end));
                (start - range.start, (start..end).map(|i| weights[i - first]).collect())
            });
            AxisOperator::from_rows(range.len(), rows)
        };
        Self {
            run,
            derivatives: jets.iter().map(derivative).collect(),
            covariances: covariances.iter().map(|(pair, own)| (*pair, own.over(range.clone()))).collect(),
            integrals: run.axes[0].integrals.iter().map(share).collect(),
            range,
        }
    }

    fn of<'v>(&self, whole: &'v ArrayD<f64>) -> ArrayViewD<'v, f64> {
        whole.slice_axis(Axis(0), self.range.clone().into())
    }

    fn leaf(&self, leaf: Leaf) -> Tensor<'_> {
        let observed = self.run.observed;
        match leaf {
            Leaf::Jet(jet) if jet.is_derivative() => self.derivatives[&jet].view().into(),
            Leaf::Jet(jet) => self.of(&observed.variables[jet.variable].fit).into(),
            Leaf::Coordinate(axis) => {
                let points = observed.grid().coordinates(axis);
                bias::along(
                    if axis == 0 { &points[self.range.clone()] } else { points },
                    axis,
                    self.run.axes.len(),
                )
            }
            Leaf::Slot(_) => Tensor::number(f64::NAN),
        }
    }

    /// This slab's share of a column.
    fn column(&self, integrand: &Integrand) -> Vec<f64> {
        let (run, shape) = (self.run, self.of(&self.run.observed.variables[0].fit).raw_dim());
        let mut column = vec![0.0; run.len()];
        for (orders, values) in integrand.parts(self) {
            let values = values.broadcast(shape.clone()).expect("tensors of one grid broadcast together");
            let in_time = &self.integrals[usize::from(orders[0])];
            // The first axis goes first only if that shrinks the slab.
            let integrals = match in_time.rows() < self.range.len() {
                true => over_space(run, in_time.apply(values, 0).view(), orders),
                false => in_time.apply(over_space(run, values, orders).view(), 0),
            };
            add(run, 1.0, &integrals, &mut column);
        }
        column
    }
}

fn integral<'r>(run: &'r WeakRun, axis: usize, orders: Orders) -> &'r AxisOperator {
    &run.axes[axis].integrals[usize::from(orders[axis])]
}

/// The integrals along all axes but the first.
fn over_space(run: &WeakRun, values: ArrayViewD<f64>, orders: Orders) -> ArrayD<f64> {
    along_axes(values, (1..run.axes.len()).map(|axis| (axis, integral(run, axis, orders))))
}

/// Adds a multiple of the integrals against all test functions to a column.
fn add(run: &WeakRun, scale: f64, integrals: &ArrayD<f64>, column: &mut [f64]) {
    run.rows.iter().zip(integrals).for_each(|(&row, value)| column[row] += scale * value);
}
