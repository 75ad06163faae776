"""PASTIS's side of `cargo xtask bench`."""

import re

import jax
import numpy as np
from harness import Array, Request, serve
from SFI import OverdampedLangevinInference, TrajectoryCollection
from SFI.bases import monomials_up_to

# The harness times the calling thread.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def drift(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """Select a drift among the monomials up to degree two, and give its terms without their coefficients."""
    names: list[str] = request["fields"]
    basis = monomials_up_to(order=2, dim=len(fields), rank="vector")
    tracks = TrajectoryCollection.from_arrays(X=np.column_stack(fields), dt=float(axes[0][1] - axes[0][0]))
    inference = OverdampedLangevinInference(tracks)
    inference.compute_diffusion_constant()
    inference.infer_force_linear(basis)
    inference.sparsify_force(criterion="PASTIS")
    sides: list[list[str]] = [[] for _ in names]
    for index in inference.force_support:
        # A label reads like `(x0·x2)·e1`: a monomial, and the field whose drift holds it.
        term, field = basis.labels[index].rsplit("·e", 1)
        sides[int(field)].append(re.sub(r"x(\d+)", lambda match: names[int(match[1])], term.replace("·", "*")))
    return [[f"{name}_t = {' + '.join(side) or 0}" for name, side in zip(names, sides)]]


if __name__ == "__main__":
    serve({"drift": drift})
