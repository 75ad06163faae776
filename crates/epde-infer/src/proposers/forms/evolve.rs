//! The genomes as a problem for MOEA/DD: the residual against the description length.

use std::rc::Rc;

use epde_moea::{Problem, Stream};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::archive::{Archive, Scored};
use super::dictionary::Dictionary;
use super::genome::Genome;
use super::moves::{longer, simpler};

/// The most genes of an offspring.
const MOST_GENES: usize = 3;
/// The chance that a mutation brings in a new gene, and is no small change.
const FRESH: f64 = 0.3;

pub struct Breeding<'a> {
    pub archive: &'a Archive<'a>,
    pub dictionary: &'a Dictionary,
    /// What the first population is drawn from. It is not empty.
    pub founders: Vec<Rc<Scored>>,
}

impl Problem for Breeding<'_> {
    type Genome = Genome;

    fn objectives(&self) -> usize {
        2
    }

    fn random(&self, stream: &mut Stream) -> Genome {
        self.founders[stream.random_range(0..self.founders.len())].genome.clone()
    }

    /// The parents share out their genes, and each offspring keeps one parent's plain terms.
    fn crossover(&self, parents: [&Genome; 2], stream: &mut Stream) -> [Genome; 2] {
        let mut offspring = parents.map(|parent| Genome { plain: parent.plain.clone(), genes: Vec::new() });
        for (side, parent) in parents.into_iter().enumerate() {
            for gene in &parent.genes {
                let genes = &mut offspring[side ^ usize::from(stream.random_bool(0.3))].genes;
                if genes.len() < MOST_GENES
                    && genes.iter().all(|own| own.shape().0 != gene.shape().0 || parent.genes.contains(own))
                {
                    genes.push(gene.clone());
                }
            }
        }
        offspring
    }

    fn mutate(&self, genome: &mut Genome, stream: &mut Stream) {
        let near = if stream.random_bool(FRESH) {
            Vec::new()
        } else {
            [longer, simpler].map(|moves| moves(self.archive.table, genome)).concat()
        };
        if let Some(next) = near.choose(stream) {
            *genome = next.clone();
            return;
        }
        let replaced = stream.random_range(0..MOST_GENES);
        if replaced < genome.genes.len() {
            genome.genes.remove(replaced);
        }
        genome.genes.extend(self.dictionary.genes().choose(stream).cloned());
    }

    /// Each genome becomes what its fit makes of it.
    fn evaluate(&mut self, genomes: &mut [Genome]) -> Vec<Vec<f64>> {
        let objectives = |genome: &mut Genome| {
            let Some(scored) = self.archive.develop(genome.clone()) else { return vec![f64::INFINITY; 2] };
            *genome = scored.genome.clone();
            vec![self.archive.table.merit(scored.residual, 0.0), scored.price]
        };
        genomes.iter_mut().map(objectives).collect()
    }
}
