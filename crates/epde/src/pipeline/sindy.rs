//! Sparse regression on a fixed library: a sweep of the sparsity, or the optimizer's own answer.

mod library;
mod optimizer;
mod own;
mod pointwise;
mod rows;
mod selection;

use std::sync::Mutex;

use epde_core::{Equation, Symbols};
use epde_data::GridRun;
use epde_infer::{Inference, Monitor, Options, Verdict, WeakRegression};

use self::library::Library;
use self::optimizer::Choice;
pub(crate) use self::optimizer::Outside;
use self::rows::Rows;
use super::settings::MaxOrder;
use crate::config::Sindy;
use crate::outcome::{LibrarySummary, Model, SindySummary};
use crate::{Discovery, Error};

/// A higher order replaces a lower one of the same verdict if its misfit is below this share.
const CLEARLY_BETTER: f64 = 0.5;

/// The checked settings of a regression.
pub(super) struct Regressor<'a> {
    settings: &'a Sindy,
    library: Library,
    choice: Choice<'a>,
}

/// What every regression of a run works on.
pub(super) struct Context<'a> {
    pub symbols: &'a Symbols,
    pub runs: &'a [GridRun],
    pub options: &'a Options<'a>,
    pub monitor: &'a dyn Monitor,
}

impl<'a> Regressor<'a> {
    pub fn new(discovery: &'a Discovery, symbols: &Symbols, max_order: MaxOrder) -> Result<Self, Error> {
        let settings = &discovery.experiment.sindy;
        let choice = Choice::new(settings, discovery.optimizer.as_ref(), discovery.experiment.search.seed)?;
        Ok(Self { settings, library: Library::new(discovery, symbols, max_order)?, choice })
    }

    /// Whether the answer is judged under a model of the noise.
    pub fn refits(&self) -> bool {
        self.settings.refit != Some(false)
    }

    pub fn run(&self, context: &Context) -> Result<(Inference, SindySummary), Error> {
        let swept = self.settings.sweeps();
        let weak = swept || context.options.differentiator.is_none();
        if weak && !self.refits() {
            return Err(Error::setting(
                "sindy.refit",
                false,
                "left out, or given with a preprocessor and no sweep",
            ));
        }
        let (inference, libraries, refit) = if swept { self.sweep(context)? } else { self.own(context)? };
        Ok((
            inference,
            SindySummary { optimizer: self.choice.name().to_owned(), swept, weak, libraries, refit },
        ))
    }

    fn sweep(&self, context: &Context) -> Result<(Inference, Vec<LibrarySummary>, Option<Model>), Error> {
        let attempt = |order: u8| -> Result<_, Error> {
            let libraries = self.library.equations(context.symbols, order)?;
            let (inference, rows) = self.in_weak_form(context, &libraries)?;
            Ok((inference, libraries, rows))
        };
        let mut best = attempt(*self.library.orders.start())?;
        for order in self.library.orders.clone().skip(1) {
            if best.0.verdict <= Verdict::Ambiguous || best.0.interrupted {
                break;
            }
            // More terms than rows fit anything, and take the optimizer long.
            let rows = best.2.iter().flatten().map(|rows| rows.samples).min().unwrap_or(0);
            let terms = self.library.equations(context.symbols, order).map_or(0, |all| all[0].rhs.len());
            if terms > rows {
                tracing::warn!(
                    "order {order} was not tried: it has {terms} terms for {rows} rows; lower --degree"
                );
                break;
            }
            let next = match attempt(order) {
                Err(error @ (Error::LibraryTooLarge(_) | Error::Inference(_))) => {
                    tracing::warn!("order {order} was not tried: {error}");
                    break;
                }
                other => other?,
            };
            let (candidates, interrupted) = (best.0.candidates + next.0.candidates, next.0.interrupted);
            if (next.0.verdict, misfit(&next.0)) < (best.0.verdict, CLEARLY_BETTER * misfit(&best.0)) {
                best = next;
            }
            (best.0.candidates, best.0.interrupted) = (candidates, interrupted);
        }
        let (inference, libraries, rows) = best;
        let mut summaries = Vec::new();
        for (library, rows) in libraries.iter().zip(&rows) {
            let size =
                inference.model.as_ref().map(|model| model.equations[library.field].equation.rhs.len());
            let bagged = rows.as_ref().zip(size).map(|(rows, size)| self.choice.inclusion_at(rows, size));
            let inclusion = bagged.transpose()?.flatten();
            summaries.push(LibrarySummary { inclusion, ..summary(context.symbols, library) });
        }
        Ok((inference, summaries, None))
    }

    /// Selects among the supports of a sweep on the weak form. Also gives each field's rows as last whitened.
    fn in_weak_form(
        &self,
        context: &Context,
        libraries: &[Equation],
    ) -> Result<(Inference, Vec<Option<Rows>>), Error> {
        const UNPOISONED: &str = "nothing panics while it holds the lock";
        let latest = Mutex::new(libraries.iter().map(|_| Ok(None)).collect::<Vec<_>>());
        let optimizer = |weak: &WeakRegression| {
            let rows = Rows::from(weak);
            let proposed = self.choice.sweep(&rows);
            let mut supports = proposed.as_ref().cloned().unwrap_or_default();
            supports.retain(|support| context.options.max_terms.is_none_or(|most| support.len() <= most));
            latest.lock().expect(UNPOISONED)[weak.field] = proposed.map(|_| Some(rows));
            supports
        };
        let Context { symbols, runs, options, monitor } = *context;
        let inference = epde_infer::regress(symbols, runs, libraries, &optimizer, options, monitor)?;
        Ok((inference, latest.into_inner().expect(UNPOISONED).into_iter().collect::<Result<_, _>>()?))
    }
}

fn misfit(inference: &Inference) -> f64 {
    let sum = |model: &epde_infer::Model| model.equations.iter().map(|estimate| estimate.misfit).sum();
    inference.model.as_ref().map_or(f64::INFINITY, sum)
}

fn summary(symbols: &Symbols, library: &Equation) -> LibrarySummary {
    LibrarySummary {
        lhs: symbols.term_text(&library.lhs),
        terms: library.rhs.iter().map(|(_, term)| symbols.term_text(term)).collect(),
        inclusion: None,
        sigma2: None,
        evidence: Vec::new(),
    }
}
