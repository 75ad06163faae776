//! Plugs in a way to take derivatives: differences of three points, applied repeatedly.

use epde::data::{Grid, NoiseKind};
use epde::diff::{Derivatives, DiffError, Orders};
use epde::{Dataset, Differentiator, Discovery, Preset};
use ndarray::{ArrayD, ArrayViewD, Axis};

struct ThreePoint;

struct ThreePointOf<'a> {
    grid: &'a Grid,
    values: ArrayViewD<'a, f64>,
}

impl Differentiator for ThreePoint {
    fn name(&self) -> &str {
        "three-point"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Ok(Box::new(ThreePointOf { grid, values }))
    }
}

impl Derivatives for ThreePointOf<'_> {
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        let mut result = self.values.to_owned();
        for axis in 0..self.grid.ndim() {
            let x = self.grid.coordinates(axis);
            for _ in 0..orders[axis] {
                for mut line in result.lanes_mut(Axis(axis)) {
                    let u = line.to_vec();
                    for (i, slope) in line.iter_mut().enumerate() {
                        // The slope of the parabola through the three nearest samples.
                        let a = i.saturating_sub(1).min(x.len() - 3);
                        let [left, right] = [a, a + 1].map(|j| (u[j + 1] - u[j]) / (x[j + 1] - x[j]));
                        *slope = left + (right - left) * (2.0 * x[i] - x[a] - x[a + 1]) / (x[a + 2] - x[a]);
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
    let data = Dataset::series(t, [("u", u)])?.with_noise(NoiseKind::Rms, 1e-4, 1);

    for preset in Preset::ALL {
        let outcome = Discovery::new(&data).preset(preset).differentiator(ThreePoint).run()?;
        println!("{}\n{}", outcome.search, outcome.model.expect("the logistic law explains these data"));
    }
    Ok(())
}
