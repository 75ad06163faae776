"""What can be done with a result."""

import json
import pickle
import subprocess

import epde_rs as ep
import numpy as np
import pytest
import sympy


@pytest.fixture(scope="module")
def result(spiral):
    # SymPy has meanings of its own for these names.
    return ep.discover(spiral[1], t=spiral[0], fields="S,I")


def test_it_prints_as_the_command_does(root):
    file = root / "datasets/van-der-pol.csv"
    line = [root / "target/release/epde", "discover", file]
    found = ep.discover(file)
    assert str(found) == subprocess.check_output(line, text=True).rstrip()
    assert repr(found).startswith("<Result found: u_tt = ")


def test_it_renders_as_latex(result):
    latex = result._repr_latex_()
    assert latex.startswith(r"$$\begin{aligned}S_{t} &= ")
    assert r"\\ I_{t} &= " in latex


def test_the_solution_satisfies_its_sympy_equations(result):
    t = sympy.Symbol("t")
    decay = sympy.exp(-0.1 * t)
    s, i = (sympy.Function(name)(t) for name in "SI")
    exact = {s: decay * sympy.cos(2 * t), i: -decay * sympy.sin(2 * t)}
    equations = result.to_sympy()
    assert [equation.lhs for equation in equations] == [s.diff(t), i.diff(t)]
    for equation in equations:
        assert abs((equation.lhs - equation.rhs).subs(exact).doit().subs(t, 0.4)) < 0.01


def test_text_in_a_loaded_result_is_never_evaluated(result):
    altered = result.to_dict()
    altered["model"]["equations"][0]["sympy"] = "1 + 1"
    assert ep.Result.from_json(json.dumps(altered)).to_sympy() == result.to_sympy()


def test_its_frame_has_each_term_with_its_uncertainty(result):
    frame = result.to_frame().set_index(["lhs", "term"])
    truth = {("S_t", "S"): -0.1, ("S_t", "I"): 2, ("I_t", "S"): -2, ("I_t", "I"): -0.1}
    assert frame.coefficient.to_dict() == pytest.approx(truth, rel=0.02)
    assert list(frame.high_95 - frame.low_95) == pytest.approx(
        list(3.92 * frame.standard_error), 1e-3
    )


def test_noise_has_no_model():
    nothing = ep.discover(np.random.default_rng(0).normal(size=300), t=np.arange(300))
    assert (nothing.verdict, nothing.model, nothing.to_sympy()) == ("none", None, [])
    assert nothing.to_frame().empty
    with pytest.raises(ep.EpdeError, match="no model"):
        ep.simulate(nothing)


def scattered():
    t, x = np.random.default_rng(0).random((2, 1500))
    return ep.fit("u_t = a*u_x", {"t": t, "x": x, "u": np.sin(3 * (x - t))}, axes="t,x")


def test_a_pickle_writes_the_same_report(result, tmp_path):
    for original in (result, scattered()):
        copy = pickle.loads(pickle.dumps(original))
        assert copy == original
        original.report(tmp_path / "a.html", overwrite=True)
        copy.report(tmp_path / "b.html", overwrite=True)
        assert (tmp_path / "a.html").read_text() == (tmp_path / "b.html").read_text()
    with pytest.raises(FileExistsError):
        result.report(tmp_path / "a.html")
    with pytest.raises(ep.EpdeError, match="needs the data"):
        result.without_data().report(tmp_path / "c.html")


def test_it_keeps_the_data_as_they_were(spiral):
    states = spiral[1].copy()
    found = ep.discover(states, t=spiral[0])
    states[:] = 0
    assert ep.simulate(found).relative_error["u"] < 0.03


def test_it_shares_its_files_with_the_command(root, command, tmp_path):
    printed = command("discover", root / "datasets/lotka-volterra.csv", "--out", tmp_path / "a")
    loaded = ep.Result.load(tmp_path / "a/result.json")
    assert loaded.to_dict() == printed
    loaded.save(tmp_path / "b")
    for name in ("result.json", "report.html"):
        assert (tmp_path / "a" / name).read_text() == (tmp_path / "b" / name).read_text()
    saved = tmp_path / "b/result.json"
    assert ep.simulate(saved).summary == command("simulate", saved)
    with pytest.raises(ep.EpdeError, match="not the JSON"):
        ep.Result.from_json("{}")
