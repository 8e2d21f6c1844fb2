"""From a table as people have it to the numeric matrix that detectors take.

Importing this package loads NumPy alone: a saved model scores raw rows through `Schema`, and must
start quickly. File readers and role inference are imported on use.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import numpy as np

from .schema import EncodedTable, Schema
from .table import Table, as_table

__all__ = ["EncodedTable", "Schema", "Table", "as_table", "encode_frame"]


def encode_frame(frame: object, categorical: Iterable[str | int] | None = None) -> EncodedTable:
    """Decide the roles of a frame's columns and encode it.

    `categorical` marks columns that hold categories although they look like something else: by
    name, by position from 0, or as a mask.
    """
    from .roles import Overrides, infer_schema

    table = as_table(frame)
    chosen = [] if categorical is None else list(categorical)
    if len(chosen) == len(table.names) and np.asarray(chosen).dtype == bool:
        chosen = [at for at, marked in enumerate(chosen) if marked]
    names = [table.name_of(column) for column in chosen]
    notes: list[str] = []
    schema = infer_schema(table, Overrides(categorical=names), notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return EncodedTable(schema.encode(table), schema)
