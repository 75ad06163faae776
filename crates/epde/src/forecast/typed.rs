//! What a user types for a forecast: the equations, the grid, and formulas for the start and the inputs.

use epde_core::{Equation, Expr, Jet, Samples, Symbols, Value};
use epde_data::{Axis, Grid};
use epde_solver::System;
use ndarray::ArrayD;

use crate::config::Forecast;
use crate::{Error, pipeline};

/// The points of a typed axis, and of a whole typed grid.
const POINTS: std::ops::RangeInclusive<usize> = 4..=1 << 22;

/// The names in a model that comes without data, and the coordinates of its space axes.
pub(super) fn outline(model: &str, settings: &Forecast) -> Result<(Symbols, Vec<Vec<f64>>), Error> {
    let mut space = settings.grid.iter().map(|text| space_axis(text)).collect::<Result<Vec<_>, _>>()?;
    space.sort_by_key(|(axis, _)| *axis);
    let points = space.iter().try_fold(1usize, |points, (_, axis)| points.checked_mul(axis.len()));
    if space.windows(2).any(|pair| pair[0].0 == pair[1].0)
        || points.is_none_or(|points| points > *POINTS.end())
    {
        let expected = format!("distinct axes, with at most {} points in all", POINTS.end());
        return Err(Error::setting("forecast.grid", settings.grid.join(","), expected));
    }
    let mut variables: Vec<String> = Vec::new();
    for text in pipeline::equation_texts(model) {
        let field =
            derivatives(text).find(|(_, letters)| letters.contains('t')).map(|(name, _)| name.to_owned());
        variables.push(
            field
                .ok_or_else(|| Error::Forecast(format!("`{text}` holds no time derivative, such as u_t")))?,
        );
    }
    let axes: Vec<Axis> = [Axis::T].into_iter().chain(space.iter().map(|(axis, _)| *axis)).collect();
    let used = derivatives(model).flat_map(|(_, letters)| letters.chars().filter_map(Axis::from_letter));
    if let Some(axis) = used.into_iter().find(|axis| !axes.contains(axis)) {
        return Err(Error::Forecast(format!(
            "the model needs an axis {axis}, as in --grid {axis}=0:1:64; or name data"
        )));
    }
    let fields = variables.len();
    variables
        .extend(settings.forcing.iter().filter_map(|text| Some(text.split_once('=')?.0.trim().to_owned())));
    Ok((Symbols { axes, variables, fields }, space.into_iter().map(|(_, points)| points).collect()))
}

/// The name and the axis letters of each derivative in a text.
fn derivatives(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let are_axes = |letters: &str| letters.chars().all(|letter| Axis::from_letter(letter).is_some());
    words.filter_map(|word| word.rsplit_once('_')).filter(move |(_, letters)| are_axes(letters))
}

/// Parses `x=0:1:64`.
fn space_axis(text: &str) -> Result<(Axis, Vec<f64>), Error> {
    let parse = || {
        let (axis, span) = text.split_once('=')?;
        let axis: Axis = axis.trim().parse().ok().filter(|&axis| axis != Axis::T)?;
        let [low, high, count] = span.split(':').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
        let (low, high, count): (f64, f64, usize) =
            (low.parse().ok()?, high.parse().ok()?, count.parse().ok()?);
        let point = |i: usize| low + (high - low) * i as f64 / count as f64;
        (low < high && POINTS.contains(&count)).then(|| (axis, (0..count).map(point).collect()))
    };
    let expected = format!(
        "like x=0:1:64: a space axis, two rising numbers and from {} to {} points",
        POINTS.start(),
        POINTS.end()
    );
    parse().ok_or_else(|| Error::setting("forecast.grid", format!("`{text}`"), expected))
}

/// A model's equations, and their system with the typed inputs in place.
pub(super) fn system(
    symbols: &Symbols,
    model: &str,
    settings: &Forecast,
) -> Result<(Vec<Equation>, System), Error> {
    let equations = pipeline::equation_texts(model).map(|text| symbols.parse_equation(text));
    let equations = pipeline::one_for_each_field(symbols, model, equations.collect::<Result<_, _>>()?)?;
    let mut system = System::new(symbols, &equations)?;
    let inputs: Vec<_> = (symbols.fields..symbols.variables.len()).map(Jet::of).collect();
    for (input, formula) in Formulas::parse(symbols, "forecast.forcing", &settings.forcing, &inputs)?.0 {
        system.set_input(input.variable, &formula);
    }
    Ok((equations, system))
}

/// Formulas in the coordinates, each for one jet.
#[derive(Default)]
pub(crate) struct Formulas(Vec<(Jet, Expr)>);

impl Formulas {
    /// The typed part of the first state.
    pub(super) fn initial(symbols: &Symbols, system: &System, settings: &Forecast) -> Result<Self, Error> {
        Self::parse(symbols, "forecast.initial", &settings.initial, system.states())
    }

    fn parse(symbols: &Symbols, key: &str, texts: &[String], allowed: &[Jet]) -> Result<Self, Error> {
        // Only a field may stand on a left-hand side.
        let all_fields = Symbols { fields: symbols.variables.len(), ..symbols.clone() };
        let mut formulas = Self::default();
        for text in texts {
            let Equation { lhs, rhs, .. } = all_fields.parse_equation(text)?;
            let formula =
                Expr::sum(rhs.iter().map(|(coefficient, term)| term.expr().times((*coefficient).into())));
            let jet = lhs
                .as_jet()
                .filter(|jet| allowed.contains(jet) && !formulas.gives(*jet) && formula.jets().is_empty());
            let jet = jet.ok_or_else(|| {
                let names: Vec<_> = allowed.iter().map(|&jet| symbols.term_text(&jet.into())).collect();
                let expected =
                    format!("the only formula for one of [{}], in the coordinates alone", names.join(", "));
                Error::setting(key, format!("`{text}`"), expected)
            })?;
            formulas.0.push((jet, formula));
        }
        Ok(formulas)
    }

    pub(super) fn gives(&self, jet: Jet) -> bool {
        self.0.iter().any(|(own, _)| *own == jet)
    }

    /// A jet's values at the first time of a grid, if it has a formula.
    pub(super) fn first_plane(&self, jet: Jet, grid: &Grid) -> Option<ArrayD<f64>> {
        let (_, formula) = self.0.iter().find(|(own, _)| *own == jet)?;
        let samples = Samples::new(grid.with_axis(0, &grid.coordinates(0)[..1]).ok()?);
        Some(samples.values(formula).index_axis(ndarray::Axis(0), 0).to_owned())
    }
}
