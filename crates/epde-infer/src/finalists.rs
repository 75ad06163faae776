//! Whitened fits of proposed equations, as candidates.

use epde_core::{Equation, Jet, Projection, Term};
use epde_linalg::dot;
use rayon::prelude::*;

use crate::design::Design;
use crate::library::{Id, Library};
use crate::ranking::{Candidate, Ranking};
use crate::scale::Baseline;
use crate::whiten::{Fit, Guess, Whitener};
use crate::{Estimate, InferError, constants};

/// An equation must explain this much χ² of its left-hand side, and half of its own misfit again.
/// Otherwise it has passed by drowning the residual in the noise of its own terms, and says nothing.
const LEAST_EXPLAINED: f64 = 10.0;
/// How often the terms of a starting metric are resized in that metric.
const BALANCING_STEPS: usize = 2;
/// See [`Baseline::resolution`]: a term of about 2% of the left-hand side.
const RESOLUTION: f64 = 3e-4;

/// A right-hand side, and its residual if it has inner constants and they were fitted.
pub type Tuned = (Vec<Id>, Option<f64>);

impl Library<'_> {
    /// The equation `u_t = 0` of a field, and what it leaves for others to explain.
    pub fn baseline(&mut self, field: usize, noise_dof: f64) -> Result<(Baseline, Candidate), InferError> {
        let null = Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: Vec::new() };
        let guess = self.guess(&null)?;
        let fitted = self.candidates(field, vec![guess], f64::INFINITY).pop();
        let candidate =
            fitted.ok_or(InferError::Options("a field's values are too large or too small to work with"))?;
        Ok((
            Baseline {
                rows: self.weak.rows() as f64,
                noise_dof,
                null: candidate.chi2,
                minor_cut: 1.0,
                resolution: RESOLUTION,
            },
            candidate,
        ))
    }

    /// An equation whose terms are each as large as its left-hand side. It is no model: its metric
    /// ignores the waves at which these terms are all noise.
    pub fn balanced(&mut self, field: usize, lhs: &Term, jets: &[Jet]) -> Result<Equation, InferError> {
        let terms: Vec<Term> =
            [lhs.clone()].into_iter().chain(jets.iter().copied().map(Term::from)).collect();
        let ids = self.intern(&terms)?;
        let mut sizes: Vec<f64> = ids.iter().map(|&id| self.size(id)).collect();
        let equation = |sizes: &[f64]| {
            let rhs = terms.iter().zip(sizes).skip(1).map(|(term, size)| (sizes[0] / size, term.clone()));
            Equation { field, lhs: lhs.clone(), rhs: rhs.collect() }
        };
        // Noise swells the plain size of a high derivative, but not its size in its own metric.
        for _ in 0..BALANCING_STEPS {
            let Some(metric) = self.metric(&equation(&sizes))? else { break };
            let whitened = ids.iter().map(|&id| metric.apply(self.column(id)));
            sizes = whitened.map(|column| dot(&column, &column).sqrt()).collect();
        }
        Ok(equation(&sizes))
    }

    /// The equation in whose metric a search begins before any is known. In the metric of a derivative
    /// alone, the slowest waves of the other terms' noise would outweigh a long record's signal.
    pub fn neutral(&mut self, field: usize, lhs: &Term) -> Result<Equation, InferError> {
        self.balanced(field, lhs, &[Jet::of(field)])
    }

    /// The best equation with this left-hand side, or the neutral one.
    pub fn start(&mut self, ranking: &Ranking, field: usize, lhs: &Term) -> Result<Equation, InferError> {
        let leader = ranking.leader(field, lhs);
        if leader.rhs.is_empty() { self.neutral(field, lhs) } else { Ok(leader) }
    }

    pub fn guess(&mut self, equation: &Equation) -> Result<Guess, InferError> {
        let ids = self.intern(&equation.terms().cloned().collect::<Vec<Term>>())?;
        Ok(Guess {
            lead: ids[0],
            terms: ids[1..].to_vec(),
            coefficients: equation.rhs.iter().map(|(b, _)| *b).collect(),
        })
    }

    /// The metric in which the residual of an equation is white.
    pub fn metric(&mut self, equation: &Equation) -> Result<Option<Whitener>, InferError> {
        let guess = self.guess(equation)?;
        self.prepare(&[guess.ids()]);
        Ok(guess.whitener(self))
    }

    /// The whitened columns of these terms.
    pub fn design(&self, metric: &Whitener, ids: &[Id]) -> Design {
        Design::whitened(&ids.iter().map(|&id| self.column(id)).collect::<Vec<_>>(), &metric.0)
    }

    /// Each right-hand side with its inner constants fitted in a metric.
    pub fn with_fitted_constants(
        &mut self,
        metric: &Whitener,
        lead: Id,
        sides: Vec<Vec<Id>>,
    ) -> Result<Vec<Tuned>, InferError> {
        let refine = |ids: &Vec<Id>| {
            let free = ids.iter().any(|&id| !self.term(id).constants().is_empty());
            free.then(|| constants::refine(self, metric, lead, ids)).flatten()
        };
        let refined: Vec<_> = sides.par_iter().map(refine).collect();
        let interned = |(ids, refined): (Vec<Id>, Option<(Vec<Term>, f64)>)| match refined {
            Some((terms, residual)) => Ok((self.intern(&terms)?, Some(residual))),
            None => Ok((ids, None)),
        };
        sides.into_iter().zip(refined).map(interned).collect()
    }

    /// Fits the guesses. Those that fail or say nothing are left out, and those that cannot get below
    /// `bar` are fitted only roughly.
    pub fn candidates(&mut self, field: usize, guesses: Vec<Guess>, bar: f64) -> Vec<Candidate> {
        self.prepare(&guesses.iter().map(Guess::ids).collect::<Vec<_>>());
        let fits = guesses.into_par_iter().filter_map(|guess| guess.fit(self, bar));
        let fits = fits.filter(|fit| fit.guess.terms.is_empty() || self.says_something(fit.chi2, fit.signal));
        fits.map(|fit| self.candidate(field, &fit)).collect()
    }

    /// Whether an equation that leaves `chi2` of its left-hand side's `signal` constrains the data.
    pub fn says_something(&self, chi2: f64, signal: f64) -> bool {
        signal - chi2 > LEAST_EXPLAINED + (chi2 - self.weak.rows() as f64).max(0.0) / 2.0
    }

    /// A guess as a candidate, with its coefficients unchanged.
    pub fn as_it_stands(&mut self, field: usize, guess: Guess) -> Option<Candidate> {
        self.prepare(&[guess.ids()]);
        Some(self.candidate(field, &guess.assess(self)?))
    }

    fn candidate(&self, field: usize, fit: &Fit) -> Candidate {
        let rhs =
            fit.guess.coefficients.iter().zip(&fit.guess.terms).map(|(&b, &id)| (b, self.term(id).clone()));
        let equation = Equation { field, lhs: self.term(fit.guess.lead).clone(), rhs: rhs.collect() };
        let dof = self.weak.rows() as f64 - fit.variances.len() as f64;
        let estimate = Estimate::new(equation, &fit.variances, fit.chi2 / dof.max(1.0));
        let terms = fit.guess.coefficients.iter().zip(&fit.guess.terms);
        let shares = terms.map(|(b, &id)| b.abs() * self.size(id) / self.size(fit.guess.lead)).collect();
        let residual = fit.guess.residual(self);
        let left = dot(&residual, &residual) / self.size(fit.guess.lead).powi(2);
        Candidate { estimates: vec![estimate], chi2: fit.chi2, signal: fit.signal, dof, shares, left }
    }
}
