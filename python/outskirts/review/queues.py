"""The three orders in which rows are offered."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._audit import audit
from outskirts._base.types import Floats, Integers, Mask, Run
from outskirts.findings.results import Findings
from outskirts.review.stopping import SAMPLE
from outskirts.verdicts.entries import OUTLIER, SKIP

UNCHECKED, DOUBTS = "unchecked", "doubts"
QUEUES = UNCHECKED, DOUBTS, SAMPLE
# Of the labels that the audit doubts most, so many are judged again by the verdicts.
_DOUBTS_RECONSIDERED = 1_000


class Queues:
    """Each method takes the verdicts in force, and gives rows with their chances of a find."""

    def __init__(self, found: Findings, seed: int, run: Run) -> None:
        prepared, n_rows = found._prepared, len(found.scores)
        self._y = y = np.full(n_rows, np.nan) if found.labels is None else found.labels.y
        self.is_labelled, self._scores = prepared.is_checked, found.scores
        self._run: Run = run[0], None
        self._probabilities = found.probabilities
        if self._probabilities is None:
            self._probabilities = audit(y, found.scores).probabilities
        schema, cells = prepared.schema, prepared.table.columns
        keys = [schema.by_name[name].many(cells[name]) for name in schema.entities]
        self._picker = _core.review.Picker(
            prepared.rows,
            schema.categorical,
            found.scores,
            self._probabilities,
            np.flatnonzero(y == -1),
            np.flatnonzero((y == 1) & self.is_labelled),
            np.reshape(keys, (len(keys), n_rows)),
            np.empty(0) if prepared.times is None else prepared.times,
            seed,
            run,
        )

    def unchecked(self, verdicts: Mapping[int, str], count: int) -> tuple[Integers, Floats]:
        is_open = _without(~self.is_labelled, verdicts)
        return self._picker.next(_arrays_of(verdicts), is_open, count, self._run)

    def doubts(self, verdicts: Mapping[int, str], count: int) -> tuple[Integers, Floats]:
        def most_doubted(rows: Integers, chances: Any, most: int) -> tuple[Integers, Floats]:
            signs = self._y[rows]
            doubts = np.where(signs == -1, 1 - chances, chances)
            near = np.flatnonzero(doubts >= np.sort(doubts)[-most:].min(initial=1))
            order = near[np.lexsort((-(signs * self._scores[rows])[near], -doubts[near]))[:most]]
            return rows[order], chances[order]

        rows = np.flatnonzero(_without(~np.isnan(self._y), verdicts))
        rows = most_doubted(rows, self.chances_of(rows), max(count, _DOUBTS_RECONSIDERED))[0]
        chances = self._picker.probabilities_of(rows, _arrays_of(verdicts), self._run)
        return most_doubted(rows, chances, count)

    def sample(
        self, verdicts: Mapping[int, str], count: int, shuffled: Integers
    ) -> tuple[Integers, Floats]:
        rows = shuffled[_without(~self.is_labelled, verdicts)[shuffled]][:count]
        return rows, self.chances_of(rows)

    def chances_of(self, rows: Integers) -> Floats:
        """By the audit alone."""
        chances: Floats = np.asarray(self._probabilities)[rows]
        return chances

    def most_like(self, row: int, verdicts: Mapping[int, str], count: int) -> Integers:
        """Other rows that have a verdict."""
        others: Integers = (judged := _arrays_of(verdicts)[0])[judged != row]
        likeness = self._picker.likeness_to(row, others, self._run)
        return others[np.argsort(-likeness, kind="stable")[:count]]


def _without(among: Mask, verdicts: Mapping[int, str]) -> Mask:
    among[list(verdicts)] = False
    return among


def _arrays_of(verdicts: Mapping[int, str]) -> tuple[Integers, Mask]:
    rows = [row for row, verdict in verdicts.items() if verdict != SKIP]
    return np.array(rows, np.int64), np.array([verdicts[row] == OUTLIER for row in rows], bool)
