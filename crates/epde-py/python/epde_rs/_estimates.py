"""What a model holds besides its equations: named parameters, functions and hidden states."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._fields import Fields


@dataclass(frozen=True)
class Parameter:
    """A number that the user named. What the data leave open is None."""

    value: float
    standard_error: float | None
    interval_95: tuple[float | None, float | None]


def parameters(listed: list[dict[str, Any]]) -> dict[str, Parameter]:
    """The parameters by name. One that belongs to a run has its number, as in `k[2]`."""
    return {
        own["name"] + (f"[{own['run']}]" if own["run"] else ""): Parameter(
            float("nan") if own["value"] is None else own["value"],
            own["standard_error"],
            tuple(own["interval_95"]),
        )
        for own in listed
    }


def function(fitted: dict[str, Any]) -> Fields:
    """A function's values, and the ends of its band as `D_low` and `D_high`."""
    axes = [(axis, np.array(own)) for axis, own in zip(fitted["axes"], fitted["coordinates"])]
    shape = [len(points) for _, points in axes]
    keys = {"": "values", "_low": "low", "_high": "high"}
    arrays = [(fitted["name"] + end, np.reshape(fitted[key], shape)) for end, key in keys.items()]
    return Fields((axes, arrays))


def formula(fitted: dict[str, Any]) -> str:
    """The statement that gives a function its values."""
    return f"{fitted['name']}({', '.join(fitted['axes'])}) = {fitted['formula']}"


def trajectories(state: dict[str, Any]) -> list[Fields]:
    """A hidden state in each run."""
    return [
        Fields(([("t", np.array(run["times"]))], [(state["name"], np.array(run["values"]))]))
        for run in state["runs"]
    ]
