"""SciPy's share of `cargo xtask bench`: `least_squares` on `solve_ivp`, started at the truth."""

import math
from typing import Any

import numpy as np
from harness import Array, Request, serve
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

# Difference quotients of the solution need it to be about this precise.
TOLERANCE = 1e-8


def fit(request: Request, axes: list[Array], fields: list[Array]) -> Array:
    """The parameters. The first states are fitted with them, and the measured fields come first."""
    (t,), count = axes, len(request["truth"])
    statements = [text.split("=") for text in request["model"].replace("^", "**").split(";")]
    states = [left.strip().removesuffix("_t") for left, _ in statements]
    names = ", ".join(states + request["names"])
    rates: Any = eval(f"lambda t, {names}: [{', '.join(right for _, right in statements)}]", dict(vars(math)))

    def residuals(unknowns: Array) -> Array:
        parameters = unknowns[:count].tolist()
        solution = solve_ivp(
            lambda time, state: rates(time, *state.tolist(), *parameters),
            t[[0, -1]],
            unknowns[count:],
            t_eval=t,
            method="LSODA",
            rtol=TOLERANCE,
            atol=TOLERANCE * 1e-2,
        )
        return np.ravel(solution.y[: len(fields)] - np.array(fields))

    return np.asarray(least_squares(residuals, request["truth"] + request["start"], x_scale="jac").x[:count])


if __name__ == "__main__":
    serve({"fit": fit})
