//! The weight vectors that divide the objective space into subregions.

/// `count` weight vectors, spread over the unit simplex in `objectives` dimensions.
///
/// Where a Das–Dennis lattice has that many points, they are that lattice. Otherwise each is the point
/// farthest from those before it, starting at the centre, among the next larger lattice and a copy of
/// it shrunk halfway to the centre. With no more vectors than objectives only the copy is used, so
/// that every objective has weight.
pub fn simplex_weights(objectives: usize, count: usize) -> Vec<Vec<f64>> {
    let centre = vec![1.0 / objectives as f64; objectives];
    if objectives < 2 {
        return vec![centre; count];
    }
    let (mut divisions, mut size) = (1, objectives);
    while size < count {
        divisions += 1;
        size = size * (divisions + objectives - 1) / divisions;
    }
    let outer = lattice(objectives, divisions);
    if size == count {
        return outer;
    }
    let shrunk = |point: &Vec<f64>| point.iter().zip(&centre).map(|(p, c)| p.midpoint(*c)).collect();
    let mut candidates = vec![centre.clone()];
    candidates.extend(outer.iter().map(shrunk));
    if count > objectives {
        candidates.extend(outer);
    }
    farthest_points(&candidates, count)
}

/// For each weight vector, the `size` nearest by angle, itself first.
pub fn neighbourhoods(weights: &[Vec<f64>], size: usize) -> Vec<Vec<usize>> {
    let directions: Vec<_> = weights.iter().map(|weight| direction(weight)).collect();
    let nearest = |(own, from): (usize, &Vec<f64>)| {
        let distances: Vec<_> = directions.iter().map(|to| squared_distance(from, to)).collect();
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]).then((a != own).cmp(&(b != own))));
        order.iter().copied().take(size).collect()
    };
    directions.iter().enumerate().map(nearest).collect()
}

/// The vector at unit length.
pub(crate) fn direction(weight: &[f64]) -> Vec<f64> {
    let length = weight.iter().map(|w| w * w).sum::<f64>().sqrt();
    weight.iter().map(|w| w / length).collect()
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y).powi(2)).sum()
}

/// The points of the simplex whose coordinates are multiples of `1 / divisions`.
fn lattice(objectives: usize, divisions: usize) -> Vec<Vec<f64>> {
    let mut points = vec![(Vec::new(), divisions)];
    for remaining in (0..objectives).rev() {
        let extend = |(start, left): (Vec<f64>, usize)| {
            let steps = if remaining == 0 { left..=left } else { 0..=left };
            steps.map(move |step| ([&start[..], &[step as f64 / divisions as f64]].concat(), left - step))
        };
        points = points.into_iter().flat_map(extend).collect();
    }
    points.into_iter().map(|(point, _)| point).collect()
}

fn farthest_points(candidates: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
    let mut gaps = vec![f64::INFINITY; candidates.len()];
    let next = |_| {
        let widest = (0..gaps.len()).fold(0, |best, i| if gaps[i] > gaps[best] { i } else { best });
        for (gap, candidate) in gaps.iter_mut().zip(candidates) {
            *gap = gap.min(squared_distance(candidate, &candidates[widest]));
        }
        candidates[widest].clone()
    };
    (0..count).map(next).collect()
}
