//! The paper's tables of terms, and their comparison with ours cell by cell.

use anyhow::Result;
use epde_core::Term;

use super::Study;
use super::case::{Case, Method};
use super::paper::TermTable;
use super::tally::Pick;
use crate::document::{Body, Section, row};
use crate::truth;

const NOTE: &str = "P is the share of runs whose equation holds the term, in per cent, and b is its coefficient \
as mean ± 1.98σ. \"Front\" takes from each run's front the equation with the most true terms, and \"rec.\" takes \
the recommended one. Our b is from the equations that hold the true left-hand side, solved for it. The paper's b \
has the paper's signs and scale.";

/// One of the paper's tables, which concerns one field of a case.
pub struct Terms<'a> {
    study: &'a Study<'a>,
    case: &'a Case,
    field: usize,
    number: u8,
    cells: Vec<Cell<'a>>,
}

/// A term at a noise level, with what the paper prints for it.
struct Cell<'a> {
    noise: f64,
    name: &'a str,
    term: Term,
    frequency: f64,
    coefficient: &'a str,
}

impl<'a> Terms<'a> {
    pub fn all(study: &'a Study<'a>) -> Result<Vec<Self>> {
        let of_case = |case: &'a Case| {
            case.printed
                .tables
                .iter()
                .enumerate()
                .map(move |(field, table)| Self::new(study, case, field, table))
        };
        study.cases.iter().flat_map(of_case).collect()
    }

    fn new(study: &'a Study<'a>, case: &'a Case, field: usize, table: &'a TermTable) -> Result<Self> {
        let mut cells = Vec::new();
        for (&noise, printed) in case.printed.noise.iter().zip(&table.rows) {
            for (name, (frequency, coefficient)) in table.terms.iter().zip(printed) {
                let term = case.truth.symbols.parse_term(name)?;
                cells.push(Cell { noise, name, term, frequency: *frequency, coefficient });
            }
        }
        cells.retain(|cell| study.ran(case, cell.noise));
        Ok(Self { study, case, field, number: table.number, cells })
    }

    /// The methods that stand beside the paper's evolutionary search.
    fn methods(&self) -> impl Iterator<Item = Method> {
        self.study.methods(self.case).filter(|&method| method != Method::Sindy)
    }

    /// The paper's figures beside ours.
    pub fn side_by_side(&self) -> Section {
        let truth = &self.case.truth.equations[self.field];
        let mut rows = vec![row(["Noise, %", "Term", "True b", "paper: P", "paper: b"])];
        for method in self.methods() {
            let columns = ["P front", "b front", "P rec.", "b rec."];
            rows[0].extend(columns.map(|column| format!("{}: {column}", method.name())));
        }
        for Cell { noise, name, term, frequency, coefficient } in &self.cells {
            let exact = truth::coefficient(truth, truth, term).map_or("-".into(), |value| value.to_string());
            let mut cells = row([&noise.to_string(), name, &exact, &frequency.to_string(), coefficient]);
            for seeds in self.methods().filter_map(|method| self.study.seeds(self.case, method, *noise)) {
                for pick in Pick::BOTH {
                    cells.push(format!("{:.0}", seeds.frequency(pick, self.field, term)));
                    cells.push(seeds.coefficient(pick, self.field, term));
                }
            }
            rows.push(cells);
        }
        let title = format!("Table {}: {}", self.number, self.case.truth.symbols.equation_text(truth));
        Section::new(format!("table-{}", self.number), title, NOTE, Body::Table(rows))
    }

    /// Each cell, with our frequency on the front and in the recommendation.
    fn compared(&self, method: Method) -> Vec<(&Cell<'a>, [f64; 2])> {
        let ours = |cell: &Cell| {
            let seeds = self.study.seeds(self.case, method, cell.noise)?;
            Some(Pick::BOTH.map(|pick| seeds.frequency(pick, self.field, &cell.term)))
        };
        self.cells.iter().filter_map(|cell| Some((cell, ours(cell)?))).collect()
    }
}

/// The frequencies summed over each table.
pub fn sums(tables: &[Terms]) -> Section {
    let mut rows = vec![row([
        "Table",
        "Method",
        "Cells",
        "Paper",
        "Front",
        "Rec.",
        "Cells below: front",
        "Cells below: rec.",
    ])];
    for table in tables {
        for method in table.methods() {
            let cells = table.compared(method);
            let paper: f64 = cells.iter().map(|(cell, _)| cell.frequency).sum();
            let sum = |pick: usize| format!("{:.0}", cells.iter().map(|(_, ours)| ours[pick]).sum::<f64>());
            let below = |pick: usize| cells.iter().filter(|(cell, ours)| ours[pick] < cell.frequency).count();
            rows.push(vec![
                format!("{}, {}", table.number, table.case.name()),
                method.name().into(),
                cells.len().to_string(),
                paper.to_string(),
                sum(0),
                sum(1),
                below(0).to_string(),
                below(1).to_string(),
            ]);
        }
    }
    let note =
        "Term frequencies in per cent, summed over the cells that were run, and the cells below the paper's.";
    Section::new("sums", "Against the paper", note, Body::Table(rows))
}

/// The cells in which we find a term less often than the paper does.
pub fn shortfalls(tables: &[Terms]) -> Section {
    let mut rows = vec![row(["Table", "Method", "Noise, %", "Term", "Paper", "Front", "Rec."])];
    for table in tables {
        for method in table.methods() {
            for (cell, ours) in table.compared(method) {
                if ours.iter().any(|&ours| ours < cell.frequency) {
                    let mut cells =
                        row([&table.number.to_string(), method.name(), &cell.noise.to_string(), cell.name]);
                    cells.extend([cell.frequency, ours[0], ours[1]].map(|value| format!("{value:.0}")));
                    rows.push(cells);
                }
            }
        }
    }
    let note =
        "Every cell in which the front or the recommendation holds the term less often than in the paper.";
    Section::new("shortfalls", "Where we fall short", note, Body::Table(rows))
}
