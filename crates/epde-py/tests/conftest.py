import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """Runs the release build of the command, and parses the JSON that it prints."""

    def run(*arguments):
        line = [ROOT / "target/release/epde", *map(str, arguments), "--json"]
        return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)

    return run


@pytest.fixture(scope="session")
def spiral():
    """The times and the states of u_t = -0.1*u + 2*v, v_t = -2*u - 0.1*v, with 1% noise."""
    t = np.arange(400) / 32
    states = np.exp(-0.1 * t)[:, None] * np.column_stack([np.cos(2 * t), -np.sin(2 * t)])
    return t, states + 0.005 * np.random.default_rng(0).normal(size=states.shape)


@pytest.fixture(scope="session")
def heat():
    """The axes and the field of u_t = 0.3*u_xx."""
    t, x = np.arange(48) / 32, np.arange(64) * 2 * np.pi / 64
    modes = [np.exp(-0.3 * k * k * t)[:, None] * np.sin(k * x + k * k) for k in (1, 2, 3, 4)]
    return t, x, sum(modes)
