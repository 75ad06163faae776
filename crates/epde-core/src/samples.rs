//! The values of expressions over one run's grid.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use epde_data::arrays::copied;
use epde_data::{Grid, GridRun};
use epde_diff::{DiffError, Differentiator};
use ndarray::{ArrayD, ArrayViewD};
use rayon::prelude::*;

use crate::{Expr, Jet, Leaf, Tensor, Value};

/// The most values that a preprocessor's derivatives of one run may have: 8 GiB.
const MOST_VALUES: usize = 1 << 30;

/// A grid with the variables and derivatives that expressions may read on it. A clone shares their values.
#[derive(Clone, Debug)]
pub struct Samples {
    grid: Arc<Grid>,
    jets: BTreeMap<Jet, Arc<ArrayD<f64>>>,
}

impl Samples {
    /// A grid with nothing on it yet.
    pub fn new(grid: Grid) -> Self {
        Self { grid: grid.into(), jets: BTreeMap::new() }
    }

    /// These jets of a run, by one method. They are sorted by their variables.
    pub fn differentiated(
        run: &GridRun,
        jets: &[Jet],
        method: &dyn Differentiator,
    ) -> Result<Self, DiffError> {
        let fit =
            |jets: &[Jet]| (jets[0].variable, method.fit(&run.grid, run.values[jets[0].variable].view()));
        let fits: Vec<_> = jets.par_chunk_by(|a, b| a.variable == b.variable).map(fit).collect();
        let fits = fits.into_iter().map(|(variable, fit)| Ok((variable, fit?)));
        let fits = fits.collect::<Result<BTreeMap<_, _>, DiffError>>()?;
        let mut samples = Self::new(run.grid.clone());
        samples.fill(jets, |jet| fits[&jet.variable].derivative(jet.orders))?;
        Ok(samples)
    }

    /// Stores the `values` of those of the jets that are missing, unless they would be too many.
    pub fn fill(
        &mut self,
        jets: &[Jet],
        values: impl Fn(Jet) -> Result<ArrayD<f64>, DiffError> + Sync,
    ) -> Result<(), DiffError> {
        let missing: Vec<Jet> = jets.iter().copied().filter(|jet| !self.jets.contains_key(jet)).collect();
        let count = self.jets.len() + missing.len();
        if count.saturating_mul(self.grid.len()) > MOST_VALUES {
            return Err(DiffError::Unsuitable(format!(
                "{count} derivatives at {} points are past the limit of {MOST_VALUES} values; \
                 keep a `data.window`, or use the default method with no preprocessor",
                self.grid.len()
            )));
        }
        for (jet, values) in missing.par_iter().map(|&jet| (jet, values(jet))).collect::<Vec<_>>() {
            self.insert(jet, values?);
        }
        Ok(())
    }

    /// The samples within these indices on each axis, of which none is empty.
    pub(crate) fn cropped(self, ranges: &[Range<usize>]) -> Self {
        let kept = ranges
            .iter()
            .enumerate()
            .map(|(axis, range)| self.grid.coordinates(axis)[range.clone()].to_vec());
        let grid = Grid::new(kept.collect()).expect("part of a grid is a grid");
        let crop =
            |all: Arc<ArrayD<f64>>| copied(all.slice_each_axis(|axis| ranges[axis.axis.0].clone().into()));
        Self {
            grid: grid.into(),
            jets: self.jets.into_par_iter().map(|(jet, all)| (jet, crop(all).into())).collect(),
        }
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Stores the values of a variable or derivative, which have the grid's shape.
    pub fn insert(&mut self, jet: Jet, values: ArrayD<f64>) {
        self.jets.insert(jet, values.into());
    }

    /// The stored values of a variable or derivative.
    pub fn get(&self, jet: Jet) -> Option<&ArrayD<f64>> {
        self.jets.get(&jet).map(Arc::as_ref)
    }

    /// The values of a leaf. Slots, and jets that were never stored, are NaN.
    pub fn leaf(&self, leaf: Leaf) -> Tensor<'_> {
        match leaf {
            Leaf::Coordinate(axis) => {
                let coordinates = self.grid.coordinates(axis);
                let mut shape = vec![1; self.grid.ndim()];
                shape[axis] = coordinates.len();
                ArrayViewD::from_shape(shape, coordinates).expect("the shape has the axis's length").into()
            }
            Leaf::Jet(jet) if self.jets.contains_key(&jet) => self.jets[&jet].view().into(),
            Leaf::Jet(_) | Leaf::Slot(_) => Tensor::number(f64::NAN),
        }
    }

    /// The values of an expression at every point of the grid, in standard layout.
    pub fn values(&self, expr: &Expr) -> Tensor<'_> {
        spread(expr.evaluate(&|leaf| self.leaf(leaf)), &self.grid.shape())
    }
}

/// Samples that threads share, and that gain jets as those are asked for.
pub struct SharedSamples(Mutex<Samples>);

impl From<Samples> for SharedSamples {
    fn from(samples: Samples) -> Self {
        Self(samples.into())
    }
}

impl SharedSamples {
    /// The samples, after `supply` has added any of these jets that were missing. It runs with no lock held.
    pub fn with(&self, jets: &[Jet], supply: impl FnOnce(&mut Samples)) -> Samples {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut samples = lock().clone();
        if jets.iter().any(|jet| !samples.jets.contains_key(jet)) {
            supply(&mut samples);
            lock().jets.extend(samples.jets.clone());
        }
        samples
    }

    /// Forgets all jets but these.
    pub fn retain(&self, jets: &[Jet]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).jets.retain(|jet, _| jets.contains(jet));
    }
}

/// A tensor broadcast to a shape, in standard layout.
pub(crate) fn spread<'a>(tensor: Tensor<'a>, shape: &[usize]) -> Tensor<'a> {
    if tensor.shape() == shape && tensor.is_standard_layout() {
        return tensor;
    }
    let mut full = ArrayD::zeros(shape);
    full.assign(&tensor);
    full.into()
}
