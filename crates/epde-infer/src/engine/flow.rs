//! Incompressible flow from the velocity alone: one search for all its components, with the pressure removed.

use epde_core::families::Momentum;
use epde_core::observations::Observed;
use epde_core::{Candidate, Equation, Jet, Knowledge, Model, Pool, Reach, Scorer, Term};
use epde_diff::Orders;
use epde_weak::Whitened;

use super::Engine;
use crate::conclusion::conclude;
use crate::error::InferError;
use crate::outcome::{Finding, Inference, Verdict};
use crate::ranking::Ranking;

/// The curl of a viscous force is of this order in space, and an axis needs this many samples to carry it.
const CURL_ORDER: u8 = 3;
const FEWEST_SAMPLES: usize = 12;
/// A χ² up to this many times its expectation is noise, whose size is known only roughly.
const NOISE: f64 = 2.0;
/// Beyond its noise, the square of a flow's divergence is at most this share of the square of its strain. That allows
/// for the error of the solver or of the instrument that gave the velocity.
const COMPRESSION: f64 = 0.01;
/// An equation holds if it leaves less than this share of its signal beyond the noise.
const FLAW: f64 = 1e-4;

impl Engine<'_> {
    /// The inference for data that hold a velocity with no divergence, unless they are better left to the usual search.
    pub(super) fn search_flow(self, runs: &[Observed]) -> Result<Option<Inference>, InferError> {
        let Some(momentum) = self.incompressible(runs)? else { return Ok(None) };
        let (velocity, symbols) = (momentum.velocity(), self.pool.symbols);
        let mut knowledge = vec![Knowledge::default(); symbols.fields];
        knowledge[velocity[0]].lhs = Some(momentum.lhs());
        let mut pool = Pool::new(symbols, &[&momentum], &knowledge, &[])?;
        pool.orders = self.orders(CURL_ORDER);
        let curl = Engine { pool: &pool, ..self }.rank(runs, &[], Reach::Wide)?.swap_remove(velocity[0]);
        let Some(law) = curl.best().filter(|_| curl.verdict() != Verdict::None) else { return Ok(None) };

        // A pressure that was measured is one more term of each component, and one that is constant is none.
        let mut rankings = self.rank(runs, &[], Reach::Narrow)?;
        let suffices = |own: &Candidate| match excess(law) < FLAW {
            true => excess(own) < FLAW && own.equations()[0].rhs.len() <= law.equations()[0].rhs.len() + 1,
            false => excess(own) < NOISE * excess(law),
        };
        if velocity.iter().all(|&field| rankings[field].best().is_some_and(suffices)) {
            let settled = rankings.iter().all(Ranking::is_fitted);
            return settled.then(|| conclude(self.pool, &rankings, None)).transpose();
        }
        for &field in &velocity[1..] {
            let model = Model::free(vec![Equation { field, ..law.equations()[0].clone() }]);
            rankings[field] = Ranking::new(curl.scale.baseline(), 1);
            rankings[field].extend([Candidate { model, ..law.clone() }]);
        }
        rankings[velocity[0]] = curl;
        Ok(Some(unfolded(conclude(self.pool, &rankings, None)?, &momentum)))
    }

    /// The first order in time, and this one in space.
    fn orders(self, order: u8) -> Orders {
        self.pool
            .symbols
            .space()
            .into_iter()
            .fold(Orders::along(0, 1), |orders, axis| orders.with(axis, order))
    }

    /// The fields that make a velocity with no divergence. What the user knows of their equations is in terms that
    /// the curl does not have, so it rules them out.
    fn incompressible(self, runs: &[Observed]) -> Result<Option<Momentum>, InferError> {
        let mut candidates = Momentum::candidates(self.pool.symbols);
        candidates.retain(|m| {
            m.velocity().iter().all(|&field| *self.pool.knowledge(field) == Knowledge::default())
        });
        let carried = runs.iter().all(|run| run.grid().shape()[1..].iter().all(|&n| n >= FEWEST_SAMPLES));
        let usual = self.method.listed && self.own.is_none() && self.pool.measured.is_empty();
        if candidates.is_empty() || !carried || !usual {
            return Ok(None);
        }
        let weak = Whitened::new(runs, self.orders(1), None, &[])?;
        for momentum in candidates {
            let vanishes = |lhs: Term| {
                Model::free(vec![Equation { field: momentum.velocity()[0], lhs, rhs: Vec::new() }])
            };
            let scored = weak.score(&momentum.divergence_and_strain().map(vanishes), f64::INFINITY)?;
            if let [Some(divergence), Some(strain)] = &scored[..]
                && strain.chi2 > NOISE * NOISE * strain.dof
                && divergence.chi2 < NOISE * divergence.dof + COMPRESSION * strain.chi2
            {
                return Ok(Some(momentum));
            }
        }
        Ok(None)
    }
}

/// The share of its signal that a candidate leaves beyond the noise.
fn excess(candidate: &Candidate) -> f64 {
    (candidate.chi2 - NOISE * candidate.dof).max(0.0) / candidate.signal
}

/// The inference with the equation of the curl written out as one for each component.
fn unfolded(mut inference: Inference, momentum: &Momentum) -> Inference {
    let (first, lhs) = (momentum.velocity()[0], momentum.lhs());
    let Inference { model, front, rivals, .. } = &mut inference;
    front.retain(|finding| finding.equations[first].equation.lhs == lhs);
    rivals.retain(|finding| finding.equations[first].equation.lhs == lhs);
    for Finding { equations, .. } in front.iter_mut().chain(rivals).chain(model) {
        let curl = equations[first].clone();
        for (component, &field) in momentum.velocity().iter().enumerate() {
            let parts = momentum.unfolded(&curl.equation, component);
            let mut estimate =
                curl.rearranged(parts.into_iter().map(|part| (part.source, part.scale, part.term)));
            estimate.equation.rhs.push((-1.0, momentum.pressure_gradient(component)));
            (estimate.equation.field, estimate.equation.lhs) = (field, Jet::along(field, 0, 1).into());
            equations[field] = estimate;
        }
    }
    let complexity =
        |finding: &Finding| finding.equations.iter().map(|e| e.equation.complexity()).sum::<f64>();
    inference.front.sort_by(|a, b| complexity(a).total_cmp(&complexity(b)));
    inference
}
