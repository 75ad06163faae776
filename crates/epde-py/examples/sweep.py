"""How often the published method and the default find Van der Pol's oscillator, as noise grows.

python sweep.py van-der-pol.csv                        on two local worker processes
python sweep.py van-der-pol.csv tcp://scheduler:8786   on a running cluster
"""

import sys

import epde_rs
import pandas
from distributed import Client

TRUE_TERMS = {"u", "u_t", "u^2*u_t"}


def study(data: pandas.DataFrame, client: Client | None) -> epde_rs.Sweep:
    """Run every combination: on the client's workers, or without one in turn."""
    return epde_rs.sweep(
        data,
        over={"preset": ["paper", "default"], "noise": [0.0, 0.01, 0.05], "seed": range(4)},
        client=client,
    )


def successes(trials: epde_rs.Sweep) -> pandas.DataFrame:
    """The share of the seeds for which exactly the true terms are recommended."""
    table = trials.to_frame()
    laws = [trial.result.equations if trial.result else () for trial in trials]
    table["right"] = [any(set(each.coefficients) == TRUE_TERMS for each in law) for law in laws]
    return table.pivot_table(values="right", index="noise", columns="preset")


if __name__ == "__main__":
    frame = pandas.read_csv(sys.argv[1])
    with Client(sys.argv[2]) if sys.argv[2:] else Client(n_workers=2) as cluster:
        print(successes(study(frame, cluster)))
