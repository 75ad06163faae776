//! Laws drawn at random from a grammar.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

/// The share of the laws that lie outside the search space.
pub const OUTSIDE: f64 = 1.0 / 3.0;

/// The kind of a law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Differential,
    Delay,
    Map,
    Stochastic,
}

/// What a law is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// So many fields of time, each with an equation of this order.
    Series { fields: usize, order: u8 },
    /// One field of time and of a periodic `x`.
    Field,
}

/// What drives a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drive {
    None,
    /// The measured input `f`, which is smooth.
    Smooth,
    /// The measured input `f`, which is held between steps.
    Steps,
    /// A smooth `f` that nobody measured.
    Unmeasured,
}

#[derive(Clone, Debug)]
pub struct Law {
    pub kind: Kind,
    pub shape: Shape,
    pub drive: Drive,
    pub outside: bool,
    /// The equations, separated by `;`.
    pub text: String,
}

impl Shape {
    pub fn fields(self) -> &'static [&'static str] {
        &["u", "v", "w"][..if let Self::Series { fields, .. } = self { fields } else { 1 }]
    }
}

/// Draws what a law is about, and whether it lies outside. [`Law::redraw`] fills in its terms.
pub fn outline(rng: &mut StdRng) -> Law {
    let series = |fields, order| Shape::Series { fields, order };
    let shapes =
        [(series(1, 1), 3), (series(2, 1), 6), (series(3, 1), 2), (series(1, 2), 6), (Shape::Field, 3)];
    let (shape, outside) =
        (shapes.choose_weighted(rng, |(_, weight)| *weight).expect("weights").0, rng.random_bool(OUTSIDE));
    let drive = match shape {
        Shape::Series { .. } if outside && rng.random_ratio(1, 3) => Drive::Unmeasured,
        Shape::Series { fields: 1, .. } => {
            *[Drive::None, Drive::None, Drive::Smooth, Drive::Steps].choose(rng).expect("choices")
        }
        _ => Drive::None,
    };
    Law { kind: Kind::Differential, shape, drive, outside, text: String::new() }
}

impl Law {
    /// Draws new terms. Most such laws blow up or come to rest, so the caller tries until one makes an experiment.
    pub fn redraw(&mut self, rng: &mut StdRng) {
        let (fields, exotic) = (self.shape.fields(), self.outside && self.drive != Drive::Unmeasured);
        let special = rng.random_range(0..fields.len());
        let equation = |(index, field): (usize, &&str)| {
            let (lhs, states, mut terms): (_, Vec<&str>, _) = match self.shape {
                Shape::Field => ("u_t".to_owned(), vec!["u"], transport(rng)),
                Shape::Series { order: 2, .. } => {
                    ("u_tt".to_owned(), vec!["u", "u", "u_t"], vec![(-size(rng) * 2.0, "u".to_owned())])
                }
                Shape::Series { .. } => {
                    (format!("{field}_t"), fields.to_vec(), vec![(signed(rng), monomial(rng, fields))])
                }
            };
            for _ in 0..rng.random_range(0..3) - i32::from(self.shape == Shape::Field) {
                terms.push((signed(rng), monomial(rng, &states)));
            }
            if index == special && exotic {
                terms.push((signed(rng), unlisted(rng, &states)));
            } else if index == special && rng.random_ratio(1, 4) {
                terms.push((signed(rng), function(rng, &states, self.shape != Shape::Field)));
            }
            if index == 0 && self.drive != Drive::None {
                terms.push((
                    size(rng) * if self.drive == Drive::Unmeasured { 0.3 } else { 1.0 },
                    "f".to_owned(),
                ));
            }
            format!("{lhs} = {}", sum(&terms))
        };
        self.text = fields.iter().enumerate().map(equation).collect::<Vec<_>>().join("; ");
    }
}

pub fn sum(terms: &[(f64, String)]) -> String {
    Vec::from_iter(terms.iter().map(|(coefficient, term)| format!("{coefficient:.3}*{term}"))).join(" + ")
}

/// From 0.25 to 2, evenly in the logarithm.
pub fn size(rng: &mut StdRng) -> f64 {
    0.25 * 8f64.powf(rng.random())
}

pub fn signed(rng: &mut StdRng) -> f64 {
    size(rng) * if rng.random() { 1.0 } else { -1.0 }
}

pub fn pick<'a>(rng: &mut StdRng, choices: &[&'a str]) -> &'a str {
    choices.choose(rng).expect("choices")
}

pub fn monomial(rng: &mut StdRng, states: &[&str]) -> String {
    let degree = *[0, 1, 1, 1, 1, 2, 2, 2, 3, 3].choose(rng).expect("choices");
    ["1"].into_iter().chain((0..degree).map(|_| pick(rng, states))).collect::<Vec<_>>().join("*")
}

/// Diffusion or its like, and one or two other derivatives.
fn transport(rng: &mut StdRng) -> Vec<(f64, String)> {
    let damping =
        if rng.random_ratio(1, 4) { (-0.02 * size(rng), "u_xxxx") } else { (0.2 * size(rng), "u_xx") };
    let others = [(1.0, "u_x"), (1.0, "u*u_x"), (1.0, "u^2*u_x"), (0.1, "u_xxx"), (0.3, "u_x^2")];
    let count = rng.random_range(1..=2);
    let others: Vec<_> = others.sample(rng, count).copied().collect();
    let others = others.into_iter().map(|(scale, term)| (scale * signed(rng), term));
    others.chain([damping]).map(|(coefficient, term)| (coefficient, term.to_owned())).collect()
}

/// A function that the search lists.
pub fn function(rng: &mut StdRng, states: &[&str], series: bool) -> String {
    let (a, rate) =
        (states[rng.random_range(0..states.len())].trim_end_matches("_t"), rng.random_range(1.3..3.0));
    match rng.random_range(0..4 + usize::from(series)) {
        0 => format!("sin({rate:.3}*{a})"),
        1 => format!("tanh({rate:.3}*{a})"),
        2 => format!("exp(-{:.3}*{a})", rate / 2.0),
        3 => format!("{a}^2/({:.3} + {a}^2)", rate / 4.0),
        _ => format!("cos({rate:.3}*t)"),
    }
}

/// A function inside a function.
pub fn unlisted(rng: &mut StdRng, states: &[&str]) -> String {
    let (a, b, rate) = (pick(rng, states), pick(rng, states), rng.random_range(1.5..3.0));
    match rng.random_range(0..4) {
        0 => format!("sin({rate:.3}*tanh({a}) + {b}^2)"),
        1 => format!("exp(sin({rate:.3}*{a}))*tanh({b})"),
        2 => format!("log(1.2 + cos({rate:.3}*{a} + sin({b})))"),
        _ => format!("tanh({rate:.3}*sin({rate:.3}*{a}) + abs({b}))"),
    }
}
