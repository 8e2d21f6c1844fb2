"""Plots for notebooks and reports. Each draws on `ax`, or on a new figure, and returns the axes."""

from outskirts.plot.boundary import decision_boundary
from outskirts.plot.comparison import fit_times, precision_recall, roc
from outskirts.plot.findings import relevance, row_map, scores
from outskirts.plot.uncertain import density_profile, error_ellipses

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
