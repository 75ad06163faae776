//! What the survey times: every command, method, preprocessor, fitness and reader.

use super::cases::{self, Case, Feature};
use crate::inputs::Input::{self, Dense, Line, Plane, Series};

/// A command line, on an input and on one with ten times the samples.
pub struct Job {
    /// Arguments, separated by `|`. `FILE` stands for the input, and `TRUTH` for its equations.
    pub arguments: &'static str,
    pub extension: &'static str,
    pub inputs: [Case; 2],
}

const SHORT: [Input; 2] = [Series(300), Series(3_000)];
const LONG: [Input; 2] = [Series(10_000), Series(100_000)];
const HUGE: [Input; 2] = [Series(100_000), Series(1_000_000)];
const SMALL_LINE: [Input; 2] = [Line(20, 64), Line(100, 128)];
const LINE: [Input; 2] = [Line(200, 512), Line(1_000, 1_024)];
const PLANE: [Input; 2] = [Plane(80, 128), Plane(200, 256)];

pub fn all() -> anyhow::Result<Vec<Job>> {
    let of = |arguments, inputs| Job { arguments, extension: "npz", inputs };
    let job = |arguments, inputs: [Input; 2]| of(arguments, inputs.map(Case::from));
    let reader = |extension, inputs| Job { extension, ..job("init|FILE|--out|-", inputs) };
    let feature =
        |arguments, own: Feature, samples| of(arguments, [own.case(samples / 10), own.case(samples)]);
    Ok(vec![
        job("discover|FILE", SHORT),
        job("discover|FILE", HUGE),
        job("discover|FILE", [Dense(100_000), Dense(1_000_000)]),
        job("discover|FILE", LINE),
        job("discover|FILE", PLANE),
        of("discover|FILE", [Case::ring(20, 300), Case::ring(20, 3_000)]),
        of("discover|FILE", [Case::ring(64, 300), Case::ring(64, 3_000)]),
        of("discover|FILE", [Case::flow(6)?, Case::flow(60)?]),
        feature("discover|FILE", cases::STEPS, 10_000),
        feature("discover|FILE", cases::FREE_FORM, 10_000),
        feature("discover|FILE", cases::DELAY, 10_000),
        feature("discover|FILE", cases::MAP, 10_000),
        feature("discover|FILE", cases::STOCHASTIC, 100_000),
        feature("discover|FILE", cases::HIDDEN, 3_000),
        feature("discover|FILE", cases::MEDIUM, 400),
        feature("fit|u_tt = -k*u - c*u_t + b*f|FILE", cases::STEPS, 100_000),
        feature("fit|u_t = a*u - u*h; h_t = b*u*h - c*h|FILE", cases::HIDDEN, 3_000),
        feature("fit|TRUTH|FILE", cases::MEDIUM, 400),
        job("discover|FILE|--out|report|--overwrite", LONG),
        job("discover|FILE|--out|report|--overwrite", PLANE),
        job("discover|FILE|--preprocessor|finite-difference", LINE),
        job("discover|FILE|--preprocessor|chebyshev", LINE),
        job("discover|FILE|--preprocessor|spectral", LINE),
        job("discover|FILE|--preprocessor|spline", LINE),
        job("discover|FILE|--preprocessor|ann", SMALL_LINE),
        job("discover|FILE|--fitness|discrepancy", LONG),
        job("discover|FILE|--fitness|discrepancy", LINE),
        job("discover|FILE|--fitness|integrator", SHORT),
        job("discover|FILE|--fitness|integrator", SMALL_LINE),
        job("discover|FILE|--fitness|pinn", SMALL_LINE),
        job("sindy|FILE", HUGE),
        job("sindy|FILE", PLANE),
        job("sindy|FILE|--preprocessor|spline|--threshold|0.1|--degree|2", HUGE),
        job("sindy|FILE|--preprocessor|chebyshev|--threshold|0.1|--degree|2|--refit|false", HUGE),
        job("sindy|FILE|--bags|100", LONG),
        job("fit|TRUTH|FILE", HUGE),
        job("fit|TRUTH|FILE", PLANE),
        job("simulate|TRUTH|FILE", HUGE),
        job("simulate|TRUTH|FILE", LINE),
        job("inspect|FILE", HUGE),
        job("inspect|FILE", PLANE),
        reader("csv", HUGE),
        reader("csv", LINE),
        reader("xlsx", LONG),
        reader("npz", PLANE),
        reader("mat", PLANE),
        reader("h5", PLANE),
        reader("nc", PLANE),
    ])
}
