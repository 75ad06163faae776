//! The flags of sparse regression.

use clap::Args;
use epde::config::{OptimizerName, Sindy};

use super::values::named;

#[derive(Debug, Args)]
#[command(next_help_heading = "Regression")]
pub struct SindyArgs {
    /// The optimizer [default: stlsq]
    #[arg(long, value_name = "NAME", value_parser = named(OptimizerName::ALL, |optimizer| optimizer.name()))]
    pub optimizer: Option<OptimizerName>,
    /// The highest degree of the library's polynomials [default: 3]
    #[arg(long, value_name = "N")]
    pub degree: Option<u8>,
    /// Add sin(k*u) and cos(k*u) for k from 1 to N
    #[arg(long, value_name = "N")]
    pub fourier: Option<u8>,
    /// The order in time of the left-hand sides [default: 1, and in a sweep 2 if that fails]
    #[arg(long, value_name = "N")]
    pub order: Option<u8>,
    /// For stlsq and sr3: drop smaller coefficients
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub threshold: Option<f64>,
    /// The ridge penalty, or for evidence-greedy the precision of the prior
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub alpha: Option<f64>,
    /// Select among all levels of sparsity, or take the optimizer's own answer [default: true unless a
    /// threshold or the like is given]
    #[arg(long, value_name = "BOOL")]
    pub sweep: Option<bool>,
    /// Refit the optimizer's own answer, for standard errors and a full verdict [default: true]
    #[arg(long, value_name = "BOOL")]
    pub refit: Option<bool>,
    /// Fit this many resamplings, for each term's inclusion probability
    #[arg(long, value_name = "N")]
    pub bags: Option<usize>,
}

impl SindyArgs {
    /// Puts each flag that was given in place of its key.
    pub fn over(self, sindy: &mut Sindy) {
        sindy.optimizer = self.optimizer.unwrap_or(sindy.optimizer);
        sindy.degree = self.degree.or(sindy.degree);
        sindy.fourier = self.fourier.unwrap_or(sindy.fourier);
        sindy.order = self.order.or(sindy.order);
        sindy.threshold = self.threshold.or(sindy.threshold);
        sindy.alpha = self.alpha.or(sindy.alpha);
        sindy.sweep = self.sweep.or(sindy.sweep);
        sindy.refit = self.refit.or(sindy.refit);
        sindy.bags = self.bags.or(sindy.bags);
    }
}
