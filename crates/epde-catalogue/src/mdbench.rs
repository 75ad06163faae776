//! The equations of MDBench (Bideh, Georgievska and Gryak, 2025) that its data can identify, on grids and from states
//! of our own. The flows are periodic, where MDBench's pass a cylinder.

use std::f64::consts::{PI, TAU};

use epde_data::{Axis, Dataset, Role, Run};
use ndarray::{Array1, Array2, Array3, ArrayD};
use rustfft::num_complex::Complex64;

use crate::Problem;
use crate::etdrk4::{Pde, State};
use crate::fields::{closed_form, normal};
use crate::integrate::steps;
use crate::space::Space;

/// All but Burgers' equation and KdV, which are among the EPDE paper's.
pub(crate) const PROBLEMS: &[Problem] = &[
    Problem::polynomial("advection", &["u_t = -0.1*u_x"], || {
        closed_form([Axis::T, Axis::X], steps(201, 0.01), steps(256, 1.0 / 256.0), |t, x| {
            let phase = TAU * (x - 0.1 * t);
            0.7 * (2.0 * phase + 1.0).sin() + 0.4 * (5.0 * phase).sin()
        })
    }),
    Problem::polynomial("kuramoto-sivashinsky", &["u_t = -u*u_x - u_xx - u_xxxx"], || {
        Pde::solve(Pde {
            names: "u",
            space: Space::line(32.0 * PI, 512),
            snapshots: (251, 0.4),
            substeps: 16,
            start: |space| [space.sample(|x, _| (x / 16.0).cos() * (1.0 + (x / 16.0).sin()))],
            linear: |dx, _| [-dx * dx - dx.powu(4)],
            rest: |state| [-state.value(0) * state.dx(0)],
        })
    }),
    Problem::polynomial("advection-diffusion-2d", &["u_t = 0.25*u_x + 0.5*u_y + 0.5*u_xx + 0.5*u_yy"], plume),
    Problem::polynomial("heat-in-soil", &["u_t = 9.6e-7*u_xx"], || {
        let times = Array1::linspace(300.0, 172_800.0, 576).to_vec();
        closed_form([Axis::T, Axis::X], times, steps(51, 0.03), soil)
    }),
    Problem::polynomial(
        "schrodinger",
        &["u_t = -0.5*v_xx - u^2*v - v^3", "v_t = 0.5*u_xx + u^3 + u*v^2"],
        breather,
    ),
    Problem::polynomial(
        "lambda-omega",
        &[
            "u_t = 0.1*u_xx + 0.1*u_yy + u - u^3 - u*v^2 + u^2*v + v^3",
            "v_t = 0.1*v_xx + 0.1*v_yy + v - u^2*v - v^3 - u^3 - u*v^2",
        ],
        || {
            Pde::solve(Pde {
                names: "uv",
                space: Space::plane((14.0, 96), (14.0, 96)),
                snapshots: (81, 0.05),
                substeps: 1,
                start: |space| [space.ripples(2, 16), space.ripples(2, 17)],
                linear: |dx, dy| [0.1 * (dx * dx + dy * dy) + 1.0; 2],
                rest: |state| {
                    let (u, v) = (state.value(0), state.value(1));
                    let square = u.pow2() + v.pow2();
                    [(&v - &u) * &square, -(u + v) * square]
                },
            })
        },
    ),
    Problem::polynomial(
        "navier-stokes",
        &[
            "u_t = 0.005*u_xx + 0.005*u_yy - u*u_x - v*u_y - p_x",
            "v_t = 0.005*v_xx + 0.005*v_yy - u*v_x - v*v_y - p_y",
        ],
        flow,
    ),
    Problem::polynomial(
        "species-in-a-flow",
        &[
            "a_t = 0.01*a_xx + 0.01*a_yy - u*a_x - v*a_y - 10*a*b",
            "b_t = 0.01*b_xx + 0.01*b_yy - u*b_x - v*b_y - 10*a*b",
            "c_t = 0.01*c_xx + 0.01*c_yy - u*c_x - v*c_y + 10*a*b - 10*c",
        ],
        species,
    ),
];

/// A puff that drifts and spreads.
fn plume() -> Dataset {
    let (t, x) = (steps(61, 0.1), Array1::linspace(-5.0, 5.0, 51).to_vec());
    let u = Array3::from_shape_fn((61, 51, 51), |(k, i, j)| {
        normal(x[i] + 0.25 * t[k], 0.5 + t[k]) * normal(x[j] + 0.5 * t[k], 0.5 + t[k])
    });
    Dataset::on_grid(vec![(Axis::T, t), (Axis::X, x.clone()), (Axis::Y, x)], vec![("u", u.into_dyn())])
        .expect("the formula is finite")
}

/// Ground at ten degrees, whose surface then swings by ten each day. No heat passes the bottom.
fn soil(t: f64, depth: f64) -> f64 {
    let (diffusivity, rhythm, bottom) = (9.6e-7, 7.27e-5, 1.5);
    let wavenumber = Complex64::new(0.0, rhythm / diffusivity).sqrt();
    let daily =
        Complex64::cis(rhythm * t) * (wavenumber * (bottom - depth)).cosh() / (wavenumber * bottom).cosh();
    let modes = (0..).map(|n| (f64::from(n) + 0.5) * PI / bottom).map(|k| (k, diffusivity * k * k));
    let transients = modes.take_while(|(_, rate)| rate * t < 36.0).map(|(k, rate)| {
        2.0 / (bottom * k) * rhythm * rate / (rate * rate + rhythm * rhythm)
            * (k * depth).sin()
            * (-rate * t).exp()
    });
    10.0 + 10.0 * (daily.im + transients.sum::<f64>())
}

/// The real and imaginary parts of the bound pair of solitons that starts as 2·sech(x).
fn breather() -> Dataset {
    let (t, x) = (steps(501, PI / 500.0), Array1::linspace(-5.0, 5.0, 512).to_vec());
    let wave = Array2::from_shape_fn((t.len(), x.len()), |(k, i)| {
        let (t, cosh) = (t[k], |n: f64| (n * x[i]).cosh());
        4.0 * Complex64::cis(t / 2.0) * (cosh(3.0) + 3.0 * Complex64::cis(4.0 * t) * cosh(1.0))
            / (cosh(4.0) + 4.0 * cosh(2.0) + 3.0 * (4.0 * t).cos())
    });
    let parts = vec![("u", wave.mapv(|z| z.re).into_dyn()), ("v", wave.mapv(|z| z.im).into_dyn())];
    Dataset::on_grid(vec![(Axis::T, t), (Axis::X, x)], parts).expect("the formula is finite")
}

fn tank() -> Space {
    Space::plane((1.6, 64), (1.6, 64))
}

/// A velocity with no divergence.
fn stirred(space: &Space) -> [Array1<f64>; 2] {
    let stream = 0.1 * space.ripples(3, 18);
    [space.apply(&stream, |_, dy| dy), space.apply(&stream, |dx, _| -dx)]
}

/// v·∇ of a field.
fn advection(space: &Space, [u, v]: &[Array1<f64>; 2], field: &Array1<f64>) -> Array1<f64> {
    u * space.apply(field, |dx, _| dx) + v * space.apply(field, |_, dy| dy)
}

/// The advection of each component of a velocity, and the pressure that keeps the velocity free of divergence.
fn inertia(space: &Space, velocity: &[Array1<f64>; 2]) -> ([Array1<f64>; 2], Array1<f64>) {
    let [along, across] = velocity.each_ref().map(|part| advection(space, velocity, part));
    let inverse = |dx: Complex64, dy: Complex64| match dx * dx + dy * dy {
        Complex64::ZERO => Complex64::ZERO,
        laplacian => -laplacian.inv(),
    };
    let pressure = space.apply(&along, |dx, dy| dx * inverse(dx, dy))
        + space.apply(&across, |dx, dy| dy * inverse(dx, dy));
    ([along, across], pressure)
}

/// The acceleration of the velocity in the last two fields, but for friction.
fn acceleration<const N: usize>(state: &State<N>) -> [Array1<f64>; 2] {
    let ([along, across], pressure) = inertia(state.space, &[state.value(N - 2), state.value(N - 1)]);
    [-along - state.space.apply(&pressure, |dx, _| dx), -across - state.space.apply(&pressure, |_, dy| dy)]
}

/// Decaying vortices, with the pressure as an input.
fn flow() -> Dataset {
    let solved = Pde::solve(Pde {
        names: "uv",
        space: tank(),
        snapshots: (60, 0.015),
        substeps: 1,
        start: stirred,
        linear: |dx, dy| [0.005 * (dx * dx + dy * dy); 2],
        rest: acceleration,
    });
    let (space, run) = (tank(), solved.runs()[0].as_grid().expect("it was solved on a grid"));
    let [u, v] = [0, 1].map(|field| run.values[field].clone());
    let frames = u.outer_iter().zip(v.outer_iter());
    let pressures =
        frames.flat_map(|(u, v)| inertia(&space, &[u, v].map(|part| part.iter().copied().collect())).1);
    let p = ArrayD::from_shape_vec(u.shape(), pressures.collect()).expect("one value for each point");
    let axes = [vec![(Axis::T, run.grid.coordinates(0).to_vec())], space.axes()].concat();
    with_inputs(
        Dataset::on_grid(axes, vec![("u", u), ("v", v), ("p", p)]).expect("the solution is finite"),
        2,
    )
}

/// A + B → C, which decays, in the same flow. The velocity is an input.
fn species() -> Dataset {
    let solved = Pde::solve(Pde {
        names: "abcuv",
        space: tank(),
        snapshots: (60, 0.01),
        substeps: 1,
        start: |space| {
            let ([a, b, c], [u, v]) =
                ([19, 20, 21].map(|variant| space.ripples(2, variant).exp()), stirred(space));
            [0.3 * a, 0.3 * b, 0.1 * c, u, v]
        },
        linear: |dx, dy| [0.01, 0.01, 0.01, 0.005, 0.005].map(|rate| rate * (dx * dx + dy * dy)),
        rest: |state| {
            let velocity = [state.value(3), state.value(4)];
            let [a, b, c] = [0, 1, 2].map(|field| advection(state.space, &velocity, &state.value(field)));
            let (made, [u, v]) = (10.0 * state.value(0) * state.value(1), acceleration(state));
            [-a - &made, -b - &made, made - c - 10.0 * state.value(2), u, v]
        },
    });
    with_inputs(solved, 3)
}

/// The dataset with only its first variables as fields.
fn with_inputs(dataset: Dataset, fields: usize) -> Dataset {
    let (axes, mut variables, runs): (_, _, Vec<Run>) = dataset.into_parts();
    variables[fields..].iter_mut().for_each(|variable| variable.role = Role::Input);
    Dataset::new(axes, variables, runs).expect("inputs follow the fields")
}
