//! What a user types for a forecast: the equations, the grid, and formulas for the start and the inputs.

use epde_core::{Equation, Expr, Jet, Model, Symbols, Value};
use epde_data::Axis;
use epde_solver::System;
use ndarray::Array2;

use super::parameters;
use crate::Error;
use crate::config::Forecast;
use crate::equations::parse_model;
use crate::functions::{Functions, label};

/// The points of a typed axis, and of a whole typed grid.
const POINTS: std::ops::RangeInclusive<usize> = 4..=1 << 22;

/// The names in a model that comes without data, and the coordinates of its space axes.
pub(crate) fn outline(model: &str, settings: &Forecast) -> Result<(Symbols, Vec<Vec<f64>>), Error> {
    let mut space = settings.grid.iter().map(|text| space_axis(text)).collect::<Result<Vec<_>, _>>()?;
    space.sort_by_key(|(axis, _)| *axis);
    let points = space.iter().try_fold(1usize, |points, (_, axis)| points.checked_mul(axis.len()));
    if space.windows(2).any(|pair| pair[0].0 == pair[1].0)
        || points.is_none_or(|points| points > *POINTS.end())
    {
        let expected = format!("distinct axes, with at most {} points in all", POINTS.end());
        return Err(Error::setting("forecast.grid", settings.grid.join(","), expected));
    }
    let axes: Vec<Axis> = [Axis::T].into_iter().chain(space.iter().map(|(axis, _)| *axis)).collect();
    let is_formula = |text: &&str| {
        let nameless = Symbols { axes: axes.clone(), variables: Vec::new(), fields: 0 };
        Functions::of(&nameless, text, Vec::new()).is_ok_and(|own| !own.formulas.is_empty())
    };
    let statements = || model.split(';').map(str::trim).filter(|text| !text.is_empty() && !is_formula(text));
    let mut variables: Vec<String> = Vec::new();
    for text in statements().filter(|text| defined(text).is_none()) {
        let stepped =
            text.split_once('=').and_then(|(left, _)| left.split_once("(t")).map(|(name, _)| name.trim());
        let field = derivatives(text)
            .find(|(_, letters)| letters.contains('t'))
            .map(|(name, _)| name)
            .or(stepped)
            .map(str::to_owned);
        variables.push(
            field
                .ok_or_else(|| Error::Forecast(format!("`{text}` holds no time derivative, such as u_t")))?,
        );
    }
    // A name that is defined from the fields and never used is wanted for its own sake.
    let is_wanted = |text: &&str| {
        words(model).filter(|word| Some(*word) == defined(text)).count() == 1
            && words(text).any(|word| {
                variables.iter().any(|field| word.split('_').next() == Some(field) || word == field)
            })
    };
    variables
        .extend(statements().filter(is_wanted).filter_map(defined).map(str::to_owned).collect::<Vec<_>>());

    let used = derivatives(model).filter(|(name, _)| variables.iter().any(|field| field == name));
    let used = used.flat_map(|(_, letters)| letters.chars().filter_map(Axis::from_letter));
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

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The name that a statement defines, if its left side is a bare name that its right side lacks.
fn defined(statement: &str) -> Option<&str> {
    let (name, right) = statement.split_once('=').map(|(name, right)| (name.trim(), right))?;
    let is_bare = words(name).eq([name]) && derivatives(name).next().is_none();
    (is_bare && derivatives(right).all(|(field, _)| field != name)).then_some(name)
}

/// The name and the axis letters of each derivative in a text.
fn derivatives(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let are_axes = |letters: &str| letters.chars().all(|letter| Axis::from_letter(letter).is_some());
    words(text).filter_map(|word| word.rsplit_once('_')).filter(move |(_, letters)| are_axes(letters))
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

/// A model with its parameters' values in a run, and its system with the typed inputs in place.
pub(crate) struct Typed {
    pub equations: Vec<String>,
    pub system: System,
    /// The covariance of the parameters, if a band is wanted.
    pub covariance: Option<Array2<f64>>,
    /// The typed part of the first state.
    pub initial: Vec<(Jet, Expr)>,
}

/// A text's functions, the names with those, and its model.
pub(crate) fn parsed(symbols: &Symbols, text: &str) -> Result<(Functions, Symbols, Model), Error> {
    let functions = Functions::of(symbols, text, Vec::new())?;
    let symbols = functions.symbols(symbols);
    let model = parse_model(&symbols, &functions.equations).map_err(|error| {
        match symbols.with_pressure().parse_model(&functions.equations) {
            Ok(_) if matches!(error, Error::Notation(_)) && symbols.axes.len() > 2 => Error::Forecast(
                "the model holds a pressure that was not measured, and the solver has no incompressible flow"
                    .into(),
            ),
            _ => error,
        }
    })?;
    Ok((functions, symbols, model))
}

impl Typed {
    pub fn new(symbols: &Symbols, text: &str, settings: &Forecast) -> Result<Self, Error> {
        let (functions, all, model) = parsed(symbols, text)?;
        let (measured, symbols) = (symbols.variables.len(), &all);
        let (values, covariance) = parameters::of(&model, settings)?;
        let model = model.with_values(&values);
        let mut system = System::of(symbols, &model)?;
        let inputs: Vec<_> = (symbols.fields..symbols.variables.len()).map(Jet::of).collect();
        let given = formulas(
            symbols,
            "forecast.forcing",
            &[&settings.forcing[..], &functions.formulas].concat(),
            &inputs,
        )?;
        if let Some(lacking) =
            (measured..symbols.variables.len()).find(|&own| given.iter().all(|(jet, _)| jet.variable != own))
        {
            let (name, axes) = &functions.declared[lacking - measured];
            let label = label(name, axes.iter().map(|&axis| symbols.axes[axis]));
            return Err(Error::Forecast(format!(
                "{label} has no formula; add one to the model, as in `; {label} = 1`"
            )));
        }
        for (input, formula) in given {
            system.set_input(input.variable, &formula);
        }
        let mut equations = model.equations().to_vec();
        equations.sort_by_key(|equation| equation.field);
        let equations = equations.iter().map(|equation| symbols.equation_text(equation)).collect();
        let initial = formulas(symbols, "forecast.initial", &settings.initial, system.states())?;
        Ok(Self { equations, system, covariance, initial })
    }
}

/// Formulas in the coordinates, each for one of the allowed jets.
pub(crate) fn formulas(
    symbols: &Symbols,
    key: &str,
    texts: &[String],
    allowed: &[Jet],
) -> Result<Vec<(Jet, Expr)>, Error> {
    // Only a field may stand on a left-hand side.
    let all_fields = Symbols { fields: symbols.variables.len(), ..symbols.clone() };
    let mut formulas: Vec<(Jet, Expr)> = Vec::new();
    for text in texts {
        let Equation { lhs, rhs, .. } = all_fields.parse_equation(text)?;
        let formula =
            Expr::sum(rhs.iter().map(|(coefficient, term)| term.expr().times((*coefficient).into())));
        let is_new = |jet: &Jet| allowed.contains(jet) && formulas.iter().all(|(own, _)| own != jet);
        let jet = lhs.as_jet().filter(|jet| is_new(jet) && formula.jets().is_empty()).ok_or_else(|| {
            let names: Vec<_> = allowed.iter().map(|&jet| symbols.term_text(&jet.into())).collect();
            let expected =
                format!("the only formula for one of [{}], in the coordinates alone", names.join(", "));
            Error::setting(key, format!("`{text}`"), expected)
        })?;
        formulas.push((jet, formula));
    }
    Ok(formulas)
}
