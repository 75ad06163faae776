//! When the switches of a series change their modes, and what that does to the sensitivities.

use std::ops::Range;

use epde_linalg::axpy;

use super::field::{Switch, VectorField};
use crate::integrate::Dense;
use crate::stops::first_time;

/// The points of a step at which the switches are read.
const READINGS: usize = 4;

/// Sets the modes after a jump of the inputs or of the states. `before` holds the switches ahead of it.
pub fn after_jump(field: &mut VectorField, time: f64, values: &mut [f64], before: &[f64]) {
    for switch in 0..field.switches.len() {
        field.evaluate(time, values);
        let [value, drift] = field.program.rows(switch).map(|row| field.value(row));
        let Switch { slides, zero } = field.switches[switch];
        let jumped =
            before.get(switch).is_none_or(|old| (value - old).abs() > 1e-9 * (value.abs() + old.abs()));
        // A switch in time has a stop of its own, and so crosses between two stretches.
        let passes = |old: &f64| (value - old).abs() <= 4.0 * field.stretch.margin * drift.abs();
        if !slides && field.mode(switch) * value < 0.0 && before.get(switch).is_some_and(passes) {
            cross(field, switch, time, values);
        } else if jumped && value != 0.0 {
            field.switches[switch] = Switch { slides: false, zero: 0.0 };
            field.set_mode(switch, value.signum());
        } else if slides || jumped {
            decide(field, switch, if jumped { value } else { zero });
        }
    }
}

/// What each switch takes the sign of, after `evaluate`.
pub fn readings(field: &VectorField) -> Vec<f64> {
    (0..field.switches.len()).map(|switch| field.value(field.program.rows(switch)[0])).collect()
}

/// Finds the first event within a step, moves the values there and changes the modes. It gives the time.
pub fn first_event(
    field: &mut VectorField,
    step: Range<f64>,
    dense: Dense,
    values: &mut [f64],
) -> Option<f64> {
    let mut within = values.to_vec();
    let mut happened = |time: f64| {
        dense(time, &mut within);
        field.evaluate(time, &within);
        (0..field.switches.len()).any(|switch| is_due(field, switch))
    };
    let point = |i: usize| step.end - (step.end - step.start) * (READINGS - i) as f64 / READINGS as f64;
    let late = (1..=READINGS).find(|&i| happened(point(i)))?;
    let time = first_time(point(late - 1).max(step.start)..point(late), happened);
    dense(time, values);
    for switch in 0..field.switches.len() {
        field.evaluate(time, values);
        if is_due(field, switch) {
            cross(field, switch, time, values);
        }
    }
    Some(time)
}

/// Whether a switch has left its mode, after `evaluate`.
fn is_due(field: &mut VectorField, switch: usize) -> bool {
    let Switch { slides, zero } = field.switches[switch];
    if !slides {
        return field.mode(switch) * (field.value(field.program.rows(switch)[0]) - zero) < 0.0;
    }
    if field.mode(switch).abs() < 1.0 {
        return false;
    }
    let leaves = field.holding_mode(switch).abs() > 1.0;
    field.program.rates.evaluate(&mut field.registers);
    leaves
}

/// Gives a switch that is at its zero the mode in which the solution goes on.
fn decide(field: &mut VectorField, switch: usize, zero: f64) {
    let mode = field.holding_mode(switch);
    field.switches[switch] = Switch { slides: mode.abs() <= 1.0, zero };
    field.set_mode(switch, mode.clamp(-1.0, 1.0));
}

/// The rates jump at an event. Whatever delays the event so shifts the states, by the delay times that jump.
fn cross(field: &mut VectorField, switch: usize, time: f64, values: &mut [f64]) {
    let ([row, drift], width) = (field.program.rows(switch), field.columns.count);
    let (states, sensitivities) = values.split_at_mut(field.program.states.len());
    let before: Vec<f64> = (0..states.len()).map(|state| field.value(state)).collect();
    let (speed, arrives) = (field.value(drift), !field.switches[switch].slides);
    let shifts = arrives && width > 0 && speed.is_normal();
    if shifts {
        field.tangents(sensitivities, &mut vec![0.0; sensitivities.len()]);
    }
    let zero = field.value(row);
    decide(field, switch, zero);
    field.evaluate(time, states);
    for (state, own) in sensitivities.chunks_exact_mut(width.max(1)).enumerate().filter(|_| shifts) {
        axpy(
            (field.value(state) - before[state]) / speed,
            &field.switch_rows[switch * width..][..width],
            own,
        );
    }
}
