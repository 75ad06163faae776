//! Equation discovery as a problem for MOEA/DD.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use epde_moea::{Problem, Stream};
use rayon::prelude::*;

use super::{
    SearchError,
    archive::{Archive, Scored, total_log_error},
    fitter::{Fit, Fitter},
    gene::Gene,
    operators::Variation,
};
use crate::{Fitness, Fitted, TermId};

/// One gene for each field.
type Chromosome = Vec<Gene>;

/// The fields and terms of equations that are scored together.
type Structure = Vec<(usize, Vec<TermId>)>;

pub(super) struct Discovery<'a> {
    pub fitter: Fitter<'a>,
    /// One for each group of equations that is scored together: a field, or the whole system.
    pub archives: Vec<Archive>,
    /// The first breach of the fitness's contract.
    pub fault: Option<SearchError>,
    variation: Variation<'a>,
    fitness: &'a dyn Fitness,
    fields: usize,
    tried: HashSet<u64>,
    scores: HashMap<Structure, Vec<f64>>,
}

impl<'a> Discovery<'a> {
    pub fn new(
        fields: usize,
        variation: Variation<'a>,
        fitter: Fitter<'a>,
        fitness: &'a dyn Fitness,
    ) -> Self {
        let archives = vec![Archive::default(); if fitness.separable() { fields } else { 1 }];
        let (tried, scores) = Default::default();
        Self { fitter, archives, fault: None, variation, fitness, fields, tried, scores }
    }

    /// How many equations are scored together.
    fn group_size(&self) -> usize {
        self.fields / self.archives.len()
    }

    fn is_tried(&self, gene: &Gene) -> bool {
        self.tried.contains(&gene.fingerprint())
    }

    /// Scores each structure that has no errors yet, once. A fitness that is not separable solves
    /// systems, which is worth a thread each.
    fn score(&mut self, groups: &[Option<Vec<Rc<Fit>>>]) {
        let mut fresh: Vec<(Structure, Vec<Fitted>)> = Vec::new();
        for fits in groups.iter().flatten() {
            let key = structure(fits);
            if !self.scores.contains_key(&key) && fresh.iter().all(|(other, _)| *other != key) {
                fresh.push((key, fits.iter().map(|fit| fit.fitted.clone()).collect()));
            }
        }
        let fitness = self.fitness;
        let score = |(key, system): (Structure, Vec<Fitted>)| (key, fitness.score(&system));
        let scored: Vec<_> = if fitness.separable() {
            fresh.into_iter().map(score).collect()
        } else {
            fresh.into_par_iter().map(score).collect()
        };
        for (key, mut errors) in scored {
            let (found, expected) = (errors.len(), key.len());
            if found != expected {
                self.fault.get_or_insert(SearchError::BadFitness {
                    name: fitness.name().to_owned(),
                    found,
                    expected,
                });
                errors = vec![f64::NAN; expected];
            }
            self.scores.insert(key, errors);
        }
    }
}

fn structure(fits: &[Rc<Fit>]) -> Structure {
    fits.iter().map(|fit| (fit.fitted.equation.field, fit.ids.clone())).collect()
}

impl Problem for Discovery<'_> {
    type Genome = Chromosome;

    fn objectives(&self) -> usize {
        2 * self.fields
    }

    fn random(&self, stream: &mut Stream) -> Chromosome {
        (0..self.fields).map(|field| self.variation.random(field, stream)).collect()
    }

    fn crossover(&self, [first, second]: [&Chromosome; 2], stream: &mut Stream) -> [Chromosome; 2] {
        let pairs = first.iter().zip(second).map(|(a, b)| self.variation.crossover([a, b], stream));
        let (left, right) = pairs.map(|[a, b]| (a, b)).unzip();
        [left, right]
    }

    /// Changes every gene, or only those tried before if they keep the chromosome from being new.
    fn mutate(&self, chromosome: &mut Chromosome, stream: &mut Stream) {
        let only_tried = self.was_tried(chromosome);
        for gene in chromosome.iter_mut().filter(|gene| !only_tried || self.is_tried(gene)) {
            self.variation.mutate(gene, stream);
        }
    }

    fn evaluate(&mut self, chromosomes: &mut [Chromosome]) -> Vec<Vec<f64>> {
        let (count, size) = (self.archives.len(), self.group_size());
        self.tried.extend(chromosomes.iter().flatten().map(Gene::fingerprint));
        let genes = chromosomes.iter_mut().flat_map(|chromosome| chromosome.chunks_mut(size));
        let groups: Vec<Option<Vec<_>>> = genes
            .map(|group| group.iter_mut().map(|gene| self.fitter.fit(gene).map(Rc::new)).collect())
            .collect();
        self.score(&groups);

        let mut objectives = vec![Vec::<f64>::new(); chromosomes.len()];
        for (i, group) in groups.into_iter().enumerate() {
            objectives[i / count].extend(group.map_or_else(
                || vec![f64::NAN; 2 * size],
                |fits| {
                    let errors = self.scores[&structure(&fits)].clone();
                    let scored = Scored::new(fits, errors);
                    self.archives[i % count].offer(&scored);
                    scored.objectives
                },
            ));
        }
        objectives
    }

    fn was_tried(&self, chromosome: &Chromosome) -> bool {
        chromosome.chunks(self.group_size()).any(|group| group.iter().all(|gene| self.is_tried(gene)))
    }

    fn single_objective(&self, objectives: &[f64]) -> f64 {
        total_log_error(objectives)
    }
}
