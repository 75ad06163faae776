//! Models in every form that users read or copy.

use std::fmt;

use epde_core::{Equation, Place, Symbols};
use epde_infer::Estimate;
use serde::{Deserialize, Serialize};

use super::{
    DataSummary, FitSummary, FittedFunction, HiddenState, Parameter, Prediction, Quantity, Shared, finite,
};

/// One equation for each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The equations, in the order of the fields.
    pub equations: Vec<FittedEquation>,
    /// The sum of their complexities.
    pub complexity: f64,
    /// The mean of their misfits.
    pub misfit: Option<f64>,
    /// The parameters that the user named.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// What else the fit says, if the user typed the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<FitSummary>,
    /// Its coefficients and sources that vary with no formula.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FittedFunction>,
    /// The states that a search found and nobody measured. Only the recommendation lists them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<HiddenState>,
    /// The terms and factors that its equations share.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Shared>,
    /// Its error when it is solved, if it was checked so.
    #[serde(default)]
    pub prediction: Option<Prediction>,
}

/// The law of one field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedEquation {
    /// The field's name.
    pub field: String,
    /// The equation in the notation, at full precision.
    pub text: String,
    /// The same, with numbers rounded to what their uncertainty supports.
    pub rounded: String,
    /// The rounded equation for LaTeX's math mode.
    pub latex: String,
    /// The equation at full precision, for `sympy.sympify`.
    pub sympy: String,
    /// The left-hand side, whose coefficient is one.
    pub lhs: String,
    /// The terms of the right-hand side.
    pub terms: Vec<FittedTerm>,
    /// Over both sides: the order of each derivative, and one half for any other token.
    pub complexity: f64,
    /// How badly the equation fits, by the search's fitness; absent if that is not finite.
    pub misfit: Option<f64>,
}

/// One term of a right-hand side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedTerm {
    /// The term without its coefficient, at full precision; `1` for the constant term.
    pub text: String,
    /// The same, with the constants inside it rounded.
    pub rounded: String,
    /// The coefficient.
    pub coefficient: Quantity,
    /// The constants inside the term, such as a frequency.
    pub constants: Vec<Quantity>,
}

impl Model {
    /// Standard errors that an estimate does not list are unknown.
    pub(crate) fn new(symbols: &Symbols, estimates: &[Estimate]) -> Self {
        let equations: Vec<_> =
            estimates.iter().map(|estimate| FittedEquation::new(symbols, estimate)).collect();
        let misfit: f64 = estimates.iter().map(|estimate| estimate.misfit).sum();
        Self {
            complexity: equations.iter().map(|equation| equation.complexity).sum(),
            misfit: finite(misfit / estimates.len() as f64),
            equations,
            parameters: Vec::new(),
            fit: None,
            functions: estimates
                .iter()
                .flat_map(|own| &own.functions)
                .map(|own| FittedFunction::new(symbols, own))
                .collect(),
            hidden: Vec::new(),
            shared: Shared::all(symbols, estimates),
            prediction: None,
        }
    }

    /// The equations at full precision, separated by `;`.
    pub fn text(&self) -> String {
        self.equations.iter().map(|equation| equation.text.as_str()).collect::<Vec<_>>().join("; ")
    }

    /// The statements that give each of its functions a formula, each after a `;`.
    pub(crate) fn formulas(&self) -> String {
        self.functions
            .iter()
            .map(|function| format!("; {} = {}", function.label(), function.formula))
            .collect()
    }

    /// Its fields that the data lack.
    pub(crate) fn unmeasured(&self, data: &DataSummary) -> Vec<String> {
        let fields = self.equations.iter().map(|equation| equation.field.clone());
        fields.filter(|name| data.variables.iter().all(|variable| variable.name != *name)).collect()
    }

    /// What a reader has to know besides the numbers, in sentences.
    pub fn remarks(&self) -> Vec<String> {
        let functions = self.functions.iter().map(ToString::to_string);
        functions
            .chain(self.hidden.iter().map(|state| state.convention.clone()))
            .chain(self.shared.iter().filter(|_| self.fit.is_none()).map(ToString::to_string))
            .chain(self.cautions())
            .collect()
    }

    /// The equations as values that can be evaluated.
    pub fn parse(&self, symbols: &Symbols) -> Result<Vec<Equation>, epde_core::ParseError> {
        self.equations.iter().map(|equation| symbols.parse_equation(&equation.text)).collect()
    }
}

/// Shows the rounded equations, one on each line.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.equations.iter().map(|equation| equation.rounded.as_str()).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl FittedEquation {
    fn new(symbols: &Symbols, estimate: &Estimate) -> Self {
        let (equation, mut symbols) = (&estimate.equation, symbols.clone());
        let label = |own: &epde_infer::Function| {
            crate::functions::label(&own.name, own.axes.iter().map(|&axis| symbols.axes[axis]))
        };
        let labels = Vec::from_iter(estimate.functions.iter().map(label));
        symbols.variables.extend(labels);
        let quantity = |place, value| {
            let error = match place {
                Place::Coefficient(term) => estimate.errors.get(term),
                Place::Constant { term, index } => {
                    term.and_then(|t| estimate.constant_errors.get(t)?.get(index))
                }
            };
            Quantity::new(value, error.copied())
        };
        let rounded = |place, value| epde_core::number_text(quantity(place, value).rounded());
        let terms = equation.rhs.iter().enumerate().map(|(i, (coefficient, term))| {
            let constant = |(index, value)| quantity(Place::Constant { term: Some(i), index }, value);
            let constants: Vec<_> = term.constants().into_iter().enumerate().map(constant).collect();
            let short: Vec<_> = constants.iter().map(Quantity::rounded).collect();
            FittedTerm {
                text: symbols.term_text(term),
                rounded: symbols.term_text(&term.with_constants(&short)),
                coefficient: quantity(Place::Coefficient(i), *coefficient),
                constants,
            }
        });
        Self {
            field: symbols.variables[equation.field].clone(),
            text: symbols.equation_text(equation),
            rounded: symbols.equation_compact_with(equation, rounded),
            latex: symbols.equation_compact_latex_with(equation, rounded),
            sympy: symbols.equation_sympy(equation),
            lhs: symbols.term_text(&equation.lhs),
            terms: terms.collect(),
            complexity: equation.complexity(),
            misfit: finite(estimate.misfit),
        }
    }
}
