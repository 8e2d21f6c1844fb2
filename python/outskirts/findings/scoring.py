"""From batches of raw rows to batches of output, for `score`, `stream` and Dask alike."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from outskirts._base.types import Floats, Integers
from outskirts._base.wording import Tally
from outskirts.detectors.base import OutlierDetector
from outskirts.findings.alarm_watch import AlarmWatch
from outskirts.findings.reasons import explain_rows
from outskirts.io.arrow import as_text, text_array
from outskirts.io.cells import Cells
from outskirts.io.spelling import name_key
from outskirts.io.table import Table, match_names
from outskirts.io.writers import Batch
from outskirts.pipeline import Answers
from outskirts.tables.schema import Schema

_OWN_NAMES = {"row", "score", "p value", "outlier", "label", "probability", "reasons"}


def require_detector(model: Any) -> None:
    if not isinstance(model, OutlierDetector):
        raise ValueError(f"The model is a {type(model).__name__}, which is not a detector.")
    model._require_fitted()


def schema_of(model: OutlierDetector) -> Schema:
    """A model that was fitted on an array reads a file as one without a header."""
    return model.schema_ or Schema.of_numbers(list(map(str, range(1, model.n_features_in_ + 1))))


def first_columns(numbers: Integers, id_name: str | None, ids: Cells, answers: Answers) -> Batch:
    """What every output starts with. `numbers` count the rows from 1."""
    columns: dict[str, Any] = {"row": numbers}
    if id_name is not None:
        columns[f"{id_name} (id)" if name_key(id_name) in _OWN_NAMES else id_name] = as_text(ids)
    return columns | dict(zip(("score", "p_value", "outlier"), answers, strict=True))


@dataclass
class Scorer:
    """Scores one source in its order, in constant memory, and keeps count.

    `stated` holds the options `id`, `decimal` and `dates`, and `label` names a column to copy.
    """

    schema: Schema
    notes: list[str]
    stated: Mapping[str, Any]
    with_reasons: bool
    label: str | None = None
    watch: AlarmWatch | None = None
    id: str | None = None
    n_rows: int = 0
    n_alarms: int = 0
    _is_adapted: bool = False

    def batches(self, model: Any, tables: Iterable[Table], first_row: int = 1) -> Iterator[Batch]:
        model = model._snapshot()
        for table, rows in self.encoded(tables):
            yield self.output(model, table, rows, first_row + self.n_rows + np.arange(len(rows)))
        if self.watch:
            self.watch.judge(model)

    def encoded(self, tables: Iterable[Table]) -> Iterator[tuple[Table, Floats]]:
        unreadable = Tally("cell")
        for table in tables:
            # A frame made from an array has its columns numbered from 0, and a file from 1.
            if table.is_nameless and "0" in self.schema.roles:
                table = self.schema.by_position(table)
            self.adapt_to(table)
            yield table, self.schema.encode_table(table, unreadable)
        self.notes += unreadable.notes()

    def adapt_to(self, table: Table) -> None:
        """The first rows show how the source writes its cells, and whether it has the ID."""
        if self._is_adapted or not table.columns:
            return
        self.schema, self._is_adapted = self.schema.adapted_to(table, self.stated, self.notes), True
        if self.stated.get("id") is not None:
            self.id = table.name_of(self.stated["id"])
        elif self.schema.identifier is not None:
            (self.id,) = match_names([self.schema.identifier], table.columns, required=False)

    def output(
        self, model: Any, table: Table, rows: Floats, numbers: Integers, scores: Any = None
    ) -> Batch:
        """`scores` are given for rows that the model was fitted on."""
        pipeline, run = model._pipeline, model._run()
        if scores is None:
            scores = pipeline.score(rows, run) if len(rows) else np.empty(0)
        answers = pipeline.answers(scores, model._rate(), run)
        if self.watch:
            self.watch.add(model, rows, numbers, answers.alarms)
        ids = table.columns.get(self.id or "", np.full(len(rows), np.nan))
        batch = dict(first_columns(numbers, self.id, ids, answers))
        if self.label is not None:
            batch["label"] = as_text(table.column(self.label))
        alarms = np.flatnonzero(answers.alarms)
        if self.with_reasons:
            found = explain_rows(pipeline, self.schema, table, rows, alarms, run)
            texts = text_array(["", *(why.text for why in found)])
            batch["reasons"] = texts.take(np.cumsum(answers.alarms) * answers.alarms)
        self.n_rows += len(rows)
        self.n_alarms += len(alarms)
        return batch
