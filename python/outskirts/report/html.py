"""The HTML reports: templates filled with escaped text and embedded plots."""

import base64
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from outskirts import plot
from outskirts._base.extras import needs_extra
from outskirts._base.files import atomic_write
from outskirts._base.types import PathLike
from outskirts._base.wording import printable
from outskirts._results import Compared, Overview, Scanned
from outskirts.report.text import CAVEAT, columns_by_role, episode_text, quality_text, row_cells

with needs_extra("cli", "Writing a report"):
    import jinja2
    import matplotlib
    import matplotlib.style
    from matplotlib.figure import Figure


def findings_page(overview: Overview, found: Scanned) -> str:
    relevances = list(found.relevances().items())[:15]
    return _render(
        "findings.html",
        **overview._asdict() | {"roles": columns_by_role(overview.roles)},
        notes=found.notes,
        n_alarms=found.is_outlier.sum(),
        relevances=[(name, share) for name, share in relevances if share > 0],
        cells=row_cells,
        episode_text=episode_text,
        quality_text=quality_text,
        scores_image=_image(plot.scores, found),
        map_image=_image(plot.row_map, found),
    )


def comparison_page(comparison: Compared) -> str:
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
