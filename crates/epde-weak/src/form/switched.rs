//! Integrating a series across the steps of its held inputs.
//!
//! The rule for samples takes every variable to be smooth, and errs at a step and at the kink that it leaves
//! in a field. The splines have both, so what they hold is integrated between the steps by Gauss's rule. Only
//! their residuals are left to the rule for samples.

use epde_core::observations::Observed;
use epde_core::{Expr, Samples, SharedSamples};
use epde_data::Grid;
use epde_diff::{AxisOperator, Orders};

use super::axis::TestAxis;

/// Three-point Gauss–Legendre nodes and weights on [0, 1].
const GAUSS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_31, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];
/// An interval shorter than this share of the mean step is rounding.
const SHORTEST: f64 = 1e-3;

/// The splines of a run at Gauss's nodes between its samples and switches.
pub struct Switched<'a> {
    run: &'a Observed,
    nodes: SharedSamples,
    /// For each order α, the map from values at the nodes to the integrals of φ·∂ᵅf, taken by parts.
    integrals: Vec<AxisOperator>,
}

/// Gauss's nodes between the switches of a run and these times, and for each order the map from values at the nodes to
/// the integrals. Nothing unless an input steps within the run.
pub fn between_switches(
    run: &Observed,
    axis: &TestAxis,
    others: &[f64],
) -> Option<(Grid, Vec<AxisOperator>)> {
    let (mut ends, times) = (Some(run.switches()).filter(|all| !all.is_empty())?, run.grid().coordinates(0));
    let shortest = SHORTEST * (times[times.len() - 1] - times[0]) / times.len() as f64;
    ends.extend(others);
    ends.sort_unstable_by(f64::total_cmp);
    ends.dedup_by(|next, kept| *next - *kept < shortest);
    let rule = |ends: &[f64]| {
        GAUSS.map(|(at, weight)| (ends[0] + at * (ends[1] - ends[0]), weight * (ends[1] - ends[0])))
    };
    let (nodes, weights): (Vec<f64>, Vec<f64>) = ends.windows(2).flat_map(rule).unzip();
    let integrals = axis.integrals_at(&Vec::from_iter(nodes.iter().map(|t| t - times[0])), &weights);
    Some((Grid::new(vec![nodes]).ok()?, integrals))
}

impl<'a> Switched<'a> {
    /// Nothing unless an input steps within the run.
    pub fn new(run: &'a Observed, axis: &TestAxis) -> Option<Self> {
        let (nodes, integrals) = between_switches(run, axis, run.grid().coordinates(0))?;
        Some(Self { run, nodes: Samples::new(nodes).into(), integrals })
    }

    /// The column of a derivative of an expression, from the splines.
    pub fn column(&self, expr: &Expr, orders: Orders) -> Vec<f64> {
        let jets = expr.jets();
        let nodes = self.nodes.with(&jets, |nodes| self.run.supply(nodes, &jets));
        let integrals = self.integrals[usize::from(orders[0])].apply(nodes.values(expr).view(), 0);
        integrals.into_iter().collect()
    }
}
