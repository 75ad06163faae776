//! Equation discovery as a problem for MOEA/DD.

use std::{collections::HashSet, rc::Rc};

use epde_moea::{Problem, Stream};

use super::{
    archive::{Archive, total_log_error},
    fitter::{Fit, Fitter},
    gene::Gene,
    judge::Judge,
    operators::Variation,
    screen::Screen,
};
use crate::{Discrepancy, Fitness, TermId};

/// One gene for each field.
type Chromosome = Vec<Gene>;

pub(super) struct Discovery<'a> {
    pub fitter: Fitter<'a>,
    /// One for each group of equations that is scored together: a field, or the whole system.
    pub archives: Vec<Archive>,
    pub judge: Judge<'a>,
    /// Holds the fitness if it has a budget. The judge and the archives then go by the discrepancy.
    pub screen: Option<Screen<'a>>,
    variation: Variation<'a>,
    /// For each gene, every equation that was fitted, once, in order of arrival.
    pub fitted: Vec<Vec<Rc<Fit>>>,
    seen: HashSet<(usize, Vec<TermId>)>,
    fields: Vec<usize>,
    tried: HashSet<u64>,
}

impl<'a> Discovery<'a> {
    pub fn new(
        fields: Vec<usize>,
        variation: Variation<'a>,
        fitter: Fitter<'a>,
        fitness: &'a dyn Fitness,
    ) -> Self {
        let candidates = variation.settings.population * (1 + 2 * variation.settings.epochs);
        let screen = fitness.budget().map(|budget| Screen::new(Judge::new(fitness), budget, candidates));
        let fitness = if screen.is_some() { &Discrepancy } else { fitness };
        let archives = vec![Archive::default(); if fitness.separable() { fields.len() } else { 1 }];
        Self {
            fitter,
            archives,
            judge: Judge::new(fitness),
            screen,
            variation,
            fitted: vec![Vec::new(); fields.len()],
            seen: HashSet::new(),
            fields,
            tried: HashSet::new(),
        }
    }

    /// How many equations are scored together.
    fn group_size(&self) -> usize {
        self.fields.len() / self.archives.len()
    }

    fn is_tried(&self, gene: &Gene) -> bool {
        self.tried.contains(&gene.fingerprint())
    }
}

impl Problem for Discovery<'_> {
    type Genome = Chromosome;

    fn objectives(&self) -> usize {
        2 * self.fields.len()
    }

    fn random(&self, stream: &mut Stream) -> Chromosome {
        self.fields.iter().map(|&field| self.variation.random(field, stream)).collect()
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
        let mut scored = self.judge.score(&groups.iter().flatten().cloned().collect::<Vec<_>>()).into_iter();

        let mut objectives = vec![Vec::<f64>::new(); chromosomes.len()];
        for (objectives, groups) in objectives.iter_mut().zip(groups.chunks(count)) {
            for (group, archive) in groups.iter().zip(&mut self.archives) {
                let scored =
                    group.as_ref().and_then(|_| scored.next()).inspect(|scored| archive.offer(scored));
                objectives
                    .extend(scored.map_or_else(|| vec![f64::NAN; 2 * size], |scored| scored.objectives));
            }
            let fits = || groups.iter().flatten().flatten().cloned();
            for fit in fits().filter(|fit| self.seen.insert((fit.fitted.equation.field, fit.ids.clone()))) {
                self.fitted[self.fields.partition_point(|&field| field < fit.fitted.equation.field)]
                    .push(fit);
            }
            if let Some(screen) = &mut self.screen
                && let Some(solved) = screen.review(&self.fitted, fits().collect())
            {
                *objectives = solved;
            }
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
