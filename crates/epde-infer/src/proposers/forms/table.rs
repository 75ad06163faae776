//! What one search works on: the plain terms, the values at the sketch's points, and the work that is left.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use epde_core::{Expr, Jet, Leaf, Limits, Sketch, Term};
use epde_linalg::dot;
use ndarray::Array2;

use super::dual::{Dual, zip};
use super::genome::{Gene, Genome};
use crate::proposer::Round;

/// The most plain terms that a right-hand side chooses from, and the most that may carry one shape.
const MOST_ATOMS: usize = 130;
const MOST_CARRIERS: usize = 21;
/// The most symbols in a factor, unless the user sets it.
const SIZE: usize = 24;
/// The most states that trees read.
const MOST_STATES: usize = 6;
/// The highest degree of the polynomials of a series, where there is room for all its products.
const DEGREE: i32 = 4;
/// Misfit beyond the noise counts by its logarithm, with this weight. It steers the search and decides nothing.
const STEERING: f64 = 20.0;

pub struct Table<'a> {
    pub round: &'a Round<'a>,
    sketch: &'a dyn Sketch,
    /// The column of the left-hand side, and those of the required terms.
    pub target: Vec<f64>,
    pub required: Vec<Rc<[f64]>>,
    /// The plain terms on offer with their prices, the cheapest first, and the inner products of their columns.
    pub atoms: Vec<(Term, f64)>,
    pub gram: Array2<f64>,
    /// What may carry a shape, with its price.
    pub carriers: Vec<(Term, f64)>,
    /// What trees may read: variables and low derivatives, and coordinates.
    pub states: Vec<Term>,
    pub coordinates: Vec<Term>,
    leaves: RefCell<HashMap<Leaf, Vec<f64>>>,
    values: RefCell<HashMap<Term, Rc<[f64]>>>,
    columns: RefCell<HashMap<Term, Rc<[f64]>>>,
    /// The work so far, in values computed. Unlike time, it is the same on every machine.
    work: Cell<usize>,
}

/// The degree of a product of variables and of derivatives up to the second.
pub fn degree(term: &Term) -> Option<i32> {
    let is_low = |jet: Jet| jet.orders.total() <= 2;
    term.factors()
        .iter()
        .map(|f| (f.power > 0 && f.token.as_jet().is_some_and(is_low)).then_some(f.power))
        .sum()
}

/// The constant and the products of up to `degree` of these terms.
pub fn products(terms: &[Term], degree: i32) -> Vec<Term> {
    let mut all = vec![Term::ONE];
    for _ in 0..degree {
        all.extend(all.clone().iter().flat_map(|product| terms.iter().map(|term| product.times(term))));
        all.sort();
        all.dedup();
    }
    all
}

impl<'a> Table<'a> {
    pub fn new(round: &'a Round<'a>, sketch: &'a dyn Sketch) -> Self {
        let knowledge = round.task.pool.knowledge(round.current.field);
        let (required, listed) = round.terms.split_at(round.required);
        let (axes, used) = (round.task.pool.symbols.axes.len(), Term::jets_of(round.current.terms()));
        let is_state =
            |jet: &Jet| (jet.orders.total() <= 1 || axes == 1) && knowledge.limits.may_read(Leaf::Jet(*jet));
        let mut states: Vec<Jet> = Term::jets_of(round.terms).into_iter().filter(is_state).collect();
        let all: Vec<Term> = states.iter().copied().map(Term::from).collect();
        states.sort_by_key(|jet| (jet.variable != round.current.field, !used.contains(jet)));
        states.truncate(MOST_STATES);
        states.sort();
        let mut table = Self {
            round,
            sketch,
            target: round.projection.column(&round.current.lhs),
            required: required.iter().map(|term| round.projection.column(term).into()).collect(),
            atoms: Vec::new(),
            gram: Array2::zeros((0, 0)),
            carriers: Vec::new(),
            states: states.into_iter().map(Term::from).collect(),
            coordinates: (0..axes)
                .filter(|&axis| knowledge.limits.may_read(Leaf::Coordinate(axis)))
                .map(|axis| round.task.summary.clock(round.task.pool.symbols, axis))
                .collect(),
            leaves: RefCell::default(),
            values: RefCell::default(),
            columns: RefCell::default(),
            work: Cell::new(0),
        };
        let polynomials = if axes == 1 && all.len() <= 4 { products(&all, DEGREE) } else { Vec::new() };
        let mut atoms: Vec<Term> =
            listed.iter().filter(|term| term.constants().is_empty()).cloned().collect();
        // On a line, a series of operators such as (u²)ₓₓ would stand in for the carriers of a diffusivity.
        atoms.retain(|term| axes > 2 || term.principal().is_none());
        atoms.extend(polynomials);
        let priced = |terms: Vec<Term>| {
            let mut priced: Vec<(Term, f64)> =
                terms.into_iter().map(|t| (t.clone(), round.price(&t))).collect();
            let is_other = |term: &Term| degree(term).is_none();
            priced.sort_by(|a, b| {
                is_other(&a.0).cmp(&is_other(&b.0)).then(a.1.total_cmp(&b.1)).then(a.0.cmp(&b.0))
            });
            priced.dedup_by(|a, b| a.0 == b.0);
            priced
        };
        // The slope of a flux needs one degree more.
        let most = |term: &Term| {
            if axes > 1 && term.factors().len() == 2 && term.complexity() == 2.0 { 3 } else { 2 }
        };
        let low = atoms
            .iter()
            .chain(required)
            .filter(|term| degree(term).is_some_and(|degree| degree <= most(term)));
        table.carriers = priced(
            low.cloned().chain([Term::ONE]).filter(|term| knowledge.limits.fills_a_hole(term)).collect(),
        );
        table.carriers.truncate(MOST_CARRIERS);
        let is_usable = |(term, _): &(Term, f64)| {
            let column = table.column(term);
            knowledge.leaves_open(term) && dot(&column, &column).is_normal()
        };
        table.atoms = priced(atoms).into_iter().filter(is_usable).take(MOST_ATOMS).collect();
        let columns: Vec<_> = table.atoms.iter().map(|(term, _)| table.column(term)).collect();
        table.gram = epde_linalg::Normal::of(&columns, &table.target).curvature;
        table
    }

    pub fn limits(&self) -> &Limits {
        &self.round.task.pool.knowledge(self.round.current.field).limits
    }

    /// The genome of a right-hand side, less its required terms.
    pub fn genome<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Genome {
        let required = &self.round.terms[..self.round.required];
        Genome::of(terms.into_iter().filter(|term| required.iter().all(|own| own.shape() != term.shape())))
    }

    /// Whether a gene's shape keeps to the limits on functions and size.
    pub fn allows(&self, gene: &Gene) -> bool {
        let (limits, shape) = (self.limits(), Term::new(gene.factors()));
        let is_small = |factor: &epde_core::Factor| factor.token.expr.size() <= limits.size.unwrap_or(SIZE);
        shape.factors().iter().all(is_small) && limits.lists_functions_of(&shape)
    }

    pub fn rows(&self) -> usize {
        self.target.len()
    }

    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    pub fn work(&self) -> usize {
        self.work.get()
    }

    /// The squared residual that noise explains.
    pub fn floor(&self) -> f64 {
        self.round.scale.plausible(self.rows() as f64)
    }

    /// What the search minimises.
    pub fn merit(&self, residual: f64, price: f64) -> f64 {
        let floor = self.floor();
        residual.min(floor) + STEERING * ((residual - floor).max(0.0) / STEERING).ln_1p() + price
    }

    /// The projection's own column of a plain term.
    pub fn column(&self, term: &Term) -> Rc<[f64]> {
        remembered(&self.columns, term, || self.round.projection.column(term))
    }

    /// The values of a plain term at every point.
    pub fn values(&self, term: &Term) -> Rc<[f64]> {
        let everywhere = |values: Vec<f64>| zip(vec![0.0; self.sketch.points()], &values, |_, value| value);
        remembered(&self.values, term, || everywhere(self.evaluate(&term.expr(), &[], false).values))
    }

    /// The values of an expression whose slots hold these constants, with its slopes if they are wanted.
    pub fn evaluate(&self, expr: &Expr, constants: &[f64], slopes: bool) -> Dual {
        self.spend((self.sketch.points() + 100) * expr.size() * if slopes { 2 } else { 1 });
        expr.evaluate(&|leaf| match leaf {
            Leaf::Slot(slot) if slopes => Dual::slot(slot, constants[slot]),
            Leaf::Slot(slot) => vec![constants[slot]].into(),
            _ => self
                .leaves
                .borrow_mut()
                .entry(leaf)
                .or_insert_with(|| self.sketch.values(leaf))
                .clone()
                .into(),
        })
    }

    /// The column of the product of two lists of values. The first has one for each point.
    pub fn project(&self, carrier: &[f64], shape: &[f64]) -> Vec<f64> {
        self.spend(self.sketch.points() + 8 * self.rows());
        self.sketch.column(&zip(carrier.to_vec(), shape, |x, y| x * y))
    }
}

fn remembered(
    memory: &RefCell<HashMap<Term, Rc<[f64]>>>,
    term: &Term,
    compute: impl FnOnce() -> Vec<f64>,
) -> Rc<[f64]> {
    let known = memory.borrow().get(term).cloned();
    known.unwrap_or_else(|| memory.borrow_mut().entry(term.clone()).or_insert(compute().into()).clone())
}
