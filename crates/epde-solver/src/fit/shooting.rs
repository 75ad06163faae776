//! The predictions of a series, with their slopes from the sensitivity equations.

use epde_linalg::axpy;

use super::filter::Filter;
use super::likelihood::Predictor;
use super::pieces::{Piece, Prediction};
use super::runs::Forcing;
use crate::Cancelled;
use crate::integrate::{self, Stepping};
use crate::record::Record;
use crate::series::{Floors, Program, Series, VectorField};

/// The fewest steps over a piece.
const FEWEST_STEPS: f64 = 8.0;
/// The most times whose sensitivities are held at once.
const CHUNK: usize = 4096;
/// The evaluations of the rates that a piece may take: at least, and for each sample of a field or an input.
const LEAST_EVALUATIONS: f64 = 1e4;
const EVALUATIONS: f64 = 150.0;

/// How a [`Filter`] follows the data.
#[derive(Clone, Copy)]
pub struct Following<'a> {
    /// The time in which it forgets.
    pub memory: f64,
    /// The longest time between its corrections.
    pub interval: f64,
    /// How far each state ranges, and each field.
    pub states: &'a [f64],
    pub fields: &'a [f64],
}

#[derive(Clone, Copy)]
pub struct Shooting<'a> {
    pub program: &'a Program,
    /// One for each run.
    pub forcing: &'a [Forcing],
    /// About the size of each state.
    pub sizes: &'a [f64],
    pub tolerance: f64,
    /// A factor on the work allowed.
    pub patience: f64,
    /// The most evaluations of the rates on one piece, if that is less.
    pub most_work: f64,
    pub following: Option<Following<'a>>,
}

impl Predictor for Shooting<'_> {
    fn predict(
        &self,
        piece: &Piece,
        slots: &[f64],
        start: &[f64],
        cancelled: Cancelled,
    ) -> Option<Prediction> {
        let (Forcing { origin, signals }, span, d) = (&self.forcing[piece.run], piece.span(), start.len());
        let field = VectorField::new(self.program, slots, signals, [*origin, span.end], start);
        let (mut reader, mut registers) = (field.clone(), self.program.fields.registers(slots));
        let sizes: Vec<f64> =
            self.sizes.iter().zip(start).map(|(size, state)| size.max(state.abs())).collect();
        let unit = |slot: &f64| if slot.is_normal() { slot.abs() } else { 1.0 };
        let mut units: Vec<f64> =
            piece.free.iter().map(|&i| sizes[i]).chain(slots.iter().map(unit)).collect();
        let width = units.len();
        let mut filter = self.following.map(|following| Filter::new(following.states, width));
        units.extend(filter.iter().flat_map(|_| &sizes));
        let columns = units.len();
        let mut series = Series::new(field, Floors::new(sizes)).with_sensitivities(units, piece.free.len());
        let mut values = [start, &vec![0.0; d * columns]].concat();
        piece.free.iter().enumerate().for_each(|(column, &state)| values[d + state * columns + column] = 1.0);

        let longest = (span.end - span.start) / FEWEST_STEPS;
        let mut stepping = Stepping { tolerance: self.tolerance, longest, step: None };
        let stops = piece.times.len() + signals.iter().map(|signal| signal.stops(&span)).sum::<usize>();
        let evaluations = self.patience * (LEAST_EVALUATIONS + EVALUATIONS * stops as f64);
        let (mut prediction, mut row) = (Prediction::default(), vec![0.0; columns]);
        let (mut first, mut readings) = (0, piece.readings.iter().peekable());
        loop {
            let times = self.interval(&piece.times[first..]);
            if let (Some(filter), Some(following)) = (&mut filter, self.following) {
                let length = (times[times.len() - 1] - times[0]) / following.memory;
                filter.open(&mut values, (length * length / (times.len() - 1).max(1) as f64).min(1e2));
                series.disturb();
            }
            let mut record = Record::series(times, &values, d, 0.0, cancelled)
                .allowing(evaluations.min(self.most_work) - prediction.work);
            integrate::run(&mut series, &mut values, &mut stepping, &mut record);
            if record.halt(0.0).is_some() {
                return None;
            }
            prediction.work += record.spent / record.evaluation();
            let samples =
                (first..).zip(record.lists[0].chunks_exact(values.len())).skip(usize::from(first > 0));
            for (sample, values) in samples {
                prediction.states.extend(&values[..d]);
                reader.read(piece.times[sample], values, &mut registers);
                while let Some(reading) = readings.next_if(|reading| reading.sample == sample) {
                    let mut value =
                        self.measure(reading.field, &registers, values, piece.free.len(), &mut row);
                    if let (Some(filter), Some(following)) = (&mut filter, self.following) {
                        filter.correct(
                            &mut value,
                            &mut row,
                            reading.value,
                            following.fields[reading.field].powi(2),
                        );
                    }
                    prediction.values.push(value);
                    prediction.slopes.extend(&row[..width]);
                }
            }
            first += times.len() - 1;
            if first + 1 == piece.times.len() {
                return prediction.slopes.iter().all(|slope| slope.is_finite()).then_some(prediction);
            }
            // With a forcing, a shift along the motion is none in time.
            let heading = match signals.is_empty() && self.program.arguments.is_empty() {
                true => series.field.rates(piece.times[first], &prediction.states[first * d..]),
                false => vec![0.0; d],
            };
            if filter.as_mut().is_some_and(|filter| filter.close(&mut values, &heading)) {
                prediction.cuts.push(first);
            }
        }
    }
}

impl Shooting<'_> {
    /// The first of some times, and those up to the next correction.
    fn interval<'t>(&self, times: &'t [f64]) -> &'t [f64] {
        let within =
            |following: Following| times.partition_point(|time| time - times[0] <= following.interval);
        &times[..self.following.map_or(CHUNK, within).clamp(2, CHUNK).min(times.len())]
    }

    /// A field's value, and its row of slopes, in which the parameters start at a column.
    fn measure(
        &self,
        field: usize,
        registers: &[f64],
        values: &[f64],
        parameters: usize,
        row: &mut [f64],
    ) -> f64 {
        let Program { fields, states, .. } = self.program;
        row.fill(0.0);
        for slope in fields.slopes.iter().filter(|slope| slope.row == field) {
            match slope.column.checked_sub(states.start) {
                None => row[parameters + slope.column] += slope.value(registers),
                Some(state) => axpy(
                    slope.value(registers),
                    &values[states.len() + state * row.len()..][..row.len()],
                    row,
                ),
            }
        }
        fields.value(field, registers)
    }
}
