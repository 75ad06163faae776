"""Find the differential equations behind data.

The scikit-learn estimators are in `epde_rs.optimizers`.
"""

from ._commands import differentiate, discover, fit, simulate, sindy
from ._estimates import Parameter
from ._fields import Fields, HaltedError, Simulation
from ._model import Equation, Model, Term
from ._native import VERSION, EpdeError
from ._result import Result
from ._sweep import Sweep, Trial, sweep

__version__ = VERSION
__all__ = [
    "EpdeError",
    "Equation",
    "Fields",
    "HaltedError",
    "Model",
    "Parameter",
    "Result",
    "Simulation",
    "Sweep",
    "Term",
    "Trial",
    "differentiate",
    "discover",
    "fit",
    "simulate",
    "sindy",
    "sweep",
]
