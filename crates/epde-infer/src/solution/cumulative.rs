//! Small linear terms whose effect accumulates, as that of slight friction does.
//!
//! In the weak form such a term looks like a flaw of the data. A solution tells them apart, since no flaw of a sensor
//! makes it stray ever further.

use epde_core::observations::Observed;
use epde_core::{Symbols, Term};
use rayon::prelude::*;

use super::check::Check;
use super::proposed::readings;
use crate::conclusion::pareto;
use crate::outcome::{Estimate, Finding, Inference, Verdict};
use crate::proposer::Monitor;

/// A longer equation is solved if it cuts the weak misfit by this factor, and at most so many are for each field.
const CLOSER: f64 = 3.0;
const TRIED: usize = 3;

/// Gives each equation of an approximate law without inputs the fewest further terms of the front that mend its solution.
pub fn add_cumulative(
    inference: &mut Inference,
    symbols: &Symbols,
    runs: &[Observed],
    monitor: &dyn Monitor,
) {
    let is_free = symbols.axes.len() == 1 && symbols.variables.len() == symbols.fields;
    let Some(model) =
        inference.model.clone().filter(|_| is_free && inference.verdict == Verdict::Approximate)
    else {
        return;
    };
    let longer = |(field, own): (usize, &Estimate)| {
        let others = inference.front.iter().map(|member| &member.equations[field]);
        Vec::from_iter(others.filter(|other| extends(other, own)).take(TRIED))
    };
    let longer: Vec<&Estimate> = model.equations.iter().enumerate().flat_map(longer).collect();
    if longer.is_empty() || monitor.should_stop() {
        return;
    }
    let check = Check::new(symbols, &Vec::from_iter(runs.iter().map(readings)), &runs[0], monitor);
    let miss = |finding: &Finding| {
        check.miss(&Vec::from_iter(finding.equations.iter().map(|own| own.equation.clone())))
    };
    let Some(first) = miss(&model).filter(|first| first.drifts()) else { return };
    let with = |estimates: &[&Estimate]| {
        let mut finding = model.clone();
        estimates.iter().for_each(|&own| finding.equations[own.equation.field] = own.clone());
        finding
    };
    let mends = |finding: &Finding| miss(finding).is_some_and(|own| own.mends(first));
    let mut helpful: Vec<&Estimate> = longer.into_par_iter().filter(|&own| mends(&with(&[own]))).collect();
    helpful.dedup_by_key(|own| own.equation.field);
    let mended = with(&helpful);
    if helpful.len() == 1 || (helpful.len() > 1 && mends(&mended)) {
        if !inference.front.contains(&mended) {
            inference.front.push(mended.clone());
        }
        inference.front = pareto(std::mem::take(&mut inference.front), Some(&mended));
        (inference.model, inference.rivals) = (Some(mended), Vec::new());
    }
}

/// Whether an equation adds only linear terms to another, and fits much more closely. Any power could follow the error
/// of a solver that made the data, which accumulates too.
fn extends(longer: &Estimate, own: &Estimate) -> bool {
    let is_linear = |term: &Term| *term == Term::ONE || term.as_jet().is_some();
    longer.equation.lhs == own.equation.lhs
        && own.equation.rhs.iter().all(|(_, term)| longer.equation.coefficient(term).is_some())
        && longer
            .equation
            .rhs
            .iter()
            .all(|(_, term)| is_linear(term) || own.equation.coefficient(term).is_some())
        && CLOSER * longer.misfit < own.misfit
}

#[cfg(test)]
mod tests {
    use epde_core::observations::observe;
    use epde_data::{Grid, GridRun};
    use ndarray::Array1;

    use super::*;
    use crate::conformance::{model, problem};

    #[test]
    fn friction_is_added_if_the_solution_needs_it() {
        let (symbols, _) = problem();
        let terms = |damping: f64| {
            let times = Array1::linspace(0.0, 30.0, 600);
            let wave = |of: fn(f64) -> f64| times.mapv(|t: f64| (-damping * t).exp() * of(t)).into_dyn();
            let run = GridRun {
                grid: Grid::new(vec![times.to_vec()]).unwrap(),
                values: vec![wave(f64::cos), wave(f64::sin)],
            };
            let (runs, _) = observe(&[run], 2, &[], true).unwrap();
            let finding = |text: &str, misfit: f64| Finding {
                equations: model(&symbols, text)
                    .equations()
                    .iter()
                    .map(|own| Estimate::bare(own.clone(), misfit))
                    .collect(),
            };
            let front = vec![
                finding("u_t = -1*v; v_t = 1*u", 100.0),
                finding("u_t = -1*v - 0.02*u; v_t = 1*u", 10.0),
            ];
            let mut inference = Inference::new(Verdict::Approximate, front[0].clone(), front, true);
            add_cumulative(&mut inference, &symbols, &runs, &());
            inference.model.unwrap().equations[0].equation.rhs.len()
        };
        assert_eq!([terms(0.01), terms(0.0), terms(-0.01)], [2, 1, 1]);
    }
}
