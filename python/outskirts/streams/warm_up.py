"""The columns that a new stream's model reads, decided from its first rows."""

from __future__ import annotations

import warnings

import numpy as np

from ..findings.preparation import TableOptions, prepare, several
from ..tables import Schema, Table
from ..tables.cells import listed, name_key

_FEWEST_RISES = 20


def stream_schema(table: Table, options: TableOptions) -> tuple[Schema, list[str]]:
    """As for `scan`, but without clocks and counters: later rows would be outliers by age alone."""

    def infer(given: TableOptions) -> tuple[Schema, list[str]]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # they repeat the notes
            prepared = prepare(table, None, given, None)
        return prepared.encoded.schema, prepared.notes

    schema, notes = infer(options)
    stated = {name_key(n) for given in several(options.get("numeric")) for n in given.split(",")}
    clocks = []
    for name, column in schema.columns.items():
        values = column.many(table.column(name))
        steps = np.diff(values[np.isfinite(values)])
        only_rises = (steps >= 0).all() and (steps > 0).sum() >= _FEWEST_RISES
        is_counter = column.role == "number" and only_rises and name_key(name) not in stated
        if is_counter or column.role in ("date", "time"):
            clocks.append(name)
    if clocks:
        schema, notes = infer({**options, "ignore": [*several(options.get("ignore")), *clocks]})
        schema.identifier = schema.identifier or clocks[0]
        notes.append(
            f"Left out {listed(clocks)}: dates, times and numbers that only rise would make every "
            "later row an outlier. --numeric keeps a number."
        )
    if constant := [name for name, role in schema.roles.items() if role == "constant"]:
        notes.append(
            f"Left out {listed(constant)}, with no change during the warm-up. To watch such a "
            "column, name it with --numeric or --categorical."
        )
    return schema, notes
