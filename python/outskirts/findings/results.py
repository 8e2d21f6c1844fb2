"""`Findings`: what a scan found."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tables.cells import Floats, as_list, text_of
from ..tables.writers import Batch, write_batches
from .methods import Progress
from .outputs import PathLike, check_outputs, scored_columns
from .preparation import Prepared
from .reasons import Explanation, explain_rows

# Reasons are costly, so ordinary rows get none, apart from the top of the ranking.
_ALWAYS_EXPLAINED = 100
_BATCH_ROWS = 20_000


class Row(NamedTuple):
    """One row's result. `row` counts data rows from 1. What does not apply is None."""

    row: int
    id: str | None
    score: float
    p_value: float
    outlier: bool
    label: str | None
    probability: float | None
    reasons: str


class Suspects(NamedTuple):
    """Rows whose label is probably wrong, the likeliest first, and the estimated error rates."""

    wrong_flags: list[Row]
    missed_outliers: list[Row]
    wrong_flag_rate: float | None
    missed_rate: float | None


class Findings:
    """The result of `scan`. Arrays are in the table's row order.

    Attributes
    ----------
    model : the fitted detector, which takes raw rows and frames.
    scores, p_values, is_outlier : each row judged by a model that did not learn from it.
    probabilities : of being an outlier, given the label too; None if the method has none.
    ranking : row positions from 0, the highest score first.
    roles : each column's role.
    notes : what was guessed or left out, and what looks wrong with the table.
    """

    def __init__(self, prepared: Prepared, model: Any, progress: Progress | None = None) -> None:
        self.model = model
        self.title, self.notes, self.labels = prepared.title, prepared.notes, prepared.labels
        self.encoded = prepared.encoded
        self.roles = self.encoded.schema.roles
        self.scores: Floats = model.held_out_scores_
        self.threshold = float(model.threshold_)
        self.p_values: Floats = model.p_value_of(self.scores)
        self.is_outlier: NDArray[np.bool_] = self.scores > self.threshold
        self.probabilities: Floats | None = getattr(model, "outlier_proba_", None)
        self.ranking = np.argsort(-self.scores, kind="stable")
        self._table, self._progress = prepared.table, progress
        self._path = (
            prepared.path if prepared.path in (None, "-") else os.path.abspath(prepared.path)
        )
        self._explanations: dict[int, Explanation] = {}

    def outliers(self, top: int | None = None) -> list[Row]:
        """The rows above the threshold, highest score first; or the `top` highest in any case."""
        _check_top(top)
        return self._rows(self.ranking[: self.is_outlier.sum() if top is None else top])

    def suspect_labels(self, top: int | None = None) -> Suspects:
        """Flagged rows that look normal, and other rows that look like outliers."""
        _check_top(top)
        wrong, missed, wrong_rate, missed_rate = self.suspect_positions
        return Suspects(self._rows(wrong[:top]), self._rows(missed[:top]), wrong_rate, missed_rate)

    @cached_property
    def suspect_positions(self) -> tuple[Any, Any, float | None, float | None]:
        """`suspect_labels` with row positions from 0, and without the cost of reasons."""
        if self.labels is None:
            raise ValueError("There are no labels to suspect. Pass label= to scan.")
        flagged = self.labels.y == -1
        if hasattr(self.model, "suspect_labels") and flagged.any():
            wrong, missed, wrong_rate, missed_rate = self.model.suspect_labels()
            return wrong, missed, wrong_rate, missed_rate
        # With no model of the label noise, suspects are where labels and scores plainly disagree.
        ordinary = (flagged & (self.p_values > 0.5))[self.ranking]
        unflagged = (~flagged & self.is_outlier)[self.ranking]
        return self.ranking[ordinary][::-1], self.ranking[unflagged], None, None

    def relevances(self) -> dict[str, float]:
        """Each column's share in telling outliers from the rest, the largest first."""
        learnt = self.labels is not None and (self.labels.y == -1).any()
        if learnt and hasattr(self.model, "relevances_"):
            weights = np.asarray(self.model.relevances_)
        else:
            weights = np.zeros(len(self.encoded.schema.names))
            top = self.ranking[: np.clip(self.is_outlier.sum(), 10, _ALWAYS_EXPLAINED)]
            for explanation in self._explain(top):
                total = sum(explanation.effects.values())
                for column, effect in explanation.effects.items():
                    weights[column] += effect / total
        shares = weights / (weights.sum() or 1)
        names = self.encoded.schema.names
        return {names[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}

    def write(self, path: PathLike) -> None:
        """Write every row, ranked, as .csv, .tsv, .jsonl or .parquet; "-" is standard output."""
        check_outputs([path], [self._path])
        self._explain(self.ranking[: self._n_explained])
        write_batches(path, self._batches())

    def report(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        from .report import findings_page, write_page

        check_outputs([path], [self._path])
        write_page(path, findings_page(self))

    def summary(self, top: int = 10) -> str:
        """What the command line prints."""
        from .summary import findings_text

        return findings_text(self, top)

    def __repr__(self) -> str:
        return f"<Findings: {self.is_outlier.sum():,} outliers in {len(self.scores):,} rows>"

    @property
    def _n_explained(self) -> int:
        return max(int(self.is_outlier.sum()), _ALWAYS_EXPLAINED)

    @cached_property
    def _ids(self) -> list[Any]:
        name = self.encoded.schema.identifier
        return [] if name is None else as_list(self._table.column(name))

    def _explain(self, positions: NDArray[np.intp]) -> list[Explanation]:
        known = self._explanations
        new = [row for row in positions.tolist() if row not in known]
        found = explain_rows(self.model, self._table, self.encoded, np.array(new), self._progress)
        known.update(zip(new, found, strict=True))
        return [known[row] for row in positions.tolist()]

    def _rows(self, positions: NDArray[np.intp]) -> list[Row]:
        return [
            Row(
                row=row + 1,
                id=text_of(self._ids[row]) if self._ids else None,
                score=float(self.scores[row]),
                p_value=float(self.p_values[row]),
                outlier=bool(self.is_outlier[row]),
                label=self.labels.given[row] if self.labels else None,
                probability=None if self.probabilities is None else float(self.probabilities[row]),
                reasons=explanation.text,
            )
            for row, explanation in zip(positions.tolist(), self._explain(positions), strict=True)
        ]

    def _batches(self) -> Iterator[Batch]:
        explained = self._n_explained
        for start in range(0, len(self.ranking), _BATCH_ROWS):
            rows = self.ranking[start : start + _BATCH_ROWS]
            ids = [text_of(self._ids[row]) for row in rows.tolist()] if self._ids else []
            results = self.scores[rows], self.p_values[rows], self.is_outlier[rows]
            batch = scored_columns(rows, self.encoded.schema.identifier, ids, *results)
            if self.labels is not None:
                batch["label"] = [self.labels.given[row] for row in rows.tolist()]
            if self.probabilities is not None:
                batch["probability"] = self.probabilities[rows]
            reasons = [why.text for why in self._explain(rows[: max(explained - start, 0)])]
            yield batch | {"reasons": reasons + [""] * (len(rows) - len(reasons))}


def _check_top(top: int | None) -> None:
    if top is not None and top < 0:
        raise ValueError(f"top must be 0 or more, not {top}.")
