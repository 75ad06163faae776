//! Data for timings, in any size. The search's constants were chosen on other equations.

use anyhow::Result;
use epde::config::Forecast;
use epde::{Dataset, Experiment};
use epde_data::{Run, Variable};

/// A system, and the shape of its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// Sprott's chaotic flow K, for so many steps of one length.
    Series(usize),
    /// The same over a fixed time, in so many steps.
    Dense(usize),
    /// A growing, steepening wave, at so many times and places.
    Line(usize, usize),
    /// Two reacting species on a square, at so many times and with so many places on each side.
    Plane(usize, usize),
}

impl Input {
    pub fn truth(self) -> &'static [&'static str] {
        match self {
            Self::Series(_) | Self::Dense(_) => &["u_t = u*v - w", "v_t = u - v", "w_t = u + 0.3*w"],
            Self::Line(..) => &["u_t = 0.15*u_xx - 0.7*u*u_x + 0.3*u"],
            Self::Plane(..) => &[
                "u_t = 0.06*u_xx + 0.06*u_yy + 0.8*u - 0.8*u*v",
                "v_t = 0.11*v_xx + 0.11*v_yy + 0.6*u*v - 0.7*v",
            ],
        }
    }

    /// The name of its files, without the extension.
    pub fn name(self) -> String {
        match self {
            Self::Series(samples) => format!("series-{samples}"),
            Self::Dense(samples) => format!("dense-{samples}"),
            Self::Line(t, x) => format!("line-{t}x{x}"),
            Self::Plane(t, x) => format!("plane-{t}x{x}x{x}"),
        }
    }

    /// What a command needs to read it, since a square's sides are ambiguous.
    pub fn flags(self) -> &'static [&'static str] {
        if matches!(self, Self::Plane(..)) { &["--axes", "t,x,y"] } else { &[] }
    }

    /// The solution, without noise.
    pub fn dataset(self) -> Result<Dataset> {
        let circle = |axis: &str, points: usize| format!("{axis}=0:{}:{points}", 2.0 * std::f64::consts::TAU);
        let flow = ["u=0.1", "v=0.3", "w=0.5"];
        let (samples, until, grid, initial): (_, _, _, &[&str]) = match self {
            Self::Series(samples) => (samples, 0.05 * samples as f64, vec![], &flow),
            Self::Dense(samples) => (samples, 200.0, vec![], &flow),
            Self::Line(t, x) => {
                (t, 4.0, vec![circle("x", x)], &["u=sin(x) + 0.6*cos(2.5*x) + 0.3*sin(0.5*x)"])
            }
            Self::Plane(t, x) => {
                let prey = "u=1.2 + 0.5*sin(x)*cos(1.5*y) + 0.4*cos(2*x + 0.5*y)";
                (
                    t,
                    5.0,
                    vec![circle("x", x), circle("y", x)],
                    &[prey, "v=1 + 0.4*cos(0.5*x - 2*y) + 0.3*sin(1.5*x + y)"],
                )
            }
        };
        let forecast = Forecast {
            model: Some(self.truth().join("; ")),
            initial: initial.iter().map(|&text| text.to_owned()).collect(),
            samples: Some(samples),
            until: Some(until),
            grid,
            ..Forecast::default()
        };
        solved(forecast)
    }
}

/// The solution of a forecast, as data.
pub fn solved(forecast: Forecast) -> Result<Dataset> {
    let simulation = epde::simulate(&Experiment { forecast, ..Experiment::default() })?;
    anyhow::ensure!(simulation.failure().is_none(), "{:?}", simulation.failure());
    let fields = simulation.summary.fields.iter().map(|field| Variable::field(&field.name)).collect();
    Ok(Dataset::new(simulation.axes, fields, vec![Run::Grid(simulation.solution)])?)
}
