"""Brings the caller's rows and verdicts to a model's history."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from outskirts._base.labels import as_labels
from outskirts._base.types import Floats, Run
from outskirts._base.wording import Tally, warn_of
from outskirts.io.table import Table
from outskirts.tables.context import NO_VERDICTS, Context
from outskirts.tables.encoder import Encoder
from outskirts.tables.schema import Schema


def observe(encoder: Encoder, X: Any, y: Any, has_labels: bool, owner: str, run: Run) -> None:
    if not (isinstance(encoder, Schema) and (context := encoder.context) and context.histories):
        return
    row = X[0] if isinstance(X, list) and len(X) == 1 and isinstance(X[0], Mapping) else X
    if _is_one_row(row) and not has_labels:
        context.observe(encoder.record_of_one(row, owner), NO_VERDICTS, run)
        return
    table = encoder.table_of([encoder.named_row(row, owner)] if _is_one_row(row) else X, owner)
    if not table.n_rows:
        return
    verdicts, notes, unreadable = NO_VERDICTS, list[str](), Tally("cell")
    if has_labels:
        verdicts = (
            verdicts_in(context, table) if y is None else as_labels(np.ravel(y), table.n_rows)
        )
    records = encoder.adapted_to(table, {}, notes).records_of(table, unreadable)
    warn_of(notes + unreadable.notes())
    context.observe(records, verdicts, run)


def verdicts_in(context: Context, table: Table) -> Floats:
    if context.coding is None:
        raise ValueError(
            "The model was not scanned with a label column, so it cannot read one. Pass the "
            "verdicts as y: -1 for an outlier, +1 for a normal row and NaN for neither."
        )
    return context.coding.read(table.column(context.coding.name), is_part=True).y


def _is_one_row(X: Any) -> bool:
    """A dict of cells, a Series, a named tuple or a list of cells."""
    if isinstance(X, Mapping):
        X = X.values()
    elif hasattr(X, "columns") or not isinstance(X, list | tuple):
        is_of_records = isinstance(X, np.ndarray) and X.dtype.names
        return getattr(X, "ndim", 2) < 2 and not is_of_records
    for cell in X:
        if type(cell) is not dict:
            return isinstance(cell, str | bytes) or not hasattr(cell, "__len__")
    return False
