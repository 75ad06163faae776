//! From `[sindy]` to an optimizer, and that optimizer's work on one regression.

use epde_data::GridRun;
use epde_diff::Smoothed;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use sindy_lite::{
    Bagging, Ensemble, EvidenceGreedy, Model, Optimizer, Problem, Regularizer, Samples, Sr3, Ssr, Stlsq,
    Support,
};

use super::rows::Rows;
use super::selection::{self, OfSize};
use crate::Error;
use crate::config::{OptimizerName, Sindy};
use crate::pipeline::settings::within;

const MOST_BAGS: usize = 10_000;
/// The keys of `[sindy]` that are no parameter of an optimizer.
const OTHER_KEYS: [&str; 8] = ["optimizer", "degree", "fourier", "terms", "order", "sweep", "refit", "bags"];

/// An optimizer that the caller supplied in code.
pub(crate) struct Outside<'a> {
    pub name: String,
    pub optimizer: Box<dyn Optimizer + Sync + 'a>,
}

/// The optimizer of a run.
pub(super) struct Choice<'a> {
    pub settings: &'a Sindy,
    pub seed: u64,
    outside: Option<&'a Outside<'a>>,
    /// The parameters that the user set, by the optimizer's names.
    parameters: Map<String, Value>,
}

/// An optimizer's own answer.
pub(super) struct Answer {
    pub model: Model,
    /// The share of the target's square that it leaves.
    pub unexplained: f64,
    pub inclusion: Option<Vec<f64>>,
    pub sigma2: Option<f64>,
}

impl<'a> Choice<'a> {
    pub fn new(settings: &'a Sindy, outside: Option<&'a Outside>, seed: u64) -> Result<Self, Error> {
        within("sindy.bags", settings.bags, 1..=MOST_BAGS)?;
        let Sindy { threshold, alpha, reg_weight_lam, relax_coeff_nu, tol, kappa, sigma, sigma2, .. } =
            *settings;
        let numbers = [threshold, alpha, reg_weight_lam, relax_coeff_nu, tol, kappa, sigma, sigma2];
        let keys =
            ["threshold", "alpha", "reg_weight_lam", "relax_coeff_nu", "tol", "kappa", "sigma", "sigma2"];
        for (key, value) in keys.into_iter().zip(numbers) {
            if let Some(value) = value.filter(|value| !(0.0..f64::INFINITY).contains(value)) {
                return Err(Error::setting(format!("sindy.{key}"), value, "finite and not negative"));
            }
        }
        let mut parameters: Map<_, _> = serde_json::from_value(json!(settings))?;
        parameters.retain(|key, value| !value.is_null() && !OTHER_KEYS.contains(&key.as_str()));
        if settings.optimizer == OptimizerName::EvidenceGreedy && sigma2.is_none() {
            parameters.remove("sigma");
        }
        if let (OptimizerName::Sr3, Some(threshold), None) = (settings.optimizer, threshold, reg_weight_lam) {
            let level = match settings.regularizer.unwrap_or(Sr3::default().regularizer) {
                Regularizer::L0 => threshold * threshold / 2.0,
                Regularizer::L1 => threshold,
                Regularizer::L2 => return Err(Error::setting("sindy.threshold", "set", "left out under L2")),
            };
            parameters.remove("threshold");
            let weight = level / relax_coeff_nu.unwrap_or(Sr3::default().relax_coeff_nu);
            parameters.insert("reg_weight_lam".into(), weight.min(f64::MAX).into());
        }
        let choice = Self { settings, seed, outside, parameters };
        choice.using(1.0, false, |optimizer| optimizer.validate())?;
        Ok(choice)
    }

    pub fn name(&self) -> &str {
        self.outside.map_or(self.settings.optimizer.name(), |outside| &outside.name)
    }

    fn weighs_evidence(&self) -> bool {
        self.outside.is_none() && self.settings.optimizer == OptimizerName::EvidenceGreedy
    }

    /// Whether the optimizer takes [`Rows::sigma2`].
    pub fn needs_noise(&self) -> bool {
        self.weighs_evidence() && self.settings.sigma2.is_none()
    }

    /// The variance of a field's whitened rows, which is one unless the user states another noise than
    /// the estimate.
    pub fn whitened_variance(&self, runs: &[GridRun], field: usize) -> Result<f64, Error> {
        let Some(sigma) = self.settings.sigma else { return Ok(1.0) };
        let (mut squares, mut points) = (0.0, 0.0);
        for run in runs {
            squares += Smoothed::new(&run.grid, run.values[field].view())?.noise.mean * run.grid.len() as f64;
            points += run.grid.len() as f64;
        }
        Ok(sigma * sigma * points / squares)
    }

    /// The supports at every level of sparsity, and the best of their subsets.
    pub fn sweep(&self, rows: &Rows) -> Result<Vec<Support>, Error> {
        self.using(rows.sigma2, true, |optimizer| {
            let problem = problem(rows)?;
            let supports = optimizer.sweep(&problem, 0)?;
            let subsets = selection::best_subsets(&problem.regression(0)?, &supports)?;
            Ok([supports, subsets].concat())
        })
    }

    /// With bagging, the coefficients are the medians of the fits.
    pub fn answer(&self, rows: &Rows) -> Result<Answer, Error> {
        let sigma2 = self.weighs_evidence().then(|| self.settings.sigma2.unwrap_or(rows.sigma2));
        let (model, inclusion) = match self
            .using(rows.sigma2, false, |optimizer| self.bag(optimizer, rows))?
        {
            Some(Ensemble { coefficients, inclusion, .. }) => {
                (Model::new(coefficients.row(0).to_owned()), Some(inclusion.row(0).to_vec()))
            }
            None => {
                (self.using(rows.sigma2, false, |optimizer| optimizer.fit_target(&problem(rows)?, 0))?, None)
            }
        };
        let residual = rows.library.dot(&model.coefficients) - rows.target.column(0);
        Ok(Answer { unexplained: residual.pow2().sum() / rows.target.pow2().sum(), model, inclusion, sigma2 })
    }

    /// With bagging, how often each term is in the sweep's support of this size.
    pub fn inclusion_at(&self, rows: &Rows, size: usize) -> Result<Option<Vec<f64>>, Error> {
        let ensemble = self.using(rows.sigma2, true, |inner| self.bag(&OfSize { inner, size }, rows))?;
        Ok(ensemble.map(|ensemble| ensemble.inclusion.row(0).to_vec()))
    }

    fn bag(&self, optimizer: &dyn Optimizer, rows: &Rows) -> Result<Option<Ensemble>, sindy_lite::Error> {
        let samples = Samples { library: rows.library.view(), targets: rows.target.view(), weights: None };
        let bagging = |n_models| Bagging { n_models, seed: self.seed, ..Bagging::default() };
        self.settings.bags.map(|bags| bagging(bags).fit(optimizer, samples)).transpose()
    }

    /// Runs a job with the optimizer. A sweep has defaults of its own, which do not depend on units.
    fn using<T>(
        &self,
        sigma2: f64,
        sweep: bool,
        job: impl FnOnce(&dyn Optimizer) -> Result<T, sindy_lite::Error>,
    ) -> Result<T, Error> {
        if let Some(outside) = self.outside {
            return match self.parameters.keys().next() {
                Some(key) => Err(self.unwanted(key)),
                None => Ok(job(outside.optimizer.as_ref())?),
            };
        }
        let unit = |defaults: Value| if sweep { defaults } else { json!({}) };
        let unridged = || unit(json!({ "normalize_columns": true, "alpha": 0.0 }));
        let optimizer = match self.settings.optimizer {
            OptimizerName::Stlsq => self.built::<Stlsq>(unridged()),
            OptimizerName::Sr3 => self.built::<Sr3>(unit(json!({ "normalize_columns": true }))),
            OptimizerName::Ssr => self.built::<Ssr>(unridged()),
            OptimizerName::EvidenceGreedy => {
                let sigma2 = sigma2.clamp(EvidenceGreedy::default().sigma2, f64::MAX);
                self.built::<EvidenceGreedy>(json!({ "sigma2": sigma2, "verbose": !sweep }))
            }
        };
        Ok(job(optimizer?.as_ref())?)
    }

    fn built<T: Optimizer + DeserializeOwned + 'static>(
        &self,
        mut all: Value,
    ) -> Result<Box<dyn Optimizer>, Error> {
        for (key, value) in &self.parameters {
            serde_json::from_value::<T>(json!({ key: value })).map_err(|_| self.unwanted(key))?;
            all[key] = value.clone();
        }
        Ok(Box::new(serde_json::from_value::<T>(all)?))
    }

    fn unwanted(&self, key: &str) -> Error {
        let expected = format!("left out: {} has no use for it with these settings", self.name());
        Error::setting(format!("sindy.{key}"), "set", expected)
    }
}

fn problem(rows: &Rows) -> Result<Problem, sindy_lite::Error> {
    Problem::from_compressed(rows.library.view(), rows.target.view(), rows.samples)
}
