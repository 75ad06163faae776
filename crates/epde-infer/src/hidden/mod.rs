//! The search for a polynomial system of which one state was not measured. `docs/hidden.md` describes it.
//!
//! The full quadratic system is fitted together with the state's trajectory, from each way in which the state could
//! enter a measured equation. The best of those fits are then made sparse.

mod entries;
mod gauge;
mod selection;

use std::f64::consts::E;

use epde_core::observations::{Observed, noise_dof, observe};
use epde_core::{Baseline, Candidate, Equation, Jet, Model, Pool, Symbols, Term};
use epde_data::GridRun;
use epde_solver::Track;
use rayon::prelude::*;

use self::entries::Entry;
use self::gauge::Change;
use crate::conclusion::conclude;
use crate::error::InferError;
use crate::method::Options;
use crate::outcome::{Finding, HiddenState, Inference, Verdict};
use crate::policy::{RIVAL, Scale};
use crate::proposer::Monitor;
use crate::ranking::Ranking;
use crate::solution::{Anchor, Yardstick, tracks};

/// The most variables, the hidden one among them, and the most samples.
const MOST_VARIABLES: usize = 4;
const MOST_SAMPLES: usize = 20_000;
/// How many of the full systems are made sparse, and in how many rounds.
const PRUNED: usize = 8;
const ROUNDS: usize = 16;
/// How many other forms of a system are tried.
const FORMS: usize = 8;

/// Finds a first-order system whose last field was not measured. `runs` hold the other variables.
///
/// # Errors
/// If the data are no series, are too many or too few, or if what is known contradicts itself.
pub fn infer_hidden(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let (pool, hidden) = (Pool::new(symbols, &[], &options.knowledge, &[])?, symbols.fields - 1);
    if symbols.axes.len() > 1 || symbols.variables.len() > MOST_VARIABLES {
        return Err(InferError::Options("--hidden takes a series of at most three variables"));
    }
    monitor.stage("smoothing");
    let (mut observed, noise) = observe(runs, hidden, &options.precisions, true)?;
    if observed.iter().map(|run| run.grid().len()).sum::<usize>() > MOST_SAMPLES {
        return Err(InferError::Options("--hidden takes at most 20,000 samples; keep a part with --window"));
    }
    // The hidden field takes its place among the variables with a copy, which no fit reads.
    for run in &mut observed {
        run.insert(hidden, run.variables[0].clone());
    }
    let mut tracks: Vec<Track> =
        observed.iter().map(|run| tracks::track(run, symbols, 1)).collect::<Result<_, _>>()?;
    tracks.iter_mut().for_each(|track| track.observations[hidden].fill(None));

    monitor.stage("searching");
    let search = Search { pool: &pool, yardstick: yardstick(&observed, &tracks, hidden), options, monitor };
    let full = |entry: Entry| {
        let (system, tracks) = entry.start(symbols, &observed, &tracks).filter(|_| !monitor.should_stop())?;
        search.fit(&entry, system, &tracks)
    };
    let mut fits: Vec<Fit> = Entry::all(hidden).into_par_iter().filter_map(full).collect();
    fits.sort_by(|a, b| a.candidate.chi2.total_cmp(&b.candidate.chi2));
    let bar = fits.first().map_or(0.0, |best| E * best.candidate.chi2.max(best.candidate.dof) + RIVAL);
    fits.retain(|fit| fit.candidate.chi2 < bar);
    fits.truncate(PRUNED);
    let fits: Vec<Fit> = fits.into_par_iter().flat_map(|full| search.pruned(full)).collect();
    let scale = search.ranking(&fits).scale;
    let least = fits.iter().map(|fit| scale.bold_score(&fit.candidate)).fold(f64::INFINITY, f64::min);
    let contends =
        |fit: &Fit| scale.bold_score(&fit.candidate) < least + 4.0 * RIVAL && !monitor.should_stop();
    let conventional = |fit: Fit| if contends(&fit) { search.conventional(fit) } else { fit };
    let mut fits: Vec<Fit> = fits.into_par_iter().map(conventional).collect();
    fits.retain(|fit| pool.admits(fit.candidate.equations()));

    let candidates = fits.len() as u64;
    let inference = match search.ranking(&fits) {
        ranking if ranking.best().is_none() => {
            Inference::new(Verdict::None, Finding { equations: Vec::new() }, Vec::new(), true)
        }
        ranking => {
            let best = fits.iter().find(|fit| Some(&fit.candidate) == ranking.best());
            let state = best.map(|fit| fit.state(runs, noise.first().map_or(&[], |own| &own.short_runs)));
            Inference { hidden: state, ..conclude(&pool, &[ranking], None)? }
        }
    };
    Ok(Inference { noise, candidates, interrupted: monitor.should_stop(), ..inference })
}

fn yardstick(runs: &[Observed], tracks: &[Track], measured: usize) -> Yardstick {
    let fields = || runs.iter().flat_map(|run| &run.variables[..measured]);
    let baseline = Baseline {
        rows: fields().map(|field| field.size as f64).sum(),
        noise_dof: (0..measured).map(|field| noise_dof(runs, field)).sum(),
        null: fields().map(|field| field.fit.var(0.0) * field.fit.len() as f64 / field.noise.mean).sum(),
    };
    let offset = tracks.iter().zip(runs).map(|(track, run)| tracks::spline_chi2(track, run)).sum();
    Yardstick { baseline, offset, signal: baseline.null }
}

struct Search<'a> {
    pool: &'a Pool<'a>,
    yardstick: Yardstick,
    options: &'a Options<'a>,
    monitor: &'a dyn Monitor,
}

/// A system with its trajectory.
struct Fit {
    entry: Entry,
    anchor: Anchor,
    candidate: Candidate,
}

impl Search<'_> {
    /// The fit in which the entry's coefficient is held, and the hidden state is positive on average.
    fn fit(&self, entry: &Entry, system: Vec<Equation>, tracks: &[Track]) -> Option<Fit> {
        let fit = self.as_given(entry, system, tracks)?;
        let state = fit.anchor.tracks.iter().filter_map(|track| track.nodes.get(Jet::of(entry.hidden)));
        if state.map(|own| own.sum()).sum::<f64>() >= 0.0 {
            return Some(fit);
        }
        let mirror = Change::mirror(entry.hidden);
        self.as_given(entry, mirror.system(fit.candidate.equations()), &mirror.tracks(&fit.anchor.tracks))
    }

    fn as_given(&self, entry: &Entry, mut system: Vec<Equation>, tracks: &[Track]) -> Option<Fit> {
        let order = |a: &Term, b: &Term| a.complexity().total_cmp(&b.complexity()).then_with(|| a.cmp(b));
        system.iter_mut().for_each(|own| own.rhs.sort_by(|a, b| order(&a.1, &b.1)));
        let held = entry.position(&system)?;
        let model = |system: Vec<Equation>| {
            Model::free(system).with_table(|table| table[held].bounds = table[held].value..=table[held].value)
        };
        let anchor = Anchor::new(&model(system), tracks)?;
        let candidate =
            self.yardstick.candidate(&model(anchor.trajectory.equations.clone()), &anchor.trajectory);
        Some(Fit { entry: entry.clone(), anchor, candidate })
    }

    /// A full system and the sparse ones that follow from it, each round from the best so far. The sizes of terms
    /// depend on the state's zero, so they play no part yet.
    fn pruned(&self, full: Fit) -> Vec<Fit> {
        let (mut fits, mut best) = (vec![full], 0);
        let structure = |system: &[Equation]| Vec::from_iter(system.iter().map(Equation::structure));
        for _ in (0..ROUNDS).take_while(|_| !self.monitor.should_stop()) {
            let Fit { entry, anchor, candidate } = &fits[best];
            let scale = self.scale().for_least(candidate.chi2);
            let mut systems = selection::promising(self, entry, &anchor.trajectory, scale);
            systems.retain(|system| {
                fits.iter().all(|fit| structure(fit.candidate.equations()) != structure(system))
            });
            let new: Vec<Fit> = systems
                .into_par_iter()
                .filter_map(|system| self.fit(entry, system, &anchor.tracks))
                .collect();
            fits.extend(new);
            let score = |&place: &usize| scale.bold_score(&fits[place].candidate);
            match (0..fits.len()).min_by(|a, b| score(a).total_cmp(&score(b))) {
                Some(place) if place != best => best = place,
                _ => break,
            }
        }
        fits
    }

    fn scale(&self) -> Scale {
        Scale::new(Some(self.yardstick.baseline), self.pool.symbols.fields - 1)
    }

    /// A fit in the form that the convention prefers. The prior on the sizes of terms would choose another, though
    /// all are one system.
    fn conventional(&self, fit: Fit) -> Fit {
        let Fit { entry, anchor, candidate } = &fit;
        let shifted = |(shifts, system): (Vec<Change>, Vec<Equation>)| {
            let tracks = shifts.iter().fold(anchor.tracks.clone(), |tracks, shift| shift.tracks(&tracks));
            self.fit(entry, system, &tracks).filter(|own| own.candidate.chi2 < candidate.chi2 + RIVAL)
        };
        let preferred =
            gauge::preferred(candidate.equations(), entry.hidden).into_iter().take(FORMS).find_map(shifted);
        preferred.map_or(fit, |own| self.conventional(own))
    }

    fn ranking(&self, fits: &[Fit]) -> Ranking {
        let mut ranking = Ranking::new(Some(self.yardstick.baseline), self.pool.symbols.fields - 1);
        ranking.extend(fits.iter().map(|fit| fit.candidate.clone()));
        ranking
    }
}

impl Fit {
    /// The hidden state along the solution. The tracks are the stretches of the runs, in order.
    fn state(&self, runs: &[GridRun], left_out: &[usize]) -> HiddenState {
        let mut tracks = self.anchor.tracks.iter().map(|track| &track.nodes).peekable();
        let of_run = |(position, run): (usize, &GridRun)| {
            let (all, mut course) = (run.grid.coordinates(0), Vec::<[f64; 2]>::new());
            while let Some(nodes) = tracks.next_if(|nodes| {
                let first = nodes.grid().coordinates(0)[0];
                let follows = course.last().is_none_or(|[time, _]| *time < first);
                !left_out.contains(&position) && follows && first < all[all.len() - 1]
            }) {
                let values = nodes.get(Jet::of(self.entry.hidden)).into_iter().flatten();
                course.extend(nodes.grid().coordinates(0).iter().zip(values).map(|(&t, &value)| [t, value]));
            }
            course
        };
        HiddenState {
            unit: (self.entry.field, self.entry.term()),
            runs: runs.iter().enumerate().map(of_run).collect(),
        }
    }
}

/// The products of so many variables, up to a degree.
fn monomials(variables: usize, degree: usize) -> Vec<Term> {
    let mut all = vec![Term::ONE];
    for _ in 0..degree {
        let times = |term: &Term| Vec::from_iter((0..variables).map(|own| term.times(&Jet::of(own).into())));
        all.extend(all.iter().flat_map(times).collect::<Vec<_>>());
        all.sort();
        all.dedup();
    }
    all
}
