"""Plots of what `scan` found."""

import numpy as np

from outskirts import _core
from outskirts._base.native import ONE_THREAD
from outskirts._base.wording import printable
from outskirts._results import Scanned
from outskirts.plot.style import BLUE, GREY, INK, RED, Axes, axes, legend

_MAP_ROWS = 5_000


def scores(found: Scanned, ax: Axes | None = None) -> Axes:
    """The distribution of the scores, with the threshold and the flagged rows.

    Parameters
    ----------
    found : Findings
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
    >>> ax = outskirts.plot.scores(outskirts.scan(table, "fraud"))
    """
    ax = axes(ax, "score", "rows")
    values, threshold = found.scores, found.threshold
    # A few wild scores would squeeze all others into one bar, so the last bar collects them.
    low = float(values.min())
    usual = max(float(np.quantile(values, 0.95)), threshold if np.isfinite(threshold) else low)
    high = float(min(values.max(), usual + 3 * (usual - low))) if usual > low else values.max()
    edges = np.linspace(low, max(high, low + 1e-6 * max(abs(low), 1)), 61)
    clipped = values.clip(max=edges[-1])
    ax.stairs(np.histogram(clipped, edges)[0], edges, fill=True, color=GREY, label="all rows")
    if (flagged := found._cloud.flagged).any():
        counts = np.histogram(clipped[flagged], edges)[0]
        ax.stairs(counts, edges, fill=True, color=BLUE, label="flagged in the table")
    ax.axvline(threshold, color=RED, linestyle="--", label=f"threshold {threshold:.3g}")
    ax.set_yscale("log")
    ax.set_ylim(bottom=0.7)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.tick_params(axis="y", which="minor", labelleft=False)
    if values.max() > edges[-1]:
        ax.set_xlabel(f"score (the last bar runs to {values.max():.3g})")
    legend(ax)
    return ax


def row_map(found: Scanned, ax: Axes | None = None) -> Axes:
    """The rows on their two leading principal components; a sample, if there are many.

    Parameters
    ----------
    found : Findings
    ax : Axes, optional
        By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ax = outskirts.plot.row_map(outskirts.scan({"x": X[:, 0], "y": X[:, 1]}))
    """
    ax = axes(ax)
    cloud, n_rows = found._cloud, len(found.scores)
    sample = np.random.default_rng(0).permutation(n_rows)[:_MAP_ROWS]
    rows = np.union1d(sample, found.ranking[:100])
    relevances = found.relevances()
    weights = np.array([relevances[name] for name in cloud.names]) + 0.1 / len(cloud.names)
    outlier = found.is_outlier[rows]
    alarms = np.flatnonzero(outlier)
    x, y = _core.features.project(
        cloud.rows[rows], cloud.categorical, weights, alarms, ONE_THREAD
    ).T
    ax.scatter(x[~outlier], y[~outlier], 7, GREY, linewidths=0, rasterized=True, label="normal")
    ax.scatter(x[outlier], y[outlier], 12, RED, linewidths=0, rasterized=True, label="outlier")
    if (flagged := cloud.flagged[rows]).any():
        ring = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.5, "rasterized": True}
        ax.scatter(x[flagged], y[flagged], 28, label="flagged in the table", **ring)  # type: ignore[arg-type]
    ax.set(xticks=[], yticks=[])
    if len(rows) < n_rows:
        ax.set_xlabel(f"{len(rows):,} of {n_rows:,} rows: the top 100 and a random sample")
    legend(ax)
    return ax


def relevance(found: Scanned, ax: Axes | None = None, top: int = 15) -> Axes:
    """The columns that do most to tell outliers from the rest.

    Parameters
    ----------
    found : Findings
    ax : Axes, optional
        By default a new figure is made.
    top : int, default=15
        How many columns are shown.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ax = outskirts.plot.relevance(outskirts.scan({"x": X[:, 0], "y": X[:, 1]}))
    """
    ax = axes(ax, "share of the relevance")
    names, shares = zip(*list(found.relevances().items())[:top], strict=True)
    ax.barh(range(len(names)), shares, color=BLUE)
    ax.set_yticks(range(len(names)), [printable(name, 40) for name in names], parse_math=False)
    ax.invert_yaxis()
    return ax
