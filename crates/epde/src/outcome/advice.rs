//! The verdict in plain words, and what to try next.

use epde_data::Role;

use super::{Model, Outcome, Stop, Verdict, significant};
use crate::config::Kind;

/// A lone field whose law has more terms than this may be part of a larger system.
const SHORT: usize = 4;

impl Outcome {
    /// What the verdict means for this run, in a sentence.
    pub fn explanation(&self) -> &'static str {
        let own_answer = self.sindy.as_ref().is_some_and(|sindy| !sindy.swept);
        let too_few = self.model.iter().flat_map(|model| &model.fit).any(|fit| fit.too_few_to_judge);
        let stopped = self.search.stop != Stop::Completed;
        match self.verdict {
            Verdict::Found if own_answer => "The model's terms explain the data down to their noise.",
            // Only a whole search can vouch for the absence of rivals.
            Verdict::Found if self.is_proposed() || stopped => {
                "The model explains the data down to their noise."
            }
            Verdict::Found => "The model explains the data down to their noise, and no rival as simple does.",
            Verdict::Ambiguous if self.rivals.is_empty() => {
                "The model explains the data down to their noise, but they are too coarse to tell a law from an \
                 approximation of it."
            }
            Verdict::Ambiguous if self.sindy.is_some() => "Other terms explain the data as well, or better.",
            Verdict::Ambiguous => "Rivals explain the data as well. This model is the most probable of them.",
            Verdict::Approximate if too_few => {
                "The model follows the data, which are too few to show whether it reaches their noise. \
                 If you know the noise, state it with --sigma."
            }
            Verdict::Approximate if self.models_noise() => {
                "The model explains most of the dynamics, and leaves structure above the noise."
            }
            Verdict::Approximate => {
                "The model explains most of the dynamics. This search has no model of the noise, so it cannot say more."
            }
            Verdict::None if own_answer => "The optimizer's terms do not explain the data.",
            Verdict::None if stopped => "The search stopped before any model explained the data.",
            Verdict::None if self.sindy.is_some() => "No model of the library explains the data.",
            Verdict::None if self.is_proposed() => "No proposed model explains the data.",
            Verdict::None => "Nothing in the search space explains the data.",
        }
    }

    /// What the size and the misfit of a model mean, in two sentences.
    pub fn legend(&self) -> String {
        let misfit = match self.models_noise() {
            true => "A misfit near 1 is as small as the noise allows".to_owned(),
            false => format!("The misfit is the {}, and 0 is a perfect fit", self.search.fitness),
        };
        format!("Size counts a model's factors and derivatives. {misfit}.")
    }

    /// What could lead to a firmer verdict, most promising first.
    pub fn advice(&self) -> Vec<String> {
        let stop = match self.search.stop {
            Stop::Completed => None,
            Stop::TimeLimit => Some("The time limit ended the search early: raise --time-limit."),
            Stop::Interrupted => Some("The search was interrupted: let it finish."),
        };
        let kind = self.search.resembles.map(|kind| match kind {
            Kind::Map => {
                "Each sample seems to follow from those before it, on no smooth curve: try --kind map."
            }
            _ => "The increments look like independent random kicks: try --kind stochastic.",
        });
        let hidden = self.may_hide_a_state().then_some(
            "A lone field with no short law may be part of a system: try --hidden h, which searches for one more state.",
        );
        let lines = [stop, kind, hidden].into_iter().flatten().chain(self.for_the_verdict());
        // A mistyped name is a parameter too, and may be why a model failed.
        let refuted = self.front.iter().filter(|_| self.model.is_none()).flat_map(Model::cautions).take(1);
        refuted.chain(self.next_experiment()).chain(lines.map(str::to_owned)).collect()
    }

    fn for_the_verdict(&self) -> Vec<&'static str> {
        const TOKENS: &str = "Raise --max-order, or add the functions you expect under [tokens] \
                              in an experiment file (`epde init` writes one).";
        const LIBRARY: &str = "Change the library with --degree, --fourier, --order or --max-order, or run \
                               `epde discover`, which needs none.";
        let mut lines = match self.verdict {
            Verdict::Found | Verdict::Ambiguous if self.keeps_idle_terms() => {
                vec![
                    "The data cannot tell some coefficients from zero: ask for more sparsity, or pass --sweep true.",
                ]
            }
            Verdict::Found => Vec::new(),
            _ if !self.models_noise() && self.sindy.is_some() => {
                return vec!["A refit gives standard errors and a full verdict: leave out --refit false."];
            }
            _ if !self.models_noise() => {
                return vec![
                    "Without --preset and --fitness, the search copes with noise and gives standard errors.",
                ];
            }
            Verdict::Ambiguous if self.rivals.is_empty() => {
                vec!["Measure over a wider range, or with less noise."]
            }
            Verdict::Ambiguous if self.is_proposed() => Vec::new(),
            Verdict::Ambiguous => vec!["If theory rules some rivals out, compare the rest with `epde fit`."],
            _ if self.sindy.as_ref().is_some_and(|sindy| !sindy.swept) => {
                vec!["Let the data choose the sparsity, with --sweep true.", LIBRARY]
            }
            _ if self.sindy.is_some() => vec![LIBRARY],
            _ if self.is_proposed() => vec!["Run `epde discover` to see which terms the data ask for."],
            _ if !self.settings.search.hidden.is_empty() => {
                vec!["For a law that is no polynomial, use `epde fit`."]
            }
            Verdict::Approximate => {
                vec!["This is usual for measured data. Prefer a listed model that theory supports.", TOKENS]
            }
            Verdict::None => vec!["Check the axes, the fields and the noise with `epde inspect`.", TOKENS],
        };
        let has_inputs = self.data.variables.iter().any(|variable| variable.role == Role::Input);
        if matches!(self.verdict, Verdict::Approximate | Verdict::None) && !has_inputs {
            lines.push("If something drives the system, measure it and name it with --inputs.");
        }
        lines
    }

    /// The run that would tell the rivals apart.
    fn next_experiment(&self) -> Option<String> {
        let start = Vec::from_iter(
            self.next_start.iter().map(|(name, value)| format!("{name} = {}", significant(*value, 3))),
        );
        (self.verdict == Verdict::Ambiguous && !self.rivals.is_empty()).then(|| match start.is_empty() {
            true => {
                "Record a run from a first state unlike those so far, and a larger one if you can.".to_owned()
            }
            false => {
                format!("Record a run that starts from {}, where the rivals differ most.", start.join(", "))
            }
        })
    }

    fn is_proposed(&self) -> bool {
        !self.settings.fit.candidates.is_empty()
    }

    fn may_hide_a_state(&self) -> bool {
        let (symbols, search) = (self.data.symbols(), &self.settings.search);
        let is_short =
            self.model.iter().flat_map(|model| &model.equations).any(|own| own.terms.len() <= SHORT);
        let has_law = is_short && matches!(self.verdict, Verdict::Found | Verdict::Ambiguous);
        let is_default =
            self.models_noise() && !self.is_proposed() && self.sindy.is_none() && search.kind.is_none();
        let is_lone = symbols.axes.len() == 1 && symbols.fields == 1 && search.hidden.is_empty();
        is_lone && is_default && !has_law && self.search.resembles.is_none()
    }

    /// Whether an optimizer's own answer has a term whose refitted 95% interval holds zero.
    fn keeps_idle_terms(&self) -> bool {
        let equations = self.sindy.iter().flat_map(|sindy| &sindy.refit).flat_map(|refit| &refit.equations);
        let mut intervals =
            equations.flat_map(|equation| &equation.terms).flat_map(|term| term.coefficient.interval_95);
        intervals.any(|[low, high]| low <= 0.0 && 0.0 <= high)
    }
}
