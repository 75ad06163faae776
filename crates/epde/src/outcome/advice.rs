//! The verdict in plain words, and what to try next.

use super::{Outcome, Stop, Verdict};
use crate::config::Kind;

impl Outcome {
    /// What the verdict means for this run, in a sentence.
    pub fn explanation(&self) -> &'static str {
        let proposed = !self.settings.fit.candidates.is_empty();
        let own_answer = self.sindy.as_ref().is_some_and(|sindy| !sindy.swept);
        match self.verdict {
            Verdict::Found if own_answer => "The model's terms explain the data down to their noise.",
            Verdict::None if own_answer => "The optimizer's terms do not explain the data.",
            Verdict::Found if self.sindy.is_some() => {
                "The model explains the data down to their noise, and no other of the sweep as simple does."
            }
            Verdict::None if self.sindy.is_some() && self.search.stop == Stop::Completed => {
                "No model of the sweep explains the data."
            }
            // Only a whole search can vouch for the absence of rivals.
            Verdict::Found if proposed || self.search.stop != Stop::Completed => {
                "The model explains the data down to their noise."
            }
            Verdict::Found => "The model explains the data down to their noise, and no rival as simple does.",
            Verdict::Ambiguous if self.rivals.is_empty() => {
                "The model explains the data down to their noise, but they are too coarse to tell a law from an approximation of it."
            }
            Verdict::Ambiguous if self.sindy.is_some() => {
                "Other terms of the library explain the data as well, or better."
            }
            Verdict::Ambiguous => "Rivals explain the data as well. This model is the most probable of them.",
            Verdict::Approximate
                if self.model.iter().flat_map(|model| &model.fit).any(|fit| fit.too_few_to_judge) =>
            {
                "The model follows the data, which are too few to show whether it reaches their noise. \
                 If you know the noise, state it with --sigma."
            }
            Verdict::Approximate if self.models_noise() => {
                "The model explains most of the dynamics, and leaves structure above the noise."
            }
            Verdict::Approximate => {
                "The model explains most of the dynamics. This search has no model of the noise, \
                 so it cannot say more."
            }
            Verdict::None if self.search.stop != Stop::Completed => {
                "The search stopped before any model explained the data."
            }
            Verdict::None if proposed => "No proposed model explains the data.",
            Verdict::None => "Nothing in the search space explains the data.",
        }
    }

    /// What could lead to a firmer verdict, most promising first.
    pub fn advice(&self) -> Vec<&'static str> {
        const INPUTS: &str = "If something drives the system, measure it and name it with --inputs.";
        const TOKENS: &str = "Raise --max-order, or add the functions you expect under [tokens] \
                              in an experiment file (`epde init` writes one).";
        const LIBRARY: &str = "Change the library with --degree, --fourier, --order or --max-order, or run \
                               `epde discover`, which needs none.";
        let mut advice = match self.search.stop {
            Stop::Completed => vec![],
            Stop::TimeLimit => vec!["The time limit ended the search early: raise --time-limit."],
            Stop::Interrupted => vec!["The search was interrupted: let it finish."],
        };
        advice.extend(self.search.resembles.map(|kind| match kind {
            Kind::Map => {
                "Each sample seems to follow from those before it, on no smooth curve: try --kind map."
            }
            _ => "The increments look like independent random kicks: try --kind stochastic.",
        }));
        let proposed = !self.settings.fit.candidates.is_empty();
        advice.extend_from_slice(match self.verdict {
            Verdict::Found | Verdict::Ambiguous if self.keeps_idle_terms() => {
                &["The data cannot tell some coefficients from zero: ask for more sparsity, or pass --sweep true."]
            }
            Verdict::Found => &[],
            _ if !self.models_noise() && self.sindy.is_some() => &["A refit gives standard errors and a full verdict: leave out --refit false."],
            _ if !self.models_noise() => {
                &["The default method (no --preset, no --fitness) copes with noise, and gives standard \
                 errors and a full verdict."]
            }
            Verdict::Ambiguous if self.rivals.is_empty() => &["Measure over a wider range of states, or with less noise."],
Verdict::Ambiguous if self.data.runs.len() > 1 => &["Measure where the rivals differ most: `epde simulate` solves each.", "If theory rules some rivals out, compare the rest with `epde fit`."],
Verdict::Ambiguous => &[
                "Add a run from another initial state, a larger amplitude if you can: it separates rivals.",
                "If theory rules some rivals out, compare the rest with `epde fit`.",
            ],
            _ if self.sindy.as_ref().is_some_and(|sindy| !sindy.swept) => {
                &["Let the data choose the sparsity, with --sweep true.", LIBRARY, INPUTS]
            }
            _ if self.sindy.is_some() => &[LIBRARY, INPUTS],
            _ if proposed => &["Run `epde discover` to see which terms the data ask for.", INPUTS],
            Verdict::Approximate => &[
                "This is usual for measured data. Look along the front for a term that theory supports.",
                INPUTS,
                TOKENS,
            ],
            Verdict::None => {
                &["Check the axes, the fields and the noise with `epde inspect`.", INPUTS, TOKENS]
            }
        });
        advice
    }

    /// Whether an optimizer's own answer has a term whose refitted 95% interval holds zero.
    fn keeps_idle_terms(&self) -> bool {
        let equations = self.sindy.iter().flat_map(|sindy| &sindy.refit).flat_map(|refit| &refit.equations);
        let mut intervals =
            equations.flat_map(|equation| &equation.terms).flat_map(|term| term.coefficient.interval_95);
        intervals.any(|[low, high]| low <= 0.0 && 0.0 <= high)
    }
}
