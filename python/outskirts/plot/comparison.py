"""Plots of what `compare` measured."""

from typing import Any

from outskirts._results import Compared
from outskirts.plot.style import BLUE, GREY, Axes, axes, legend


def roc(comparison: Compared, ax: Axes | None = None) -> Axes:
    """Each method's cross-validated ROC curve.

    Parameters
    ----------
    comparison : Comparison
    ax : Axes, optional
        By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> ax = outskirts.plot.roc(outskirts.findings.compare(table, "fraud", methods=["knn", "kde"]))
    """
    ax = axes(ax, "false-alarm rate", "share of flagged rows found")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for place, result in enumerate(comparison.results):
        line = _line(place, result.uses_labels)
        ax.plot(result.curves.false_alarms, result.curves.recall, label=result.method, **line)
    legend(ax)
    return ax


def precision_recall(comparison: Compared, ax: Axes | None = None) -> Axes:
    """Each method's cross-validated precision-recall curve.

    Parameters
    ----------
    comparison : Comparison
    ax : Axes, optional
        By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> comparison = outskirts.findings.compare(table, "fraud", methods=["knn", "kde"])
    >>> ax = outskirts.plot.precision_recall(comparison)
    """
    ax = axes(ax, "recall", "precision")
    for place, result in enumerate(comparison.results):
        line = _line(place, result.uses_labels)
        ax.step(result.curves.recall, result.curves.precision, label=result.method, **line)
    ax.set_ylim(-0.02, 1.02)
    legend(ax)
    return ax


def fit_times(comparison: Compared, ax: Axes | None = None) -> Axes:
    """Each method's mean time to fit one fold.

    Parameters
    ----------
    comparison : Comparison
    ax : Axes, optional
        By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> comparison = outskirts.findings.compare(table, "fraud", methods=["knn", "kde"])
    >>> ax = outskirts.plot.fit_times(comparison)
    """
    ax = axes(ax, "seconds")
    results = comparison.results
    ax.barh([r.method for r in results], [r.fit_seconds for r in results], color=BLUE)
    ax.invert_yaxis()
    return ax


def _line(place: int, uses_labels: bool) -> dict[str, Any]:
    """Ten colours, so the second ten differ in their dashes. Better methods lie on top."""
    dashes = "-" if uses_labels else "--" if place < 10 else ":"
    width = 2 if place == 0 else 1.1
    return {"color": f"C{place}", "linestyle": dashes, "linewidth": width, "zorder": 3 - place / 99}
