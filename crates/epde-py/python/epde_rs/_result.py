"""What a search found."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from ._data import Path
from ._model import Equation, Model, aligned, term_frame
from ._native import Data, Outcome

if TYPE_CHECKING:
    import pandas
    import sympy

Verdict = Literal["found", "ambiguous", "approximate", "none"]


class Result:
    """The recommended model, its rivals, the Pareto front and a verdict.

    A result of data in memory keeps a copy of them for `report`, `save` and `simulate`, and its
    pickle holds them too. One of files reads the files again.
    """

    def __init__(self, outcome: Outcome, data: Data | None = None) -> None:
        self._outcome, self._data = outcome, data

    @classmethod
    def load(cls, path: Path) -> "Result":
        """Read the `result.json` that `save` or the command wrote."""
        return cls(Outcome.load(path))

    @classmethod
    def from_json(cls, text: str) -> "Result":
        """Read what `to_json` or the command's `--json` gave."""
        return cls(Outcome(text))

    def to_json(self) -> str:
        """The whole result, as the command's `--json` prints it."""
        return self._outcome.to_json()

    def to_dict(self) -> dict[str, Any]:
        """The same, parsed: also the noise, the notes on the data and the settings."""
        return dict(json.loads(self.to_json()))

    @cached_property
    def _parsed(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def verdict(self) -> Verdict:
        """How far the data support the model."""
        verdict: Verdict = self._parsed["verdict"]
        return verdict

    @property
    def model(self) -> Model | None:
        """The one recommendation, unless the verdict is `none`."""
        model = self._parsed["model"]
        return Model(self._outcome, model) if model else None

    @property
    def equations(self) -> tuple[Equation, ...]:
        """The recommended equations, of which the verdict `none` has none."""
        return model.equations if (model := self.model) else ()

    @property
    def front(self) -> list[Model]:
        """The Pareto front, simplest first."""
        return [Model(self._outcome, model) for model in self._parsed["front"]]

    @property
    def rivals(self) -> list[Model]:
        """Other models that the data cannot rule out, best first."""
        return [Model(self._outcome, model) for model in self._parsed["rivals"]]

    @property
    def notes(self) -> list[str]:
        """What was dropped, sorted, renamed or assumed while the data were read."""
        return list(self._parsed["data"]["notes"])

    def to_sympy(self) -> "list[sympy.Eq]":
        """The recommended equations, with each field as a function of the axes."""
        return model.to_sympy() if (model := self.model) else []

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each recommended term, with its coefficient and its uncertainty."""
        return term_frame(self.equations)

    def report(self, path: Path, *, overwrite: bool = False) -> None:
        """Write the HTML report."""
        self._outcome.report(self._data, path, overwrite)

    def save(self, folder: Path, *, overwrite: bool = False) -> None:
        """Write `result.json` and `report.html`, as the command's `--out` does."""
        self._outcome.save(self._data, folder, overwrite)

    def without_data(self) -> "Result":
        """The result without its copy of the data, which makes a small pickle."""
        return Result(self._outcome)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._outcome, self._data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.to_json())

    def __str__(self) -> str:
        return self._outcome.text().rstrip()

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {'; '.join(map(repr, self.equations)) or 'no model'}>"

    def _repr_latex_(self) -> str:
        return aligned(self.equations, f"verdict: {self.verdict}")
