//! The search for the best few subsets of columns at each size.
//!
//! A beam grows subsets one column at a time. Growing also every subset that is one column short of a
//! leader adds swaps and drops, and the two repeat until the leaders stand still. It works on the Gram
//! matrix of unit columns, of which it computes only the rows that it visits.

use std::collections::HashSet;

use epde_core::Design;
use epde_linalg::axpy;

/// The subsets kept at each size, times the columns; and the fewest and the most that this may come to.
const EFFORT: f64 = 1_500.0;
const WIDTHS: (usize, usize) = (24, 96);
/// The subsets at each size whose neighbours are searched.
const LEADERS: usize = 6;
/// In pools up to this size, subsets up to this size also have their columns swapped in pairs.
const SMALL_POOL: usize = 64;
const DOUBLY_SWAPPED: usize = 5;
/// A column with less than this share of its energy outside a subset adds nothing to it.
pub const DEPENDENT: f64 = 1e-11;
/// A residual below this share of the target is rounding in the Gram matrix.
const ROUNDING: f64 = 1e-14;

/// What the search needs to know about a column besides its values.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub price: f64,
    /// Columns that differ only in their inner constants share a family. Of subsets with the same
    /// families only the best is kept, so that variants do not crowd the beam.
    pub family: usize,
}

#[derive(Clone, Debug)]
pub struct Subset {
    /// The columns, in increasing order.
    pub columns: Vec<usize>,
    /// The sum of squared residuals of the least-squares fit.
    pub residual: f64,
    rank: f64,
    families: Vec<usize>,
}

pub struct Subsets<'a> {
    /// The unit columns.
    design: Design,
    offers: &'a [Offer],
    correlations: Vec<f64>,
    energy: f64,
    gram: Vec<Option<Vec<f64>>>,
    weight: f64,
    best: Vec<Vec<Subset>>,
    grown: HashSet<Vec<usize>>,
    cheapest: f64,
    width: usize,
    /// Whether every pair of columns is tried, at the cost of the whole Gram matrix.
    pub tries_all_pairs: bool,
    /// How many subsets have been scored.
    pub scored: usize,
}

impl<'a> Subsets<'a> {
    /// A search that ranks subsets by `weight · ln(residual) + price`. It passes over columns that are not finite.
    pub fn new(mut design: Design, target: &[f64], offers: &'a [Offer], weight: f64) -> Self {
        design.normalize();
        Self {
            correlations: design.products(target.into()),
            energy: epde_linalg::dot(target, target),
            gram: vec![None; offers.len()],
            cheapest: offers.iter().map(|offer| offer.price).fold(f64::INFINITY, f64::min),
            width: ((EFFORT / offers.len() as f64) as usize).clamp(WIDTHS.0, WIDTHS.1),
            best: Vec::new(),
            grown: HashSet::new(),
            tries_all_pairs: false,
            scored: 0,
            design,
            offers,
            weight,
        }
    }

    /// The best subsets of each size up to `most`, best first. Each holds the first `forced` columns.
    pub fn search(&mut self, forced: usize, most: usize, should_stop: impl Fn() -> bool) -> &[Vec<Subset>] {
        self.best = vec![Vec::new(); most + 1];
        self.grow((0..forced).collect());
        // Two columns that nearly cancel each other help only together, and with large means only beside the constant,
        // which is the cheapest.
        let constant = (forced..self.offers.len()).find(|&j| self.offers[j].price == self.cheapest);
        if let Some(constant) = constant.filter(|_| self.tries_all_pairs && most > forced + 2) {
            let base = Vec::from_iter((0..forced).chain([constant]));
            for j in (forced..self.offers.len()).filter(|&j| j != constant).take_while(|_| !should_stop()) {
                self.grow(with(&base, j));
                self.gram[j] = None;
            }
        }
        let mut before = 0;
        while before < self.grown.len() {
            before = self.grown.len();
            for size in 1..most {
                let kept: Vec<Vec<usize>> =
                    self.best[size].iter().map(|subset| subset.columns.clone()).collect();
                kept.into_iter().for_each(|columns| self.grow(columns));
            }
            if should_stop() {
                break;
            }
            for size in (2..=most).rev() {
                let leaders: Vec<Subset> = self.best[size].iter().take(LEADERS).cloned().collect();
                leaders
                    .iter()
                    .flat_map(|leader| without_one(&leader.columns).skip(forced))
                    .for_each(|columns| self.grow(columns));
            }
            if before == self.grown.len() && self.offers.len() <= SMALL_POOL {
                (3..=most.min(DOUBLY_SWAPPED)).for_each(|size| self.swap_pairs(size, forced));
            }
        }
        &self.best
    }

    /// Tries every way to replace two columns of the best subsets of a size. That finds columns which
    /// help only together.
    fn swap_pairs(&mut self, size: usize, forced: usize) {
        let leaders: Vec<Vec<usize>> =
            self.best[size].iter().take(LEADERS).map(|subset| subset.columns.clone()).collect();
        for shorter in leaders.iter().flat_map(|leader| without_one(leader).skip(forced)) {
            for kept in without_one(&shorter).skip(forced) {
                (0..self.offers.len()).filter(|j| !kept.contains(j)).for_each(|j| self.grow(with(&kept, j)));
            }
        }
    }

    /// Scores a subset, and the subset with each other column added.
    fn grow(&mut self, columns: Vec<usize>) {
        if !self.grown.insert(columns.clone()) {
            return;
        }
        let (mut correlations, mut residual) = (self.correlations.clone(), self.energy);
        let mut outside = vec![1.0; self.offers.len()];
        let mut basis: Vec<Vec<f64>> = Vec::with_capacity(columns.len());
        for &j in &columns {
            if outside[j] < DEPENDENT {
                return;
            }
            let mut row =
                self.gram[j].get_or_insert_with(|| self.design.products(self.design.column(j))).clone();
            basis.iter().for_each(|earlier| axpy(-earlier[j], earlier, &mut row));
            let scale = outside[j].sqrt().recip();
            let explained = correlations[j] * scale;
            for ((entry, outside), correlation) in row.iter_mut().zip(&mut outside).zip(&mut correlations) {
                *entry *= scale;
                *outside -= *entry * *entry;
                *correlation -= *entry * explained;
            }
            residual -= explained * explained;
            basis.push(row);
        }
        let price: f64 = columns.iter().map(|&j| self.offers[j].price).sum();
        let size = columns.len() + 1;
        self.offer(columns.clone(), residual, price);
        let cheapest = price + self.cheapest;
        let mut bound = ((self.bar(size) - cheapest) / self.weight).exp();
        for j in (0..self.offers.len()).filter(|&j| outside[j] >= DEPENDENT) {
            self.scored += 1;
            let left = residual - correlations[j] * correlations[j] / outside[j];
            let price = price + self.offers[j].price;
            if left < bound && left < residual && self.rank(left, price) < self.bar(size) {
                self.offer(with(&columns, j), left, price);
                bound = ((self.bar(size) - cheapest) / self.weight).exp();
            }
        }
    }

    fn rank(&self, residual: f64, price: f64) -> f64 {
        self.weight * residual.max(ROUNDING * self.energy).ln() + price
    }

    /// The rank that a subset of this size must beat to be kept.
    fn bar(&self, size: usize) -> f64 {
        self.best[size].get(self.width - 1).map_or(f64::INFINITY, |worst| worst.rank)
    }

    fn offer(&mut self, columns: Vec<usize>, residual: f64, price: f64) {
        let rank = self.rank(residual, price);
        let mut families: Vec<usize> = columns.iter().map(|&j| self.offers[j].family).collect();
        families.sort_unstable();
        let kept = &mut self.best[columns.len()];
        if let Some(twin) = kept.iter().position(|subset| subset.families == families) {
            if kept[twin].rank <= rank {
                return;
            }
            kept.remove(twin);
        }
        let residual = (residual - ROUNDING * self.energy).max(ROUNDING * ROUNDING * self.energy);
        kept.insert(
            kept.partition_point(|subset| subset.rank <= rank),
            Subset { columns, residual, rank, families },
        );
        kept.truncate(self.width);
    }
}

/// Every copy of `items` that lacks one of them.
fn without_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|i| [&items[..i], &items[i + 1..]].concat())
}

/// Sorted columns with one more.
fn with(columns: &[usize], column: usize) -> Vec<usize> {
    let (below, above) = columns.split_at(columns.partition_point(|&other| other < column));
    [below, &[column], above].concat()
}
