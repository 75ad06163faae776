//! Non-domination levels, kept up to date as points come and go.

/// Whether `a` is nowhere above `b`, and somewhere below it.
pub fn dominates(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(x, y)| x <= y) && a != b
}

/// Points with their non-domination levels. Level zero is the Pareto front.
///
/// A change moves other points by one level at most, and is followed only as far down as it moves any
/// (Li, Deb, Zhang and Zhang, 2017).
#[derive(Clone, Debug, Default)]
pub struct Levels {
    points: Vec<Vec<f64>>,
    levels: Vec<usize>,
}

impl Levels {
    /// The points.
    pub fn points(&self) -> &[Vec<f64>] {
        &self.points
    }

    /// The level of each point.
    pub fn levels(&self) -> &[usize] {
        &self.levels
    }

    /// Adds a point, which holds no NaN, after the others.
    pub fn push(&mut self, point: Vec<f64>) {
        let above = self.points.iter().zip(&self.levels).filter(|(other, _)| dominates(other, &point));
        let mut level = above.map(|(_, level)| level + 1).max().unwrap_or(0);
        let mut arrived = vec![self.points.len()];
        self.points.push(point);
        self.levels.push(level);
        while !arrived.is_empty() {
            arrived = self.at(level).filter(|&i| self.any_dominates(&arrived, i)).collect();
            level += 1;
            arrived.iter().for_each(|&i| self.levels[i] = level);
        }
    }

    /// Removes a point, and puts the last one in its place.
    ///
    /// # Panics
    /// If there is no point at `index`.
    pub fn swap_remove(&mut self, index: usize) {
        self.points.swap_remove(index);
        for level in self.levels.swap_remove(index).. {
            let below: Vec<_> = self.at(level + 1).collect();
            let above: Vec<_> = self.at(level).collect();
            let freed: Vec<_> = below.into_iter().filter(|&i| !self.any_dominates(&above, i)).collect();
            if freed.is_empty() {
                break;
            }
            freed.into_iter().for_each(|i| self.levels[i] = level);
        }
    }

    fn at(&self, level: usize) -> impl Iterator<Item = usize> {
        (0..self.levels.len()).filter(move |&i| self.levels[i] == level)
    }

    fn any_dominates(&self, these: &[usize], point: usize) -> bool {
        these.iter().any(|&i| dominates(&self.points[i], &self.points[point]))
    }
}
