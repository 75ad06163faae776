"""The estimators, inside the real PySINDy and scikit-learn."""

import numpy as np
import pysindy
import pytest
from epde_rs import optimizers
from scipy.integrate import solve_ivp
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator


@pytest.fixture(scope="module")
def lorenz():
    def rates(_, z):
        return [10 * (z[1] - z[0]), z[0] * (28 - z[2]) - z[1], z[0] * z[1] - 8 / 3 * z[2]]

    t = np.arange(3000) * 0.002
    return t, solve_ivp(rates, t[[0, -1]], [-8, 8, 27], t_eval=t, rtol=1e-10, atol=1e-10).y.T


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("STLSQ", {}),
        ("STLSQ", {"threshold": 0.5, "alpha": 1.0, "unbias": False}),
        ("SR3", {}),
        ("SR3", {"reg_weight_lam": 0.1, "regularizer": "L1"}),
    ],
)
def test_sindy_finds_the_same_model_as_with_its_own_optimizer(lorenz, name, parameters):
    t, states = lorenz
    ours, theirs = (
        pysindy.SINDy(optimizer=getattr(module, name)(**parameters)).fit(states, t=t)
        for module in (optimizers, pysindy)
    )
    assert ours.coefficients() == pytest.approx(theirs.coefficients(), rel=1e-6, abs=1e-7)
    assert ours.equations() == theirs.equations()
    assert ours.complexity == theirs.complexity
    assert ours.score(states, t=t) == pytest.approx(theirs.score(states, t=t))
    assert ours.simulate(states[0], t[:20]) == pytest.approx(theirs.simulate(states[0], t[:20]))
    shared = ours.optimizer.get_params()
    assert shared == {key: theirs.optimizer.get_params()[key] for key in shared}


@pytest.mark.parametrize("parameters", [{}, {"criteria": "model_residual", "kappa": 1e-3}])
def test_ssr_stops_for_each_target_where_pysindy_would_for_that_one_alone(lorenz, parameters):
    t, states = lorenz
    ours = pysindy.SINDy(optimizer=optimizers.SSR(**parameters)).fit(states, t=t)
    library, rates = ours.feature_library.transform(states), pysindy.FiniteDifference()(states, t)
    for found, rate in zip(ours.coefficients(), np.asarray(rates).T, strict=True):
        expected = pysindy.SSR(**parameters).fit(library, rate).coef_[0]
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_evidence_finds_the_seven_terms_of_lorenz(lorenz):
    t, states = lorenz
    model = pysindy.SINDy(optimizer=optimizers.EvidenceGreedy(sigma2=1.0)).fit(states, t=t)
    kept = model.coefficients()[model.optimizer.ind_]
    assert kept == pytest.approx([-10, 10, 28, -1, -1, -8 / 3, 1], rel=0.01)
    assert [steps[-1]["support_size"] for steps in model.optimizer.evidence_history_] == [2, 3, 2]


def test_evidence_takes_pysindys_parameters_and_works_in_its_ensembles(lorenz, capsys):
    t, states = lorenz
    alone = optimizers.EvidenceGreedy(_sigma2=1.0, copy_X=False, verbose=True)
    pysindy.SINDy(optimizer=alone).fit(states, t=t)
    # Ten terms, of which u_t keeps two.
    assert [step["step"] for step in alone.evidence_history_[0]] == list(range(9))
    assert "target 0: step 8" in capsys.readouterr().out
    for limit in ({}, {"max_iter": None}):
        inner = optimizers.EvidenceGreedy(_sigma2=1.0, **limit)
        bagged = pysindy.EnsembleOptimizer(inner, bagging=True, n_models=5)
        found = pysindy.SINDy(optimizer=bagged).fit(states, t=t).coefficients()
        assert found == pytest.approx(alone.coef_, rel=0.01)


def test_ensembles_and_dropped_end_points(lorenz):
    t, states = lorenz
    bagged = pysindy.EnsembleOptimizer(optimizers.STLSQ(), bagging=True, n_models=5)
    assert np.count_nonzero(pysindy.SINDy(optimizer=bagged).fit(states, t=t).coefficients()) == 7
    method = pysindy.FiniteDifference(drop_endpoints=True)
    model = pysindy.SINDy(optimizer=optimizers.STLSQ(), differentiation_method=method)
    assert model.fit(states, t=t).complexity == 7


def test_a_grid_search_picks_the_threshold_that_keeps_the_law():
    library = np.random.default_rng(0).normal(size=(200, 6)).astype("f4", order="F")
    search = GridSearchCV(optimizers.STLSQ(), {"threshold": [5.0, 1.0, 0.1]})
    search.fit(library, library @ [2, 0, 0, 0.5, 0, 0])
    assert search.best_params_ == {"threshold": 0.1}
    assert search.best_estimator_.coef_[0] == pytest.approx([2, 0, 0, 0.5, 0, 0])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", optimizers.__all__)
def test_scikit_learns_own_checks(name):
    departures = {"check_supervised_y_no_nan": "as in PySINDy, such samples are left out"}
    check_estimator(getattr(optimizers, name)(), expected_failed_checks=departures)


@pytest.mark.parametrize("parameters", [{"threshold": -1}, {"max_iter": 2.5}, {"alpha": np.nan}])
def test_a_bad_parameter_is_a_value_error(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        optimizers.STLSQ(**parameters).fit(np.eye(3), np.ones(3))
