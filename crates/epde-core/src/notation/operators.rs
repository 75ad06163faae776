//! Printing equations in the symbols of vector calculus: `u_t = 0.3*∇²u + 0.5*|∇u|²`.

use super::print::{Format, Place, side};
use super::style::Style;
use crate::calculus::Differential;
use crate::{Equation, Jet, Symbols, Term};

impl Symbols {
    /// As [`equation_text_with`](Self::equation_text_with), but terms that make up an operator are written as that
    /// operator. It is for reading, and does not parse.
    pub fn equation_compact_with(
        &self,
        equation: &Equation,
        format: impl Fn(Place, f64) -> String,
    ) -> String {
        self.print_compact(Style::Text, equation, &format)
    }

    /// The same for LaTeX's math mode.
    pub fn equation_compact_latex_with(
        &self,
        equation: &Equation,
        format: impl Fn(Place, f64) -> String,
    ) -> String {
        self.print_compact(Style::Latex, equation, &format)
    }

    fn print_compact(&self, style: Style, equation: &Equation, format: &Format) -> String {
        let found = Differential::found_in(equation, self);
        if found.is_empty() {
            return self.print_equation(style, equation, format);
        }
        let part = |(position, (coefficient, term)): (usize, &(f64, Term))| {
            let Some((operator, common, positions)) = found.iter().find(|(.., own)| own.contains(&position))
            else {
                return Some(self.print_term(style, Some((position, *coefficient)), term, format));
            };
            let (negative, number) = self.print_term(style, Some((position, *common)), &Term::ONE, format);
            let factors = [number, self.print_operator(style, operator)];
            let text = style.fraction(&factors[usize::from(factors[0] == "1")..], &[]);
            (positions.iter().min() == Some(&position)).then_some((negative, text))
        };
        let lhs = side([self.print_term(style, None, &equation.lhs, format)]);
        style.equation(&lhs, &side(equation.rhs.iter().enumerate().filter_map(part)))
    }

    fn print_operator(&self, style: Style, operator: &Differential) -> String {
        let latex = style == Style::Latex;
        let [nabla, laplacian, biharmonic, dot] = if latex {
            [r"\nabla ", r"\nabla^{2} ", r"\nabla^{4} ", r" \cdot "]
        } else {
            ["∇", "∇²", "∇⁴", "·"]
        };
        let name = |variable: usize| style.jet(self, Jet::of(variable));
        let raised = |variable: usize, power: usize| match power {
            1 => name(variable),
            _ => style.power(&name(variable), &power.to_string()),
        };
        let times = |a: String, b: String| style.fraction(&[a, b], &[]);
        let vector = |velocity: &[usize]| match velocity {
            [only] => name(*only),
            _ => style.group(&Vec::from_iter(velocity.iter().map(|&part| name(part))).join(", ")),
        };
        // On a line, derivatives keep their subscripts.
        let line = match self.space()[..] {
            [axis] => Some(axis),
            _ => None,
        };
        let outer = |inner: String, order: usize, symbol: String| match line {
            Some(axis) => {
                let letters = self.axes[axis].to_string().repeat(order);
                format!("{}_{}", style.group(&inner), if latex { format!("{{{letters}}}") } else { letters })
            }
            None => symbol + &style.group(&inner),
        };
        let divergence = |flux: String| outer(flux, 1, format!("{nabla}{dot}"));
        let inner = |of: usize, order: u8, symbol: &str| match line {
            Some(axis) => style.jet(self, Jet::along(of, axis, order)),
            None => format!("{symbol}{}", name(of)),
        };
        match *operator {
            Differential::Laplacian { of, power: 1 } => inner(of, 2, laplacian),
            Differential::Laplacian { of, power } => outer(raised(of, power), 2, laplacian.to_owned()),
            Differential::Diffusion { rate, of } => times(name(rate), inner(of, 2, laplacian)),
            Differential::Biharmonic { of } => inner(of, 4, biharmonic),
            Differential::Gradients([a, b]) if a != b => [a, b].map(|of| inner(of, 1, nabla)).join(dot),
            Differential::Gradients([of, _]) if latex => format!(r"\left|{nabla}{}\right|^{{2}}", name(of)),
            Differential::Gradients([of, _]) => format!("|{nabla}{}|²", name(of)),
            Differential::Advection { ref velocity, of } => [vector(velocity), inner(of, 1, nabla)].join(dot),
            Differential::Transport { ref velocity, of } => divergence(times(name(of), vector(velocity))),
            Differential::Flux { mobility, power, of } => {
                divergence(times(raised(mobility, power), inner(of, 1, nabla)))
            }
            Differential::Capillary { of, power } => {
                divergence(times(raised(of, power), inner(of, 3, &format!("{nabla}{laplacian}"))))
            }
        }
    }
}
