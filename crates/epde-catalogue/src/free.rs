//! First-order laws whose terms no list holds: fitted exponents, ratios, and functions of sums and inverses.

use crate::Problem;
use crate::integrate::{ode, steps};

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::free("richards-growth", &["u_t = 0.9*u - 0.2*u^1.7"], || {
        ode("u", steps(300, 0.04), &[[0.1], [2.0], [25.0]], |_, [u]| [0.9 * u - 0.2 * u.powf(1.7)])
    }),
    Problem::free("self-repression", &["u_t = 3/(2 + u^2.7) - 0.2*u"], || {
        ode("u", steps(300, 0.04), &[[0.05], [1.0], [8.0]], |_, [u]| [3.0 / (2.0 + u.powf(2.7)) - 0.2 * u])
    }),
    Problem::free("thermal-ignition", &["u_t = 0.4 - 0.9*u + 12*exp(-4/u)"], || {
        ode("u", steps(300, 0.03), &[[0.2], [1.1], [1.6], [16.0]], |_, [u]| {
            [0.4 - 0.9 * u + 12.0 * (-4.0 / u).exp()]
        })
    }),
    Problem::free("bistable-neuron", &["u_t = -0.8*u + 2/(1 + exp(5 - 4*u))"], || {
        ode("u", steps(300, 0.03), &[[-1.0], [1.2], [1.3], [4.0]], |_, [u]| {
            [-0.8 * u + 2.0 / (1.0 + (5.0 - 4.0 * u).exp())]
        })
    }),
    Problem::free("heat-pulse", &["u_t = -0.5*u + 2*exp(-0.7*(t - 6)^2)"], || {
        ode("u", steps(300, 0.05), &[[2.0], [-1.0]], |t, [u]| {
            [-0.5 * u + 2.0 * (-0.7 * (t - 6.0).powi(2)).exp()]
        })
    }),
    Problem::free("power-incidence", &["u_t = -0.5*u*v^1.3", "v_t = 0.5*u*v^1.3 - 0.3*v"], || {
        ode("uv", steps(300, 0.05), &[[3.0, 0.1], [1.0, 2.0], [5.0, 0.02]], |_, [u, v]| {
            let incidence = 0.5 * u * v.powf(1.3);
            [-incidence, incidence - 0.3 * v]
        })
    }),
    Problem::free(
        "contois-chemostat",
        &["u_t = 1.5 - 0.3*u - 1.8*u*v/(u + 0.7*v)", "v_t = 0.9*u*v/(u + 0.7*v) - 0.3*v"],
        || {
            ode("uv", steps(300, 0.05), &[[8.0, 0.1], [1.0, 5.0], [6.0, 3.0]], |_, [u, v]| {
                let growth = 0.9 * u * v / (u + 0.7 * v);
                [1.5 - 0.3 * u - 2.0 * growth, growth - 0.3 * v]
            })
        },
    ),
    Problem::free(
        "lagged-phases",
        &["u_t = 1 + 0.7*sin(v - u + 0.5)", "v_t = 2.6 + 0.4*sin(u - v + 0.5)"],
        || {
            ode("uv", steps(300, 0.05), &[[0.0, 1.0], [3.0, -2.0]], |_, [u, v]| {
                [1.0 + 0.7 * (v - u + 0.5).sin(), 2.6 + 0.4 * (u - v + 0.5).sin()]
            })
        },
    ),
];
