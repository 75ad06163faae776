//! The fit of a genome on the sketch, by variable projection: the coefficients are solved exactly at each step, and
//! only the constants inside the shapes are searched.

use std::rc::Rc;

use epde_core::{Expr, Term};
use epde_linalg::{LeastSquares, LevenbergMarquardt, Normal, SmallCholesky, axpy, dot};

use super::are_sharp;
use super::dual::Dual;
use super::genome::Genome;
use super::table::Table;

/// A column with less than this share of its energy outside some others adds nothing to them.
pub const DEPENDENT: f64 = 1e-10;
const STEPS: usize = 20;
const ATTEMPTS: usize = 4;
/// A fit ends when a step promises less than this share of the residual, or of the noise in one row.
const CONVERGED: f64 = 0.02;

/// A genome whose coefficients are at their best.
pub struct Fit {
    pub genome: Genome,
    /// The values of each gene's shape.
    pub shapes: Vec<Dual>,
    /// The columns of the required terms, of the plain terms, and of each gene's carriers.
    pub columns: Vec<Rc<[f64]>>,
    pub coefficients: Vec<f64>,
    pub residual: Vec<f64>,
    pub cost: f64,
    factor: SmallCholesky,
}

impl Fit {
    /// The fit with the constants as they stand, unless a column is undefined or depends on the others.
    pub fn new(table: &Table, genome: Genome) -> Option<Self> {
        let plain = genome.plain.iter().map(|term| table.column(term));
        let columns = table.required.iter().cloned().chain(plain).collect();
        let shapes = genome.genes.iter().map(|gene| gene.shape());
        let shapes = shapes.map(|(expr, constants)| table.evaluate(&expr, &constants, true)).collect();
        Self::solved(table, genome, shapes, columns, SmallCholesky::default())
    }

    /// `factor` may hold the leading columns already.
    fn solved(
        table: &Table,
        genome: Genome,
        shapes: Vec<Dual>,
        mut columns: Vec<Rc<[f64]>>,
        mut factor: SmallCholesky,
    ) -> Option<Self> {
        for (gene, shape) in genome.genes.iter().zip(&shapes) {
            let column = |carrier: &Term| table.project(&table.values(carrier), &shape.values).into();
            columns.extend(gene.carriers.iter().map(column));
        }
        for column in &columns[factor.size()..] {
            table.spend(columns.len() * table.rows() / 8);
            factor.push(|j| dot(column, &columns[j])).ok()?;
        }
        let mut fit = Self {
            genome,
            shapes,
            columns,
            coefficients: Vec::new(),
            residual: Vec::new(),
            cost: 0.0,
            factor,
        };
        (fit.residual, fit.coefficients) = fit.regress(table.target.clone());
        fit.cost = dot(&fit.residual, &fit.residual);
        fit.cost.is_finite().then_some(fit)
    }

    /// What the columns leave of a vector, and their coefficients.
    pub fn regress(&self, mut vector: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        let mut coefficients: Vec<f64> = self.columns.iter().map(|column| dot(column, &vector)).collect();
        self.factor.solve(&mut coefficients);
        self.columns.iter().zip(&coefficients).for_each(|(column, b)| axpy(-b, column, &mut vector));
        (vector, coefficients)
    }

    /// The number of columns before those of the genes.
    fn fixed(&self) -> usize {
        self.columns.len() - self.genome.genes.iter().map(|gene| gene.carriers.len()).sum::<usize>()
    }

    /// The plain terms, with their coefficients.
    pub fn plain(&self) -> impl Iterator<Item = (&Term, f64)> {
        let plain = &self.genome.plain;
        plain.iter().zip(self.coefficients[self.fixed() - plain.len()..].iter().copied())
    }

    /// Whether it fits to the noise, with numbers that are all sharp.
    pub fn is_settled(&self, table: &Table) -> bool {
        let is_sharp = || {
            let columns: Vec<Rc<[f64]>> =
                self.columns.iter().cloned().chain(self.slopes(table).into_iter().map(Rc::from)).collect();
            let constants = self.genome.genes.iter().flat_map(|gene| gene.shape().1);
            let values = self.coefficients.iter().copied().chain(constants);
            let covariance = Normal::of(&columns, &self.residual).covariance();
            covariance.is_some_and(|covariance| are_sharp(values.zip(covariance.diag().sqrt())))
        };
        self.cost < table.floor() && is_sharp()
    }

    /// The coefficients of each gene's carriers.
    pub fn carried(&self) -> Vec<&[f64]> {
        let mut rest = &self.coefficients[self.fixed()..];
        self.genome.genes.iter().filter_map(|gene| rest.split_off(..gene.carriers.len())).collect()
    }

    /// The terms, without the required ones.
    pub fn terms(&self) -> Vec<Term> {
        let genes = self.genome.genes.iter().zip(self.carried());
        self.genome
            .plain
            .iter()
            .cloned()
            .chain(genes.flat_map(|(gene, carried)| gene.terms(carried)))
            .collect()
    }

    /// The sum of a gene's carriers, with their coefficients, at each point.
    pub fn amplitude(&self, table: &Table, gene: usize) -> Vec<f64> {
        let mut sum = vec![0.0; table.values(&Term::ONE).len()];
        let carriers = self.genome.genes[gene].carriers.iter().zip(self.carried()[gene]);
        carriers.for_each(|(carrier, &b)| axpy(b, &table.values(carrier), &mut sum));
        sum
    }

    /// How the right-hand side's column changes with each constant.
    pub fn slopes(&self, table: &Table) -> Vec<Vec<f64>> {
        let mut columns = Vec::new();
        for (gene, shape) in self.shapes.iter().enumerate() {
            let (amplitude, mut slopes) = (self.amplitude(table, gene), Vec::from_iter(&shape.slopes));
            slopes.sort_by_key(|(slot, _)| slot);
            columns.extend(slopes.into_iter().map(|(_, slope)| table.project(&amplitude, slope)));
        }
        columns
    }

    /// An orthonormal basis of all that its numbers can change, to first order.
    pub fn tangents(&self, table: &Table) -> Vec<Vec<f64>> {
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for column in self.columns.iter().map(|column| column.to_vec()).chain(self.slopes(table)) {
            let (before, left) = (dot(&column, &column), outside(column, &basis));
            let after = dot(&left, &left);
            if after > DEPENDENT * before {
                basis.push(left.into_iter().map(|entry| entry / after.sqrt()).collect());
            }
        }
        basis
    }

    /// The fit with the constants at their best.
    pub fn tuned(self, table: &Table) -> Option<Self> {
        let shapes: Vec<_> = self.genome.genes.iter().map(|gene| gene.shape()).collect();
        let start: Vec<f64> = shapes.iter().flat_map(|(_, constants)| constants).copied().collect();
        if start.is_empty() {
            return Some(self);
        }
        let method = LevenbergMarquardt { bounds: &[], steps: STEPS, attempts: ATTEMPTS };
        let end = method.minimise(&Problem { table, shapes }, start, self)?;
        let (mut fit, mut values) = (end.point, end.parameters.into_iter());
        fit.genome.genes.iter_mut().for_each(|gene| gene.assign(&mut values));
        Some(fit)
    }
}

/// The part of a column outside an orthonormal basis.
pub fn outside(mut column: Vec<f64>, basis: &[Vec<f64>]) -> Vec<f64> {
    basis.iter().for_each(|unit| axpy(-dot(unit, &column), unit, &mut column));
    column
}

struct Problem<'a> {
    table: &'a Table<'a>,
    shapes: Vec<(Expr, Vec<f64>)>,
}

impl LeastSquares for Problem<'_> {
    type Point = Fit;

    fn point(&self, mut parameters: &[f64], from: &Fit) -> Option<Fit> {
        let shape = |(expr, start): &(Expr, Vec<f64>)| {
            Some(self.table.evaluate(expr, parameters.split_off(..start.len())?, true))
        };
        let shapes = self.shapes.iter().map(shape).collect::<Option<_>>()?;
        let (fixed, mut factor) = (from.fixed(), from.factor.clone());
        factor.truncate(fixed);
        Fit::solved(self.table, from.genome.clone(), shapes, from.columns[..fixed].to_vec(), factor)
    }

    fn cost(&self, fit: &Fit) -> f64 {
        fit.cost
    }

    fn linearise(&self, fit: &Fit) -> Option<Normal> {
        let slopes: Vec<_> = fit.slopes(self.table).into_iter().map(|slope| fit.regress(slope).0).collect();
        Some(Normal::of(&slopes, &fit.residual))
    }

    fn is_settled(&self, fit: &Fit, gain: f64) -> bool {
        gain < CONVERGED * (fit.cost - self.table.floor()).max(10.0 * fit.cost / self.table.rows() as f64)
    }
}
