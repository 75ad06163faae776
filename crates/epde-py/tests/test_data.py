"""Every container, type and layout gives the answer of a plain array."""

import epde_rs as ep
import numpy as np
import pandas as pd
import pytest
import xarray as xr


@pytest.fixture(scope="module")
def counts(spiral):
    """Whole numbers, which every type below holds exactly."""
    t, states = spiral
    states = np.round(500 * states)
    return t, states, ep.discover(states, t=t).model


def test_the_plain_array_gives_the_law(counts):
    first, second = counts[2].equations
    assert first.coefficients == pytest.approx({"u": -0.1, "v": 2}, rel=0.02)
    assert second.coefficients == pytest.approx({"u": -2, "v": -0.1}, rel=0.02)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i2", ">i4", "i8", "c16", "O", "U8"])
def test_any_dtype(counts, dtype):
    t, states, model = counts
    assert ep.discover(states.astype(dtype), t=t).model == model


def packed(states):
    records = np.zeros(len(states), [("flag", "u1"), ("states", "f8", 2)])
    records["states"] = states
    return records["states"]


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        np.transpose,
        lambda states: np.repeat(states, 3, axis=0)[::3],
        lambda states: states[::-1, ::-1].copy()[::-1, ::-1],
        packed,
        np.ndarray.tolist,
        np.ma.array,
    ],
)
def test_any_layout(counts, layout):
    t, states, model = counts
    assert ep.discover(layout(states), t=t).model == model


@pytest.mark.parametrize(
    "container",
    [
        lambda t, u, v: {"t": t, "u": u, "v": list(v)},
        lambda t, u, v: np.rec.fromarrays([t, u, v], names="t,u,v"),
        lambda t, u, v: pd.DataFrame({"Time": t, "u": u, "v": v}),
        lambda t, u, v: pd.DataFrame({"u": u, "v": v}, index=t),
        lambda t, u, v: pd.DataFrame({"t": t, "u": u, "v": v}).set_index("t", drop=False),
        lambda t, u, v: pd.DataFrame({"t": t, "u": u, "v": v}).sample(frac=1, random_state=0),
        lambda t, u, v: pd.DataFrame({"t": t, "u": u, "v": v, "site": "A"}).convert_dtypes(),
        lambda t, u, v: pd.DataFrame({"t": t, "u": u, "v": v}).astype(str),
        lambda t, u, v: pd.DataFrame({"u": u, "v": v}, index=pd.to_timedelta(t, unit="s")),
        lambda t, u, v: pd.DataFrame(
            {"u": u, "v": v}, index=pd.to_datetime(t, unit="s", utc=True).tz_convert("Asia/Tokyo")
        ),
        lambda t, u, v: xr.Dataset({"u": ("time", u), "v": ("time", v)}, {"time": t}),
    ],
)
def test_any_container(counts, container):
    t, states, model = counts
    assert ep.discover(container(t, *states.T)).model == model


def test_masks_and_pandas_gaps_are_missing_samples(counts):
    t, states, _ = counts
    gaps = np.random.default_rng(1).random(states.shape) < 0.1
    expected = ep.discover(np.where(gaps, np.nan, states), t=t)
    assert expected.to_dict()["data"]["variables"][0]["missing"] == gaps[:, 0].sum()
    assert ep.discover(np.ma.array(np.where(gaps, 1e9, states), mask=gaps), t=t) == expected
    frame = pd.DataFrame(states, columns=["u", "v"], dtype="Int64").mask(gaps)
    assert ep.discover(frame, t=t).model == expected.model


def test_runs_as_a_list_or_by_a_column(counts, tmp_path):
    t, states, _ = counts
    expected = ep.discover([states[:250], states[250:]], t=[t[:250], t[250:]])
    assert [run["points"] for run in expected.to_dict()["data"]["runs"]] == [250, 150]
    frame = pd.DataFrame({"t": t, "u": states[:, 0], "v": states[:, 1]})
    frame[:250].to_csv(tmp_path / "first.csv", index=False)
    assert ep.discover([tmp_path / "first.csv", frame[250:]]).model == expected.model
    frame["tank"] = pd.Categorical(["a"] * 250 + ["b"] * 150)
    assert ep.discover(frame, axes="t,run=tank").model == expected.model


def test_a_dimension_named_run_holds_runs(counts):
    t, states, _ = counts
    runs, force = np.stack([states[:, 0], 2 * states[:, 1]]), np.stack([np.cos(5 * t), t])
    arrays = {"u": (("time", "trial"), runs.T), "f": (("trial", "time"), force)}
    found = ep.discover(xr.Dataset(arrays, {"time": t, "trial": [7, 8]}), inputs="f")
    listed = [{"u": u, "f": f} for u, f in zip(runs, force, strict=True)]
    assert found.model == ep.discover(listed, t=t, inputs="f").model
    assert set(found.equations[0].coefficients) == {"u", "u_t"}


def test_periods_count_as_their_starts(counts):
    states = counts[1]
    days = pd.period_range("2020-01-01", periods=len(states), freq="D")
    found = ep.discover(pd.DataFrame(states, days, ["u", "v"]))
    assert found.model == ep.discover(states, t=np.arange(len(states))).model


def test_fields_name_the_parts_of_a_bare_array(counts):
    t, states, _ = counts
    assert [e.lhs for e in ep.discover(states, t=t, fields="x,y").equations] == ["x_t", "y_t"]
    assert ep.discover(states[:, 0], t=t, fields="angle").equations[0].lhs == "angle_tt"


def test_a_square_field_needs_its_order_unless_its_dimensions_have_names(heat):
    t, x, u = heat[0], heat[1][:48], heat[2][:, :48]
    with pytest.raises(ep.EpdeError, match="state the order"):
        ep.discover(u.T, t=t, x=x)
    model = ep.discover(u.T, t=t, x=x, axes="x,t").model
    assert model.equations[0].coefficients == pytest.approx({"u_xx": 0.3}, rel=1e-4)
    array = xr.DataArray(u.T, coords={"x": x, "t": t}, name="u")
    assert ep.discover(array).model == model
    assert ep.discover(array.to_dataframe()).model == model
    assert ep.discover(array.to_series()).model == model


@pytest.mark.parametrize(
    ("data", "axes", "message"),
    [
        (None, {}, "no data"),
        ([], {}, "no data"),
        ({}, {}, "no arrays"),
        (np.arange(50.0), {}, "axis|axes"),
        (np.arange(50.0), {"t": 0.1}, "arange"),
        (np.arange(50.0), {"t": np.arange(40)}, "40"),
        (np.zeros((0, 2)), {"t": np.arange(40)}, "40|no "),
        (np.full(50, np.inf), {"t": np.arange(50)}, "infinite"),
        ([[1, 2], [3]], {"t": [0, 1]}, "no array"),
        (np.full((50, 2), "a"), {"t": np.arange(50)}, "other things than numbers"),
        ([np.arange(9), np.arange(9)], {"t": [np.arange(9)]}, "1 arrays for 2 runs"),
        ({"t": np.arange(9), "u": np.arange(9)}, {"t": np.arange(9)}, "twice"),
        ("data.csv", {"t": np.arange(9)}, "goes with arrays"),
        (np.broadcast_to(np.float32(1), (10**6, 10**6)), {}, "limit"),
    ],
)
def test_bad_data_are_refused_with_the_cause(data, axes, message):
    with pytest.raises(ep.EpdeError, match=message):
        ep.discover(data, **axes)


def test_what_holds_no_samples_is_a_type_error():
    with pytest.raises(TypeError, match="of the type set"):
        ep.discover({1.0, 2.0})
    with pytest.raises(TypeError, match="come first"):
        ep.fit(np.arange(9), t=np.arange(9))


def decay_rate(data, **options):
    (equation,) = ep.discover(data, **options).equations
    return equation.coefficients["u"]


@pytest.mark.parametrize("calendar", ["360_day", "noleap", "all_leap"])
def test_dates_count_in_their_own_calendar(calendar):
    days = xr.date_range("2024-02-01", periods=60, calendar=calendar, use_cftime=True)
    data = xr.Dataset({"u": ("time", np.exp(-0.05 * np.arange(60)))}, {"time": days})
    assert decay_rate(data) == pytest.approx(-0.05, rel=1e-4)
    assert decay_rate(data["u"].to_series().rename_axis(None)) == pytest.approx(-0.05, rel=1e-4)


def test_xarrays_units_packing_and_bounds_are_believed():
    def run(unit, per_hour, start):
        hours = np.linspace(0, 6, 61)
        packed = np.where(np.arange(61) == 7, -1, np.round(start * np.exp(-0.5 * hours) * 1e8))
        u = ("time", packed.astype("i4"), {"scale_factor": 1e-8, "_FillValue": -1})
        time = ("time", hours * per_hour, {"units": f"{unit} since 2024-01-01", "bounds": "edges"})
        edges = (("time", "side"), (hours[:, None] + [-0.05, 0.05]) * per_hour)
        return xr.Dataset({"u": u, "edges": edges}, {"time": time})

    assert decay_rate([run("hours", 1, 1), run("minutes", 60, 2)]) == pytest.approx(-0.5, rel=1e-3)


def test_a_rate_a_window_and_a_trajectory():
    t = np.arange(200) / 20
    runs = xr.Dataset({"u": (("run", "time"), [np.sin(t), np.exp(-0.5 * np.minimum(t, 6))])})
    for options in ({"rate": 20, "between": ":6"}, {"step": 0.05, "between": {"t": (1, 6)}}):
        assert decay_rate(runs, trajectories=1, **options) == pytest.approx(-0.5, rel=1e-4)
