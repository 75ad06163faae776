//! What the optimizer needs to know of a problem.

use rand::SeedableRng;

/// A stream of random numbers that belongs to one position in one search.
pub type Stream = rand::rngs::StdRng;

/// The stream of one subproblem in one epoch. Epoch zero makes the first population.
pub(crate) fn stream(seed: u64, epoch: usize, subproblem: usize) -> Stream {
    let mut key = [0; 32];
    for (bytes, word) in key.chunks_mut(8).zip([seed, epoch as u64, subproblem as u64]) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    Stream::from_seed(key)
}

/// Objectives to minimise, and the operators that vary a solution.
pub trait Problem {
    /// A solution.
    type Genome: PartialEq;

    /// How many objectives there are: at least one.
    fn objectives(&self) -> usize;

    /// A random solution.
    fn random(&self, stream: &mut Stream) -> Self::Genome;

    /// Two offspring of two parents.
    fn crossover(&self, parents: [&Self::Genome; 2], stream: &mut Stream) -> [Self::Genome; 2];

    /// Changes a solution at random. It is called again while the result is not new.
    fn mutate(&self, genome: &mut Self::Genome, stream: &mut Stream);

    /// The objectives of each solution, which may be computed in parallel and noted in the genome. A
    /// solution with an objective that is not finite is infeasible, and is the first to be removed.
    fn evaluate(&mut self, genomes: &mut [Self::Genome]) -> Vec<Vec<f64>>;

    /// Whether a solution was tried before. By default, one is new unless the population holds it.
    fn was_tried(&self, _genome: &Self::Genome) -> bool {
        false
    }

    /// What the single-objective mode minimises: by default, the first objective.
    fn single_objective(&self, objectives: &[f64]) -> f64 {
        objectives[0]
    }
}

/// A solution with its objectives.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual<G> {
    /// The solution.
    pub genome: G,
    /// What [`Problem::evaluate`] gave for it.
    pub objectives: Vec<f64>,
}
