//! The cache that makes a candidate cost O(k³), whatever the size of the data.

use std::sync::{Arc, Mutex, PoisonError};

use epde_linalg::{axpy, dot};
use foldhash::HashMap;
use ndarray::Array2;
use rayon::prelude::*;

use crate::{Memo, Projection, Term};

/// Less work than this, in samples, costs less than handing it to another thread.
const PARALLEL_WORK: usize = 16_384;
/// Columns this long cost more to fetch from memory than to compute again in the cache.
const STREAMED_ROWS: usize = 1 << 17;

/// A term's number in one [`Columns`]. It depends on the order of work, so it is a key and no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// The columns of terms, and the inner products of those.
///
/// Each inner product is computed once. So is each column, until the budget is full; very long ones are not kept
/// for their products at all. Neither that nor the number of threads changes any value.
pub struct Columns<P> {
    projection: P,
    ids: Mutex<HashMap<Term, TermId>>,
    columns: Memo<TermId, Vec<f64>>,
    products: Mutex<HashMap<[usize; 2], f64>>,
}

impl<P: Projection> Columns<P> {
    /// A cache that keeps `budget` bytes of columns, or as many as one call needs if that is more.
    pub fn new(projection: P, budget: usize) -> Self {
        let columns = Memo::new(budget, |column: &Vec<f64>| size_of_val(&column[..]));
        Self { projection, ids: Mutex::default(), columns, products: Mutex::default() }
    }

    /// What makes the columns.
    pub fn projection(&self) -> &P {
        &self.projection
    }

    /// The terms' numbers. Equal terms share one.
    pub fn ids(&self, terms: &[&Term]) -> Vec<TermId> {
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        let mut id = |term: &Term| {
            let next = TermId(ids.len());
            ids.get(term).copied().unwrap_or_else(|| *ids.entry(term.clone()).or_insert(next))
        };
        terms.iter().map(|term| id(term)).collect()
    }

    /// The work done so far.
    pub fn counts(&self) -> CacheCounts {
        CacheCounts {
            terms: self.ids.lock().map_or(0, |ids| ids.len()),
            columns: self.columns.computed(),
            products: self.products.lock().map_or(0, |products| products.len()),
        }
    }

    /// The terms' columns.
    pub fn of(&self, terms: &[&Term]) -> Vec<Arc<Vec<f64>>> {
        self.columns.all(&self.ids(terms), |missing| {
            let missing: Vec<&Term> = missing.iter().map(|&position| terms[position]).collect();
            self.projection.prepare(&missing);
            map(&missing, self.projection.work(), |term| self.projection.column(term))
        })
    }

    /// The inner products of the terms' columns.
    pub fn gram(&self, terms: &[&Term]) -> Array2<f64> {
        let ids = self.ids(terms);
        let key = |[i, j]: [usize; 2]| [ids[i].0.min(ids[j].0), ids[i].0.max(ids[j].0)];
        let lock = || self.products.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut gram, mut missing, known) = (Array2::zeros((ids.len(), ids.len())), Vec::new(), lock());
        let mut set = |[i, j]: [usize; 2], product: f64| (gram[[i, j]], gram[[j, i]]) = (product, product);
        for pair in (0..ids.len()).flat_map(|i| (0..=i).map(move |j| [i, j])) {
            known.get(&key(pair)).map_or_else(|| missing.push(pair), |&product| set(pair, product));
        }
        drop(known);
        let products = self.products_of(terms, &missing);
        missing.iter().zip(&products).for_each(|(&pair, &product)| set(pair, product));
        lock().extend(missing.into_iter().map(key).zip(products));
        gram
    }

    /// The inner products of pairs of the terms' columns. Very long ones are computed a part at a time.
    fn products_of(&self, terms: &[&Term], pairs: &[[usize; 2]]) -> Vec<f64> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let mut used = pairs.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let place = |position: usize| used.partition_point(|&other| other < position);
        let terms: Vec<&Term> = used.iter().map(|&position| terms[position]).collect();
        if self.projection.rows() < STREAMED_ROWS || self.projection.parts() == 1 {
            let columns = self.of(&terms);
            return map(pairs, self.projection.rows(), |&[i, j]| dot(&columns[place(i)], &columns[place(j)]));
        }
        let of_part = |index: usize| {
            let parts: Vec<Vec<f64>> = terms.iter().map(|term| self.projection.part(term, index)).collect();
            pairs.iter().map(|&[i, j]| dot(&parts[place(i)], &parts[place(j)])).collect::<Vec<f64>>()
        };
        let parts: Vec<_> = (0..self.projection.parts()).into_par_iter().map(of_part).collect();
        let mut sums = vec![0.0; pairs.len()];
        parts.iter().for_each(|part| axpy(1.0, part, &mut sums));
        sums
    }
}

/// Maps the items, in parallel if each is that much work.
fn map<I: Sync, O: Send>(items: &[I], work: usize, job: impl Fn(&I) -> O + Sync + Send) -> Vec<O> {
    if work >= PARALLEL_WORK && items.len() > 1 && rayon::current_num_threads() > 1 {
        items.par_iter().map(job).collect()
    } else {
        items.iter().map(job).collect()
    }
}
