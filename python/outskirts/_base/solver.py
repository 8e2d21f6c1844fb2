"""The dual solver's settings and its stop reason."""

import warnings

from outskirts import _core
from outskirts._base.rules import NONE, POSITIVE, whole

SOLVER_RULES = {"tol": POSITIVE, "max_iter": whole(1) | NONE}

_CURES = {
    "max_iter": "reached max_iter before it converged. Raise max_iter or tol",
    "stalled": "stalled on rounding before it converged. Raise tol",
}


def warn_unless_converged(summary: _core.svdd.SolverSummary) -> None:
    if summary.stop_reason in _CURES:
        warnings.warn(
            f"After {summary.steps:,} steps, the solver {_CURES[summary.stop_reason]}, or scale "
            "the columns.",
            stacklevel=2,
        )
