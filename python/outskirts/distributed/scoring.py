"""`score`: each partition to a Parquet file of its own, shown once all are complete."""

import heapq
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.files import check_writable, cleaning_up_when_terminated, draft_name
from outskirts._base.types import PathLike, Progress
from outskirts._base.wording import warn_of
from outskirts._results import Row
from outskirts.distributed.cluster import run_each, shared
from outskirts.distributed.histories import Shuffled, in_order
from outskirts.distributed.partitions import PartitionedTable, reading
from outskirts.findings.alarm_watch import AlarmWatch
from outskirts.findings.preparation import Names
from outskirts.findings.scoring import Scorer, require_detector, require_labelled_history, schema_of
from outskirts.io.reading import FileOptions
from outskirts.io.writers import Batch, write_batches

TOP_ROWS = 100


class Scored(NamedTuple):
    """What `score` returns.

    Attributes
    ----------
    n_rows, n_outliers : int
        The rows that were scored, and those that raised an alarm.
    top : list of Row
        The 100 that score highest.
    notes : list of str
        What was guessed or left out.

    Examples
    --------
    >>> import distributed, numpy as np, outskirts
    >>> np.savetxt("rows.csv", np.random.default_rng(0).normal(size=500), header="x")
    >>> with distributed.Client(processes=False, dashboard_address=None):
    ...     model = outskirts.distributed.fit("rows.csv").model
    ...     scored = outskirts.distributed.score(model, "rows.csv", "scores")
    >>> scored.n_rows, len(scored.top)
    (500, 100)
    """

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
    keep: Names = None,
    reasons: bool = True,
    with_labels: bool = False,
    decimal: str | None = None,
    dates: str | None = None,
    progress: Progress | None = None,
    **file_options: Any,
) -> Scored:
    """Score every row of a partitioned table, through the current Dask client.

    Parameters
    ----------
    model : detector
        Already fitted.
    data
        As in `fit`.
    output : path
        A new or empty folder. It gets a Parquet file for each partition, with the columns of
        `outskirts score`; `row` counts through the whole table.
    id : str, optional
        The column that names the rows, if not the model's own.
    label : str, optional
        A column to copy beside the scores.
    keep : str or list of str, optional
        Further columns to copy, which go last.
    reasons : bool, default=True
        Whether rows that raise an alarm are explained.
    with_labels : bool, default=False
        Whether the history also takes the table's labels, each from the label delay after its row.
        The model itself never changes.
    decimal, dates, progress
        As in `outskirts.scan`.
    **file_options
        Its `separator`, `header`, `encoding` and `sheet`.

    Returns
    -------
    Scored

    Examples
    --------
    >>> import distributed, numpy as np, outskirts
    >>> np.savetxt("rows.csv", np.random.default_rng(0).normal(size=500), header="x")
    >>> with distributed.Client(processes=False, dashboard_address=None):
    ...     model = outskirts.scan("rows.csv").model
    ...     scored = outskirts.distributed.score(model, "rows.csv", "scores")
    >>> import os; os.listdir("scores")
    ['part-00000.parquet']
    """
    require_detector(model)
    require_labelled_history(model, with_labels)
    table = PartitionedTable(data, FileOptions(**file_options), schema_of(model).expected)
    folder = check_folder(output, data)
    sizes = table.sizes(progress)
    digits = max(5, len(str(len(sizes))))
    names = [f"part-{number:0{digits}}.parquet" for number in range(len(sizes))]
    starts = accumulate(sizes, initial=1)
    settings = {"id": id, "keep": keep, "decimal": decimal, "dates": dates}, reasons, label
    task, outputs = shared(model), [dict[int, Any]()] * len(sizes)
    if (schema := schema_of(model)).histories:
        scorer = Scorer(schema, [], *settings, with_labels=with_labels)
        outputs = Shuffled(table.parts, sizes, scorer).outputs()
    with cleaning_up_when_terminated(), _filling(folder, names) as draft:
        calls = [
            (part, task, settings, start, draft / name, own)
            for part, start, name, own in zip(table.parts, starts, names, outputs, strict=False)
        ]
        results = run_each(_score, calls, "Scoring", progress)
        parts = [part for part, _ in results]
        if [part.n_rows for part in parts] != sizes:
            raise ValueError("The table changed while it was scored. Save it to files first.")
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    notes += [note for _, drift in results for note in drift][:1]
    warn_of(notes)
    top = _highest(chain.from_iterable(part.top for part in parts))
    return Scored(sum(p.n_rows for p in parts), sum(p.n_outliers for p in parts), top, notes)


def check_folder(output: PathLike, data: object) -> Path:
    """Refuse, before any work, a folder that holds something or would become part of the input."""
    target = Path(os.path.realpath(output))
    if target.exists() and (not target.is_dir() or set(os.listdir(target)) - {"lost+found"}):
        raise ValueError(f"{output} exists already. Name a new or empty folder for the scores.")
    check_writable(output)
    for place in data if isinstance(data, list | tuple) else [data]:
        if isinstance(place, str | os.PathLike) and target.is_relative_to(os.path.realpath(place)):
            raise ValueError(f"{output} is inside the input. Choose a folder elsewhere.")
    return target


@contextmanager
def _filling(folder: Path, names: list[str]) -> Iterator[Path]:
    """A hidden folder whose files of these `names` move into `folder` once the block has succeeded.

    The folder itself stays, with its owner and its mode: it may be a mount point.
    """
    is_new, draft, moved = not folder.exists(), folder / draft_name(), 0
    try:
        draft.mkdir(parents=True)
        draft.chmod(folder.stat().st_mode)  # workers that may write the one may write the other
        yield draft
        for name in names:
            (draft / name).replace(folder / name)
            moved += 1
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for name in names if moved < len(names) else ():
            (folder / name).unlink(missing_ok=True)
        if is_new and moved < len(names):
            with suppress(OSError):
                folder.rmdir()


def _score(
    part: Any,
    model: Any,
    settings: tuple[Any, ...],
    first_row: int,
    path: Path,
    outputs: dict[int, Any],
) -> tuple[Scored, list[str]]:
    """The partition's result and, apart from it, any note that its alarms run high."""
    notes, watch = list[str](), AlarmWatch([])
    known = {at: in_order(frame) for at, frame in outputs.items()}
    scorer = replace(Scorer(schema_of(model), notes, *settings), watch=watch, outputs=known)
    top: list[Row] = []

    def watched(batch: Batch) -> Batch:
        top[:] = _highest(
            chain(top, _top_rows(batch, top[-1].score if len(top) == TOP_ROWS else -np.inf))
        )
        return batch

    with reading(part, notes) as tables:
        write_batches(path, map(watched, scorer.batches(model, tables, first_row)))
    return Scored(scorer.n_rows, scorer.n_alarms, top, notes), watch.notes


def _top_rows(batch: Any, to_beat: float) -> Iterator[Row]:
    names = list(batch)
    ids = batch[names[1]] if names[1] != "score" else None
    high = np.flatnonzero(batch["score"] > to_beat)
    for at in high[np.argsort(-batch["score"][high], kind="stable")[:TOP_ROWS]].tolist():
        yield Row(
            row=int(batch["row"][at]),
            id=None if ids is None else ids[at].as_py(),
            score=float(batch["score"][at]),
            p_value=float(batch["p_value"][at]),
            outlier=bool(batch["outlier"][at]),
            label=batch["label"][at].as_py() if "label" in batch else None,
            probability=None,
            reasons=batch["reasons"][at].as_py() if "reasons" in batch else "",
        )


def _highest(rows: Iterator[Row]) -> list[Row]:
    return heapq.nlargest(TOP_ROWS, rows, key=lambda row: row.score)
