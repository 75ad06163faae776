//! One step of MOEA/DD: mating, variation and the update.

use rand::{RngExt, seq::IndexedRandom};

use crate::{
    Individual, Problem, Settings, Stream, neighbourhoods, population::Population, problem::stream,
    simplex_weights,
};

/// How often a solution is mutated in search of a new one. A small space may hold none.
const MAX_MUTATIONS: usize = 20;

pub(crate) struct Solver<'a, P: Problem> {
    problem: &'a mut P,
    settings: &'a Settings,
    neighbourhoods: Vec<Vec<usize>>,
    /// In the order of `population`.
    members: Vec<Individual<P::Genome>>,
    population: Population,
    pub evaluations: usize,
}

impl<'a, P: Problem> Solver<'a, P> {
    pub fn new(problem: &'a mut P, settings: &'a Settings) -> Self {
        let objectives = if settings.single_objective { 1 } else { problem.objectives() };
        let weights = simplex_weights(objectives, settings.population);
        Self {
            problem,
            settings,
            neighbourhoods: neighbourhoods(&weights, settings.neighbours),
            members: Vec::new(),
            population: Population::new(&weights, settings.penalty),
            evaluations: 0,
        }
    }

    /// Adds a random solution in epoch zero, and later two offspring for the subproblem.
    pub fn step(&mut self, epoch: usize, subproblem: usize) {
        let stream = &mut stream(self.settings.seed, epoch, subproblem);
        let mut genomes = if epoch == 0 {
            vec![self.problem.random(stream)]
        } else {
            let mut offspring = self.problem.crossover(self.parents(subproblem, stream), stream);
            offspring.iter_mut().for_each(|genome| self.problem.mutate(genome, stream));
            offspring.into()
        };
        self.make_new(&mut genomes, stream);
        let objectives = self.problem.evaluate(&mut genomes);
        self.evaluations += genomes.len();
        for (genome, objectives) in genomes.into_iter().zip(objectives) {
            self.insert(Individual { genome, objectives });
        }
    }

    /// The members, level by level, and how many are on the first.
    pub fn finish(self) -> (Vec<Individual<P::Genome>>, usize) {
        let levels = self.population.levels();
        let mut ranked: Vec<_> = levels.iter().zip(self.members).collect();
        ranked.sort_by_key(|(level, _)| **level);
        (ranked.into_iter().map(|(_, member)| member).collect(), levels.iter().filter(|&&l| l == 0).count())
    }

    /// Two members from the neighbourhood's subregions, and from anywhere where those hold too few.
    fn parents(&self, subproblem: usize, stream: &mut Stream) -> [&P::Genome; 2] {
        let everyone = 0..self.members.len();
        let is_near =
            |&member: &usize| self.neighbourhoods[subproblem].contains(&self.population.region(member));
        let local = stream.random_bool(self.settings.local_mating);
        let near: Vec<usize> = everyone.clone().filter(|member| local && is_near(member)).collect();
        let mut parents: Vec<usize> = near.sample(stream, 2).copied().collect();
        while parents.len() < 2 {
            parents.push(stream.random_range(everyone.clone()));
            parents.dedup();
        }
        [0, 1].map(|i| &self.members[parents[i]].genome)
    }

    fn make_new(&self, genomes: &mut [P::Genome], stream: &mut Stream) {
        for i in 0..genomes.len() {
            for _ in 0..MAX_MUTATIONS {
                let mut others = self.members.iter().map(|member| &member.genome).chain(&genomes[..i]);
                if !self.problem.was_tried(&genomes[i]) && others.all(|other| *other != genomes[i]) {
                    break;
                }
                self.problem.mutate(&mut genomes[i], stream);
            }
        }
    }

    fn insert(&mut self, individual: Individual<P::Genome>) {
        self.population.push(if self.settings.single_objective {
            vec![self.problem.single_objective(&individual.objectives)]
        } else {
            individual.objectives.clone()
        });
        self.members.push(individual);
        if self.members.len() > self.settings.population {
            let worst = self.population.worst();
            self.population.swap_remove(worst);
            self.members.swap_remove(worst);
        }
    }
}
