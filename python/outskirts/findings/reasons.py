"""Why a row scores high, in the table's own names and units."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tables import EncodedTable, Schema, Table
from ..tables.cells import Cells, Floats, printable, text_of
from ..tables.columns import LARGEST
from .methods import Progress, tell

# Explaining a row costs two scorings per column.
_SCORINGS_PER_STEP = 100_000
# A reason weaker than this share of a row's strongest would only distract.
_LEAST_SHARE = 0.1


class Explanation(NamedTuple):
    text: str
    effects: dict[int, float]


def explain_rows(
    model: Any,
    table: Table,
    encoded: EncodedTable,
    rows: NDArray[np.intp],
    progress: Progress | None = None,
) -> list[Explanation]:
    """One explanation for each of `rows`, which are positions in `table` and `encoded` alike."""
    schema, typical = encoded.schema, model._state.usual_values[1]

    @cache
    def cells(name: str) -> Cells:
        column = table.column(table.name_of(name))
        return [column[row] for row in rows]

    explanations: list[Explanation] = []
    step = max(1, _SCORINGS_PER_STEP // (2 * len(schema.names) + 1))
    for start in range(0, len(rows), step):
        tell(progress, "Finding reasons", start / len(rows))
        part = EncodedTable(encoded.rows[rows[start : start + step]], schema)
        for at, reasons in enumerate(model.explain(part), start):
            strong = [r for r in reasons if r.effect >= _LEAST_SHARE * reasons[0].effect]
            phrases = [_phrase(reason, typical, schema, cells, at) for reason in strong]
            effects = {reason.column: reason.effect for reason in reasons}
            explanations.append(Explanation("; ".join(phrases), effects))
    return explanations


def _phrase(
    reason: Any, typical: Floats, schema: Schema, cells: Callable[[str], Cells], at: int
) -> str:
    column, value = reason.column, reason.value
    shown, low, high = (schema.display(column, v) for v in (value, reason.low, reason.high))
    feature = schema.features[column]
    source = schema.columns[feature.sources[0]]
    # The encoding forgets an unreadable cell, a new category, a huge number and a recent date.
    if feature.kind == "date" and value == feature.parameters[2]:
        shown = source.display(source.one(cells(source.name)[at]))
    elif abs(value) == LARGEST:
        shown = printable(text_of(cells(source.name)[at]), 40)
    elif feature.kind == "value" and (math.isnan(value) or source.is_other(value)):
        written = printable(text_of(cells(source.name)[at]), 40)
        if written:
            shown = f"{written}, {'taken as blank' if math.isnan(value) else shown}"
    if column in schema.categorical:
        usual = f"most often {low}"
    elif reason.low < reason.high and reason.low <= value <= reason.high:
        # Ordinary by itself, so the range would not show why it counts beside the other cells.
        usual = f"median {schema.display(column, typical[column])}"
    else:
        usual = f"usually {low}" if low == high else f"usually {low} to {high}"
    return f"{'column ' * feature.name.isdecimal()}{feature.name} = {shown} ({usual})"
