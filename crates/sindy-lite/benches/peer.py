"""CPU time of PySINDy's optimizers on one thread, on the problems of fit.rs."""

import time
import warnings
from typing import Any

import numpy as np
import pysindy  # type: ignore[import-untyped]
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

SHAPES = [
    (1_000, 10),
    (1_000, 100),
    (25_856, 56),
    (100_000, 100),
    (1_000_000, 10),
    (1_000_000, 100),
]
NOISE = 0.1
# Each fit is repeated for at least this many CPU seconds, and the fastest run counts.
BUDGET = 0.3
# These refit once for every term at every step, which takes minutes on large libraries.
SLOW = {"SSR-residual", "EvidenceGreedy"}
SLOW_LIMIT = 200_000_000  # rows x columns^2


def optimizers() -> dict[str, Any]:
    """The optimizers to time. PySINDy 2.1.0 has no EvidenceGreedy."""
    found = {
        "STLSQ": pysindy.STLSQ(),
        "SR3": pysindy.SR3(),
        "SSR": pysindy.SSR(),
        "SSR-residual": pysindy.SSR(criteria="model_residual"),
    }
    if hasattr(pysindy, "EvidenceGreedy"):
        found["EvidenceGreedy"] = pysindy.EvidenceGreedy(_sigma2=NOISE**2 / 3)
    return found


def fastest(
    optimizer: Any, library: NDArray[np.float64], target: NDArray[np.float64]
) -> float:
    """The least CPU time of a fit, in seconds."""
    times: list[float] = []
    while sum(times) < BUDGET:
        start = time.process_time()
        optimizer.fit(library, target)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    """Print one line for each shape and optimizer."""
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    for rows, columns in SHAPES:
        library = rng.uniform(-1, 1, (rows, columns))
        target = library[:, [1, 4, 7]] @ [2, -3, 1] + rng.uniform(-NOISE, NOISE, rows)
        for name, optimizer in optimizers().items():
            if name in SLOW and rows * columns**2 > SLOW_LIMIT:
                result = "skipped"
            else:
                result = f"{1e3 * fastest(optimizer, library, target):.3f} ms"
            print(f"{rows} x {columns}\t{name}\t{result}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(limits=1):
        main()
