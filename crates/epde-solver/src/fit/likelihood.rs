//! The χ² of a model's predictions under fixed weights, and its minimum.

use std::ops::RangeInclusive;

use epde_linalg::{LeastSquares, LevenbergMarquardt, Normal};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::arrow::{Arrow, Block};
use super::pieces::{Piece, Prediction, Reading};
use super::table::Table;
use crate::Cancelled;

/// The most attempts at one step.
const ATTEMPTS: usize = 7;
/// Of two solutions that fit alike, one that takes this many times the work is an alias: it turns between samples.
pub const FASTER: f64 = 1.7;
/// A descent may still gain this many times what its next step promises.
const HOPE: f64 = 10.0;

/// Whether the caller no longer wants a fit. Any thread may ask.
pub type Stopped<'a> = &'a (dyn Fn() -> bool + Sync);

/// A way to solve a model on a piece.
pub trait Predictor: Sync {
    /// The prediction for these values of the slots and this first state, unless the solution ends early.
    fn predict(
        &self,
        piece: &Piece,
        values: &[f64],
        start: &[f64],
        cancelled: Cancelled,
    ) -> Option<Prediction>;
}

/// Values for all that is unknown.
#[derive(Clone, Debug)]
pub struct Guess {
    /// The entries of the table.
    pub parameters: Vec<f64>,
    /// The first state of each piece.
    pub starts: Vec<Vec<f64>>,
}

/// A guess, and what follows from it.
#[derive(Clone, Debug)]
pub struct Point {
    pub guess: Guess,
    pub predictions: Vec<Prediction>,
    pub chi2: f64,
}

impl Point {
    /// The evaluations of the rates that its solutions took.
    pub fn work(&self) -> f64 {
        self.predictions.iter().map(|prediction| prediction.work).sum()
    }
}

#[derive(Clone, Copy)]
pub struct Likelihood<'a> {
    pub table: &'a Table,
    pub pieces: &'a [Piece],
    pub predictor: &'a dyn Predictor,
    /// For each reading of each piece, one over its variance.
    pub weights: &'a [Vec<f64>],
    /// A minimum is close enough once a step promises less than this many times the mean χ² of a reading.
    pub enough: f64,
    pub steps: usize,
    /// A descent is given up once it will clearly end above this χ².
    pub bar: f64,
    /// Which entries of the table descend in their logarithms, and so keep their signs. They must be unbounded.
    pub logarithmic: &'a [bool],
    pub stopped: Stopped<'a>,
}

/// Something for each reading of each piece.
pub fn for_readings(pieces: &[Piece], value: impl Fn(&Reading) -> f64) -> Vec<Vec<f64>> {
    pieces.iter().map(|piece| piece.readings.iter().map(&value).collect()).collect()
}

impl<'a> Likelihood<'a> {
    /// One whose minimum is wanted in full.
    pub fn new(
        table: &'a Table,
        pieces: &'a [Piece],
        predictor: &'a dyn Predictor,
        weights: &'a [Vec<f64>],
        stopped: Stopped<'a>,
    ) -> Self {
        Self {
            table,
            pieces,
            predictor,
            weights,
            enough: 1e-5,
            steps: 100,
            bar: f64::INFINITY,
            logarithmic: &[],
            stopped,
        }
    }

    fn is_logarithmic(&self, entry: usize) -> bool {
        self.logarithmic.get(entry) == Some(&true)
    }

    /// Solves the model on every piece.
    pub fn at(&self, guess: Guess, stopped: Stopped) -> Option<Point> {
        let predict = |(piece, start): (&Piece, &Vec<f64>)| {
            self.predictor.predict(piece, &self.table.values(&guess.parameters, piece.run), start, stopped)
        };
        let predictions = self.pieces.par_iter().zip(&guess.starts).map(predict).collect::<Option<_>>()?;
        Some(self.weighed(Point { guess, predictions, chi2: 0.0 })).filter(|point| point.chi2.is_finite())
    }

    /// A point with the χ² of these weights.
    pub fn weighed(&self, point: Point) -> Point {
        let pieces = self.pieces.iter().zip(&point.predictions).zip(self.weights);
        let squares = pieces.flat_map(|((piece, prediction), weights)| {
            let readings = piece.readings.iter().zip(&prediction.values).zip(weights);
            readings.map(|((reading, value), weight)| weight * (reading.value - value).powi(2))
        });
        Point { chi2: squares.sum(), ..point }
    }

    /// The minimum below a guess. The first solution is made even after a request to stop, since it is
    /// then the best so far.
    pub fn descend(&self, guess: Guess) -> Option<Point> {
        self.minimise(self.at(guess, &|| false)?, &self.table.bounds)
    }

    pub fn minimise(&self, point: Point, bounds: &[RangeInclusive<f64>]) -> Option<Point> {
        let method = LevenbergMarquardt { bounds, steps: self.steps, attempts: ATTEMPTS };
        Some(method.minimise(self, self.unknowns(&point.guess), point)?.point)
    }

    /// The parameters, and then each piece's free first states.
    pub fn unknowns(&self, guess: &Guess) -> Vec<f64> {
        let own = self
            .pieces
            .iter()
            .zip(&guess.starts)
            .flat_map(|(piece, start)| piece.free.iter().map(|&i| start[i]));
        let unknown = |(entry, value): (usize, &f64)| {
            if self.is_logarithmic(entry) { value.abs().ln() } else { *value }
        };
        guess.parameters.iter().enumerate().map(unknown).chain(own).collect()
    }

    /// A guess with other values for its unknowns.
    pub fn guess(&self, unknowns: &[f64], like: &Guess) -> Guess {
        let (parameters, own) = unknowns.split_at(like.parameters.len());
        let (mut starts, mut own) = (like.starts.clone(), own.iter());
        for (piece, start) in self.pieces.iter().zip(&mut starts) {
            piece.free.iter().zip(&mut own).for_each(|(&state, &value)| start[state] = value);
        }
        let value = |(entry, unknown): (usize, &f64)| {
            if self.is_logarithmic(entry) { unknown.exp().copysign(like.parameters[entry]) } else { *unknown }
        };
        Guess { parameters: parameters.iter().enumerate().map(value).collect(), starts }
    }

    pub fn readings(&self) -> usize {
        self.pieces.iter().map(|piece| piece.readings.len()).sum()
    }

    pub fn arrow(&self, point: &Point) -> Arrow {
        let block = |((piece, prediction), weights): ((&Piece, &Prediction), &Vec<f64>)| {
            let shared = self.table.of_run(piece.run);
            let width = piece.free.len() + shared.len();
            let (mut curvature, mut descent) = (vec![0.0; width * width], vec![0.0; width]);
            for (i, (reading, weight)) in piece.readings.iter().zip(weights).enumerate() {
                let (row, residual) = (prediction.row(i), reading.value - prediction.values[i]);
                for ((sums, descent), slope) in
                    curvature.chunks_exact_mut(width.max(1)).zip(&mut descent).zip(row)
                {
                    *descent += weight * slope * residual;
                    sums.iter_mut().zip(row).for_each(|(sum, other)| *sum += weight * slope * other);
                }
            }
            let curvature = Array2::from_shape_vec((width, width), curvature).expect("a square");
            let mut normal = Normal { curvature, descent: Array1::from(descent) };
            for (column, &entry) in
                (piece.free.len()..).zip(&shared).filter(|(_, entry)| self.is_logarithmic(**entry))
            {
                let value = point.guess.parameters[entry];
                normal.descent[column] *= value;
                normal.curvature.row_mut(column).mapv_inplace(|sum| sum * value);
                normal.curvature.column_mut(column).mapv_inplace(|sum| sum * value);
            }
            Block { normal, shared }
        };
        let blocks = self.pieces.iter().zip(&point.predictions).zip(self.weights).map(block).collect();
        Arrow::new(blocks, self.table.entries.len())
    }
}

impl LeastSquares<Arrow> for Likelihood<'_> {
    type Point = Point;

    fn point(&self, unknowns: &[f64], from: &Point) -> Option<Point> {
        self.at(self.guess(unknowns, &from.guess), self.stopped)
    }

    fn cost(&self, point: &Point) -> f64 {
        point.chi2
    }

    fn linearise(&self, point: &Point) -> Option<Arrow> {
        Some(self.arrow(point))
    }

    fn is_settled(&self, point: &Point, gain: f64) -> bool {
        gain <= self.enough * point.chi2 / self.readings() as f64
            || point.chi2 - HOPE * gain > self.bar
            || (self.stopped)()
    }
}
