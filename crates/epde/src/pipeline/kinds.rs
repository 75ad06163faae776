//! Runs a search under the scorer of maps, of stochastic laws or of proposed delays.

use epde_core::{Equation, Model, Scorer, Symbols, TokenFamily};
use epde_data::GridRun;
use epde_infer::{Inference, Knowledge, Options, Scoring, Verdict};
use epde_kinds::{Kind, Map, Stochastic, delay};

use super::proposal;
use crate::config::{self, FitnessName, Preset};
use crate::outcome::SindySummary;
use crate::{Discovery, Error, Experiment, hidden};

/// A search's answer, the name of its proposer, and what a regression adds.
pub(super) type Answer = (Inference, String, Option<SindySummary>);

/// The kind that the settings name or the proposed equations show, if the other settings suit it.
pub(super) fn kind(discovery: &Discovery) -> Result<Option<Kind>, Error> {
    let Experiment { search, fit, preprocessor, tokens, sindy, known, .. } = &discovery.experiment;
    let (dataset, _) = discovery.experiment.observations.declared(discovery.dataset)?;
    let symbols = hidden::symbols(&dataset, &fit.hidden, "fit.hidden")?;
    let proposed = if discovery.regress { Vec::new() } else { proposal::parse(&symbols, fit)? };
    let equations: Vec<Equation> = proposed.iter().flat_map(|own| own.model.equations()).cloned().collect();
    let kind = match (search.kind, Kind::of(&equations)) {
        (Some(config::Kind::Map), _) => Kind::Map,
        (Some(config::Kind::Stochastic), _) => Kind::Stochastic,
        (Some(named), Some(Kind::Map | Kind::Stochastic)) => {
            return Err(Error::setting(
                "search.kind",
                named.name(),
                "left out, since a proposed equation is of another kind",
            ));
        }
        (_, Some(shown)) => shown,
        (_, None) => return Ok(None),
    };
    equations.iter().try_for_each(|equation| kind.check(&symbols, equation))?;
    let stepwise = kind != Kind::Delay;
    let unsuited = [
        ("search.preset", search.preset == Preset::Paper),
        (
            "search.fitness",
            search.fitness.is_some_and(|own| own != FitnessName::Whitened)
                || discovery.fitness.is_some()
                || discovery.scorer.is_some(),
        ),
        ("preprocessor", preprocessor.is_some() || discovery.differentiator.is_some()),
        ("observations", stepwise && discovery.experiment.observations != config::Observations::default()),
        ("fit.hidden", !fit.hidden.is_empty()),
        ("fit.initial", !fit.initial.is_empty()),
        ("fit.per_run", !fit.per_run.is_empty()),
        ("known.derivatives", !super::known::measured(&symbols, known)?.is_empty()),
        ("tokens.max_order", stepwise && tokens.max_order.values().any(|&order| order != 1)),
        ("sindy.order", stepwise && discovery.regress && sindy.order.is_some_and(|order| order != 1)),
    ];
    match unsuited.into_iter().find(|&(_, is_set)| is_set) {
        Some((key, _)) => {
            Err(Error::setting(key, "set", "left out for a map, a stochastic law or a proposed delay"))
        }
        None => Ok(Some(kind)),
    }
}

/// Calls `search` with the kind's scorer and terms, and with any models that stand in for those proposed.
pub(super) fn search(
    kind: Kind,
    (symbols, runs): (&Symbols, &[GridRun]),
    experiment: &Experiment,
    options: &Options,
    search: impl Fn(Scoring, &Options, Option<&[Model]>) -> Result<Answer, Error>,
) -> Result<Answer, Error> {
    let proposed = proposal::in_order(symbols, &experiment.fit)?;
    let under = |scorer: &dyn Scorer, family: &dyn TokenFamily, models: Option<&[Model]>| {
        let families = [&options.families[..], &[family]].concat();
        search(Scoring::Own(scorer), &Options { families, ..options.clone() }, models)
    };
    if kind != Kind::Delay && options.knowledge.iter().any(|known| known.lhs.is_some()) {
        return Err(Error::setting(
            "known.lhs",
            "set",
            "left out for a map or a stochastic law, whose left-hand side is fixed",
        ));
    }
    match kind {
        Kind::Delay => {
            let models: Vec<_> = proposed.iter().map(|own| (&own.model, &own.starts[..])).collect();
            let (scorer, models, noise) = delay::proposed(symbols, runs, &models, options)?;
            let (inference, proposer, sindy) = search(Scoring::Own(&scorer), options, Some(&models))?;
            Ok((Inference { noise, ..inference }, proposer, sindy))
        }
        Kind::Stochastic => {
            let scorer = Stochastic::new(symbols, runs)?;
            let models: Vec<Model> = proposed.iter().map(|own| scorer.started(&own.model)).collect();
            let (inference, proposer, sindy) = under(&scorer, &scorer, Some(&models))?;
            Ok((scorer.reported(inference), proposer, sindy))
        }
        Kind::Map => {
            let terms = proposed.iter().flat_map(|own| own.model.equations()).flat_map(Equation::terms);
            let named = terms.chain(options.knowledge.iter().flat_map(Knowledge::terms));
            let (mut proposer, mut sindy) = (String::new(), None);
            let inference = Map::new(symbols, runs, named)?.search(|map| {
                under(map, map, None).map(|(inference, name, summary)| {
                    (proposer, sindy) = (name, summary);
                    inference
                })
            })?;
            if let Some(SindySummary { libraries, refit, .. }) = &mut sindy {
                for (library, field) in libraries.iter_mut().zip(0..) {
                    library.lhs = symbols.term_text(&Map::lhs(field));
                }
                *refit = refit
                    .take()
                    .and(inference.model.as_ref())
                    .map(|own| crate::outcome::Model::new(symbols, &own.equations));
            }
            Ok((inference, proposer, sindy))
        }
    }
}

/// The kind that the data look like, if a search of no such kind has found nothing that fits them. A spline takes most
/// of a map for noise, and then some law fits what is left, so a map is named beside an ambiguous law too.
pub(super) fn resembled(
    symbols: &Symbols,
    runs: &[GridRun],
    kind: Option<Kind>,
    verdict: Verdict,
) -> Option<config::Kind> {
    let open = kind.is_none() && verdict != Verdict::Found;
    match open.then(|| epde_kinds::resemblance(symbols, runs))?? {
        Kind::Map => Some(config::Kind::Map),
        _ => (verdict >= Verdict::Approximate).then_some(config::Kind::Stochastic),
    }
}
