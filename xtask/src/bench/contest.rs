//! The pieces of work, each done by us and by a peer on one case's data.

use std::path::Path;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use epde::config::{Data, Family, Preprocessor, Sindy};
use epde::diff::{Differentiator, FiniteDifference, Orders, Spectral};
use epde::outcome::significant;
use epde::{Axis, Dataset, Discovery, Experiment};
use epde_core::Equation;
use epde_data::GridRun;
use epde_io::{Loaded, to_npz};
use ndarray::ArrayD;
use serde_json::{Value, json};

use super::peer::Peer;
use crate::process::Epde;
use crate::truth::Truth;

/// Work is repeated for at least so many CPU seconds, and the fastest run counts.
pub const REPEAT_FOR: f64 = 0.5;
/// The library and the threshold of STLSQ, on both sides.
const DEGREE: u8 = 2;
const LINE_ORDER: u8 = 3;
const PLANE_ORDER: u8 = 2;
const THRESHOLD: f64 = 0.05;
/// PySINDy's default finite differences.
const DIFFERENCES: FiniteDifference = FiniteDifference { accuracy: 2 };
/// The sizes of PySINDy's weak form, which are tried until one finds the truth.
const SUBDOMAINS: [usize; 3] = [100, 300, 1000];

/// One side's result.
#[derive(Clone)]
pub struct Entry {
    pub seconds: f64,
    /// Whether the time limit ended the work.
    pub cut: bool,
    pub answer: String,
    /// Of a whole process that does the work, where that is measured.
    pub peak_mib: Option<f64>,
}

/// The name of a piece of work, our result and the peer's.
pub type Pair = (String, Entry, Entry);

/// A case, ready for both sides.
pub struct Contest<'a> {
    config: Experiment,
    clean: Dataset,
    loaded: Loaded,
    truth: Truth,
    folder: &'a Path,
    time_limit: f64,
}

/// The least CPU time of the calling thread, and the answer.
pub fn timed<T>(work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let (first, mut least) = (ThreadTime::now(), f64::INFINITY);
    loop {
        let start = ThreadTime::now();
        let answer = work()?;
        least = least.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_secs_f64() >= REPEAT_FOR {
            return Ok((least, answer));
        }
    }
}

impl<'a> Contest<'a> {
    /// Adds the experiment's noise to the data, and leaves a copy in the folder for the peers.
    pub fn new(
        config: Experiment,
        clean: Dataset,
        truth: &[&str],
        folder: &'a Path,
        time_limit: f64,
    ) -> Result<Self> {
        let loaded = config.prepare(&Loaded { dataset: clean.clone(), notes: Vec::new() })?.into_owned();
        let contest = Self { truth: Truth::new(&clean, truth)?, config, clean, loaded, folder, time_limit };
        let symbols = &contest.truth.symbols;
        std::fs::write(folder.join("data.npz"), to_npz(&symbols.axes, &symbols.variables, contest.run()?)?)?;
        Ok(contest)
    }

    fn run(&self) -> Result<&GridRun> {
        self.loaded.dataset.runs()[0].as_grid().context("the case is not on a grid")
    }

    fn is_field(&self) -> bool {
        self.truth.symbols.axes.len() > 1
    }

    /// Whether any of the systems is the true one, and how close its coefficients are.
    fn judge(&self, systems: &[Vec<Equation>]) -> String {
        let error = systems.iter().find_map(|system| self.truth.error(system));
        error.map_or("wrong".into(), |error| format!("right, to {}%", significant(error, 2)))
    }

    /// Our run, judged by its recommendation.
    fn ours(&self, experiment: &Experiment, sindy: Option<Sindy>) -> Result<Entry> {
        let discovery = Discovery::of_experiment(experiment.clone(), &self.loaded);
        let discovery = sindy.into_iter().fold(discovery, Discovery::sindy);
        let (seconds, outcome) = timed(|| Ok(discovery.run()?))?;
        let parse = |model: &epde::outcome::Model| model.parse(&self.truth.symbols);
        let systems: Vec<_> = outcome.model.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Entry { seconds, cut: false, answer: self.judge(&systems), peak_mib: None })
    }

    /// A peer's run, judged by the best of its systems.
    fn theirs(&self, peer: Peer, mut request: Value) -> Result<Entry> {
        let symbols = &self.truth.symbols;
        request["axes"] = symbols.axes.iter().map(Axis::to_string).collect();
        request["fields"] = json!(symbols.variables);
        request["time_limit"] = json!(self.time_limit);
        request["repeat_for"] = json!(if peer == Peer::Epde { 0.0 } else { REPEAT_FOR });
        let reply = peer.ask(self.folder, &request)?;
        let parse =
            |text: &String| symbols.parse_equation(text).with_context(|| format!("the peer gave {text}"));
        let systems = reply.systems.iter().map(|system| system.iter().map(parse).collect());
        let answer = match reply.seconds {
            Some(_) => self.judge(&systems.collect::<Result<Vec<_>>>()?),
            None => "cut short".into(),
        };
        let peak_mib = (peer == Peer::Epde).then_some(reply.peak_kib as f64 / 1024.0);
        Ok(Entry {
            seconds: reply.seconds.unwrap_or(self.time_limit),
            cut: reply.seconds.is_none(),
            answer,
            peak_mib,
        })
    }

    fn space_order(&self) -> u8 {
        if self.truth.symbols.axes.len() > 2 { PLANE_ORDER } else { LINE_ORDER }
    }

    fn regression(&self, work: &str) -> Value {
        json!({ "work": work, "degree": DEGREE, "space_order": self.space_order(), "threshold": THRESHOLD })
    }

    pub fn against_pysindy(&self) -> Result<Vec<Pair>> {
        let mut pairs = vec![self.differences()?];
        // PySINDy fits only equations of first order in time.
        if self.truth.equations.iter().all(|truth| truth.lhs.as_jet().is_some_and(|jet| jet.orders[0] == 1)) {
            pairs.extend(self.plain_fit()?);
        }
        if self.is_field() {
            pairs.push(self.weak_form()?);
        }
        Ok(pairs)
    }

    fn differences(&self) -> Result<Pair> {
        let run = self.run()?;
        let slope = |method: &dyn Differentiator, run: &GridRun| -> Result<_> {
            Ok(method
                .fit(&run.grid, run.values[0].view())?
                .derivative(Orders::along(run.grid.ndim() - 1, 1))?)
        };
        let reference = slope(&Spectral::default(), self.clean.runs()[0].as_grid().unwrap_or(run))?;
        let error = |found: ArrayD<f64>| {
            let ratio = (found - &reference).pow2().sum() / reference.pow2().sum();
            format!("off by {}%", significant(100.0 * ratio.sqrt(), 3))
        };
        let (seconds, found) = timed(|| slope(&DIFFERENCES, run))?;
        let mut theirs = self.theirs(Peer::Pysindy, json!({ "work": "differences" }))?;
        if !theirs.cut {
            theirs.answer = error(ndarray_npy::read_npy(self.folder.join("answer.npy"))?);
        }
        Ok((
            "finite differences / PySINDy".into(),
            Entry { seconds, cut: false, answer: error(found), peak_mib: None },
            theirs,
        ))
    }

    fn plain_fit(&self) -> Result<[Pair; 2]> {
        let preprocessor = Some(Preprocessor::FiniteDifference(DIFFERENCES));
        let mut experiment = Experiment { preprocessor, ..Experiment::default() };
        experiment
            .tokens
            .max_order
            .extend(self.truth.symbols.axes[1..].iter().map(|&axis| (axis, self.space_order())));
        let sindy = Sindy { degree: Some(DEGREE), threshold: Some(THRESHOLD), ..Sindy::default() };
        let theirs = self.theirs(Peer::Pysindy, self.regression("plain"))?;
        let bare = self.ours(&experiment, Some(Sindy { refit: Some(false), ..sindy.clone() }))?;
        Ok([
            ("sindy --refit false / PySINDy".into(), bare, theirs.clone()),
            ("sindy / PySINDy".into(), self.ours(&experiment, Some(sindy))?, theirs),
        ])
    }

    fn weak_form(&self) -> Result<Pair> {
        let ours = self.ours(&Experiment::default(), None)?;
        let mut last = None;
        for subdomains in SUBDOMAINS {
            let mut request = self.regression("weak");
            request["subdomains"] = json!(subdomains);
            let theirs = self.theirs(Peer::Pysindy, request)?;
            let done = theirs.cut || theirs.answer.starts_with("right");
            last = Some((format!("default / PySINDy's weak form, K = {subdomains}"), ours.clone(), theirs));
            if done {
                break;
            }
        }
        last.context("no size of the weak form was tried")
    }

    /// Table 8's budget with Chebyshev derivatives and the discrepancy, and without sines and cosines.
    pub fn against_epde(&self) -> Result<Vec<Pair>> {
        let mut published = self.config.clone();
        published.tokens.families = Some(vec![Family::Coordinates]);
        let request = json!({
            "work": "evolve",
            "evolution": published.evolution,
            "max_order": published.tokens.max_order,
            "max_terms": published.search.max_terms,
        });
        let theirs = self.theirs(Peer::Epde, request)?;
        let epde = Epde::build()?;
        let ours = |experiment: Experiment| -> Result<_> {
            let entry = self.ours(&experiment, None)?;
            let data = Data { files: vec!["data.npz".into()], ..Data::default() };
            let toml = toml::to_string(&Experiment { data, noise: None, ..experiment })?;
            std::fs::write(self.folder.join("ours.toml"), toml)?;
            let process = epde.measure(self.folder, ["discover", "ours.toml"], 1)?;
            process.output.map_err(anyhow::Error::msg)?;
            Ok(Entry { peak_mib: Some(process.peak_mib), ..entry })
        };
        Ok(vec![
            ("published / Python EPDE".into(), ours(published)?, theirs.clone()),
            ("default / Python EPDE".into(), ours(Experiment::default())?, theirs),
        ])
    }
}
