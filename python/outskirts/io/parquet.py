"""Parquet, batch by batch."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from outskirts.io.arrow import from_arrow, pa
from outskirts.io.sources import damaged
from outskirts.io.table import Table, check_width

_BATCH_CELLS = 300_000


def batch_rows(n_columns: int) -> int:
    """Memory stays the same whatever the table's width."""
    return max(1_000, _BATCH_CELLS // max(n_columns, 1))


def row_group_sizes(stream: Any, path: str) -> list[int]:
    with _opened(stream, path) as file:
        return _sizes(file)


def tables(stream: Any, path: str, row_groups: Collection[int] | None) -> Iterator[Table]:
    """`row_groups` picks a run of the file's row groups."""
    with _opened(stream, path) as file:
        check_width(file.metadata.num_columns)
        first_row, batch = sum(_sizes(file)[: min(row_groups or [0])]), None
        size = batch_rows(file.metadata.num_columns)
        # Arrow's threads abort a process that ends while they hold a Python file.
        for batch in file.iter_batches(size, row_groups, use_threads=False):
            yield from_arrow(batch, first_row)
            first_row += batch.num_rows
        if batch is None:
            yield from_arrow(file.schema_arrow.empty_table())


def _sizes(file: Any) -> list[int]:
    return [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]


@contextmanager
def _opened(stream: Any, path: str) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        # In nanoseconds, Spark's timestamps before 1677 or after 2262 would wrap around.
        unit = {"coerce_int96_timestamp_unit": "us"}
        with ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, **unit) as file:
            yield file
    except pa.ArrowException as error:
        raise damaged(path, error) from error
