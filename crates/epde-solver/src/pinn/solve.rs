//! Minimises the paper's Eq. 10, and checks the result at fresh points.

use epde_nn::{Block, Network, Trainer};

use super::balance::Balance;
use super::domain::Domain;
use super::effort::{Effort, POINTS_PER_WEIGHT};
use super::{Solution, Unsolved, conditions};

/// The square root of the λ of Eq. 10.
const CONDITION_WEIGHT: f64 = 3.0;
/// A face has one point for this many of the interior.
const FACE_SHARE: usize = 12;
/// Networks with more weights than this, all fields together, do not widen.
const MOST_WEIGHTS: usize = 1200;
/// Nor do those whose last widening did not cut the residual to this share.
const WIDENING_GAIN: f64 = 0.5;

/// A solution that has converged is refined further, unless `will_do` says that it will.
pub(super) fn solve(
    domain: &Domain,
    balances: &[Balance],
    will_do: fn(&Domain, &Solution) -> bool,
) -> Result<Solution, Unsolved> {
    conditions::check_posed(domain, balances)?;
    let Effort { widen_at, widenings, converged, .. } = Effort::of(domain.ends.len());
    let mut solution = train(domain, balances, domain.start.clone())?;
    for _ in 0..widenings {
        let size: usize = solution.networks.iter().map(Network::size).sum();
        let done = solution.residual <= converged && will_do(domain, &solution);
        if done || !widen_at.contains(&solution.residual) || size > MOST_WEIGHTS {
            break;
        }
        let wider =
            solution.networks.iter().map(|network| network.widened().unwrap_or_else(|| network.clone()));
        let before = solution.residual;
        solution = train(domain, balances, wider.collect())?;
        if solution.residual > WIDENING_GAIN * before {
            break;
        }
    }
    if solution.residual <= converged { Ok(solution) } else { Err(Unsolved::NotConverged(solution.residual)) }
}

fn train(domain: &Domain, balances: &[Balance], networks: Vec<Network>) -> Result<Solution, Unsolved> {
    let count = POINTS_PER_WEIGHT * networks.iter().map(Network::size).max().unwrap_or(0);
    let pose = |first: usize, weight: f64| -> Result<Vec<Block>, Unsolved> {
        let mut blocks = conditions::blocks(domain, balances, first..first + count / FACE_SHARE, weight);
        for balance in balances {
            blocks.push(balance.block(domain, domain.points(first..first + count))?);
        }
        Ok(blocks)
    };
    let blocks = pose(1, CONDITION_WEIGHT)?;
    let mut trainer = Trainer::new(networks);
    let Effort { aim, steps, mut patience, .. } = Effort::of(domain.ends.len());
    for _ in 0..steps {
        let Some(residual) = trainer.step(&blocks, 0.0).map(f64::sqrt) else { break };
        if residual < aim || patience.runs_out(residual) {
            break;
        }
    }
    let fresh = pose(1 + count, 1.0)?;
    // In this order NaN, without its sign, is above every number.
    let residual =
        fresh.iter().map(|block| block.loss(&trainer.networks).sqrt().abs()).max_by(f64::total_cmp);
    Ok(Solution { residual: residual.unwrap_or(f64::NAN), networks: trainer.networks })
}
