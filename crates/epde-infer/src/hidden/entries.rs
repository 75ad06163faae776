//! The ways in which a hidden state h can enter a measured equation, and the first guess that each gives.
//!
//! If u_t = m·h + p, with m one or a measured field, then h is about (u_t − p)/m. Any multiple of h, plus a linear
//! function of the measured fields, is as good a state. So the coefficient of m·h is one, and p holds no multiple of m.

use epde_core::observations::Observed;
use epde_core::{Equation, Expr, Jet, Samples, Symbols, Term};
use epde_linalg::{Banded, Normal, axpy};
use epde_solver::Track;
use ndarray::Array1;

use super::monomials;

#[derive(Clone, Debug)]
pub struct Entry {
    pub hidden: usize,
    /// The measured field whose equation holds the state, and what multiplies it there.
    pub field: usize,
    multiplier: Term,
    rest: Rest,
}

/// What becomes of p.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rest {
    /// The guess leaves it out, and the system holds it.
    Free,
    /// The guess fits its linear part, which the data show only where m comes near zero.
    Guessed,
    /// It is part of the state. Where the other equations are linear in the state, no fit could tell them apart.
    Absent,
}

impl Entry {
    /// Every entry of the field after so many measured ones.
    pub fn all(hidden: usize) -> Vec<Self> {
        let ways = |multiplier: Term| {
            let rests = [Rest::Free, if multiplier == Term::ONE { Rest::Absent } else { Rest::Guessed }];
            let pairs = rests.into_iter().flat_map(|rest| (0..hidden).map(move |field| (field, rest)));
            pairs.map(move |(field, rest)| Self { hidden, field, multiplier: multiplier.clone(), rest })
        };
        monomials(hidden, 1).into_iter().flat_map(ways).collect()
    }

    /// The term whose coefficient sets the state's scale.
    pub fn term(&self) -> Term {
        self.multiplier.times(&Jet::of(self.hidden).into())
    }

    /// The position of that coefficient among all of a system.
    pub fn position(&self, system: &[Equation]) -> Option<usize> {
        let before: usize = system[..self.field].iter().map(|equation| equation.rhs.len()).sum();
        Some(before + system[self.field].rhs.iter().position(|(_, term)| *term == self.term())?)
    }

    /// The full quadratic system, and the tracks with a guess of the hidden state.
    pub fn start(
        &self,
        symbols: &Symbols,
        runs: &[Observed],
        tracks: &[Track],
    ) -> Option<(Vec<Equation>, Vec<Track>)> {
        let absorbed =
            Vec::from_iter(monomials(self.hidden, 1).iter().map(|term| term.times(&self.multiplier)));
        let mut rest = monomials(self.hidden, 1);
        rest.retain(|term| self.rest == Rest::Guessed && !absorbed.contains(term));
        let tracks = self.guessed(&rest, runs, tracks)?;
        let equation = |field: usize| {
            let held = Vec::from_iter((field == self.field).then(|| (1.0, self.term())));
            let mut terms = monomials(symbols.variables.len(), 2);
            let is_fixed =
                |term: &Term| self.rest == Rest::Absent || absorbed.contains(term) || *term == self.term();
            terms.retain(|term| field != self.field || !is_fixed(term));
            let mut target = increments(&tracks, runs, field);
            held.iter().for_each(|(_, term)| axpy(-1.0, &integrals(&tracks, runs, term), &mut target));
            let columns = Vec::from_iter(terms.iter().map(|term| integrals(&tracks, runs, term)));
            let (coefficients, _) = Normal::of(&columns, &target).solve()?;
            let rhs = held.into_iter().chain(coefficients.into_iter().zip(terms)).collect();
            Some(Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs })
        };
        Some(((0..symbols.fields).map(equation).collect::<Option<_>>()?, tracks))
    }

    /// The tracks with the smooth h, and the multiples of `rest`, that explain the field's rate best.
    fn guessed(&self, rest: &[Term], runs: &[Observed], tracks: &[Track]) -> Option<Vec<Track>> {
        let rate = Jet::along(self.field, 0, 1);
        let (mut quotients, mut lefts) = (Vec::new(), vec![Vec::new(); rest.len() + 1]);
        for (run, track) in runs.iter().zip(tracks) {
            let mut nodes = track.nodes.clone();
            run.supply(&mut nodes, &[rate]);
            let multiplier = values(&nodes, &self.multiplier.expr());
            let smoother = smoother(&multiplier, stride(track, run))?;
            let sides = [rate.into()].into_iter().chain(rest.iter().map(Term::expr));
            let quotient = |(side, left): (Expr, &mut Vec<f64>)| {
                let side = values(&nodes, &side);
                let mut quotient = Vec::from_iter(side.iter().zip(&multiplier).map(|(y, m)| y * m));
                smoother.forward(&mut quotient);
                smoother.backward(&mut quotient);
                left.extend((0..side.len()).map(|i| side[i] - multiplier[i] * quotient[i]));
                quotient
            };
            quotients.push(Vec::from_iter(sides.zip(&mut lefts).map(quotient)));
        }
        let (multiples, _) = Normal::of(&lefts[1..], &lefts[0]).solve()?;
        let guessed = |(track, mut quotients): (&Track, Vec<Vec<f64>>)| {
            let (mut track, mut state) = (track.clone(), quotients.remove(0));
            multiples.iter().zip(&quotients).for_each(|(multiple, own)| axpy(-multiple, own, &mut state));
            track.nodes.insert(Jet::of(self.hidden), Array1::from(state).into_dyn());
            track
        };
        Some(tracks.iter().zip(quotients).map(guessed).collect())
    }
}

fn values(nodes: &Samples, expr: &Expr) -> Vec<f64> {
    nodes.values(expr).iter().copied().collect()
}

/// The nodes for each function of a run's spline.
fn stride(track: &Track, run: &Observed) -> usize {
    (track.nodes.grid().len() / run.resolution()[0]).max(1)
}

/// The factor of Whittaker's smoother with weights m², which keeps what lasts longer than a stride.
fn smoother(multiplier: &[f64], stride: usize) -> Option<epde_linalg::BandedCholesky> {
    let mean_square = epde_linalg::dot(multiplier, multiplier) / multiplier.len() as f64;
    let (penalty, mut matrix) =
        (mean_square * (stride as f64 / 3.0).powi(4), Banded::zeros(multiplier.len(), 2));
    multiplier.iter().enumerate().for_each(|(i, m)| matrix.add(i, i, m * m));
    let difference = [1.0, -2.0, 1.0];
    for first in 0..multiplier.len().saturating_sub(2) {
        for (i, j) in (0..3).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            matrix.add(first + i, first + j, penalty * difference[i] * difference[j]);
        }
    }
    matrix.cholesky().ok()
}

/// Something of the times and an expression's values, over windows of two strides.
fn over_windows(tracks: &[Track], runs: &[Observed], expr: &Expr, of: fn(&[f64], &[f64]) -> f64) -> Vec<f64> {
    let of_track = |(track, run): (&Track, &Observed)| {
        let (times, values, width) =
            (track.nodes.grid().coordinates(0), values(&track.nodes, expr), 2 * stride(track, run));
        let windows = times.windows(width + 1).zip(values.windows(width + 1));
        Vec::from_iter(windows.map(|(times, values)| of(times, values)))
    };
    tracks.iter().zip(runs).flat_map(of_track).collect()
}

fn increments(tracks: &[Track], runs: &[Observed], field: usize) -> Vec<f64> {
    over_windows(tracks, runs, &Jet::of(field).into(), |_, values| values[values.len() - 1] - values[0])
}

fn integrals(tracks: &[Track], runs: &[Observed], term: &Term) -> Vec<f64> {
    over_windows(tracks, runs, &term.expr(), |times, values| {
        times.windows(2).zip(values.windows(2)).map(|(t, y)| (t[1] - t[0]) * y[0].midpoint(y[1])).sum()
    })
}
