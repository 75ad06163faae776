//! Delayed variables as further inputs, which is how the engine searches with them.

use epde_core::{Equation, Expr, Jet, Leaf, Model, Operator, Parameter, Symbols, Value};
use epde_data::GridRun;
use epde_data::arrays::flat;
use epde_linalg::dot;
use ndarray::Array1;

use crate::collocation::window;

/// Some variables and their delays. The i-th is read as the i-th variable past the last.
#[derive(Clone, PartialEq)]
pub struct Copies(pub Vec<(usize, f64)>);

impl Copies {
    pub fn longest(&self) -> f64 {
        self.0.iter().map(|&(_, delay)| delay).fold(0.0, f64::max)
    }

    pub fn symbols(&self, symbols: &Symbols) -> Symbols {
        let names =
            self.0.iter().map(|&(variable, delay)| format!("{}(t - {delay})", symbols.variables[variable]));
        Symbols { variables: symbols.variables.iter().cloned().chain(names).collect(), ..symbols.clone() }
    }

    /// The runs with the copies, from the first sample that has its history. Those left with too few are dropped.
    pub fn runs(&self, runs: &[GridRun], fields: usize, fewest: usize) -> Vec<GridRun> {
        let extended = |run: &GridRun| {
            let times = run.grid.coordinates(0);
            let kept = times.partition_point(|&t| t < times[0] + self.longest())..times.len();
            let mut own = run.cropped(0, kept.clone()).ok().filter(|_| kept.len() >= fewest)?;
            for &(variable, delay) in &self.0 {
                let samples = flat(&run.values[variable]);
                let (present, values): (Vec<f64>, Vec<f64>) =
                    times.iter().zip(samples).filter(|(_, y)| !y.is_nan()).unzip();
                let held = variable >= fields && epde_diff::is_held(samples);
                let at = |&time: &f64| {
                    if samples[times.partition_point(|&t| t < time - delay)].is_nan()
                        || present.len() < fewest
                    {
                        return f64::NAN;
                    }
                    let (start, weights) = window(&present, time - delay, 0, held);
                    // Offsets from one sample keep a level exactly.
                    values[start]
                        + dot(
                            &weights,
                            &Vec::from_iter(
                                values[start..][..weights.len()].iter().map(|y| y - values[start]),
                            ),
                        )
                };
                own.values.push(Array1::from_iter(times[kept.clone()].iter().map(at)).into_dyn());
            }
            Some(own)
        };
        runs.iter().filter_map(extended).collect()
    }

    /// The model of equations that read the copies. Every number is free, and the delays come last.
    pub fn model(&self, variables: usize, equations: Vec<Equation>) -> Option<Model> {
        let free = Model::free(equations);
        let mut parameters = free.parameters().to_vec();
        let delayed = |leaf: Leaf| match leaf {
            Leaf::Jet(Jet { variable, orders }) if variable >= variables => {
                let delay = Leaf::Slot(free.parameters().len() + variable - variables);
                Expr::from(Jet { variable: self.0[variable - variables].0, orders })
                    .combine(Operator::Delay, delay.into())
            }
            _ => leaf.into(),
        };
        let sides: Vec<[Expr; 2]> =
            (0..free.equations().len()).map(|i| free.sides(i).map(|side| side.evaluate(&delayed))).collect();
        for &(_, delay) in &self.0 {
            let used =
                sides.iter().flatten().any(|side| side.leaves().contains(&Leaf::Slot(parameters.len())));
            let bounds = if used { 0.0..=f64::INFINITY } else { delay..=delay };
            parameters.push(Parameter { bounds, ..Parameter::new(None, delay) });
        }
        Model::of_sides(&sides, parameters)
    }

    /// The copies with the delays of a fitted [`model`](Self::model).
    pub fn of(&self, fitted: &Model) -> Self {
        let values = fitted.values();
        Self(
            self.0
                .iter()
                .zip(&values[values.len() - self.0.len()..])
                .map(|(own, &delay)| (own.0, delay))
                .collect(),
        )
    }
}
