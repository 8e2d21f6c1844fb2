"""The HTML reports: templates filled with escaped text and embedded plots."""

import base64
import io
import warnings
from collections.abc import Callable

from outskirts import plot
from outskirts._base.extras import needs_extra
from outskirts._base.files import atomic_write
from outskirts._base.types import PathLike
from outskirts._results import Compared, Origin, Overview, Scanned
from outskirts.report import text
from outskirts.report.rendering import render

with needs_extra("cli", "Writing a report"):
    import matplotlib
    import matplotlib.style
    from matplotlib.figure import Figure


def findings_page(overview: Overview, found: Scanned, origin: Origin) -> str:
    relevances = list(found.relevances().items())[:15]
    return render(
        "findings.html",
        **overview._asdict() | {"roles": text.columns_by_role(overview.roles)},
        notes=found.notes,
        n_alarms=found.is_outlier.sum(),
        relevances=[(name, share) for name, share in relevances if share > 0],
        origin=origin,
        lead=text.lead_text(overview),
        top_title=text.top_title(overview),
        scores_image=_image(plot.scores, found),
        map_image=_image(plot.row_map, found),
    )


def comparison_page(comparison: Compared) -> str:
    height = 3.6 + 0.2 * ((len(comparison.results) + 2) // 3)
    return render(
        "comparison.html",
        title=comparison.title,
        comparison=comparison,
        notes=comparison.notes,
        caveat=text.CAVEAT,
        roc_image=_image(plot.roc, comparison, height),
        precision_image=_image(plot.precision_recall, comparison, height),
        times_image=_image(plot.fit_times, comparison, 1 + 0.22 * len(comparison.results)),
    )


def write_page(path: PathLike, page: str) -> None:
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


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
