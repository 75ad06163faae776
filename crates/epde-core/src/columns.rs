//! The cache that makes a candidate cost O(k³), whatever the size of the data.

use std::collections::HashMap;

use epde_linalg::{axpy, dot};
use ndarray::Array2;
use rayon::prelude::*;

use crate::{Projection, Term};

/// Columns shorter than this cost less than handing them to another thread.
const PARALLEL_ROWS: usize = 16_384;
/// Columns this long cost more to fetch from memory than to compute again in the cache.
const STREAMED_ROWS: usize = 1 << 17;

/// A term's number in one [`Columns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(usize);

/// The work that a [`Columns`] has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheCounts {
    /// The distinct terms.
    pub terms: usize,
    /// The columns computed, again after each eviction.
    pub columns: usize,
    /// The inner products computed.
    pub products: usize,
}

struct Entry {
    term: Term,
    column: Option<Vec<f64>>,
    last_use: u64,
}

/// Interned terms, their columns, and the inner products of those.
///
/// Each inner product is computed once. So is each column, until the budget is full and the one that
/// has gone unused longest makes room; very long ones are not kept at all. Neither that nor the number of threads changes any value.
pub struct Columns<'a, P: Projection + ?Sized> {
    projection: &'a P,
    capacity: usize,
    ids: HashMap<Term, TermId>,
    entries: Vec<Entry>,
    resident: Vec<TermId>,
    products: HashMap<[TermId; 2], f64>,
    clock: u64,
    computed: usize,
}

impl<'a, P: Projection + ?Sized> Columns<'a, P> {
    /// A cache that keeps `budget` bytes of columns, or as many as one call needs if that is more.
    pub fn new(projection: &'a P, budget: usize) -> Self {
        Self {
            projection,
            capacity: budget / (size_of::<f64>() * projection.rows().max(1)),
            ids: HashMap::new(),
            entries: Vec::new(),
            resident: Vec::new(),
            products: HashMap::new(),
            clock: 0,
            computed: 0,
        }
    }

    /// The term's number. Equal terms share one.
    pub fn intern(&mut self, term: &Term) -> TermId {
        self.ids.get(term).copied().unwrap_or_else(|| {
            let id = TermId(self.entries.len());
            self.ids.insert(term.clone(), id);
            self.entries.push(Entry { term: term.clone(), column: None, last_use: 0 });
            id
        })
    }

    /// The term with this number.
    pub fn term(&self, id: TermId) -> &Term {
        &self.entries[id.0].term
    }

    /// The work done so far.
    pub fn counts(&self) -> CacheCounts {
        CacheCounts { terms: self.entries.len(), columns: self.computed, products: self.products.len() }
    }

    /// The inner products of the terms' columns.
    pub fn gram(&mut self, ids: &[TermId]) -> Array2<f64> {
        let pair = |i: usize, j: usize| [ids[i].min(ids[j]), ids[i].max(ids[j])];
        let pairs = (0..ids.len()).flat_map(|i| (0..=i).map(move |j| pair(i, j)));
        let missing: Vec<_> = pairs.filter(|pair| !self.products.contains_key(pair)).collect();
        let products = if self.projection.rows() >= STREAMED_ROWS && self.projection.parts() > 1 {
            self.streamed(&missing)
        } else {
            self.load(missing.as_flattened());
            self.map(&missing, |&[a, b]| dot(self.loaded(a), self.loaded(b)))
        };
        self.products.extend(missing.into_iter().zip(products));
        Array2::from_shape_fn((ids.len(), ids.len()), |(i, j)| self.products[&pair(i, j)])
    }

    /// The terms' columns side by side, in column-major layout.
    pub fn matrix(&mut self, ids: &[TermId]) -> Array2<f64> {
        self.load(ids);
        let values = ids.iter().map(|&id| self.loaded(id)).collect::<Vec<_>>().concat();
        let transposed = Array2::from_shape_vec((ids.len(), self.projection.rows()), values);
        transposed.expect("a projection's columns have its number of rows").reversed_axes()
    }

    /// The inner products of pairs of columns, which are computed a part at a time and never stored.
    fn streamed(&self, pairs: &[[TermId; 2]]) -> Vec<f64> {
        let of_part = |index: usize| {
            let mut parts = HashMap::new();
            for &id in pairs.as_flattened() {
                parts.entry(id).or_insert_with(|| self.projection.part(self.term(id), index));
            }
            pairs.iter().map(|[a, b]| dot(&parts[a], &parts[b])).collect::<Vec<f64>>()
        };
        let parts = if pairs.is_empty() { 0 } else { self.projection.parts() };
        let mut sums = vec![0.0; pairs.len()];
        (0..parts)
            .into_par_iter()
            .map(of_part)
            .collect::<Vec<_>>()
            .iter()
            .for_each(|part| axpy(1.0, part, &mut sums));
        sums
    }

    fn loaded(&self, id: TermId) -> &[f64] {
        self.entries[id.0].column.as_deref().expect("`load` came first")
    }

    /// Makes these columns resident.
    fn load(&mut self, ids: &[TermId]) {
        self.clock += 1;
        let mut absent = Vec::new();
        for &id in ids {
            let entry = &mut self.entries[id.0];
            if std::mem::replace(&mut entry.last_use, self.clock) < self.clock && entry.column.is_none() {
                absent.push(id);
            }
        }
        while self.resident.len() + absent.len() > self.capacity {
            let uses = self.resident.iter().map(|id| self.entries[id.0].last_use).zip(0..);
            let Some((_, oldest)) = uses.filter(|&(used, _)| used < self.clock).min() else { break };
            self.entries[self.resident.swap_remove(oldest).0].column = None;
        }
        let columns = self.map(&absent, |&id| self.projection.column(self.term(id)));
        for (id, column) in absent.iter().zip(columns) {
            self.entries[id.0].column = Some(column);
        }
        self.computed += absent.len();
        self.resident.extend(absent);
    }

    fn map<I: Sync, O: Send>(&self, items: &[I], work: impl Fn(&I) -> O + Sync + Send) -> Vec<O> {
        if self.projection.rows() >= PARALLEL_ROWS && items.len() > 1 && rayon::current_num_threads() > 1 {
            items.par_iter().map(work).collect()
        } else {
            items.iter().map(work).collect()
        }
    }
}
