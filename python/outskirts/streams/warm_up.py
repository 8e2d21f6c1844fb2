"""The columns that a new stream's model reads, decided from its first rows."""

from dataclasses import replace

import numpy as np

from outskirts._base.arrays import several
from outskirts._base.wording import listed
from outskirts.findings.preparation import TableOptions, prepare
from outskirts.io.spelling import name_key
from outskirts.io.table import Table
from outskirts.tables.schema import Schema

_FEWEST_RISES = 20


def stream_schema(table: Table, options: TableOptions) -> tuple[Schema, list[str]]:
    """As for `scan`, but without clocks and counters: later rows would be outliers by age alone."""
    prepared = prepare(table, None, options, (1, None))
    schema, notes = prepared.schema, prepared.notes
    stated = {name_key(n) for given in several(options.get("numeric")) for n in given.split(",")}
    clocks = []
    for column in schema.columns:
        values = column.many(table.columns[column.name])
        steps = np.diff(values[np.isfinite(values)])
        only_rises = (steps >= 0).all() and (steps > 0).sum() >= _FEWEST_RISES
        is_counter = column.role == "number" and only_rises and name_key(column.name) not in stated
        if is_counter or column.role in ("date", "time"):
            clocks.append(column.name)
    if clocks:
        schema = replace(schema, identifier=schema.identifier or clocks[0])
        notes.append(
            f"Left out {listed(clocks)}: dates, times and numbers that only rise would make every "
            "later row an outlier. `numeric=` keeps a number."
        )
    if constant := [name for name, role in schema.roles.items() if role == "constant"]:
        notes.append(
            f"Left out {listed(constant)}, with no change during the warm-up. To watch such a "
            "column, name it in `numeric=` or `categorical=`."
        )
    schema = schema.without(clocks + constant)
    if not schema.columns:
        raise ValueError(f"No column is left to watch. {notes[-1]}")
    return schema, notes
