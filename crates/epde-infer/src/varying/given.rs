//! The fit of the caller's own models that hold unknown functions.

use std::sync::Arc;

use epde_core::observations::observe;
use epde_core::{Equation, Expr, Jet, Leaf, Model, Scorer, Symbols, Term};
use epde_data::GridRun;
use epde_diff::Orders;
use ndarray::Array2;

use super::Unknown;
use super::fit::Problem;
use crate::conclusion::pareto;
use crate::error::InferError;
use crate::method::Options;
use crate::outcome::{Finding, Inference, Verdict};
use crate::policy::{self, Price, RIVAL, Scale};
use crate::proposer::Monitor;

const NOT_LINEAR: &str = "an equation with an unknown function must be linear in its functions and parameters, \
                          with at most one of them in each term and none in two equations";

/// Fits the models, whose variables after those of `symbols` are `functions`: each a name and the axes that it
/// varies along. It selects among them by their evidence.
///
/// # Errors
/// If a model is not linear in its unknowns, or if none can be fitted.
pub fn judge_functions(
    symbols: &Symbols,
    runs: &[GridRun],
    functions: &[(String, Vec<usize>)],
    models: &[Model],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let first = symbols.variables.len();
    let split = models.iter().map(|model| split(model, first, functions)).collect::<Option<Vec<_>>>();
    let split = split.ok_or(InferError::Options(NOT_LINEAR))?;
    monitor.stage("smoothing");
    let (runs, noise) = observe(runs, symbols.fields, &options.precisions, true)?;
    let highest =
        Jet::highest(Term::jets_of(models.iter().flat_map(Model::equations).flat_map(Equation::terms)));
    let problem = Problem::new(&runs, highest)?;

    monitor.stage("fitting");
    let mut judged = Vec::new();
    'models: for (model, equations) in models.iter().zip(&split) {
        let (mut score, mut verdict, mut estimates) = (0.0, Verdict::Found, Vec::new());
        let (mut values, mut covariance) = (model.values(), Array2::zeros([model.parameters().len(); 2]));
        for (known, labelled) in equations {
            let unknowns = Vec::from_iter(labelled.iter().map(|(_, unknown)| unknown.clone()));
            let rough = problem.scorer.starts(known.field, &known.lhs, &[]).swap_remove(0);
            let Some(fitted) = problem.fit(known, &unknowns, &rough)? else { continue 'models };
            let (baseline, posterior) = (problem.scorer.baseline(&[known.field])?, &fitted.posterior);
            let scale = Scale::new(baseline, 1).for_least(posterior.chi2);
            let dof = fitted.rows - posterior.effective;
            score += posterior.score + scale.cost(Price { parameters: unknowns.len() as f64, length: 0.0 });
            verdict = verdict.max(match posterior.chi2 <= scale.plausible(dof) {
                true => Verdict::Found,
                false => policy::verdict_without_noise(
                    1.0 - (posterior.chi2 - dof) / baseline.map_or(0.0, |b| b.null),
                ),
            });
            // The numbers come first.
            let slots = Vec::from_iter(labelled.iter().filter_map(|(label, _)| match label {
                Leaf::Slot(slot) => Some(*slot),
                _ => None,
            }));
            for (i, &slot) in slots.iter().enumerate() {
                values[slot] = posterior.mean[i];
                slots
                    .iter()
                    .enumerate()
                    .for_each(|(j, &other)| covariance[[slot, other]] = posterior.covariance[[i, j]]);
            }
            let mut names = labelled.iter().filter_map(|(label, _)| match label {
                Leaf::Jet(jet) => Some(functions[jet.variable - first].0.clone()),
                _ => None,
            });
            let after_pressure = symbols.with_pressure().variables.len();
            estimates.push(problem.estimate(&fitted, after_pressure, |_| names.next().unwrap_or_default()));
        }
        let named = Arc::new((model.with_values(&values), covariance));
        estimates.iter_mut().for_each(|estimate| estimate.named = Some(named.clone()));
        judged.push((score, verdict, Finding { equations: estimates }));
    }
    judged.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some((least, verdict, best)) = judged.first().cloned() else {
        return Err(InferError::Unfit("the model".to_owned()));
    };
    let rivals =
        Vec::from_iter(judged[1..].iter().filter(|own| own.0 < least + RIVAL).map(|own| own.2.clone()));
    let verdict = if rivals.is_empty() { verdict } else { verdict.max(Verdict::Ambiguous) };
    let front = pareto(judged.into_iter().map(|own| own.2).collect(), Some(&best));
    let candidates = models.len() as u64;
    Ok(Inference { rivals, noise, candidates, ..Inference::new(verdict, best, front, true) })
}

/// An equation's terms with no unknown, and its unknowns: each a parameter's slot or a function's variable.
type Split = (Equation, Vec<(Leaf, Unknown)>);

/// Nothing unless the model is linear in its unknowns, and no two equations share one.
fn split(model: &Model, first: usize, functions: &[(String, Vec<usize>)]) -> Option<Vec<Split>> {
    let is_function = |jet: &Jet| jet.variable >= first;
    let mut all: Vec<Split> = Vec::new();
    for (index, equation) in model.equations().iter().enumerate() {
        let (mut known, mut unknowns) =
            (Equation { rhs: Vec::new(), ..equation.clone() }, Vec::<(Leaf, Unknown)>::new());
        for ((value, term), coefficient) in equation.rhs.iter().zip(model.numbers(index)) {
            let held = Vec::from_iter(term.expr().jets().into_iter().filter(is_function));
            let (label, axes, part) = match (&coefficient.leaves()[..], &held[..]) {
                ([], []) => {
                    known.rhs.push((*value, term.clone()));
                    continue;
                }
                (&[slot], []) => {
                    let Expr::Number(scale) = coefficient.partial(slot) else { return None };
                    let offset: f64 = coefficient.evaluate(&|_| 0.0);
                    known.rhs.extend((offset != 0.0).then(|| (offset, term.clone())));
                    (slot, Vec::new(), (scale.0, Orders::NONE, term.clone()))
                }
                ([], &[jet]) => {
                    let rest = term.times(&Term::from(jet).pow(-1));
                    let part = (!rest.expr().jets().contains(&jet)).then_some((*value, jet.orders, rest))?;
                    (Leaf::Jet(Jet::of(jet.variable)), functions[jet.variable - first].1.clone(), part)
                }
                _ => return None,
            };
            match unknowns.iter_mut().find(|(own, _)| *own == label) {
                Some((_, unknown)) => unknown.parts.push(part),
                None => unknowns.push((label, Unknown { axes, parts: vec![part] })),
            }
        }
        let is_shared = |label: &Leaf| all.iter().flat_map(|(_, own)| own).any(|(own, _)| own == label);
        if unknowns.iter().any(|(label, _)| is_shared(label))
            || equation.lhs.expr().jets().iter().any(is_function)
        {
            return None;
        }
        unknowns.sort_by_key(|(_, unknown)| !unknown.axes.is_empty());
        all.push((known, unknowns));
    }
    (!model.inner_parameters().contains(&true)).then_some(all)
}
