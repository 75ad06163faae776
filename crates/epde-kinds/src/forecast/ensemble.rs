//! An ensemble of paths of a stochastic law: Euler's step for the noise, and Heun's for the drift.

use epde_core::{Expr, Jet, Leaf};
use epde_linalg::axpy;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{Distribution, StandardNormal};

use super::{Forecast, Paths, Source};
use crate::candidate::square;
use crate::expressions::{Ito, right_side, values};

/// The paths of an ensemble, those that lie outside the band on each side, and those that are kept whole.
const MEMBERS: usize = 200;
const OUTSIDE: usize = 5;
const KEPT: usize = 10;
/// A step lasts this share of the time in which the law changes the state by a factor of e.
const STEP: f64 = 0.05;
const MOST_STEPS: usize = 2_000_000;

/// What an ensemble says about one field besides its mean.
#[derive(Clone, Default)]
pub struct Spread {
    /// At each time, the ends of the band that holds 95% of the paths.
    pub band: [Vec<f64>; 2],
    /// A few of the paths.
    pub paths: [Vec<f64>; KEPT],
}

pub fn solve(Forecast { equations, times, seed, cancelled, .. }: &Forecast, sources: &[Source]) -> Paths {
    let (laws, fields) =
        (Vec::from_iter(equations.iter().map(|own| Ito::of(&right_side(own)))), equations.len());
    let by = |field: usize| Leaf::Jet(Jet::of(field));
    let speeds = laws.iter().flat_map(|law| (0..fields).map(|field| law.drift.partial(by(field))));
    let growths = laws
        .iter()
        .zip(0..)
        .flat_map(|(law, field)| law.amplitudes.iter().map(move |(_, own)| own.partial(by(field)).pow(2.0)));
    let (speeds, growths): (Vec<Expr>, Vec<Expr>) = (speeds.collect(), growths.collect());
    let evaluate =
        |expr: &Expr, states: &[Vec<f64>]| {
            values(expr, MEMBERS, |leaf| {
                if let Leaf::Jet(jet) = leaf { Some(&states[jet.variable][..]) } else { None }
            })
        };
    // The rate of a coupling is the geometric mean of its two directions, which no change of units alters.
    let speed = |states: &[Vec<f64>]| {
        let sizes: Vec<f64> =
            speeds.iter().map(|own| (square(&evaluate(own, states)) / MEMBERS as f64).sqrt()).collect();
        let couplings = (0..sizes.len()).map(|k| (sizes[k] * sizes[k % fields * fields + k / fields]).sqrt());
        couplings
            .chain(growths.iter().map(|own| *quantile(&mut evaluate(own, states), MEMBERS / 2)))
            .fold(0.0, f64::max)
    };
    let mut states: Vec<Vec<f64>> = sources.iter().map(|own| vec![own.at(0, times[0]); MEMBERS]).collect();
    let (mut rng, mut time, mut steps) = (StdRng::seed_from_u64(*seed), times[0], 0);
    let mut paths = Paths {
        fields: vec![Vec::new(); fields],
        spreads: vec![Spread::default(); fields],
        out_of_work: false,
    };
    let whole = times[times.len() - 1] - times[0];
    for &end in *times {
        while time < end {
            let count =
                ((end - time) * speed(&states).max(10.0 / whole) / STEP).ceil().min(MOST_STEPS as f64);
            let h = (end - time) / count;
            let noise = |_| Vec::from_iter(StandardNormal.sample_iter(&mut rng).take(MEMBERS));
            let (noises, mut ahead): (Vec<Vec<f64>>, _) = ((0..fields).map(noise).collect(), states.clone());
            let drifts: Vec<Vec<f64>> = laws.iter().map(|law| evaluate(&law.drift, &states)).collect();
            for ((law, drift), ahead) in laws.iter().zip(&drifts).zip(&mut ahead) {
                axpy(h, drift, ahead);
                for (noise, amplitude) in &law.amplitudes {
                    // A root's noise stops where a path has stepped past zero, and the drift brings it back.
                    let kicks = evaluate(amplitude, &states).into_iter().zip(&noises[*noise]);
                    ahead
                        .iter_mut()
                        .zip(kicks)
                        .for_each(|(y, (g, z))| *y += if g.is_nan() { 0.0 } else { h.sqrt() * g * z });
                }
            }
            states.clone_from(&ahead);
            for ((law, drift), state) in laws.iter().zip(&drifts).zip(&mut states) {
                axpy(h / 2.0, &evaluate(&law.drift, &ahead), state);
                axpy(-h / 2.0, drift, state);
            }
            (time, steps) = (if count == 1.0 { end } else { time + h }, steps + 1);
            states
                .iter_mut()
                .zip(sources)
                .skip(fields)
                .for_each(|(own, source)| own.fill(source.at(0, time)));
            paths.out_of_work = steps > MOST_STEPS || cancelled();
            if paths.out_of_work || !states[..fields].iter().all(|own| square(own).is_finite()) {
                return paths;
            }
        }
        for ((mean, Spread { band, paths }), state) in
            paths.fields.iter_mut().zip(&mut paths.spreads).zip(&states)
        {
            mean.push(state.iter().sum::<f64>() / MEMBERS as f64);
            paths.iter_mut().zip(state).for_each(|(path, &value)| path.push(value));
            let mut values = state.clone();
            band.iter_mut()
                .zip([OUTSIDE - 1, MEMBERS - OUTSIDE])
                .for_each(|(end, rank)| end.push(*quantile(&mut values, rank)));
        }
    }
    paths
}

fn quantile(values: &mut [f64], rank: usize) -> &f64 {
    values.select_nth_unstable_by(rank, f64::total_cmp).1
}
