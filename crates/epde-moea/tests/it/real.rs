//! Problems on the unit cube, with simulated binary crossover and polynomial mutation.

use epde_moea::{Problem, Stream};
use rand::RngExt;

/// One over the distribution index plus one.
const SPREAD: f64 = 1.0 / 21.0;

pub struct Real<F> {
    pub variables: usize,
    pub function: F,
}

impl<F: Fn(&[f64]) -> Vec<f64>> Problem for Real<F> {
    type Genome = Vec<f64>;

    fn objectives(&self) -> usize {
        (self.function)(&vec![0.5; self.variables]).len()
    }

    fn random(&self, stream: &mut Stream) -> Vec<f64> {
        (0..self.variables).map(|_| stream.random()).collect()
    }

    fn crossover(&self, parents: [&Vec<f64>; 2], stream: &mut Stream) -> [Vec<f64>; 2] {
        let [mut first, mut second] = parents.map(Vec::clone);
        for (a, b) in first.iter_mut().zip(&mut second) {
            if stream.random() {
                let exponent = if stream.random() { SPREAD } else { -SPREAD };
                let (middle, half) =
                    (a.midpoint(*b), (*a - *b) / 2.0 * stream.random::<f64>().powf(exponent));
                let half = if stream.random() { half } else { -half };
                (*a, *b) = ((middle + half).clamp(0.0, 1.0), (middle - half).clamp(0.0, 1.0));
            }
        }
        [first, second]
    }

    fn mutate(&self, genome: &mut Vec<f64>, stream: &mut Stream) {
        for x in genome {
            if stream.random_ratio(1, self.variables as u32) {
                let step = 1.0 - stream.random::<f64>().powf(SPREAD);
                *x = (*x + if stream.random() { step } else { -step }).clamp(0.0, 1.0);
            }
        }
    }

    fn evaluate(&mut self, genomes: &mut [Vec<f64>]) -> Vec<Vec<f64>> {
        genomes.iter().map(|x| (self.function)(x)).collect()
    }
}

/// A ZDT problem whose front is `f2 = shape(f1, 1)`.
pub fn zdt(x: &[f64], shape: fn(f64, f64) -> f64) -> Vec<f64> {
    let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / (x.len() - 1) as f64;
    vec![x[0], g * shape(x[0], g)]
}

pub fn zdt1(x: &[f64]) -> Vec<f64> {
    zdt(x, |f, g| 1.0 - (f / g).sqrt())
}
