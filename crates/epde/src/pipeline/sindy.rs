//! From `[sindy]` to a sparse regression, and from that to its part of the result.

use epde_core::{Member, Symbols};
use epde_diff::Orders;
use epde_infer::proposers::{Library, LibraryReport, Regressed, Regression};
use sindy_lite::{Bagging, EvidenceStep};

use super::limits::{HIGHEST_ORDER, MaxOrder};
use super::optimizer::choice;
use crate::config::OptimizerName;
use crate::error::within;
use crate::outcome::{Elimination, LibrarySummary, Model, SindySummary};
use crate::{Discovery, Error};

const DEGREE: u8 = 3;
const HIGHEST_DEGREE: u8 = 8;
const HIGHEST_HARMONIC: u8 = 16;
/// The highest order of a left-hand side that a sweep tries unasked.
const TIME_ORDER: u8 = 2;
/// The highest derivative in one space dimension, and in several.
const LINE_ORDER: u8 = 4;
const PLANE_ORDER: u8 = 2;
const MOST_BAGS: usize = 10_000;

/// The checked settings of a regression, which takes a preprocessor's derivatives or the weak form's.
pub(super) fn regression<'a>(
    discovery: &'a Discovery,
    symbols: &Symbols,
    max_order: MaxOrder,
    preprocessed: bool,
) -> Result<Regression<'a>, Error> {
    let (settings, seed) = (&discovery.experiment.sindy, discovery.experiment.search.seed);
    let orders = match within("sindy.order", settings.order, 1..=max_order[0].unwrap_or(HIGHEST_ORDER))? {
        Some(order) => order..=order,
        None if max_order[0] == Some(0) => {
            return Err(Error::setting("tokens.max_order", 0, "1 or more in time"));
        }
        None => 1..=max_order[0].unwrap_or(TIME_ORDER),
    };
    if settings.refit == Some(false) && (settings.sweeps() || !preprocessed) {
        return Err(Error::setting(
            "sindy.refit",
            false,
            "left out, or given with a preprocessor and no sweep",
        ));
    }
    within("sindy.fourier", Some(settings.fourier), 0..=HIGHEST_HARMONIC)?;
    let usual = if symbols.axes.len() > 2 { PLANE_ORDER } else { LINE_ORDER };
    let library = Library {
        degree: within("sindy.degree", settings.degree, 0..=HIGHEST_DEGREE)?.unwrap_or(DEGREE),
        harmonics: settings.fourier,
        space: (1..symbols.axes.len())
            .fold(Orders::NONE, |all, a| all.with(a, max_order[a].unwrap_or(usual))),
        extras: settings.terms.iter().map(|text| fixed(symbols, text)).collect::<Result<_, _>>()?,
    };
    let bags = within("sindy.bags", settings.bags, 1..=MOST_BAGS)?;
    let weighs_evidence =
        discovery.optimizer.is_none() && settings.optimizer == OptimizerName::EvidenceGreedy;
    Ok(Regression {
        choice: choice(settings, discovery.optimizer.as_ref())?,
        library,
        orders,
        sweeps: settings.sweeps(),
        refits: settings.refit != Some(false),
        bagging: bags.map(|n_models| Bagging { n_models, seed, ..Bagging::default() }),
        needs_noise: weighs_evidence && settings.sigma2.is_none(),
        sigma: settings.sigma,
        seed,
    })
}

/// A term whose numbers stay as they were typed.
fn fixed(symbols: &Symbols, text: &str) -> Result<Member, Error> {
    let term = symbols.parse_term(text)?;
    Ok(Member { ranges: term.constants().into_iter().map(|value| value..=value).collect(), term })
}

pub(super) fn summary(
    discovery: &Discovery,
    symbols: &Symbols,
    found: &Regressed,
    preprocessed: bool,
) -> SindySummary {
    let (settings, swept) = (&discovery.experiment.sindy, discovery.experiment.sindy.sweeps());
    let library = |LibraryReport { library, inclusion, sigma2, evidence }: &LibraryReport| {
        let terms: Vec<String> = library.rhs.iter().map(|(_, term)| symbols.term_text(term)).collect();
        let step = |step: &EvidenceStep| Elimination {
            removed: step.removed.map(|term| terms[term].clone()),
            log_evidence: step.log_evidence,
        };
        LibrarySummary {
            lhs: symbols.term_text(&library.lhs),
            inclusion: inclusion.clone(),
            sigma2: sigma2.or(settings.sigma2.filter(|_| !swept)),
            evidence: evidence.iter().map(step).collect(),
            terms,
        }
    };
    SindySummary {
        optimizer: discovery
            .optimizer
            .as_ref()
            .map_or(settings.optimizer.name(), |outside| &outside.name)
            .to_owned(),
        swept,
        weak: swept || !preprocessed,
        libraries: found.libraries.iter().map(library).collect(),
        refit: found.refit.as_ref().map(|refit| Model::new(symbols, &refit.equations)),
    }
}
