//! The paper's weight g(x), as a projection.

use std::ops::Range;

use epde_data::GridRun;
use epde_data::arrays::flat;
use epde_diff::{DiffError, Differentiator};
use epde_linalg::absorb_rows;
use ndarray::{Array2, Axis, s};

use crate::samples::spread;
use crate::{Design, Expr, Jet, Leaf, Measured, Projection, Samples, Term, Value};

/// About the rows in a part of a column, of which a candidate's stay in the cache.
const PART: usize = 8192;

/// The interior of one run.
struct Interior {
    samples: Samples,
    /// √g at each point, and zero where a sample is missing.
    roots: Vec<f64>,
}

/// A term's values times √g, so that least squares on the columns solves the paper's Eq. 7.
///
/// The weight g is a product of one parabola for each axis, which is one at the centre and zero on a
/// strip along the boundary. It is also zero wherever any variable or derivative is missing, so all terms
/// are compared on the same points.
pub struct Weighted {
    runs: Vec<Interior>,
    /// Each a run, and some samples of its first axis.
    parts: Vec<(usize, Range<usize>)>,
    measured: Vec<Measured>,
}

impl Weighted {
    /// Takes these derivatives in each run, which has to hold their variables. The strip is `boundary`
    /// points wide, but at most a quarter of its axis and at least the end point.
    pub fn new(
        runs: &[GridRun],
        jets: &[Jet],
        differentiator: &dyn Differentiator,
        boundary: usize,
        measured: &[Measured],
    ) -> Result<Self, DiffError> {
        let jets =
            &Measured::applied(measured, &Expr::Sum(jets.iter().map(|&jet| jet.into()).collect())).jets();
        let mut interiors = Vec::new();
        for run in runs {
            interiors.extend(Interior::new(run, jets, differentiator, boundary)?);
        }
        let parts_of = |(index, run): (usize, &Interior)| {
            let (all, step) = (run.planes(), (PART * run.planes()).div_ceil(run.roots.len()));
            (0..all).step_by(step).map(move |first| (index, first..all.min(first + step)))
        };
        let parts = interiors.iter().enumerate().flat_map(parts_of).collect();
        Ok(Self { parts, runs: interiors, measured: measured.to_vec() })
    }

    /// The number of points whose weight is not zero.
    pub fn rows_used(&self) -> usize {
        self.runs.iter().flat_map(|run| &run.roots).filter(|&&root| root > 0.0).count()
    }
}

impl Projection for Weighted {
    fn rows(&self) -> usize {
        self.runs.iter().map(|run| run.roots.len()).sum()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        let (expr, mut column) =
            (Measured::applied(&self.measured, &term.expr()), Vec::with_capacity(self.rows()));
        self.runs.iter().for_each(|run| run.extend(&expr, 0..run.planes(), &mut column));
        column
    }

    fn parts(&self) -> usize {
        self.parts.len()
    }

    fn part(&self, term: &Term, index: usize) -> Vec<f64> {
        let ((run, planes), mut part) = (self.parts[index].clone(), Vec::new());
        self.runs[run].extend(&Measured::applied(&self.measured, &term.expr()), planes, &mut part);
        part
    }

    /// The triangular factor of the columns, built a part at a time. A term that is undefined anywhere gets zeros.
    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        let (size, mut undefined) = (terms.len(), Vec::new());
        let mut triangle = Array2::zeros((size + 1, size + 1));
        for index in 0..self.parts() {
            let mut parts: Vec<Vec<f64>> =
                terms.iter().chain([lhs]).map(|term| self.part(term, index)).collect();
            for (j, part) in
                parts.iter_mut().enumerate().filter(|(_, part)| !part.iter().all(|x| x.is_finite()))
            {
                part.fill(0.0);
                undefined.push(j);
            }
            let rows = Array2::from_shape_fn((parts[0].len(), size + 1), |(i, j)| parts[j][i]);
            absorb_rows(&mut triangle, &[rows.view()], None);
        }
        undefined.into_iter().for_each(|j| triangle.column_mut(j).fill(0.0));
        (triangle.slice(s![.., ..size]).to_owned().into(), triangle.column(size).to_vec())
    }
}

impl Interior {
    /// The samples along the first axis.
    fn planes(&self) -> usize {
        self.samples.grid().coordinates(0).len()
    }

    /// Appends the weighted values at some samples of the first axis.
    fn extend(&self, expr: &Expr, planes: Range<usize>, column: &mut Vec<f64>) {
        let leaf = |leaf| {
            let mut values = self.samples.leaf(leaf);
            if values.shape().first() == Some(&self.planes()) {
                values.slice_axis_inplace(Axis(0), planes.clone().into());
            }
            values
        };
        let (mut shape, size) = (self.samples.grid().shape(), self.roots.len() / self.planes());
        shape[0] = planes.len();
        let values = spread(expr.evaluate(&leaf), &shape);
        let pairs = flat(&values).iter().zip(&self.roots[planes.start * size..]);
        column.extend(pairs.map(|(value, &root)| if root > 0.0 { value * root } else { 0.0 }));
    }

    /// The run without its strip, if anything is left.
    fn new(
        run: &GridRun,
        jets: &[Jet],
        differentiator: &dyn Differentiator,
        boundary: usize,
    ) -> Result<Option<Self>, DiffError> {
        let inside = |len: usize| {
            let strip = boundary.min(len / 4).max(1);
            strip..len.saturating_sub(strip).max(strip)
        };
        let ranges: Vec<Range<usize>> = run.grid.shape().into_iter().map(inside).collect();
        if ranges.iter().any(Range::is_empty) {
            return Ok(None);
        }
        let samples = Samples::differentiated(run, jets, differentiator)?.cropped(&ranges);

        let parabolas = ranges.iter().enumerate().map(|(axis, range)| {
            let [first, last] = [range.start - 1, range.end].map(|i| run.grid.coordinates(axis)[i]);
            let root = |c: f64| 2.0 * ((c - first) / (last - first) * ((last - c) / (last - first))).sqrt();
            samples.leaf(Leaf::Coordinate(axis)).mapv(root).into()
        });
        let product = parabolas.reduce(Value::times).expect("a grid has an axis");
        let mut roots: Vec<f64> = spread(product, &samples.grid().shape()).iter().copied().collect();
        for values in jets.iter().filter_map(|&jet| samples.get(jet)?.as_slice()) {
            roots
                .iter_mut()
                .zip(values)
                .filter(|(_, value)| !value.is_finite())
                .for_each(|(root, _)| *root = 0.0);
        }
        Ok(Some(Self { samples, roots }))
    }
}
