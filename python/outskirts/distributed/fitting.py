"""`fit`: count the labels, fetch a sample, fit on it here, and calibrate on the cluster."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from outskirts import _core
from outskirts._base.rules import check, whole
from outskirts._base.types import Floats, Progress
from outskirts._base.wording import warn_of
from outskirts.distributed.cluster import run_each, shared, shared_value
from outskirts.distributed.histories import Shuffled
from outskirts.distributed.partitions import PartitionedTable
from outskirts.distributed.sampling import (
    Picks,
    by_partition,
    draw,
    rows_since,
    sample_of,
    scores_of,
)
from outskirts.findings.methods import DEFAULT_METHOD, make_detector
from outskirts.findings.preparation import (
    Prepared,
    TableOptions,
    check_options,
    file_options,
    label_coding,
    prepare,
)
from outskirts.findings.scoring import Scorer
from outskirts.io.arrow import concatenate
from outskirts.io.table import Table
from outskirts.tables.fitting import Whole
from outskirts.tables.labels import describe_labels
from outskirts.tables.schema import Schema

SAMPLE_ROWS = 200_000
CALIBRATION_ROWS = 1_000_000


class Fitted(NamedTuple):
    """What `fit` returns.

    Attributes
    ----------
    model : detector
        It scores on one machine too.
    n_rows, sample_rows, calibration_rows : int
        The table's rows, those fitted on, and the further ones that set the threshold.
    labels : str or None
        What the label column's values were taken to mean, and how many there are.
    notes : list of str
        What was guessed or left out.

    Examples
    --------
    >>> import distributed, numpy as np, outskirts
    >>> np.savetxt("rows.csv", np.random.default_rng(0).normal(size=500), header="x")
    >>> with distributed.Client(processes=False, dashboard_address=None):
    ...     fitted = outskirts.distributed.fit("rows.csv", sample_rows=200)
    >>> fitted.n_rows, fitted.sample_rows, fitted.calibration_rows
    (500, 200, 300)
    """

    model: Any
    n_rows: int
    sample_rows: int
    calibration_rows: int
    labels: str | None
    notes: list[str]


def fit(
    data: object,
    label: str | int | None = None,
    *,
    sample_rows: int = SAMPLE_ROWS,
    calibration_rows: int = CALIBRATION_ROWS,
    method: Any = DEFAULT_METHOD,
    false_alarm_rate: float | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[TableOptions],
) -> Fitted:
    """Fit a detector on a partitioned table, through the current Dask client.

    Parameters
    ----------
    data : Dask frame, path or list of paths
        A path is a file, a folder or a pattern.
    label : str or int, optional
        The column that flags known outliers.
    sample_rows : int, default=200000
        The most rows that are fetched to this machine and fitted on.
    calibration_rows : int, default=1000000
        The most further unflagged rows that set the threshold.
    method, false_alarm_rate, random_state, n_jobs, progress, **options
        As in `outskirts.scan`.

    Returns
    -------
    Fitted

    Examples
    --------
    >>> import distributed, numpy as np, outskirts
    >>> np.savetxt("rows.csv", np.random.default_rng(0).normal(size=500), header="x")
    >>> with distributed.Client(processes=False, dashboard_address=None):
    ...     model = outskirts.distributed.fit("rows.csv").model
    >>> model.score_one({"x": 9}).outlier
    True
    """
    rules = {"sample_rows": whole(100), "calibration_rows": whole(0)}
    check(rules, sample_rows=sample_rows, calibration_rows=calibration_rows)
    check_options(options, label)
    settings = {"false_alarm_rate": false_alarm_rate, "random_state": random_state}
    model = make_detector(method, **settings, n_jobs=n_jobs, progress=progress)
    label = None if label is None else str(label)
    table = PartitionedTable(data, file_options(options))

    census = table.census(label, progress)
    table.require_same_columns(census)
    counts: Counter[str] = sum((part.labels for part in census), Counter())
    if not counts:
        raise ValueError("The table has no data rows.")
    # The coding is settled on the whole table, since a partition may lack any value.
    signs = {} if label is None else label_coding(label, options).signs(counts)
    flags = {text for text, sign in signs.items() if sign == -1}
    flagged = [sum(part.labels[text] for text in flags) for part in census]
    others = [part.n_rows - count for part, count in zip(census, flagged, strict=True)]
    training, calibrating = _draw(flagged, others, sample_rows, calibration_rows, random_state)

    calls = [(part, label, flags, picks) for part, picks in zip(table.parts, training, strict=True)]
    pieces = run_each(sample_of, calls, "Drawing a sample", progress)
    sample = concatenate(batch for piece in pieces for batch in piece)
    sizes = [part.n_rows for part in census]
    prepared = _prepared(sample, table, sizes, label, options, model)
    notes = [note for part in census for note in part.notes] + prepared.notes
    warn_of(notes)
    prepared.fit(model)

    pipeline, run = model._pipeline, model._run()
    # Scored as new ones, the sample's rows would vouch for themselves.
    seen = _core.validation.SeenRows(prepared.rows, model.held_out_scores_, run)
    # A row that is drawn alone has lost its history.
    unseen = 0 if prepared.schema.histories else sum(len(own.others) for own in calibrating)
    if unseen:
        task = shared(model)
        pairs = zip(table.parts, calibrating, strict=True)
        jobs = [(part, task, label, flags, picks) for part, picks in pairs if len(picks.others)]
        scores = np.concatenate(run_each(scores_of, jobs, "Calibrating the threshold", progress))
        pipeline = replace(pipeline, calibrator=pipeline.calibrator.pooled(scores, run))
    model._set_fitted(_pipeline=replace(pipeline, seen_rows=seen))
    labels = None if label is None else describe_labels(sample.name_of(label), counts, signs)
    return Fitted(model, counts.total(), len(prepared.rows), unseen, labels, notes)


def _prepared(
    sample: Table,
    table: PartitionedTable,
    sizes: list[int],
    label: str | None,
    options: TableOptions,
    model: Any,
) -> Prepared:
    """The sample, with its history from the whole table; or, for a series, the latest rows."""
    share, run = sample.n_rows / sum(sizes), model._run()
    if share == 1:
        return prepare(sample, label, options, run, model, is_part=True)

    def remembered(schema: Schema, records: Floats) -> list[Floats]:
        scorer = Scorer(schema, [], options, False, with_labels=model.uses_labels and bool(label))
        return Shuffled(table.parts, sizes, scorer).remember(records, model.progress)

    prepared = prepare(sample, label, options, run, model, Whole(share, remembered), is_part=True)
    if prepared.times is None or model._taking == "none":
        return prepared
    since = np.nanquantile(prepared.times, 1 - share)
    schema = shared_value(prepared.schema)
    calls = [(part, schema, since) for part in table.parts]
    pieces = run_each(rows_since, calls, "Drawing the latest rows", model.progress)
    latest = [batch for piece in pieces for batch in piece]
    if sum(batch.n_rows for batch in latest) > 1:
        recent = prepare(concatenate(latest), label, options, run, model, is_part=True)
        if recent.schema.series and recent.schema.series.spoken_for:
            return recent
    return prepared


def _draw(
    flagged: list[int], others: list[int], sample_rows: int, calibration_rows: int, seed: int | None
) -> tuple[list[Picks], list[Picks]]:
    """Each partition's rows to fit on, and its rows to calibrate on."""
    random = np.random.default_rng(seed)
    # Flags are rare and tell most, so up to a quarter of the sample is theirs in any case.
    in_proportion = sample_rows * sum(flagged) // (sum(flagged) + sum(others))
    flags = draw(flagged, max(sample_rows // 4, in_proportion), random)
    count = sample_rows - len(flags)
    rest = draw(others, count + calibration_rows, random)
    training = map(
        Picks, by_partition(flags, flagged), by_partition(rest[:count], others), strict=True
    )
    return list(training), [Picks(flags[:0], rows) for rows in by_partition(rest[count:], others)]
