//! Pipes, logs, signals and the time limit.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use epde::{Outcome, Stop};

use crate::{Folder, LOGISTIC, assert_recommends};

/// A search that would take hours.
const ENDLESS: &str = "search.preset = 'paper'\nevolution = { epochs = 1000000, population = 500 }";

#[test]
fn data_come_from_standard_input() {
    let folder = Folder::with_logistic();
    let mut command = folder.command(&["discover", "-", "--json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(folder.read("logistic.csv").as_bytes()).unwrap();
    let json = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_recommends(&Outcome::from_json(&json).unwrap(), &[LOGISTIC]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::with_logistic();
    for args in [&["discover", "logistic.csv"][..], &["completions", "bash"], &["schema"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{args:?}");
    }
}

#[test]
fn logs_go_to_standard_error_when_asked_for() {
    let folder = Folder::with_logistic();
    let quiet = folder.run(0, &["discover", "logistic.csv", "--json"]);
    let verbose = folder.run(0, &["discover", "logistic.csv", "--json", "-v"]);
    assert_eq!((&quiet.0, quiet.1.as_str()), (&verbose.0, ""));
    assert!(verbose.1.contains("DEBUG"), "{}", verbose.1);
}

#[test]
fn the_time_limit_returns_the_best_so_far() {
    let folder = Folder::with_logistic();
    folder.write("endless.toml", ENDLESS);
    let outcome = folder.outcome(&["discover", "logistic.csv", "endless.toml", "--time-limit", "0.2"]);
    assert_eq!(outcome.search.stop, Stop::TimeLimit);
}

#[cfg(unix)]
#[test]
fn ctrl_c_returns_the_best_so_far() {
    let folder = Folder::with_logistic();
    folder.write("endless.toml", ENDLESS);
    let mut command =
        folder.command(&["discover", "logistic.csv", "endless.toml", "--json", "-v", "--time-limit", "60"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The search logs its first stage once the handler is in place.
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("epde::pipeline")));
    drop(log);
    let signal = std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    assert!(signal.unwrap().success());

    let output = child.wait_with_output().unwrap();
    let outcome = Outcome::from_json(std::str::from_utf8(&output.stdout).unwrap()).unwrap();
    assert_eq!((output.status.code(), outcome.search.stop), (Some(0), Stop::Interrupted));
}
