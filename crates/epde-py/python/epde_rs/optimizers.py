"""The optimizers of sindy-lite as scikit-learn estimators, which PySINDy's `SINDy` can use.

Their parameters and defaults are those of PySINDy's classes of the same names.

>>> pysindy.SINDy(optimizer=STLSQ(threshold=0.5)).fit(states, t=t)
"""

import warnings
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._data import Floats, floats, to_json

__all__ = ["SR3", "SSR", "STLSQ", "EvidenceGreedy"]

# The engine's greatest `max_iter`. It stands for None, which EnsembleOptimizer does not take.
_NO_LIMIT = 1_000_000


class _Optimizer(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """What the four share.

    After `fit`, `coef_` has a row for each target, `ind_` marks its nonzero entries, and
    `history_` holds the coefficients at each step.
    """

    _name: ClassVar[str]
    # Whether reaching `max_iter` is a failure, and not just a limit on the terms removed.
    _iterates: ClassVar[bool] = False
    # PySINDy's EnsembleOptimizer reads this. The samples are never changed.
    copy_X = True

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit each target. As in PySINDy, samples with NaN are left out."""
        # The engine finds what is not finite on its one pass, so that clean data are read once.
        checks = {"dtype": np.float64, "ensure_all_finite": False}
        X, y = validate_data(
            self, X, y, validate_separately=(checks, checks | {"ensure_2d": False})
        )
        library, targets = floats(X), floats(y)
        self._one_target = targets.ndim == 1
        arrays = [library, targets.reshape(len(targets), -1)]
        if sample_weight is not None:
            weights = np.asarray(sample_weight, dtype=np.float64)
            if weights.ndim > 1:
                raise ValueError("sample_weight must be one number, or one for each sample")
            arrays.append(floats(np.full(len(library), weights) if weights.ndim == 0 else weights))
        try:
            models = self._optimize(*arrays)
        except _native.EpdeError:
            if len(set(map(len, arrays))) > 1 or (kept := ~_has_nan(*arrays[:2])).all():
                raise
            models = self._optimize(*(array[kept] for array in arrays))
        coefficients, histories, evidence, converged = zip(*models, strict=True)
        self.coef_: Floats = np.array(coefficients)
        self.ind_ = self.coef_ != 0
        self.intercept_ = 0.0
        self.n_iter_ = max(map(len, histories))
        self.history_ = [
            np.array([steps[min(i, len(steps) - 1)] for steps in histories])
            for i in range(self.n_iter_)
        ]
        if any(evidence):
            keys = ("step", "removed", "support_size", "log_evidence")
            self.evidence_history_ = [
                [dict(zip(keys, (i, *step), strict=True)) for i, step in enumerate(steps)]
                for steps in evidence
            ]
        if self._iterates and not all(converged):
            message = f"{type(self).__name__} did not converge; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _optimize(self, library: Floats, targets: Floats, weights: Floats | None = None) -> Any:
        return _native.optimize(self._name, to_json(self._parameters()), library, targets, weights)

    def _parameters(self) -> dict[str, Any]:
        """The parameters as the engine takes them."""
        return dict(self.get_params())

    def predict(self, X: ArrayLike) -> Floats:
        """The library times the coefficients."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        predicted: Floats = np.asarray(X) @ self.coef_.T
        return predicted[:, 0] if self._one_target else predicted

    @property
    def complexity(self) -> int:
        """The number of nonzero coefficients."""
        check_is_fitted(self)
        return int(np.count_nonzero(self.coef_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _has_nan(library: Floats, targets: Floats) -> Any:
    return np.isnan(library).any(axis=1) | np.isnan(targets).any(axis=1)


class STLSQ(_Optimizer):
    """Sequentially thresholded least squares, with the ridge penalty `alpha`."""

    _name, _iterates = "stlsq", True

    def __init__(
        self,
        threshold: float = 0.1,
        alpha: float = 0.05,
        max_iter: int = 20,
        *,
        normalize_columns: bool = False,
        unbias: bool = True,
    ) -> None:
        self.threshold, self.alpha, self.max_iter = threshold, alpha, max_iter
        self.normalize_columns, self.unbias = normalize_columns, unbias


class SR3(_Optimizer):
    """Sparse relaxed regularised regression. L0 drops what is below sqrt(2 * lam * nu)."""

    _name, _iterates = "sr3", True

    def __init__(
        self,
        reg_weight_lam: float = 0.005,
        regularizer: Literal["L0", "L1", "L2", "l0", "l1", "l2"] = "L0",
        relax_coeff_nu: float = 1.0,
        tol: float = 1e-5,
        *,
        max_iter: int = 30,
        normalize_columns: bool = False,
        unbias: bool = False,
    ) -> None:
        self.reg_weight_lam, self.regularizer = reg_weight_lam, regularizer
        self.relax_coeff_nu, self.tol, self.max_iter = relax_coeff_nu, tol, max_iter
        self.normalize_columns, self.unbias = normalize_columns, unbias


class SSR(_Optimizer):
    """Stepwise sparse regression, which removes one term at a time."""

    _name = "ssr"

    def __init__(
        self,
        alpha: float = 0.05,
        max_iter: int = 20,
        *,
        criteria: Literal["coefficient_value", "model_residual"] = "coefficient_value",
        kappa: float | None = None,
        normalize_columns: bool = False,
        unbias: bool = True,
    ) -> None:
        self.alpha, self.max_iter, self.criteria, self.kappa = alpha, max_iter, criteria, kappa
        self.normalize_columns, self.unbias = normalize_columns, unbias


class EvidenceGreedy(_Optimizer):
    """Backward elimination by Bayesian evidence, whose steps are in `evidence_history_`.

    `_sigma2`, which may also be spelt `sigma2`, is the variance of the targets' noise. Its default
    suits exact data only. `verbose` prints the steps.
    """

    _name = "evidence-greedy"

    def __init__(
        self,
        alpha: float = 1.0,
        _sigma2: float = float(np.finfo(float).eps) ** 2,
        max_iter: int | None = _NO_LIMIT,
        *,
        normalize_columns: bool = True,
        copy_X: bool = True,
        initial_guess: ArrayLike | None = None,
        unbias: bool = False,
        verbose: bool = False,
        sigma2: float | None = None,
    ) -> None:
        self.alpha, self._sigma2, self.sigma2 = alpha, _sigma2, sigma2
        self.max_iter = _NO_LIMIT if max_iter is None else max_iter
        self.normalize_columns, self.copy_X, self.unbias = normalize_columns, copy_X, unbias
        self.initial_guess, self.verbose = initial_guess, verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit each target. As in PySINDy, samples with NaN are left out."""
        super().fit(X, y, sample_weight)
        for target, steps in enumerate(self.evidence_history_ if self.verbose else []):
            for step in steps:
                print(f"target {target}:", ", ".join(f"{key} {step[key]}" for key in step))
        return self

    def _parameters(self) -> dict[str, Any]:
        parameters = super()._parameters()
        for key in ("copy_X", "verbose", "sigma2"):
            del parameters[key]
        return parameters if self.sigma2 is None else parameters | {"_sigma2": self.sigma2}
