//! The values of the names in a model that is to be solved.

use epde_core::Model;
use ndarray::Array2;

use crate::Error;
use crate::config::Forecast;

/// The value of each parameter in the forecast's run, and their covariance if a band is wanted. The last value
/// for a name holds, and one that comes after those that the covariance covers is exact.
pub(crate) fn of(model: &Model, settings: &Forecast) -> Result<(Vec<f64>, Option<Array2<f64>>), Error> {
    let given = settings.parameters.iter().map(|text| parse(text)).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<&str> =
        model.parameters().iter().filter_map(|parameter| parameter.name.as_deref()).collect();
    if let Some((name, ..)) = given.iter().find(|(name, ..)| !names.contains(name)) {
        return Err(Error::setting("forecast.parameters", format!("`{name}`"), "a name in the model"));
    }
    let position = |&name: &&str| {
        let holds = |(own, run, _): &(&str, Option<usize>, f64)| {
            *own == name && run.is_none_or(|run| run == settings.run.unwrap_or(1))
        };
        let fault = match given.iter().any(|(own, ..)| *own == name) {
            true => format!("`{name}` differs from run to run, and has no value for this one"),
            false => format!("unknown name `{name}`"),
        };
        let fix = || Error::Forecast(format!("{fault}; give it a value, as in --parameters {name}=1"));
        given.iter().rposition(holds).ok_or_else(fix)
    };
    let positions = names.iter().map(position).collect::<Result<Vec<_>, _>>()?;
    let covariance = &settings.covariance;
    if settings.band && (covariance.is_empty() || covariance.iter().any(|row| row.len() != covariance.len()))
    {
        return Err(Error::Forecast(
            "a band needs the square covariance of named parameters, which a result of `epde fit` holds"
                .into(),
        ));
    }
    let entry = |(i, j): (usize, usize)| {
        covariance.get(positions[i]).and_then(|row| row.get(positions[j])).copied().unwrap_or(0.0)
    };
    let covariance = settings.band.then(|| Array2::from_shape_fn((names.len(), names.len()), entry));
    Ok((positions.iter().map(|&position| given[position].2).collect(), covariance))
}

/// Parses `k=0.3` or `k[2]=0.3`.
fn parse(text: &str) -> Result<(&str, Option<usize>, f64), Error> {
    let parse = || {
        let (label, value) = text.split_once('=')?;
        let (name, run) = match label.trim().split_once('[') {
            Some((name, run)) => (name, Some(run.strip_suffix(']')?.parse().ok()?)),
            None => (label.trim(), None),
        };
        Some((name, run, value.trim().parse().ok().filter(|value: &f64| value.is_finite())?))
    };
    parse()
        .ok_or_else(|| Error::setting("forecast.parameters", format!("`{text}`"), "like k=0.3 or k[2]=0.3"))
}
