//! The four problems of the EPDE paper, on its grids.

use crate::Problem;
use crate::etdrk4::Pde;
use crate::integrate::{ode, steps};
use crate::space::Space;

const KDV_LENGTH: f64 = 60.0;

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::polynomial("burgers", &["u_t = 0.1*u_xx - u*u_x"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(16.0, 256),
            snapshots: (101, 0.1),
            substeps: 20,
            start: |space| [space.sample(|x, _| (-(x + 2.0).powi(2)).exp())],
            linear: |dx, _| [0.1 * dx * dx],
            rest: |state| [-state.value(0) * state.dx(0)],
        })
    }),
    Problem::polynomial("kdv", &["u_t = -u_xxx - 6*u*u_x"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(KDV_LENGTH, 512),
            snapshots: (201, 0.1),
            substeps: 20,
            start: |space| [space.sample(|x, _| soliton(0.5, x + 20.0) + soliton(0.25, x - 5.0))],
            linear: |dx, _| [-dx.powu(3)],
            rest: |state| [-6.0 * state.value(0) * state.dx(0)],
        })
    }),
    Problem::polynomial("van-der-pol", &["u_tt = -u + 0.2*u_t - 0.2*u^2*u_t"], || {
        let start = [3.0_f64.sqrt() / 2.0, 0.5];
        ode("u", steps(320, 0.05), &[start], |_, [u, p]| [p, -u + 0.2 * (1.0 - u * u) * p])
    }),
    Problem::polynomial("lotka-volterra", &["u_t = 20*u - 20*u*v", "v_t = -20*v + 20*u*v"], || {
        ode("uv", steps(301, 1.0 / 301.0), &[[4.0, 2.0]], |_, [u, v]| {
            [20.0 * u * (1.0 - v), 20.0 * v * (u - 1.0)]
        })
    }),
];

/// A KdV soliton at distance `x` from its peak. Its periodic images keep the state smooth at the ends.
fn soliton(height: f64, x: f64) -> f64 {
    let image = |shift: f64| height / ((height / 2.0).sqrt() * (x + shift)).cosh().powi(2);
    [-KDV_LENGTH, 0.0, KDV_LENGTH].into_iter().map(image).sum()
}
