"""Times one piece of a peer's work, and reports it to `cargo xtask bench`."""

import json
import re
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Request = dict[str, Any]
# Takes the request, the axes and the fields. Gives systems of equations, or an array.
Work = Callable[[Request, list[Array], list[Array]], list[list[str]] | Array]


class OutOfTime(BaseException):
    """The CPU time is spent. It is no Exception, which a peer might catch."""


def stop(*_: object) -> None:
    """End the work from a signal."""
    raise OutOfTime


def serve(works: dict[str, Work], clock: Callable[[], float] = time.thread_time) -> None:
    """Answer the request in the folder that the first argument names."""
    folder = Path(sys.argv[1])
    request = json.loads((folder / "request.json").read_text())
    data = np.load(folder / "data.npz")
    axes = [data[name] for name in request["axes"]]
    fields = [data[name] for name in request["fields"]]
    times: list[float] = []
    systems: list[list[str]] = []
    signal.signal(signal.SIGPROF, stop)
    try:
        while not times or sum(times) < request["repeat_for"]:
            signal.setitimer(signal.ITIMER_PROF, request["time_limit"])
            # While that timer runs, Linux counts the whole process's time only in ticks.
            start = clock()
            answer = works[request["work"]](request, axes, fields)
            times.append(clock() - start)
            signal.setitimer(signal.ITIMER_PROF, 0)
    except OutOfTime:
        times = []
    else:
        if isinstance(answer, list):
            systems = answer
        else:
            np.save(folder / "answer.npy", np.asarray(answer))
    reply = {
        "seconds": min(times, default=None),
        "systems": systems,
        # The peak that getrusage gives would start from that of the process that started this one.
        "peak_kib": int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]),
    }
    (folder / "reply.json").write_text(json.dumps(reply))
