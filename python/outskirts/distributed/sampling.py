"""Exact random samples of the flagged rows and of the rest, drawn across partitions."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.types import Floats, Integers
from outskirts._base.wording import Tally
from outskirts.distributed.partitions import label_cells, reading
from outskirts.findings.scoring import Scorer, schema_of
from outskirts.io.table import Table
from outskirts.tables.labels import label_counts
from outskirts.tables.schema import Schema


class Picks(NamedTuple):
    """Rows of one partition, by their places among its flagged rows and among its other rows."""

    flagged: Integers
    others: Integers


def draw(counts: Collection[int], size: int, random: np.random.Generator) -> Integers:
    """Up to `size` of all partitions' rows, in random order, in memory that follows `size`."""
    total = sum(counts)
    return random.choice(total, min(size, total), replace=False)


def by_partition(drawn: Integers, counts: list[int]) -> list[Integers]:
    ordered, starts = np.sort(drawn), np.cumsum([0, *counts[:-1]])
    pieces = np.split(ordered, np.searchsorted(ordered, starts[1:]))
    return [piece - start for piece, start in zip(pieces, starts, strict=True)]


def picked(
    tables: Iterable[Table], label: str | None, flags: Collection[str], picks: Picks
) -> Iterator[Table]:
    """The picked rows of each batch. `flags` holds the label values that mean outlier."""
    seen = [0, 0]
    for table in tables:
        texts, codes, _ = label_counts(label_cells(table, label))
        is_flagged = np.array([text in flags for text in texts], bool)[codes]
        chosen = []
        for stratum, members in enumerate(map(np.flatnonzero, (is_flagged, ~is_flagged))):
            first, last = np.searchsorted(
                picks[stratum], seen[stratum] + np.array([0, len(members)])
            )
            chosen.append(members[picks[stratum][first:last] - seen[stratum]])
            seen[stratum] += len(members)
        if len(rows := np.sort(np.concatenate(chosen))):
            yield table.take(rows)


def sample_of(part: Any, label: str | None, flags: Collection[str], picks: Picks) -> list[Table]:
    with reading(part) as tables:
        return list(picked(tables, label, flags, picks))


def rows_since(part: Any, schema: Schema, time: float) -> list[Table]:
    scorer = Scorer(schema, [], {}, with_reasons=False)
    with reading(part) as tables:
        later = (
            t.take(np.flatnonzero(scorer.times_of(t) >= time)) for t in map(scorer.adapted, tables)
        )
        return [table for table in later if table.n_rows]


def scores_of(
    part: Any, model: Any, label: str | None, flags: Collection[str], picks: Picks
) -> Floats:
    """The picked rows' scores, less those of gross rows."""
    scorer = Scorer(schema_of(model), [], {}, with_reasons=False)
    detector, run, found = model._pipeline.detector, model._run(), [np.empty(0)]
    with reading(part) as tables:
        for table in map(scorer.adapted, picked(tables, label, flags, picks)):
            rows = scorer.encoded(table, Tally("cell")).rows
            if detector.floor is not None:
                rows = rows[detector.floor.gross_rows.distances(rows, run) == 0]
            found += [detector.score(rows, run)] if len(rows) else []
    return np.concatenate(found)
