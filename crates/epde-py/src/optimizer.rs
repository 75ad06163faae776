//! The optimizers of `sindy-lite`, on a matrix.

use epde::config::OptimizerName;
use epde::sindy::{EvidenceGreedy, Model, Problem, Samples, Sr3, Ssr, Stlsq};
use epde::{Experiment, Optimizer};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::error::{EpdeError, raised};

type Vector<'py> = Bound<'py, PyArray1<f64>>;
/// One target's coefficients, their history, the steps of its evidence, and whether it converged.
type Fitted<'py> = (Vector<'py>, Vec<Vector<'py>>, Vec<(Option<usize>, usize, f64)>, bool);

fn parsed<T: Optimizer + DeserializeOwned + Send + 'static>(
    json: &str,
) -> PyResult<Box<dyn Optimizer + Send>> {
    let parameters: Map<String, Value> = serde_json::from_str(json).map_err(raised)?;
    for (key, value) in &parameters {
        T::deserialize(json!({ key: value }))
            .map_err(|error| EpdeError::new_err(format!("`{key}`: {error}")))?;
    }
    Ok(Box::new(T::deserialize(parameters).map_err(raised)?))
}

/// Fits each target with the named optimizer, whose parameters are a JSON object.
#[pyfunction]
pub fn optimize<'py>(
    py: Python<'py>,
    name: &str,
    parameters: &str,
    library: PyReadonlyArray2<f64>,
    targets: PyReadonlyArray2<f64>,
    weights: Option<PyReadonlyArray1<f64>>,
) -> PyResult<Vec<Fitted<'py>>> {
    let optimizer = match serde_json::from_value(name.into()).map_err(raised)? {
        OptimizerName::Stlsq => parsed::<Stlsq>(parameters),
        OptimizerName::Sr3 => parsed::<Sr3>(parameters),
        OptimizerName::Ssr => parsed::<Ssr>(parameters),
        OptimizerName::EvidenceGreedy => parsed::<EvidenceGreedy>(parameters),
    }?;
    let weights = weights.as_ref().map(PyReadonlyArray1::as_array);
    let samples = Samples { library: library.as_array(), targets: targets.as_array(), weights };
    let problem = py.detach(|| Problem::from_samples(samples)).map_err(raised)?;
    let mut alone = Experiment::default();
    alone.search.threads = Some(1);
    let fit = Call::of(&alone)?.finish(py, move |_| Ok(optimizer.fit(&problem)?))?;
    let fitted = |Model { coefficients, history, evidence, converged }| {
        let history = history.into_iter().map(|step| step.into_pyarray(py)).collect();
        let evidence = evidence.iter().map(|step| (step.removed, step.support_size, step.log_evidence));
        (coefficients.into_pyarray(py), history, evidence.collect(), converged)
    };
    Ok(fit.models.into_iter().map(fitted).collect())
}
