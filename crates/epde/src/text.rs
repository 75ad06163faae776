//! Results and data as plain text.

mod parameters;

use epde_data::Role;

use crate::Outcome;
use crate::config::Boundary;
use crate::outcome::{DataSummary, Model, Prediction, SindySummary, short, significant};
use crate::solving::SimulationSummary;

/// The most rows in a table of models; JSON holds them all.
const MOST_MODELS: usize = 20;
/// The most runs that are listed.
const MOST_RUNS: usize = 20;

type Row = Vec<String>;

/// The model and its verdict first, then its numbers and what to try next, and last the alternatives.
pub fn outcome(outcome: &Outcome) -> String {
    let equations =
        |model: &Model| model.equations.iter().map(|e| format!("    {}\n", e.rounded)).collect::<String>();
    let mut parts: Vec<String> =
        outcome.model.iter().map(|model| format!("Recommended model:\n\n{}", equations(model))).collect();
    let prediction =
        outcome.model.iter().flat_map(|model| &model.prediction).map(|prediction| format!("{prediction}\n"));
    parts.push(format!(
        "Verdict: {}. {}\n{}",
        outcome.verdict,
        outcome.explanation(),
        prediction.collect::<String>()
    ));
    parts.extend(outcome.model.iter().map(recommendation));
    parts.extend(outcome.model.iter().flat_map(Model::remarks).map(|remark| remark + "\n"));
    let advice: String = outcome.advice().iter().map(|line| format!("  - {line}\n")).collect();
    if !advice.is_empty() {
        parts.push(format!("What to try next:\n{advice}"));
    }
    if !outcome.rivals.is_empty() {
        parts.push(format!("Rivals that the data cannot rule out:\n{}", models(outcome, &outcome.rivals)));
    }
    if outcome.front.len() > usize::from(outcome.model.is_some()) {
        let legend = outcome.legend();
        parts.push(format!(
            "The best model of each size (the Pareto front):\n{}{legend}\n",
            models(outcome, &outcome.front)
        ));
    }
    parts.extend(outcome.sindy.iter().map(regression));
    parts.push(format!("{}{}\n", variables(&outcome.data), outcome.search));
    parts.join("\n")
}

fn regression(sindy: &SindySummary) -> String {
    let mut text = format!("{sindy}\n");
    for library in sindy.libraries.iter().filter(|library| library.inclusion.is_some()) {
        let mut rows = vec![row([&format!("term of {}", library.lhs), "inclusion probability"])];
        let terms = library.included();
        rows.extend(terms.iter().take(MOST_MODELS).map(|(term, share)| row([term, &significant(*share, 2)])));
        text += &format!("\n{}{}", table(&rows), more(terms.len().saturating_sub(MOST_MODELS)));
    }
    text
}

/// What was solved, and how it compares with the data.
pub fn simulation(summary: &SimulationSummary) -> String {
    let equations: String = summary.equations.iter().map(|equation| format!("    {equation}\n")).collect();
    let [from, until] = [summary.span[0], summary.halted_at.unwrap_or(summary.span[1])].map(short);
    let ends = summary.boundaries.iter().map(|(axis, boundary)| match boundary {
        Boundary::Periodic => format!(" Axis {axis} is periodic."),
        Boundary::Data => format!(" The ends in {axis} follow the data."),
    });
    let mut rows = vec![row(["field", "range", "samples compared", "rms error", "relative L2 error"])];
    for field in &summary.fields {
        let [low, high] = field.range.map(|value| significant(value, 4));
        let compared = if field.compared > 0 { field.compared.to_string() } else { String::new() };
        let rms = field.rms_error.map(|error| significant(error, 3)).unwrap_or_default();
        let error = field.relative_error.map(|error| significant(100.0 * error, 3) + "%").unwrap_or_default();
        rows.push(vec![field.name.clone(), format!("{low} to {high}"), compared, rms, error]);
    }
    let checks =
        summary.fields.iter().filter_map(|field| Some(format!("{}: {}\n", field.name, field.ensemble?)));
    let (ends, checks): (String, String) = (ends.collect(), checks.collect());
    format!("{equations}\nSolved from {from} to {until}.{ends}\n{}{checks}", table(&rows))
}

/// The runs and the variables of a dataset.
pub fn data(summary: &DataSummary) -> String {
    let mut rows = vec![row(["run", "axis", "samples", "from", "to", "step"])];
    for (number, run) in (1..=MOST_RUNS).zip(&summary.runs) {
        for (i, axis) in summary.axes.iter().enumerate() {
            let (samples, irregular) =
                run.shape.as_ref().map_or((run.points, "scattered"), |s| (s[i], "uneven"));
            let [from, to] = run.extent[i].map(short);
            let step = run.steps[i].map_or(irregular.to_owned(), short);
            rows.push(vec![number.to_string(), axis.to_string(), samples.to_string(), from, to, step]);
        }
    }
    let notes: String = summary.notes.iter().map(|note| format!("note: {}\n", plain(note))).collect();
    let runs = table(&rows) + &more(summary.runs.len().saturating_sub(MOST_RUNS));
    format!("{runs}\n{}{notes}", variables(summary))
}

fn variables(summary: &DataSummary) -> String {
    let mut rows = vec![row(["variable", "in the file", "range", "used", "missing", "outliers", "noise"])];
    for variable in &summary.variables {
        let [low, high] = variable.range.map(|value| significant(value, 3));
        rows.push(vec![
            format!("{}{}", variable.name, if variable.role == Role::Input { " (input)" } else { "" }),
            plain(&variable.label),
            format!("{low} to {high}"),
            variable.used.to_string(),
            variable.missing.to_string(),
            variable.outliers.to_string(),
            variable.noise.as_ref().map(ToString::to_string).unwrap_or_default(),
        ]);
    }
    summary.findings().iter().fold(table(&rows), |text, finding| format!("{text}note: {finding}\n"))
}

fn models(outcome: &Outcome, models: &[Model]) -> String {
    let mut rows = vec![row(["", "size", "misfit", "error when solved", "model"])];
    let shown = models.iter().enumerate().filter(|(i, model)| *i < MOST_MODELS || outcome.recommends(model));
    let mut hidden = models.len();
    for (_, model) in shown {
        hidden -= 1;
        let mark = if outcome.recommends(model) { "*" } else { "" };
        let misfit = model.misfit.map(|misfit| significant(misfit, 3)).unwrap_or_default();
        let mut lead = row([
            mark,
            &model.complexity.to_string(),
            &misfit,
            &model.prediction.as_ref().map(Prediction::worst_text).unwrap_or_default(),
        ]);
        for equation in &model.equations {
            rows.push([std::mem::replace(&mut lead, row([""; 4])), row([&equation.rounded])].concat());
        }
    }
    table(&rows) + &more(hidden)
}

fn recommendation(model: &Model) -> String {
    if let Some(fit) = &model.fit {
        return parameters::fitted(model, fit);
    }
    let blocks = model.equations.iter().map(|equation| {
        let mut rows = vec![row([
            &format!("term of {}", equation.lhs),
            "coefficient",
            "95% interval",
            "constants inside",
        ])];
        rows.extend(equation.terms.iter().map(|term| {
            let constants: Vec<_> = term.constants.iter().map(ToString::to_string).collect();
            let interval = term.coefficient.interval_text().unwrap_or_default();
            vec![term.rounded.clone(), term.coefficient.to_string(), interval, constants.join(", ")]
        }));
        table(&rows)
    });
    blocks.collect::<Vec<_>>().join("\n")
}

/// Aligned columns under their headings, less those with nothing in them.
fn table(rows: &[Row]) -> String {
    let filled = (0..rows[0].len()).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty()));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let columns: Vec<_> = filled.map(|column| (column, width(column))).collect();
    let line = |row: &Row| {
        let cells: String =
            columns.iter().map(|&(column, width)| format!("  {:width$}", row[column])).collect();
        cells.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn row<const N: usize>(cells: [&str; N]) -> Row {
    cells.map(str::to_owned).into()
}

fn more(hidden: usize) -> String {
    if hidden == 0 { String::new() } else { format!("  and {hidden} more, which the JSON lists\n") }
}

/// Text from a file, made safe for one line of a terminal.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
