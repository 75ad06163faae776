//! SINDy: sparse regression on a fixed library.

mod answer;
mod library;
mod pointwise;
mod rows;
mod settings;
mod subsets;
mod sweep;

use epde_core::{Pool, Symbols};
use epde_data::GridRun;

use self::answer::Answer;
pub use self::library::Library;
use self::pointwise::Pointwise;
use self::rows::Rows;
pub use self::settings::{LibraryReport, Regressed, Regression};
use self::subsets::OfSize;
pub use self::sweep::{Choice, Sweep};
use super::beam::Beam;
use super::given::judge;
use crate::conclusion::shapes;
use crate::engine::infer;
use crate::error::InferError;
use crate::method::{Method, Options, Scoring};
use crate::outcome::{Inference, Verdict};
use crate::proposer::Monitor;

/// A higher order replaces a lower one of the same verdict if its misfit is below this share.
const CLEARLY_BETTER: f64 = 0.5;
/// Longer supports are no laws, and each of their pairs of terms costs a covariance.
const LONGEST: usize = 16;

/// One regression on some data.
struct Job<'a> {
    settings: &'a Regression<'a>,
    symbols: &'a Symbols,
    runs: &'a [GridRun],
    scoring: Scoring<'a>,
    options: Options<'a>,
    monitor: &'a dyn Monitor,
}

impl Regression<'_> {
    /// Runs it. The members of the options' families join the library.
    ///
    /// # Errors
    /// If the library is too large, the data are too short, or the optimizer fails.
    pub fn run(
        &self,
        symbols: &Symbols,
        runs: &[GridRun],
        scoring: Scoring,
        options: &Options,
        monitor: &dyn Monitor,
    ) -> Result<Regressed, InferError> {
        let mut library = self.library.clone();
        library.extras.extend(
            Pool::new(symbols, &options.families, &[], &[])?
                .members()
                .iter()
                .map(|(member, _)| member.clone()),
        );
        let options = Options {
            families: vec![&library],
            max_terms: options.max_terms.or(Some(LONGEST)),
            ..options.clone()
        };
        let job = Job { settings: self, symbols, runs, scoring, options, monitor };
        let mut found = if self.sweeps { job.sweep(&library) } else { job.own(&library) }?;
        job.challenge(&mut found.inference)?;
        Ok(found)
    }
}

impl Job<'_> {
    /// An optimizer's path holds few of a library's supports, so it cannot vouch for the absence of rivals. The beam
    /// search on the same library can.
    fn challenge(&self, inference: &mut Inference) -> Result<(), InferError> {
        let Some(own) = inference.model.as_ref().filter(|_| inference.verdict == Verdict::Found) else {
            return Ok(());
        };
        let leads = own.equations.iter().filter_map(|estimate| estimate.equation.lhs.as_jet());
        let order = leads.map(|lead| lead.orders[0]).max();
        let method = Method {
            forms: None,
            proposer: &Beam,
            scoring: self.scoring,
            listed: false,
            order,
            revises: false,
        };
        let searched = infer(self.symbols, self.runs, method, &self.options, self.monitor)?;
        let own = shapes(own);
        let others = searched.model.into_iter().chain(searched.rivals);
        inference.rivals = others.filter(|other| shapes(other) != own).collect();
        if !inference.rivals.is_empty() {
            inference.verdict = Verdict::Ambiguous;
        }
        Ok(())
    }

    /// Selects among the supports of a sweep at one order. It also gives each field's rows as last whitened.
    fn select(&self, library: &Library, order: u8) -> Result<(Inference, Vec<Rows>), InferError> {
        library.check(self.symbols, order)?;
        let sweep = Sweep::new(&self.settings.choice);
        let method = Method {
            forms: None,
            proposer: &sweep,
            scoring: self.scoring,
            listed: false,
            order: Some(order),
            revises: false,
        };
        Ok((infer(self.symbols, self.runs, method, &self.options, self.monitor)?, sweep.into_rows()))
    }

    fn sweep(&self, library: &Library) -> Result<Regressed, InferError> {
        let (mut inference, mut rows) = self.select(library, *self.settings.orders.start())?;
        for order in self.settings.orders.clone().skip(1) {
            // More terms than rows fit anything, and take the optimizer long.
            let (terms, fewest) =
                (library.size(self.symbols, order), rows.iter().map(|rows| rows.samples).min().unwrap_or(0));
            if inference.verdict <= Verdict::Ambiguous || inference.interrupted {
                break;
            } else if terms > fewest {
                tracing::warn!(
                    "order {order} was not tried: it has {terms} terms for {fewest} rows; lower --degree"
                );
                break;
            }
            let tried = self
                .select(library, order)
                .inspect_err(|error| tracing::warn!("order {order} was not tried: {error}"));
            let Ok(next) = tried else { break };
            let (candidates, interrupted) = (inference.candidates + next.0.candidates, next.0.interrupted);
            if (next.0.verdict, misfit(&next.0)) < (inference.verdict, CLEARLY_BETTER * misfit(&inference)) {
                (inference, rows) = next;
            }
            (inference.candidates, inference.interrupted) = (candidates, interrupted);
        }
        let report = |rows: Rows| {
            let size =
                inference.model.as_ref().map(|model| model.equations[rows.library.field].equation.rhs.len());
            let bag = |size| {
                self.settings.choice.using(1.0, true, |inner| {
                    rows.bag(&OfSize { inner, size }, self.settings.bagging.as_ref())
                })
            };
            let inclusion =
                size.map(bag).transpose()?.flatten().map(|ensemble| ensemble.inclusion.row(0).to_vec());
            Ok(LibraryReport { library: rows.library, inclusion, sigma2: None, evidence: Vec::new() })
        };
        let libraries = rows.into_iter().map(report).collect::<Result<_, InferError>>()?;
        Ok(Regressed { inference, libraries, refit: None })
    }

    /// The optimizer's own answer, and the verdict on its terms.
    fn own(&self, library: &Library) -> Result<Regressed, InferError> {
        let (Self { settings, symbols, runs, options, .. }, order) = (self, *self.settings.orders.start());
        library.check(symbols, order)?;
        let mut pool = Pool::new(symbols, &options.families, &options.knowledge, &options.measured)?;
        (pool.lowest_lead, pool.orders) = (order, pool.orders.with(0, order.max(pool.orders[0])));
        self.monitor.stage("regressing");
        let all: Vec<Rows> = match options.differentiator {
            Some(method) => {
                Pointwise::new(runs, &pool, method, settings.bagging.is_some())?.rows(settings)?
            }
            // Only a good equation says how the noise reaches the rows, so a sweep whitens them first.
            None => self
                .select(library, order)?
                .1
                .into_iter()
                .map(|rows| answer::restated(rows, runs, settings.sigma))
                .collect::<Result<_, _>>()?,
        };
        if all.len() < symbols.fields {
            return Err(InferError::NoRows);
        }
        let answers =
            all.into_iter().map(|rows| Answer::new(rows, settings, &pool)).collect::<Result<Vec<_>, _>>()?;
        let (inference, refit) = if settings.refits {
            let model = pool.model(answers.iter().map(|answer| answer.equation.clone()).collect());
            let options = Options { families: Vec::new(), ..options.clone() };
            answer::beside(&answers, judge(symbols, runs, &[model], self.scoring, &options, self.monitor)?)
        } else {
            (answer::as_it_stands(&answers), None)
        };
        Ok(Regressed {
            inference,
            libraries: answers.into_iter().map(|answer| answer.report).collect(),
            refit,
        })
    }
}

fn misfit(inference: &Inference) -> f64 {
    inference
        .model
        .as_ref()
        .map_or(f64::INFINITY, |model| model.equations.iter().map(|estimate| estimate.misfit).sum())
}
