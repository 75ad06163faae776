//! The search for the terms whose coefficients vary, in a field that no constants explain.

use std::collections::BTreeSet;

use epde_core::observations::Observed;
use epde_core::{Candidate, Equation, Jet, Leaf, Pool, Reach, Summary, Term, Token};
use epde_diff::Orders;
use epde_linalg::{Linearised, Normal, axpy, dot};
use ndarray::Array2;
use rayon::prelude::*;

use super::Unknown;
use super::fit::{Fitted, Problem, residual};
use crate::conclusion::pareto;
use crate::error::InferError;
use crate::outcome::{Inference, Verdict};
use crate::policy::{self, Price, RIVAL, Scale};
use crate::proposer::Monitor;
use crate::ranking::Ranking;

/// The members of each basis that the screening sees, and the share of their size that keeps them independent.
const SCREENED: usize = 24;
const RIDGE: f64 = 1e-9;
/// The most terms, and the most functions among their coefficients.
const MOST_TERMS: usize = 6;
const MOST_FUNCTIONS: usize = 3;
/// The equations with constants that the search starts from.
const STARTS: usize = 4;
/// With more points in the sketch, the search would take minutes.
const MOST_POINTS: usize = 300_000;

/// Adds a model with varying coefficients to an inference whose rankings hold no law of some field. It becomes the
/// recommendation if it explains the data down to their noise.
pub fn offer(
    mut inference: Inference,
    pool: &Pool,
    runs: &[Observed],
    rankings: &[Ranking],
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    // The derivative of a law fits because it hides the source.
    let lacks_law =
        |ranking: &Ranking| !ranking.nearly_fits() || ranking.best().is_some_and(policy::is_derivative);
    let Some(mut model) = inference.model.clone().or_else(|| inference.front.last().cloned()) else {
        return Ok(inference);
    };
    let (mut verdict, mut taken) = (Verdict::Found, pool.symbols.with_pressure().variables);
    let first = taken.len();
    for (field, ranking) in rankings.iter().enumerate() {
        let wanted = lacks_law(ranking) && !monitor.should_stop();
        let found = if wanted { search(pool, runs, field, ranking, monitor)? } else { None };
        let Some((problem, fitted, own)) = found else {
            verdict = verdict.max(ranking.verdict().min(Verdict::Approximate));
            continue;
        };
        let name = |unknown: &Unknown| {
            let term = &unknown.parts[0].2;
            let diffuses =
                term.principal().as_ref().unwrap_or(term).as_jet().is_some_and(|jet| jet.orders.total() == 2);
            let usual = if *term == Term::ONE {
                "s"
            } else if diffuses {
                "D"
            } else {
                "a"
            };
            let names =
                [usual, "a", "b", "c"].map(str::to_owned).into_iter().chain((2..).map(|n| format!("a{n}")));
            let name = names.into_iter().find(|name| !taken.contains(name)).unwrap_or_default();
            taken.push(name.clone());
            name
        };
        model.equations[field] = problem.estimate(&fitted, first, name).expanded();
        verdict = verdict.max(own);
    }
    if model.equations.iter().all(|estimate| estimate.functions.is_empty()) {
        return Ok(inference);
    }
    if verdict < Verdict::Approximate {
        (inference.verdict, inference.model, inference.nearly_fits) = (verdict, Some(model.clone()), true);
        inference.rivals.clear();
    }
    inference.front.push(model);
    inference.front = pareto(inference.front, inference.model.as_ref());
    Ok(inference)
}

/// The best equation of a field, if any of its coefficients vary, and the verdict on it.
fn search<'a>(
    pool: &Pool,
    runs: &'a [Observed],
    field: usize,
    ranking: &Ranking,
    monitor: &dyn Monitor,
) -> Result<Option<(Problem<'a>, Fitted, Verdict)>, InferError> {
    let Some(best) =
        ranking.best().filter(|_| ranking.scale.baseline().is_some_and(|b| b.null > RIVAL * b.rows))
    else {
        return Ok(None);
    };
    let order = policy::order(best) - u8::from(policy::is_derivative(best));
    let lead = Jet::along(field, 0, order.max(1));
    let of_lead = |candidate: &&Candidate| candidate.equations()[0].lhs.as_jet() == Some(lead);
    let leaders =
        ranking.candidates().filter(of_lead).take(1).chain(ranking.front().filter(of_lead).take(STARTS));
    let leaders =
        Vec::from_iter(leaders.map(|candidate| &candidate.equations()[0]).filter(|own| !own.rhs.is_empty()));
    let Some(&rough) = leaders.first() else { return Ok(None) };
    monitor.stage("searching for coefficients that vary");

    let starts = Vec::from_iter(
        leaders.iter().map(|own| BTreeSet::from_iter(own.terms().skip(1).map(polynomial_part))),
    );
    let mut terms = pool.terms(lead, Reach::Narrow, &Summary::new(runs))?;
    terms.retain(|term| is_basic(term, lead) && polynomial_part(term) == *term);
    terms.extend(starts.iter().flatten().cloned().chain([Term::ONE]));
    let terms = BTreeSet::from_iter(terms.into_iter().filter(|term| pool.knowledge(field).leaves_open(term)));
    let variations = |term: &Term| {
        let (axes, space) = (pool.symbols.axes.len(), Vec::from_iter(1..pool.symbols.axes.len()));
        let together = (axes > 2 && (*term == Term::ONE || term.principal().is_some())).then_some(space);
        let each = [Vec::new()].into_iter().chain((0..axes).map(|axis| vec![axis])).chain(together);
        Vec::from_iter(each.map(|axes| Unknown::of(term, &axes)))
    };
    let unknowns = Vec::from_iter(terms.iter().flat_map(variations));

    let highest = Jet::highest(Term::jets_of(terms.iter().chain(rough.terms())));
    let problem = Problem::new(
        runs,
        Orders(std::array::from_fn(|axis| highest[axis].max(u8::from(axis < pool.symbols.axes.len())))),
    )?;
    let known = pool.knowledge(field).bare(field, &rough.lhs);
    let known = Equation { rhs: Vec::new(), ..known };
    let Some((chosen, has_rival)) = choose(&problem, rough, &unknowns, &starts, ranking.scale, monitor)?
    else {
        return Ok(None);
    };
    let Some(fitted) = problem.fit(&known, &chosen, rough)? else { return Ok(None) };
    let fits = fitted.posterior.chi2 <= ranking.scale.plausible(fitted.rows - fitted.posterior.effective);
    let verdict = match (fits, has_rival) {
        (false, _) => Verdict::Approximate,
        (true, true) => Verdict::Ambiguous,
        (true, false) => Verdict::Found,
    };
    Ok(pool.admits(&[problem.equation(&fitted)]).then_some((problem, fitted, verdict)))
}

/// A term without its factors that hold a coordinate or a constant, which a varying coefficient may stand for.
fn polynomial_part(term: &Term) -> Term {
    let plain = term.factors().iter().filter(|factor| factor.token.as_jet().is_some() && factor.power > 0);
    if term.principal().is_some() { term.clone() } else { Term::new(plain.cloned()) }
}

/// Whether a term is a variable, a low derivative, a Laplacian or the field times itself or its slope.
fn is_basic(term: &Term, lead: Jet) -> bool {
    let term = term.principal().unwrap_or_else(|| term.clone());
    let (degree, jets) =
        (term.factors().iter().map(|factor| factor.power).sum::<i32>(), Term::jets_of([&term]));
    let order: u32 = jets.iter().map(|jet| jet.orders.total()).sum();
    let own = jets.iter().all(|jet| jet.variable == lead.variable);
    (degree == 1 && order <= if own { 2 } else { 0 })
        || (degree == 2 && own && order <= 1 && term.holds(Jet::of(lead.variable)))
}

/// The unknowns with the most evidence, unless all are numbers, and whether others are about as good.
fn choose(
    problem: &Problem,
    rough: &Equation,
    unknowns: &[Unknown],
    starts: &[BTreeSet<Term>],
    scale: Scale,
    monitor: &dyn Monitor,
) -> Result<Option<(Vec<Unknown>, bool)>, InferError> {
    let Some(metric) = problem.metric(rough)? else { return Ok(None) };
    let Some(sketch) = metric.sketch().filter(|sketch| sketch.points() <= MOST_POINTS) else {
        return Ok(None);
    };
    // The sketch's error cancels where its terms balance, so the left-hand side is its own but for the exact residual.
    let terms = Vec::from_iter(rough.rhs.iter().map(|(_, term)| Unknown::of(term, &[])));
    let mut target = residual(metric.as_ref(), rough);
    let columns = problem.columns(sketch.as_ref(), &terms, 1);
    rough
        .rhs
        .iter()
        .zip(&columns)
        .for_each(|((coefficient, _), own)| axpy(*coefficient, &own[0], &mut target));

    let price = |unknown: &Unknown| {
        let coordinates =
            unknown.axes.iter().map(|&axis| Term::from(Token::new(Leaf::Coordinate(axis), &[])));
        scale
            .cost(Price::of_term(&coordinates.fold(unknown.parts[0].2.clone(), |term, own| term.times(&own))))
    };
    let finalists =
        screened(&problem.columns(sketch.as_ref(), unknowns, SCREENED), &target, unknowns, starts, price);
    let mut columns = vec![Vec::new(); unknowns.len()];
    let (mut scored, mut next) = (Vec::<(f64, Vec<usize>)>::new(), finalists);
    while !next.is_empty() && !monitor.should_stop() {
        let new = Vec::from_iter(BTreeSet::from_iter(
            next.iter().flatten().copied().filter(|&i| columns[i].is_empty()),
        ));
        let own = problem.columns(sketch.as_ref(), &picked(unknowns, &new), usize::MAX);
        new.iter().zip(own).for_each(|(&i, own)| columns[i] = own);
        let score = |set: Vec<usize>| {
            let (unknowns, columns) =
                (picked(unknowns, &set), Vec::from_iter(set.iter().flat_map(|&i| &columns[i])));
            let evidence =
                problem.posterior(&unknowns, &columns, &target).map_or(f64::INFINITY, |own| own.score);
            (evidence + unknowns.iter().map(price).sum::<f64>(), set)
        };
        scored.par_extend(next.into_par_iter().map(score));
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let in_use = |i: usize| scored[0].1.iter().any(|&own| unknowns[own].parts == unknowns[i].parts);
        next = moves(&scored[0].1, unknowns, |i| in_use(i) && unknowns[i].axes.len() < 2);
        next.retain(|set| scored.iter().all(|(_, own)| own != set));
    }
    let Some((least, best)) = scored.first() else { return Ok(None) };
    // A longer equation that is less probable has gained nothing by its length.
    let holds = |set: &[usize], own: &Unknown| {
        set.iter().any(|&i| {
            unknowns[i].parts == own.parts && own.axes.iter().all(|axis| unknowns[i].axes.contains(axis))
        })
    };
    let best = picked(unknowns, best);
    let has_rival = scored[1..]
        .iter()
        .any(|(score, set)| *score < least + RIVAL && !best.iter().all(|own| holds(set, own)));
    Ok(best.iter().any(|unknown| !unknown.axes.is_empty()).then_some((best, has_rival)))
}

fn picked(unknowns: &[Unknown], set: &[usize]) -> Vec<Unknown> {
    set.iter().map(|&i| unknowns[i].clone()).collect()
}

/// The sets with one member fewer, and those with an allowed unknown in place of any other for its term.
fn moves(set: &[usize], unknowns: &[Unknown], allowed: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let without = |&dropped: &usize| Vec::from_iter(set.iter().copied().filter(|&i| i != dropped));
    let with = |added: usize| {
        let others = set.iter().copied().filter(|&i| unknowns[i].parts != unknowns[added].parts);
        Vec::from_iter(BTreeSet::from_iter(others.chain([added])))
    };
    let added = (0..unknowns.len()).filter(|&i| !set.contains(&i) && allowed(i)).map(with);
    let functions = |set: &[usize]| set.iter().filter(|&&i| !unknowns[i].axes.is_empty()).count();
    let all = set.iter().map(without).chain(added);
    all.filter(|set| (1..=MOST_TERMS).contains(&set.len()) && functions(set) <= MOST_FUNCTIONS).collect()
}

/// The best two sets of each size that stepwise regression meets on a few members of each basis.
fn screened(
    columns: &[Vec<Vec<f64>>],
    target: &[f64],
    unknowns: &[Unknown],
    starts: &[BTreeSet<Term>],
    price: impl Fn(&Unknown) -> f64 + Sync,
) -> Vec<Vec<usize>> {
    let all = Vec::from_iter(columns.iter().flatten());
    let design = Array2::from_shape_fn((all.len(), target.len()), |(j, i)| all[j][i]);
    let normal = Normal { curvature: design.dot(&design.t()), descent: design.dot(&ndarray::aview1(target)) };
    let first = |unknown: usize| columns[..unknown].iter().map(Vec::len).sum::<usize>();
    let (rows, whole) = (target.len() as f64, dot(target, target));
    let score = |set: Vec<usize>| {
        let members = Vec::from_iter(set.iter().flat_map(|&i| first(i)..first(i + 1)));
        let chi2 = normal.step(&members, RIDGE).map_or(whole, |(_, gain)| whole - gain);
        let deviance = if chi2 > rows { rows * (1.0 + (chi2 / rows).ln()) } else { chi2 };
        (deviance + 2.0 * members.len() as f64 + set.iter().map(|&i| price(&unknowns[i])).sum::<f64>(), set)
    };
    let (mut scored, mut seen) = (Vec::<(f64, Vec<usize>)>::new(), BTreeSet::new());
    for start in starts.iter().chain([&BTreeSet::new()]) {
        let is_start = |&i: &usize| unknowns[i].axes.is_empty() && start.contains(&unknowns[i].parts[0].2);
        let mut current = score((0..unknowns.len()).filter(is_start).take(MOST_TERMS).collect());
        while seen.insert(current.1.clone()) {
            let next: Vec<_> = moves(&current.1, unknowns, |_| true).into_par_iter().map(score).collect();
            current =
                next.iter().chain([&current]).min_by(|a, b| a.0.total_cmp(&b.0)).cloned().unwrap_or(current);
            scored.extend(next);
        }
    }
    scored.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    let longest = scored.first().map_or(0, |(_, set)| set.len());
    let of_size = |size: usize| scored.iter().filter(move |(_, set)| set.len() == size).take(2);
    (1..=longest).flat_map(of_size).map(|(_, set)| set.clone()).collect()
}
