"""History on a cluster: Dask's shuffle brings each entity's rows together."""

import copy
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, cast

import numpy as np

from outskirts._base.extras import needs_extra
from outskirts._base.native import ONE_THREAD
from outskirts._base.types import Floats, Progress
from outskirts._base.wording import Tally
from outskirts.distributed.cluster import run_each, shared_value
from outskirts.distributed.partitions import reading
from outskirts.findings.scoring import Scorer
from outskirts.tables.context import LEADING_CELLS, NO_VERDICTS, NUMBER, TIME, Context

with needs_extra("dask", "Working on a cluster"):
    import dask.dataframe
    import pandas


class Shuffled:
    """The records of all the `parts`, which have these `sizes`, as one Dask frame."""

    def __init__(self, parts: Sequence[Any], sizes: list[int], scorer: Scorer) -> None:
        self._schema, self._count = scorer.schema, len(parts)
        self._context = cast(Context, scorer.schema.context)
        shared = shared_value(scorer)
        frames = [
            dask.delayed(_records_of)(part, shared, number, first)
            for number, (part, first) in enumerate(
                zip(parts, accumulate(sizes, initial=1), strict=False)
            )
        ]
        empty = _frame(np.empty((0, LEADING_CELLS + len(self._context.sources))), 0, verdict=np.nan)
        self._records = dask.dataframe.from_delayed(frames, meta=empty, verify_meta=False)

    def outputs(self) -> list[dict[int, Any]]:
        """For each part, a delayed frame of each history's outputs, by its place in the context."""
        found: list[dict[int, Any]] = [{} for _ in range(self._count)]
        for at, each in enumerate(self._context.transforms):
            if not each.remembers:
                continue
            wanted = each.outputs(self._schema.by_name)
            history = shared_value(each.model)
            empty = _frame(np.empty((0, len(wanted))), 0, number=np.nan)
            measured = self._by_key(each).map_partitions(_measure, history, wanted, meta=empty)
            back = measured.set_index("part", divisions=[*range(self._count), self._count - 1])
            for own, delayed in zip(found, back.to_delayed(), strict=True):
                own[at] = delayed
        return found

    def remember(self, sample: Floats, progress: Progress | None) -> list[Floats]:
        """Fill the empty histories, and return all their measures for the `sample` of records."""
        found, shared = [], shared_value(sample)
        for each in self._context.histories:
            since = np.nanquantile(sample[:, TIME], 0.99) - 2 * each.memory
            settings = shared_value(each.model), self._context.places[each.key], since
            calls = [(part, shared, *settings) for part in self._by_key(each).to_delayed()]
            results = run_each(_remember, calls, "Reading the history", progress)
            # Rows without a key have no past anywhere.
            found.append(each.model.measure(sample, [*each.places.values()], ONE_THREAD))
            for picks, measures, records, verdicts in results:
                found[-1][picks] = measures
                each.model.observe(records, verdicts, True, [], None, ONE_THREAD)
        return found

    def _by_key(self, history: Any) -> Any:
        if history.key is None:
            return self._records.repartition(npartitions=1)
        return self._records.shuffle(str(self._context.places[history.key]))


def in_order(outputs: Any) -> Floats:
    """A part's frame of outputs as a matrix."""
    return cast(Floats, outputs.sort_values("number").drop(columns="number").to_numpy())


def _frame(matrix: Floats, part: Any, **more: Any) -> Any:
    return pandas.DataFrame(matrix, columns=list(map(str, range(matrix.shape[1])))).assign(
        part=part, **more
    )


def _records_of(part: Any, shared: Scorer, number: int, first_row: int) -> Any:
    scorer = copy.copy(shared)
    scorer.notes, records, verdicts = [], [], [NO_VERDICTS]
    with reading(part) as tables:
        for table in map(scorer.adapted, tables):
            records.append(scorer.records_of(table, Tally("cell"), first_row))
            verdicts.append(scorer.verdicts_of(table))
            first_row += table.n_rows
    given = np.concatenate(verdicts)
    return _frame(np.concatenate(records), number, verdict=given if len(given) else np.nan)


def _unpacked(frame: Any) -> tuple[Floats, Floats, Any]:
    """The records, their verdicts and their parts, in the table's order."""
    frame = frame.sort_values(str(NUMBER))
    records = np.ascontiguousarray(frame.drop(columns=["part", "verdict"]).to_numpy())
    return records, frame["verdict"].to_numpy(), frame["part"].to_numpy()


def _measure(frame: Any, history: Any, wanted: list[int]) -> Any:
    records, verdicts, parts = _unpacked(frame)
    if np.isnan(verdicts).all():
        found = history.measure(records, wanted, ONE_THREAD)
    else:
        found = copy.deepcopy(history).observe(records, verdicts, False, wanted, None, ONE_THREAD)
    return _frame(found, parts, number=records[:, NUMBER])


def _remember(frame: Any, sample: Floats, empty: Any, key: int, since: float) -> tuple[Any, ...]:
    (records, verdicts, _), history = _unpacked(frame), copy.deepcopy(empty)
    history.observe(records, verdicts, True, [], None, ONE_THREAD)
    picks = np.flatnonzero(np.isin(sample[:, key], records[:, key]))
    measures = history.measure(sample[picks], [*range(len(history.names()))], ONE_THREAD)
    is_recent = records[:, TIME] >= since
    return picks, measures, records[is_recent], verdicts[is_recent]
