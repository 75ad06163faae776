//! Equations that need more than products of fields and derivatives.

use epde_data::Axis;
use ndarray::Array1;

use crate::Problem;
use crate::fields::{closed_form, normal};
use crate::integrate::{ode, steps};

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::wide("damped-pendulum", &["u_tt = -3.2*sin(u) - 0.25*u_t"], || {
        ode("u", steps(400, 0.04), &[[0.0, 5.0], [-2.9, 0.0]], |_, [u, p]| [p, -3.2 * u.sin() - 0.25 * p])
    }),
    Problem::wide("forced-oscillator", &["u_tt = -5*u - 0.3*u_t + 2.5*cos(0.9*t)"], || {
        ode("u", steps(500, 0.05), &[[2.0, 0.0], [-1.0, 3.0]], |t, [u, p]| {
            [p, -5.0 * u - 0.3 * p + 2.5 * (0.9 * t).cos()]
        })
    }),
    Problem::wide("toda-oscillator", &["u_tt = 1.4 - 0.7*exp(u) - 0.1*u_t"], || {
        ode("u", steps(600, 0.05), &[[-5.0, 0.0]], |_, [u, p]| [p, 1.4 - 0.7 * u.exp() - 0.1 * p])
    }),
    Problem::wide("airy", &["u_tt = -0.8*t*u"], || {
        ode("u", steps(400, 0.04), &[[1.0, 0.5]], |t, [u, p]| [p, -0.8 * t * u])
    }),
    Problem::wide("bessel", &["u_tt = -4*u - u_t/t"], || {
        let times = Array1::linspace(0.5, 12.5, 401).to_vec();
        ode("u", times, &[[1.5, 1.0]], |t, [u, p]| [p, -4.0 * u - p / t])
    }),
    Problem::wide("saturating-harvest", &["u_t = 0.25*u - 2*u/(0.8 + u)"], || {
        ode("u", steps(200, 0.03), &[[1.5], [4.0], [6.5], [8.0]], |_, [u]| [0.25 * u - 2.0 * u / (0.8 + u)])
    }),
    Problem::wide("fokker-planck", &["u_t = 0.2*u_xx + 0.6*x*u_x + 0.6*u"], || {
        closed_form(
            [Axis::T, Axis::X],
            steps(90, 0.025),
            Array1::linspace(-5.0, 5.0, 161).to_vec(),
            |t, x| {
                let (pull, settled) = ((-0.6 * t).exp(), 0.2 / 0.6);
                let cloud = |mass: f64, centre: f64, variance: f64| {
                    mass * normal(x - centre * pull, settled + (variance - settled) * pull * pull)
                };
                cloud(0.3, -3.0, 0.12) + cloud(0.2, 0.3, 0.08) + cloud(0.5, 2.8, 0.6)
            },
        )
    }),
];
