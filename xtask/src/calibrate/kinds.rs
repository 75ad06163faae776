//! Random delays, maps and stochastic laws, and their clean runs.
//!
//! Such a law is held as a plain equation of first order, in which a further variable stands in for each earlier value
//! and each noise.

use anyhow::Result;
use epde_core::{Expr, Leaf, Symbols};
use epde_data::{Axis, Grid, GridRun};
use ndarray::Array1;
use rand::RngExt;
use rand::rngs::StdRng;
use rand_distr::StandardNormal;

use super::experiment::{Clean, Input, shows, terms};
use super::grammar::{self, Drive, Kind, Law, Shape, monomial, pick, signed, size};

/// The steps of the integration between two samples.
const SUBSTEPS: usize = 20;
/// A delay is the true one if it is within this share of it.
const SAME_DELAY: f64 = 0.1;
/// A map that has settled on a cycle shows nothing, so its last samples must fill this many hundredths of their range.
const FEWEST_VALUES: usize = 20;

/// What one of the last variables of a law stands for.
#[derive(Clone, Copy, Debug)]
pub enum StandIn {
    Earlier { variable: usize, delay: f64 },
    Noise { field: usize },
}

fn name(position: usize) -> String {
    format!("s{position}")
}

/// Draws what a law of this kind is about, and whether it lies outside.
pub fn outline(kind: Kind, rng: &mut StdRng) -> Law {
    let fields = if rng.random_ratio(1, 4) { 2 } else { 1 };
    let drive = match kind {
        Kind::Delay | Kind::Map if fields == 1 && rng.random_ratio(1, 3) => {
            if kind == Kind::Delay && rng.random() { Drive::Smooth } else { Drive::Steps }
        }
        _ => Drive::None,
    };
    let (shape, outside) = (Shape::Series { fields, order: 1 }, rng.random_bool(grammar::OUTSIDE));
    Law { kind, shape, drive, outside, text: String::new() }
}

/// Draws terms for a law until its runs stay bounded, keep moving, and show every term.
pub fn draw(mut law: Law, rng: &mut StdRng) -> Result<Clean> {
    let (tracks, samples, step) = match law.kind {
        Kind::Map => (1, rng.random_range(150..800), 1.0),
        Kind::Stochastic if rng.random_ratio(1, 4) => {
            (rng.random_range(100..400), rng.random_range(30..80), rng.random_range(0.01..0.06))
        }
        Kind::Stochastic => (1, rng.random_range(5_000..30_000), rng.random_range(0.01..0.06)),
        _ => (1, rng.random_range(400..1200), rng.random_range(0.04..0.1)),
    };
    loop {
        let stand_ins = redraw(&mut law, step, rng);
        let (fields, input) = (law.shape.fields(), (law.drive != Drive::None).then_some(&"f"));
        let measured = fields.iter().chain(input).map(ToString::to_string);
        let variables = measured.chain((0..stand_ins.len()).map(name)).collect();
        let symbols = Symbols { axes: vec![Axis::T], variables, fields: fields.len() };
        let equations = symbols.parse_model(&law.text)?.equations().to_vec();
        let mut clean = Clean { law: law.clone(), symbols, equations, stand_ins, runs: Vec::new() };
        let runs: Option<Vec<GridRun>> = (0..tracks).map(|_| run(&clean, samples, step, rng)).collect();
        clean.runs = runs.unwrap_or_default();
        if !clean.runs.is_empty() && is_shown(&clean) {
            return Ok(clean);
        }
    }
}

/// Draws new terms. A law lies outside by a function inside a function, or by a second delay.
fn redraw(law: &mut Law, step: f64, rng: &mut StdRng) -> Vec<StandIn> {
    let (fields, driven) = (law.shape.fields(), law.drive != Drive::None);
    let two_delays = law.kind == Kind::Delay && law.outside && rng.random_ratio(1, 3);
    let delay = |rng: &mut StdRng| {
        let fine = step / SUBSTEPS as f64;
        let variable = if driven { fields.len() } else { rng.random_range(0..fields.len()) };
        StandIn::Earlier { variable, delay: fine * (2.0 * size(rng) / fine).round() }
    };
    let stand_ins: Vec<StandIn> = match law.kind {
        Kind::Stochastic => (0..fields.len()).map(|field| StandIn::Noise { field }).collect(),
        Kind::Map if fields.len() == 1 && rng.random() => vec![StandIn::Earlier { variable: 0, delay: 1.0 }],
        Kind::Map => Vec::new(),
        _ => (0..=u8::from(two_delays)).map(|_| delay(rng)).collect(),
    };
    let names: Vec<String> = (0..stand_ins.len()).map(name).collect();
    let equation = |(index, field): (usize, &&str)| {
        let (mut states, mut terms) = (fields.to_vec(), Vec::new());
        if law.kind == Kind::Stochastic {
            let amplitude =
                pick(rng, &["1", "1", "1", "1", field, field, &format!("sqrt({field})")]).to_owned();
            terms.push((size(rng) / 2.0, format!("{amplitude}*{}", names[index])));
        } else if index == 0 {
            let is_input = driven && law.kind == Kind::Delay;
            states.extend(names.first().filter(|_| !is_input).map(String::as_str));
            for name in &names {
                let other = if is_input || rng.random() { "1".to_owned() } else { monomial(rng, &states) };
                terms.push((signed(rng), format!("{other}*{name}")));
            }
            terms.extend((driven && !is_input).then(|| (size(rng) / 4.0, "f".to_owned())));
        }
        for _ in 0..rng.random_range(1..=2) + usize::from(law.kind == Kind::Map && terms.is_empty()) {
            terms.push((signed(rng), monomial(rng, &states)));
        }
        if index == 0 && law.outside && !two_delays {
            terms.push((signed(rng), grammar::unlisted(rng, &states)));
        } else if index == 0 && rng.random_ratio(1, 6) {
            terms.push((signed(rng), grammar::function(rng, &states, false)));
        }
        format!("{field}_t = {}", grammar::sum(&terms))
    };
    law.text = fields.iter().enumerate().map(equation).collect::<Vec<_>>().join("; ");
    stand_ins
}

/// A run from a constant history. A delay is solved by the Adams–Bashforth rule of third order, and a stochastic law
/// by Euler's.
fn run(clean: &Clean, samples: usize, step: f64, rng: &mut StdRng) -> Option<GridRun> {
    let Clean { law: Law { kind, drive, .. }, symbols, stand_ins, .. } = clean;
    let substeps = if *kind == Kind::Map { 1 } else { SUBSTEPS };
    let (h, fields) = (step / substeps as f64, symbols.fields);
    let lag = |stand_in: &StandIn| match stand_in {
        StandIn::Earlier { delay, .. } => (delay / h).round() as usize,
        StandIn::Noise { .. } => 0,
    };
    let skipped = stand_ins.iter().map(lag).max().unwrap_or(0).div_ceil(substeps);
    let (count, sides) =
        (skipped + samples, Vec::from_iter(terms(&clean.equations).into_iter().map(Expr::sum)));
    let mut input = Input::draw(*drive, count, rng);
    if *kind == Kind::Map {
        input.levels = (0..count).map(|_| rng.random_range(-1.5..1.5)).collect();
    }
    let mut paths = vec![Vec::new(); symbols.variables.len()];
    let reach = if *kind == Kind::Map { 1.0 } else { 2.5 };
    paths[..fields].iter_mut().for_each(|path| path.push(rng.random_range(-reach..reach)));
    let (first, mut rates) = (paths.len() - stand_ins.len(), vec![[0.0; 3]; fields]);
    let input_at = |k: usize| input.at(k / substeps, k as f64 * h);
    for k in 0..count * substeps {
        if *drive != Drive::None {
            // The rule meets a jump at the right time if the input is halfway there.
            let jumps = *kind == Kind::Delay && *drive == Drive::Steps;
            paths[fields].push(input_at(k).midpoint(input_at(k.saturating_sub(usize::from(jumps)))));
        }
        for (position, stand_in) in stand_ins.iter().enumerate() {
            let value = match stand_in {
                StandIn::Earlier { variable, .. } => paths[*variable][k.saturating_sub(lag(stand_in))],
                StandIn::Noise { .. } => rng.sample::<f64, _>(StandardNormal) / h.sqrt(),
            };
            paths[first + position].push(value);
        }
        for (field, side) in sides.iter().enumerate() {
            let now =
                side.evaluate(&|leaf| if let Leaf::Jet(jet) = leaf { paths[jet.variable][k] } else { 0.0 });
            let ([last, before, _], u) = (rates[field], paths[field][k]);
            rates[field] = [now, last, before];
            let next = match kind {
                Kind::Map => now,
                Kind::Stochastic => u + h * now,
                _ => u + h * (23.0 * now - 16.0 * last + 5.0 * before) / 12.0,
            };
            let is_tame = next.abs() < 8.0 && (*kind != Kind::Delay || now.abs() * step < 0.5);
            paths[field].push(is_tame.then_some(next)?);
        }
    }
    let sampled = |(variable, path): (usize, &Vec<f64>)| {
        let is_input = variable == fields && *drive != Drive::None;
        let value = |k: usize| if is_input { input_at(k) } else { path[k] };
        Array1::from_shape_fn(samples, |i| value((skipped + i) * substeps)).into_dyn()
    };
    let grid = Grid::new(vec![(0..samples).map(|i| i as f64 * step).collect()]).expect("the times rise");
    Some(GridRun { grid, values: paths.iter().enumerate().map(sampled).collect() })
}

/// Whether the runs show each term without noise, and a map has not settled on a cycle.
fn is_shown(Clean { law, symbols, equations, runs, stand_ins }: &Clean) -> bool {
    let column = |v: usize| Vec::from_iter(runs.iter().flat_map(|run| run.values[v].iter().copied()));
    let columns: Vec<Vec<f64>> = (0..symbols.variables.len()).map(column).collect();
    let value = |expr: &Expr, i: usize| {
        expr.evaluate(&|leaf| if let Leaf::Jet(jet) = leaf { columns[jet.variable][i] } else { 0.0 })
    };
    let is_noise = |term: &Expr| {
        law.kind == Kind::Stochastic
            && term.jets().iter().any(|jet| jet.variable >= columns.len() - stand_ins.len())
    };
    let wanders = |values: &Vec<f64>| {
        let late = &values[values.len() / 2..];
        let (low, high) = late.iter().fold((f64::MAX, f64::MIN), |(low, high), &u| (low.min(u), high.max(u)));
        let places = late.iter().map(|u| (100.0 * (u - low) / (high - low)) as u8);
        high - low > 0.2 && std::collections::BTreeSet::from_iter(places).len() >= FEWEST_VALUES
    };
    let drift = |own: Vec<Expr>| Vec::from_iter(own.into_iter().filter(|term| !is_noise(term)));
    (law.kind == Kind::Delay || columns[..symbols.fields].iter().all(wanders))
        && terms(equations).into_iter().all(|own| shows(&drift(own), columns[0].len(), value))
}

impl Clean {
    /// Plain equations in the notation of their kind. A delay is a parameter, unless it is `known`.
    pub fn written(&self, plain: &str, known: bool) -> String {
        let is_map = self.law.kind == Kind::Map;
        let text = if is_map { plain.replace("_t =", "(t + 1) =") } else { plain.to_owned() };
        self.stand_ins.iter().enumerate().fold(text, |text, (position, stand_in)| {
            let own = match stand_in {
                StandIn::Earlier { variable, delay } => {
                    let delay = if known || is_map { delay.to_string() } else { format!("d{position}") };
                    format!("{}(t - {delay})", self.symbols.variables[*variable])
                }
                StandIn::Noise { field } => format!("noise({})", field + 1),
            };
            text.replace(&name(position), &own)
        })
    }

    /// An answer as a plain equation, and each of its delays beside the true one. Nothing if it reads an earlier value
    /// or a noise that the law does not.
    pub fn plain(&self, answer: &str) -> Option<(String, Vec<[f64; 2]>)> {
        let (mut text, mut delays) = (answer.replace("(t + 1) =", "_t ="), Vec::new());
        let before = |variable: usize| format!("{}(t - ", self.symbols.variables[variable]);
        for (position, stand_in) in self.stand_ins.iter().enumerate() {
            let own = match *stand_in {
                StandIn::Earlier { variable, delay } => {
                    let start = before(variable);
                    let mut numbers = text.split(&start).skip(1).filter_map(|rest| rest.split(')').next());
                    let near =
                        |own: &&str| own.parse().is_ok_and(|own: f64| (own / delay - 1.0).abs() < SAME_DELAY);
                    let Some(number) = numbers.find(near) else { continue };
                    delays.push([number.parse().ok()?, delay]);
                    format!("{start}{number})")
                }
                StandIn::Noise { field } => format!("noise({})", field + 1),
            };
            text = text.replace(&own, &name(position));
        }
        let reads_more = (0..self.symbols.variables.len()).any(|variable| text.contains(&before(variable)));
        (!reads_more && !text.contains("noise(")).then_some((text, delays))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn clean(kind: Kind, text: &str, stand_in: StandIn) -> Clean {
        let symbols = Symbols { axes: vec![Axis::T], variables: vec!["u".into(), name(0)], fields: 1 };
        let shape = Shape::Series { fields: 1, order: 1 };
        Clean {
            law: Law { kind, shape, drive: Drive::None, outside: false, text: text.into() },
            equations: vec![symbols.parse_equation(text).unwrap()],
            symbols,
            stand_ins: vec![stand_in],
            runs: Vec::new(),
        }
    }

    #[test]
    fn a_delay_at_its_threshold_has_a_period_of_four_delays() {
        let text = format!("u_t = -{}*s0", std::f64::consts::FRAC_PI_2);
        let law = clean(Kind::Delay, &text, StandIn::Earlier { variable: 0, delay: 1.0 });
        let u = &run(&law, 400, 0.05, &mut StdRng::seed_from_u64(1)).unwrap().values[0];
        let height = u[300].hypot(u[320]);
        assert!(height > 0.1 && (300..360).all(|i| (u[i] + u[i + 40]).abs() < 1e-5 * height));
    }

    #[test]
    fn a_trap_has_its_variance() {
        let law = clean(Kind::Stochastic, "u_t = -2*u + 0.6*s0", StandIn::Noise { field: 0 });
        let u = &run(&law, 20_000, 0.1, &mut StdRng::seed_from_u64(1)).unwrap().values[0];
        assert!((u.pow2().mean().unwrap() / 0.09 - 1.0).abs() < 0.1);
    }

    #[test]
    fn only_the_true_delay_reads_as_its_stand_in() {
        let law = clean(Kind::Delay, "u_t = -s0", StandIn::Earlier { variable: 0, delay: 1.5 });
        assert_eq!(law.written("u_t = k*s0", false), "u_t = k*u(t - d0)");
        assert_eq!(law.plain("u_t = u(t - 1.51)^2"), Some(("u_t = s0^2".into(), vec![[1.51, 1.5]])));
        assert_eq!(law.plain("u_t = u(t - 3)"), None);
    }
}
