//! Denominators, read off directly: `u_t·q = p` is linear in the coefficients of both polynomials.

use epde_core::Term;
use epde_linalg::{Normal, SmallCholesky, axpy, dot};

use super::genome::Gene;
use super::table::{Table, degree, products};
use super::tree::{Fixed, Free, Outer, Summand, Tree};

/// The most summands of a denominator besides its constant, and how many denominators of each size are kept.
const LONGEST: usize = 3;
const KEPT: usize = 3;
/// The highest degree of a numerator, and the share of the rows that its terms may use up.
const DEGREE: i32 = 3;
const SHARE: usize = 3;

/// One over each of the denominators that leave least, whatever the numerator.
pub fn denominators(table: &Table) -> Vec<Gene> {
    let (mut numerator, mut factor) = (Vec::new(), SmallCholesky::default());
    let is_low = |term: &&Term| degree(term).is_some_and(|degree| degree <= DEGREE);
    for term in table.atoms.iter().map(|(term, _)| term).filter(is_low).take(table.rows() / SHARE) {
        numerator.push(table.column(term));
        if factor.push(|j| dot(&numerator[numerator.len() - 1], &numerator[j])).is_err() {
            numerator.pop();
        }
    }
    let leftover = |column: &Vec<f64>| {
        let mut shares: Vec<f64> = numerator.iter().map(|own| dot(own, column)).collect();
        factor.solve(&mut shares);
        let mut left = column.clone();
        numerator.iter().zip(shares).for_each(|(own, share)| axpy(-share, own, &mut left));
        left
    };
    let (terms, lhs) = (products(&table.states, 2), table.values(&table.round.current.lhs));
    let whole: Vec<Vec<f64>> = terms.iter().map(|term| table.project(&lhs, &table.values(term))).collect();
    let left: Vec<Vec<f64>> = whole.iter().map(leftover).collect();
    let [whole, left] = [whole, left].map(|columns| Normal::of(&columns, &table.target).curvature);

    // The first term is the constant, whose coefficient is one.
    let solved = |subset: Vec<usize>| {
        let mut factor = SmallCholesky::default();
        factor.factor(subset.len() - 1, |i, j| left[[subset[i + 1], subset[j + 1]]]).ok()?;
        let mut weights: Vec<f64> = subset.iter().map(|&k| -left[[k, 0]]).collect();
        factor.solve(&mut weights[1..]);
        weights[0] = 1.0;
        let q: Vec<(usize, f64)> = subset.into_iter().zip(weights).collect();
        let pairs = || q.iter().flat_map(|&(i, a)| q.iter().map(move |&(j, b)| ([i, j], a * b)));
        let [left, whole] = [&left, &whole].map(|gram| pairs().map(|(at, w)| w * gram[at]).sum::<f64>());
        Some((left / whole, q))
    };
    let (mut subsets, mut genes) = (vec![vec![0]], Vec::new());
    for _ in 0..LONGEST {
        let longer = |subset: &Vec<usize>| {
            Vec::from_iter((subset[subset.len() - 1] + 1..terms.len()).map(|k| [&subset[..], &[k]].concat()))
        };
        subsets = subsets.iter().flat_map(longer).collect();
        let mut ranked: Vec<_> = subsets.iter().cloned().filter_map(solved).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, q) in ranked.into_iter().take(KEPT) {
            let sum = q.into_iter().map(|(k, weight)| Summand::new(Free(weight), &terms[k]));
            genes.push(Gene::new(Tree::new(Outer::Power(Fixed(-1.0)), Vec::from_iter(sum)), &Term::ONE));
        }
    }
    genes
}
