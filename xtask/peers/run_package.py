"""Makes a command's call through the Python package, for `cargo xtask survey`, and prints its seconds."""

import json
import sys
import time
from typing import Any

import epde_rs
import numpy as np


def value(text: str) -> Any:
    """A flag's value as a keyword's."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return text


def call(command: str, *words: str) -> float:
    """Time the function of a command, with the file's arrays already in memory."""
    first = next((i for i, word in enumerate(words) if word.startswith("--")), len(words))
    *model, file = words[:first]
    pairs = zip(words[first::2], words[first + 1 :: 2])
    options = {flag[2:].replace("-", "_"): value(text) for flag, text in pairs}
    data = dict(np.load(file))
    start = time.perf_counter()
    getattr(epde_rs, command)(*model, data, threads=2, **options)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(call(*sys.argv[1:]))
