"""From batches of raw rows to batches of output, for `score`, `stream` and Dask alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from outskirts._base.arrays import several
from outskirts._base.native import ONE_THREAD
from outskirts._base.threads import mapped_in_core
from outskirts._base.types import Floats, Integers, Run
from outskirts._base.wording import Tally
from outskirts._reasons import explain_rows
from outskirts.detectors.base import OutlierDetector
from outskirts.findings.alarm_watch import AlarmWatch
from outskirts.findings.columns import added, first_columns
from outskirts.io.arrow import as_text, text_array
from outskirts.io.table import Table, match_names
from outskirts.io.writers import Batch
from outskirts.tables.context import LEADING_CELLS, NO_VERDICTS, Context
from outskirts.tables.encoder import Encoded
from outskirts.tables.observing import verdicts_in
from outskirts.tables.schema import Schema


def require_detector(model: Any) -> None:
    if not isinstance(model, OutlierDetector):
        raise ValueError(f"The model is a {type(model).__name__}, which is not a detector.")
    model._require_fitted()


def require_labelled_history(model: Any, with_labels: bool) -> None:
    context = getattr(getattr(model, "schema_", None), "context", None)
    if with_labels and not (context and context.histories and context.coding):
        raise ValueError(
            "`with_labels=` is for a model that was scanned with a label, an entity and a time. "
            "Leave it out."
        )


def schema_of(model: OutlierDetector) -> Schema:
    """A model that was fitted on an array reads a file as one without a header."""
    return model.schema_ or Schema.of_numbers(list(map(str, range(1, model.n_features_in_ + 1))))


@dataclass
class Scorer:
    """Scores one source in its order, in constant memory, and keeps count.

    `stated` holds the options `id`, `keep`, `decimal` and `dates`, and `label` names a column to
    copy. The rows enter the model's history, `with_labels` or without, unless its `outputs` are
    given for all of them.
    """

    schema: Schema
    notes: list[str]
    stated: Mapping[str, Any]
    with_reasons: bool
    label: str | None = None
    watch: AlarmWatch | None = None
    with_labels: bool = False
    outputs: Mapping[int, Floats] = field(default_factory=dict)
    run: Run = ONE_THREAD
    threads: int = 1  # with any other number, it reads a few batches ahead
    forgets: bool = True
    id: str | None = None
    carried: Sequence[str] = ()
    n_rows: int = 0
    n_alarms: int = 0
    _is_adapted: bool = False

    def batches(self, model: Any, tables: Iterable[Table], first_row: int = 1) -> Iterator[Batch]:
        model, unreadable = model._snapshot(), Tally("cell")

        def in_order() -> Iterator[tuple[Table, Encoded, Integers]]:
            n_read = self.n_rows
            for table in map(self.adapted, tables):
                encoded = self.encoded(table, unreadable, first_row + n_read, n_read)
                yield table, encoded, first_row + n_read + np.arange(table.n_rows)
                n_read += table.n_rows

        def judged(given: tuple[Table, Encoded, Integers], run: Run) -> tuple[Batch, Floats]:
            return self._judged(model, *given, None, run), given[1].rows

        for batch, rows in mapped_in_core(judged, in_order(), self.threads, model._run()):
            yield self._counted(model, batch, rows)
        self.notes += unreadable.notes()
        if self.watch:
            self.watch.judge(model)

    def encoded(
        self, table: Table, unreadable: Tally, first_row: float = np.nan, n_read: int = 0
    ) -> Encoded:
        if not self.schema.histories:
            return self.schema.encode_table(table, unreadable, self.run)
        records = self.records_of(table, unreadable, first_row)
        outputs = {at: own[n_read:][: len(records)] for at, own in self.outputs.items()}
        outputs = outputs or self.observe(table, records, self.schema.outputs)
        return self.schema.encode_table(table, unreadable, self.run, records, outputs)

    def records_of(self, table: Table, unreadable: Tally, first_row: float = np.nan) -> Floats:
        if not table.n_rows:
            return np.empty((0, LEADING_CELLS + len(self._context.sources)))
        return self.schema.records_of(table, unreadable, first_row)

    def times_of(self, table: Table) -> Floats:
        return self.schema.times_of(table) if table.n_rows else np.empty(0)

    def verdicts_of(self, table: Table) -> Floats:
        return (
            verdicts_in(self._context, table) if self.with_labels and table.n_rows else NO_VERDICTS
        )

    def observe(
        self, table: Table, records: Floats, wanted: Sequence[list[int]] = ()
    ) -> dict[int, Floats]:
        return self._context.observe(
            records, self.verdicts_of(table), self.run, self.forgets, wanted
        )

    def forget(self, latest: float) -> None:
        self._context.forget(latest, self.run)

    @property
    def _context(self) -> Context:
        return cast(Context, self.schema.context)

    def adapted(self, table: Table) -> Table:
        # A frame made from an array has its columns numbered from 0, and a file from 1.
        if table.is_nameless and "0" in self.schema.roles:
            table = self.schema.by_position(table)
        self.adapt_to(table)
        return table

    def adapt_to(self, table: Table) -> None:
        """The first rows show how the source writes its cells, and which columns it has."""
        if self._is_adapted or not table.columns:
            return
        self.schema, self._is_adapted = self.schema.adapted_to(table, self.stated, self.notes), True
        if self.stated.get("id") is not None:
            self.id = table.name_of(self.stated["id"])
        elif self.schema.identifier is not None:
            (self.id,) = match_names([self.schema.identifier], table.columns, required=False)
        own = self.schema.carried if self.schema.context else []
        present = filter(None, match_names(own, table.columns, required=False))
        kept = table.names_of(several(self.stated.get("keep")))
        self.carried = [name for name in dict.fromkeys([*present, *kept]) if name != self.id]

    def output(
        self, model: Any, table: Table, encoded: Encoded, numbers: Integers, scores: Any = None
    ) -> Batch:
        """`scores` are given for rows that the model was fitted on."""
        batch = self._judged(model, table, encoded, numbers, scores, model._run())
        return self._counted(model, batch, encoded.rows)

    def _counted(self, model: Any, batch: Batch, rows: Floats) -> Batch:
        if self.watch:
            self.watch.add(model, rows, batch["row"], batch["outlier"])
        self.n_rows += len(rows)
        self.n_alarms += int(batch["outlier"].sum())
        return batch

    def _judged(
        self, model: Any, table: Table, encoded: Encoded, numbers: Integers, scores: Any, run: Run
    ) -> Batch:
        pipeline, rows = model._pipeline, encoded.rows
        if scores is None:
            scores = pipeline.score(rows, run) if len(rows) else np.empty(0)
        answers = pipeline.answers(scores, model._rate(), run)
        blank = np.full(len(rows), np.nan)
        ids = table.columns.get(self.id or "", blank)
        batch = first_columns(numbers, self.id, as_text(ids), answers)
        if self.label is not None:
            batch["label"] = as_text(table.column(self.label))
        if self.with_reasons:
            found = explain_rows(pipeline, encoded, table, np.flatnonzero(answers.alarms), run)
            texts = text_array(["", *(why.text for why in found)])
            batch["reasons"] = texts.take(np.cumsum(answers.alarms) * answers.alarms)
        return added(batch, {n: as_text(table.columns.get(n, blank)) for n in self.carried})
