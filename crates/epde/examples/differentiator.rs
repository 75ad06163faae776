//! Plugs in a way to take derivatives: central differences of the second order, applied repeatedly.

use epde::data::Grid;
use epde::diff::{Derivatives, DiffError, Orders};
use epde::{Dataset, Differentiator, Discovery, Preset};
use ndarray::{ArrayD, ArrayViewD, Axis};

struct Central;

struct CentralOf<'a> {
    grid: &'a Grid,
    values: ArrayViewD<'a, f64>,
}

impl Differentiator for Central {
    fn name(&self) -> &str {
        "central"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Ok(Box::new(CentralOf { grid, values }))
    }
}

impl Derivatives for CentralOf<'_> {
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        let mut result = self.values.to_owned();
        for axis in 0..self.grid.ndim() {
            let x = self.grid.coordinates(axis);
            for _ in 0..orders[axis] {
                for mut line in result.lanes_mut(Axis(axis)) {
                    let u = line.to_vec();
                    // NaN tells the search to leave out the ends, which have no central difference.
                    line.fill(f64::NAN);
                    for i in 1..x.len() - 1 {
                        line[i] = (u[i + 1] - u[i - 1]) / (x[i + 1] - x[i - 1]);
                    }
                }
            }
        }
        Ok(result)
    }
}

fn main() -> Result<(), epde::Error> {
    // This solves u_t = u - u^2.
    let t: Vec<f64> = (0..500).map(|i| 0.02 * f64::from(i)).collect();
    let u = t.iter().map(|t| 1.0 / (1.0 + 50.0 * (-t).exp())).collect();
    let data = Dataset::series(t, [("u", u)])?;

    for preset in Preset::ALL {
        let outcome = Discovery::new(&data).preset(preset).differentiator(Central).run()?;
        println!("{}\n{}", outcome.search, outcome.model.expect("the logistic law explains these data"));
    }
    Ok(())
}
