//! Typed models in a result: their named parameters, from the fit of the solution or of the weak form.

use epde_core::{Expr, Leaf, Symbols};
use epde_solver::{Estimate, Estimated, FirstState};
use ndarray::Array2;

use super::quantity::Z_95;
use super::{FitSummary, Model, Parameter};

fn rows(matrix: &Array2<f64>) -> Vec<Vec<f64>> {
    matrix.rows().into_iter().map(|row| row.to_vec()).collect()
}

impl Model {
    /// A typed model that was fitted by its solution.
    pub(crate) fn of_estimate(symbols: &Symbols, typed: &str, estimate: &Estimate) -> Self {
        let (fitted, quantile) = (&estimate.model, estimate.quantile);
        let solved = |index| epde_infer::Estimate::solved(estimate, index);
        let mut equations: Vec<_> = (0..fitted.equations().len()).map(solved).collect();
        equations.sort_by_key(|own| own.equation.field);

        let parameter = |own: &Estimated| {
            let name = fitted.parameters()[own.slot].name.as_deref().unwrap_or_default();
            Parameter::new(name, own.run, own.value, own.standard_error, own.interval)
        };
        let derived = |(name, expr): &(String, Expr)| {
            let varies =
                |own: &&Estimated| own.run.is_some() && expr.leaves().contains(&Leaf::Slot(own.slot));
            let runs = estimate.parameters.iter().filter(varies).filter_map(|own| own.run).max();
            let in_run = |run: usize| {
                let (value, error) = estimate.derived(expr, run);
                Parameter::normal(name, runs.map(|_| run), value, error, quantile)
            };
            (0..=runs.unwrap_or(0)).map(in_run).collect::<Vec<_>>()
        };
        let several = estimate.first_states.iter().any(|own| own.run > 0);
        let first_state = |own: &FirstState| {
            let name = symbols.term_text(&own.state.into());
            Parameter::normal(&name, several.then_some(own.run), own.value, own.standard_error, quantile)
        };
        let residual = |(name, own): (&String, &Option<[f64; 2]>)| Some((name.clone(), own.as_ref()?[0]));
        let fit = FitSummary {
            typed: typed.to_owned(),
            covariance: rows(estimate.covariance()),
            derived: fitted.derived().iter().flat_map(derived).collect(),
            first_states: estimate.first_states.iter().map(first_state).collect(),
            other_optima: estimate.other_optima.clone(),
            residuals: symbols.variables.iter().zip(&estimate.residuals).filter_map(residual).collect(),
            too_few_to_judge: estimate.within_noise.is_none(),
            cuts: estimate.cuts,
            probabilities: Vec::new(),
        };
        let parameters = estimate.parameters.iter().map(parameter).collect();
        Self { parameters, fit: Some(fit), ..Self::new(symbols, &equations) }
    }

    /// This model with the names of the typed one that the engine fitted, whose parameters have this covariance.
    pub(crate) fn named(self, typed: &str, fitted: &epde_core::Model, covariance: &Array2<f64>) -> Self {
        let number = |name: &str, expr: &Expr| {
            Parameter::normal(name, None, fitted.value(expr), fitted.errors(&[expr], covariance).pop(), Z_95)
        };
        let parameter = |(slot, own): (usize, &epde_core::Parameter)| {
            let mut parameter = number(own.name.as_deref()?, &Leaf::Slot(slot).into());
            parameter.interval_95 =
                parameter.interval_95.map(|end| Some(end?.clamp(*own.bounds.start(), *own.bounds.end())));
            Some(parameter)
        };
        let derived = fitted.derived().iter().map(|(name, expr)| number(name, expr)).collect();
        let fit = FitSummary {
            typed: typed.to_owned(),
            covariance: rows(covariance),
            derived,
            ..FitSummary::default()
        };
        Self {
            parameters: fitted.parameters().iter().enumerate().filter_map(parameter).collect(),
            fit: Some(fit),
            ..self
        }
    }
}
