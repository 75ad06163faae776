"""Operon's side of `cargo xtask bench`, and the judge of both sides' free-form laws."""

import re
import time
from typing import Any

import numpy as np
from harness import Array, Request, serve
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import least_squares

SYMBOLS = "add,sub,mul,div,pow,square,exp,log,sin,constant,variable"
# The evaluations of one start. Operon's own limit on time counts the wall clock, so CPU time is spent in whole starts.
EVALUATIONS = 200_000
LONGEST = 20
# Samples at each end of a run, where a spline's slope is poor.
EDGE = 3
PROBES = 300
# A law is exact if its refitted numbers leave this share of the true rate. One that moves by half is a surplus term's.
LEFT = 1e-6
FAR = 0.5
NUMBER = re.compile(r"(?<![\w.])(\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+)")
FUNCTIONS = {name: getattr(np, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "abs", "sign", "tanh")}


def evolve(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """Give, for each field, the fronts of as many starts as its share of the time allows."""
    from pyoperon.sklearn import SymbolicRegressor  # The judge need not wait for it.

    names, t, inner = ["t", *request["fields"]], axes[0], slice(EDGE, -EDGE)
    splines = [[make_smoothing_spline(t, run) for run in field.T] for field in fields]
    states = [np.concatenate([spline(t)[inner] for spline in runs]) for runs in splines]
    table = np.column_stack([np.tile(t[inner], len(splines[0])), *states])
    fronts: list[list[str]] = []
    for name, runs in zip(names[1:], splines):
        rates = np.concatenate([spline(t, 1)[inner] for spline in runs])
        end, seed = time.process_time() + request["seconds"] / len(fields), 0
        fronts.append([])
        while time.process_time() < end:
            search = SymbolicRegressor(
                allowed_symbols=SYMBOLS,
                objectives=["r2", "length"],
                optimizer_iterations=5,
                max_length=LONGEST,
                max_evaluations=EVALUATIONS,
                population_size=300,
                n_threads=1,
                random_state=seed,
            ).fit(table, rates)
            texts = (search.get_model_string(member["tree"], 12, names) for member in search.pareto_front_)
            fronts[-1] += [f"{name}_t = {text}" for text in texts]
            seed += 1
    return fronts


def is_exact(text: str, truth: str, probes: dict[str, Array], surplus: bool) -> bool:
    """Refit an equation's decimal numbers to the true rate, and say whether nothing is left."""
    (lhs, rhs), (true_lhs, true_rhs) = (own.replace("^", "**").split(" = ") for own in (text, truth))
    start, slots = np.array([float(number) for number in NUMBER.findall(rhs)]), iter(range(len(rhs)))
    form = compile(NUMBER.sub(lambda _: f"p[{next(slots)}]", rhs), "<law>", "eval")
    scope: dict[str, Any] = {**FUNCTIONS, **probes, "min": np.minimum, "max": np.maximum}
    want = eval(true_rhs, scope)

    def misfit(ratios: Array) -> Array:
        left: Array = (eval(form, {**scope, "p": start * ratios}) - want) / np.linalg.norm(want)
        return left

    with np.errstate(all="ignore"):
        try:
            ones = np.ones(len(start))
            ratios = least_squares(misfit, ones, method="lm", xtol=1e-14, ftol=1e-14, max_nfev=2000).x
        except (NameError, TypeError, ValueError):
            return False
        is_true = lhs == true_lhs and np.linalg.norm(misfit(ratios)) < LEFT
    return bool(is_true and (surplus or (abs(ratios - 1) < FAR).all()))


def judge(request: Request, axes: list[Array], fields: list[Array]) -> list[list[str]]:
    """Give the exact members of each field's front. They are probed where the variables are drawn independently."""
    rng = np.random.default_rng(0)
    probes = {name: rng.choice(own.ravel(), PROBES) for name, own in zip(["t", *request["fields"]], axes + fields)}
    return [
        [text for text in front if is_exact(text, truth, probes, request["surplus"])]
        for front, truth in zip(request["fronts"], request["truth"])
    ]


if __name__ == "__main__":
    # Operon works on a thread of its own.
    serve({"evolve": evolve, "judge": judge}, time.process_time)
