//! The runs of a series, as readings and inputs.

use epde_core::Jet;
use epde_data::{Grid, Run};
use epde_diff::{Differentiator, Spline};
use ndarray::{Array1, ArrayViewD};

use super::pieces::{Piece, Reading};
use crate::SolveError;
use crate::series::Signal;

/// What drives a run: the date at which its clock starts, and its inputs.
pub struct Forcing {
    pub origin: f64,
    pub signals: Vec<Signal>,
}

/// The time of each row of a series. Replicates share one.
pub fn dates(run: &Run) -> Vec<f64> {
    match run {
        Run::Grid(run) => run.grid.coordinates(0).to_vec(),
        Run::Scattered(run) => run.points.column(0).to_vec(),
    }
}

/// The rows in the order of their times.
fn order(dates: &[f64]) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..dates.len());
    rows.sort_by(|&a, &b| dates[a].total_cmp(&dates[b]));
    rows
}

impl Forcing {
    /// An input passes through its own samples. Its derivatives are those of its smoothing spline.
    pub fn new(run: &Run, inputs: &[Jet]) -> Result<Self, SolveError> {
        let dates = dates(run);
        let rows = order(&dates);
        let origin = dates[rows[0]];
        let signal = |jet: &Jet| {
            let samples = run.values(jet.variable);
            let mut rows = rows.iter().copied().filter(|&row| !samples[[row]].is_nan()).collect::<Vec<_>>();
            rows.dedup_by_key(|row| dates[*row]);
            let times: Vec<f64> = rows.iter().map(|&row| dates[row]).collect();
            let mut values = Array1::from_iter(rows.iter().map(|&row| samples[[row]])).into_dyn();
            if jet.is_derivative() {
                let grid = Grid::new(vec![times.clone()])?;
                let derivative = Spline.fit(&grid, values.view())?.derivative(jet.orders)?;
                values = derivative;
            }
            Signal::new(&times, values, origin).ok_or(SolveError::Setup("an input has no samples in a run"))
        };
        let signals = inputs.iter().map(signal).collect::<Result<_, _>>()?;
        Ok(Self { origin, signals })
    }
}

/// A run of a series as one piece. `bars` holds the deviation of each sample, for the fields that state it.
pub fn piece(position: usize, run: &Run, bars: &[Option<ArrayViewD<f64>>], free: Vec<usize>) -> Piece {
    let (dates, fields) = (dates(run), Vec::from_iter((0..bars.len()).map(|field| run.values(field))));
    let rows = order(&dates);
    let (origin, mut times, mut readings) = (dates[rows[0]], vec![0.0], Vec::new());
    for row in rows {
        for (field, values) in fields.iter().enumerate().filter(|(_, values)| !values[[row]].is_nan()) {
            let time = dates[row] - origin;
            times.extend((times[times.len() - 1] < time).then_some(time));
            let bar = bars[field].as_ref().map(|bars| bars[[row]].powi(2));
            readings.push(Reading { sample: times.len() - 1, field, value: values[[row]], bar });
        }
    }
    Piece { run: position, times, readings, free }
}
