//! Dynamics that no equation of the usual terms describes. They test whether a search admits it.

use crate::Problem;
use crate::etdrk4::Pde;
use crate::integrate::{delayed, ode, steps};
use crate::series::lorenz_stenflo;
use crate::space::Space;

pub(crate) const PROBLEMS: &[Problem] = &[
    // The rate depends on the state 17 units of time before.
    Problem::outside("mackey-glass", || {
        delayed(17.0, 24, 34, 1.2, |now, then| 0.2 * then / (1.0 + then.powi(10)) - 0.1 * now)
    }),
    // Three of the flow's four fields are not recorded. The one that is, comes first.
    Problem::outside("hidden-fields", || {
        ode("u", steps(1500, 0.025), &[[24.0, -2.0, 1.0, 0.5]], |t, [w, u, v, q]| {
            let [u_t, v_t, w_t, q_t] = lorenz_stenflo(t, [u, v, w, q]);
            [w_t, u_t, v_t, q_t]
        })
    }),
    // The spring meets a stop at u = -0.5, past which it is eight times as stiff.
    Problem::outside("bilinear-spring", || {
        ode("u", steps(600, 0.05), &[[3.0, 0.0]], |_, [u, p]| [p, -u - 7.0 * (u + 0.5).min(0.0) - 0.15 * p])
    }),
    // The law changes once, at t = 12.
    Problem::outside("switched-oscillator", || {
        ode("u", steps(500, 0.05), &[[2.0, 0.0]], |t, [u, p]| {
            [p, if t < 12.0 { -1.5 * u - 0.2 * p } else { -6.0 * u + 0.1 * p }]
        })
    }),
    // The restoring force grows as the power 0.4 of the displacement.
    Problem::outside("fractional-spring", || {
        ode("u", steps(600, 0.05), &[[4.0, 0.0]], |_, [u, p]| {
            [p, -2.0 * u.signum() * u.abs().powf(0.4) - 0.12 * p]
        })
    }),
    // The viscous term is the fractional Laplacian |k|^1.2, which is not local.
    Problem::outside("fractional-burgers", || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(20.0, 192),
            snapshots: (100, 0.04),
            substeps: 6,
            start: |space| [space.ripples(8, 16)],
            linear: |dx, _| [(-0.6 * dx.norm().powf(1.2)).into()],
            rest: |state| [-state.value(0) * state.dx(0)],
        })
    }),
];
