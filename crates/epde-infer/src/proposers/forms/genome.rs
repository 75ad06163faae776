//! The chromosome: a sum of products, some of whose factors are trees.

use epde_core::{Expr, Factor, Leaf, Term, Token};

use super::tree::{Fixed, Free, Outer, Summand, Tree};

/// A shape times a sum of plain terms, which carry it. Their coefficients are linear, and the shape's constants
/// are not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gene {
    pub trees: Vec<Tree>,
    /// Further factors of the shape, from a list or from another equation. Only their constants change.
    pub borrowed: Vec<Factor>,
    pub carriers: Vec<Term>,
}

/// A right-hand side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Genome {
    /// The terms that have no constants to fit, besides the required ones.
    pub plain: Vec<Term>,
    pub genes: Vec<Gene>,
}

impl Gene {
    pub fn new(tree: Tree, carrier: &Term) -> Self {
        Self { trees: vec![tree], borrowed: Vec::new(), carriers: vec![carrier.clone()] }
    }

    /// The gene of a term that holds more than powers of leaves.
    pub fn borrowing(term: &Term) -> Option<Self> {
        let (carrier, borrowed): (Vec<_>, Vec<_>) =
            term.factors().iter().cloned().partition(|factor| factor.token.expr.parts().is_empty());
        (!borrowed.is_empty()).then(|| Self {
            trees: Vec::new(),
            borrowed,
            carriers: vec![Term::new(carrier)],
        })
    }

    /// The shape alone, without the sum of carriers that a term may hold as a factor.
    pub fn bare(mut self) -> Self {
        if self.borrowed.len() > 1 {
            self.borrowed.retain(|factor| factor.power != 1 || !matches!(*factor.token.expr, Expr::Sum(_)));
        }
        Self { carriers: vec![Term::ONE], ..self }
    }

    pub fn factors(&self) -> impl Iterator<Item = Factor> {
        self.trees.iter().map(Tree::factor).chain(self.borrowed.iter().cloned())
    }

    /// The shape, and the values of its slots.
    pub fn shape(&self) -> (Expr, Vec<f64>) {
        let mut constants = Vec::new();
        let mut factors: Vec<Expr> = self.trees.iter().map(|tree| tree.expr(&mut constants)).collect();
        for Factor { token, power } in &self.borrowed {
            let base = token.expr.with_slots(|slot| Leaf::Slot(constants.len() + slot).into());
            factors.push(base.pow(f64::from(*power)));
            constants.extend(token.constants.iter().map(|constant| constant.0));
        }
        (Expr::product(factors), constants)
    }

    /// Gives the slots of the shape these values.
    pub fn assign(&mut self, values: &mut dyn Iterator<Item = f64>) {
        self.trees.iter_mut().for_each(|tree| tree.assign(values));
        let constants = self.borrowed.iter_mut().flat_map(|factor| &mut factor.token.constants);
        constants.zip(values).for_each(|(constant, value)| *constant = value.into());
    }

    /// The terms, given the carriers' coefficients. Carriers that share constants form one term, so that those are
    /// fitted and priced once.
    pub fn terms(&self, coefficients: &[f64]) -> Vec<Term> {
        let shape = Term::new(self.factors());
        if self.carriers.len() == 1 || shape.constants().is_empty() {
            return self.carriers.iter().map(|carrier| carrier.times(&shape)).collect();
        }
        let least = |factor: &Factor| {
            let own = |carrier: &Term| {
                carrier.factors().iter().find(|own| own.token == factor.token).map_or(0, |own| own.power)
            };
            Factor { token: factor.token.clone(), power: self.carriers.iter().map(own).min().unwrap_or(0) }
        };
        let common = Term::new(self.carriers[0].factors().iter().map(least));
        let last = self.carriers.len() - 1;
        let summand = |(index, carrier): (usize, &Term)| {
            let weight = if index == last { 1.0.into() } else { Leaf::Slot(index).into() };
            Expr::product([weight, carrier.times(&common.pow(-1)).expr()])
        };
        let ratios: Vec<f64> = coefficients[..last].iter().map(|own| own / coefficients[last]).collect();
        let sum = Token::new(Expr::sum(self.carriers.iter().enumerate().map(summand)), &ratios);
        vec![shape.times(&common).times(&sum.into())]
    }

    /// Moves what is no more than a plain term out of the trees and into the carriers.
    fn normalise(&mut self) {
        let mut plain = Term::ONE;
        self.trees.retain_mut(|tree| {
            tree.normalise();
            if let (Outer::Saturation(half), [Summand { term, inner: None, .. }]) =
                (tree.outer, &tree.sum[..])
            {
                plain = plain.times(term);
                tree.sum.insert(0, Summand::new(half, &Term::ONE));
                tree.outer = Outer::Power(Fixed(-1.0));
            }
            // A fitted exponent takes over the whole powers of its base.
            if let (Outer::Power(Free(exponent)), [Summand { term, inner: None, .. }], [carrier]) =
                (&mut tree.outer, &tree.sum[..], &mut self.carriers[..])
            {
                let own = carrier.factors().iter().find(|factor| Term::from(factor.token.clone()) == *term);
                let power = own.map_or(0, |factor| factor.power);
                (*exponent, *carrier) = (*exponent + f64::from(power), carrier.times(&term.pow(-power)));
            }
            tree.as_term().map(|term| plain = plain.times(&term)).is_none()
        });
        self.carriers.iter_mut().for_each(|carrier| *carrier = carrier.times(&plain));
        self.carriers.sort();
    }
}

impl Genome {
    /// The genome of a right-hand side.
    pub fn of<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Self {
        let (plain, others): (Vec<&Term>, Vec<&Term>) =
            terms.into_iter().partition(|term| term.constants().is_empty());
        let genes = others.into_iter().filter_map(Gene::borrowing).collect();
        Self { plain: plain.into_iter().cloned().collect(), genes }
    }

    pub fn with(&self, gene: Gene) -> Self {
        Self { plain: self.plain.clone(), genes: self.genes.iter().cloned().chain([gene]).collect() }
    }

    pub fn without(&self, gene: usize) -> Self {
        Self { plain: self.plain.clone(), genes: [&self.genes[..gene], &self.genes[gene + 1..]].concat() }
    }

    /// The same right-hand side, written in the one way that the search keeps.
    pub fn normalised(mut self) -> Self {
        self.genes.retain_mut(|gene| {
            gene.normalise();
            if gene.trees.is_empty() && gene.borrowed.is_empty() {
                self.plain.append(&mut gene.carriers);
            }
            !gene.carriers.is_empty()
        });
        self.plain.sort();
        self.plain.dedup();
        self
    }
}
