//! Random genes, crossover and mutation.

use std::ops::RangeInclusive;

use epde_moea::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{
    gene::Gene,
    settings::Settings,
    tokens::{Pick, Tokens},
};

/// How many terms are drawn in search of one that a gene accepts.
const DRAWS: usize = 12;

/// The widest standard deviation of a parameter's step, as a share of its range.
const STEP: f64 = 0.1;

/// A token's constant takes steps down to this many powers of ten below [`STEP`], to home in on a value.
const STEP_DECADES: f64 = 3.0;

/// A fit clearly needs a term if its squared residual is this many times larger without it.
const NEEDED: f64 = 2.0;

/// The operators on the genes of one pool.
pub(super) struct Variation<'a> {
    pub tokens: &'a Tokens,
    pub settings: &'a Settings,
}

impl Variation<'_> {
    /// A derivative of the field, and random terms up to the most allowed.
    pub fn random(&self, field: usize, stream: &mut Stream) -> Gene {
        let mut gene = self.start(field, stream);
        self.fill(&mut gene, stream);
        gene
    }

    /// Exchanges terms and factors, and blends the constants of shared tokens and the sparsity constants.
    pub fn crossover(&self, [first, second]: [&Gene; 2], stream: &mut Stream) -> [Gene; 2] {
        let share = stream.random();
        [(first, second), (second, first)].map(|(own, other)| {
            let mut child = own.clone();
            child.log_sparsity = blend(own.log_sparsity, other.log_sparsity, share);
            for gift in other.products() {
                if stream.random_bool(self.settings.operators.crossover) {
                    self.receive(&mut child, &gift.picks, share, stream);
                }
            }
            child
        })
    }

    /// Changes terms and parameters, and then the number of terms.
    pub fn mutate(&self, gene: &mut Gene, stream: &mut Stream) {
        let chances = &self.settings.operators;
        if stream.random_bool(chances.renewal) {
            return self.renew(gene, stream);
        }
        if stream.random_bool(chances.thinning) {
            return thin(gene);
        }
        for position in 0..gene.products().len() {
            let product = &gene.products()[position];
            if product.use_in_fit == 0.0 {
                self.draw(position, gene, stream);
            } else if stream.random_bool(chances.term_mutation) {
                self.change_term(position, gene, stream);
            } else if product.picks.iter().any(|pick| !pick.constants.is_empty())
                && stream.random_bool(chances.parameter_mutation)
            {
                self.move_constants(position, gene, stream);
            }
        }
        if stream.random_bool(chances.parameter_mutation) {
            gene.log_sparsity = step(gene.log_sparsity, &self.settings.log_sparsity(), STEP, stream);
        }
        if stream.random_bool(chances.resize) {
            if stream.random() {
                gene.remove(weakest(gene));
            } else {
                self.draw(self.vacancy(gene), gene, stream);
            }
        }
    }

    /// Keeps about half of the terms, the shorter ones more often, and draws everything else anew.
    fn renew(&self, gene: &mut Gene, stream: &mut Stream) {
        let mut renewed = self.start(gene.field, stream);
        for product in gene.products() {
            let size = renewed.products().len();
            if size + 1 < self.settings.max_terms && stream.random_ratio(1, 1 + product.picks.len() as u32) {
                renewed.put(size, product.picks.to_vec(), self.tokens);
            }
        }
        self.fill(&mut renewed, stream);
        *gene = renewed;
    }

    /// A gene of one derivative.
    fn start(&self, field: usize, stream: &mut Stream) -> Gene {
        let mut gene = Gene::new(field, stream.random_range(self.settings.log_sparsity()));
        gene.put(0, vec![self.tokens.derivative(field, stream)], self.tokens);
        gene
    }

    fn fill(&self, gene: &mut Gene, stream: &mut Stream) {
        for _ in gene.products().len()..self.settings.max_terms {
            self.draw(gene.products().len(), gene, stream);
        }
    }

    /// Takes in another parent's term: its constants if the gene has those tokens in a term, and
    /// otherwise either the whole of it or one factor.
    fn receive(&self, gene: &mut Gene, gift: &[Pick], share: f64, stream: &mut Stream) {
        let same_tokens = |picks: &[Pick]| picks.iter().map(|p| p.member).eq(gift.iter().map(|p| p.member));
        if let Some(position) = gene.products().iter().position(|product| same_tokens(&product.picks)) {
            let mut picks = gene.products()[position].picks.to_vec();
            for (own, other) in picks.iter_mut().zip(gift) {
                own.constants.iter_mut().zip(&other.constants).for_each(|(a, &b)| *a = blend(*a, b, share));
            }
            gene.put(position, picks, self.tokens);
        } else if gift.len() == 1 || stream.random_ratio(3, 4) {
            gene.put(self.vacancy(gene), gift.to_vec(), self.tokens);
        } else {
            let position = stream.random_range(0..gene.products().len());
            let mut picks = gene.products()[position].picks.to_vec();
            let replaced = stream.random_range(0..picks.len());
            picks[replaced] = gift[stream.random_range(0..gift.len())].clone();
            gene.put(position, picks, self.tokens);
        }
    }

    /// Replaces the term, or replaces, removes or adds one factor.
    fn change_term(&self, position: usize, gene: &mut Gene, stream: &mut Stream) {
        let mut picks = gene.products()[position].picks.to_vec();
        let factor = stream.random_range(0..picks.len());
        match stream.random_range(0..4) {
            0 => return self.draw(position, gene, stream),
            1 if picks.len() > 1 => drop(picks.remove(factor)),
            1 | 2 if picks.len() < self.settings.max_factors => picks.push(self.tokens.pick(stream)),
            _ => picks[factor] = self.tokens.pick(stream),
        }
        gene.put(position, picks, self.tokens);
    }

    fn move_constants(&self, position: usize, gene: &mut Gene, stream: &mut Stream) {
        let mut picks = gene.products()[position].picks.to_vec();
        let width = STEP * 10f64.powf(-stream.random_range(0.0..STEP_DECADES));
        for pick in &mut picks {
            let ranges = self.tokens.ranges(pick);
            pick.constants.iter_mut().zip(ranges).for_each(|(c, range)| *c = step(*c, range, width, stream));
        }
        gene.put(position, picks, self.tokens);
    }

    /// Puts a random term at the position.
    fn draw(&self, position: usize, gene: &mut Gene, stream: &mut Stream) {
        for _ in 0..DRAWS {
            if gene.put(position, self.tokens.product(stream), self.tokens) {
                break;
            }
        }
    }

    /// Where a new term goes: after the others, or in a full gene over the weakest.
    fn vacancy(&self, gene: &Gene) -> usize {
        if gene.products().len() < self.settings.max_terms { gene.products().len() } else { weakest(gene) }
    }
}

/// Keeps only the terms that the last fit clearly needed.
fn thin(gene: &mut Gene) {
    for position in (0..gene.products().len()).rev() {
        if !(NEEDED..f64::INFINITY).contains(&gene.products()[position].use_in_fit) {
            gene.remove(position);
        }
    }
}

/// The position of the term that the last fit needed least.
fn weakest(gene: &Gene) -> usize {
    let uses = gene.products().iter().map(|product| product.use_in_fit).enumerate();
    uses.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position)
}

fn blend(own: f64, other: f64, share: f64) -> f64 {
    own + share * (other - own)
}

/// A normal step whose deviation is `width` of the range, kept inside the range.
fn step(value: f64, range: &RangeInclusive<f64>, width: f64, stream: &mut Stream) -> f64 {
    let deviation = width * (range.end() - range.start());
    (value + deviation * stream.sample::<f64, _>(StandardNormal)).clamp(*range.start(), *range.end())
}
