//! Asks a fitness for errors, once for each structure.

use std::{collections::HashMap, rc::Rc};

use rayon::prelude::*;

use super::{archive::Scored, fitter::Fit};
use crate::{BadFitness, Fitness, Fitted, TermId};

/// The fields and terms of equations that are scored together.
type Structure = Vec<(usize, Vec<TermId>)>;

pub(super) struct Judge<'a> {
    /// The first breach of the fitness's contract.
    pub fault: Option<BadFitness>,
    fitness: &'a dyn Fitness,
    scores: HashMap<Structure, Vec<f64>>,
}

impl<'a> Judge<'a> {
    pub fn new(fitness: &'a dyn Fitness) -> Self {
        Self { fault: None, fitness, scores: HashMap::new() }
    }

    /// How many structures the fitness has scored.
    pub fn count(&self) -> usize {
        self.scores.len()
    }

    /// How many of them it rejected.
    pub fn rejected(&self) -> usize {
        self.scores.values().filter(|errors| !errors.iter().all(|error| error.is_finite())).count()
    }

    pub fn knows(&self, fits: &[Rc<Fit>]) -> bool {
        self.scores.contains_key(&structure(fits))
    }

    /// The groups with their errors. A fitness that is not separable solves systems, which is worth a
    /// thread each.
    pub fn score(&mut self, groups: &[Vec<Rc<Fit>>]) -> Vec<Scored> {
        let keys: Vec<Structure> = groups.iter().map(|fits| structure(fits)).collect();
        let is_fresh = |&i: &usize| !self.scores.contains_key(&keys[i]) && !keys[..i].contains(&keys[i]);
        let system = |i: usize| (i, groups[i].iter().map(|fit| fit.fitted.clone()).collect());
        let fresh: Vec<(usize, Vec<Fitted>)> = (0..groups.len()).filter(is_fresh).map(system).collect();
        let fitness = self.fitness;
        let score = |(i, system): (usize, Vec<Fitted>)| (i, crate::fitness::errors(fitness, &system));
        let scored: Vec<_> = if fitness.separable() {
            fresh.into_iter().map(score).collect()
        } else {
            fresh.into_par_iter().map(score).collect()
        };
        for (i, errors) in scored {
            let errors = errors.unwrap_or_else(|fault| {
                self.fault.get_or_insert(fault);
                vec![f64::NAN; keys[i].len()]
            });
            self.scores.insert(keys[i].clone(), errors);
        }
        groups
            .iter()
            .zip(&keys)
            .map(|(fits, key)| Scored::new(fits.clone(), self.scores[key].clone()))
            .collect()
    }
}

fn structure(fits: &[Rc<Fit>]) -> Structure {
    fits.iter().map(|fit| (fit.fitted.equation.field, fit.ids.clone())).collect()
}
