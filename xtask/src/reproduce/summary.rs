//! The tables that concern whole equations: exact structure, SINDy's answers, Table 7 and the times.

use epde::outcome::significant;

use super::Study;
use super::case::Method;
use super::paper::SummaryRow;
use super::tally::{Pick, Seeds};
use crate::document::{Body, Section, row};
use crate::truth::mean;

fn number(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| significant(value, 3))
}

pub fn structure(study: &Study) -> Section {
    let mut rows =
        vec![row(["Case", "Method", "Noise, %", "Runs", "Front, %", "Rec., %", "Error of rec., %"])];
    for case in study.cases {
        for method in study.methods(case) {
            for (noise, seeds) in study.levels(case, method) {
                let mut cells =
                    row([case.name(), method.name(), &noise.to_string(), &seeds.trials.len().to_string()]);
                cells.extend(Pick::BOTH.map(|pick| format!("{:.0}", seeds.exact(pick))));
                cells.push(number(mean(seeds.errors(Pick::Recommended).into_iter())));
                rows.push(cells);
            }
        }
    }
    let note = "The share of runs in which one model has all the true terms and no others, in every equation, and \
        the mean relative error of its coefficients. The paper does not measure this.";
    Section::new("structure", "Exact structure", note, Body::Table(rows))
}

pub fn sindy(study: &Study) -> Section {
    let mut rows = vec![row(["Case", "Noise, %", "Paper", "Ours, first seed", "Exact, % of seeds"])];
    for case in study.cases {
        for (&noise, printed) in case.printed.noise.iter().zip(&case.printed.sindy) {
            if let Some(seeds) = study.seeds(case, Method::Sindy, noise) {
                let exact = format!("{:.0}", seeds.exact(Pick::Recommended));
                rows.push(row([case.name(), &noise.to_string(), printed, &seeds.trials[0].text, &exact]));
            }
        }
    }
    let note = "Table 8's optimizers. The paper gives no thresholds, so ours sweeps the sparsity and selects on \
        the weak form, which is more than the paper's SINDy does. It fits Van der Pol's as one equation.";
    Section::new("table-4", "Table 4, and SINDy in Tables 1, 2, 5 and 6", note, Body::Table(rows))
}

pub fn overall(study: &Study, printed: &[SummaryRow]) -> Section {
    let mut rows = vec![row([
        "Noise, %",
        "Source",
        "Cases",
        "Successes, %",
        "Cases with a success, %",
        "Least error, %",
    ])];
    for SummaryRow { noise, sindy, epde } in printed {
        let level = noise.to_string();
        rows.push(row([&level, "paper: EPDE", "4", &epde[0], &epde[1], &epde[2]]));
        rows.push(row([&level, "paper: SINDy", "4", &sindy[0], "-", &sindy[1]]));
        for &method in study.methods {
            let cases: Vec<_> =
                study.cases.iter().filter_map(|case| study.seeds(case, method, *noise)).collect();
            if cases.is_empty() {
                continue;
            }
            let over_cases = |of: &dyn Fn(&Seeds) -> Option<f64>| number(mean(cases.iter().filter_map(of)));
            for (pick, name) in Pick::BOTH.into_iter().zip(["front", "rec."]) {
                rows.push(vec![
                    level.clone(),
                    format!("{}: {name}", method.name()),
                    cases.len().to_string(),
                    over_cases(&|seeds| Some(seeds.exact(pick))),
                    over_cases(&|seeds| Some(if seeds.errors(pick).is_empty() { 0.0 } else { 100.0 })),
                    over_cases(&|seeds| seeds.errors(pick).into_iter().reduce(f64::min)),
                ]);
            }
        }
    }
    let note = "Means over the cases that were run at each level. Our success is the exact structure. The paper's \
        is a case's lowest term frequency, which allows surplus terms. The error is that of a case's best success.";
    Section::new("table-7", "Table 7: summary", note, Body::Table(rows))
}

pub fn times(study: &Study) -> Section {
    let mut rows = vec![row(["Case", "Method", "Runs", "Paper, s", "Ours, CPU s"])];
    for case in study.cases {
        for method in study.methods(case) {
            let trials: Vec<_> = study.levels(case, method).flat_map(|(_, seeds)| seeds.trials).collect();
            let paper = match method {
                Method::Published | Method::Pinn => case.printed.seconds.epde.to_string(),
                Method::Sindy => case.printed.seconds.sindy.to_string(),
                Method::Whitened | Method::Default => "-".into(),
            };
            let ours = number(mean(trials.iter().map(|trial| trial.seconds)));
            rows.push(row([case.name(), method.name(), &trials.len().to_string(), &paper, &ours]));
        }
    }
    let note = "The mean of a run, with its preprocessing. The paper's times are from its authors' machine, and \
        its SINDy time is for a plain fit.";
    Section::new("times", "Times", note, Body::Table(rows))
}

pub fn slips(slips: &[String]) -> Section {
    let rows = std::iter::once(row(["Slip"])).chain(slips.iter().map(|slip| row([slip])));
    let note = "The tables above show the paper's figures as printed.";
    Section::new("slips", "Where the paper cannot be right", note, Body::Table(rows.collect()))
}
