"""A detector's scores over the plane."""

from typing import Any

import numpy as np

from outskirts.plot.style import BLUE, INK, RED, Axes, axes, legend


def decision_boundary(
    model: Any, X: Any, y: Any = None, ax: Axes | None = None, resolution: int = 200
) -> Axes:
    """Shade the scores of a detector fitted on two numeric columns, and trace its threshold.

    Parameters
    ----------
    model : detector
    X : array or table
        The rows to draw.
    y : array, optional
        Flagged rows (-1) are marked or, without `y`, those that raise an alarm.
    ax : Axes, optional
        By default a new figure is made.
    resolution : int, default=200
        The points along each axis at which the model is asked.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ax = outskirts.plot.decision_boundary(outskirts.KNN().fit(X), X, resolution=50)
    """
    fitted = list(getattr(model, "feature_names_in_", []))
    by_name = fitted and hasattr(X, "columns")
    rows = np.column_stack([X[name] for name in fitted]) if by_name else np.asarray(X)
    if rows.ndim != 2 or rows.shape[1] != 2 or rows.dtype.kind not in "iuf":
        raise ValueError(
            f"A decision boundary needs two numeric columns, but X is {rows.dtype} of shape "
            f"{rows.shape}. For a wider table, plot row_map(outskirts.scan(table))."
        )
    ax = axes(ax, *fitted)
    low, high = np.nanmin(rows, axis=0), np.nanmax(rows, axis=0)
    margin = np.where(high > low, 0.15 * (high - low), 1.0)
    across, up = np.meshgrid(*np.linspace(low - margin, high + margin, resolution).T)
    grid = model.outlier_score(np.column_stack([across.ravel(), up.ravel()])).reshape(up.shape)

    # Equal areas per shade, since scores have no common scale across detectors.
    levels = np.unique(np.quantile(grid, np.linspace(0, 1, 12)))
    if len(levels) > 1:
        ax.contourf(across, up, np.searchsorted(levels, grid), cmap="Blues_r", alpha=0.35)
    if grid.min() < model.threshold_ < grid.max():
        ax.contour(across, up, grid, [model.threshold_], colors=INK, linewidths=1.2, linestyles="-")
    (x, z), marked = rows.T, np.asarray(model.predict(rows) if y is None else y) == -1
    ax.scatter(x[~marked], z[~marked], s=8, color=BLUE, linewidths=0, label="other rows")
    word = "outliers" if y is None else "flagged"
    ax.scatter(x[marked], z[marked], s=22, color=RED, marker="x", linewidths=1, label=word)
    legend(ax)
    return ax
