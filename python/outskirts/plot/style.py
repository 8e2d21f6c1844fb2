"""The look that all plots share."""

from outskirts._base.extras import needs_extra

with needs_extra("plot", "Plotting"):
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection

__all__ = ["BLUE", "GREY", "INK", "RED", "Axes", "PolyCollection", "axes", "legend"]

BLUE, RED, GREY, INK = "#2f6690", "#c8402f", "#aab4c2", "#1c2430"


def axes(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    if ax is None:
        from matplotlib import pyplot  # picks a window system, which reports do without

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    # Labels may be a table's own names, in which "$" is no formula.
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    return ax


def legend(ax: Axes, columns: int = 3) -> None:
    """Above the axes, where it covers no data."""
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize="small",
        borderaxespad=0.2,
        columnspacing=1.2,
    )
