//! The first state, the inputs and the ends that a run of data gives a solution.

use epde_core::{Jet, Samples};
use epde_data::{Grid, GridRun};
use epde_diff::{Orders, Smoothed, is_held};
use ndarray::{ArrayD, Axis, Slice, arr0};

use super::{FromData, Solved, start};
use crate::{Cancelled, Setup, SolveError, System};

/// A step of a field may err by this share of the noise. Following the ripples that the noise leaves in the
/// first state any closer is much work for nothing.
const SLACK: f64 = 3e-3;
/// The same for a series with measured inputs, whose error the inputs set; and the most that this may come to.
const SERIES_SLACK: f64 = 1e-4;
const MOST_SERIES_SLACK: f64 = 1e-7;
/// An axis with ends and fewer samples than the first of these is solved on at least the second.
const FEW_SENSORS: usize = 12;
const REFINED: usize = 24;

pub struct Conditions {
    /// The grid of the solution. On each space axis, one in so many of its points is a sample.
    grid: Grid,
    strides: Vec<usize>,
    pub start: Vec<ArrayD<f64>>,
    /// First states that each lie one standard deviation from `start`, in independent directions.
    pub strays: Vec<Vec<ArrayD<f64>>>,
    pub periods: Vec<Option<usize>>,
    known: Samples,
    slack: f64,
    /// The spline of each field that has a state and enough samples.
    pub smoothed: Vec<Option<Smoothed>>,
}

impl Conditions {
    pub fn new(from: &FromData) -> Result<Self, SolveError> {
        let (FromData { system, run, .. }, past) = (from, from.past()?);
        let is_series = run.grid.ndim() == 1;
        let smooth = |field: usize| {
            let values = past.values[field].view();
            if system.state_of(Jet::of(field)).is_none() || values.iter().all(|y| y.is_nan()) {
                return Ok(None);
            }
            // A series that is too short for a spline still has a solution to fit.
            Smoothed::new(&past.grid, values)
                .map(Some)
                .or_else(|error| if is_series { Ok(None) } else { Err(error) })
        };
        let smoothed = (0..system.fields.len()).map(smooth).collect::<Result<Vec<_>, _>>()?;
        let periods: Vec<_> = (1..run.grid.ndim()).map(|axis| period(from, &smoothed, axis)).collect();
        let needs = system.needs(&periods);
        if !needs.is_empty() && from.times.last() > run.grid.coordinates(0).last() {
            return Err(SolveError::Setup(
                "the data end before the solution does; lower --until, or give --forcing for the inputs and \
                 --boundary periodic for the ends",
            ));
        }
        let stride = |(period, count): (&Option<usize>, usize)| {
            if period.is_none() && (2..FEW_SENSORS).contains(&count) {
                (REFINED - 1).div_ceil(count - 1)
            } else {
                1
            }
        };
        let strides: Vec<usize> = periods.iter().zip(run.grid.shape().split_off(1)).map(stride).collect();
        let space = (1..).zip(&strides).map(|(axis, &stride)| subdivided(run.grid.coordinates(axis), stride));
        let fine = Grid::new([run.grid.coordinates(0).to_vec()].into_iter().chain(space).collect())?;
        let whole = if past.grid == run.grid { &smoothed[..] } else { &[] };
        let (grid, known) = (fine.with_axis(0, &from.times)?, known(run, fine, &needs, whole)?);

        let outset = Samples::new(grid.with_axis(0, &from.times[..1])?);
        let typed = |state: &Jet| {
            let (_, formula) = from.initial.iter().find(|(own, _)| own == state)?;
            Some(outset.values(formula).index_axis(Axis(0), 0).to_owned())
        };
        let typed: Vec<Option<ArrayD<f64>>> = system.states().iter().map(typed).collect();
        let (start, strays) = if is_series {
            let typed: Vec<_> = typed.iter().map(|plane| plane.as_ref().map(|plane| plane.sum())).collect();
            let planes =
                |state: Vec<f64>| state.into_iter().map(|value| arr0(value).into_dyn()).collect::<Vec<_>>();
            let (state, strays) = start::state(from, &past, &smoothed, &typed)?;
            (planes(state), strays.into_iter().map(planes).collect())
        } else {
            let plane = |(state, typed): (&Jet, Option<_>)| {
                let spline = || Some(on(smoothed[state.variable].as_ref()?, outset.grid(), state.orders));
                typed.or_else(|| Some(spline()?.index_axis_move(Axis(0), 0)))
            };
            let start = system.states().iter().zip(typed).map(plane).collect::<Option<_>>();
            (
                start.ok_or(SolveError::Setup(
                    "a field that has no data needs its first state; give it with --initial",
                ))?,
                Vec::new(),
            )
        };
        let relative =
            |field: &Smoothed| (field.noise.mean * field.fit.len() as f64 / field.fit.pow2().sum()).sqrt();
        let noise = smoothed.iter().flatten().map(relative).fold(1.0, f64::min);
        let slack = match is_series {
            true if needs.is_empty() => 0.0,
            true => MOST_SERIES_SLACK.min(SERIES_SLACK * noise),
            false => from.slack.max(SLACK * noise),
        };
        Ok(Self { grid, strides, start, strays, periods, known, slack, smoothed })
    }

    pub fn solve(&self, system: &System, work: f64, cancelled: Cancelled) -> Result<Solved, SolveError> {
        let Self { grid, start, periods, known, slack, .. } = self;
        let solution = system.solve(&Setup {
            grid,
            start,
            periods,
            known: Some(known),
            slack: *slack,
            work,
            cancelled,
        })?;
        let mut solved = Solved::new(system, grid.clone(), periods.clone(), solution);
        for (axis, &stride) in (1..).zip(&self.strides).filter(|(_, stride)| **stride > 1) {
            let GridRun { grid, values } = &mut solved.run;
            *grid = grid.with_axis(
                axis,
                &grid.coordinates(axis).iter().step_by(stride).copied().collect::<Vec<_>>(),
            )?;
            let samples = Slice::new(0, None, stride as isize);
            values.iter_mut().for_each(|field| {
                *field = field.slice_axis(Axis(axis), samples).as_standard_layout().into_owned()
            });
            solved.refined = true;
        }
        Ok(solved)
    }
}

/// The samples in a period of an axis, if it is to repeat.
fn period(from: &FromData, fields: &[Option<Smoothed>], axis: usize) -> Option<usize> {
    let grid = Some(&from.run.grid).filter(|_| from.periodic != Some(false))?;
    let own =
        |field: &Smoothed| grid.step(axis).and_then(|_| epde_diff::period(&field.filled().view(), axis));
    let shown = fields.iter().flatten().map(own).min().flatten();
    shown.or(from.periodic.map(|_| grid.coordinates(axis).len()))
}

fn subdivided(points: &[f64], stride: usize) -> Vec<f64> {
    let between = |pair: &[f64]| {
        (0..stride).map(|i| pair[0] + (pair[1] - pair[0]) * i as f64 / stride as f64).collect::<Vec<_>>()
    };
    points.windows(2).flat_map(between).chain(points.last().copied()).collect()
}

/// A derivative of a field's spline, on a grid.
pub fn on(field: &Smoothed, grid: &Grid, orders: Orders) -> ArrayD<f64> {
    field.surface.evaluate(&(0..grid.ndim()).map(|axis| grid.coordinates(axis)).collect::<Vec<_>>(), orders)
}

/// Some jets of a run on a grid with its times. A held input, and any input of a series, keeps its own samples;
/// the rest come from smoothing splines, of which some may be at hand.
fn known(
    run: &GridRun,
    grid: Grid,
    jets: &[Jet],
    at_hand: &[Option<Smoothed>],
) -> Result<Samples, SolveError> {
    let mut samples = Samples::new(grid.clone());
    for jets in jets.chunk_by(|a, b| a.variable == b.variable) {
        let (values, mut spline) =
            (&run.values[jets[0].variable], at_hand.get(jets[0].variable).cloned().flatten());
        if values.iter().all(|y| y.is_nan()) {
            return Err(SolveError::Setup(
                "the inputs, and the ends of a field that is not periodic, need data",
            ));
        }
        for &jet in jets {
            let own = !jet.is_derivative() && grid == run.grid;
            let held = own && values.lanes(Axis(0)).into_iter().all(|at| is_held(&at.to_vec()));
            let mut filled =
                if held || (own && grid.ndim() == 1) { values.clone() } else { ArrayD::zeros(vec![0]) };
            if held {
                filled.accumulate_axis_inplace(Axis(0), |&last, next| {
                    *next = if next.is_nan() { last } else { *next }
                });
            }
            if filled.is_empty() || filled.iter().any(|y| y.is_nan()) {
                let smoothed = match &mut spline {
                    Some(smoothed) => smoothed,
                    none => none.insert(Smoothed::new(&run.grid, values.view())?),
                };
                let smooth = on(smoothed, &grid, jet.orders);
                if filled.is_empty() {
                    filled = smooth;
                } else {
                    filled.zip_mut_with(&smooth, |own, &smooth| {
                        *own = if own.is_nan() { smooth } else { *own }
                    });
                }
            }
            samples.insert(jet, filled);
        }
    }
    Ok(samples)
}
