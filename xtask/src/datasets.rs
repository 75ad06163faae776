//! Writes the paper's cases and the Lorenz system as files: a series as CSV, and a field as NPZ.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use epde_data::{Dataset, Run};
use ndarray::{ArrayViewD, aview1};
use ndarray_npy::NpzWriter;

/// A dataset's coordinates and then its fields, each under its name.
type Arrays<'a> = Vec<(String, ArrayViewD<'a, f64>)>;

pub fn write_all(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for problem in problems() {
        let dataset = problem.dataset();
        let path = path(folder, problem.name, &dataset);
        let write = if is_series(&dataset) { write_csv } else { write_npz };
        write(&path, &arrays(&dataset)?).with_context(|| format!("cannot write {}", path.display()))?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

fn problems() -> impl Iterator<Item = epde_catalogue::Problem> {
    epde_catalogue::paper().into_iter().chain(epde_catalogue::by_name("lorenz"))
}

fn is_series(dataset: &Dataset) -> bool {
    dataset.axes().len() == 1
}

fn path(folder: &Path, name: &str, dataset: &Dataset) -> PathBuf {
    folder.join(name).with_extension(if is_series(dataset) { "csv" } else { "npz" })
}

fn arrays(dataset: &Dataset) -> Result<Arrays<'_>> {
    let [Run::Grid(run)] = dataset.runs() else { bail!("a file holds one run on a grid") };
    let axes = dataset.axes().iter().enumerate();
    let axes = axes.map(|(i, axis)| (axis.to_string(), aview1(run.grid.coordinates(i)).into_dyn()));
    let fields = dataset.variables().iter().zip(&run.values);
    Ok(axes.chain(fields.map(|(field, values)| (field.name.clone(), values.view()))).collect())
}

fn write_csv(path: &Path, columns: &Arrays) -> Result<()> {
    let mut writer = csv::Writer::from_path(path)?;
    writer.write_record(columns.iter().map(|(name, _)| name))?;
    for row in 0..columns[0].1.len() {
        writer.write_record(columns.iter().map(|(_, values)| values[row].to_string()))?;
    }
    Ok(writer.flush()?)
}

fn write_npz(path: &Path, arrays: &Arrays) -> Result<()> {
    let mut writer = NpzWriter::new(File::create(path)?);
    for (name, values) in arrays {
        writer.add_array(name, values)?;
    }
    writer.finish()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, ArrayD};
    use ndarray_npy::NpzReader;

    use super::*;

    fn read_column(path: &Path, name: &str) -> Result<ArrayD<f64>> {
        let mut reader = csv::Reader::from_path(path)?;
        let column = reader.headers()?.iter().position(|header| header == name).context("no such column")?;
        let values: Result<Array1<f64>> = reader.records().map(|row| Ok(row?[column].parse()?)).collect();
        Ok(values?.into_dyn())
    }

    fn read_array(path: &Path, name: &str) -> Result<ArrayD<f64>> {
        Ok(NpzReader::new(File::open(path)?)?.by_name(name)?)
    }

    /// The tolerance allows for the rounding of another processor's transforms and elementary functions.
    #[test]
    fn the_files_are_not_stale() -> Result<()> {
        for problem in problems() {
            let dataset = problem.dataset();
            let path = path(&crate::workspace().join("datasets"), problem.name, &dataset);
            let read = if is_series(&dataset) { read_column } else { read_array };
            let stale = format!("{} is stale; run `cargo xtask datasets`", path.display());
            for (name, fresh) in arrays(&dataset)? {
                let stored = read(&path, &name).context(stale.clone())?;
                assert_eq!(stored.shape(), fresh.shape(), "{stale}");
                assert!((stored - fresh).iter().all(|difference| difference.abs() < 1e-9), "{stale}");
            }
        }
        Ok(())
    }
}
