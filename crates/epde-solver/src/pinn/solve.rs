//! Minimises the paper's Eq. 10, and checks the result at fresh points.

use epde_nn::{Block, Network, Trainer};
use ndarray::{Array1, Array2, Axis};

use super::balance::Balance;
use super::domain::Domain;
use super::effort::{Effort, POINTS_PER_WEIGHT};
use super::{Solution, Unsolved, conditions};
use crate::Stopped;

/// The square root of the λ of Eq. 10.
const CONDITION_WEIGHT: f64 = 3.0;
/// A face has one point for this many of the interior.
const FACE_SHARE: usize = 12;
/// Networks with more weights than this, all fields together, do not widen.
const MOST_WEIGHTS: usize = 1200;
/// Nor do those whose last widening did not cut the residual to this share.
const WIDENING_GAIN: f64 = 0.7;

/// A solution that has converged is refined further, unless `will_do` says that it will.
pub(super) fn solve(
    domain: &Domain,
    balances: &[Balance],
    will_do: fn(&Domain, &Solution) -> bool,
    stopped: Stopped,
) -> Result<Solution, Unsolved> {
    conditions::check_posed(domain, balances)?;
    let Effort { widen_at, widenings, converged, .. } = domain.effort();
    let mut solution = train(domain, balances, domain.start.clone(), stopped)?;
    for _ in 0..widenings {
        let size: usize = solution.networks.iter().map(Network::size).sum();
        let done = solution.residual <= converged && will_do(domain, &solution);
        if done || !widen_at.contains(&solution.residual) || size > MOST_WEIGHTS || stopped() {
            break;
        }
        let wider =
            solution.networks.iter().map(|network| network.widened().unwrap_or_else(|| network.clone()));
        let before = solution.residual;
        solution = train(domain, balances, wider.collect(), stopped)?;
        if solution.residual > WIDENING_GAIN * before {
            break;
        }
    }
    if solution.residual <= converged { Ok(solution) } else { Err(Unsolved::NotConverged(solution.residual)) }
}

fn train(
    domain: &Domain,
    balances: &[Balance],
    networks: Vec<Network>,
    stopped: Stopped,
) -> Result<Solution, Unsolved> {
    let count = POINTS_PER_WEIGHT * networks.iter().map(Network::size).max().unwrap_or(0);
    let pose = |first: usize, points: Array2<f64>, weight: f64| -> Result<Vec<Block>, Unsolved> {
        let mut blocks = conditions::blocks(domain, balances, first..first + count / FACE_SHARE, weight);
        for balance in balances {
            blocks.push(balance.block(domain, points.clone())?);
        }
        Ok(blocks)
    };
    let blocks = pose(1, collocation(domain, balances, &networks, count)?, CONDITION_WEIGHT)?;
    let mut trainer = Trainer::new(networks);
    let Effort { aim, steps, mut patience, .. } = Effort::of(domain.ends.len());
    for _ in (0..steps).take_while(|_| !stopped()) {
        let Some(residual) = trainer.step(&blocks, 0.0).map(f64::sqrt) else { break };
        if residual < aim || patience.runs_out(residual) {
            break;
        }
    }
    let unseen = 1 + count * Effort::of(domain.ends.len()).candidates;
    let fresh = pose(unseen, domain.points(unseen..unseen + count), 1.0)?;
    // In this order NaN, without its sign, is above every number.
    let residual =
        fresh.iter().map(|block| block.loss(&trainer.networks).sqrt().abs()).max_by(f64::total_cmp);
    tracing::debug!(width = trainer.networks[0].width(), residual, "a PINN was trained");
    Ok(Solution { residual: residual.unwrap_or(f64::NAN), networks: trainer.networks })
}

/// Points whose density is half even and half in proportion to the present residual, so that they gather at fronts.
/// This is the residual-based adaptive distribution of Wu and others.
fn collocation(
    domain: &Domain,
    balances: &[Balance],
    networks: &[Network],
    count: usize,
) -> Result<Array2<f64>, Unsolved> {
    let candidates = domain.points(1..1 + count * Effort::of(domain.ends.len()).candidates);
    if candidates.nrows() == count {
        return Ok(candidates);
    }
    let mut sizes = Array1::<f64>::zeros(candidates.nrows());
    for balance in balances {
        sizes += &Array1::from(balance.block(domain, candidates.clone())?.residuals(networks)).abs();
    }
    let mean = sizes.mean().unwrap_or(0.0);
    // The candidates are spread evenly in their order, so those whose rank is below their density are too.
    let rank = |row: usize| (row as f64 + 0.5) / (1.0 + sizes[row] / mean);
    let mut rows = Vec::from_iter(0..candidates.nrows());
    rows.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    Ok(candidates.select(Axis(0), &rows[..count]))
}
