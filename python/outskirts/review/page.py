"""What the review page shows, and what its keys and buttons do."""

import threading
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from outskirts._base.types import PathLike
from outskirts._base.wording import printable
from outskirts._results import Row
from outskirts.report.rendering import render
from outskirts.review.loop import Review
from outskirts.review.pictures import Pictures
from outskirts.review.stopping import SAMPLE
from outskirts.verdicts.entries import OUTLIER

_MOST_STEPS = 200  # of the curve of finds
_COMPARED_COLUMNS = 4


class Page:
    """`model` and `report` name the files that its button writes."""

    def __init__(self, review: Review, model: PathLike, report: PathLike) -> None:
        self.review, self._model, self._report = review, model, report
        self._pictures = Pictures(review._found, review._source.table)
        self._saving = threading.Lock()

    def shell(self, nonce: str, queue: str) -> str:
        has_labels = self.review._found.labels is not None
        values = {"title": self.review._source.title, "nonce": nonce, "has_labels": has_labels}
        return render("review.html", **values, queue=queue)

    def view(self, queue: str, number: int | None = None) -> str:
        """The queue's next row, or the row with this `number`."""
        review = self.review
        with review._current() as verdicts:
            rows = review.next(1, queue)
            if number is not None and [row.row for row in rows] != [number]:
                rows = review._rows(np.array([number - 1]))
            row = next(iter(rows), None)
            finds = [*accumulate((verdict == OUTLIER for verdict in verdicts.values()), initial=0)]
            looks = np.linspace(0, len(verdicts), min(len(finds), _MOST_STEPS)).round().astype(int)
            is_sampling = queue == SAMPLE or any(e.queue == SAMPLE for _, e in review._log.history)
            return render(
                "review_row.html",
                row=row,
                **({} if row is None else self._about(row, verdicts)),
                n_looks=len(verdicts),
                n_finds=finds[-1],
                curve=[(at, finds[at]) for at in looks.tolist()],
                expected=review.expected_finds(),
                bound=review.bound() if is_sampling else None,
                notes=review.notes,
            )

    def _about(self, row: Row, verdicts: Mapping[int, str]) -> dict[str, Any]:
        review, schema = self.review, self.review._found._schema
        (why,) = review._found._explain(np.array([row.row - 1]))
        named = list(dict.fromkeys(schema.source_of(reason.column) for reason in why.reasons))
        return {
            "phrases": row.evidence.split("; ") if row.evidence else why.phrases,
            "cells": review.cells(row.row),
            "leading": why.leading and not row.evidence and schema.source_of(why.leading.column),
            "pictures": self._pictures.of(row.row - 1, named, verdicts),
            "similar": [(each, review.cells(each.row)) for each in review.similar(row.row)],
            "compared": [*dict.fromkeys([*named, *schema.by_name])][:_COMPARED_COLUMNS],
        }

    def save(self) -> str:
        with self._saving:
            found = self.review.findings()
            found.model.save(self._model)
            found.report(self._report)
        return printable(f"Wrote {self._model} and {self._report}.", 1_000)
