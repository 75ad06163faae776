//! Tells replicates from rows that only share a point because their run has no name.

use std::cell::OnceCell;
use std::collections::HashSet;

use epde_data::Axis;

use super::samples::Rows;
use crate::error::{Problem, Result, list, quote};
use crate::table::{Groups, Table};

const FIX: &str = "keep replicates next to each other, or name the column that tells the rows apart, as in \
                   --axes t,x, --axes t,run=COLUMN or --axes t,replicate=COLUMN";

/// Where one of a run's rows comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// Which of the sets of columns that lie side by side.
    pub layer: usize,
    pub row: usize,
}

pub(super) struct Replicates<'a> {
    pub table: &'a Table,
    pub axes: &'a [Axis],
    /// The column that numbers the replicates.
    pub numbers: Option<Groups>,
    /// The columns that may name runs in disguise.
    pub suspects: &'a [usize],
    /// Those of them whose values recur, once they are needed.
    pub labels: OnceCell<Vec<(usize, Groups)>>,
}

impl Replicates<'_> {
    /// A variable's readings at one point are replicates if a column numbers them, or if they follow each
    /// other, and if nothing else tells them apart. `repeats` has the positions of each point's rows.
    pub fn check(&self, rows: &Rows, origins: &[Origin], repeats: &[&[usize]]) -> Result<()> {
        let mut sets = Vec::new();
        for values in rows.values.iter().filter(|_| !repeats.is_empty()) {
            let readings: Vec<_> = (0..values.len()).filter(|&i| !values[i].is_nan()).collect();
            for set in repeats {
                let present: Vec<_> = set.iter().copied().filter(|&i| !values[i].is_nan()).collect();
                let layers = present.chunk_by(|&a, &b| origins[a].layer == origins[b].layer);
                for own in layers.filter(|own| own.len() > 1) {
                    if let Some([a, b]) = self.stray_pair(own, origins, &readings) {
                        let places = format!(
                            "{} and {}",
                            self.table.place(origins[a].row),
                            self.table.place(origins[b].row)
                        );
                        let point = self
                            .axes
                            .iter()
                            .zip(&rows.points)
                            .map(|(axis, along)| format!("{axis} = {}", along[a]));
                        return Err(Problem::Repeated { point: list(point), places, fix: FIX });
                    }
                    sets.push(own.iter().map(|&i| origins[i].row).collect::<Vec<_>>());
                }
            }
        }
        if sets.is_empty() { Ok(()) } else { self.check_labels(origins, &sets) }
    }

    /// Two of a point's readings that have one number, or else that have others between them.
    fn stray_pair(&self, own: &[usize], origins: &[Origin], readings: &[usize]) -> Option<[usize; 2]> {
        let Some(numbers) = &self.numbers else {
            let place = |i: usize| readings.partition_point(|&reading| reading < i);
            return own.array_windows().copied().find(|&[a, b]| place(b) > place(a) + 1);
        };
        let number = |&i: &usize| numbers.of_row[origins[i].row];
        let mut sorted = own.to_vec();
        sorted.sort_by_key(number);
        sorted.array_windows().copied().find(|[a, b]| number(a) == number(b))
    }

    /// A column is a label if, at one point, it takes nearly all the values that it has in the run.
    fn check_labels(&self, origins: &[Origin], sets: &[Vec<usize>]) -> Result<()> {
        let columns = &self.table.columns;
        let recurring = |&i: &usize| Some((i, columns[i].groups().ok().filter(|_| columns[i].recurs(1))?));
        for (column, groups) in
            self.labels.get_or_init(|| self.suspects.iter().filter_map(recurring).collect())
        {
            let count = |rows: &mut dyn Iterator<Item = usize>| {
                rows.map(|row| groups.of_row[row]).collect::<HashSet<_>>().len()
            };
            let in_run = count(&mut origins.iter().map(|origin| origin.row));
            let at_points: usize = sets.iter().map(|set| count(&mut set.iter().copied())).sum();
            if in_run > 1 && 4 * at_points >= 3 * in_run * sets.len() {
                return Err(Problem::Ambiguous(format!(
                    "{} is repeated, and {} tells the rows apart; say what that column names, with --axes \
                     t,run=COLUMN, t,replicate=COLUMN, t,variable=COLUMN or t,x=COLUMN",
                    list(self.axes),
                    quote(&columns[*column].label),
                )));
            }
        }
        Ok(())
    }
}
