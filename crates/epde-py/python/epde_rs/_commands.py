"""The functions that stand for the commands of `epde`.

Each takes as `data` an array, a mapping of arrays, a pandas or xarray object, a path, or a list
of these as runs of one system. The keywords `t`, `x`, `y` and `z` give coordinates that the data
lack. `config` names an experiment's TOML, and every other keyword is a key or a section of it.
"""

import json
import os
import warnings
from collections.abc import Sequence
from typing import Any

from . import _native
from ._data import Data, Path, request
from ._fields import Fields, HaltedError, Simulation
from ._model import Model
from ._result import Result


def discover(data: Data = None, *, config: Path | None = None, **options: Any) -> Result:
    """Find the equations behind the data.

    >>> discover(u, t=t, x=x)
    >>> discover(frame, inputs="force", max_order={"t": 2})
    >>> discover("burgers.mat", preset="paper", seed=1)
    """
    return Result(*_native.search("discover", request(data, config, options)))


def sindy(data: Data = None, *, config: Path | None = None, **options: Any) -> Result:
    """Find the equations by sparse regression on a fixed library.

    >>> sindy(states, t=t, optimizer="ssr", degree=2)
    """
    return Result(*_native.search("sindy", request(data, config, options)))


def fit(
    equations: str | Sequence[str] | None = None,
    data: Data = None,
    *,
    config: Path | None = None,
    **options: Any,
) -> Result:
    """Fit and judge a model, or several as rivals. A model's equations are separated by `;`.

    >>> fit("u_tt = a*sin(u) + b*u_t", frame)
    """
    if equations is not None:
        options["candidates"] = _texts(equations, "equations")
    return Result(*_native.search("fit", request(data, config, options)))


def simulate(
    model: Result | Model | Path | None = None,
    data: Data = None,
    *,
    config: Path | None = None,
    **options: Any,
) -> Simulation:
    """Solve a model forward in time, and compare the solution with the data.

    The model is a result, the path of one, a member of its front, or equations with numbers for
    their coefficients. A result brings its own data, unless others are given. Without a model,
    one is first discovered. A solution that ends early raises `HaltedError`.

    >>> simulate(result, until=50)
    >>> simulate("u_tt = -u", initial={"u": 1, "u_t": 0}, until=10)
    """
    if isinstance(model, Model):
        options = {"hidden": model.unmeasured or None, **options, "model": model.text}
    elif isinstance(model, str) and "=" in model and not os.path.isfile(model):
        options["model"] = model
    elif isinstance(model, str | os.PathLike):
        if os.fspath(model).lower().endswith(".toml") and config is None:
            config = model
        else:
            model = Result.load(model)
    elif model is not None and not isinstance(model, Result):
        raise TypeError(f"the model comes first, and a {type(model).__name__} is none")
    outcome, held = (model._outcome, model._data) if isinstance(model, Result) else (None, None)
    parts, summary, text, warning, failure = _native.simulate(
        outcome, held, request(data, config, options)
    )
    simulation = Simulation(parts, json.loads(summary), text)
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    if failure:
        raise HaltedError(failure, simulation)
    return simulation


def differentiate(
    terms: str | Sequence[str],
    data: Data = None,
    *,
    config: Path | None = None,
    **options: Any,
) -> Fields | list[Fields]:
    """Compute derivatives such as `u_xx`, or products such as `u*u_x`, on the data's grid.

    The default `preprocessor` is the spline, which copes with noise and gaps. Data of several
    runs give a list.

    >>> differentiate(["u_t", "u_xx"], u, t=t, x=x)["u_xx"]
    """
    terms = _texts(terms, "terms")
    runs = [Fields(run) for run in _native.differentiate(terms, request(data, config, options))]
    return runs[0] if len(runs) == 1 else runs


def _texts(given: object, what: str) -> list[str]:
    texts: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"the {what} come first, as text, and then the data")
    return texts
