"""Sweeps on a local cluster of two worker processes."""

import os
import runpy

import epde_rs as ep
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster) as client:
        yield client


def test_the_example_matches_its_serial_run(root, client):
    example = runpy.run_path(root / "crates/epde-py/examples/sweep.py")
    frame = pd.read_csv(root / "datasets/van-der-pol.csv")
    with get_task_stream(client) as stream:
        trials = example["study"](frame, client)
    assert len({task["worker"] for task in stream.data}) == 2
    assert os.getpid() not in client.run(os.getpid).values()
    assert trials == example["study"](frame, None)
    assert trials[-1].varied == {"preset": "default", "noise": 0.05, "seed": 3}
    assert trials[-1].result == ep.discover(frame, noise=0.05, seed=3)
    assert trials[-1].result != trials[-2].result
    assert example["successes"](trials)["default"].min() == 1


def test_files_and_configs_with_a_failure_among_them(root, client, monkeypatch):
    monkeypatch.chdir(root / "datasets")
    files = ["van-der-pol.csv", "absent.csv", "lotka-volterra.csv"]
    trials = ep.sweep(over={"data": files}, method=ep.sindy, client=client)
    assert trials == ep.sweep(over={"data": files}, method=ep.sindy)
    table = trials.to_frame()
    assert list(table.data) == files
    assert list(table.error.notna()) == list(table.verdict.isna()) == [False, True, False]
    configs = {"quiet": "../configs/van-der-pol.toml"}
    (trial,) = ep.sweep(over={"config": configs}, epochs=5, client=client)
    assert trial.varied == {"config": "quiet"}
    assert trial.result.front == ep.discover(config=configs["quiet"], epochs=5).front


def test_arrays_and_runs_reach_the_workers(spiral, client):
    t, states = spiral
    over = {"data": [states, [states, 2 * states], {"u": states[:, 0]}]}
    options = {"method": ep.fit, "equations": "u_t = a*u + b*v; v_t = c*u + d*v", "t": t}
    trials = ep.sweep(over=over, client=client, **options)
    assert trials == ep.sweep(over=over, **options)
    assert [trial.error is None for trial in trials] == [True, True, False]


def test_a_mistyped_option_ends_the_sweep(spiral, client):
    with pytest.raises(TypeError, match="did you mean `seed`"):
        ep.sweep(spiral[1], t=spiral[0], over={"sed": [0, 1]}, client=client)
