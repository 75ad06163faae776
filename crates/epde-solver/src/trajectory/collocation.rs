//! The Hermite-Simpson rule, linearised around a guess of the states.
//!
//! It is implicit, of fourth order and stable on stiff systems. All steps are evaluated at once, so a
//! chaotic system is no harder than a regular one.

use epde_core::{Expr, Leaf, Samples};
use epde_linalg::{Banded, axpy, dot};
use ndarray::Array1;

use crate::System;

/// The defects of one track's steps, `step · d + state`, and their slopes by the states at both ends.
pub struct Collocation {
    pub nodes: Samples,
    midpoints: Samples,
    d: usize,
    lengths: Vec<f64>,
    pub defects: Vec<f64>,
    /// Row-major d × d blocks, one a step.
    by_start: Vec<f64>,
    by_end: Vec<f64>,
    jacobians: Vec<f64>,
}

impl Collocation {
    /// For a system without parameters. `states` holds each node's states in turn.
    pub fn new(system: &System, [nodes, midpoints]: [&Samples; 2], states: &[f64]) -> Self {
        let d = system.states().len();
        let lengths: Vec<f64> = nodes.grid().coordinates(0).windows(2).map(|t| t[1] - t[0]).collect();
        let rates = &system.rates;
        let slopes =
            rates.iter().flat_map(|rate| system.states().iter().map(|&state| rate.partial(Leaf::Jet(state))));
        let slopes: Vec<Expr> = slopes.collect();

        let nodes = with_states(nodes, system, states);
        let (f, jacobians) = (interleaved(&nodes, rates), interleaved(&nodes, &slopes));
        let h = |row: usize| lengths[row / d];
        let rows = 0..lengths.len() * d;
        let middle = rows.clone().map(|r| states[r].midpoint(states[r + d]) + h(r) / 8.0 * (f[r] - f[r + d]));
        let midpoints = with_states(midpoints, system, &middle.collect::<Vec<f64>>());
        let (fm, inner) = (interleaved(&midpoints, rates), interleaved(&midpoints, &slopes));
        let defects =
            rows.map(|r| states[r + d] - states[r] - h(r) / 6.0 * (f[r] + 4.0 * fm[r] + f[r + d])).collect();

        let slope = |sign: f64, jacobians: &[f64]| {
            let mut blocks = vec![0.0; inner.len()];
            let steps = blocks
                .chunks_exact_mut(d * d)
                .zip(inner.chunks_exact(d * d))
                .zip(jacobians.chunks_exact(d * d));
            for (((block, inner), end), h) in steps.zip(&lengths) {
                for (i, row) in block.chunks_exact_mut(d).enumerate() {
                    let (inner, own) = (&inner[i * d..][..d], &end[i * d..][..d]);
                    for (&factor, end) in
                        inner.iter().zip(end.chunks_exact(d)).filter(|(factor, _)| **factor != 0.0)
                    {
                        row.iter_mut().zip(end).for_each(|(chained, end)| *chained += factor * end);
                    }
                    for ((entry, own), inner) in row.iter_mut().zip(own).zip(inner) {
                        *entry = h / 12.0 * (sign * h * *entry - 2.0 * own - 4.0 * inner);
                    }
                    row[i] += sign;
                }
            }
            blocks
        };
        let (by_start, by_end) = (slope(-1.0, &jacobians), slope(1.0, &jacobians[d * d..]));
        Self { nodes, midpoints, d, lengths, defects, by_start, by_end, jacobians: inner }
    }

    /// Appends how much adding `expr` to the rate of a state lowers each defect.
    pub fn extend_with_forcing(&self, state: usize, expr: &Expr, column: &mut Vec<f64>) {
        let (ends, middle) = (self.nodes.values(expr), self.midpoints.values(expr));
        let (ends, middle) =
            (ends.as_slice().expect("standard layout"), middle.as_slice().expect("standard layout"));
        for (i, (h, jacobian)) in
            self.lengths.iter().zip(self.jacobians.chunks_exact(self.d * self.d)).enumerate()
        {
            let (first, bend) = (column.len(), h * h / 12.0 * (ends[i] - ends[i + 1]));
            column.extend(jacobian.chunks_exact(self.d).map(|row| bend * row[state]));
            column[first + state] += h / 6.0 * (ends[i] + 4.0 * middle[i] + ends[i + 1]);
        }
    }

    /// Each defect's index, the index of its step's first state, and its slopes by both ends.
    fn rows(&self) -> impl Iterator<Item = (usize, usize, &[f64], &[f64])> {
        let firsts = (0..self.lengths.len()).flat_map(|step| std::iter::repeat_n(step * self.d, self.d));
        let slopes = self.by_start.chunks_exact(self.d).zip(self.by_end.chunks_exact(self.d));
        firsts.zip(slopes).enumerate().map(|(row, (first, (start, end)))| (row, first, start, end))
    }

    /// The defects after the states move by `shift`, to first order.
    pub fn defects_after<'a>(&'a self, shift: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let d = self.d;
        self.rows().map(move |(row, at, start, end)| {
            self.defects[row] + dot(start, &shift[at..at + d]) + dot(end, &shift[at + d..at + 2 * d])
        })
    }

    /// The transpose of the slopes times one multiplier for each defect.
    pub fn pulled_back(&self, multipliers: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; multipliers.len() + self.d];
        for (row, at, start, end) in self.rows() {
            axpy(multipliers[row], start, &mut sums[at..at + self.d]);
            axpy(multipliers[row], end, &mut sums[at + self.d..at + 2 * self.d]);
        }
        sums
    }

    /// Adds the covariance of the defects, for independent states with these variances, from row `offset` on.
    pub fn add_covariance(&self, variances: &[f64], offset: usize, sum: &mut Banded) {
        let d = self.d;
        let weighted = |a: &[f64], b: &[f64], at: usize| -> f64 {
            a.iter().zip(b).zip(&variances[at..at + d]).map(|((a, b), variance)| a * b * variance).sum()
        };
        for (row, at, start, end) in self.rows() {
            let others = (at.saturating_sub(d)..=row).rev();
            for (other, entry) in others.zip(sum.row_mut(offset + row).iter_mut().rev()) {
                let span = other * d..(other + 1) * d;
                *entry += if other < at {
                    weighted(start, &self.by_end[span], at)
                } else {
                    weighted(start, &self.by_start[span.clone()], at)
                        + weighted(end, &self.by_end[span], at + d)
                };
            }
        }
    }
}

fn with_states(samples: &Samples, system: &System, states: &[f64]) -> Samples {
    let mut samples = samples.clone();
    for (index, &state) in system.states().iter().enumerate() {
        samples.insert(
            state,
            Array1::from_iter(states[index..].iter().step_by(system.states().len()).copied()).into_dyn(),
        );
    }
    samples
}

/// The values of the expressions at the first point, then at the second, and so on.
pub fn interleaved(samples: &Samples, exprs: &[Expr]) -> Vec<f64> {
    let mut all = vec![0.0; samples.grid().len() * exprs.len()];
    for (index, expr) in exprs.iter().enumerate().filter(|(_, expr)| !expr.is_zero()) {
        let values = samples.values(expr);
        let values = values.as_slice().expect("standard layout");
        all[index..].iter_mut().step_by(exprs.len()).zip(values).for_each(|(to, &from)| *to = from);
    }
    all
}
