"""Plots for notebooks and reports. Each draws on `ax`, or on a new figure, and returns the axes."""

from .boundary import decision_boundary
from .comparison import fit_times, precision_recall, roc
from .findings import relevance, row_map, scores
from .uncertain import density_profile, error_ellipses

__all__ = [
    "decision_boundary",
    "density_profile",
    "error_ellipses",
    "fit_times",
    "precision_recall",
    "relevance",
    "roc",
    "row_map",
    "scores",
]
