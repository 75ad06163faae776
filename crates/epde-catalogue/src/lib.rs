//! Test problems with known equations, and their generators.
//!
//! This one catalogue serves the tests, the `datasets/` folder and the benchmarks.
//!
//! ```
//! let problem = epde_catalogue::by_name("van-der-pol").unwrap();
//! assert_eq!(problem.truth, ["u_tt = -u + 0.2*u_t - 0.2*u^2*u_t"]);
//! assert_eq!(problem.dataset().runs()[0].len(), 320);
//! ```

mod etdrk4;
mod fields;
mod free;
mod integrate;
mod mdbench;
mod outside;
mod paper;
mod series;
mod space;
mod wide;

use epde_data::Dataset;

/// What a search must be able to build in order to hold a problem's equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Products of fields and their derivatives, up to degree 3.
    Polynomial,
    /// Also coordinates, a ratio, or the sine, cosine or exponential of a field or of time.
    Wide,
    /// Also fitted exponents, and functions of sums and inverses.
    Free,
    /// None of these will do, so any equation that a search calls exact is wrong.
    Outside,
}

/// Equations, and a generator of their solution.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// A unique name, in lower case with hyphens.
    pub name: &'static str,
    /// One fully expanded equation for each field, in the fields' order. Empty for [`Form::Outside`].
    pub truth: &'static [&'static str],
    /// The kind of terms in the equations.
    pub form: Form,
    generate: fn() -> Dataset,
}

impl Problem {
    const fn polynomial(
        name: &'static str,
        truth: &'static [&'static str],
        generate: fn() -> Dataset,
    ) -> Self {
        Self { name, truth, form: Form::Polynomial, generate }
    }

    const fn wide(name: &'static str, truth: &'static [&'static str], generate: fn() -> Dataset) -> Self {
        Self { name, truth, form: Form::Wide, generate }
    }

    const fn free(name: &'static str, truth: &'static [&'static str], generate: fn() -> Dataset) -> Self {
        Self { name, truth, form: Form::Free, generate }
    }

    const fn outside(name: &'static str, generate: fn() -> Dataset) -> Self {
        Self { name, truth: &[], form: Form::Outside, generate }
    }

    /// Solves the problem, and gives its samples without noise.
    pub fn dataset(&self) -> Dataset {
        (self.generate)()
    }
}

/// Every problem but those of [`free_form`] and the larger ones of [`mdbench()`], the paper's four first.
pub fn all() -> Vec<Problem> {
    [paper::PROBLEMS, series::PROBLEMS, fields::PROBLEMS, wide::PROBLEMS, outside::PROBLEMS].concat()
}

/// The four problems of the EPDE paper: `burgers`, `kdv`, `van-der-pol` and `lotka-volterra`.
pub fn paper() -> Vec<Problem> {
    paper::PROBLEMS.to_vec()
}

/// The ten equations of the benchmark MDBench that its data can identify.
pub fn mdbench() -> Vec<Problem> {
    ["burgers", "kdv"].into_iter().filter_map(by_name).chain(mdbench::PROBLEMS.iter().copied()).collect()
}

/// Laws of the form [`Form::Free`].
pub fn free_form() -> Vec<Problem> {
    free::PROBLEMS.to_vec()
}

/// The problem with this name.
pub fn by_name(name: &str) -> Option<Problem> {
    [&all(), mdbench::PROBLEMS, free::PROBLEMS].concat().into_iter().find(|problem| problem.name == name)
}
