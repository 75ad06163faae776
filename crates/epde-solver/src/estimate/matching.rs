//! Gradient matching: the rates of a field's equations, set against the derivatives of its smoothing splines.

use epde_core::{Jet, Leaf, Samples};
use epde_data::{Grid, GridRun};
use epde_diff::Smoothed;

use crate::fit::likelihood::Predictor;
use crate::fit::pieces::{Piece, Prediction, Reading};
use crate::from_data::on;
use crate::{Cancelled, SolveError, System};

/// The rates are matched at about this many points of a run.
const MATCHED: f64 = 2000.0;

/// The rate of each state.
fn changes(system: &System) -> impl Iterator<Item = Jet> {
    system.states().iter().map(|state| Jet::along(state.variable, 0, state.orders[0] + 1))
}

/// The splines' values of all that the rates read and give, at some inner points.
pub(super) fn derivatives(
    system: &System,
    run: &GridRun,
    fields: &[Option<Smoothed>],
) -> Result<Samples, SolveError> {
    let count = MATCHED.powf(1.0 / run.grid.ndim() as f64) as usize;
    let inner = |axis: usize| {
        let points = run.grid.coordinates(axis);
        let margin = (points.len() / 10).max(1).min((points.len() - 1) / 2);
        points[margin..points.len() - margin].iter().step_by(points.len() / count + 1).copied().collect()
    };
    let grid = Grid::new((0..run.grid.ndim()).map(inner).collect())?;
    let mut samples = Samples::new(grid.clone());
    for jet in system.jets().into_iter().chain(changes(system)) {
        match fields.get(jet.variable) {
            Some(None) => {}
            Some(Some(field)) => samples.insert(jet, on(field, &grid, jet.orders)),
            None => samples.insert(
                jet,
                on(&Smoothed::new(&run.grid, run.values[jet.variable].view())?, &grid, jet.orders),
            ),
        }
    }
    Ok(samples)
}

/// Predicts the splines' rates. Its fields are the states.
pub(super) struct Matching<'a> {
    pub system: &'a System,
    pub splines: &'a [Samples],
}

impl Matching<'_> {
    pub fn piece(&self, run: usize) -> Piece {
        let of_state = |(field, change): (usize, Jet)| {
            let values = self.splines[run].values(&change.into()).into_owned();
            values.into_iter().enumerate().map(move |(sample, value)| Reading {
                sample,
                field,
                value,
                bar: None,
            })
        };
        Piece {
            run,
            times: vec![0.0],
            readings: changes(self.system).enumerate().flat_map(of_state).collect(),
            free: Vec::new(),
        }
    }
}

impl Predictor for Matching<'_> {
    fn predict(&self, piece: &Piece, slots: &[f64], _: &[f64], _: Cancelled) -> Option<Prediction> {
        let column = |by: Option<usize>| -> Vec<f64> {
            let exprs = self
                .system
                .rates
                .iter()
                .map(|rate| by.map_or(rate.clone(), |slot| rate.partial(Leaf::Slot(slot))));
            exprs
                .flat_map(|expr| {
                    self.splines[piece.run].values(&expr.with_slots(|i| slots[i].into())).into_owned()
                })
                .collect()
        };
        Some(Prediction::of_columns(
            column(None),
            &(0..slots.len()).map(|slot| column(Some(slot))).collect::<Vec<_>>(),
        ))
    }
}
