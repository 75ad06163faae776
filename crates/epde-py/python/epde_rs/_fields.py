"""Arrays on a grid: derivatives, and solutions."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._data import Floats
from ._native import EpdeError

if TYPE_CHECKING:
    import pandas
    import xarray

# Each axis with its coordinates, and each name with its values.
Parts: TypeAlias = tuple[list[tuple[str, Floats]], list[tuple[str, Floats]]]


class Fields(Mapping[str, Floats]):
    """Arrays by name, with the coordinates under the names of the axes.

    The arrays' dimensions follow `axes`, which are in the order t, x, y, z and each sorted. The
    whole is valid as data for any function of the package. `arrays` lacks the coordinates.
    """

    def __init__(self, parts: Parts) -> None:
        self.axes, self.arrays = dict(parts[0]), dict(parts[1])

    def __getitem__(self, name: str) -> Floats:
        return self.arrays[name] if name in self.arrays else self.axes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.axes | self.arrays)

    def __len__(self) -> int:
        return len(self.axes | self.arrays)

    def __repr__(self) -> str:
        shape = ", ".join(f"{axis}: {len(points)}" for axis, points in self.axes.items())
        return f"<{type(self).__name__} {', '.join(self.arrays)} over ({shape})>"

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each grid point, indexed by its coordinates."""
        import pandas

        axes = [pandas.Index(points, name=axis) for axis, points in self.axes.items()]
        index = pandas.MultiIndex.from_product(axes) if len(axes) > 1 else axes[0]
        return pandas.DataFrame({name: a.ravel() for name, a in self.arrays.items()}, index)

    def to_xarray(self) -> "xarray.Dataset":
        """The arrays with named dimensions."""
        import xarray

        variables = {name: (list(self.axes), array) for name, array in self.arrays.items()}
        return xarray.Dataset(variables, coords=self.axes)


class Simulation(Fields):
    """A solution. `summary` is what `epde simulate --json` prints."""

    def __init__(self, parts: Parts, summary: dict[str, Any], text: str) -> None:
        super().__init__(parts)
        self.summary, self._text = summary, text

    @property
    def relative_error(self) -> dict[str, float | None]:
        """Each field's relative L2 distance from the data after the start, if there are any."""
        return {field["name"]: field["relative_error"] for field in self.summary["fields"]}

    def __str__(self) -> str:
        return self._text.rstrip()


class HaltedError(EpdeError):
    """A solution ended early, as by a blow-up. `simulation` holds it, with NaN from there on."""

    def __init__(self, message: str, simulation: Simulation) -> None:
        super().__init__(message, simulation)
        self.simulation = simulation

    def __str__(self) -> str:
        return str(self.args[0])
