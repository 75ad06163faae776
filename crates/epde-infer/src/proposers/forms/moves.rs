//! The small changes to a genome. Each leaves its values about as they were, so that a fit goes on from there.

use std::f64::consts::{FRAC_PI_2, PI};

use epde_core::Function::{Cos, Exp, Sign, Sin, Tanh};
use epde_core::Term;

use super::genome::{Gene, Genome};
use super::spread::Spread;
use super::table::{Table, degree, products};
use super::tree::Outer::{Call, Logistic, Modulus, Power, Saturation};
use super::tree::{Fixed, Free, Number, Summand, Tree};

/// A number is tried at a simple value that lies within this share of it.
const NEAR: f64 = 0.2;
/// The largest whole exponent that counts as simple, and the largest half.
const HIGHEST: [f64; 2] = [16.0, 4.0];
/// The size of a new summand, as a share of its sum.
const SLIGHT: f64 = 0.01;

/// The genomes that are one change longer.
pub fn longer(table: &Table, genome: &Genome) -> Vec<Genome> {
    let mut all = Vec::new();
    for (index, gene) in genome.genes.iter().enumerate() {
        let mut genes = within(gene, |tree| variants(table, tree, richer));
        genes.extend(
            neutral(table).map(|tree| Gene { trees: [&gene.trees[..], &[tree]].concat(), ..gene.clone() }),
        );
        all.extend(genes.into_iter().map(|gene| genome.without(index).with(gene)));
    }
    for (index, term) in genome.plain.iter().enumerate() {
        let mut rest = genome.clone();
        rest.plain.remove(index);
        all.extend(neutral(table).map(|tree| rest.with(Gene::new(tree, term))));
    }
    all
}

/// The genomes that are one change shorter, or that say the same in another way.
pub fn simpler(table: &Table, genome: &Genome) -> Vec<Genome> {
    let mut all = Vec::new();
    for (index, gene) in genome.genes.iter().enumerate() {
        let mut genes = within(gene, |tree| variants(table, tree, poorer));
        genes.extend((0..gene.trees.len()).map(|i| Gene { trees: without(&gene.trees, i), ..gene.clone() }));
        // A ratio can trade a power in its numerator for a plain term.
        for factor in table.states.iter().flat_map(|x| [x.clone(), x.pow(-1)]) {
            let carriers: Vec<Term> = gene.carriers.iter().map(|carrier| carrier.times(&factor)).collect();
            if carriers.iter().all(|carrier| degree(carrier).is_some()) {
                genes.push(Gene { carriers, ..gene.clone() });
            }
        }
        all.push(genome.without(index));
        all.extend(genes.into_iter().map(|gene| genome.without(index).with(gene)));
    }
    all
}

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

fn changed<T: Clone>(item: &T, change: impl FnOnce(&mut T)) -> T {
    let mut item = item.clone();
    change(&mut item);
    item
}

/// The genes in which one tree is another.
fn within(gene: &Gene, others: impl Fn(&Tree) -> Vec<Tree>) -> Vec<Gene> {
    let of_tree =
        |i: usize| others(&gene.trees[i]).into_iter().map(move |tree| changed(gene, |g| g.trees[i] = tree));
    (0..gene.trees.len()).flat_map(of_tree).collect()
}

/// The trees that a kind of change gives, at the root or further down.
fn variants(table: &Table, tree: &Tree, change: fn(&Table, &Tree, bool) -> Vec<Tree>) -> Vec<Tree> {
    let mut all = change(table, tree, true);
    for (i, inner) in
        tree.sum.iter().enumerate().filter_map(|(i, summand)| Some((i, summand.inner.as_ref()?)))
    {
        let others = change(table, inner, false).into_iter();
        all.extend(others.map(|inner| changed(tree, |tree| tree.sum[i].inner = Some(inner))));
    }
    all
}

/// Factors that are nearly one, and that a fit can bend.
fn neutral<'t>(table: &'t Table) -> impl Iterator<Item = Tree> + 't {
    table.states.iter().flat_map(|x| {
        let spread = Spread::of(table, x);
        let pole = [Summand::constant(4.0 * spread.reach()), Summand::new(Fixed(1.0), x)];
        let rise = [Summand::new(Free(0.1 / spread.reach()), x)];
        [
            Tree::of(spread.power(Free(0.05)), x),
            Tree::new(Power(Fixed(-1.0)), pole),
            Tree::new(Call(Exp), rise),
        ]
    })
}

/// The halves and thirds near an exponent.
fn simple_exponents(exponent: f64) -> Vec<f64> {
    let thirds = Some((3.0 * exponent).round() / 3.0).filter(|third| third.abs() < 1.0);
    let mut simple: Vec<f64> =
        [exponent.round(), (2.0 * exponent).round() / 2.0].into_iter().chain(thirds).collect();
    simple.dedup();
    simple.retain(|simple| {
        *simple != 0.0
            && simple.abs() <= HIGHEST[usize::from(simple.fract() != 0.0)]
            && (simple - exponent).abs() < NEAR * simple.abs()
    });
    simple
}

/// Drops a summand, snaps a number to a simple value, or takes a kindred function.
fn poorer(table: &Table, tree: &Tree, _root: bool) -> Vec<Tree> {
    let (mut all, sum) = (Vec::new(), &tree.sum);
    let with = |outer, scale: f64| {
        let scaled = |weight: Number| match weight {
            Fixed(weight) if scale.abs() == 1.0 => Fixed(scale * weight),
            _ => Free(scale * weight.value()),
        };
        Tree::new(
            outer,
            Vec::from_iter(sum.iter().map(|s| Summand { weight: scaled(s.weight), ..s.clone() })),
        )
    };
    for (i, summand) in sum.iter().enumerate() {
        let rest = without(sum, i);
        if !rest.iter().all(Summand::is_constant) {
            // A phase of a quarter turn makes a sine a cosine.
            let quarter =
                summand.is_constant() && (summand.weight.value().rem_euclid(PI) - FRAC_PI_2).abs() < PI / 4.0;
            all.push(Tree::new(
                if quarter && tree.outer == Call(Sin) { Call(Cos) } else { tree.outer },
                rest,
            ));
        }
    }
    let is_unit = |summand: &Summand| {
        !summand.is_constant() && matches!(summand.weight, Free(weight) if (weight.abs() - 1.0).abs() < NEAR)
    };
    let units: Vec<usize> = (0..sum.len()).filter(|&i| is_unit(&sum[i])).collect();
    for chosen in units.chunks(1).chain((units.len() > 1).then_some(&units[..])) {
        all.push(changed(tree, |tree| {
            chosen.iter().for_each(|&i| tree.sum[i].weight = Fixed(sum[i].weight.value().signum()));
        }));
    }
    match tree.outer {
        Power(Free(p)) => all.extend(simple_exponents(p).into_iter().map(|p| with(Power(Fixed(p)), 1.0))),
        Modulus(Free(p)) => {
            for p in simple_exponents(p) {
                all.extend((p.fract() == 0.0).then(|| with(Power(Fixed(p)), 1.0)));
                all.extend((p % 2.0 != 0.0).then(|| with(Modulus(Fixed(p)), 1.0)));
            }
        }
        Power(Fixed(-1.0)) if sum.len() == 2 && sum[0].is_constant() && sum[1].weight == Fixed(1.0) => {
            all.push(Tree::new(Saturation(sum[0].weight), &sum[1..]));
        }
        Saturation(half) => {
            all.push(Tree::new(Power(Fixed(-1.0)), [&[Summand::new(half, &Term::ONE)], &sum[..]].concat()));
        }
        Logistic => all.extend([with(Logistic, -1.0), with(Call(Tanh), -0.5), with(Call(Exp), -1.0)]),
        Call(Tanh) => all.extend([with(Logistic, 2.0), with(Logistic, -2.0)]),
        _ => {}
    }
    if let Power(Fixed(p @ (-1.0 | -2.0))) = tree.outer {
        all.push(with(Power(Fixed(-3.0 - p)), 1.0));
    }
    all.extend((tree.outer == Call(Tanh) && sum.len() == 1).then(|| Tree::of(Call(Sign), &sum[0].term)));
    // Over a narrow range, an exponential is a power.
    if let (Call(Exp), [Summand { weight, term, inner: None }]) = (tree.outer, &sum[..]) {
        let spread = Spread::of(table, term);
        let power = Tree::of(Power(Free(weight.value() * spread.quantile(0.5))), term);
        all.extend(spread.is_positive().then_some(power));
    }
    all.retain(|tree| tree.sum.iter().any(|summand| !summand.is_constant()));
    all
}

/// Adds a summand, or frees a weight or an exponent.
fn richer(table: &Table, tree: &Tree, root: bool) -> Vec<Tree> {
    let mut all = Vec::new();
    if tree.outer == Call(Sign) || (!root && tree.sum.len() > 1) {
        return all;
    }
    let mut constants = Vec::new();
    let argument = tree.argument(&mut constants);
    let values = table.evaluate(&argument, &constants, false).values;
    let size = values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64;
    let least = values.iter().fold(size, |least, value| least.min(value.abs()));
    let size = if matches!(tree.outer, Power(_)) { least.max(SLIGHT * size) } else { size.min(1.0) };
    let read = |x: &&Term| x.expr().leaves().iter().all(|leaf| argument.leaves().contains(leaf));
    let own: Vec<Term> = table.states.iter().chain(&table.coordinates).filter(read).cloned().collect();
    let placed = table.coordinates.iter().any(|x| read(&x));
    let mut terms = products(&own, 2);
    terms.extend(
        if placed { &table.coordinates } else { &table.states }.iter().flat_map(|x| [x.clone(), x.pow(2)]),
    );
    terms.sort();
    terms.dedup();
    for term in
        terms.iter().filter(|&term| tree.sum.iter().all(|own| own.term != *term || own.inner.is_some()))
    {
        if *term == Term::ONE && tree.outer == Call(Exp) {
            continue;
        }
        let weight = Free(SLIGHT * size / Spread::of(table, term).reach());
        let grown = changed(tree, |tree| tree.sum.push(Summand::new(weight, term)));
        all.push(if tree.outer == Call(Cos) && *term == Term::ONE {
            changed(&grown, |grown| {
                (grown.outer, grown.sum[tree.sum.len()].weight) = (Call(Sin), Free(FRAC_PI_2));
            })
        } else {
            grown
        });
    }
    // A second coordinate under a Gaussian makes it round.
    for x in table.coordinates.iter().filter(|x| placed && tree.outer == Call(Exp) && !read(x)) {
        let spread = Spread::of(table, x);
        let square =
            Tree::new(Power(Fixed(2.0)), [Summand::constant(-spread.at(0.5)), Summand::new(Fixed(1.0), x)]);
        all.push(changed(tree, |tree| {
            tree.sum.push(Summand::nested(Free(-4.0 / spread.span().powi(2)), square))
        }));
    }
    let fixed = tree.sum.iter().filter(|summand| matches!(summand.weight, Fixed(_))).count();
    for (i, Summand { weight, term, inner }) in tree.sum.iter().enumerate() {
        if matches!(weight, Fixed(_)) && fixed > usize::from(tree.outer.is_homogeneous()) {
            all.push(changed(tree, |tree| tree.sum[i].weight = Free(weight.value())));
        }
        if let ([only], None, true) =
            (term.factors(), inner, root && (tree.sum.len() > 1 || !tree.outer.is_homogeneous()))
        {
            let base = Term::from(only.token.clone());
            let power = Tree::of(Spread::of(table, &base).power(Free(only.power.into())), &base);
            all.push(changed(tree, |tree| tree.sum[i] = Summand::nested(*weight, power)));
        }
    }
    match tree.outer {
        Power(Fixed(p)) => all.push(changed(tree, |tree| tree.outer = Power(Free(p)))),
        Modulus(Fixed(p)) => all.push(changed(tree, |tree| tree.outer = Modulus(Free(p)))),
        _ => {}
    }
    all
}
