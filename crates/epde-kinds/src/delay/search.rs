//! The search for a law with delays: scan them, let the engine search with delayed copies, and judge the result
//! beside the law without.

use epde_core::observations::Observed;
use epde_core::{Candidate, Equation, Factor, Jet, Leaf, Model, Symbols, Term, Token};
use epde_data::GridRun;
use epde_infer::{Finding, Inference, Method, Monitor, Options, Scoring, Verdict, infer, judge};

use super::copies::Copies;
use super::feedback::{Feedback, conventional};
use super::scan::{Hint, Scan, TERM};
use super::{ALIASES, AS_WELL, Delayed, observed, with_room};
use crate::expressions::{delays, longest_delay};
use crate::{Kind, KindError};

/// With more variables than this, no delays are tried; and with more fields, only in laws of first order.
const MOST_VARIABLES: usize = 6;
const MOST_FIELDS_OF_SECOND_ORDER: usize = 1;
/// A law of higher order with up to this many numbers is too short to be a delay's imitation.
const SHORT: usize = 3;
/// The most times that the engine searches, each time with the delays as last fitted.
const PASSES: usize = 4;
/// The delays have settled when a fit moves them by less than this many standard errors.
const SETTLED: f64 = 2.0;
/// The fewest samples of a run that the engine gets.
const FEWEST_SAMPLES: usize = 12;
/// The most models of one search that are judged.
const JUDGED: usize = 6;
/// On more samples than this, an imitation of a delay would not be `found`.
const LONG_RECORD: usize = 50_000;
/// A field's own past predicts any smooth curve roughly, so a law that reads it must come this close to the noise.
pub const MOST_MISFIT: f64 = 3.0;

/// A method's search on some series.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are the arguments of `infer`")]
pub struct Search<'a> {
    pub symbols: &'a Symbols,
    pub runs: &'a [GridRun],
    pub method: Method<'a>,
    pub options: &'a Options<'a>,
    pub monitor: &'a dyn Monitor,
}

/// Equations that read delayed copies.
#[derive(Clone)]
struct Draft {
    copies: Copies,
    equations: Vec<Equation>,
}

impl Search<'_> {
    /// The answer without delays, or one with them if that answer is no short law that fits and they do better.
    pub fn with_delays(self, plain: Inference) -> Inference {
        let Self { symbols, options, .. } = self;
        let suits = crate::series::check_axes(symbols).is_ok() && symbols.variables.len() <= MOST_VARIABLES;
        let smoothed = options.differentiator.is_none() && options.measured.is_empty();
        if !suits || !smoothed || self.is_settled(&plain) || self.monitor.should_stop() {
            return plain;
        }
        self.monitor.stage("trying delays");
        let found = self.delayed(&plain).inspect_err(|error| tracing::debug!("no delays: {error}"));
        Inference { interrupted: self.monitor.should_stop(), ..found.ok().flatten().unwrap_or(plain) }
    }

    /// Higher derivatives and functions of time can imitate a delay, and so can a rate where an input lags.
    fn is_settled(self, plain: &Inference) -> bool {
        let samples: usize = self.runs.iter().map(|run| run.grid.len()).sum();
        let is_sure = plain.verdict == Verdict::Found && samples > LONG_RECORD;
        let is_plain = |equation: &Equation| {
            let timed = equation.terms().any(|term| term.expr().leaves().contains(&Leaf::Coordinate(0)));
            let driven =
                Term::jets_of(equation.terms()).iter().any(|jet| jet.variable >= self.symbols.fields);
            let short = numbers(equation) <= SHORT && !driven;
            let is_first = Jet::highest(equation.lhs.expr().jets())[0] == 1;
            short || (!timed && (is_first || is_sure))
        };
        (plain.verdict <= Verdict::Ambiguous || plain.nearly_fits)
            && plain.model.iter().flat_map(equations).all(|own| is_plain(&own))
    }

    fn delayed(self, plain: &Inference) -> Result<Option<Inference>, KindError> {
        let (symbols, (runs, _)) = (self.symbols, observed(self.symbols, self.runs, self.options)?);
        let second = symbols.fields <= MOST_FIELDS_OF_SECOND_ORDER && self.options.max_order[0] != Some(1);
        let known = plain.model.as_ref().or(plain.front.last()).map_or_else(Vec::new, equations);
        let scan = Scan::new(symbols, &runs, 1 + u8::from(second), &known);
        let hints = |field| {
            (1..=1 + u8::from(second))
                .map(|order| scan.hints(Jet::along(field, 0, order), known.get(field)))
                .collect()
        };
        let hints: Vec<Vec<Vec<Hint>>> = (0..symbols.fields).map(hints).collect();
        let Some(mut draft) = self.draft(&runs, &hints, known)? else { return Ok(None) };
        let beside: Vec<Model> = plain.model.iter().map(|model| Model::free(equations(model))).collect();

        let (feedback, mut options) =
            (Feedback(symbols.variables.len()), Options { is_draft: true, ..self.options.clone() });
        options.families.push(&feedback);
        let (mut models, mut candidates) = (Vec::new(), plain.candidates);
        // Free-form terms would imitate an error in a delay, so they wait until the lists have failed.
        let mut method = Method { forms: None, ..self.method };
        for _ in (0..PASSES).take_while(|_| !self.monitor.should_stop()) {
            let copies = draft.copies.clone();
            let extended = copies.runs(self.runs, symbols.fields, FEWEST_SAMPLES);
            if extended.is_empty() {
                return Ok(None);
            }
            let found = infer(&copies.symbols(symbols), &extended, method, &options, self.monitor)?;
            candidates += found.candidates;
            let drafts = found.model.iter().chain(&found.rivals).chain(found.front.iter().rev());
            let drafts: Vec<Draft> = drafts
                .take(JUDGED)
                .map(|own| Draft {
                    copies: copies.clone(),
                    equations: equations(own).into_iter().map(conventional).collect(),
                })
                .collect();
            models.extend(drafts.iter().filter_map(|draft| self.model(draft)));
            let Some(fit) =
                drafts.first().and_then(|first| self.fit(&runs, first, copies.longest(), f64::INFINITY))
            else {
                break;
            };
            let scale = (fit.chi2 / fit.dof).max(1.0);
            let variances = fit.covariance.iter().flat_map(|covariance| covariance.diag().into_iter().rev());
            draft = Draft { copies: copies.of(&fit.model), equations: drafts[0].equations.clone() };
            tracing::debug!(delays = ?draft.copies.0, chi2 = fit.chi2, dof = fit.dof, "searched with delays");
            let mut moves = draft.copies.0.iter().zip(&copies.0).rev().zip(variances);
            if moves
                .all(|((new, old), variance)| (new.1 - old.1).powi(2) <= SETTLED.powi(2) * scale * variance)
            {
                if found.verdict <= Verdict::Ambiguous
                    || method.forms.is_some() == self.method.forms.is_some()
                {
                    break;
                }
                method = self.method;
            }
        }
        let mut judged = self.judged(&runs, &draft.copies, [models, beside].concat())?;
        let fields_lag = |own: &Equation| {
            own.terms().flat_map(|term| delays(&term.expr())).any(|(jet, _)| jet.variable < symbols.fields)
        };
        let mut estimates = judged.model.iter().flat_map(|model| &model.equations);
        if !has_delays(&judged) || estimates.any(|own| own.misfit > MOST_MISFIT && fields_lag(&own.equation))
        {
            return Ok(None);
        }
        self.add_aliases(&runs, &hints, &draft, &mut judged)?;
        Ok(Some(Inference {
            noise: plain.noise.clone(),
            candidates: candidates + judged.candidates,
            ..judged
        }))
    }

    /// The known equations, with each replaced that a hint improves on, and the delays fitted.
    fn draft(
        self,
        runs: &[Observed],
        hints: &[Vec<Vec<Hint>>],
        known: Vec<Equation>,
    ) -> Result<Option<Draft>, KindError> {
        let still = |field| Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: Vec::new() };
        let equations =
            (0..self.symbols.fields).map(|field| known.get(field).cloned().unwrap_or_else(|| still(field)));
        let mut best = Draft { copies: Copies(Vec::new()), equations: equations.collect() };
        for (field, hints) in hints.iter().enumerate().take_while(|_| !self.monitor.should_stop()) {
            let mut tried: Vec<&Hint> = hints.iter().flat_map(|own| leading(own)).collect();
            tried.sort_by(|a, b| a.delay.total_cmp(&b.delay));
            let cost = |draft: &Draft, reach: f64, bar: f64| {
                let alone =
                    Draft { copies: draft.copies.clone(), equations: vec![draft.equations[field].clone()] };
                let fit = self.fit(runs, &alone, reach, bar)?;
                let numbers = numbers(&draft.equations[field]);
                let order = Jet::highest(draft.equations[field].lhs.expr().jets())[0];
                let cost = fit.dof * fit.misfits[0].ln()
                    + AS_WELL * (numbers + usize::from(order) + draft.copies.0.len()) as f64;
                Some((cost, fit.chi2, Draft { copies: draft.copies.of(&fit.model), ..draft.clone() }))
            };
            let (from, mut margin) = (best.clone(), 0.0);
            for hint in tried.into_iter().take_while(|_| !self.monitor.should_stop()) {
                // Each pair is compared on all the samples that it can use, since a transient tells most.
                let reach = hint.delay.max(best.copies.longest());
                let (least, bar) = cost(&best, reach, f64::INFINITY)
                    .map_or((f64::INFINITY, f64::INFINITY), |(cost, chi2, _)| (cost, 1.5 * chi2));
                let Some((own, _, draft)) = cost(&self.with(&from, hint), reach, bar) else { continue };
                tracing::debug!(field, delays = ?draft.copies.0, cost = own, least, "hint");
                // A longer delay has to do clearly better than a shorter one.
                if own < least - margin {
                    (best, margin) = (draft, AS_WELL);
                }
            }
        }
        Ok((!best.copies.0.is_empty()).then_some(best))
    }

    /// A draft with a hint's equation. Equations that lag by about the same time share that delay.
    fn with(self, draft: &Draft, hint: &Hint) -> Draft {
        let (Draft { mut copies, mut equations }, variables) = (draft.clone(), self.symbols.variables.len());
        let is_it = |&(variable, delay): &(usize, f64)| {
            variable == hint.variable && (delay / hint.delay - 1.0).abs() < 0.1
        };
        let position = copies.0.iter().position(is_it).unwrap_or(copies.0.len());
        copies.0.extend((position == copies.0.len()).then_some((hint.variable, hint.delay)));
        let renamed = |factor: &Factor| match factor.token.as_jet() == Some(Jet::of(variables)) {
            true => Factor { token: Token::new(Jet::of(variables + position), &[]), power: factor.power },
            false => factor.clone(),
        };
        let mut equation = hint.equation.clone();
        for (_, term) in &mut equation.rhs {
            *term = Term::new(term.factors().iter().map(renamed));
        }
        equations[hint.equation.field] = equation;
        Draft { copies, equations }
    }

    fn model(self, draft: &Draft) -> Option<Model> {
        draft.copies.model(self.symbols.variables.len(), draft.equations.clone())
    }

    /// The fit of a draft, on the samples that have this much history and a little more.
    fn fit(self, runs: &[Observed], draft: &Draft, reach: f64, bar: f64) -> Option<Candidate> {
        Delayed::new(runs, self.symbols.fields, with_room(runs, reach)).ok()?.fit(&self.model(draft)?, bar)
    }

    fn judged(self, runs: &[Observed], copies: &Copies, models: Vec<Model>) -> Result<Inference, KindError> {
        let reach = copies
            .longest()
            .max(longest_delay(models.iter().flat_map(Model::equations).flat_map(Equation::terms)));
        let scorer = Delayed::new(runs, self.symbols.fields, with_room(runs, reach))?;
        Ok(judge(self.symbols, self.runs, &models, Scoring::Own(&scorer), self.options, self.monitor)?)
    }

    /// A periodic record cannot tell a delay from one a period longer, so the first such that fits as well is a rival.
    fn add_aliases(
        self,
        runs: &[Observed],
        hints: &[Vec<Vec<Hint>>],
        draft: &Draft,
        judged: &mut Inference,
    ) -> Result<(), KindError> {
        for (position, &(variable, delay)) in
            draft.copies.0.iter().enumerate().filter(|_| judged.verdict <= Verdict::Ambiguous)
        {
            let later = hints.iter().flatten().flat_map(|own| leading(own));
            for hint in later.filter(|hint| hint.variable == variable && hint.delay > 1.2 * delay) {
                let mut rival = draft.clone();
                rival.copies.0[position].1 = hint.delay;
                let reach = rival.copies.longest();
                let [Some(own), Some(other)] =
                    [draft, &rival].map(|draft| self.fit(runs, draft, reach, f64::INFINITY))
                else {
                    continue;
                };
                let copies = rival.copies.of(&other.model);
                if other.chi2 < own.chi2 + AS_WELL && copies.0[position].1 > 1.1 * delay {
                    let rival = self.judged(runs, &copies, vec![other.model])?.model;
                    judged.verdict = if rival.is_some() { Verdict::Ambiguous } else { judged.verdict };
                    judged.rivals.extend(rival);
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// The best few hints, and the shortest few of the others that come near them.
fn leading(hints: &[Hint]) -> Vec<&Hint> {
    let mut near: Vec<&Hint> =
        hints.iter().skip(ALIASES).filter(|hint| hint.cost < hints[0].cost + 5.0 * TERM).collect();
    near.sort_by(|a, b| a.delay.total_cmp(&b.delay));
    hints.iter().take(ALIASES).chain(near.into_iter().take(ALIASES)).collect()
}

fn numbers(equation: &Equation) -> usize {
    equation.rhs.iter().map(|(_, term)| 1 + term.constants().len()).sum()
}

fn equations(finding: &Finding) -> Vec<Equation> {
    finding.equations.iter().map(|estimate| estimate.equation.clone()).collect()
}

fn has_delays(inference: &Inference) -> bool {
    inference.model.as_ref().is_some_and(|model| Kind::of(&equations(model)).is_some())
}
