"""`score`: each partition to a Parquet file of its own, in a folder that appears when complete."""

from __future__ import annotations

import heapq
import os
import shutil
import warnings
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..findings import Row
from ..findings.methods import Progress
from ..findings.outputs import PathLike
from ..findings.scoring import Scorer, require_detector
from ..tables.writers import Batch, write_batches
from .cluster import run_each, shared
from .partitions import PartitionedTable, reading

TOP_ROWS = 100


class Scored(NamedTuple):
    """`top` holds the 100 highest-scoring rows."""

    n_rows: int
    n_outliers: int
    top: list[Row]
    notes: list[str]


def score(
    model: Any,
    data: object,
    output: PathLike,
    *,
    id: str | None = None,
    label: str | None = None,
    reasons: bool = True,
    decimal: str | None = None,
    dates: str | None = None,
    progress: Progress | None = None,
    **file_options: Any,
) -> Scored:
    """Score every row of `data`, as for `fit`, into the new folder `output`.

    The files have the columns of `outskirts score`, and `row` counts through the whole table.
    `label` names a column to copy beside the scores.
    """
    require_detector(model)
    table = PartitionedTable(data, **file_options)
    target = check_folder(output, data)
    census = table.census(None, progress)
    draft = target.with_name(f".outskirts-{os.urandom(6).hex()}.part")
    digits = max(5, len(str(len(census))))
    paths = [draft / f"part-{number:0{digits}}.parquet" for number in range(len(census))]
    starts = accumulate((part.n_rows for part in census), initial=0)
    settings = {"id": id, "label": label, "decimal": decimal, "dates": dates}
    task = shared(model)
    calls = [
        (part, task, settings | {"with_reasons": reasons, "first_row": start}, path)
        for part, start, path in zip(table.parts, starts, paths, strict=False)
    ]
    draft.mkdir()
    try:
        parts = run_each(_score, calls, "Scoring", progress)
        if [part.n_rows for part in parts] != [part.n_rows for part in census]:
            raise ValueError("The table changed while it was scored. Save it to files first.")
        for leftover in set(draft.iterdir()).difference(paths):  # of a worker that died
            leftover.unlink()
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    top = _highest(chain.from_iterable(part.top for part in parts))
    return Scored(sum(p.n_rows for p in parts), sum(p.n_outliers for p in parts), top, notes)


def check_folder(output: PathLike, data: object) -> Path:
    """Refuse, before any work, a folder that holds something or would become part of the input."""
    target = Path(os.path.realpath(output))
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ValueError(f"{output} exists already. Name a new or empty folder for the scores.")
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {output}: the folder {target.parent} does not exist.")
    if not os.access(target.parent, os.W_OK):
        raise ValueError(f"Cannot write {output}: permission denied.")
    for place in data if isinstance(data, list | tuple) else [data]:
        if isinstance(place, str | os.PathLike) and target.is_relative_to(os.path.realpath(place)):
            raise ValueError(f"{output} is inside the input. Choose a folder elsewhere.")
    return target


def _score(part: Any, model: Any, settings: dict[str, Any], path: Path) -> Scored:
    notes: list[str] = []
    scorer = Scorer(model, notes, **settings)
    top: list[Row] = []

    def watched(batch: Batch) -> Batch:
        top[:] = _highest(chain(top, _top_rows(batch)))
        return batch

    with reading(part, notes) as tables:
        write_batches(path, map(watched, scorer.batches(tables)))
    return Scored(scorer.n_rows, scorer.n_outliers, top, notes)


def _top_rows(batch: Any) -> Iterator[Row]:
    names = list(batch)
    ids = batch[names[1]] if names[1] != "score" else None
    for at in np.argsort(-batch["score"], kind="stable")[:TOP_ROWS].tolist():
        yield Row(
            row=int(batch["row"][at]),
            id=ids and ids[at],
            score=float(batch["score"][at]),
            p_value=float(batch["p_value"][at]),
            outlier=bool(batch["outlier"][at]),
            label=batch["label"][at] if "label" in batch else None,
            probability=None,
            reasons=batch["reasons"][at] if "reasons" in batch else "",
        )


def _highest(rows: Iterator[Row]) -> list[Row]:
    return heapq.nlargest(TOP_ROWS, rows, key=lambda row: row.score)
