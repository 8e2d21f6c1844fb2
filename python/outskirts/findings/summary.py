"""Findings and comparisons as plain text. Nothing from a table reaches it unfiltered."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from ..tables.cells import counted, printable
from .comparison import CAVEAT, Comparison
from .results import Findings, Row

_ROLE_TITLES = {
    "number": "Numbers",
    "category": "Categories",
    "date": "Dates",
    "time": "Times",
    "identifier": "Identifiers (not used)",
    "text": "Free text (not used)",
    "constant": "Constant (not used)",
    "ignored": "Ignored",
}


def columns_by_role(roles: Mapping[str, str]) -> dict[str, list[str]]:
    groups = {
        title: [name for name, its_role in roles.items() if its_role == role]
        for role, title in _ROLE_TITLES.items()
    }
    return {title: names for title, names in groups.items() if names}


def role_lines(roles: Mapping[str, str], labels: str | None) -> list[str]:
    lines = []
    for title, names in columns_by_role(roles).items():
        more = f" and {len(names) - 60:,} more" if len(names) > 60 else ""
        lines += wrap(f"{title}: {', '.join(map(printable, names[:60]))}{more}", "  ", "    ")
    return lines + wrap(labels or "", "  ", "    ")


def verdict(model: Any, count: int, n_rows: int) -> str:
    rate = model.false_alarm_rate
    rule = "its own threshold" if rate is None else f"a false-alarm rate of {100 * rate:g}%"
    return (
        f"{type(model).__name__} finds {counted(count, 'outlier')} "
        f"({count / n_rows:.1%} of the rows) at {rule}."
    )


def findings_text(found: Findings, top: int) -> str:
    size = f"{counted(len(found.scores), 'row')}, {counted(len(found.roles), 'column')}"
    lines = [f"{printable(found.title)}: {size}"]
    lines += role_lines(found.roles, found.labels and found.labels.describe())
    lines += ["", *wrap(verdict(found.model, int(found.is_outlier.sum()), len(found.scores)))]
    id_name = found.encoded.schema.identifier
    if top:
        lines += ["", "Highest scores", *row_lines(found.outliers(top), id_name)]
    if found.labels is not None:
        wrong, missed, *_ = found.suspect_positions
        shown = found.suspect_labels((top + 1) // 2)
        lines += ["", f"Probably wrong flags: {len(wrong):,}"]
        lines += row_lines(shown.wrong_flags, id_name, with_reasons=False)
        lines += ["", f"Probably missed outliers: {len(missed):,}"]
        lines += row_lines(shown.missed_outliers, id_name)
    return "\n".join(lines)


def comparison_text(comparison: Comparison) -> str:
    rows = [
        [
            result.method,
            "yes" if result.uses_labels else "no",
            f"{result.auc:.3f}",
            f"{result.average_precision:.3f}",
            f"{result.fit_seconds:.3f}",
        ]
        for result in comparison.results
    ]
    table = _aligned([["method", "uses labels", "AUC", "average precision", "fit (s)"], *rows])
    title = wrap(f"{printable(comparison.title)}: {comparison.design}")
    return "\n".join([*title, "", *table, "", *wrap(CAVEAT)])


def row_cells(row: Row) -> dict[str, str]:
    """A row's short fields as text, by what they are: for the terminal and the report alike."""
    cells = {"row": str(row.row)}
    if row.id is not None:
        cells["id"] = printable(row.id, 40)
    cells |= {"score": f"{row.score:.4g}", "p-value": f"{row.p_value:.2g}"}
    if row.probability is not None:
        cells["probability"] = f"{row.probability:.2f}"
    if row.label is not None:
        cells["label"] = printable(row.label, 20)
    return cells


def row_lines(rows: Sequence[Row], id_name: str | None, with_reasons: bool = True) -> list[str]:
    if not rows:
        return []
    cells = [row_cells(row) for row in rows]
    titles = [printable(id_name or "", 40) if title == "id" else title for title in cells[0]]
    header, *body = _aligned([titles, *(list(row.values()) for row in cells)])
    lines = [header]
    for line, row in zip(body, rows, strict=True):
        lines.append(line)
        if with_reasons:
            lines += wrap(printable(row.reasons, 500), "      ", "      ")
    return lines


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def wrap(text: str, first: str = "", rest: str = "") -> list[str]:
    width = max(shutil.get_terminal_size((100, 24)).columns - 1, 40)
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
