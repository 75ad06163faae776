//! Looking at a residual: which of many ready genes would explain most of it?

use std::collections::HashMap;

use epde_core::{Expr, Factor, Jet, Leaf, Term, Token};
use epde_linalg::dot;

use super::fit::{DEPENDENT, Fit, outside};
use super::genome::{Gene, Genome};
use super::table::{Table, degree};
use super::{rational, starts};

/// The most numbers that the columns may hold together.
const MOST_VALUES: usize = 12_000_000;

struct Entry {
    gene: Gene,
    /// Entries that differ only in their constants share a family.
    family: usize,
    /// Of unit length.
    column: Vec<f64>,
}

pub struct Dictionary {
    entries: Vec<Entry>,
    /// The price of each family.
    prices: Vec<f64>,
    /// The shapes of the other equations.
    pub borrowed: Vec<Gene>,
    /// What it took to make.
    pub work: usize,
}

impl Dictionary {
    /// The shapes of the other equations, the denominators and the starts, each on the carriers that suit it.
    pub fn new(table: &Table) -> Self {
        let before = table.work();
        let carriers = |most: i32| {
            let terms = table.carriers.iter().map(|(term, _)| term.clone());
            Vec::from_iter(terms.filter(|term| degree(term) <= Some(most)))
        };
        let (own, mut simple) = (Term::from(Jet::of(table.round.current.field)), carriers(1));
        let gradients = table
            .states
            .iter()
            .filter(|x| x.as_jet().is_some_and(|jet| jet.orders.total() > jet.orders[0].into()));
        simple.extend(gradients.map(|gradient| gradient.times(&own)));
        let others = table.round.others.iter().flat_map(|equation| {
            let pair = [equation.field, table.round.current.field];
            equation.rhs.iter().flat_map(move |(_, term)| [term.clone(), mirrored(term, pair)])
        });
        let borrowed = others.filter_map(|term| Gene::borrowing(&term));
        let is_readable = |gene: &Gene| {
            let (jets, lead) = (gene.shape().0.jets(), table.round.current.lhs.as_jet());
            jets.iter().all(|jet| lead.is_none_or(|lead| jet.orders[0] < lead.orders[0]))
        };
        let sources = if table.round.task.pool.symbols.axes.len() == 1 {
            vec![Term::ONE, own]
        } else {
            vec![Term::ONE]
        };
        let borrowed = Vec::from_iter(borrowed.filter(is_readable).map(Gene::bare));
        let groups = [
            (borrowed.clone(), carriers(2)),
            (rational::denominators(table), carriers(2)),
            (starts::of_states(table), simple),
            (starts::of_coordinates(table), sources),
        ];
        let (mut dictionary, mut families) =
            (Self { entries: Vec::new(), prices: Vec::new(), borrowed, work: 0 }, HashMap::new());
        for (gene, carriers) in
            groups.iter().flat_map(|(genes, carriers)| genes.iter().map(move |g| (g, carriers)))
        {
            if dictionary.entries.len() * table.rows() > MOST_VALUES || table.round.task.monitor.should_stop()
            {
                break;
            }
            let Some(gene) = Genome::default().with(gene.clone()).normalised().genes.pop() else { continue };
            let (expr, constants) = gene.shape();
            if !table.allows(&gene) {
                continue;
            }
            let shape = table.evaluate(&expr, &constants, false).values;
            for carrier in carriers
                .iter()
                .map(|carrier| carrier.times(&gene.carriers[0]))
                .filter(|carrier| table.limits().fills_a_hole(carrier))
            {
                let mut column = table.project(&table.values(&carrier), &shape);
                let norm = dot(&column, &column).sqrt();
                if norm.is_normal() {
                    column.iter_mut().for_each(|entry| *entry /= norm);
                    let gene = Gene { carriers: vec![carrier.clone()], ..gene.clone() };
                    let family = *families.entry((expr.clone(), carrier)).or_insert_with(|| {
                        dictionary.prices.push(table.round.price(&gene.terms(&[1.0])[0]));
                        dictionary.prices.len() - 1
                    });
                    dictionary.entries.push(Entry { gene, family, column });
                }
            }
        }
        Self { work: table.work() - before, ..dictionary }
    }

    pub fn genes(&self) -> impl ExactSizeIterator<Item = &Gene> {
        self.entries.iter().map(|entry| &entry.gene)
    }

    /// The best gene of each family to add to a fit, the most promising first.
    pub fn look(&self, table: &Table, fit: &Fit) -> Vec<&Gene> {
        let basis = fit.tangents(table);
        let residual = outside(fit.residual.clone(), &basis);
        let cost = dot(&residual, &residual);
        table.spend(self.entries.len() * (basis.len() + 1) * table.rows() / 8);
        let mut best: Vec<Option<(f64, &Gene)>> = vec![None; self.prices.len()];
        for Entry { gene, family, column } in &self.entries {
            let own = 1.0 - basis.iter().map(|unit| dot(unit, column).powi(2)).sum::<f64>();
            let left = (cost - dot(column, &residual).powi(2) / own).max(0.0);
            // The constants are still rough, so the price only breaks ties.
            let merit = table.merit(left, self.prices[*family] / 10.0);
            if own > DEPENDENT && best[*family].is_none_or(|(best, _)| merit < best) {
                best[*family] = Some((merit, gene));
            }
        }
        let mut best: Vec<(f64, &Gene)> = best.into_iter().flatten().collect();
        best.sort_by(|a, b| a.0.total_cmp(&b.0));
        best.into_iter().map(|(_, gene)| gene).collect()
    }
}

/// The term with two fields exchanged. Like units that act on each other have like laws.
fn mirrored(term: &Term, [first, second]: [usize; 2]) -> Term {
    let exchanged = |leaf: Leaf| match leaf {
        Leaf::Jet(jet) if jet.variable == first => Expr::from(Jet { variable: second, ..jet }),
        Leaf::Jet(jet) if jet.variable == second => Expr::from(Jet { variable: first, ..jet }),
        _ => leaf.into(),
    };
    Term::new(term.factors().iter().map(|Factor { token, power }| Factor {
        token: Token { expr: token.expr.evaluate::<Expr>(&exchanged).into(), ..token.clone() },
        power: *power,
    }))
}
