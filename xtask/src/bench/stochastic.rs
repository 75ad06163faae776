//! The stochastic Lorenz system, beside PASTIS.

use std::path::Path;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use epde::config::Kind;
use epde::{Axis, Dataset, Discovery};
use epde_core::{Equation, Symbols};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{Distribution, StandardNormal};
use serde_json::json;

use super::contest::{Entry, Pair};
use super::peer::Peer;

const FIELDS: [&str; 3] = ["u", "v", "w"];
const DRIFT: [&str; 3] = ["u_t = 10*v - 10*u", "v_t = 28*u - v - u*w", "w_t = u*v - 8/3*w"];
const DIFFUSION: f64 = 100.0;
/// The samples of a run, the time between them, and the Euler steps that each takes.
const SAMPLES: usize = 30_001;
const STEP: f64 = 0.01;
const SUBSTEPS: usize = 20;
const RUNS: u64 = 10;
/// The peer repeats its work for this long, so that its fastest run leaves out its compilation.
const REPEAT_FOR: f64 = 15.0;

fn path(seed: u64) -> Result<Dataset> {
    let (mut rng, mut state, mut paths) =
        (StdRng::seed_from_u64(seed), [1.0, 1.0, 20.0], [(); 3].map(|()| Vec::new()));
    let h = STEP / SUBSTEPS as f64;
    for _ in 0..SAMPLES {
        paths.iter_mut().zip(state).for_each(|(path, value)| path.push(value));
        for _ in 0..SUBSTEPS {
            let [u, v, w]: [f64; 3] = state;
            for (value, rate) in
                state.iter_mut().zip([10.0 * (v - u), u * (28.0 - w) - v, u * v - 8.0 / 3.0 * w])
            {
                let kick: f64 = StandardNormal.sample(&mut rng);
                *value += h * rate + (2.0 * DIFFUSION * h).sqrt() * kick;
            }
        }
    }
    Ok(Dataset::series(
        (0..SAMPLES).map(|i| STEP * i as f64).collect::<Vec<_>>(),
        FIELDS.into_iter().zip(paths),
    )?)
}

/// Whether the terms without noise are those of the law.
fn is_exact(symbols: &Symbols, texts: &[String]) -> Result<bool> {
    let drift = |text: &str| -> Result<_> {
        let mut equation: Equation = symbols.parse_equation(text)?;
        equation.rhs.retain(|(_, term)| !term.expr().any(&|part| part.as_noise().is_some()));
        Ok(equation.structure())
    };
    let found = texts.iter().map(|text| drift(text)).collect::<Result<Vec<_>>>()?;
    Ok(found == DRIFT.into_iter().map(drift).collect::<Result<Vec<_>>>()?)
}

/// The mean time of each side, and how many runs it gets exactly right.
pub fn against_pastis(folder: &Path, time_limit: f64) -> Result<Pair> {
    let mut sides = [(0.0, 0); 2];
    for seed in 0..RUNS {
        let data = path(seed)?;
        let (symbols, start) = (Symbols::of(&data), ThreadTime::now());
        let outcome = Discovery::new(&data).kind(Kind::Stochastic).run()?;
        let seconds = start.elapsed().as_secs_f64();
        let ours = outcome.model.into_iter().flat_map(|model| model.equations).map(|own| own.text).collect();

        let run = data.runs()[0].as_grid().context("a series lies on a grid")?;
        std::fs::write(folder.join("data.npz"), epde_io::to_npz(&[Axis::T], &symbols.variables, run)?)?;
        let request = json!({"work": "drift", "axes": ["t"], "fields": FIELDS, "repeat_for": REPEAT_FOR, "time_limit": time_limit});
        let reply = Peer::Pastis.ask(folder, &request)?;
        let answers = [(seconds, ours), (reply.seconds.unwrap_or(time_limit), reply.systems.concat())];
        for ((total, exact), (seconds, texts)) in sides.iter_mut().zip(answers) {
            (*total, *exact) = (*total + seconds, *exact + usize::from(is_exact(&symbols, &texts)?));
        }
    }
    let [ours, theirs] = sides.map(|(total, exact)| Entry {
        seconds: total / RUNS as f64,
        cut: false,
        answer: format!("right in {exact} of {RUNS}"),
        peak_mib: None,
    });
    Ok(("stochastic / PASTIS".to_owned(), ours, theirs))
}
