"""Many runs that differ in their seeds, noise, settings or data: in turn, or on a Dask cluster."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._commands import discover
from ._data import AXES, Data
from ._native import EpdeError
from ._result import Result

if TYPE_CHECKING:
    import distributed
    import pandas

Method = Callable[..., Result]
# The keywords whose values may be large, and so go to each worker once.
SHIPPED = ("data", *AXES)


@dataclass(frozen=True)
class Trial:
    """One run of a sweep: the values that it varied, and its result or else why it failed."""

    varied: dict[str, Any]
    result: Result | None
    error: str | None


class Sweep(list[Trial]):
    """The trials of a sweep, with the last keyword varying fastest."""

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each trial, with its verdict and its recommended model."""
        import pandas

        def row(trial: Trial) -> dict[str, Any]:
            model = trial.result.model if trial.result else None
            return trial.varied | {
                "verdict": trial.result.verdict if trial.result else None,
                "model": "; ".join(map(repr, model.equations)) if model else None,
                "complexity": model.complexity if model else None,
                "misfit": model.misfit if model else None,
                "error": trial.error,
            }

        return pandas.DataFrame([row(trial) for trial in self])


def sweep(
    data: Data = None,
    *,
    over: Mapping[str, Iterable[Any]],
    method: Method = discover,
    client: "distributed.Client | None" = None,
    **options: Any,
) -> Sweep:
    """Run `method` for every combination of the values in `over`.

    `over` gives values for any keyword of the method, `data` and `config` included. A mapping
    gives its values, under its keys as labels. With a `client` each run is a Dask task on one
    thread; the results are the same. A run that fails is a trial with an `error`. The results
    hold no copy of the data.

    >>> sweep("burgers.npz", over={"noise": [0.01, 0.1], "seed": range(10)}, client=client)
    """
    fixed = options | ({} if data is None else {"data": data})
    if twice := fixed.keys() & over.keys():
        raise TypeError(f"{', '.join(sorted(twice))} cannot be both fixed and swept")

    def ready(keyword: str, value: Any) -> Any:
        if keyword in ("data", "config"):
            value = _absolute(value)
        if client is None or keyword not in SHIPPED:
            return value
        return client.scatter([value], hash=False)[0]

    choices = [
        [(label, ready(keyword, value)) for label, value in _labelled(keyword, values)]
        for keyword, values in over.items()
    ]
    shared = {keyword: ready(keyword, value) for keyword, value in fixed.items()}
    combinations = [dict(zip(over, each, strict=True)) for each in itertools.product(*choices)]
    calls = [shared | {key: value for key, (_, value) in each.items()} for each in combinations]
    if client is None:
        answers = [_attempt(method, **call) for call in calls]
    else:
        submit: Any = client.submit
        futures = [submit(_attempt, method, pure=False, **{"threads": 1} | call) for call in calls]
        answers = [future.result() for future in futures]
    labels = ({key: label for key, (label, _) in each.items()} for each in combinations)
    return Sweep(Trial(varied, *answer) for varied, answer in zip(labels, answers, strict=True))


def _labelled(keyword: str, values: Iterable[Any]) -> list[tuple[Any, Any]]:
    """Each value with its label. Data in memory are known by their positions."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"`over` needs a list of values for `{keyword}`")
    if isinstance(values, Mapping):
        return list(values.items())
    return [
        (i if keyword in SHIPPED and not isinstance(value, str | os.PathLike) else value, value)
        for i, value in enumerate(values)
    ]


def _absolute(data: Data) -> Data:
    """The data, with paths that mean the same in a worker's own folder."""
    if isinstance(data, list | tuple):
        return [_absolute(item) for item in data]
    return os.path.abspath(data) if isinstance(data, str | os.PathLike) else data


def _attempt(method: Method, /, **call: Any) -> tuple[Result | None, str | None]:
    try:
        return method(**call).without_data(), None
    except (EpdeError, OSError) as error:
        return None, str(error)
