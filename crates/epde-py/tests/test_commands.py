"""The five functions, against the command and against mathematics."""

import epde_rs as ep
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("name", "file", "flags", "options"),
    [
        ("discover", "datasets/burgers.npz", [], {}),
        ("discover", "configs/van-der-pol.toml", ["--seed=3"], {"seed": 3}),
        (
            "discover",
            "datasets/lotka-volterra.csv",
            ["--preset=paper", "--seed=7", "--max-order=t=1", "--preprocessor=spline"],
            {"preset": "paper", "seed": 7, "max_order": {"t": 1}, "preprocessor": "spline"},
        ),
        (
            "sindy",
            "datasets/lotka-volterra.csv",
            ["--optimizer=ssr", "--degree=2", "--bags=20", "--seed=5"],
            {"optimizer": "ssr", "degree": 2, "bags": 20, "seed": np.int64(5)},
        ),
        ("sindy", "configs/lorenz-evidence.toml", [], {}),
    ],
)
def test_a_search_gives_the_json_of_the_command(root, command, name, file, flags, options):
    assert getattr(ep, name)(root / file, **options).to_dict() == command(name, root / file, *flags)


def test_fit_and_simulate_give_the_json_of_the_command(root, command):
    file, law = root / "datasets/van-der-pol.csv", "u_tt = a*u + b*u_t + c*u^2*u_t"
    result = ep.fit([law, "u_tt = a*u"], file)
    assert result.to_dict() == command("fit", law, file, "--rival=u_tt = a*u")
    assert result.equations[0].coefficients == pytest.approx(
        {"u": -1, "u_t": 0.2, "u^2*u_t": -0.2}, rel=1e-4
    )
    expected = command("simulate", result.model.text, file, "--from=8")
    assert ep.simulate(result.model, file, from_=8).summary == expected


def test_arrays_give_the_model_of_their_file_on_any_threads(root, command):
    file = root / "datasets/burgers.npz"
    expected = command("discover", file)
    for threads in (1, 3):
        found = ep.discover(np.load(file), threads=threads).to_dict()
        assert (found["model"], found["front"]) == (expected["model"], expected["front"])


def test_a_keyword_wins_over_the_config_and_keeps_the_rest(root):
    config = root / "configs/van-der-pol.toml"
    options = {"epochs": 3, "search": {"seed": 4}, "noise": 0.01, "preprocessor": {"window": 11}}
    settings = ep.discover(config=config, max_terms=None, **options).to_dict()["settings"]
    assert (settings["evolution"]["epochs"], settings["evolution"]["population"]) == (3, 12)
    assert (settings["search"]["seed"], settings["search"]["preset"]) == (4, "paper")
    assert settings["noise"] == {"level": 0.01, "kind": "proportional"}
    assert (settings["preprocessor"]["name"], settings["preprocessor"]["window"]) == (
        "chebyshev",
        11,
    )


def test_a_typed_equation_is_solved():
    solution = ep.simulate("u_tt = -4*u", initial={"u": 0, "u_t": 2}, until=5, samples=51)
    assert solution["u"] == pytest.approx(np.sin(2 * solution["t"]), abs=1e-7)
    assert solution.to_frame().index.name == "t"
    assert "Solved from 0 to 5" in str(solution)


def test_a_result_forecasts_the_rest_of_its_own_arrays(heat):
    t, x, u = heat
    forecast = ep.simulate(ep.discover(u, t=t, x=x, window={"t": (0, 24)}))
    assert forecast["u"] == pytest.approx(u[23:], abs=1e-3)
    assert forecast.relative_error["u"] < 1e-3
    assert forecast.to_xarray().u.dims == ("t", "x")


def test_a_blow_up_raises_with_what_was_reached():
    with pytest.raises(ep.HaltedError, match="at t = (1.0|0.99)") as halt:
        ep.simulate("u_t = u^2", initial="u=1", until=2)
    t, u = halt.value.simulation["t"], halt.value.simulation["u"]
    assert u[t < 0.9] == pytest.approx(1 / (1 - t[t < 0.9]))
    assert np.isnan(u[t > 1.01]).all()


def test_derivatives_obey_the_law_of_the_data(heat):
    t, x, u = heat
    for preprocessor in (None, "spectral", {"name": "finite-difference", "accuracy": 8}):
        found = ep.differentiate(["u_t", "u_xx", "u^2"], u, t=t, x=x, preprocessor=preprocessor)
        assert found["u_t"] == pytest.approx(0.3 * found["u_xx"], abs=0.02)
        assert found["u^2"] == pytest.approx(u**2, abs=1e-4)
    runs = ep.differentiate("u_t", [t**2, t**3], t=t)
    assert np.array([run["u_t"] for run in runs]) == pytest.approx(
        np.array([2 * t, 3 * t**2]), abs=1e-6
    )


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"sed": 1}, TypeError, "did you mean `seed`"),
        ({"threshold": 0.1}, TypeError, r"does not use \[sindy\]"),
        ({"seed": -1}, ep.EpdeError, "`seed`"),
        ({"seed": object()}, TypeError, "no option takes"),
        ({"time_limit": float("nan")}, ep.EpdeError, "finite"),
        ({"threads": 0}, ep.EpdeError, "from 1 to 256"),
        ({"preprocessor": "splin"}, ep.EpdeError, "did you mean `spline`"),
        ({"search": {"sed": 1}}, ep.EpdeError, "did you mean `seed`"),
        ({"fields": "nothing"}, ep.EpdeError, "nothing"),
        ({"config": "absent.toml"}, FileNotFoundError, "absent.toml"),
    ],
)
def test_a_bad_option_is_an_ordinary_exception(spiral, options, kind, message):
    with pytest.raises(kind, match=message):
        ep.discover(spiral[1], t=spiral[0], **options)


def test_the_engine_warns_through_python(spiral):
    with pytest.warns(UserWarning, match="has no effect") as caught:
        ep.discover(spiral[1], t=spiral[0], epochs=3)
    assert caught[0].filename == __file__
