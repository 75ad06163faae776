//! Levels and weights.

use epde_moea::{Levels, Stream, neighbourhoods, simplex_weights};
use rand::{RngExt, SeedableRng};

/// Peels off the points that no remaining point dominates, level by level.
fn naive_levels(points: &[Vec<f64>]) -> Vec<usize> {
    let beats = |a: usize, b: usize| {
        let pairs = || points[a].iter().zip(&points[b]);
        !pairs().any(|(x, y)| x > y) && pairs().any(|(x, y)| x < y)
    };
    let mut levels = vec![0; points.len()];
    let mut left: Vec<usize> = (0..points.len()).collect();
    while !left.is_empty() {
        left = left.iter().copied().filter(|&b| left.iter().any(|&a| beats(a, b))).collect();
        left.iter().for_each(|&i| levels[i] += 1);
    }
    levels
}

#[test]
fn incremental_levels_match_a_naive_sort() {
    let mut stream = Stream::seed_from_u64(1);
    for objectives in 1..=4 {
        let mut levels = Levels::default();
        for _ in 0..1500 {
            let size = levels.points().len();
            if stream.random_range(0..50) < size {
                levels.swap_remove(stream.random_range(0..size));
            } else {
                levels.push((0..objectives).map(|_| stream.random_range(0..6).into()).collect());
            }
            assert_eq!(levels.levels(), naive_levels(levels.points()));
        }
    }
}

#[test]
fn weights_exist_for_any_population() {
    for objectives in [2, 3, 4, 7, 20] {
        for count in 2..40 {
            let weights = simplex_weights(objectives, count);
            assert_eq!(weights.len(), count);
            for (i, weight) in weights.iter().enumerate() {
                assert!(weight.iter().all(|&w| w >= 0.0) && (weight.iter().sum::<f64>() - 1.0).abs() < 1e-12);
                let apart = |other: &Vec<f64>| weight.iter().zip(other).any(|(a, b)| (a - b).abs() > 0.02);
                assert!(weights[..i].iter().all(apart), "{objectives} objectives, {count} weights");
            }
        }
    }
}

#[test]
fn neighbours_are_the_nearest_by_angle() {
    let weights = simplex_weights(2, 5);
    assert_eq!(weights[1], [0.25, 0.75]);
    assert_eq!(neighbourhoods(&weights, 2)[1], [1, 0]);
    assert_eq!(neighbourhoods(&weights, 9)[4], [4, 3, 2, 1, 0]);
}
