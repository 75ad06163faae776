//! Fitting the constants inside terms, such as a frequency.

use epde_core::{Projection, Term};
use epde_linalg::{axpy, dot};

use crate::library::{Id, Library};
use crate::whiten::{Whitener, constant_columns, regress};

const MOST_STEPS: usize = 15;
const MOST_SHORTENINGS: usize = 4;
/// The fit ends when a step promises less than this share of the residual.
const CONVERGED: f64 = 1e-3;

/// Terms with their whitened columns and least-squares fit.
struct Trial {
    terms: Vec<Term>,
    columns: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
    residual: Vec<f64>,
    energy: f64,
}

impl Trial {
    fn new(terms: Vec<Term>, columns: Vec<Vec<f64>>, target: &[f64]) -> Option<Self> {
        let (coefficients, _) = regress(&columns, target)?;
        let mut residual = target.to_vec();
        columns.iter().zip(&coefficients).for_each(|(column, b)| axpy(-b, column, &mut residual));
        Some(Self { terms, columns, coefficients, energy: dot(&residual, &residual), residual })
    }
}

/// The terms with the constants that minimise the residual in a fixed metric, and that residual.
/// Each Gauss-Newton step moves the constants, and then solves for the coefficients afresh.
pub fn refine(library: &Library, metric: &Whitener, lead: Id, ids: &[Id]) -> Option<(Vec<Term>, f64)> {
    let target = metric.apply(library.column(lead));
    let terms = ids.iter().map(|&id| library.term(id).clone()).collect();
    let mut at =
        Trial::new(terms, ids.iter().map(|&id| metric.apply(library.column(id))).collect(), &target)?;
    for _ in 0..MOST_STEPS {
        let slopes = at
            .terms
            .iter()
            .zip(&at.coefficients)
            .flat_map(|(term, &b)| constant_columns(library, metric, term, b));
        let jacobian: Vec<Vec<f64>> = at.columns.iter().cloned().chain(slopes).collect();
        let Some((step, _)) =
            regress(&jacobian, &at.residual).filter(|(_, gain)| *gain > CONVERGED * at.energy)
        else {
            break;
        };
        let moved = |shortenings: usize| {
            let mut moves = step[ids.len()..].iter().map(|change| change * 0.3f64.powi(shortenings as i32));
            let (mut terms, mut columns) = (at.terms.clone(), at.columns.clone());
            for (term, column) in
                terms.iter_mut().zip(&mut columns).filter(|(term, _)| !term.constants().is_empty())
            {
                let constants: Vec<f64> =
                    term.constants().iter().zip(&mut moves).map(|(c, change)| c + change).collect();
                *term = term.with_constants(&constants);
                *column = metric.apply(&library.weak.column(term));
            }
            Trial::new(terms, columns, &target).filter(|next| next.energy < at.energy)
        };
        let Some(next) = (0..MOST_SHORTENINGS).find_map(moved) else { break };
        at = next;
    }
    Some((at.terms, at.energy))
}
