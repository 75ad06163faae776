//! From `[sindy]` to an optimizer.

use epde_infer::proposers::Choice;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use sindy_lite::{EvidenceGreedy, Optimizer, Regularizer, Sr3, Ssr, Stlsq};

use crate::Error;
use crate::config::{OptimizerName, Sindy};
use crate::discovery::Outside;

/// The keys of `[sindy]` that are no parameter of an optimizer.
const OTHER_KEYS: [&str; 8] = ["optimizer", "degree", "fourier", "terms", "order", "sweep", "refit", "bags"];

/// The optimizer of a run, with its parameters checked.
pub(super) fn choice<'a>(settings: &'a Sindy, outside: Option<&'a Outside>) -> Result<Choice<'a>, Error> {
    let Sindy { threshold, alpha, reg_weight_lam, relax_coeff_nu, tol, kappa, sigma, sigma2, .. } = *settings;
    let numbers = [threshold, alpha, reg_weight_lam, relax_coeff_nu, tol, kappa, sigma, sigma2];
    let keys = ["threshold", "alpha", "reg_weight_lam", "relax_coeff_nu", "tol", "kappa", "sigma", "sigma2"];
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
    let unwanted = |key: &str| {
        let name = outside.map_or(settings.optimizer.name(), |outside| &outside.name);
        Error::setting(
            format!("sindy.{key}"),
            "set",
            format!("left out: {name} has no use for it with these settings"),
        )
    };
    if let Some(outside) = outside {
        outside.optimizer.validate()?;
        return parameters
            .keys()
            .next()
            .map_or(Ok(Choice::Own(outside.optimizer.as_ref())), |key| Err(unwanted(key)));
    }
    build(settings.optimizer, &parameters, 1.0, false).map_err(unwanted)?.validate()?;
    let built = move |sigma2, sweep| {
        build(settings.optimizer, &parameters, sigma2, sweep).expect("the parameters were checked")
    };
    Ok(Choice::Built(Box::new(built)))
}

/// The optimizer, or the name of a parameter that it does not take. A sweep has defaults of its own, which do not
/// depend on units.
fn build(
    name: OptimizerName,
    parameters: &Map<String, Value>,
    sigma2: f64,
    sweep: bool,
) -> Result<Box<dyn Optimizer>, &str> {
    let unit = |defaults: Value| if sweep { defaults } else { json!({}) };
    let unridged = || unit(json!({ "normalize_columns": true, "alpha": 0.0 }));
    match name {
        OptimizerName::Stlsq => over::<Stlsq>(unridged(), parameters),
        OptimizerName::Sr3 => over::<Sr3>(unit(json!({ "normalize_columns": true })), parameters),
        OptimizerName::Ssr => over::<Ssr>(unridged(), parameters),
        OptimizerName::EvidenceGreedy => {
            let sigma2 = sigma2.max(EvidenceGreedy::default().sigma2).min(f64::MAX);
            over::<EvidenceGreedy>(json!({ "sigma2": sigma2, "verbose": !sweep }), parameters)
        }
    }
}

fn over<T: Optimizer + DeserializeOwned + 'static>(
    mut all: Value,
    parameters: &Map<String, Value>,
) -> Result<Box<dyn Optimizer>, &str> {
    for (key, value) in parameters {
        serde_json::from_value::<T>(json!({ key: value })).map_err(|_| key.as_str())?;
        all[key] = value.clone();
    }
    Ok(Box::new(serde_json::from_value::<T>(all).map_err(|_| "optimizer")?))
}
