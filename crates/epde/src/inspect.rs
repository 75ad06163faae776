//! Describes data, with their noise, without searching them.

use epde_core::observations::{ObserveError, Precision, observe};
use epde_diff::{DiffError, Spline};
use epde_io::Loaded;

use crate::grids::on_grids;
use crate::outcome::DataSummary;
use crate::{Error, Experiment};

/// How the files were understood: the noise, the held inputs and the cuts that a search would work with.
pub fn inspect(loaded: &Loaded) -> Result<DataSummary, Error> {
    Experiment::default().inspect(loaded)
}

impl Experiment {
    /// As [`inspect`], with the noise that the experiment declares.
    pub fn inspect(&self, loaded: &Loaded) -> Result<DataSummary, Error> {
        let (dataset, sigmas) = self.observations.declared(&loaded.dataset)?;
        let (runs, precisions) = (on_grids(&dataset, &Spline)?, Precision::of(&dataset, &sigmas));
        let reports = match observe(&runs, dataset.field_count(), &precisions, true) {
            // A few samples show no noise, and can still be described.
            Err(ObserveError::Smoothing(DiffError::TooFewSamples { .. })) => Vec::new(),
            observed => observed?.1,
        };
        Ok(DataSummary::new(&dataset, &loaded.notes, &reports))
    }
}
