//! Ordinary equations with polynomial terms. A second-order equation's state is the field, then its rate.

use crate::Problem;
use crate::integrate::{ode, steps};

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::polynomial("logistic", &["u_t = 0.9*u - 0.15*u^2"], || {
        ode("u", steps(150, 0.05), &[[0.2], [13.0]], |_, [u]| [0.9 * u - 0.15 * u * u])
    }),
    Problem::polynomial("bistable", &["u_t = 0.3 + 1.2*u - 0.8*u^3"], || {
        ode("u", steps(160, 0.025), &[[-2.2], [-0.15], [-0.45], [2.3]], |_, [u]| {
            [0.3 + 1.2 * u - 0.8 * u.powi(3)]
        })
    }),
    Problem::polynomial("damped-oscillator", &["u_tt = -4.5*u - 0.35*u_t"], || {
        ode("u", steps(300, 0.05), &[[2.0, 0.0]], |_, [u, p]| [p, -4.5 * u - 0.35 * p])
    }),
    Problem::polynomial("double-well", &["u_tt = 1.3*u - 0.7*u^3 - 0.15*u_t"], || {
        ode("u", steps(700, 0.05), &[[2.8, 0.0]], |_, [u, p]| [p, 1.3 * u - 0.7 * u.powi(3) - 0.15 * p])
    }),
    Problem::polynomial("rayleigh", &["u_tt = -1.7*u + 0.8*u_t - 0.3*u_t^3"], || {
        let starts = [[0.1, 0.0], [4.0, 0.0]];
        ode("u", steps(400, 0.04), &starts, |_, [u, p]| [p, -1.7 * u + 0.8 * p - 0.3 * p.powi(3)])
    }),
    Problem::polynomial("anharmonic", &["u_tt = -2*u + 0.6*u^2"], || {
        ode("u", steps(250, 0.06), &[[2.8, 0.0], [0.0, 1.5]], |_, [u, p]| [p, -2.0 * u + 0.6 * u * u])
    }),
    Problem::polynomial("linear-spiral", &["u_t = -0.3*u + 1.8*v", "v_t = -1.1*u - 0.15*v"], || {
        ode("uv", steps(200, 0.07), &[[1.5, -1.0]], |_, [u, v]| [-0.3 * u + 1.8 * v, -1.1 * u - 0.15 * v])
    }),
    Problem::polynomial("brusselator", &["u_t = 1.1 - 3.7*u + u^2*v", "v_t = 2.7*u - u^2*v"], || {
        ode("uv", steps(600, 0.025), &[[0.3, 0.5], [1.4, 2.2]], |_, [u, v]| {
            [1.1 - 3.7 * u + u * u * v, 2.7 * u - u * u * v]
        })
    }),
    Problem::polynomial(
        "fitzhugh-nagumo",
        &["u_t = 0.4 + u - 0.35*u^3 - v", "v_t = 0.12 + 0.2*u - 0.14*v"],
        || {
            ode("uv", steps(600, 0.07), &[[-2.0, -1.2], [1.0, 2.2]], |_, [u, v]| {
                [0.4 + u - 0.35 * u.powi(3) - v, 0.12 + 0.2 * u - 0.14 * v]
            })
        },
    ),
    Problem::polynomial(
        "hopf",
        &["u_t = 0.4*u - 1.6*v - 0.3*u^3 - 0.3*u*v^2", "v_t = 1.6*u + 0.4*v - 0.3*u^2*v - 0.3*v^3"],
        || {
            ode("uv", steps(300, 0.03), &[[0.15, 0.0], [2.5, 0.0], [-1.8, 2.1]], |_, [u, v]| {
                let growth = 0.4 - 0.3 * (u * u + v * v);
                [growth * u - 1.6 * v, growth * v + 1.6 * u]
            })
        },
    ),
    Problem::polynomial(
        "competition",
        &["u_t = 1.5*u - 0.5*u^2 - 0.9*u*v", "v_t = v - 0.6*u*v - 0.4*v^2"],
        || {
            ode("uv", steps(150, 0.04), &[[0.2, 0.1], [0.1, 0.5], [4.0, 2.5], [1.5, 4.0]], |_, [u, v]| {
                [u * (1.5 - 0.5 * u - 0.9 * v), v * (1.0 - 0.6 * u - 0.4 * v)]
            })
        },
    ),
    Problem::polynomial("glycolysis", &["u_t = -u + 0.07*v + u^2*v", "v_t = 0.55 - 0.07*v - u^2*v"], || {
        ode("uv", steps(500, 0.06), &[[0.1, 0.2], [1.2, 1.6]], |_, [u, v]| {
            let flux = (0.07 + u * u) * v;
            [flux - u, 0.55 - flux]
        })
    }),
    Problem::polynomial("rossler", &["u_t = -v - w", "v_t = u + 0.25*v", "w_t = 0.3 + u*w - 4.5*w"], || {
        ode("uvw", steps(1500, 0.03), &[[3.0, -5.0, 0.2]], |_, [u, v, w]| {
            [-v - w, u + 0.25 * v, 0.3 + w * (u - 4.5)]
        })
    }),
    Problem::polynomial(
        "shimizu-morioka",
        &["u_t = v", "v_t = u - 0.8*v - u*w", "w_t = -0.4*w + u^2"],
        || {
            ode("uvw", steps(1000, 0.08), &[[0.3, 0.2, 0.1]], |_, [u, v, w]| {
                [v, u - 0.8 * v - u * w, u * u - 0.4 * w]
            })
        },
    ),
    Problem::polynomial(
        "damped-top",
        &["u_t = -0.1*u + 0.9*v*w", "v_t = -0.05*v - 1.3*u*w", "w_t = -0.15*w + 0.5*u*v"],
        || {
            ode("uvw", steps(400, 0.03), &[[0.5, 2.5, 0.8], [2.0, -0.5, -1.8]], |_, [u, v, w]| {
                [0.9 * v * w - 0.1 * u, -1.3 * u * w - 0.05 * v, 0.5 * u * v - 0.15 * w]
            })
        },
    ),
    Problem::polynomial("henon-heiles", &["u_tt = -u - 2*u*v", "v_tt = -v - u^2 + v^2"], || {
        ode("uv", steps(600, 0.1), &[[0.0, -0.1, 0.5, 0.1], [0.2, 0.3, -0.1, 0.25]], |_, [u, v, p, q]| {
            [p, q, -u - 2.0 * u * v, -v - u * u + v * v]
        })
    }),
    Problem::polynomial(
        "lorenz",
        &["x_t = -10*x + 10*y", "y_t = 28*x - y - x*z", "z_t = x*y - 2.6666666666666665*z"],
        || {
            ode("xyz", steps(1000, 0.01), &[[-8.0, 8.0, 27.0]], |_, [x, y, z]| {
                [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z]
            })
        },
    ),
    Problem::polynomial(
        "lorenz-stenflo",
        &["u_t = -2*u + 2*v + 1.5*q", "v_t = 26*u - v - u*w", "w_t = u*v - 0.7*w", "q_t = -u - 2*q"],
        || ode("uvwq", steps(1500, 0.02), &[[1.0, 2.0, 20.0, -1.0]], lorenz_stenflo),
    ),
];

/// The chaotic flow of four fields.
pub(crate) fn lorenz_stenflo(_: f64, [u, v, w, q]: [f64; 4]) -> [f64; 4] {
    [2.0 * (v - u) + 1.5 * q, u * (26.0 - w) - v, u * v - 0.7 * w, -u - 2.0 * q]
}
