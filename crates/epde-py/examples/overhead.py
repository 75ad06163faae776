"""Times `discover` in Python beside the command: `python overhead.py EPDE FILE.npz...`.

The command's time lacks its start-up, which `epde --version` measures.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import epde_rs
import numpy as np

ROUNDS = 15


def least(works: list[Callable[[], object]]) -> list[float]:
    """The least seconds of each piece of work, taking turns so that all meet the same load."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return list(np.min([[seconds(work) for work in works] for _ in range(ROUNDS)], axis=0))


if __name__ == "__main__":
    run = partial(subprocess.run, capture_output=True, check=True)
    for path in sys.argv[2:]:
        arrays = dict(np.load(path))
        axes = ",".join(axis for axis in "txyz" if axis in arrays)
        start, command, of_path, of_arrays = least(
            [
                partial(run, [sys.argv[1], "--version"]),
                partial(run, [sys.argv[1], "discover", path, "--axes", axes]),
                partial(epde_rs.discover, path, axes=axes),
                partial(epde_rs.discover, arrays, axes=axes),
            ]
        )
        print(
            f"{path}: command {command - start:.4f} s, path {of_path:.4f}, arrays {of_arrays:.4f}"
        )
