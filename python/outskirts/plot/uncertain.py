"""Values with error bars, and the density that judges them."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from outskirts._base.types import Floats
from outskirts.plot.style import BLUE, INK, RED, Axes, PolyCollection, axes, legend
from outskirts.tables.encoder import Encoded
from outskirts.uncertain import DensityOutliers
from outskirts.uncertain.array import Measured, as_uncertain
from outskirts.uncertain.measured import MeasuredDetector

# More shapes than this hide each other; marked rows are always drawn.
_MOST_SHAPES = 2000


def error_ellipses(
    X: Any, y: Any = None, columns: Sequence[int | str] = (0, 1), ax: Axes | None = None
) -> Axes:
    """Two columns, with an ellipse of one error round each row. Uniform errors are boxes.

    Parameters
    ----------
    X : UncertainArray
    y : array, optional
        Rows where it is -1, as from `fit_predict`, are marked.
    columns : pair of int or str, default=(0, 1)
        By position or by name.
    ax : Axes, optional
        By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ax = outskirts.plot.error_ellipses(outskirts.uncertain.UncertainArray(X, 0.1))
    """
    rows = as_uncertain(X)
    picked = _positions(columns, rows.names, rows.shape[1])
    if len(picked) != 2:
        raise ValueError(f"Ellipses need two columns, not {len(picked)}.")
    if y is not None and np.shape(y) != (len(rows),):
        raise ValueError(f"y has shape {np.shape(y)}, but X has {len(rows)} rows.")
    ax = axes(ax, *map(rows._encoder().name_of, picked))
    marked = np.zeros(len(rows), bool) if y is None else np.asarray(y) == -1
    _draw_shapes(ax, rows._measured(), picked, marked)
    legend(ax)
    return ax


def density_profile(
    model: DensityOutliers,
    X: Any,
    subspace: Sequence[int | str] = (0,),
    ax: Axes | None = None,
    resolution: int = 200,
) -> Axes:
    """A fitted model's density over one or two columns, its level eta, and the rows of X.

    Parameters
    ----------
    model : DensityOutliers
    X : UncertainArray, array or table
        Rows that raise an alarm, in whichever subspace, are marked.
    subspace : sequence of int or str, default=(0,)
        One of the model's `searched_subspaces_`.
    ax : Axes, optional
        By default a new figure is made.
    resolution : int, default=200
        The points along each axis at which the density is found.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ax = outskirts.plot.density_profile(outskirts.uncertain.DensityOutliers().fit(X), X)
    """
    pipeline, encoded = model._encoded(X)
    measured = cast(MeasuredDetector, pipeline.detector).measured(encoded, model._run())
    names = pipeline.encoder.names
    picked = _positions(subspace, names, model.n_features_in_)
    if len(picked) not in (1, 2):
        raise ValueError(f"A density profile takes one or two columns, not {len(picked)}.")
    values, marked = measured[0][:, picked], model.predict(X) == -1

    def density(*coordinates: Floats) -> Floats:
        rows = np.tile(pipeline.detector.usual_values[1], (coordinates[0].size, 1))
        rows[:, picked] = np.column_stack([axis.ravel() for axis in coordinates])
        found = model.relative_density(
            Encoded(rows, pipeline.encoder), [names[c] if names else c for c in picked]
        )
        return np.maximum(found, 1e-3).reshape(coordinates[0].shape)

    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    margin = np.where(high > low, 0.1 * (high - low), 1.0)
    grid = np.meshgrid(*np.linspace(low - margin, high + margin, resolution).T)
    heights, labels = density(*grid), [*map(pipeline.encoder.name_of, picked), "density / η"]
    ax = axes(ax, *labels[:2])
    if len(picked) == 2:
        ax.contourf(*grid, np.log(heights), 12, cmap="Blues", alpha=0.4)
        if heights.min() < 1 < heights.max():
            ax.contour(*grid, heights, [1], colors=INK, linewidths=1.2)
        ax.plot([], [], color=INK, label="η")
        _draw_shapes(ax, measured, picked, marked)
    else:
        ax.semilogy(grid[0], heights, color=BLUE, label="density")
        ax.axhline(1, color=INK, linewidth=1, linestyle="--", label="η")
        if marked.any():
            at, errors = values[marked, 0], measured[1][marked, picked[0]]
            ax.errorbar(at, density(at), xerr=errors, fmt="x", color=RED, label="outliers")
    ax.set_xlim(grid[0].min(), grid[0].max())
    legend(ax, 4)
    return ax


def _draw_shapes(ax: Axes, measured: Measured, picked: list[int], marked: Any) -> None:
    values, errors = measured[0][:, picked], measured[1][:, picked]
    angles = np.linspace(0, 2 * np.pi, 40)
    outline = np.column_stack([np.cos(angles), np.sin(angles)])
    if measured[2]:
        outline = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], float)
    others = np.flatnonzero(~marked)
    others = others[:: len(others) // _MOST_SHAPES + 1]
    for rows, colour, alpha in ((others, BLUE, 0.2), (marked, RED, 0.9)):
        shapes = list(values[rows, None] + errors[rows, None] * outline)
        # One vast error must not set the axes' range.
        ax.add_collection(
            PolyCollection(shapes, facecolors="none", edgecolors=colour, alpha=alpha), autolim=False
        )
    x, y = values.T
    ax.scatter(x[~marked], y[~marked], s=6, color=BLUE, linewidths=0, label="rows")
    if marked.any():
        ax.scatter(x[marked], y[marked], s=22, color=RED, marker="x", label="outliers")


def _positions(columns: Sequence[int | str], names: list[str] | None, count: int) -> list[int]:
    known: dict[int | str, int] = {c: c for c in range(count)}
    known.update({name: c for c, name in enumerate(names or [])})
    wanted = [columns] if isinstance(columns, str | int) else columns
    if unknown := [column for column in wanted if column not in known]:
        raise ValueError(f"There is no column {unknown[0]!r}. Give names, or 0 to {count - 1}.")
    return [known[column] for column in wanted]
