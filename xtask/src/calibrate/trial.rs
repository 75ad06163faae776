//! One random problem, run by one method, and compared with its truth.

use anyhow::Result;
use epde::config::{self, FitnessName, Preprocessor, Preset, Sindy};
use epde::outcome::{FittedEquation, Quantity};
use epde::{Discovery, Experiment, Verdict};
use epde_core::{Equation, Expr, Leaf, Model, Projection, Samples, Term};
use epde_data::{Dataset, Run, Variable};
use epde_diff::Spline;
use epde_io::Loaded;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::experiment::{Clean, terms};
use super::flaws::Flaw;
use super::grammar::{self, Drive, Kind, Shape};
use super::kinds;

/// The noise, in per cent.
const LEVELS: [f64; 7] = [0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0];
/// The methods and preprocessors, of which the default is drawn most.
const METHODS: [(&str, u32); 8] = [
    ("default", 22),
    ("sindy", 3),
    ("evolution", 1),
    ("fit", 4),
    ("spline", 1),
    ("chebyshev", 1),
    ("spectral", 1),
    ("finite-difference", 1),
];
/// The points at which an answer is compared with the truth.
const PROBES: usize = 200;

/// A law, a record of it, and the method to try.
pub struct Problem {
    pub clean: Clean,
    pub flaw: Flaw,
    pub percent: f64,
    pub method: &'static str,
    pub data: Dataset,
}

/// What came of a problem.
pub struct Trial {
    pub verdict: Verdict,
    /// The recommended equations, rounded.
    pub text: String,
    /// If the model is the true law, whether each of its 95% intervals holds the truth.
    pub covered: Option<Vec<bool>>,
}

impl Problem {
    pub fn draw(kind: Kind, seed: u64) -> Result<Self> {
        let (rng, plain) =
            (&mut StdRng::seed_from_u64(seed ^ ((kind as u64) << 60)), kind == Kind::Differential);
        let law = if plain { grammar::outline(rng) } else { kinds::outline(kind, rng) };
        let flaws = match kind {
            Kind::Differential if law.shape != Shape::Field => Flaw::DRAWN.len(),
            Kind::Delay => Flaw::DRAWN.len() - 1,
            _ => 4,
        };
        let flaw = Flaw::DRAWN[rng.random_range(0..flaws)];
        let (method, _) = *METHODS.choose_weighted(rng, |(_, weight)| *weight)?;
        let suits = match method {
            "fit" => !law.outside,
            "sindy" => plain || kind == Kind::Map,
            _ => plain,
        };
        let (method, percent) =
            (if suits { method } else { "default" }, LEVELS[rng.random_range(0..LEVELS.len())]);
        let clean = if plain { Clean::draw(law, flaw == Flaw::Kicked, rng)? } else { kinds::draw(law, rng)? };
        // A law that reads the clock would change with it.
        let reads_time = clean
            .equations
            .iter()
            .flat_map(Equation::terms)
            .any(|term| term.expr().leaves().contains(&Leaf::Coordinate(0)));
        let flaw = if flaw == Flaw::LateClock && reads_time { Flaw::White } else { flaw };
        let (fields, measured) =
            (clean.symbols.fields, matches!(clean.law.drive, Drive::Smooth | Drive::Steps));
        let variables = clean.symbols.variables[..fields]
            .iter()
            .map(Variable::field)
            .chain(measured.then(|| Variable::input("f")));
        let variables: Vec<Variable> = variables.collect();
        let record = |run| {
            let mut run = flaw.record(run, fields, percent / 100.0, rng);
            run.values.truncate(variables.len());
            Run::Grid(run)
        };
        let runs = clean.runs.iter().map(record).collect();
        Ok(Self {
            data: Dataset::new(clean.symbols.axes.clone(), variables, runs)?,
            clean,
            flaw,
            percent,
            method,
        })
    }

    /// A method that refuses the data gives no model.
    pub fn trial(&self) -> Result<Trial> {
        let preprocessor =
            Preprocessor::all().into_iter().find(|preprocessor| preprocessor.name() == self.method);
        let mut experiment = Experiment { preprocessor, ..Experiment::default() };
        experiment.search.kind = match self.clean.law.kind {
            Kind::Map => Some(config::Kind::Map),
            Kind::Stochastic => Some(config::Kind::Stochastic),
            _ => None,
        };
        if self.method == "evolution" {
            (experiment.search.preset, experiment.search.fitness) =
                (Preset::Paper, Some(FitnessName::Whitened));
        } else if self.method == "fit" {
            experiment.fit.candidates = vec![self.proposal()];
        }
        let loaded = Loaded { dataset: self.data.clone(), notes: Vec::new() };
        let discovery = Discovery::of_experiment(experiment, &loaded);
        let outcome =
            match if self.method == "sindy" { discovery.sindy(Sindy::default()) } else { discovery }.run() {
                Ok(outcome) => outcome,
                Err(error) => {
                    return Ok(Trial { verdict: Verdict::None, text: error.to_string(), covered: None });
                }
            };
        let Some(model) = outcome.model else {
            return Ok(Trial { verdict: outcome.verdict, text: String::new(), covered: None });
        };
        let each = model
            .equations
            .iter()
            .zip(&self.clean.equations)
            .map(|(found, truth)| self.covered(found, truth));
        let covered = each.collect::<Result<Option<Vec<_>>>>()?.map(|each| each.concat());
        Ok(Trial { verdict: outcome.verdict, text: model.to_string().replace('\n', "; "), covered })
    }

    /// The true law with a name for each coefficient.
    fn proposal(&self) -> String {
        let text = |equation: &Equation| {
            let terms = equation.rhs.iter().enumerate().map(|(i, (_, term))| {
                format!("k{}{i}*{}", equation.field, self.clean.symbols.term_text(term))
            });
            format!(
                "{} = {}",
                self.clean.symbols.term_text(&equation.lhs),
                terms.collect::<Vec<_>>().join(" + ")
            )
        };
        self.clean.written(&Vec::from_iter(self.clean.equations.iter().map(text)).join("; "), false)
    }

    /// An answer is the true law if refitting its numbers to the true right-hand side leaves nothing, and moves none
    /// of them far: a surplus term's would go to zero. The refitted coefficients are what its intervals must hold.
    fn covered(&self, found: &FittedEquation, truth: &Equation) -> Result<Option<Vec<bool>>> {
        let Some((text, delays)) = self.clean.plain(&found.text) else { return Ok(None) };
        let Ok(equation) = self.clean.symbols.parse_equation(&text) else { return Ok(None) };
        if equation.lhs != truth.lhs || equation.rhs.is_empty() {
            return Ok(None);
        }
        let (probes, model) = (Probes::new(&self.clean, truth, &equation)?, Model::free(vec![equation]));
        let Some((refit, left)) = model.least_squares(&[&probes]) else { return Ok(None) };
        let whole: f64 = probes.column(&truth.lhs).iter().map(|value| value * value).sum();
        let near =
            model.values().iter().zip(refit.values()).all(|(value, exact)| (value / exact - 1.0).abs() < 0.5);
        // An operator is one term of the answer and several of its text, and then has no interval here.
        let terms = found.terms.iter().filter(|_| found.terms.len() == refit.equations()[0].rhs.len());
        let numbers: Vec<[f64; 2]> = model.values().into_iter().zip(refit.values()).map(Into::into).collect();
        let holds = |own: &Quantity, pairs: &[[f64; 2]]| {
            let [_, exact] = pairs.iter().find(|[value, _]| *value == own.value)?;
            own.interval_95.map(|[low, high]| (low..=high).contains(exact))
        };
        let constants = || found.terms.iter().flat_map(|term| &term.constants);
        let delays = delays.iter().filter_map(|&pair| constants().find_map(|own| holds(own, &[pair])));
        let holds = terms.filter_map(|term| holds(&term.coefficient, &numbers)).chain(delays);
        Ok((near && left < 1e-12 * whole).then(|| holds.collect()))
    }
}

/// Points at which each leaf takes a value of the clean run, independently of the others. The left-hand side is the
/// true right-hand side there.
struct Probes {
    values: Vec<(Leaf, Vec<f64>)>,
    lhs: Term,
    rhs: Expr,
}

impl Probes {
    fn new(clean: &Clean, truth: &Equation, found: &Equation) -> Result<Self> {
        let all = Expr::Sum(truth.terms().chain(found.terms()).map(Term::expr).collect());
        let (run, mut rng) = (&clean.runs[0], StdRng::seed_from_u64(0));
        let mut samples = Samples::new(run.grid.clone());
        if clean.law.kind == Kind::Differential {
            samples = Samples::differentiated(run, &all.jets(), &Spline)?;
        } else {
            // No spline follows a map or a random path, and their rates stand only on the left.
            all.jets().into_iter().for_each(|jet| samples.insert(jet, run.values[jet.variable].clone()));
        }
        let draw = |leaf: Leaf| {
            let own: Vec<f64> = samples.leaf(leaf).iter().copied().collect();
            (leaf, (0..PROBES).map(|_| own[rng.random_range(0..own.len())]).collect())
        };
        let rhs = Expr::sum(terms(std::slice::from_ref(truth)).concat());
        Ok(Self { values: all.leaves().into_iter().map(draw).collect(), lhs: truth.lhs.clone(), rhs })
    }
}

impl Projection for Probes {
    fn rows(&self) -> usize {
        PROBES
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        let expr = if *term == self.lhs { self.rhs.clone() } else { term.expr() };
        let value = |leaf: Leaf, probe: usize| {
            self.values.iter().find(|(own, _)| *own == leaf).map_or(f64::NAN, |(_, values)| values[probe])
        };
        (0..PROBES).map(|probe| expr.evaluate(&|leaf| value(leaf, probe))).collect()
    }
}
