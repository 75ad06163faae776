//! The files that the survey reads. Their laws played no part in choosing a constant.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use epde::config::Forecast;
use epde::{Dataset, Experiment, Outcome};
use epde_core::{Equation, Samples, Symbols};
use epde_data::{Axis, GridRun, NoiseKind, Run, Variable};
use epde_io::{to_csv, to_npz};

use crate::inputs::Input;

/// The noise of a file, as a share of each field's root mean square.
const NOISE: f64 = 0.02;

/// A law, and a record of it.
pub struct Case {
    /// The name of its files, without the extension.
    pub name: String,
    pub law: String,
    /// What a user would have to say of the data.
    pub flags: Vec<String>,
    clean: Box<dyn Fn() -> Result<Dataset>>,
}

/// A law that needs one of the newer parts of the search.
#[derive(Clone, Copy)]
pub struct Feature {
    name: &'static str,
    law: &'static str,
    initial: &'static [&'static str],
    step: f64,
    /// The formula of the input `f`, or of the coefficient `D(x)`.
    formula: &'static str,
    flags: &'static [&'static str],
}

const SERIES: Feature =
    Feature { name: "", law: "", initial: &["u=0.3"], step: 0.05, formula: "", flags: &[] };
const DRIVEN: Feature = Feature { flags: &["--inputs", "f"], ..SERIES };
pub const STEPS: Feature = Feature {
    name: "steps",
    law: "u_tt = -2.2*u - 0.5*u_t + 1.4*f",
    initial: &["u=0", "u_t=0"],
    formula: "sign(sin(0.31415926535897932*(t + 0.0001)))",
    ..DRIVEN
};
pub const FREE_FORM: Feature = Feature {
    name: "free-form",
    law: "u_t = -0.6*u^1.7 + 1.5*f",
    formula: "1.4 + 0.7*sin(0.6*t) + 0.6*sin(0.17*t)",
    ..DRIVEN
};
pub const DELAY: Feature =
    Feature { name: "delay", law: "u_t = 0.7*u - 0.5*u^3 - 1.1*u(t - 2.3)", step: 0.1, ..SERIES };
pub const MAP: Feature =
    Feature { name: "map", law: "u(t + 1) = 2.6*u - u^3", step: 1.0, flags: &["--kind", "map"], ..SERIES };
pub const STOCHASTIC: Feature = Feature {
    name: "stochastic",
    law: "u_t = 0.8 - 1.1*u + 0.6*noise(1)",
    flags: &["--kind", "stochastic"],
    ..SERIES
};
pub const HIDDEN: Feature = Feature {
    name: "hidden",
    law: "u_t = 0.7*u - u*h; h_t = 0.4*u*h - 0.9*h",
    initial: &["u=5", "h=0.4"],
    flags: &["--hidden", "h"],
    ..SERIES
};
pub const MEDIUM: Feature = Feature {
    name: "medium",
    law: "u_t = D(x)*u_xx",
    initial: &["u=sin(2*x) + cos(3*x + 1) + 0.5*sin(5*x)"],
    step: f64::NAN,
    formula: "0.1 + 0.04*tanh(2*sin(x) + cos(2*x))",
    flags: &["--axes", "t,x"],
};

fn texts(all: &[&str]) -> Vec<String> {
    all.iter().map(|&text| text.to_owned()).collect()
}

impl From<Input> for Case {
    fn from(input: Input) -> Self {
        let (name, law, flags) = (input.name(), input.truth().join("; "), texts(input.flags()));
        Self { name, law, flags, clean: Box::new(move || input.dataset()) }
    }
}

impl Feature {
    /// A record at so many times.
    pub fn case(self, samples: usize) -> Case {
        let (name, law) = (format!("{}-{samples}", self.name), self.law.to_owned());
        Case { name, law, flags: texts(self.flags), clean: Box::new(move || self.dataset(samples)) }
    }

    fn dataset(self, samples: usize) -> Result<Dataset> {
        let (initial, until) = (texts(self.initial), Some(self.step * samples as f64));
        let model = Some(self.law.to_owned());
        let samples = (self.name != MAP.name).then_some(samples + 1);
        let mut forecast = Forecast { model, initial, until, samples, ..Forecast::default() };
        let is_driven = self.flags == DRIVEN.flags;
        if is_driven {
            forecast.forcing = vec![format!("f={}", self.formula)];
        } else if !self.formula.is_empty() {
            forecast.model = Some(format!("{}; D(x) = {}", self.law, self.formula));
            (forecast.until, forecast.grid) = (Some(2.0), vec![format!("x=0:{}:256", std::f64::consts::TAU)]);
        }
        let mut solved = epde::simulate(&Experiment { forecast, ..Experiment::default() })?;
        let u = solved.ensemble.pop().map_or_else(|| solved.solution.values.remove(0), |[.., path]| path);
        let (mut run, mut variables) =
            (GridRun { values: vec![u], ..solved.solution }, vec![Variable::field("u")]);
        if is_driven {
            let clock = Symbols { axes: vec![Axis::T], variables: vec!["f".into()], fields: 1 };
            let rhs = clock.parse_equation(&format!("f = {}", self.formula))?.rhs;
            let samples = Samples::new(run.grid.clone());
            let terms = rhs.iter().map(|(coefficient, term)| *coefficient * &samples.values(&term.expr()));
            run.values.extend(terms.reduce(|sum, term| sum + term));
            variables.push(Variable::input("f"));
        }
        Ok(Dataset::new(solved.axes, variables, vec![Run::Grid(run)])?)
    }
}

impl Case {
    /// Lorenz's ring of 1996, with so many fields and samples.
    pub fn ring(fields: usize, samples: usize) -> Self {
        let equation = |i: usize| {
            let [own, next, last, before] = [0, 1, fields - 1, fields - 2].map(|k| (i + k) % fields);
            format!("u{own}_t = u{next}*u{last} - u{before}*u{last} - u{own} + 8")
        };
        let law = Vec::from_iter((0..fields).map(equation)).join("; ");
        let forecast = Forecast {
            model: Some(law.clone()),
            initial: (0..fields).map(|i| format!("u{i}={}", 2.0 + 4.0 * ((i * i) as f64).sin())).collect(),
            until: Some(0.01 * samples as f64),
            samples: Some(samples),
            ..Forecast::default()
        };
        let clean = Box::new(move || crate::inputs::solved(forecast.clone()));
        Self { name: format!("ring{fields}-{samples}"), law, flags: Vec::new(), clean }
    }

    /// The catalogue's flow without its pressure, over its first so many times.
    pub fn flow(times: usize) -> Result<Self> {
        let problem = epde_catalogue::by_name("navier-stokes").context("the catalogue has no flow")?;
        let clean = Box::new(move || Ok(problem.dataset().window(Axis::T, 0..times)?));
        let flags = texts(&["--axes", "t,x,y", "--fields", "u,v"]);
        Ok(Self { name: format!("flow-{times}"), law: problem.truth.join("; "), flags, clean })
    }

    /// Writes it with noise, as `npz` or `csv`, unless the folder holds that file.
    pub fn write(&self, folder: &Path, extension: &str) -> Result<()> {
        let path = folder.join(&self.name).with_extension(extension);
        if !path.exists() {
            eprintln!("making {}", path.display());
            let dataset = (self.clean)()?.with_noise(NoiseKind::Rms, NOISE, 0);
            let names: Vec<String> = dataset.variables().iter().map(|field| field.name.clone()).collect();
            let encode = if extension == "csv" { to_csv } else { to_npz };
            let bytes = encode(dataset.axes(), &names, dataset.runs()[0].as_grid().context("no grid")?)?;
            fs::create_dir_all(folder)?;
            epde::output::write_atomically(&path, bytes, false)?;
        }
        Ok(())
    }

    /// Whether the recommended model has the law's terms, whatever its numbers.
    pub fn is_recommended(&self, outcome: &Outcome) -> bool {
        let mut symbols = outcome.data.symbols();
        symbols.variables.extend(texts(&["h", "p", "D"]));
        symbols.fields = symbols.variables.len();
        let structure = |text: &str| {
            let equations = text.split(';').map(|own| symbols.parse_equation(&own.replace("D(x)", "D")).ok());
            equations.map(|own| own.as_ref().map(Equation::structure)).collect::<Option<Vec<_>>>()
        };
        let found = outcome.model.as_ref().and_then(|model| structure(&model.text()));
        found.is_some() && found == structure(&self.law)
    }
}
