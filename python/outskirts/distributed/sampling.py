"""Exact random samples of the flagged rows and of the rest, drawn across partitions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tables import Table
from ..tables.cells import Cells
from ..tables.table import PackedColumns, pack_columns
from .partitions import label_texts, reading


class Picks(NamedTuple):
    """Rows of one partition, by their places among its flagged rows and among its other rows."""

    flagged: NDArray[np.int64]
    others: NDArray[np.int64]


def draw(counts: Collection[int], size: int, random: np.random.Generator) -> NDArray[np.int64]:
    """Up to `size` of all partitions' rows, in random order, in memory that follows `size`."""
    total = sum(counts)
    return random.choice(total, min(size, total), replace=False)


def by_partition(drawn: NDArray[np.int64], counts: list[int]) -> list[NDArray[np.int64]]:
    ordered, starts = np.sort(drawn), np.cumsum([0, *counts[:-1]])
    pieces = np.split(ordered, np.searchsorted(ordered, starts[1:]))
    return [piece - start for piece, start in zip(pieces, starts, strict=True)]


def picked(
    tables: Iterable[Table], label: str | None, flags: Collection[str], picks: Picks
) -> Iterator[Table]:
    """The picked rows of each batch. `flags` holds the label values that mean outlier."""
    seen = [0, 0]
    for table in tables:
        is_flagged = np.array([text in flags for text in label_texts(table, label)], bool)
        chosen = []
        for stratum, members in enumerate(map(np.flatnonzero, (is_flagged, ~is_flagged))):
            first, last = np.searchsorted(
                picks[stratum], seen[stratum] + np.array([0, len(members)])
            )
            chosen.append(members[picks[stratum][first:last] - seen[stratum]])
            seen[stratum] += len(members)
        if len(rows := np.sort(np.concatenate(chosen))):
            yield _taken(table, rows)


def sample_of(
    part: Any, label: str | None, flags: Collection[str], picks: Picks
) -> list[PackedColumns]:
    with reading(part) as tables:
        return list(map(pack_columns, picked(tables, label, flags, picks)))


def _taken(table: Table, rows: NDArray[np.intp]) -> Table:
    def fetch(position: int) -> Cells:
        cells = table.column(table.names[position])
        return [cells[row] for row in rows.tolist()] if isinstance(cells, list) else cells[rows]

    return Table(
        table.names, len(rows), fetch, categorical=map(table.names.index, table.categorical)
    )
