"""Threads, signals and forks. Each test would hang, and not just be slow, if its point failed."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="they use Linux's signals and /proc"
)

# A second thread interrupts the call, which it can only do if the GIL is free.
INTERRUPTED = """
import os, signal, sys, threading, time
import epde_rs as ep

threads = lambda: len(os.listdir("/proc/self/task"))
before = threads()
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    while threads() > before:
        time.sleep(0.01)
    print(ep.discover(sys.argv[1]).verdict)
"""

FORKED = """
import multiprocessing, pickle, sys
import numpy as np
import epde_rs as ep

def verdict(seed):
    t = np.arange(100_000) / 1000
    result = ep.fit("u_tt = a*u", np.sin(t), t=t, noise=0.01, seed=seed)
    ep.simulate(pickle.loads(pickle.dumps(result)), until=1)
    return result.verdict

verdict(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(verdict, [1, 2]))
"""


def python(script, *arguments):
    line = [sys.executable, "-c", script, *arguments]
    return subprocess.check_output(line, text=True, timeout=120).split()


@pytest.mark.parametrize(
    "call",
    [
        "ep.discover(sys.argv[1], preset='paper', epochs=100_000, population=200)",
        "ep.simulate('u_t = -u*u_x - u_xx - u_xxxx', grid='x=0:100:1024', initial='u=sin(x)', until=1e9)",
    ],
)
def test_ctrl_c_ends_the_call_and_its_work(root, call):
    assert python(INTERRUPTED.format(call=call), root / "datasets/van-der-pol.csv") == ["found"]


def test_a_fork_after_a_call_can_call_too():
    assert python(FORKED) == ["found", "found"]
