"""An exact verifier for differential privacy and quantitative information flow.

The names in `__all__` are the supported interface. They are loaded on first use, so that the command starts quickly
and `exactqif.checker` runs on the standard library alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "errors": "BadInput ExactQIFError InputNote NoVerdict TooLarge",
    "model.axis": "n",
    "model.cascade": "known",
    "model.channel": "Channel",
    "model.composition": "hidden_choice parallel reduced visible_choice",
    "model.epsilon": "Epsilon eps exp ln",
    "model.matrix": "Matrix",
    "model.mechanisms": "deterministic exponential geometric identity krr optimized_unary over_truncated_geometric "
    "subset_selection symmetric_unary",
    "model.priors": "counts",
    "model.products": "kron power",
    "model.queries": "count_query histogram_query query sum_query",
    "model.real": "Real",
    "analysis.anomaly": "anomaly",
    "analysis.capacity": "capacity",
    "analysis.comparison": "compare",
    "analysis.curve": "curve",
    "analysis.delta": "delta",
    "analysis.distance": "distance",
    "analysis.equality": "equal",
    "analysis.hyper": "hyper",
    "analysis.left_inverse": "left_inverse_test",
    "analysis.optimal": "optimal",
    "analysis.privacy": "epsilon",
    "analysis.refinement": "monotone refined_by",
    "analysis.utility": "utility",
    "formats.certificates": "check save_certificate",
    "formats.claims": "claims_test prove",
    "formats.explanation": "explain",
    "formats.expressions": "parse",
    "formats.files": "column export load load_matrix",
    "formats.plots": "plot",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from exactqif._public import *  # noqa: F403
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'exactqif' has no attribute {name!r}")
        return getattr(import_module(f"exactqif.{_HOME_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
