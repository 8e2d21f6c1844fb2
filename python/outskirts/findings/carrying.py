"""Carries a model's history through a source, so that its batches' borders change no score."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

import numpy as np

from outskirts._base.wording import Tally
from outskirts.findings.scoring import Scorer
from outskirts.io.table import Table


def as_they_came(tables: Iterable[Table], scorer: Scorer) -> Iterator[Table]:
    """For a live source. A batch is cut where time runs back, so no row sees a later arrival."""
    for table in tables:
        if not (scorer.schema.histories and table.n_rows):
            yield table
            continue
        times = scorer.times_of(table := scorer.adapted(table))
        cuts = [0, *np.flatnonzero(times[1:] < np.fmax.accumulate(times)[:-1]) + 1, table.n_rows]
        yield from (table.take(range(*ends)) for ends in pairwise(cuts))


def by_their_times(tables: Iterable[Table], scorer: Scorer) -> Iterator[Table]:
    """For a source that ends. If it is out of order, all of it is observed before any is scored."""
    if not scorer.schema.histories:
        yield from tables
        return
    with tempfile.TemporaryFile() as spool:
        count, latest, is_in_order = 0, -np.inf, True
        for table in tables:
            times = scorer.times_of(table := scorer.adapted(table))
            is_in_order &= not (times < latest).any()
            latest, count = float(np.fmax.reduce(times, initial=latest)), count + 1
            pickle.dump(table, spool)
        if not is_in_order:
            scorer.forgets = False
            for table in _replayed(spool, count):
                scorer.observe(table, scorer.records_of(table, Tally("cell")))
        yield from _replayed(spool, count)
    scorer.forget(latest)


def _replayed(spool: IO[bytes], count: int) -> Iterator[Table]:
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))
