"""PySINDy's share of `cargo xtask bench`."""

import re
from typing import Any

import numpy as np
import pysindy
from harness import Array, Request, serve

# PySINDy's default ridge would swamp the small rows of the weak form.
WEAK_RIDGE = 1e-12
# PySINDy numbers the space axes.
SPACE = str.maketrans("12", "xy")


def term(feature: str) -> str:
    """A feature's name, such as `u^2u_11`, in the notation of equations."""
    factors = re.findall(r"[a-z](?:\^\d+|_[12]+)?", feature)
    spelt = (name.translate(SPACE) if "_" in name else name for name in factors)
    return "*".join(spelt) or "1"


def fit(
    request: Request, t: Array, fields: list[Array], library: Any, **ridge: float
) -> list[list[str]]:
    """The system that STLSQ finds in a library."""
    optimizer = pysindy.STLSQ(threshold=request["threshold"], **ridge)
    model = pysindy.SINDy(optimizer=optimizer, feature_library=library)
    samples = np.stack([np.moveaxis(field, 0, -1) for field in fields], axis=-1)
    model.fit(samples, t=t, feature_names=request["fields"])
    terms = [term(name) for name in model.get_feature_names()]
    sides = [
        " ".join(f"{value:+}*{name}" for value, name in zip(row, terms) if value)
        for row in model.coefficients()
    ]
    names = request["fields"]
    return [[f"{name}_t = {side or 0}" for name, side in zip(names, sides)]]


def pde_settings(request: Request) -> dict[str, Any]:
    """What the plain and the weak library share."""
    return {
        "function_library": pysindy.PolynomialLibrary(
            degree=request["degree"], include_bias=False
        ),
        "derivative_order": request["space_order"],
        "include_bias": True,
    }


def mesh(axes: list[Array]) -> Array:
    """The coordinates of each grid point."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def plain(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """A fit to finite differences."""
    if len(axes) == 1:
        library = pysindy.PolynomialLibrary(degree=request["degree"])
    else:
        grid = axes[1] if len(axes) == 2 else mesh(axes[1:])
        library = pysindy.PDELibrary(spatial_grid=grid, **pde_settings(request))
    return fit(request, axes[0], fields, library)


def weak(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """A fit of the weak form, on K subdomains."""
    np.random.seed(0)
    grid = mesh([*axes[1:], axes[0]])
    library = pysindy.WeakPDELibrary(
        spatiotemporal_grid=grid, K=request["subdomains"], **pde_settings(request)
    )
    return fit(request, axes[0], fields, library, alpha=WEAK_RIDGE)


def differences(_: Request, axes: list[Array], fields: list[Array]) -> Array:
    """The first field's derivative along the last axis, which is even."""
    method = pysindy.FiniteDifference(axis=len(axes) - 1, is_uniform=True)
    return method(fields[0], axes[-1])


if __name__ == "__main__":
    serve({"plain": plain, "weak": weak, "differences": differences})
