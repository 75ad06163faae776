//! Expressions and their partial derivatives, compiled to one list of operations on numbers.
//!
//! What they share is computed once, and what depends on the parameters alone once for each solution.

use std::collections::HashMap;

use epde_core::{Expr, Function, Leaf, Operator, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Add,
    Multiply,
    Reciprocal,
    Power,
    Root,
    Call(Function),
    Combine(Operator),
}

/// Sets the last register from the first two.
#[derive(Clone, Copy)]
struct Operation(Kind, u32, u32, u32);

/// A partial derivative that is not zero everywhere.
#[derive(Clone, Copy)]
pub struct Slope {
    /// The expression, and the leaf.
    pub row: usize,
    pub column: usize,
    register: usize,
}

impl Slope {
    /// Its value. An infinite slope, as of a root at zero, counts as none.
    pub fn value(&self, registers: &[f64]) -> f64 {
        Some(registers[self.register]).filter(|slope| slope.is_finite()).unwrap_or(0.0)
    }
}

/// The first registers hold the leaves, in the order given.
///
/// A fractional power takes a negative base as zero, so that a step may overshoot an empty tank.
/// [`bases`](Self::bases) tells when more than that has happened.
#[derive(Default)]
pub struct Tape {
    initial: Vec<f64>,
    /// The operations on parameters alone, the rest of those for the values, and the rest.
    once: Vec<Operation>,
    for_values: Vec<Operation>,
    for_slopes: Vec<Operation>,
    values: Vec<usize>,
    pub slopes: Vec<Slope>,
}

struct Compiler<'a> {
    tape: Tape,
    leaves: &'a [Leaf],
    /// For each register, whether it depends on the parameters alone.
    fixed: Vec<bool>,
    numbers: HashMap<u64, u32>,
    results: HashMap<(Kind, u32, u32), u32>,
}

impl Tape {
    /// The first `parameters` leaves stay fixed during a solution. Slopes are by the first `varied` leaves.
    pub fn new(exprs: &[Expr], leaves: &[Leaf], parameters: usize, varied: usize) -> Self {
        let mut compiler = Compiler {
            tape: Self { initial: vec![f64::NAN; leaves.len()], ..Self::default() },
            leaves,
            fixed: (0..leaves.len()).map(|leaf| leaf < parameters).collect(),
            numbers: HashMap::new(),
            results: HashMap::new(),
        };
        compiler.tape.values = exprs.iter().map(|expr| compiler.compile(expr) as usize).collect();
        compiler.tape.for_values = std::mem::take(&mut compiler.tape.for_slopes);
        for (row, expr) in exprs.iter().enumerate() {
            for leaf in expr.leaves() {
                let Some(column) = leaves[..varied].iter().position(|&other| other == leaf) else { continue };
                let slope = expr.partial(leaf);
                if !slope.is_zero() {
                    let register = compiler.compile(&slope) as usize;
                    compiler.tape.slopes.push(Slope { row, column, register });
                }
            }
        }
        compiler.tape
    }

    /// Registers for these values of the parameters.
    pub fn registers(&self, parameters: &[f64]) -> Vec<f64> {
        let mut registers = self.initial.clone();
        registers[..parameters.len()].copy_from_slice(parameters);
        run(&self.once, &mut registers);
        registers
    }

    /// Computes the expressions from the leaves.
    pub fn evaluate(&self, registers: &mut [f64]) {
        run(&self.for_values, registers);
    }

    /// Computes the slopes, after the expressions.
    pub fn differentiate(&self, registers: &mut [f64]) {
        run(&self.for_slopes, registers);
    }

    /// The value of an expression.
    pub fn value(&self, row: usize, registers: &[f64]) -> f64 {
        registers[self.values[row]]
    }

    /// The registers that must not be negative, given these parameters: the bases of fractional powers.
    pub fn bases(&self, registers: &[f64]) -> Vec<usize> {
        let fractional = |Operation(kind, _, exponent, _): &&Operation| {
            *kind == Kind::Root || (*kind == Kind::Power && registers[*exponent as usize].fract() != 0.0)
        };
        self.once.iter().chain(&self.for_values).filter(fractional).map(|power| power.1 as usize).collect()
    }
}

fn run(operations: &[Operation], registers: &mut [f64]) {
    for &Operation(kind, a, b, result) in operations {
        let (a, b) = (registers[a as usize], registers[b as usize]);
        registers[result as usize] = match kind {
            Kind::Add => a + b,
            Kind::Multiply => a * b,
            Kind::Reciprocal => a.recip(),
            Kind::Power if a < 0.0 && b.fract() != 0.0 => 0f64.powf(b),
            Kind::Power => a.power(b),
            Kind::Root if a < 0.0 => 0.0,
            Kind::Root => a.sqrt(),
            Kind::Call(function) => a.apply(function),
            Kind::Combine(operator) => a.combine(operator, b),
        };
    }
}

impl Compiler<'_> {
    fn compile(&mut self, expr: &Expr) -> u32 {
        let mut parts: Vec<u32> = expr.parts().iter().map(|part| self.compile(part)).collect();
        match expr {
            Expr::Number(value) => self.number(value.0),
            Expr::Leaf(leaf) => match self.leaves.iter().position(|other| other == leaf) {
                Some(register) => register as u32,
                None => self.number(f64::NAN),
            },
            Expr::Sum(_) | Expr::Product(_) => {
                let kind = if matches!(expr, Expr::Sum(_)) { Kind::Add } else { Kind::Multiply };
                parts.sort_by_key(|&part| (!self.fixed[part as usize], part));
                parts[1..].iter().fold(parts[0], |so_far, &part| self.emit(kind, so_far, part))
            }
            Expr::Power(_, exponent) => self.power(parts[0], exponent.0),
            Expr::Call(Function::Sqrt, _) => self.power(parts[0], 0.5),
            Expr::Call(function, _) => self.emit(Kind::Call(*function), parts[0], parts[0]),
            Expr::Binary(Operator::Pow, _) => self.emit(Kind::Power, parts[0], parts[1]),
            Expr::Binary(operator, _) => self.emit(Kind::Combine(*operator), parts[0], parts[1]),
        }
    }

    fn power(&mut self, base: u32, exponent: f64) -> u32 {
        match exponent {
            1.0 => base,
            0.5 => self.emit(Kind::Root, base, base),
            2.0 | 3.0 | 4.0 => {
                let lower = self.power(base, exponent - 1.0);
                self.emit(Kind::Multiply, base, lower)
            }
            ..0.0 => {
                let positive = self.power(base, -exponent);
                self.emit(Kind::Reciprocal, positive, positive)
            }
            _ => {
                let exponent = self.number(exponent);
                self.emit(Kind::Power, base, exponent)
            }
        }
    }

    fn number(&mut self, value: f64) -> u32 {
        let known = self.numbers.get(&value.to_bits()).copied();
        let register = known.unwrap_or_else(|| self.register(value, true));
        self.numbers.insert(value.to_bits(), register);
        register
    }

    fn emit(&mut self, kind: Kind, a: u32, b: u32) -> u32 {
        if let Some(&result) = self.results.get(&(kind, a, b)) {
            return result;
        }
        let fixed = self.fixed[a as usize] && self.fixed[b as usize];
        let result = self.register(f64::NAN, fixed);
        self.results.insert((kind, a, b), result);
        if fixed { &mut self.tape.once } else { &mut self.tape.for_slopes }
            .push(Operation(kind, a, b, result));
        result
    }

    fn register(&mut self, value: f64, fixed: bool) -> u32 {
        self.tape.initial.push(value);
        self.fixed.push(fixed);
        self.fixed.len() as u32 - 1
    }
}
