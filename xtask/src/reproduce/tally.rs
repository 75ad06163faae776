//! Statistics over the seeds.

use epde::outcome::significant;
use epde_core::{Equation, Term};

use super::case::{Case, Method};
use super::runs::Trial;
use crate::truth::{self, mean};

/// The paper's half-width of an interval, in standard deviations.
const SIGMAS: f64 = 1.98;

/// Which of a run's models count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    /// The member of the front that is nearest to the truth, which takes knowing the truth.
    Front,
    /// The one model that the run recommends.
    Recommended,
}

impl Pick {
    pub const BOTH: [Self; 2] = [Self::Front, Self::Recommended];

    fn systems<'a>(self, trial: &'a Trial) -> &'a [Vec<Equation>] {
        match self {
            Self::Front => &trial.front,
            Self::Recommended => std::slice::from_ref(&trial.recommended),
        }
    }
}

/// The runs of one method on one case at one noise level. There is at least one.
pub struct Seeds<'a> {
    case: &'a Case,
    pub trials: Vec<&'a Trial<'a>>,
}

impl<'a> Seeds<'a> {
    pub fn of(all: &'a [Trial<'a>], case: &'a Case, method: Method, noise: f64) -> Option<Self> {
        let wanted = (case.name(), method, noise);
        let trials: Vec<_> = all
            .iter()
            .filter(|Trial { job, .. }| (job.case.name(), job.method, job.noise) == wanted)
            .collect();
        (!trials.is_empty()).then_some(Self { case, trials })
    }

    fn percent(&self, count: usize) -> f64 {
        100.0 * count as f64 / self.trials.len() as f64
    }

    fn equations(&self, pick: Pick, field: usize) -> impl Iterator<Item = &Equation> {
        self.trials.iter().filter_map(move |trial| {
            let found = pick.systems(trial).iter().filter_map(|system| system.get(field));
            truth::nearest(&self.case.truth.equations[field], found)
        })
    }

    /// How often a field's equation holds a term, in per cent.
    pub fn frequency(&self, pick: Pick, field: usize, term: &Term) -> f64 {
        self.percent(self.equations(pick, field).filter(|found| truth::holds(found, term)).count())
    }

    /// The term's coefficient as mean ± 1.98σ.
    pub fn coefficient(&self, pick: Pick, field: usize, term: &Term) -> String {
        let truth = &self.case.truth.equations[field];
        let values = self.equations(pick, field).filter_map(|found| truth::coefficient(truth, found, term));
        interval(&values.collect::<Vec<_>>())
    }

    /// The coefficients' error in per cent, for each run that has exactly the true system.
    pub fn errors(&self, pick: Pick) -> Vec<f64> {
        let exact =
            |trial: &&Trial| pick.systems(trial).iter().find_map(|system| self.case.truth.error(system));
        self.trials.iter().filter_map(exact).collect()
    }

    /// How often a run has exactly the true system, in per cent.
    pub fn exact(&self, pick: Pick) -> f64 {
        self.percent(self.errors(pick).len())
    }
}

fn interval(values: &[f64]) -> String {
    let Some(centre) = mean(values.iter().copied()) else { return "-".into() };
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64;
    format!("{} ± {:.3}", significant(centre, 4), SIGMAS * variance.sqrt())
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_interval_is_the_mean_and_the_papers_multiple_of_the_deviation() {
        assert_eq!(super::interval(&[1.0, 5.0]), "3.000 ± 3.960");
        assert_eq!(super::interval(&[]), "-");
    }
}
