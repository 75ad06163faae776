"""Turns a call's data and keywords into what the engine reads.

Every container becomes named arrays. The engine then finds the axes and the fields among them,
by the rules that it has for files.
"""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import MAX_VALUES, EpdeError

Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]
# An array, a mapping of arrays, a pandas or xarray object, a path, or a list of these as runs.
Data: TypeAlias = Any
# Numbers, numbers and their unit, complex numbers, ticks and their length, or text.
Values: TypeAlias = (
    Floats | tuple[Floats, str] | tuple[Floats, Floats] | tuple[NDArray[np.int64], int] | list[str]
)
# A name, the names of the dimensions, and the values.
Member: TypeAlias = tuple[str, list[str], Values]

AXES = ("t", "x", "y", "z")
# The most that the engine's view of an array can have.
MOST_DIMENSIONS = 32


@dataclass
class Request:
    """The arguments of a call, as the engine takes them."""

    data: list[Path | tuple[str, list[Member]]]
    config: Path | None
    options: str


def request(data: Data, config: Path | None, options: Mapping[str, Any]) -> Request:
    """Convert a call. The keywords `t`, `x`, `y` and `z` are coordinates, and the rest options."""
    axes = {axis: options[axis] for axis in AXES if options.get(axis) is not None}
    runs = [] if data is None else list(data) if _is_runs(data) else [data]
    for axis, values in axes.items():
        if not runs or any(map(_is_path, runs)):
            raise EpdeError(f"`{axis}` goes with arrays; a file's axes are chosen with `axes`")
        if _is_runs(values) and len(values) != len(runs):
            raise EpdeError(f"`{axis}` has {len(values)} arrays for {len(runs)} runs")

    def item(index: int, run: Data) -> Path | tuple[str, list[Member]]:
        if _is_path(run):
            return os.fspath(run)
        own = {axis: each[index] if _is_runs(each) else each for axis, each in axes.items()}
        return f"data[{index}]" if len(runs) > 1 else "data", _members(run, own)

    # `from` is a reserved word, so it is spelt `from_`.
    rest = {key.removesuffix("_"): value for key, value in options.items() if key not in AXES}
    return Request([item(*pair) for pair in enumerate(runs)], config, to_json(rest))


def to_json(options: Mapping[str, Any]) -> str:
    """Keywords as JSON, with NumPy's values and paths as plain ones."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"no option takes a {type(value).__name__}")

    def entry(key: str, value: object) -> str:
        try:
            return f"{json.dumps(key)}:{json.dumps(value, default=plain, allow_nan=False)}"
        except ValueError:
            raise EpdeError(f"`{key}` is {value!r}, and it must be finite") from None

    return "{" + ",".join(entry(*pair) for pair in options.items()) + "}"


def _is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_runs(data: Data) -> bool:
    """Whether it is a list of runs. Nested lists of numbers are one array."""

    def is_run(item: Data) -> bool:
        return _is_path(item) or isinstance(item, Mapping) or getattr(item, "ndim", 0) > 0

    return isinstance(data, list | tuple) and all(map(is_run, data))


def _is_a(data: Data, module: str, *names: str) -> bool:
    """An isinstance that imports nothing."""
    return module in sys.modules and any(
        isinstance(data, getattr(sys.modules[module], name)) for name in names
    )


def _members(run: Data, axes: Mapping[str, Any]) -> list[Member]:
    named: list[tuple[Any, Any]]
    if _is_a(run, "xarray", "DataArray"):
        run = run.to_dataset(name="u" if run.name is None else run.name)
    if _is_a(run, "pandas", "Series"):
        run = run.to_frame("u" if run.name is None else run.name)
    if _is_a(run, "xarray", "Dataset"):
        named = _variables(run)
    elif _is_a(run, "pandas", "DataFrame"):
        named = [*_index(run, axes), *run.items()]
    elif isinstance(run, Mapping):
        named = list(run.items())
    elif (array := _array(run)).dtype.names:
        named = [(name, array[name]) for name in array.dtype.names]
    elif array.ndim == 0:
        raise TypeError(f"the data cannot be of the type {type(run).__name__}")
    else:
        # As one column of a matrix, a vector gets its name as any bare array's fields do.
        named = [("data", array[:, None] if array.ndim == 1 else array)]
    for axis, values in axes.items():
        if any(name == axis for name, _ in named):
            raise EpdeError(f"`{axis}` is given twice: in the data and as a keyword")
        if np.ndim(values) == 0:
            step = f", or pass step={values}" if axis == "t" else ""
            raise EpdeError(f"`{axis}` must hold coordinates, as {values} * np.arange(n) does{step}")
    return [_member(str(name), values) for name, values in [*axes.items(), *named]]


def _variables(dataset: Any) -> list[tuple[Any, Any]]:
    """The variables with their true values, and without those that only describe others."""
    times = {"decode_times": False, "decode_timedelta": False, "decode_coords": False}
    # Decoding what is decoded already changes nothing.
    variables = sys.modules["xarray"].decode_cf(dataset, **times).variables
    companions = {
        name
        for variable in dataset.variables.values()
        for key in ("bounds", "climatology")
        for name in str((variable.encoding | variable.attrs).get(key, "")).split()
    }
    return [pair for pair in variables.items() if pair[0] not in companions]


def _index(frame: Any, axes: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    """The named levels of an index. An unnamed one of dates or floats is time, if nothing else is."""
    index = frame.index.to_timestamp() if hasattr(frame.index, "to_timestamp") else frame.index
    is_time = index.dtype.kind in "fMm" or hasattr(index, "calendar")
    if index.names == [None]:
        timed = "t" in axes or any(str(name).lower() in ("t", "time") for name in frame.columns)
        return [("t", index)] if is_time and not timed else []
    levels = [name for name in index.names if name is not None and name not in frame.columns]
    return [(name, index.get_level_values(name)) for name in levels]


def _array(values: Any) -> NDArray[Any]:
    if _is_a(values, "pandas", "Series", "Index"):
        if getattr(values.dtype, "tz", None) is not None:
            values = values.array.tz_convert(None)
        elif values.dtype.kind in "biuf":
            values = values.to_numpy(dtype=np.float64, na_value=np.nan)
    try:
        return np.asanyarray(values)
    except ValueError as error:
        raise EpdeError(f"the data are no array ({error}); pass runs as a list of arrays") from None


def _member(name: str, values: Any) -> Member:
    dimensions: Sequence[object] = values.dims if hasattr(values, "dims") else ()
    array = _array(values)
    if array.size > MAX_VALUES or array.ndim > MOST_DIMENSIONS:
        raise EpdeError(
            f"`{name}` has the shape {array.shape}, past the limit of {MAX_VALUES} values"
        )
    own = _values(name, array)
    if isinstance(own, np.ndarray) and (unit := getattr(values, "attrs", {}).get("units")):
        own = own, str(unit)
    return name, [str(dimension) for dimension in dimensions], own


def _values(name: str, array: NDArray[Any]) -> Values:
    kind = array.dtype.kind
    if kind == "c":
        return floats(array.real), floats(array.imag)
    if kind in "biuf":
        return floats(array)
    if array.ndim <= 1 and kind in "Mm":
        return _instants(np.ma.filled(np.ravel(array), array.dtype.type("NaT")))
    if array.ndim == 1 and kind == "O" and len(array) and hasattr(array[0], "calendar"):
        # Only the dates of cftime know the lengths of their own calendar's months.
        return _instants(np.array([date - array[0] for date in array], "m8[us]"))
    if array.ndim <= 1:
        return [os.fsdecode(c) if isinstance(c, bytes) else str(c) for c in np.ravel(array)]
    try:
        return floats(array.astype(object))
    except (TypeError, ValueError) as error:
        raise EpdeError(f"`{name}` holds other things than numbers ({error})") from None


def floats(array: Any) -> Floats:
    """The values in double precision, with NaN where they are masked. It copies only if it must."""
    filled = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    return np.require(np.asarray(filled), requirements="A")


def _instants(array: NDArray[Any]) -> tuple[NDArray[np.int64], int]:
    """Ticks, and the nanoseconds in each."""
    unit, _ = np.datetime_data(array.dtype)
    # Months and years differ in length, and the engine counts nothing finer than nanoseconds.
    unit = unit if unit in ("h", "m", "s", "ms", "us") else "D" if unit in "YMWD" else "ns"
    scale = np.array(1, f"m8[{unit}]").astype("m8[ns]").astype(np.int64)
    return array.astype(f"{array.dtype.kind}8[{unit}]").astype(np.int64), int(scale)
