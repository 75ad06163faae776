//! The test functions of one axis.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use epde_data::Grid;
use epde_diff::{AxisOperator, BSplines};
use epde_linalg::axpy;
use rayon::prelude::*;

use super::quadrature;

/// The steps that one thread integrates at a time.
const STRETCH: usize = 4096;
/// Steps are rounded to so many units of their last place, in which the stretches of one run differ.
const ROUNDING: u64 = 1 << 10;

/// How one axis is to be covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cover {
    /// The number of test functions.
    pub functions: usize,
    /// The highest derivative that they must be able to take over.
    pub order: usize,
    /// The number of stretches over which the noise's covariance treats the field as constant.
    pub blocks: usize,
}

impl Cover {
    /// The degree of the test functions: their highest derivative stays continuous.
    pub fn degree(self) -> usize {
        (self.order + 1).clamp(3, 7)
    }

    /// The number of polynomial pieces.
    pub fn pieces(self) -> usize {
        (self.functions + 2 * self.order).saturating_sub(self.degree()).max(1)
    }
}

/// B-splines φ that vanish at both ends of an axis together with their first derivatives.
pub struct TestAxis {
    /// For each order α, the map from samples of f to the integrals of φ·∂ᵅf, taken by parts.
    pub integrals: Vec<AxisOperator>,
    /// The test functions, between those that do not vanish at the ends.
    basis: BSplines,
    /// The ends of their polynomial pieces.
    pub breaks: Vec<f64>,
    /// The pairs of test functions that share samples.
    pub pairs: Vec<(usize, usize)>,
    /// The samples of each block.
    pub blocks: Vec<Range<usize>>,
    /// For each two orders, the covariance operator and its transpose, built when first used.
    covariances: Vec<[OnceLock<AxisOperator>; 2]>,
}

/// The test functions of even axes by their length, step and cover, which many short runs have in common.
#[derive(Default)]
pub struct TestAxes(Mutex<HashMap<(usize, u64, Cover), Arc<TestAxis>>>);

impl TestAxes {
    /// The test functions of a grid's axis, whose coordinates count from its first.
    pub fn of(&self, grid: &Grid, axis: usize, cover: Cover) -> Arc<TestAxis> {
        let points = grid.coordinates(axis);
        let Some(step) = grid.step(axis) else {
            return TestAxis::new(&Vec::from_iter(points.iter().map(|t| t - points[0])), false, cover).into();
        };
        let step = f64::from_bits((step.to_bits() + ROUNDING / 2) / ROUNDING * ROUNDING);
        let (key, all) =
            ((points.len(), step.to_bits(), cover), || self.0.lock().expect("nothing panics under the lock"));
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let new = TestAxis::new(&Vec::from_iter((0..points.len()).map(|i| i as f64 * step)), true, cover);
            all().entry(key).or_insert(new.into()).clone()
        })
    }
}

impl TestAxis {
    pub fn new(points: &[f64], even: bool, cover: Cover) -> Self {
        let n = points.len();
        // Break points lie on samples, so that each step holds one polynomial piece.
        let pieces = cover.pieces().min(n - 1);
        let breaks: Vec<f64> = (0..=pieces).map(|j| points[(j * (n - 1) + pieces / 2) / pieces]).collect();
        let basis = BSplines::new(cover.degree(), &breaks);
        let integrals = integrals(&basis, points, even, cover);
        let spans: Vec<Range<usize>> = (0..integrals[0].rows())
            .map(|k| integrals[0].row(k))
            .map(|(first, row)| first..first + row.len())
            .collect();
        let overlap = |k: usize, l: usize| spans[k].start.max(spans[l].start)..spans[k].end.min(spans[l].end);
        let reach = 4 * cover.degree() + 16;
        let pairs: Vec<(usize, usize)> = (0..spans.len())
            .flat_map(|k| (k.saturating_sub(reach)..spans.len().min(k + reach)).map(move |l| (k, l)))
            .filter(|&(k, l)| !overlap(k, l).is_empty())
            .collect();
        let count = cover.blocks.min(n);
        let blocks: Vec<Range<usize>> = (0..count).map(|b| b * n / count..(b + 1) * n / count).collect();
        let covariances = vec![Default::default(); integrals.len().pow(2)];
        Self { integrals, basis, breaks, pairs, blocks, covariances }
    }

    /// As [`integrals`](Self::integrals), by the rule that has these nodes and weights.
    pub fn integrals_at(&self, nodes: &[f64], weights: &[f64]) -> Vec<AxisOperator> {
        let of_order = |order: usize| {
            let (functions, sign) =
                (self.basis.operator(nodes, order).transpose(), (-1f64).powi(order as i32));
            let rows = (0..self.len()).map(|k| functions.row(k + self.integrals.len() - 1));
            let weighted = |(first, row): (usize, &[f64])| {
                (first, row.iter().zip(&weights[first..]).map(|(a, w)| sign * a * w).collect())
            };
            AxisOperator::from_rows(nodes.len(), rows.map(weighted))
        };
        (0..self.integrals.len()).map(of_order).collect()
    }

    fn cached(&self, left: u8, right: u8) -> &[OnceLock<AxisOperator>; 2] {
        &self.covariances[usize::from(left) * self.integrals.len() + usize::from(right)]
    }

    /// For two orders, the map from a variance on each block to the covariance of each pair's integrals.
    pub fn covariance(&self, left: u8, right: u8) -> &AxisOperator {
        self.cached(left, right)[0].get_or_init(|| {
            let block_of: Vec<usize> =
                self.blocks.iter().enumerate().flat_map(|(b, r)| r.clone().map(move |_| b)).collect();
            let rows = self.pairs.iter().map(|&(k, l)| {
                let ((i, a), (j, b)) =
                    (self.integrals[usize::from(left)].row(k), self.integrals[usize::from(right)].row(l));
                let shared = i.max(j)..(i + a.len()).min(j + b.len());
                let first = block_of[shared.start];
                let mut sums = vec![0.0; block_of[shared.end - 1] + 1 - first];
                for ((block, a), b) in
                    block_of[shared.clone()].iter().zip(&a[shared.start - i..]).zip(&b[shared.start - j..])
                {
                    sums[block - first] += a * b;
                }
                (first, sums)
            });
            AxisOperator::from_rows(self.blocks.len(), rows)
        })
    }

    pub fn covariance_transposed(&self, left: u8, right: u8) -> &AxisOperator {
        self.cached(left, right)[1].get_or_init(|| self.covariance(left, right).transpose())
    }

    /// The number of test functions.
    pub fn len(&self) -> usize {
        self.integrals[0].rows()
    }

    /// How far apart two test functions may be and still share samples.
    pub fn reach(&self) -> usize {
        self.pairs.iter().map(|(k, l)| k.abs_diff(*l)).max().unwrap_or(0)
    }
}

fn integrals(basis: &BSplines, points: &[f64], even: bool, cover: Cover) -> Vec<AxisOperator> {
    let (last, functions) = (points.len() - 1, basis.size() - 2 * cover.order);
    let stretches: Vec<usize> = (0..last).step_by(STRETCH).collect();
    let part = |&first: &usize| {
        partial_integrals(basis, points, even, cover.order, first..last.min(first + STRETCH))
    };
    let mut rows = vec![vec![Row::default(); basis.size()]; cover.order + 1];
    for (first, parts) in stretches.par_iter().map(part).collect::<Vec<_>>() {
        for (row, part) in
            rows.iter_mut().zip(parts).flat_map(|(rows, parts)| rows[first..].iter_mut().zip(parts))
        {
            match row.1.is_empty() {
                true => *row = part,
                false => axpy(1.0, &part.1, widened(row, part.0..part.0 + part.1.len())),
            }
        }
    }
    // The outer functions do not vanish at the ends.
    let inner = |rows: Vec<Row>| {
        AxisOperator::from_rows(points.len(), rows.into_iter().skip(cover.order).take(functions))
    };
    rows.into_par_iter().with_min_len(STRETCH.div_ceil(last)).map(inner).collect()
}

/// A function's first sample, and the weights from there on.
type Row = (usize, Vec<f64>);

/// What some steps add to the integrals: the first function that they reach, and for each order the rows from it on.
fn partial_integrals(
    basis: &BSplines,
    points: &[f64],
    even: bool,
    order: usize,
    steps: Range<usize>,
) -> (usize, Vec<Vec<Row>>) {
    let [first, last] = [steps.start, steps.end - 1].map(|step| basis.piece(points[step]));
    let mut rows = vec![vec![Row::default(); last + basis.degree() + 1 - first]; order + 1];
    let pieces = basis.pieces(first..=last);
    for (step, &start) in quadrature::steps(points, even, steps.clone()).zip(&points[steps]) {
        let piece = basis.piece(start);
        for (order, rows) in rows.iter_mut().enumerate() {
            let sign = if order % 2 == 0 { 1.0 } else { -1.0 };
            let alive = &mut rows[piece - first..][..=basis.degree()];
            for (row, values) in alive.iter_mut().zip(pieces.at(piece, step.nodes, order)) {
                let entries = widened(row, step.first..step.first + step.weights.len());
                for (entry, weights) in entries.iter_mut().zip(&step.weights) {
                    *entry += sign * weights.iter().zip(values).map(|(w, value)| w * value).sum::<f64>();
                }
            }
        }
    }
    (first, rows)
}

/// The entries of a row over `span`, which the row first grows to hold.
fn widened((first, entries): &mut Row, span: Range<usize>) -> &mut [f64] {
    if entries.is_empty() {
        *first = span.start;
    } else if span.start < *first {
        entries.splice(..0, std::iter::repeat_n(0.0, *first - span.start));
        *first = span.start;
    }
    entries.resize(entries.len().max(span.end - *first), 0.0);
    &mut entries[span.start - *first..span.end - *first]
}

#[cfg(test)]
mod tests {
    use ndarray::Array1;

    use super::*;

    /// The integral of φ·∂ᵅf must not depend on whether f or φ is differentiated.
    #[test]
    fn integrates_by_parts_on_even_and_uneven_steps() {
        for (wobble, samples) in [(0.0, 150), (0.45, 150), (0.0, 2 * STRETCH as i32 + 150)] {
            let points: Vec<f64> = (0..samples)
                .map(f64::from)
                .map(|i| 6.0 / f64::from(samples) * (i + wobble * (i * i).sin()))
                .collect();
            let axis = TestAxis::new(&points, wobble == 0.0, Cover { functions: 9, order: 4, blocks: 30 });
            let wave = |order: usize| {
                let shift = order as f64 * std::f64::consts::FRAC_PI_2;
                Array1::from_iter(points.iter().map(|x| (x + shift).sin())).into_dyn()
            };
            for order in 1..=4 {
                let by_parts = axis.integrals[order].apply(wave(0).view(), 0);
                let direct = axis.integrals[0].apply(wave(order).view(), 0);
                let error = (by_parts - direct).fold(0.0, |most: f64, e| most.max(e.abs()));
                assert!(error < 1e-7, "order {order}, wobble {wobble}: {error:e}");
            }
        }
    }
}
