//! The paper's weight g(x), as a projection.

use std::ops::Range;

use epde_data::GridRun;
use epde_diff::{DiffError, Differentiator};

use crate::{Jet, Leaf, Projection, Samples, Term, Value};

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
}

impl Weighted {
    /// Takes these derivatives in each run, which has to hold their variables. The strip is `boundary`
    /// points wide, but at most a quarter of its axis and at least the end point.
    pub fn new(
        runs: &[GridRun],
        jets: &[Jet],
        differentiator: &dyn Differentiator,
        boundary: usize,
    ) -> Result<Self, DiffError> {
        let mut interiors = Vec::new();
        for run in runs {
            interiors.extend(Interior::new(run, jets, differentiator, boundary)?);
        }
        Ok(Self { runs: interiors })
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
        let expr = term.expr();
        let mut column = Vec::with_capacity(self.rows());
        for Interior { samples, roots } in &self.runs {
            let values = samples.values(&expr);
            let values = values.as_slice().expect("samples are in standard layout");
            column.extend(
                values.iter().zip(roots).map(|(value, &root)| if root > 0.0 { value * root } else { 0.0 }),
            );
        }
        column
    }
}

impl Interior {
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
        let mut roots: Vec<f64> = samples.spread(product).iter().copied().collect();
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
