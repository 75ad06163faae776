from collections.abc import Sequence
from typing import Self, final

from ._data import Floats, Path, Request
from ._fields import Parts

__all__ = [
    "MAX_VALUES",
    "VERSION",
    "Data",
    "EpdeError",
    "Outcome",
    "differentiate",
    "optimize",
    "search",
    "simulate",
]

MAX_VALUES: int
VERSION: str

class EpdeError(ValueError): ...

@final
class Data:
    def __new__(
        cls, outline: str, runs: list[tuple[bool, list[list[float]], list[Floats]]]
    ) -> Self: ...
    def __getnewargs__(self) -> tuple[object, ...]: ...

@final
class Outcome:
    def __new__(cls, json: str) -> Self: ...
    def __getnewargs__(self) -> tuple[str]: ...
    @staticmethod
    def load(path: Path) -> Outcome: ...
    def to_json(self) -> str: ...
    def text(self) -> str: ...
    def sympy(self, equation: str) -> str: ...
    def report(self, held: Data | None, path: Path, overwrite: bool) -> None: ...
    def save(self, held: Data | None, folder: Path, overwrite: bool) -> None: ...

def search(command: str, request: Request) -> tuple[Outcome, Data | None]: ...
def simulate(
    result: Outcome | None, held: Data | None, request: Request
) -> tuple[Parts, str, str, str | None, str | None]: ...
def differentiate(terms: Sequence[str], request: Request) -> list[Parts]: ...
def optimize(
    name: str, parameters: str, library: Floats, targets: Floats, weights: Floats | None
) -> list[tuple[Floats, list[Floats], list[tuple[int | None, int, float]], bool]]: ...
