"""The HTML reports: templates filled with escaped text and embedded plots."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import plot
from .._files import atomic_write
from ..tables.cells import printable
from ..tables.extras import needs_extra
from .comparison import CAVEAT, Comparison
from .outputs import PathLike
from .results import Findings
from .summary import columns_by_role, row_cells, verdict

with needs_extra("cli", "Writing a report"):
    import jinja2
    import matplotlib
    import matplotlib.style
    from matplotlib.figure import Figure

_TOP_ROWS = 25
_TOP_SUSPECTS = 15


def findings_page(found: Findings) -> str:
    suspects = counts = None
    if found.labels is not None:
        suspects = found.suspect_labels(_TOP_SUSPECTS)
        counts = [len(positions) for positions in found.suspect_positions[:2]]
    relevances = list(found.relevances().items())[:15]
    return _render(
        "findings.html",
        title=found.title,
        found=found,
        notes=found.notes,
        verdict=verdict(found.model, int(found.is_outlier.sum()), len(found.scores)),
        top=found.outliers(_TOP_ROWS),
        suspects=suspects,
        suspect_counts=counts,
        roles=columns_by_role(found.roles),
        relevances=[(name, share) for name, share in relevances if share > 0],
        cells=row_cells,
        scores_image=_image(plot.scores, found),
        map_image=_image(plot.row_map, found),
    )


def comparison_page(comparison: Comparison) -> str:
    height = 3.6 + 0.2 * ((len(comparison.results) + 2) // 3)
    return _render(
        "comparison.html",
        title=comparison.title,
        comparison=comparison,
        notes=comparison.notes,
        caveat=CAVEAT,
        roc_image=_image(plot.roc, comparison, height),
        precision_image=_image(plot.precision_recall, comparison, height),
        times_image=_image(plot.fit_times, comparison, 1 + 0.22 * len(comparison.results)),
    )


def write_page(path: PathLike, page: str) -> None:
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "thousands": "{:,}".format}
    return environment.get_template(template).render(values)


def _image(draw: Callable[..., object], subject: object, height: float = 3.3) -> str:
    """A plot as a data address. The user's own style and the clock leave no mark on it."""
    with matplotlib.style.context(["default", {"svg.hashsalt": "outskirts", "font.size": 9}]):
        figure = Figure(figsize=(4.8, height), layout="constrained")
        draw(subject, ax=figure.add_subplot())
        svg = io.BytesIO()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # advice on layout, which a reader cannot act on
            figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
