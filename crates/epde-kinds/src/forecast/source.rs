//! Where a forecast gets a field's history, or an input.

use epde_core::{Equation, Expr, Jet};
use epde_data::Grid;
use epde_data::arrays::flat;
use epde_diff::Smoothed;
use epde_infer::InferError;
use epde_linalg::dot;

use super::Forecast;
use crate::collocation::window;
use crate::expressions::{delays, right_side};
use crate::{Kind, KindError};

/// A history is smoothed with at least this many samples, even if some come after the start.
const FEWEST_SMOOTHED: usize = 40;

pub enum Source {
    /// A formula in `t`, and any that are typed for its derivatives.
    Formula(Vec<(Jet, Expr)>),
    /// The samples that are present, and whether each is kept until the next.
    Samples { times: Vec<f64>, values: Vec<f64>, held: bool },
}

impl Source {
    /// It checks that the data reach as far as the forecast reads them.
    pub fn new(
        Forecast { symbols, equations, kind, times: wanted, data, formulas, .. }: &Forecast,
        variable: usize,
    ) -> Result<Self, KindError> {
        let (name, is_input) = (|| symbols.variables[variable].clone(), variable >= symbols.fields);
        let own: Vec<_> = formulas.iter().filter(|(jet, _)| jet.variable == variable).cloned().collect();
        let reads =
            |equation: &Equation| right_side(equation).jets().iter().any(|jet| jet.variable == variable);
        if own.iter().any(|(jet, _)| !jet.is_derivative()) || (is_input && !equations.iter().any(reads)) {
            return Ok(Self::Formula(own));
        }
        let run = data.ok_or_else(|| KindError::NoHistory(name()))?;
        let (all, samples) = (run.grid.coordinates(0), flat(&run.values[variable]));
        let lags = equations.iter().flat_map(|equation| delays(&right_side(equation)));
        let delay =
            lags.filter(|(jet, _)| jet.variable == variable).map(|(_, delay)| delay).fold(0.0, f64::max);
        let (start, end) = (wanted[0], wanted[wanted.len() - 1]);
        let seen = all.partition_point(|&t| t <= start);
        let enough = match kind {
            Kind::Delay => start - all[0] >= delay * (1.0 - 1e-9),
            _ => {
                seen > delay as usize
                    && samples[seen - 1 - delay as usize..seen].iter().all(|y| y.is_finite())
            }
        };
        if !enough {
            return Err(KindError::ShortHistory { name: name(), delay, start });
        }
        if is_input && end > all[all.len() - 1] {
            return Err(KindError::InputEnds { name: name(), end: all[all.len() - 1] });
        }
        let (times, mut values): (Vec<f64>, Vec<f64>) =
            all.iter().zip(samples).filter(|(_, y)| y.is_finite()).unzip();
        let held = *kind != Kind::Delay || (is_input && epde_diff::is_held(samples));
        if *kind == Kind::Delay && !is_input {
            let count =
                times.partition_point(|&t| t < start).saturating_add(1).max(FEWEST_SMOOTHED).min(times.len());
            let grid = Grid::new(vec![times[..count].to_vec()]).map_err(InferError::from)?;
            let smoothed = Smoothed::new(&grid, ndarray::aview1(&values[..count]).into_dyn())
                .map_err(InferError::from)?;
            values = flat(&smoothed.fit).to_vec();
        }
        Ok(Self::Samples { times: times[..values.len()].to_vec(), values, held })
    }

    /// The value or a derivative at a time.
    pub fn at(&self, order: u8, time: f64) -> f64 {
        match self {
            Self::Formula(formulas) => {
                let lower =
                    formulas.iter().filter(|(jet, _)| jet.orders[0] <= order).max_by_key(|(jet, _)| *jet);
                let Some((jet, formula)) = lower else { return f64::NAN };
                (jet.orders[0]..order)
                    .fold(formula.clone(), |own, _| own.total_derivative(0))
                    .evaluate(&|_| time)
            }
            Self::Samples { times, values, held: true } => {
                values[times.partition_point(|&t| t <= time).saturating_sub(1)]
            }
            Self::Samples { times, values, .. } => {
                let (start, weights) =
                    window(times, time.clamp(times[0], times[times.len() - 1]), order.into(), false);
                dot(&weights, &values[start..][..weights.len()])
            }
        }
    }

    /// The value so many of a map's steps before one of its times.
    pub fn before(&self, wanted: &[f64], now: usize, back: usize) -> f64 {
        match self {
            Self::Formula(_) => self.at(0, wanted[now] - back as f64 * (wanted[1] - wanted[0])),
            Self::Samples { times, values, .. } => {
                values[times.partition_point(|&t| t <= wanted[now]).saturating_sub(1 + back)]
            }
        }
    }
}
