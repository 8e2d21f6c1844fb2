"""`compare`: the detectors side by side, cross-validated on a table's labels."""

import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from outskirts import _core
from outskirts._base.files import check_outputs
from outskirts._base.native import NO_ROWS, ONE_THREAD, run_with, seed_from, tell
from outskirts._base.types import Floats, Integers, PathLike, Progress
from outskirts._base.wording import counted, quoted, warn_of
from outskirts._results import Compared, MethodResult
from outskirts.findings.methods import DEFAULT_METHOD, METHODS, make_detector, method_name
from outskirts.findings.preparation import TableOptions, prepare
from outskirts.findings.unseen import rank_shares
from outskirts.model_selection import Curves, sample_with_flags
from outskirts.report.text import comparison_text
from outskirts.tables.encoder import Encoded
from outskirts.tables.planning.selection import suits_any_method
from outskirts.tables.schema import Schema
from outskirts.tables.training import dependence_of


@dataclass(frozen=True, repr=False)
class Comparison(Compared):
    """The result of `compare`.

    Parameters
    ----------
    title, design, results, notes, path
        `compare` passes the attributes.

    Attributes
    ----------
    results : list
        Each has `method`, `uses_labels`, `auc`, `average_precision`, `fit_seconds` and `curves`.
        The best average precision comes first.
    title, design : str
        The table's name, and how the methods were judged.
    notes : list of str
        What was guessed or left out.
    path : str or None
        The table's file.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> outskirts.findings.compare(table, "fraud", methods=["knn"]).design
    '3-fold cross-validation on 400 rows: 12 flagged against 388 labelled normal.'
    """

    path: str | None

    def report(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        from outskirts.report.html import comparison_page, write_page

        check_outputs([path], [self.path])
        write_page(path, comparison_page(self))

    def summary(self) -> str:
        """What the command line prints."""
        return comparison_text(self)

    __repr__ = summary


def compare(
    data: object,
    label: str | int,
    *,
    methods: Iterable[str] | None = None,
    folds: int = 3,
    max_rows: int = 10_000,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Cross-validate detectors on a table's own labels.

    Parameters
    ----------
    data, label
        As in `scan`, but the label is needed.
    methods : list of str, optional
        By default all.
    folds : int, default=3
        The number of folds. Copies, and stretches of a series, stay in one fold.
    max_rows : int, default=10000
        A longer table is sampled, with enough of its flagged rows however rare they are.
    random_state, n_jobs, progress, **options
        As in `scan`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=400) + 9 * (np.arange(400) < 20)
    >>> table = {"amount": amounts, "fraud": np.arange(400) < 12}
    >>> best = outskirts.findings.compare(table, "fraud", methods=["detector", "knn"]).results[0]
    >>> best.auc > 0.9
    True
    """
    chosen = [methods] if isinstance(methods, str) else methods or METHODS
    names = list(dict.fromkeys(map(method_name, chosen)))
    if folds < 2 or max_rows < 2 * folds:
        raise ValueError("Cross-validation needs at least 2 folds, and 2 rows for each fold.")
    prepared = prepare(data, label, options, run_with(n_jobs, progress), METHODS[DEFAULT_METHOD])
    warn_of(prepared.notes)
    if prepared.labels is None:
        raise ValueError("Comparing methods needs labels. Pass `label=`.")
    kept = sample_with_flags(prepared.labels.y, max_rows, min(200, max_rows // 2), random_state)
    times = None if prepared.times is None else prepared.times[kept]
    table = Encoded(prepared.rows[kept], prepared.schema)
    y = prepared.labels.y[kept]
    # Where only outliers are marked, the unlabelled rows stand in for the normal ones.
    has_normals = (y == 1).sum() >= folds
    judged = ~np.isnan(y) if has_normals else np.ones(len(y), bool)
    flagged = y[judged] == -1
    if min(flagged.sum(), (~flagged).sum()) < folds:
        raise ValueError(
            f"{folds} folds need at least {folds} flagged and {folds} other rows, but "
            f"{quoted(prepared.labels.name)} has {flagged.sum()} and {(~flagged).sum()}."
        )
    flags = np.flatnonzero(y == -1)
    groups = dependence_of(table._replace(times=times), NO_ROWS, flags, ONE_THREAD).groups
    fold_of = _core.validation.folds_of(groups, flags, folds, seed_from(random_state))

    results, notes = [], prepared.notes
    for done, name in enumerate(names):
        tell(progress, "Comparing methods", done / len(names))
        model = make_detector(name, random_state=random_state, n_jobs=n_jobs)
        seconds: list[float] = []
        try:
            ranks = _core.validation.cross_fit(
                fold_of, partial(_fold_ranks, model, _seen_by(model, table), y, seconds), ONE_THREAD
            )
        except ValueError as error:
            notes.append(f"{name} was left out: {error}")
            warn_of(notes[-1:])
            continue
        curves = Curves.of(y[judged], ranks[judged], "normal")
        figures = curves.auc, curves.average_precision, sum(seconds) / len(seconds)
        results.append(MethodResult(name, model.uses_labels, *figures, curves))
    if not results:
        raise ValueError(f"No method could be fitted. {notes[-1]}")

    total = len(prepared.labels.y)
    rows = counted(total, "row") if len(y) == total else f"a sample of {len(y):,} of {total:,} rows"
    design = (
        f"{folds}-fold cross-validation on {rows}: {flagged.sum():,} flagged against "
        f"{(~flagged).sum():,} {'labelled normal' if has_normals else 'not flagged'}."
    )
    results.sort(key=lambda result: -result.average_precision)
    return Comparison(prepared.title, design, results, notes, prepared.source.path)


def _seen_by(model: Any, table: Encoded) -> Encoded:
    """The table has the default detector's context. Other methods get the part that suits them."""
    schema = cast(Schema, table.encoder)
    if model._taking == "uses" or schema.context is None:
        return table
    kept = [
        at
        for at, feature in enumerate(schema.features)
        if feature.use.is_described
        or (feature.tell and suits_any_method(feature.use, model.uses_labels))
    ]
    categorical = [place for place, at in enumerate(kept) if at in schema.categorical]
    schema = Schema.of_numbers([schema.names[at] for at in kept], categorical)
    return Encoded(table.rows[:, kept], schema)


def _fold_ranks(
    model: Any, table: Encoded, y: Floats, seconds: list[float], kept: Integers, held_out: Integers
) -> Floats:
    """Each fold's model has a scale of its own; ranks from 0 to 1 can be pooled."""
    start = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about thresholds, which curves do not use
        model.fit(table._replace(rows=table.rows[kept]), y[kept])
    seconds.append(time.perf_counter() - start)
    return rank_shares(model.outlier_score(table._replace(rows=table.rows[held_out])))
