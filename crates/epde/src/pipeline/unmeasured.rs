//! The presets for what nobody measured: `discover --hidden`, and `fit` with unknown functions.

use epde_core::Symbols;
use epde_diff::Spline;
use epde_infer::{Options, infer_hidden, judge_functions};

use super::answer::{Decided, Subject};
use super::proposal::{self, Proposal};
use crate::config::{Fit, FitnessName, Known};
use crate::functions::Functions;
use crate::grids::on_grids;
use crate::outcome::SOLUTION;
use crate::{Discovery, Error, Experiment, Preset};

/// Searches for a system with the hidden field, which is the last of the subject's.
pub(super) fn hidden_state(subject: &Subject, options: &Options) -> Result<Decided, Error> {
    let Experiment { search, known, .. } = &subject.discovery.experiment;
    if search.hidden.len() > 1 {
        return Err(Error::setting(
            "search.hidden",
            search.hidden.join(","),
            "one name; `epde fit` takes more",
        ));
    }
    let Known { lhs, pinned, measured, .. } = known;
    let others = [
        ("search.kind", search.kind.is_some()),
        ("known.lhs", !lhs.is_empty()),
        ("known.pinned", !pinned.is_empty()),
        ("known.measured", !measured.is_empty()),
        ("tokens", subject.discovery.experiment.tokens != Default::default()),
    ];
    refuse(subject.discovery, &others, "with a hidden field")?;
    let runs = on_grids(subject.dataset, &Spline)?;
    Ok(subject.decided(&infer_hidden(subject.symbols, &runs, options, subject.control)?, SOLUTION, "beam"))
}

/// The unknown functions of all proposed models, and those models with a bare name for each.
pub(super) fn functions(symbols: &Symbols, fit: &Fit) -> Result<(Functions, Fit), Error> {
    let (mut all, mut bare) = (Functions::of(symbols, "", Vec::new())?, fit.clone());
    for text in &mut bare.candidates {
        all = Functions::of(symbols, text, all.declared)?;
        if let Some(formula) = all.formulas.first() {
            let expected =
                "free of formulas for functions; write the formula in the equation, or as an abbreviation";
            return Err(Error::setting("fit.candidates", format!("`{}`", formula.trim()), expected));
        }
        text.clone_from(&all.equations);
    }
    Ok((all, bare))
}

/// Fits proposed models that hold unknown functions.
pub(super) fn with_functions(
    subject: &Subject,
    functions: &Functions,
    bare: &Fit,
    options: &Options,
) -> Result<Decided, Error> {
    let Experiment { fit, known, search, .. } = &subject.discovery.experiment;
    let others = [
        ("search.kind", search.kind.is_some()),
        ("known", *known != Known::default()),
        ("fit.hidden", !fit.hidden.is_empty()),
        ("fit.initial", !fit.initial.is_empty()),
        ("fit.per_run", !fit.per_run.is_empty()),
        ("fit.bounds", !fit.bounds.is_empty()),
    ];
    refuse(subject.discovery, &others, "with an unknown function")?;
    let as_typed = |(own, typed): (Proposal, &String)| Proposal { typed: typed.clone(), ..own };
    let proposals = proposal::parse(&functions.symbols(subject.symbols), bare)?;
    let proposals = Vec::from_iter(proposals.into_iter().zip(&fit.candidates).map(as_typed));
    let models = Vec::from_iter(proposals.iter().map(|own| own.model.clone()));
    let runs = on_grids(subject.dataset, &Spline)?;
    let inference =
        judge_functions(subject.symbols, &runs, &functions.declared, &models, options, subject.control)?;
    Ok(Subject { proposals: &proposals, ..*subject }.decided(
        &inference,
        FitnessName::Whitened.name(),
        "given",
    ))
}

/// Both have one method, so they refuse the settings that would choose another, and some more.
fn refuse(discovery: &Discovery, others: &[(&str, bool)], case: &str) -> Result<(), Error> {
    let Experiment { search, preprocessor, .. } = &discovery.experiment;
    let own_parts = discovery.fitness.is_some() || discovery.scorer.is_some() || discovery.proposer.is_some();
    let methods = [
        ("search.preset", search.preset == Preset::Paper),
        ("search.fitness", search.fitness.is_some_and(|own| own != FitnessName::Whitened) || own_parts),
        ("preprocessor", preprocessor.is_some() || discovery.differentiator.is_some()),
        ("sindy", discovery.regress),
    ];
    match methods.iter().chain(others).find(|(_, is_set)| *is_set) {
        Some((key, _)) => Err(Error::setting(key, "set", format!("left out {case}"))),
        None => Ok(()),
    }
}
