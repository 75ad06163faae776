//! Derivatives of a neural network fitted to the samples.

use epde_data::{Grid, GridRun, ScatteredRun};
use epde_nn::{Fit, FitError, Network};
use ndarray::{Array1, Array2, ArrayD, ArrayView2, ArrayViewD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::check_setting;
use crate::{Derivatives, DiffError, Differentiator, Orders, check_shape, resample};

const HIGHEST_ORDER: usize = 8;

/// Exact derivatives of a small neural network, which is trained and widened while its error on held-out
/// samples falls. It suits smooth, noisy fields with few features, and takes gaps and scattered samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ann {
    /// The held-out error at which training ends, as a share of the field's standard deviation: 0 to 1.
    pub tolerance: f64,
    /// The most units in a layer, from 12 to 384. With several axes a layer never has more than 28.
    pub max_width: usize,
}

impl Default for Ann {
    fn default() -> Self {
        Self { tolerance: Fit::default().tolerance, max_width: 384 }
    }
}

impl Ann {
    /// The network of one field, whose `values` have the grid's shape. NaN marks a missing sample.
    pub fn network(&self, grid: &Grid, values: ArrayViewD<f64>) -> Result<Network, DiffError> {
        self.network_until(grid, values, &|| false)
    }

    /// The same, as it stands once `stopped` says so.
    pub fn network_until(
        &self,
        grid: &Grid,
        values: ArrayViewD<f64>,
        stopped: &dyn Fn() -> bool,
    ) -> Result<Network, DiffError> {
        check_shape(grid, &values)?;
        self.through(Self::nodes(grid).view(), values, stopped)
    }

    /// The points of a grid as a network takes them: one row each, in standard layout.
    pub fn nodes(grid: &Grid) -> Array2<f64> {
        let mut nodes = Array2::zeros((grid.len(), grid.ndim()));
        for (mut node, index) in nodes.rows_mut().into_iter().zip(ndarray::indices(grid.shape())) {
            node.iter_mut().enumerate().for_each(|(axis, x)| *x = grid.coordinates(axis)[index[axis]]);
        }
        nodes
    }

    fn through(
        &self,
        points: ArrayView2<f64>,
        values: ArrayViewD<f64>,
        stopped: &dyn Fn() -> bool,
    ) -> Result<Network, DiffError> {
        let Self { tolerance, max_width } = *self;
        check_setting("tolerance", tolerance, 0.0..=1.0)?;
        check_setting("max_width", max_width as f64, 12.0..=384.0)?;
        let values: Array1<f64> = values.iter().copied().collect();
        Fit { tolerance, max_width, ..Fit::default() }.run_until(points, values.view(), stopped).map_err(
            |error| match error {
                FitError::TooFewSamples { needed, found } => DiffError::TooFewSamples { needed, found },
                other => DiffError::Unsuitable(other.to_string()),
            },
        )
    }
}

impl Differentiator for Ann {
    fn name(&self) -> &str {
        "ann"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Until(*self, &|| false).fit(grid, values)
    }

    fn resample(&self, run: &ScatteredRun) -> Result<GridRun, DiffError> {
        Until(*self, &|| false).resample(run)
    }

    fn until<'a>(&self, stopped: &'a (dyn Fn() -> bool + Sync)) -> Option<Box<dyn Differentiator + 'a>> {
        Some(Box::new(Until(*self, stopped)))
    }
}

struct Until<'s>(Ann, &'s (dyn Fn() -> bool + Sync));

impl Differentiator for Until<'_> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Ok(Box::new(OnGrid {
            network: self.0.network_until(grid, values.view(), self.1)?,
            grid,
            known: values,
        }))
    }

    /// The local fits only say which nodes the samples surround. The values are the network's.
    fn resample(&self, run: &ScatteredRun) -> Result<GridRun, DiffError> {
        let GridRun { grid, values: local } = resample::by_local_fits(run)?;
        let on_grid = |(samples, local): (&Array1<f64>, &ArrayD<f64>)| {
            let network = self.0.through(run.points.view(), samples.view().into_dyn(), self.1)?;
            OnGrid { network, grid: &grid, known: local.view() }.derivative(Orders::NONE)
        };
        let values = run.values.iter().zip(&local).map(on_grid).collect::<Result<_, _>>()?;
        Ok(GridRun { grid, values })
    }
}

struct OnGrid<'a> {
    network: Network,
    grid: &'a Grid,
    /// Not finite where a sample is missing. Nothing holds the network there, so it gives no derivative.
    known: ArrayViewD<'a, f64>,
}

impl Derivatives for OnGrid<'_> {
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        orders.check(self.grid.ndim())?;
        if let Some(order) = orders.0.into_iter().map(usize::from).find(|&order| order > HIGHEST_ORDER) {
            let fix = "use finite differences for higher orders";
            return Err(DiffError::OrderTooHigh { order, highest: HIGHEST_ORDER, fix });
        }
        let values = self.network.derivatives(Ann::nodes(self.grid).view(), &[orders.0]);
        let mut values = values.into_shape_with_order(self.grid.shape()).expect("one value for each node");
        values.zip_mut_with(&self.known, |value, known| {
            *value = if known.is_finite() { *value } else { f64::NAN }
        });
        Ok(values)
    }
}
