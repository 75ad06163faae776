//! Partial equations with polynomial terms. A second-order equation's state is the field, then its rate.

use std::f64::consts::TAU;

use epde_data::{Axis, Dataset};
use ndarray::Array2;
use rustfft::num_complex::Complex64;

use crate::Problem;
use crate::etdrk4::Pde;
use crate::integrate::steps;
use crate::space::Space;

pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::polynomial("advection-diffusion", &["u_t = -1.3*u_x + 0.25*u_xx"], || {
        closed_form([Axis::T, Axis::X], steps(80, 0.05), steps(140, 0.1), |t, x| {
            let puff = |mass: f64, centre: f64, variance: f64| {
                mass * normal(x - centre - 1.3 * t, variance + 0.5 * t)
            };
            puff(1.0, 2.0, 0.3) + puff(-0.8, 4.0, 0.5) + puff(1.6, 7.0, 0.9)
        })
    }),
    Problem::polynomial("fisher-kpp", &["u_t = 0.15*u_xx + 1.2*u - 1.2*u^2"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(20.0, 160),
            snapshots: (100, 0.05),
            substeps: 5,
            start: |space| [space.sample(|x, _| 2.5 * normal(x + 4.0, 0.4) + 0.3 * normal(x - 3.0, 0.7))],
            linear: |dx, _| [0.15 * dx * dx + 1.2],
            rest: |state| [-1.2 * state.value(0).pow2()],
        })
    }),
    Problem::polynomial("allen-cahn", &["u_t = 0.08*u_xx + u - u^3"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(12.0, 192),
            snapshots: (100, 0.04),
            substeps: 5,
            start: |space| [space.ripples(7, 1)],
            linear: |dx, _| [0.08 * dx * dx + 1.0],
            rest: |state| [-state.value(0).powi(3)],
        })
    }),
    Problem::polynomial("klein-gordon", &["u_tt = 0.8*u_xx - 1.5*u - 0.6*u^3"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(20.0, 160),
            snapshots: (120, 0.07),
            substeps: 10,
            start: |space| [1.5 * space.ripples(5, 2), space.ripples(4, 3)],
            linear: |_, _| [Complex64::ZERO; 2],
            rest: |state| {
                [state.value(1), state.apply(0, |dx, _| 0.8 * dx * dx - 1.5) - 0.6 * state.value(0).powi(3)]
            },
        })
    }),
    Problem::polynomial("telegraph", &["u_tt = 1.44*u_xx - 0.5*u_t"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(16.0, 128),
            snapshots: (100, 0.06),
            substeps: 10,
            start: |space| [space.ripples(7, 4), space.ripples(3, 5)],
            linear: |_, _| [0.0.into(), (-0.5).into()],
            rest: |state| [state.value(1), state.apply(0, |dx, _| 1.44 * dx * dx)],
        })
    }),
    Problem::polynomial("modified-kdv", &["u_t = -0.5*u_xxx - 3*u^2*u_x"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(30.0, 320),
            snapshots: (240, 0.02),
            substeps: 25,
            start: |space| [0.7 * space.ripples(4, 6)],
            linear: |dx, _| [-0.5 * dx.powu(3)],
            rest: |state| [-3.0 * state.value(0).pow2() * state.dx(0)],
        })
    }),
    Problem::polynomial("swift-hohenberg", &["u_t = -0.6*u - 2*u_xx - u_xxxx - u^3"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(50.0, 256),
            snapshots: (150, 0.05),
            substeps: 8,
            start: |space| [space.ripples(11, 7)],
            linear: |dx, _| [-0.6 - 2.0 * dx * dx - dx.powu(4)],
            rest: |state| [-state.value(0).powi(3)],
        })
    }),
    Problem::polynomial("kpz", &["u_t = 0.3*u_xx + 0.4*u_x^2"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(14.0, 160),
            snapshots: (100, 0.03),
            substeps: 6,
            start: |space| [1.5 * space.ripples(4, 8)],
            linear: |dx, _| [0.3 * dx * dx],
            rest: |state| [0.4 * state.dx(0).pow2()],
        })
    }),
    Problem::polynomial("porous-medium", &["u_t = 0.2*u*u_xx + 0.2*u_x^2"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(12.0, 160),
            snapshots: (100, 0.025),
            substeps: 10,
            start: |space| [space.ripples(4, 9).exp()],
            linear: |_, _| [Complex64::ZERO],
            rest: |state| [0.2 * (state.value(0) * state.apply(0, |dx, _| dx * dx) + state.dx(0).pow2())],
        })
    }),
    Problem::polynomial(
        "schnakenberg",
        &["u_t = 0.05*u_xx + 0.2 - u + u^2*v", "v_t = 0.6*v_xx + 0.9 - u^2*v"],
        || {
            Pde::solve(Pde {
                names: "uv",
                space: Space::line(14.0, 160),
                snapshots: (150, 0.05),
                substeps: 6,
                start: |space| [1.0 + 0.5 * space.ripples(5, 10), 0.9 + 0.4 * space.ripples(3, 11)],
                linear: |dx, _| [0.05 * dx * dx - 1.0, 0.6 * dx * dx],
                rest: |state| {
                    let reaction = state.value(0).pow2() * state.value(1);
                    [&reaction + 0.2, 0.9 - reaction]
                },
            })
        },
    ),
    Problem::polynomial(
        "dispersive-sivashinsky",
        &["u_t = -u*u_x - 1.2*u_xx - 0.3*u_xxx - 0.9*u_xxxx"],
        || {
            Pde::solve(Pde {
                names: "u",
                space: Space::line(45.0, 256),
                snapshots: (300, 0.1),
                substeps: 30,
                start: |space| [space.ripples(7, 12)],
                linear: |dx, _| [-1.2 * dx * dx - 0.3 * dx.powu(3) - 0.9 * dx.powu(4)],
                rest: |state| [-state.value(0) * state.dx(0)],
            })
        },
    ),
    Problem::polynomial("logistic-2d", &["u_t = 0.3*u_xx + 0.12*u_yy + 0.8*u - 0.5*u^2"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::plane((12.0, 48), (10.0, 40)),
            snapshots: (40, 0.05),
            substeps: 4,
            start: |space| [1.2 + 0.7 * space.ripples(3, 13)],
            linear: |dx, dy| [0.3 * dx * dx + 0.12 * dy * dy + 0.8],
            rest: |state| [-0.5 * state.value(0).pow2()],
        })
    }),
    Problem::polynomial("membrane-2d", &["u_tt = 1.1*u_xx + 0.6*u_yy - 0.3*u_t"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::plane((10.0, 40), (9.0, 36)),
            snapshots: (50, 0.12),
            substeps: 6,
            start: |space| [space.ripples(3, 14), space.ripples(2, 15)],
            linear: |_, _| [0.0.into(), (-0.3).into()],
            rest: |state| [state.value(1), state.apply(0, |dx, dy| 1.1 * dx * dx + 0.6 * dy * dy)],
        })
    }),
    Problem::polynomial("helmholtz", &["u_xx = -0.64*u_yy - 9*u"], || {
        closed_form([Axis::X, Axis::Y], steps(90, 0.08), steps(80, 0.07), |x, y| {
            let wave = |n: f64| (3.0 * (x * (0.47 * n).cos() + y * (0.47 * n).sin() / 0.8) + n * n).cos();
            (1..=7).map(|n| wave(n.into()) / f64::from(n + 2)).sum()
        })
    }),
];

/// The density of the normal distribution with mean 0.
pub(crate) fn normal(x: f64, variance: f64) -> f64 {
    (-x * x / (2.0 * variance)).exp() / (TAU * variance).sqrt()
}

/// A field `u` given by a formula of two coordinates.
pub(crate) fn closed_form(
    axes: [Axis; 2],
    first: Vec<f64>,
    second: Vec<f64>,
    u: fn(f64, f64) -> f64,
) -> Dataset {
    let values = Array2::from_shape_fn((first.len(), second.len()), |(i, j)| u(first[i], second[j]));
    Dataset::on_grid(vec![(axes[0], first), (axes[1], second)], vec![("u", values.into_dyn())])
        .expect("the formula is finite")
}
