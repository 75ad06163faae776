//! Calibration.

use std::time::Instant;

use clap::Parser;
use epde_catalogue::Problem;
use epde_core::{Equation, Symbols, Term};
use epde_data::{Dataset, NoiseKind, Run};
use epde_infer::{Estimate, Inference, Options, Verdict};
use rayon::prelude::*;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "")]
    only: String,
    #[arg(long, value_delimiter = ',', default_value = "0,1,5,20,50")]
    noise: Vec<f64>,
    #[arg(long, default_value_t = 2)]
    runs: u64,
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    #[arg(short, action = clap::ArgAction::Count)]
    verbose: u8,
    #[arg(long)]
    dim: Option<usize>,
}

fn shape(term: &Term) -> Term {
    term.with_constants(&vec![0.0; term.constants().len()])
}

/// (true, estimate, error)
fn matched(estimate: &Estimate, truth: &Equation) -> Option<Vec<(f64, f64, f64)>> {
    let e = &estimate.equation;
    if e.lhs != truth.lhs || e.rhs.len() != truth.rhs.len() {
        return None;
    }
    let unit = |t: &Term, s: &Term| {
        let mut plain = s.clone();
        plain = plain.times(&Term::ONE);
        shape(t) == shape(&plain) || {
            let at = |t: &Term, k: f64| {
                t.expr().evaluate::<f64>(&|l| {
                    0.3 + k + (format!("{l:?}").bytes().map(f64::from).sum::<f64>() % 7.0) / 9.0
                })
            };
            t.factors().len() == s.factors().len()
                && !t.constants().is_empty()
                && t.expr().leaves() == s.expr().leaves()
                && [0.0, 0.4].iter().all(|&k| (at(t, k) - at(s, k)).abs() < 0.1)
        }
    };
    truth
        .rhs
        .iter()
        .map(|(b, term)| {
            let j = e.rhs.iter().position(|(_, t)| unit(t, term))?;
            Some((*b, e.rhs[j].0, estimate.errors[j]))
        })
        .collect()
}

fn run(clean: &Dataset, level: f64, seed: u64) -> (Inference, f64) {
    let kind = if seed % 2 == 0 { NoiseKind::Rms } else { NoiseKind::Proportional };
    let data = clean.clone().with_noise(kind, level / 100.0, seed);
    let runs: Vec<_> = data
        .runs()
        .iter()
        .filter_map(|r| if let Run::Grid(g) = r { Some(g.clone()) } else { None })
        .collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let start = Instant::now();
    let result =
        pool.install(|| epde_infer::discover(&Symbols::of(&data), &runs, &Options::default(), &()).unwrap());
    (result, start.elapsed().as_secs_f64())
}

fn main() {
    let args = Args::parse();
    if args.verbose > 1 {
        let level = if args.verbose > 2 { tracing::Level::TRACE } else { tracing::Level::DEBUG };
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_target(false)
            .with_level(false)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .init();
    }
    let problems: Vec<Problem> = epde_catalogue::all()
        .into_iter()
        .filter(|p| args.only.split(',').any(|o| p.name.contains(o)))
        .collect();
    let lines: Vec<(String, [f64; 7])> = problems
        .par_iter()
        .with_max_len(1)
        .map(|problem| {
            let clean = problem.dataset();
            let mut total = [0.0; 7];
            if args.dim.is_some_and(|d| d != clean.axes().len().min(2)) {
                return (String::new(), total);
            }
            let symbols = Symbols::of(&clean);
            let truth: Vec<Equation> =
                problem.truth.iter().map(|t| symbols.parse_equation(t).unwrap()).collect();
            let (mut line, mut notes) = (format!("{:24}", problem.name), String::new());
            for &level in &args.noise {
                let (mut marks, mut errors, mut time) = (String::new(), Vec::new(), 0.0f64);
                let count = if level == 0.0 { 1 } else { args.runs };
                for seed in args.first_seed..args.first_seed + count {
                    let (result, seconds) =
                        std::thread::scope(|s| s.spawn(|| run(&clean, level, seed)).join().unwrap());
                    time += seconds / count as f64;
                    let pairs: Option<Vec<_>> =
                        result.model.as_ref().filter(|_| !truth.is_empty()).and_then(|m| {
                            m.equations.iter().zip(&truth).map(|(e, t)| matched(e, t)).collect()
                        });
                    let letter = match result.verdict {
                        Verdict::Found => 'f',
                        Verdict::Ambiguous => 'a',
                        Verdict::Approximate => 'x',
                        Verdict::None => 'n',
                    };
                    let found = result.verdict == Verdict::Found;
                    marks.push(if pairs.is_some() {
                        letter.to_ascii_uppercase()
                    } else if found {
                        '!'
                    } else {
                        letter
                    });
                    total[0] += 1.0;
                    total[1] += f64::from(u8::from(pairs.is_some()));
                    total[2] += f64::from(u8::from(found));
                    total[3] += f64::from(u8::from(found && pairs.is_none()));
                    total[6] += seconds;
                    if args.verbose > 0
                        && pairs.is_none()
                        && (found || !truth.is_empty())
                        && let Some(model) = &result.model
                    {
                        let texts: Vec<_> = model
                            .equations
                            .iter()
                            .map(|e| symbols.equation_text_with(&e.equation, |_, x| format!("{x:.3}")))
                            .collect();
                        notes += &format!(
                            "\n      {level}% s{seed} {letter} [{:.1}] {}",
                            model.equations[0].misfit,
                            texts.join("; ")
                        );
                    }
                    for (t, b, e) in pairs.into_iter().flatten().flatten() {
                        errors.push(100.0 * (b / t - 1.0).abs());
                        if level > 0.0 {
                            total[4] += 1.0;
                            total[5] += f64::from(u8::from((b - t).abs() < 1.96 * e));
                        }
                    }
                }
                line += &format!(
                    " | {marks} {:5.2} {time:.2}s",
                    errors.iter().sum::<f64>() / errors.len().max(1) as f64
                );
            }
            (format!("{line} c{:.0}{notes}\n", 100.0 * total[5] / total[4]), total)
        })
        .collect();
    lines.iter().for_each(|l| print!("{}", l.0));
    let t: Vec<f64> = (0..7).map(|i| lines.iter().map(|l| l.1[i]).sum()).collect();
    println!(
        "runs {} right {} found {} wrong-found {} coverage {:.1}% time {:.1}",
        t[0],
        t[1],
        t[2],
        t[3],
        100.0 * t[5] / t[4],
        t[6]
    );
}
