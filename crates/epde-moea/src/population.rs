//! Where each solution lies in the objective space, and which one has to go.

use crate::{Levels, weights::direction};

/// A solution's subregion, and its penalty-based boundary intersection (PBI) there.
#[derive(Clone, Copy, Debug)]
struct Placement {
    region: usize,
    pbi: f64,
}

/// The objective vectors of a population, by level and by subregion.
///
/// Each objective is measured from the best value ever seen, in units of the front's range, so
/// its own unit does not matter.
pub(crate) struct Population {
    directions: Vec<Vec<f64>>,
    penalty: f64,
    levels: Levels,
    placements: Vec<Placement>,
    ideal: Vec<f64>,
    nadir: Vec<f64>,
}

impl Population {
    pub fn new(weights: &[Vec<f64>], penalty: f64) -> Self {
        Self {
            directions: weights.iter().map(|weight| direction(weight)).collect(),
            penalty,
            levels: Levels::default(),
            placements: Vec::new(),
            ideal: vec![f64::INFINITY; weights[0].len()],
            nadir: Vec::new(),
        }
    }

    pub fn levels(&self) -> &[usize] {
        self.levels.levels()
    }

    pub fn region(&self, member: usize) -> usize {
        self.placements[member].region
    }

    pub fn push(&mut self, mut point: Vec<f64>) {
        if !point.iter().all(|value| value.is_finite()) {
            point.fill(f64::INFINITY);
        }
        let ideal: Vec<f64> = self.ideal.iter().zip(&point).map(|(best, value)| best.min(*value)).collect();
        self.levels.push(point);
        let points = self.levels.points();
        let worst = |k: usize| {
            let among = |deepest: usize| {
                let kept = points
                    .iter()
                    .zip(self.levels.levels())
                    .filter(|(p, l)| **l <= deepest && p[k].is_finite());
                kept.map(|(p, _)| p[k]).fold(f64::MIN, f64::max)
            };
            Some(among(0)).filter(|&worst| worst > ideal[k]).unwrap_or_else(|| among(usize::MAX))
        };
        let nadir: Vec<f64> = (0..ideal.len()).map(worst).collect();
        if (&ideal, &nadir) != (&self.ideal, &self.nadir) {
            (self.ideal, self.nadir) = (ideal, nadir);
            self.placements.clear();
        }
        for point in &points[self.placements.len()..] {
            self.placements.push(self.place(point));
        }
    }

    pub fn swap_remove(&mut self, member: usize) {
        self.levels.swap_remove(member);
        self.placements.swap_remove(member);
    }

    /// The member that the update removes.
    ///
    /// That is an infeasible one, or else the worst of the last level in the most crowded subregion
    /// that the level reaches. But a member alone in its subregion is vital for diversity, and then the
    /// worst of the most crowded subregion of all goes. One level, and a last level of one member, are
    /// cases of this rule.
    pub fn worst(&self) -> usize {
        if let Some(infeasible) = self.levels.points().iter().position(|point| point[0].is_infinite()) {
            return infeasible;
        }
        let mut crowds = vec![(0, 0.0); self.directions.len()];
        for Placement { region, pbi } in &self.placements {
            crowds[*region] = (crowds[*region].0 + 1, crowds[*region].1 + pbi);
        }
        let levels = self.levels();
        let last = levels.iter().copied().max().unwrap_or(0);
        let badness = |member: usize| {
            let Placement { region, pbi } = self.placements[member];
            let (count, total) = crowds[region];
            (levels[member] == last && count > 1, count, total, region, levels[member], pbi)
        };
        (0..levels.len())
            .fold(0, |worst, member| if badness(member) > badness(worst) { member } else { worst })
    }

    /// The subregion whose weight vector is nearest by angle, and the PBI of the paper's Eq. 12.
    fn place(&self, point: &[f64]) -> Placement {
        let scale = |((value, best), worst): ((&f64, &f64), &f64)| {
            if worst > best { (value - best) / (worst - best) } else { 0.0 }
        };
        let scaled: Vec<f64> = point.iter().zip(&self.ideal).zip(&self.nadir).map(scale).collect();
        let lengths =
            self.directions.iter().map(|unit| unit.iter().zip(&scaled).map(|(u, f)| u * f).sum::<f64>());
        let (region, along) =
            lengths.enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
        let across = (scaled.iter().map(|f| f * f).sum::<f64>() - along * along).max(0.0).sqrt();
        Placement { region, pbi: along + self.penalty * across }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The point removed from these, whose ranges are 0 to 10, with subregions at 0°, 45° and 90°.
    fn removed(others: &[[f64; 2]]) -> Vec<f64> {
        let mut population = Population::new(&crate::simplex_weights(2, 3), 5.0);
        [[0.0, 10.0], [10.0, 0.0]].iter().chain(others).for_each(|point| population.push(point.to_vec()));
        population.levels.points()[population.worst()].clone()
    }

    #[test]
    fn one_level_loses_the_highest_pbi_of_the_most_crowded_subregion() {
        assert_eq!(removed(&[[5.0, 5.0], [4.0, 6.0]]), [4.0, 6.0]);
    }

    #[test]
    fn equal_crowds_are_told_apart_by_their_total_pbi() {
        assert_eq!(removed(&[[1.0, 9.0], [8.0, 3.0]]), [8.0, 3.0]);
    }

    #[test]
    fn a_lone_last_member_goes_unless_it_is_alone_in_its_subregion() {
        assert_eq!(removed(&[[3.0, 4.0], [4.0, 4.0], [1.0, 9.0], [2.0, 8.0]]), [4.0, 4.0]);
        assert_eq!(removed(&[[3.0, 8.0], [9.0, 9.0]]), [3.0, 8.0]);
    }

    #[test]
    fn a_larger_last_level_loses_a_member_of_its_most_crowded_subregion() {
        assert_eq!(removed(&[[1.0, 5.0], [2.0, 9.0], [7.0, 7.0]]), [2.0, 9.0]);
        assert_eq!(removed(&[[4.0, 4.0], [5.0, 7.0], [6.0, 6.0]]), [5.0, 7.0]);
    }

    #[test]
    fn an_infeasible_member_goes_first() {
        assert_eq!(removed(&[[f64::NAN, 0.0], [5.0, 5.0], [6.0, 6.0]]), [f64::INFINITY; 2]);
    }
}
