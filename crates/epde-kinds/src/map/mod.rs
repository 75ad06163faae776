//! Maps: laws that give each sample from those before it.
//!
//! The engine solves an equation for the first derivative of its field, so to this scorer `u_t` is `u(t + 1)`.

mod noise;

use epde_core::observations::NoiseReport;
use epde_core::{
    Baseline, Candidate, Equation, Expr, Function, Jet, Leaf, Member, Model, Projection, Reach, Samples,
    Scope, ScoreError, Scorer, Symbols, Term, Token, TokenFamily, Value,
};
use epde_data::GridRun;
use epde_infer::Inference;

use self::noise::{Noise, Residuals};
use crate::KindError;
use crate::collocation::{Clock, Collocation, Record, Variable};
use crate::expressions::{degree_within, earlier, longest_delay, products, term};
use crate::series::Series;

/// The most steps before the present that a search looks at.
const DEEPEST: usize = 4;
/// The fewest and the most steps that are fitted, and the most that choose how far back to look.
const FEWEST_ROWS: usize = 20;
const MOST_ROWS: usize = 20_000;
const PROBED_ROWS: usize = 2_000;
/// Steps may differ by this share, as rounded times and calendar months do.
const EVEN: f64 = 0.12;
/// The most products of the present and earlier values that are listed.
const MOST_PRODUCTS: usize = 130;
/// A law whose χ² per degree of freedom is below this leaves less than the polynomials did.
const OVERESTIMATED: f64 = 0.8;

/// The scorer of maps, and the family of their earlier steps.
pub struct Map {
    series: Series,
    depth: usize,
    noise: Noise,
    collocation: Collocation,
}

impl Map {
    /// Estimates the noise, and how many steps back the data remember. It allows for the `given` terms too.
    pub fn new<'t>(
        symbols: &Symbols,
        runs: &[GridRun],
        given: impl Iterator<Item = &'t Term>,
    ) -> Result<Self, KindError> {
        let series = Series::new(symbols, runs, 1.5)?;
        check_steps(runs)?;
        let (fields, steps) = (symbols.fields, series.steps(0, FEWEST_ROWS)?.len());
        let (least, span) =
            (longest_delay(given), series.tracks.iter().map(|track| track.len()).max().unwrap_or(0));
        if least >= span as f64 || series.steps(least as usize, FEWEST_ROWS).is_err() {
            return Err(KindError::DelayTooLong { delay: least, span: span as f64 });
        }
        // Looking back costs the first steps of each track, and may cost a quarter of all.
        let affordable =
            |&depth: &usize| series.steps(depth, (steps - steps / 4).max(2 * FEWEST_ROWS)).is_ok();
        let deepest = (1..=DEEPEST).take_while(affordable).count();
        let probe = record(&series, deepest, PROBED_ROWS);
        let (mut depth, mut best) = (0, f64::INFINITY);
        for back in 0..=deepest {
            let Some((residuals, _, deviance)) = flexible(&series, &probe, fields, back) else { continue };
            let criterion = deviance + residuals.parameters as f64 * (probe.rows.len() as f64).ln();
            if criterion < best {
                (depth, best) = (back, criterion);
            }
        }
        let record = record(&series, depth.max(least as usize), MOST_ROWS);
        let (residuals, start, _) = flexible(&series, &record, fields, depth).ok_or(KindError::OutOfRange)?;
        let noise = residuals.pruned(start).ok_or(KindError::OutOfRange)?;
        tracing::debug!(depth, noise = ?noise.0, parameters = residuals.parameters, "map");
        let rows = record.rows.len() as f64;
        let counts = vec![(rows, (rows - (residuals.parameters / fields) as f64).max(1.0)); fields];
        let mut collocation = Collocation { record, driving: vec![Vec::new(); fields], counts };
        noise.apply(&series, &mut collocation);
        Ok(Self { series, depth, noise, collocation })
    }

    /// The left-hand side of a field's map.
    pub fn lhs(field: usize) -> Term {
        term(earlier(field, -1.0))
    }

    /// Runs a search under this scorer. If its law leaves less than the estimated noise, that noise is estimated
    /// again from the law, and the search is repeated. The equations come back as `u(t + 1) = ...`.
    pub fn search<E>(
        mut self,
        mut search: impl FnMut(&Self) -> Result<Inference, E>,
    ) -> Result<Inference, E> {
        let mut inference = search(&self)?;
        let estimates = inference.model.iter().flat_map(|model| &model.equations);
        if !inference.interrupted && estimates.clone().any(|estimate| estimate.misfit < OVERESTIMATED) {
            let equations: Vec<Equation> = estimates.map(|estimate| estimate.equation.clone()).collect();
            let residuals = Residuals::of(&self.series, &self.collocation.record, &equations);
            if let Some(noise) = residuals.pruned(residuals.even_split()) {
                noise.apply(&self.series, &mut self.collocation);
                self.noise = noise;
                inference = search(&self)?;
            }
        }
        let Inference { model, front, rivals, .. } = &mut inference;
        for estimate in model.iter_mut().chain(front).chain(rivals).flat_map(|finding| &mut finding.equations)
        {
            estimate.equation.lhs = Self::lhs(estimate.equation.field);
        }
        let report = |variable: usize| {
            let is_field = variable < self.collocation.driving.len();
            self.series.report(variable, if is_field { self.noise.law(variable, false) } else { (0.0, 0.0) })
        };
        let noise: Vec<NoiseReport> = (0..self.series.values.len()).map(report).collect();
        Ok(Inference { noise, points: Some(self.collocation.record.rows.len()), ..inference })
    }
}

fn check_steps(runs: &[GridRun]) -> Result<(), KindError> {
    let mut steps = runs.iter().zip(1..).flat_map(|(own, run)| {
        own.grid.coordinates(0).windows(2).map(move |pair| (run, pair[0], pair[1] - pair[0]))
    });
    let usual = steps.next().map_or(0.0, |(_, _, step)| step);
    match steps.find(|(_, _, step)| (step - usual).abs() > EVEN * usual) {
        Some((run, time, step)) => Err(KindError::UnevenSteps { run, time, step, usual }),
        None => Ok(()),
    }
}

/// The first steps that have so many samples before them, as yet without noise.
fn record(series: &Series, depth: usize, most: usize) -> Record {
    let variable = |values: &Vec<f64>| Variable {
        samples: values.clone(),
        base: values.clone(),
        variances: vec![0.0; values.len()],
        base_variances: vec![0.0; values.len()],
        held: false,
    };
    let rows = series
        .tracks
        .iter()
        .flat_map(|track| (track.start + depth..track.end - 1).map(|i| (i, track.clone())));
    Record::new(
        Clock::Steps,
        series.times.clone(),
        series.values.iter().map(variable).collect(),
        rows.take(most).collect(),
    )
}

/// The residuals of flexible polynomials, fitted again in the metric of their noise; that noise, and its deviance.
fn flexible(
    series: &Series,
    record: &Record,
    fields: usize,
    depth: usize,
) -> Option<(Residuals, Noise, f64)> {
    let plain = Residuals::flexible(series, record, fields, depth, None)?;
    let (noise, _) = plain.likeliest(plain.even_split())?;
    let weighted = Residuals::flexible(series, record, fields, depth, Some((&plain, &noise)))?;
    let (noise, deviance) = weighted.likeliest(noise)?;
    Some((weighted, noise, deviance))
}

impl Scorer for Map {
    fn name(&self) -> &str {
        "map"
    }

    fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        let mut candidates = self.collocation.score(models, bar);
        // On exact data, a χ² below that of the least noise measures only rounding.
        for candidate in candidates.iter_mut().flatten() {
            if candidate.equations().iter().all(|own| self.noise.is_absent(&self.series, own.field)) {
                candidate.chi2 = candidate.chi2.max(candidate.dof);
            }
        }
        Ok(candidates)
    }

    fn baseline(&self, fields: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        Ok(Some(self.collocation.baseline(fields)?))
    }

    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        Ok(self.collocation.linearise(model))
    }

    fn separable(&self) -> bool {
        true
    }

    fn rough_samples(&self) -> Option<Samples> {
        Some(self.series.excerpt())
    }
}

impl TokenFamily for Map {
    fn name(&self) -> &str {
        "earlier steps"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let step =
            |back: usize| (0..symbols.variables.len()).map(move |v| term(earlier(v, back as f64)).into());
        (1..=self.depth).flat_map(step).collect()
    }

    /// Products with earlier values, and growth by an exponential factor, which is the usual law of a population.
    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let present = scope.variables.iter().map(|&jet| Term::from(jet));
        let factors: Vec<Term> =
            present.chain(self.members(scope.symbols).into_iter().map(|own| own.term)).collect();
        let mut terms = products(&factors, degree_within(factors.len(), 3, MOST_PRODUCTS));
        terms.retain(|term| term.expr().any(&|part| part.as_delay().is_some()));
        let own = Term::from(Jet::of(scope.lead.variable));
        for factor in factors.iter().map(Term::expr).filter(|_| scope.reach > Reach::Narrow) {
            let (low, high) = scope.summary.range(Leaf::Jet(factor.jets()[0]));
            let growth = Expr::from(Leaf::Slot(0)).times(factor).call(Function::Exp);
            let with = |fall: f64| own.times(&Token::new(growth.clone(), &[-fall / (high - low)]).into());
            terms.extend([1.2, 2.5, 4.0, 7.0, 12.0].map(with));
        }
        terms
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }
}
