//! Choosing a genome's plain terms and carriers by stepwise regression, with its constants free to first order.

use std::rc::Rc;

use epde_core::Term;
use epde_linalg::{axpy, dot};

use super::fit::{DEPENDENT, Fit};
use super::genome::Genome;
use super::table::Table;

/// The columns that are added at a time, and the most times.
const LEAP: usize = 2;
const LEAPS: usize = 6;
/// Columns are dropped until the merit is this far behind the best.
const PATIENCE: f64 = 60.0;

/// A column that may come and go.
struct Choice {
    term: Term,
    /// The gene that it carries.
    gene: Option<usize>,
    price: f64,
    /// Its place among the table's atoms.
    atom: Option<usize>,
    /// Its coefficient in the fit.
    coefficient: Option<f64>,
}

/// The Gram matrix of unit columns under the sweep operator. Its last row belongs to the target.
#[derive(Clone)]
struct Swept {
    rows: Vec<Vec<f64>>,
    inside: Vec<bool>,
}

impl Swept {
    fn residual(&self) -> f64 {
        self.rows[self.inside.len()][self.inside.len()].max(0.0)
    }

    /// The residual if a column came or went.
    fn toggled(&self, k: usize) -> Option<f64> {
        let (pivot, product) = (self.rows[k][k], self.rows[k][self.inside.len()]);
        (self.inside[k] || pivot > DEPENDENT).then(|| (self.residual() - product * product / pivot).max(0.0))
    }

    fn toggle(&mut self, k: usize) {
        let mut own = std::mem::take(&mut self.rows[k]);
        let pivot = own[k];
        for (row, entry) in self.rows.iter_mut().zip(&own).filter(|(row, _)| !row.is_empty()) {
            axpy(-entry / pivot, &own, row);
            row[k] = entry / pivot.abs();
        }
        own.iter_mut().for_each(|entry| *entry /= pivot.abs());
        own[k] = -pivot.recip();
        (self.rows[k], self.inside[k]) = (own, !self.inside[k]);
    }
}

/// The best choice near a fit's own, and the residual that is predicted for it.
pub fn select(table: &Table, fit: &Fit) -> Option<(Genome, f64)> {
    let (choices, mut columns) = choices(table, fit);
    columns.extend(table.required.iter().cloned());
    columns.extend(fit.slopes(table).into_iter().map(Rc::from));
    let mut swept = start(table, fit, &choices, &columns)?;

    let (count, room) = (choices.len(), table.round.most.saturating_sub(table.required.len()).max(1));
    let chosen = |swept: &Swept| (0..count).filter(|&k| swept.inside[k]).collect::<Vec<_>>();
    let merit = |swept: &Swept| {
        let chosen = chosen(swept);
        let price = chosen.iter().map(|&k| choices[k].price).sum();
        if chosen.len() > room { f64::INFINITY } else { table.merit(swept.residual(), price) }
    };
    let step = |swept: &mut Swept, adds: bool| {
        let is_last = |k: usize| {
            let shares = |j: &usize| swept.inside[*j] && choices[*j].gene == choices[k].gene;
            choices[k].gene.is_some() && (0..count).filter(shares).count() == 1
        };
        let moves = (0..count).filter(|&k| swept.inside[k] != adds && (adds || !is_last(k)));
        let sign = if adds { 1.0 } else { -1.0 };
        let merits = moves.filter_map(|k| Some((k, table.merit(swept.toggled(k)?, sign * choices[k].price))));
        let best = merits.min_by(|a, b| a.1.total_cmp(&b.1));
        table.spend(columns.len().pow(2) / 4);
        best.map(|(k, _)| swept.toggle(k)).is_some()
    };
    let mut best = (merit(&swept), swept.clone());
    for leap in 0..LEAPS {
        let before = best.0;
        let mut note = |swept: &Swept| {
            let merit = merit(swept);
            if merit < best.0 - 1e-6 {
                best = (merit, swept.clone());
            }
            merit < best.0 + PATIENCE || merit.is_infinite()
        };
        for _ in 0..LEAP {
            step(&mut swept, true);
            note(&swept);
        }
        while step(&mut swept, false) && note(&swept) {}
        if best.0 >= before || leap + 1 == LEAPS {
            break;
        }
        swept = best.1.clone();
    }

    let mut genome = Genome { plain: Vec::new(), genes: fit.genome.genes.clone() };
    genome.genes.iter_mut().for_each(|gene| gene.carriers.clear());
    for Choice { term, gene, .. } in chosen(&best.1).into_iter().map(|k| &choices[k]) {
        gene.map_or(&mut genome.plain, |gene| &mut genome.genes[gene].carriers).push(term.clone());
    }
    Some((genome.normalised(), best.1.residual()))
}

/// The fit's own columns, and then those that it could gain.
fn choices(table: &Table, fit: &Fit) -> (Vec<Choice>, Vec<Rc<[f64]>>) {
    let (Genome { plain, genes }, skipped) = (&fit.genome, table.required.len());
    let carriers =
        genes.iter().enumerate().flat_map(|(i, gene)| gene.carriers.iter().map(move |c| (c, Some(i))));
    let own = plain.iter().map(|term| (term, None)).chain(carriers).zip(&fit.coefficients[skipped..]);
    let own = own.map(|((term, gene), &coefficient)| {
        let (term, price) = (term.clone(), table.round.price(term));
        Choice { term, gene, price, atom: None, coefficient: Some(coefficient) }
    });
    let (mut choices, mut columns): (Vec<Choice>, _) = (own.collect(), fit.columns[skipped..].to_vec());
    for (atom, (term, price)) in table.atoms.iter().enumerate().filter(|(_, (term, _))| !plain.contains(term))
    {
        choices.push(Choice {
            term: term.clone(),
            gene: None,
            price: *price,
            atom: Some(atom),
            coefficient: None,
        });
        columns.push(table.column(term));
    }
    for (index, (gene, shape)) in genes.iter().zip(&fit.shapes).enumerate() {
        for (term, price) in table.carriers.iter().filter(|(term, _)| !gene.carriers.contains(term)) {
            let gene = Some(index);
            choices.push(Choice { term: term.clone(), gene, price: *price, atom: None, coefficient: None });
            columns.push(table.project(&table.values(term), &shape.values).into());
        }
    }
    (choices, columns)
}

/// The matrix with the fit's columns swept in, and those past the choices. It starts from the fit's residual and
/// not from the target, which would lose the digits of a small residual.
fn start(table: &Table, fit: &Fit, choices: &[Choice], columns: &[Rc<[f64]>]) -> Option<Swept> {
    let size = columns.len();
    let atom = |k: usize| choices.get(k).and_then(|choice| choice.atom);
    let norm = |column: &Rc<[f64]>| Some(dot(column, column).sqrt()).filter(|norm| norm.is_normal());
    let norms: Vec<Option<f64>> = columns.iter().map(norm).collect();
    let mut rows = vec![vec![0.0; size + 1]; size + 1];
    for (i, first) in norms.iter().enumerate().filter_map(|(i, norm)| Some((i, (*norm)?))) {
        for (j, second) in norms[..=i].iter().enumerate().filter_map(|(j, norm)| Some((j, (*norm)?))) {
            let product =
                atom(i).zip(atom(j)).map_or_else(|| dot(&columns[i], &columns[j]), |at| table.gram[at]);
            (rows[i][j], rows[j][i]) = (product / (first * second), product / (first * second));
        }
        let product = dot(&columns[i], &fit.residual) / first;
        (rows[i][size], rows[size][i]) = (product, product);
    }
    rows[size][size] = fit.cost;
    table.spend(size * (size + (2 + (0..size).filter(|&k| atom(k).is_none()).count()) * table.rows() / 8));

    let mut swept = Swept { rows, inside: vec![false; size] };
    let own = choices.iter().map_while(|choice| choice.coefficient);
    for k in (0..own.clone().count()).chain(choices.len()..size) {
        match swept.toggled(k) {
            Some(_) => swept.toggle(k),
            None if k < choices.len() => return None,
            None => {}
        }
    }
    for (k, coefficient) in own.enumerate() {
        swept.rows[k][size] += coefficient * norms[k]?;
        swept.rows[size][k] = swept.rows[k][size];
    }
    Some(swept)
}
