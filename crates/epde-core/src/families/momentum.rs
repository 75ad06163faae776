//! The forces on an incompressible flow, with the pressure removed.
//!
//! Testing the momentum equations against the curl of a function, which has no divergence, removes the gradient of the
//! pressure (Reinbold, Gurevich and Grigoriev, 2020). That is the same as testing their curl against the function
//! itself, so the velocity has one scalar equation, in which each force is one operator.

use std::f64::consts::FRAC_PI_4;

use crate::calculus::{Differential, Polynomial};
use crate::{
    Equation, Expr, Factor, Function, Jet, Leaf, Member, Reach, Scope, Symbols, Term, Token, TokenFamily,
    Value,
};

/// The most wavenumbers that are tried for a steady force along each axis.
const MOST_WAVES: usize = 40;

/// The curls of the forces on a velocity that has no divergence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Momentum {
    velocity: Vec<usize>,
    space: Vec<usize>,
    variables: usize,
}

/// A vector term, and its curl.
struct Force {
    components: Vec<Polynomial>,
    curl: Polynomial,
}

/// A term of one component's equation, whose coefficient is `scale` times that at `source` in the curl's.
#[derive(Clone, Debug, PartialEq)]
pub struct Unfolded {
    /// The position on the right-hand side of the curl's equation.
    pub source: usize,
    /// The multiplier of that coefficient.
    pub scale: f64,
    /// The term.
    pub term: Term,
}

impl Momentum {
    /// The fields that may be a velocity: those that follow one another, in the order of x, y and z or its reverse.
    pub fn candidates(symbols: &Symbols) -> Vec<Self> {
        let (space, fields) = (symbols.space(), Vec::from_iter(0..symbols.fields));
        if space.len() < 2 {
            return Vec::new();
        }
        let both = |velocity: &[usize]| [velocity.to_vec(), velocity.iter().rev().copied().collect()];
        let of = |velocity| Self { velocity, space: space.clone(), variables: symbols.variables.len() };
        fields.windows(space.len()).flat_map(both).map(of).collect()
    }

    /// The components of the velocity, along x, y and z.
    pub fn velocity(&self) -> &[usize] {
        &self.velocity
    }

    /// The divergence, and the same with the first of its parts reversed, which carries as much noise.
    pub fn divergence_and_strain(&self) -> [Term; 2] {
        [1.0, -1.0].map(|first| {
            let parts =
                self.each(|index, u| u.derivative(self.space[index]).scaled([first, 1.0][index.min(1)]));
            parts.into_iter().sum::<Polynomial>().term()
        })
    }

    /// The curl of the acceleration, which is the left-hand side.
    pub fn lhs(&self) -> Term {
        self.curl(&self.each(|_, u| u.derivative(0))).term()
    }

    /// The right-hand side of one component without the pressure, from the curl's with its operators multiplied out.
    pub fn unfolded(&self, curl: &Equation, component: usize) -> Vec<Unfolded> {
        let of_force = |force: Force| {
            let (multiplier, first) = force.curl.terms().swap_remove(0);
            let source = curl.rhs.iter().position(|(_, term)| *term == first)?;
            let part = move |(scale, term): (f64, Term)| Unfolded { source, scale: scale / multiplier, term };
            Some(force.components[component].terms().into_iter().map(part))
        };
        let waves =
            curl.rhs.iter().enumerate().filter_map(|(source, (_, term))| self.shear(source, term, component));
        self.forces().into_iter().filter_map(of_force).flatten().chain(waves).collect()
    }

    /// The force along a component of a plane flow whose curl is this term, if that is a wave across the component.
    fn shear(&self, source: usize, wave: &Term, component: usize) -> Option<Unfolded> {
        let [Factor { token, .. }] = wave.factors() else { return None };
        let Expr::Call(function, phase) = &*token.expr else { return None };
        let (integral, sign) =
            if *function == Function::Sin { (Function::Cos, -1.0) } else { (Function::Sin, 1.0) };
        let (constants, across) = (wave.constants(), Leaf::Coordinate(self.space[1 - component]));
        let term = Token::new(Expr::clone(phase).call(integral), &constants).into();
        phase.leaves().contains(&across).then(|| Unfolded {
            source,
            scale: [-sign, sign][component] / constants[0],
            term,
        })
    }

    /// The curls of steady forces that alternate across a plane, as in Kolmogorov's flow.
    fn waves(&self, scope: &Scope) -> Vec<Term> {
        let along = |&axis: &usize| {
            let phase = Expr::from(Leaf::Slot(0)).times(Leaf::Coordinate(axis).into());
            let shifted = phase.clone().plus(Leaf::Slot(1).into()).call(Function::Sin);
            scope.summary.frequencies(axis).take(MOST_WAVES).flat_map(move |k| {
                let plain = [Function::Sin, Function::Cos].map(|f| Token::new(phase.clone().call(f), &[k]));
                plain
                    .into_iter()
                    .chain([FRAC_PI_4, -FRAC_PI_4].map(|shift| Token::new(shifted.clone(), &[k, shift])))
            })
        };
        let offered = self.space.len() == 2 && scope.reach > Reach::Narrow;
        self.space.iter().filter(|_| offered).flat_map(along).map(Term::from).collect()
    }

    /// The gradient of the pressure along a component. The pressure is the last variable of
    /// [`Symbols::with_pressure`].
    pub fn pressure_gradient(&self, component: usize) -> Term {
        Jet::along(self.variables, self.space[component], 1).into()
    }

    fn each(&self, component: impl Fn(usize, Polynomial) -> Polynomial) -> Vec<Polynomial> {
        self.velocity
            .iter()
            .enumerate()
            .map(|(index, &u)| component(index, Polynomial::product([u])))
            .collect()
    }

    /// In three dimensions it is the sum of the curl's components, which every force along an axis shows in.
    fn curl(&self, vector: &[Polynomial]) -> Polynomial {
        let planes = [(0, 1), (1, 2), (2, 0)].into_iter().take(if self.space.len() == 2 { 1 } else { 3 });
        let parts = |(a, b): (usize, usize)| {
            [vector[b].derivative(self.space[a]), vector[a].derivative(self.space[b]).scaled(-1.0)]
        };
        planes.flat_map(parts).sum()
    }

    /// Advection, friction along each axis, drag, and each other variable as a force along each axis. No two of their
    /// curls share a monomial.
    fn forces(&self) -> Vec<Force> {
        let (velocity, space) = (&self.velocity, &self.space);
        let plain = |components: Vec<Polynomial>| Force { curl: self.curl(&components), components };
        let operator =
            |of: &dyn Fn(usize) -> Differential| self.each(|index, _| of(velocity[index]).expanded(space));
        // Without divergence, advection is the divergence of a flux, which needs no derivative of the data.
        let mut forces = vec![Force {
            components: operator(&|of| Differential::Advection { velocity: velocity.clone(), of }),
            curl: self.curl(&operator(&|of| Differential::Transport { velocity: velocity.clone(), of })),
        }];
        forces.extend(space.iter().map(|&axis| plain(self.each(|_, u| u.laplacian(&[axis])))));
        forces.push(plain(self.each(|_, u| u)));
        for other in (0..self.variables).filter(|other| !velocity.contains(other)) {
            let along =
                |axis| self.each(|index, _| Polynomial::product([other]).scaled((index == axis).into()));
            forces.extend((0..space.len()).map(along).map(plain));
        }
        forces
    }
}

impl TokenFamily for Momentum {
    fn name(&self) -> &str {
        "momentum"
    }

    fn members(&self, _: &Symbols) -> Vec<Member> {
        Vec::new()
    }

    fn terms(&self, scope: &Scope) -> Vec<Term> {
        if scope.lead.variable != self.velocity[0] {
            return Vec::new();
        }
        let viscous = self.curl(&self.each(|_, u| u.laplacian(&self.space)));
        let varies =
            |jet: &Jet| self.space.iter().any(|&a| jet.orders[a] > 0 && scope.varies(jet.variable, a));
        let curls = self.forces().into_iter().map(|force| force.curl).chain([viscous]);
        curls
            .map(|curl| curl.term())
            .filter(|term| Term::jets_of([term]).iter().any(varies))
            .chain(self.waves(scope))
            .collect()
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }
}

impl Symbols {
    /// The names with one more variable, for a pressure that was not measured: `p`, unless that name is taken.
    pub fn with_pressure(&self) -> Self {
        let names = ["p".to_owned()].into_iter().chain((2..).map(|number| format!("p{number}")));
        let mut symbols = self.clone();
        symbols.variables.extend(names.filter(|name| !self.variables.contains(name)).take(1));
        symbols
    }
}
