//! CPU time of a whole fit, from the samples to the coefficients. `peer.py` times PySINDy on the same problems.

use std::hint::black_box;

use cpu_time::ProcessTime;
use ndarray::{Array2, Axis};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sindy_lite::{Criterion, Error, EvidenceGreedy, Optimizer, Problem, Sr3, Ssr, Stlsq};

const SHAPES: [(usize, usize); 6] =
    [(1_000, 10), (1_000, 100), (25_856, 56), (100_000, 100), (1_000_000, 10), (1_000_000, 100)];
const NOISE: f64 = 0.1;
/// Each fit is repeated for at least this many CPU seconds, and the fastest run counts.
const BUDGET: f64 = 0.3;

fn main() -> Result<(), Error> {
    let optimizers: [(&str, &dyn Optimizer); 5] = [
        ("STLSQ", &Stlsq::default()),
        ("SR3", &Sr3::default()),
        ("SSR", &Ssr::default()),
        ("SSR-residual", &Ssr { criteria: Criterion::ModelResidual, ..Ssr::default() }),
        ("EvidenceGreedy", &EvidenceGreedy { sigma2: NOISE * NOISE / 3.0, ..EvidenceGreedy::default() }),
    ];
    let mut rng = StdRng::seed_from_u64(0);
    for (rows, columns) in SHAPES {
        let library = Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0));
        let target =
            library.map_axis(Axis(1), |x| 2.0 * x[1] - 3.0 * x[4] + x[7] + rng.random_range(-NOISE..NOISE));
        for (name, optimizer) in optimizers {
            let (mut fastest, all) = (f64::INFINITY, ProcessTime::now());
            while all.elapsed().as_secs_f64() < BUDGET {
                let start = ProcessTime::now();
                black_box(optimizer.fit(&Problem::new(library.view(), target.view().insert_axis(Axis(1)))?)?);
                fastest = fastest.min(start.elapsed().as_secs_f64());
            }
            println!("{rows} x {columns}\t{name}\t{:.3} ms", 1e3 * fastest);
        }
    }
    Ok(())
}
