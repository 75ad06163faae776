//! Lays the flags over an experiment's file.

use anyhow::Result;
use epde::Experiment;
use epde::config::Sindy;
use epde::data::files::split_list;

use crate::args::{DataArgs, SearchArgs, SindyArgs};

impl DataArgs {
    /// The experiment that the arguments name, or the default one, with their data.
    pub fn into_experiment(self) -> Result<Experiment> {
        let mut experiment = Experiment::of_paths(self.files, self.config)?;
        let data = &mut experiment.data;
        if !self.axes.is_empty() {
            data.axes_dir = None;
        }
        let lists =
            [(self.axes, &mut data.axes), (self.fields, &mut data.fields), (self.inputs, &mut data.inputs)];
        lists.into_iter().for_each(|(flags, key)| replace_list(key, &flags));
        Ok(experiment)
    }
}

/// Puts the items of a repeatable flag, if it was given, in place of a key's.
pub fn replace_list(key: &mut Vec<String>, flags: &[String]) {
    if !flags.is_empty() {
        *key = flags.iter().flat_map(|flag| split_list(flag)).collect();
    }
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
        sindy.sigma = self.sigma.or(sindy.sigma);
        sindy.sweep = self.sweep.or(sindy.sweep);
        sindy.refit = self.refit.or(sindy.refit);
        sindy.bags = self.bags.or(sindy.bags);
    }
}

impl SearchArgs {
    /// The experiment, with each flag that was given in place of its key.
    pub fn over(self, mut experiment: Experiment) -> Experiment {
        let Experiment { preprocessor, tokens, search, output, .. } = &mut experiment;
        // Naming the preprocessor that the file sets up keeps its settings.
        if self.preprocessor.is_some_and(|flag| preprocessor.is_none_or(|key| key.name() != flag.name())) {
            *preprocessor = self.preprocessor;
        }
        tokens.max_order.extend(self.max_order);
        search.preset = self.preset.unwrap_or(search.preset);
        search.fitness = self.fitness.or(search.fitness);
        search.max_terms = self.max_terms.or(search.max_terms);
        search.seed = self.seed.unwrap_or(search.seed);
        search.threads = self.threads.or(search.threads);
        search.time_limit = self.time_limit.or(search.time_limit);
        output.json |= self.json;
        output.dir = self.out.or(output.dir.take());
        output.overwrite |= self.overwrite;
        experiment
    }
}
