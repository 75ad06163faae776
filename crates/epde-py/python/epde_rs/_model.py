"""Models, their equations and their terms, as views of a result's JSON."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _estimates
from ._native import Outcome

if TYPE_CHECKING:
    import pandas
    import sympy


@dataclass(frozen=True)
class Term:
    """A term of a right-hand side. Its uncertainty is None where the method gives none."""

    text: str
    coefficient: float
    standard_error: float | None
    interval_95: tuple[float, float] | None


@dataclass(frozen=True)
class Equation:
    """The law of one field. `text` has full precision, and `rounded` what the data support."""

    field: str
    lhs: str
    terms: tuple[Term, ...]
    text: str
    rounded: str
    latex: str

    @property
    def coefficients(self) -> dict[str, float]:
        """The coefficient of each term."""
        return {term.text: term.coefficient for term in self.terms}

    def __repr__(self) -> str:
        return self.rounded

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def _term(term: dict[str, Any]) -> Term:
    fitted = term["coefficient"]
    value, interval = fitted["value"], fitted["interval_95"]
    return Term(
        term["text"],
        float("nan") if value is None else value,
        fitted["standard_error"],
        interval and (interval[0], interval[1]),
    )


def _equation(equation: dict[str, Any]) -> Equation:
    texts = {key: equation[key] for key in ("field", "lhs", "text", "rounded", "latex")}
    return Equation(terms=tuple(map(_term, equation["terms"])), **texts)


class Model:
    """One equation for each field.

    `parameters` and `derived` hold the names of a fitted model, `functions` its coefficients that
    vary, and `hidden` the trajectories of a state that the search found.
    """

    def __init__(self, outcome: Outcome, model: dict[str, Any]) -> None:
        self._outcome = outcome
        self.equations = tuple(map(_equation, model["equations"]))
        self.complexity: float = model["complexity"]
        self.misfit: float | None = model["misfit"]
        self.parameters = _estimates.parameters(model["parameters"])
        self.derived = _estimates.parameters(model.get("fit", {}).get("derived", []))
        functions, states = model.get("functions", []), model.get("hidden", [])
        self.functions = {own["name"]: _estimates.function(own) for own in functions}
        self.hidden = {own["name"]: _estimates.trajectories(own) for own in states}
        self._formulas = [_estimates.formula(own) for own in functions]

    @property
    def text(self) -> str:
        """The equations at full precision, and the formulas of any functions, separated by `;`."""
        return "; ".join([equation.text for equation in self.equations] + self._formulas)

    @property
    def unmeasured(self) -> list[str]:
        """The fields that have an equation and had no data."""
        measured = self._outcome.variables()
        return [equation.field for equation in self.equations if equation.field not in measured]

    def to_sympy(self) -> "list[sympy.Eq]":
        """The equations, with each field as a function of the axes."""
        import sympy

        return [sympy.sympify(self._outcome.sympy(each.text)) for each in self.equations]

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each term, with its coefficient and its uncertainty."""
        return term_frame(self.equations)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.equations == other.equations

    def __hash__(self) -> int:
        return hash(self.equations)

    def __repr__(self) -> str:
        return "\n".join(equation.rounded for equation in self.equations)

    def _repr_latex_(self) -> str:
        return aligned(self.equations)


def term_frame(equations: tuple[Equation, ...]) -> "pandas.DataFrame":
    """A row for each term of some equations."""
    import pandas

    numbers = ["coefficient", "standard_error", "low_95", "high_95"]
    rows = [
        (e.field, e.lhs, t.text, t.coefficient, t.standard_error, *(t.interval_95 or (None, None)))
        for e in equations
        for t in e.terms
    ]
    frame = pandas.DataFrame(rows, columns=["field", "lhs", "term", *numbers])
    return frame.astype(dict.fromkeys(numbers, float))


def aligned(equations: tuple[Equation, ...], *notes: str) -> str:
    """Display mathematics, aligned at the equals signs, with lines of text below."""
    lines = [equation.latex.replace("=", "&=", 1) for equation in equations]
    lines += [rf"&\text{{{note}}}" for note in notes]
    return r"$$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$$"
