"""The columns that a new stream's model reads, decided from its first rows."""

from dataclasses import replace

from outskirts._base.native import ONE_THREAD
from outskirts._base.wording import listed
from outskirts.findings.preparation import TableOptions, prepare
from outskirts.io.table import Table
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.advancing import Advancing


def stream_schema(table: Table, options: TableOptions) -> tuple[Schema, list[str]]:
    """As for `scan`, but without clocks and counters: later rows would be outliers by age alone."""
    prepared = prepare(table, None, options, ONE_THREAD, TableEstimator)
    schema, notes = prepared.schema, prepared.notes
    flat = {
        each.sources[0]
        for each in schema.transforms
        if isinstance(each, Advancing) and each.is_flat
    }
    clocks = [c.name for c in schema.columns if c.name in flat or c.role in ("date", "time")]
    if clocks:
        schema = replace(schema, identifier=schema.identifier or clocks[0])
        notes.append(
            f"Left out {listed(clocks)}: dates, times and numbers that only rise would make every "
            "later row an outlier. `numeric=` keeps a number."
        )
    schema = schema.without(clocks)
    if not schema.columns:
        raise ValueError(f"No column is left to watch. {notes[-1]}")
    return schema, notes
