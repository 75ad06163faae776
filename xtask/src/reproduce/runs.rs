//! Runs the experiments, and keeps each result on disk so that a later call resumes.

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use epde::outcome::Model;
use epde::output::write_atomically;
use epde::{Discovery, Experiment};
use epde_core::Equation;
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use super::case::{Case, Method};

/// One run to make.
pub struct Job<'a> {
    pub case: &'a Case,
    pub method: Method,
    /// In per cent.
    pub noise: f64,
    pub experiment: Experiment,
}

/// A run that was made.
pub struct Trial<'a> {
    pub job: &'a Job<'a>,
    pub seconds: f64,
    pub front: Vec<Vec<Equation>>,
    /// Empty if the run recommends nothing.
    pub recommended: Vec<Equation>,
    /// The same, rounded for print.
    pub text: String,
}

/// What a run leaves on disk.
#[derive(Serialize, Deserialize)]
struct Record {
    experiment: Experiment,
    seconds: f64,
    front: Vec<Model>,
    model: Option<Model>,
}

impl Job<'_> {
    fn name(&self) -> String {
        format!("{}-{}-{}-{}", self.case.name(), self.method.name(), self.noise, self.experiment.search.seed)
    }

    /// Searches on one thread, whose CPU time leaves out the reading of the data.
    fn run(&self) -> Result<Record> {
        let loaded = self.experiment.load()?;
        let (outcome, time) = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
            let discovery = Discovery::of_experiment(self.experiment.clone(), &loaded);
            let sindy = (self.method == Method::Sindy).then(|| self.experiment.sindy.clone());
            let start = ThreadTime::now();
            (sindy.into_iter().fold(discovery, Discovery::sindy).run(), start.elapsed())
        });
        let epde::Outcome { front, model, .. } = outcome?;
        Ok(Record { experiment: self.experiment.clone(), seconds: time.as_secs_f64(), front, model })
    }

    /// The stored result if it is of this very experiment, and otherwise a new one.
    fn resume(&self, folder: &Path, fresh: bool) -> Result<Trial<'_>> {
        let path = folder.join(self.name() + ".json");
        let read = || -> Result<Record> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        let stored = (!fresh && path.exists()).then(read).transpose();
        let stored = stored.with_context(|| format!("cannot read {}; pass --fresh", path.display()))?;
        let record = match stored {
            Some(record) if record.experiment == self.experiment => record,
            _ => {
                let record = self.run().with_context(|| format!("{} failed", self.name()))?;
                write_atomically(&path, serde_json::to_vec(&record)?, true)?;
                record
            }
        };
        let parse = |model: &Model| model.parse(&self.case.truth.symbols);
        Ok(Trial {
            job: self,
            seconds: record.seconds,
            front: record.front.iter().map(parse).collect::<Result<_, _>>()?,
            recommended: record.model.as_ref().map(parse).transpose()?.unwrap_or_default(),
            text: record.model.map_or("no model".into(), |model| model.to_string().replace('\n', "; ")),
        })
    }
}

/// The result of every job, in their order. So many run side by side.
pub fn all<'a>(jobs: &'a [Job<'a>], folder: &Path, workers: usize, fresh: bool) -> Result<Vec<Trial<'a>>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, {elapsed}  {msg}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    let queue = Mutex::new(jobs.iter().enumerate());
    let next = || queue.lock().expect("taking a job cannot panic").next();
    let work = || -> Result<Vec<_>> {
        let mut done = Vec::new();
        while let Some((position, job)) = next() {
            bar.set_message(job.name());
            if bar.is_hidden() {
                eprintln!("{}/{} {}", position + 1, jobs.len(), job.name());
            }
            // A failure empties the queue, which stops the other workers.
            done.push((position, job.resume(folder, fresh).inspect_err(|_| while next().is_some() {})?));
            bar.inc(1);
        }
        Ok(done)
    };
    let shares: Result<Vec<_>> = thread::scope(|scope| {
        let workers: Vec<_> = (0..workers.min(jobs.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a search panicked")).collect()
    });
    bar.finish_and_clear();
    let mut done: Vec<_> = shares?.into_iter().flatten().collect();
    done.sort_by_key(|(position, _)| *position);
    Ok(done.into_iter().map(|(_, trial)| trial).collect())
}
