//! Changes of the hidden variable, which rewrite a system and leave its fit as it is.

use std::collections::{BTreeMap, HashSet};

use epde_core::{Equation, Jet, Real, Term};
use epde_solver::Track;

use super::monomials;
use crate::policy::Price;

/// A coefficient has cancelled if it is less than this share of its parts.
const CANCELLED: f64 = 0.015;

/// The new state is `sign·h − amount·by`, where `by` is one or a measured field.
#[derive(Clone)]
pub struct Change {
    hidden: usize,
    sign: f64,
    amount: f64,
    by: Term,
}

/// For each field and term, the parts of its coefficient, each with the power of the amount that multiplies it.
type Parts = BTreeMap<(usize, Term), Vec<(f64, i32)>>;

/// The convention prefers the fewest terms, then the fewest constants, and then the shortest description.
fn preference(system: &[Equation]) -> (usize, usize, Real) {
    let terms = || system.iter().flat_map(|own| own.terms().skip(1));
    let length: f64 = terms().map(|term| Price::of_term(term).length).sum();
    (terms().count(), terms().filter(|&term| *term == Term::ONE).count(), length.into())
}

/// The forms that one or two shifts lead to and that the convention prefers, the best first. A term may
/// only seem to cancel, so each needs a fit.
pub fn preferred(system: &[Equation], hidden: usize) -> Vec<(Vec<Change>, Vec<Equation>)> {
    let (own, mut forms) = (preference(system), Vec::new());
    for (first, once) in Change::shifts(system, hidden).filter(|(_, once)| preference(once).0 <= own.0 + 2) {
        forms.extend(
            Change::shifts(&once, hidden).map(|(second, twice)| (vec![first.clone(), second], twice)),
        );
        forms.push((vec![first], once));
    }
    forms.retain(|(_, form)| preference(form) < own);
    forms.sort_by_cached_key(|(shifts, form)| (preference(form), shifts.len()));
    let mut seen = HashSet::new();
    forms.retain(|(_, form)| seen.insert(Vec::from_iter(form.iter().map(Equation::structure))));
    forms
}

impl Change {
    pub fn mirror(hidden: usize) -> Self {
        Self { hidden, sign: -1.0, amount: 0.0, by: Term::ONE }
    }

    /// The shifts that cancel a term of the system, each with the system that it gives.
    fn shifts(system: &[Equation], hidden: usize) -> impl Iterator<Item = (Self, Vec<Equation>)> {
        let along = move |by: Term| {
            let shift = |amount: f64| Self { hidden, sign: 1.0, amount, by: by.clone() };
            let root = |parts: Vec<(f64, i32)>| {
                let of = |power: i32| parts.iter().filter(|own| own.1 == power).map(|own| own.0).sum::<f64>();
                -of(0) / of(1)
            };
            let roots = shift(0.0).parts(system).into_values().map(root);
            Vec::from_iter(roots.filter(|root| root.is_normal()).map(shift))
        };
        monomials(hidden, 1).into_iter().flat_map(along).map(|shift| (shift.clone(), shift.system(system)))
    }

    fn parts(&self, system: &[Equation]) -> Parts {
        let (state, mut parts) = (Term::from(Jet::of(self.hidden)), Parts::new());
        let mut add = |field: usize, from: &Equation, scale: f64, power: i32| {
            for (coefficient, term) in &from.rhs {
                let degree = term.factors().iter().find(|own| own.token.as_jet() == state.as_jet());
                let degree = degree.map_or(0, |own| own.power);
                // The binomial expansion of the old state's power.
                let mut value = scale * coefficient * self.sign.powi(degree);
                for k in 0..=degree {
                    let term = term.times(&state.pow(-k)).times(&self.by.pow(k));
                    parts.entry((field, term)).or_default().push((value, power + k));
                    value *= f64::from(degree - k) / f64::from(k + 1);
                }
            }
        };
        system
            .iter()
            .for_each(|own| add(own.field, own, if own.field == self.hidden { self.sign } else { 1.0 }, 0));
        self.by.as_jet().into_iter().for_each(|by| add(self.hidden, &system[by.variable], -1.0, 1));
        parts
    }

    /// The system in the new state, without the terms that cancel.
    pub fn system(&self, system: &[Equation]) -> Vec<Equation> {
        let mut changed =
            Vec::from_iter(system.iter().map(|own| Equation { rhs: Vec::new(), ..own.clone() }));
        for ((field, term), parts) in self.parts(system) {
            let parts = parts.iter().map(|&(value, power)| value * self.amount.powi(power));
            let (sum, size) = (parts.clone().sum::<f64>(), parts.map(f64::abs).sum::<f64>());
            changed[field].rhs.extend((sum.abs() > CANCELLED * size).then_some((sum, term)));
        }
        changed
    }

    /// The tracks with the new state.
    pub fn tracks(&self, tracks: &[Track]) -> Vec<Track> {
        let (jet, mut tracks) = (Jet::of(self.hidden), tracks.to_vec());
        for Track { nodes, .. } in &mut tracks {
            let state = self.sign * &nodes.values(&jet.into()) - self.amount * &nodes.values(&self.by.expr());
            nodes.insert(jet, state);
        }
        tracks
    }
}

#[cfg(test)]
mod tests {
    use epde_core::Symbols;
    use epde_data::Axis;

    use super::*;

    #[test]
    fn a_shift_by_a_measured_field_gives_lorenzs_own_form() {
        let symbols =
            Symbols { axes: vec![Axis::T], variables: ["u", "w", "h"].map(Into::into).into(), fields: 3 };
        let parse = |text: &str| symbols.parse_model(text).unwrap().equations().to_vec();
        let given = parse("u_t = h; w_t = 0.1*u*h + u^2 - 3*w; h_t = 270*u - 11*h - 10*u*w");
        let truth = parse("u_t = h - 10*u; w_t = 0.1*u*h - 3*w; h_t = 280*u - h - 10*u*w");
        let is_true = |(own, truth): (&Equation, &Equation)| {
            let near =
                |(value, term): &(f64, Term)| own.coefficient(term).is_some_and(|c| (c - value).abs() < 1e-9);
            own.rhs.len() == truth.rhs.len() && truth.rhs.iter().all(near)
        };
        assert!(preferred(&given, 2).iter().any(|(_, form)| form.iter().zip(&truth).all(is_true)));
    }
}
