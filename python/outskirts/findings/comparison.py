"""`compare`: the detectors side by side, cross-validated on a table's labels."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from ..detectors import METHODS
from ..model_selection import LabelStratifiedKFold
from ..tables import EncodedTable
from ..tables.cells import Floats, counted, quoted
from .curves import Curves, curves
from .methods import Progress, make_detector, method_name, tell
from .outputs import PathLike, check_outputs
from .preparation import TableOptions, prepare

CAVEAT = (
    "These figures are measured against the table's own labels. Where those are imperfect, the "
    "figures understate the truth: a detector is marked down for each outlier that the labels miss."
)


class MethodResult(NamedTuple):
    method: str
    uses_labels: bool
    auc: float
    average_precision: float
    fit_seconds: float
    curves: Curves


@dataclass(frozen=True, repr=False)
class Comparison:
    """`results` is ordered by average precision, the best first."""

    title: str
    design: str
    results: list[MethodResult]
    notes: list[str]
    path: str | None

    def report(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        from .report import comparison_page, write_page

        check_outputs([path], [self.path])
        write_page(path, comparison_page(self))

    def summary(self) -> str:
        """What the command line prints."""
        from .summary import comparison_text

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
    """Cross-validate `methods`, by default all, on at most `max_rows` rows of a table.

    The other arguments are those of `scan`.
    """
    chosen = [methods] if isinstance(methods, str) else methods or METHODS
    names = list(dict.fromkeys(map(method_name, chosen)))
    if folds < 2 or max_rows < 2 * folds:
        raise ValueError("Cross-validation needs at least 2 folds, and 2 rows for each fold.")
    prepared = prepare(data, label, options, progress)
    if prepared.labels is None:
        raise ValueError("Comparing methods needs labels. Pass --label.")
    kept = _sample(prepared.labels.y, max_rows, random_state)
    table = EncodedTable(prepared.encoded.rows[kept], prepared.encoded.schema)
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
    splitter = LabelStratifiedKFold(folds, shuffle=True, random_state=random_state)
    splits = list(splitter.split(table.rows, y))

    results, notes = [], prepared.notes
    for done, name in enumerate(names):
        ranks, seconds = np.empty(len(y)), 0.0
        try:
            for fold, (train, test) in enumerate(splits):
                tell(progress, "Comparing methods", (done + fold / folds) / len(names))
                model = make_detector(name, random_state=random_state, n_jobs=n_jobs)
                start = time.perf_counter()
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # about thresholds, which curves do not use
                    model.fit(EncodedTable(table.rows[train], table.schema), y[train])
                seconds += (time.perf_counter() - start) / folds
                ranks[test] = _ranks(
                    model.outlier_score(EncodedTable(table.rows[test], table.schema))
                )
        except ValueError as error:
            notes.append(f"{name} was left out: {error}")
            warnings.warn(notes[-1], stacklevel=2)
            continue
        curve = curves(flagged, ranks[judged])
        figures = curve.auc, curve.average_precision, seconds
        results.append(MethodResult(name, model.uses_labels, *figures, curve))
    if not results:
        raise ValueError(f"No method could be fitted. {notes[-1]}")

    total = len(prepared.labels.y)
    rows = counted(total, "row") if len(y) == total else f"a sample of {len(y):,} of {total:,} rows"
    design = (
        f"{folds}-fold cross-validation on {rows}: {flagged.sum():,} flagged against "
        f"{(~flagged).sum():,} {'labelled normal' if has_normals else 'not flagged'}."
    )
    results.sort(key=lambda result: -result.average_precision)
    path = prepared.path and os.path.abspath(prepared.path)
    return Comparison(prepared.title, design, results, notes, path)


def _sample(y: Floats, size: int, seed: int | None) -> NDArray[np.intp]:
    """Row positions at random, but with enough of the flagged rows however rare they are."""
    order = np.random.default_rng(seed).permutation(len(y))
    flagged, others = order[y[order] == -1], order[y[order] != -1]
    flagged = flagged[: max(len(flagged) * size // len(y), min(200, size // 2))]
    return np.sort(np.concatenate([flagged, others[: size - len(flagged)]]))


def _ranks(scores: Floats) -> Floats:
    """Each fold's model has a scale of its own; ranks from 0 to 1 can be pooled."""
    ordered = np.sort(scores)
    below = np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, side="right")
    return below / (2 * len(scores))
