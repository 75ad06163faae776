//! The real binary, as a user runs it.

mod bad_input;
mod commands;
mod discover;
mod fit;
mod kinds;
mod process;
mod reading;
mod simulate;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use epde::Outcome;
use epde::outcome::Model;

/// An empty folder in which `epde` runs.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder whose `logistic.csv` holds a solution of u_t = u - u^2.
    fn with_logistic() -> Self {
        let folder = Self::new();
        folder.write("logistic.csv", series(200, |t| 1.0 / (1.0 + 50.0 * (-t).exp())));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_epde"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// Standard output and standard error, of a run that must end with this status.
    fn run(&self, status: i32, args: &[&str]) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(args).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(found.code(), Some(status), "epde {args:?}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    /// The result of a run that must find a model.
    fn outcome(&self, args: &[&str]) -> Outcome {
        Outcome::from_json(&self.run(0, &[args, &["--json"]].concat()).0).unwrap()
    }

    /// Checks that a run fails, with nothing on standard output and a message that holds these words.
    fn refuses(&self, args: &[&str], words: &[&str]) {
        let (stdout, stderr) = self.run(2, args);
        assert!(stdout.is_empty(), "{stdout}");
        assert!(words.iter().all(|word| stderr.contains(word)), "expected {words:?} in: {stderr}");
    }
}

/// A CSV of `u` at this many times, 0.05 apart.
fn series(rows: u32, u: impl Fn(f64) -> f64) -> String {
    let rows = (0..rows).map(|i| 0.05 * f64::from(i)).map(|t| format!("{t},{}\n", u(t)));
    std::iter::once("t,u\n".to_owned()).chain(rows).collect()
}

/// A file of the repository.
fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).to_str().unwrap().to_owned()
}

/// An equation as terms whose sum is zero. The first has the coefficient -1.
type Law<'a> = &'a [(&'a str, f64)];

const LOGISTIC: Law = &[("u_t", -1.0), ("u", 1.0), ("u^2", -1.0)];
const BURGERS: Law = &[("u_t", -1.0), ("u_xx", 0.1), ("u*u_x", -1.0)];

/// Whether a model has exactly these terms, on either side, with coefficients right to 2%.
fn states(model: &Model, laws: &[Law]) -> bool {
    let states = |(equation, law): (&epde::outcome::FittedEquation, &Law)| {
        let terms = equation.terms.iter().map(|term| (term.text.as_str(), term.coefficient.value));
        let terms: std::collections::HashMap<_, _> = terms.chain([(equation.lhs.as_str(), -1.0)]).collect();
        terms.len() == law.len()
            && law.iter().all(|(term, _)| terms.contains_key(term))
            && law.iter().all(|(term, truth)| (terms[term] / -terms[law[0].0] / truth - 1.0).abs() < 0.02)
    };
    model.equations.len() == laws.len() && model.equations.iter().zip(laws).all(states)
}

#[track_caller]
fn assert_recommends(outcome: &Outcome, laws: &[Law]) {
    let model = outcome.model.as_ref().unwrap();
    assert!(states(model, laws), "{model}");
}
