"""Python EPDE's share of `cargo xtask bench`. Its caches are global, so it runs once."""

import re
from typing import Any

import epde
import numpy as np
from harness import Array, Request, serve

BOUNDARY = 10
TOKEN = re.compile(r"(\S+)\{power: ([\d.]+)")
DERIVATIVE = re.compile(r"d(?:\^(\d))?(\w+)/dx(\d)")


def term(name: str, axes: list[str]) -> str:
    """A term's name, such as `u{power: 1.0} * du/dx1{power: 1.0}`, in our notation."""
    factors = []
    for label, power in TOKEN.findall(name):
        if derivative := DERIVATIVE.match(label):
            order, field, axis = derivative.groups()
            label = f"{field}_{axes[int(axis)] * int(order or 1)}"
        factors.append(f"{label}^{round(float(power))}")
    return "*".join(factors)


def equation(found: Any, axes: list[str]) -> str:
    """An equation, without the dropped terms and the bias, which is always fitted."""
    terms = [term(each.name, axes) for each in found.structure]
    target = terms.pop(found.target_idx)
    pairs = zip(found.weights_final[:-1], terms)
    side = " ".join(f"{value:+}*{name}" for value, name in pairs if value)
    return f"{target} = {side or 0}"


def evolve(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """The front of the evolutionary search."""
    np.random.seed(0)
    budget, dimensionality = request["evolution"], len(axes) - 1
    grids = np.meshgrid(*axes, indexing="ij")
    search = epde.EpdeSearch(
        dimensionality=dimensionality,
        boundary=BOUNDARY,
        coordinate_tensors=grids,
    )
    search.set_preprocessor(preprocessor_kwargs={"mp_poolsize": 1})
    search.set_moeadd_params(
        population_size=budget["population"], training_epochs=budget["epochs"]
    )
    # GridTokens would slow the search severalfold, by copying an index of the grid.
    coordinates = epde.CacheStoredTokens(
        token_type="coordinates",
        token_labels=request["axes"],
        token_tensors=dict(zip(request["axes"], grids)),
        params_ranges={"power": (1, 1)},
        params_equality_ranges=None,
        dimensionality=dimensionality,
    )
    search.fit(
        data=fields,
        variable_names=request["fields"],
        max_deriv_order=tuple(request["max_order"][axis] for axis in request["axes"]),
        equation_terms_max_number=request["max_terms"] + 1,
        equation_factors_max_number=budget["max_factors"],
        eq_sparsity_interval=tuple(budget["sparsity"]),
        additional_tokens=[coordinates],
    )
    front = search.equations(only_print=False)[0]
    return [[equation(each, request["axes"]) for each in one.vals] for one in front]


if __name__ == "__main__":
    serve({"evolve": evolve})
