"""Named parameters, hidden states and functions with no formula."""

import epde_rs as ep
import numpy as np
import pytest


def noisy(values, share):
    return values + share * values.std() * np.random.default_rng(0).normal(size=values.shape)


def test_parameters_and_derived_quantities_keep_their_names(spiral):
    fitted = ep.fit("u_t = -a*u + w*v; v_t = -w*u - a*v; Q = w/(2*a)", spiral[1], t=spiral[0])
    for name, truth in {"a": 0.1, "w": 2, "Q": 10}.items():
        own = (fitted.model.parameters | fitted.model.derived)[name]
        assert abs(own.value - truth) < 4 * own.standard_error < 0.02 * truth
        assert own.interval_95[0] < own.value < own.interval_95[1]


def test_the_predator_is_found_from_its_prey():
    law = "u_t = 0.9*u - u*h; h_t = 0.5*u*h - 0.6*h"
    truth = ep.simulate(law, initial={"u": 3, "h": 0.5}, until=36, samples=500)
    data = {"t": truth["t"], "u": noisy(truth["u"], 0.01)}
    found = ep.discover(data, hidden="h")
    prey, predator = (equation.coefficients for equation in found.equations)
    assert prey == pytest.approx({"u": 0.9, "u*h": -1}, rel=0.03)
    assert predator == pytest.approx({"u*h": 0.5, "h": -0.6}, rel=0.03)
    (state,) = found.model.hidden["h"]
    assert np.interp(truth["t"], state["t"], state["h"]) == pytest.approx(truth["h"], abs=0.06)
    for model in (found, found.model):
        assert ep.simulate(model, data).relative_error["u"] < 0.02


def test_a_source_is_fitted_with_a_band():
    t, x = np.linspace(0, 2, 60), np.linspace(0, 2 * np.pi, 96, endpoint=False)
    steady = np.cos(x) + 0.5 * np.sin(2 * x)
    modes = [np.exp(-0.3 * k * k * t)[:, None] * np.sin(k * x + k * k) for k in (1, 2, 3)]
    data = {"t": t, "x": x, "u": noisy(steady + sum(modes), 0.01)}
    fitted = ep.fit("u_t = D*u_xx + s(x)", data)
    assert fitted.model.parameters["D"].value == pytest.approx(0.3, rel=0.02)
    source = fitted.model.functions["s"]
    truth = 0.3 * (np.cos(source["x"]) + 2 * np.sin(2 * source["x"]))
    assert source["s"][8:-8] == pytest.approx(truth[8:-8], abs=0.03)
    assert np.mean((source["s_low"] < truth) & (truth < source["s_high"])) > 0.8
    for model in (fitted, fitted.model):
        assert ep.simulate(model, data).relative_error["u"] < 0.03


def test_a_diffusivity_stays_constant_where_a_pulse_leaves_the_field_flat():
    t, x = np.linspace(0, 10, 200)[:, None], np.linspace(-8, 8, 256)
    centre = 0.3 * t - 2 + 0.5 * np.sin(t) + 0.2 * np.sin(2.3 * t) + 0.3 * np.tanh(2 * t - 12)
    width = 0.2 + 4 * 0.1 * t
    u = np.exp(-((x - centre) ** 2) / width) / np.sqrt(width)
    model = ep.discover({"t": t[:, 0], "x": x, "u": noisy(u, 0.1)}).model
    assert list(model.functions) == ["a"]
    assert "u_xx" in str(model)


def test_a_held_input_keeps_its_timing_where_dense_samples_are_averaged():
    t, w = 0.05 * np.arange(2000), np.sqrt(2.2 - 0.25**2)
    f = np.where(np.arange(2000) // 200 % 2, -1.0, 1.0)
    # The step response of u_tt = -2.2*u - 0.5*u_t + 1.4*f, half a second after each step.
    ages = np.maximum(t[:, None] - np.r_[0, 10 * np.arange(1, 10) + 0.5], 0)
    steps = 1 - np.exp(-0.25 * ages) * (np.cos(w * ages) + 0.25 / w * np.sin(w * ages))
    u = 1.4 / 2.2 * steps @ np.r_[1, 2 * (-1.0) ** np.arange(1, 10)]
    fitted = ep.fit("u_tt = a*u + b*u_t + c*f(t - d)", {"t": t, "u": noisy(u, 0.02), "f": f}, inputs="f")
    assert fitted.model.parameters["d"].value == pytest.approx(0.5, abs=0.004)
