//! Interned terms, with each column and each covariance computed once.

use std::collections::HashMap;

use epde_core::{Projection, Term};
use epde_linalg::{Banded, dot};
use rayon::prelude::*;

use crate::InferError;
use crate::weak::{Response, WeakForm};

/// The bytes of covariances and responses that are kept from one batch of fits to the next.
const MEMORY_BUDGET: usize = 96 << 20;

/// The position of a term in the library.
pub type Id = usize;

pub struct Library<'a> {
    pub weak: WeakForm<'a>,
    ids: HashMap<Term, Id>,
    terms: Vec<Term>,
    columns: Vec<Vec<f64>>,
    responses: HashMap<Id, Response>,
    covariances: HashMap<(Id, Id), Banded>,
}

impl<'a> Library<'a> {
    pub fn new(weak: WeakForm<'a>) -> Self {
        let (ids, responses, covariances) = Default::default();
        Self { weak, ids, terms: Vec::new(), columns: Vec::new(), responses, covariances }
    }

    /// The ids of these terms, whose columns are computed if they are new.
    pub fn intern(&mut self, terms: &[Term]) -> Result<Vec<Id>, InferError> {
        let mut id = |term: &Term| {
            *self.ids.entry(term.clone()).or_insert_with(|| {
                self.terms.push(term.clone());
                self.terms.len() - 1
            })
        };
        let ids = terms.iter().map(&mut id).collect();
        let new = &self.terms[self.columns.len()..];
        self.weak.prepare(new.iter())?;
        self.columns.par_extend(new.par_iter().map(|term| self.weak.column(term)));
        Ok(ids)
    }

    pub fn term(&self, id: Id) -> &Term {
        &self.terms[id]
    }

    pub fn column(&self, id: Id) -> &[f64] {
        &self.columns[id]
    }

    /// The norm of a column.
    pub fn size(&self, id: Id) -> f64 {
        dot(self.column(id), self.column(id)).sqrt()
    }

    /// Computes how the columns of these equations move with the noise.
    pub fn prepare_responses(&mut self, equations: &[Vec<Id>]) {
        let band =
            self.covariances.values().next().map_or(0, |v| v.size() * (v.bandwidth() + 1) * size_of::<f64>());
        if band * (self.covariances.len() + 2 * self.responses.len()) > MEMORY_BUDGET {
            self.covariances.clear();
            self.responses.clear();
        }
        for &id in equations.iter().flatten() {
            self.responses.entry(id).or_insert_with(|| self.weak.response(&self.terms[id]));
        }
    }

    pub fn response(&self, id: Id) -> &Response {
        &self.responses[&id]
    }

    /// Computes the covariances among the terms of each of these equations.
    pub fn prepare(&mut self, equations: &[Vec<Id>]) {
        self.prepare_responses(equations);
        let pairs =
            equations.iter().flat_map(|ids| ids.iter().flat_map(move |&a| ids.iter().map(move |&b| (a, b))));
        let mut new: Vec<(Id, Id)> =
            pairs.filter(|&(a, b)| a <= b && !self.covariances.contains_key(&(a, b))).collect();
        new.sort_unstable();
        new.dedup();
        let covariance = |&(a, b): &(Id, Id)| self.weak.covariance(&self.responses[&a], &self.responses[&b]);
        let computed: Vec<Banded> = new.par_iter().map(covariance).collect();
        self.covariances.extend(new.into_iter().zip(computed));
    }

    /// The covariance of two prepared columns, plus its transpose.
    pub fn covariance(&self, a: Id, b: Id) -> &Banded {
        &self.covariances[&(a.min(b), a.max(b))]
    }
}
