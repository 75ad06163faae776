//! The operators of vector calculus that laws of fields are written in.

use std::iter::repeat_n;

use super::polynomial::{Polynomial, ROUNDING};
use crate::{Equation, Symbols};

/// The highest power of a field in a mobility or under a Laplacian.
const HIGHEST_POWER: usize = 3;

/// An operator applied to variables, which are given by position. A velocity has one for each axis of space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each formula documents its variant")]
pub enum Differential {
    /// ∇²(uⁿ).
    Laplacian { of: usize, power: usize },
    /// a·∇²u.
    Diffusion { rate: usize, of: usize },
    /// ∇⁴u.
    Biharmonic { of: usize },
    /// ∇a·∇b.
    Gradients([usize; 2]),
    /// v·∇u.
    Advection { velocity: Vec<usize>, of: usize },
    /// ∇·(u·v).
    Transport { velocity: Vec<usize>, of: usize },
    /// ∇·(mⁿ·∇u).
    Flux { mobility: usize, power: usize, of: usize },
    /// ∇·(uⁿ·∇∇²u).
    Capillary { of: usize, power: usize },
}

impl Differential {
    /// The operators that are common in the equation of a field, among these variables in a space of so many axes.
    /// The components of a velocity follow one another.
    pub fn common(field: usize, variables: &[usize], dimensions: usize) -> Vec<Self> {
        let of = field;
        let mut all = vec![Self::Biharmonic { of }, Self::Gradients([of; 2])];
        all.extend((1..=HIGHEST_POWER).map(|power| Self::Laplacian { of, power }));
        for &other in variables.iter().filter(|&&other| other != of) {
            all.extend([
                Self::Laplacian { of: other, power: 1 },
                Self::Flux { mobility: of, power: 1, of: other },
            ]);
        }
        for velocity in variables.windows(dimensions).map(<[_]>::to_vec) {
            all.extend([
                Self::Advection { velocity: velocity.clone(), of },
                Self::Transport { velocity, of },
            ]);
        }
        all
    }

    /// The rarer ones, with the same arguments.
    pub fn rare(field: usize, variables: &[usize]) -> Vec<Self> {
        let of = field;
        let mut all: Vec<Self> = (1..=HIGHEST_POWER).map(|power| Self::Capillary { of, power }).collect();
        all.extend([Self::Flux { mobility: of, power: HIGHEST_POWER, of }, Self::Diffusion { rate: of, of }]);
        for &other in variables.iter().filter(|&&other| other != of) {
            all.extend([
                Self::Gradients([of, other]),
                Self::Gradients([other; 2]),
                Self::Diffusion { rate: other, of },
                Self::Diffusion { rate: of, of: other },
                Self::Flux { mobility: other, power: 1, of },
            ]);
        }
        all
    }

    /// The operator multiplied out, over these axes of space.
    pub fn expanded(&self, space: &[usize]) -> Polynomial {
        let raised = |variable: usize, power: usize| Polynomial::product(repeat_n(variable, power));
        let plain = |variable: usize| raised(variable, 1);
        let sum = |part: &dyn Fn(usize, usize) -> Polynomial| {
            space.iter().enumerate().map(|(index, &axis)| part(index, axis)).sum()
        };
        let flux = |mobility: Polynomial, potential: Polynomial| {
            sum(&|_, axis| mobility.times(&potential.derivative(axis)).derivative(axis))
        };
        match *self {
            Self::Laplacian { of, power } => raised(of, power).laplacian(space),
            Self::Diffusion { rate, of } => plain(rate).times(&plain(of).laplacian(space)),
            Self::Biharmonic { of } => plain(of).laplacian(space).laplacian(space),
            Self::Gradients([a, b]) => {
                sum(&|_, axis| plain(a).derivative(axis).times(&plain(b).derivative(axis)))
            }
            Self::Advection { ref velocity, of } => {
                sum(&|index, axis| plain(velocity[index]).times(&plain(of).derivative(axis)))
            }
            Self::Transport { ref velocity, of } => {
                sum(&|index, axis| Polynomial::product([velocity[index], of]).derivative(axis))
            }
            Self::Flux { mobility, power, of } => flux(raised(mobility, power), plain(of)),
            Self::Capillary { of, power } => flux(raised(of, power), plain(of).laplacian(space)),
        }
    }

    /// The operators whose components an equation holds with one common coefficient: each with that coefficient, and
    /// the positions of its components on the right-hand side.
    pub(crate) fn found_in(equation: &Equation, symbols: &Symbols) -> Vec<(Self, f64, Vec<usize>)> {
        let (space, variables) = (symbols.space(), Vec::from_iter(0..symbols.variables.len()));
        if space.is_empty() {
            return Vec::new();
        }
        let located = |operator: Self| {
            let parts = operator.expanded(&space).terms();
            let position = |part| equation.rhs.iter().position(|(_, term)| term == part);
            let positions: Vec<usize> =
                parts.iter().map(|(_, part)| position(part)).collect::<Option<_>>()?;
            let ratio = |index: usize| equation.rhs[positions[index]].0 / parts[index].0;
            let common = ratio(0);
            let tied = (1..parts.len()).all(|index| (ratio(index) - common).abs() <= ROUNDING * common.abs());
            (tied && parts.len() > 1).then_some((operator, common, positions))
        };
        let all =
            [Self::common(equation.field, &variables, space.len()), Self::rare(equation.field, &variables)];
        let mut held: Vec<_> = all.into_iter().flatten().filter_map(located).collect();
        held.sort_by_key(|(_, _, positions)| std::cmp::Reverse(positions.len()));
        let mut found: Vec<(Self, f64, Vec<usize>)> = Vec::new();
        for next in held {
            if found.iter().flat_map(|(_, _, taken)| taken).all(|position| !next.2.contains(position)) {
                found.push(next);
            }
        }
        found
    }
}
