//! What every [`Scorer`] and every [`Proposer`] must do. Call these from a test of your own part.
//!
//! The problem is a damped rotation with slight noise, `u_t = -0.3*u + 2*v; v_t = -2*u - 0.3*v`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use epde_core::families::{Derivatives, FieldPolynomials};
use epde_core::{Candidate, Discrepancy, Equation, Model, Scorer, Symbols, TokenFamily, evolution};
use epde_data::{Dataset, GridRun, NoiseKind};
use epde_diff::Orders;

use crate::engine::infer;
use crate::error::InferError;
use crate::method::{Method, Options, Scoring};
use crate::outcome::Finding;
use crate::proposer::{Monitor, Proposal, Proposer, Round, Task};

/// The law behind the [`problem`].
pub const LAW: &str = "u_t = -0.3*u + 2*v; v_t = -2*u - 0.3*v";

/// The names and the one run of the problem.
pub fn problem() -> (Symbols, Vec<GridRun>) {
    let t: Vec<f64> = (0..500).map(|i| 0.02 * f64::from(i)).collect();
    let field = |wave: fn(f64) -> f64| t.iter().map(|t| (-0.3 * t).exp() * wave(2.0 * t)).collect();
    let data = Dataset::series(t.clone(), [("u", field(f64::sin)), ("v", field(f64::cos))]);
    let data = data.expect("the times rise").with_noise(NoiseKind::Rms, 1e-3, 1);
    (Symbols::of(&data), data.runs().iter().filter_map(|run| run.as_grid().cloned()).collect())
}

/// The model of a text, with each number free.
pub fn model(symbols: &Symbols, text: &str) -> Model {
    Model::free(symbols.parse_model(text).expect("the text is a model").equations().to_vec())
}

/// Checks a scorer that was made for the [`problem`].
///
/// # Panics
/// With the clause of the contract that it breaks.
pub fn check_scorer(scorer: &dyn Scorer) {
    let (symbols, _) = problem();
    let rough = model(&symbols, "u_t = -0.25*u + 2.05*v; v_t = -1.95*u - 0.35*v");
    let bounded = rough.clone().with_table(|table| table[0].bounds = -0.28..=0.0);
    let [wrong, undefined] =
        ["u_t = 2*v; v_t = -2*u", "u_t = log(-1 - u^2) + 2*v; v_t = -2*u"].map(|text| model(&symbols, text));
    let mut models = [rough, bounded, wrong, undefined];
    let score =
        |models: &[Model]| scorer.score(models, f64::INFINITY).expect("a model that fails is no error");
    let scored = score(&models);
    let [Some(fitted), bounded, wrong, undefined] = &scored[..] else {
        panic!("each model needs an answer, and the law a fit")
    };

    let truth = model(&symbols, LAW).values();
    assert!(
        fitted.model.values().iter().zip(truth).all(|(a, b)| (a - b).abs() < 0.01),
        "the fit must reach the law"
    );
    assert!(fitted.misfits.len() == 2 && fitted.unexplained.len() == 2, "each equation needs a misfit");
    assert!(bounded.as_ref().is_none_or(|c| c.model.values()[0] >= -0.28), "a fit must keep to its bounds");
    assert!(wrong.as_ref().is_none_or(|c| c.chi2 > 2.0 * fitted.chi2.abs()), "a missing term must show");
    assert!(undefined.as_ref().is_none_or(|c| !c.chi2.is_finite()), "an undefined term must not fit");
    models.swap(0, 2);
    assert_eq!(
        score(&models[..3]).pop().flatten().as_ref(),
        Some(fitted),
        "the order of the questions must not matter"
    );
    if let Some(baseline) = scorer.baseline(&[0, 1]).expect("the problem has a baseline") {
        let spread = (2.0 * fitted.dof).sqrt();
        assert!(
            (fitted.chi2 - fitted.dof).abs() < 4.0 * spread,
            "χ² of the law must be near its degrees of freedom"
        );
        assert!(
            fitted.dof < baseline.rows && baseline.null > 1e3 * baseline.rows,
            "the baseline must see the signal"
        );
    }

    let projections = scorer.linearise(&fitted.model).expect("the law can be linearised");
    assert!(
        projections.len() == 2 || (projections.is_empty() && !scorer.separable()),
        "each equation needs columns"
    );
    for (projection, equation) in projections.iter().zip(fitted.equations()) {
        assert!(
            equation.terms().all(|term| projection.column(term).len() == projection.rows()),
            "columns must be equally long"
        );
        let (again, _) = Model::free(vec![equation.clone()])
            .least_squares(&[projection.as_ref()])
            .expect("the columns are independent");
        let agree = again.values().iter().zip(&equation.rhs).all(|(a, (b, _))| (a - b).abs() < 0.01);
        assert!(agree, "least squares on the columns must lead back to the fit");
    }
}

/// Checks a proposer on the [`problem`], under the weak χ² and under the discrepancy.
///
/// # Panics
/// With the clause of the contract that it breaks.
pub fn check_proposer(proposer: &dyn Proposer) {
    let ((symbols, runs), settings) = (problem(), evolution::Settings::default());
    let rates = Derivatives { orders: Orders::along(0, 1), mixed: false };
    let options = Options {
        families: vec![&rates as &dyn TokenFamily, &FieldPolynomials { degree: 2 }],
        ..Options::default()
    };
    let law: Vec<_> = model(&symbols, LAW).equations().iter().map(Equation::structure).collect();
    let is_law = |finding: &Finding| {
        finding.equations.iter().map(|estimate| estimate.equation.structure()).eq(law.clone())
    };
    for scoring in [Scoring::Whitened, Scoring::Pointwise(&Discrepancy, &settings)] {
        let audit = Audit { proposer, rounds: AtomicUsize::new(0), stopped: AtomicBool::new(false) };
        let method =
            Method { proposer: &audit, forms: None, scoring, listed: false, order: None, revises: true };
        let run = |threads: usize| {
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
            pool.install(|| infer(&symbols, &runs, method, &options, &audit))
        };
        let inference = run(1).expect("the problem has an answer");
        assert!(inference.front.iter().any(is_law), "the law must be on the front");
        assert_eq!(run(3).ok(), Some(inference), "threads must not change the result");
        audit.stopped.store(true, Ordering::Relaxed);
        audit.rounds.store(0, Ordering::Relaxed);
        assert!(
            run(1).is_ok() && audit.rounds.into_inner() <= 2,
            "a stopped search must end with its best so far"
        );
    }
}

/// Checks each answer of a proposer.
struct Audit<'a> {
    proposer: &'a dyn Proposer,
    rounds: AtomicUsize,
    stopped: AtomicBool,
}

impl Proposer for Audit<'_> {
    fn name(&self) -> &str {
        self.proposer.name()
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        self.rounds.fetch_add(1, Ordering::Relaxed);
        let (proposals, whole) =
            (self.proposer.propose(round)?, round.least_squares(&[]).map_or(0.0, |(_, energy)| energy));
        for Proposal { terms, residual } in proposals.iter().take(50) {
            let honest =
                round.least_squares(terms).is_none_or(|(_, own)| (own - residual).abs() <= 1e-6 * whole);
            assert!(honest, "a proposal's residual must be that of least squares on its terms");
        }
        Ok(proposals)
    }

    fn search(&self, task: &Task) -> Result<Option<Vec<Candidate>>, InferError> {
        self.proposer.search(task)
    }
}

impl Monitor for Audit<'_> {
    fn should_stop(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}
