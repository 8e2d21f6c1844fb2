"""Scores a file with a fitted model, batch by batch, in constant memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..tables import EncodedTable, Schema, Table
from ..tables.columns import NumberColumn
from ..tables.features import Feature
from ..tables.respelling import respelled
from ..tables.schema import Unreadable
from ..tables.writers import Batch
from .outputs import scored_columns
from .reasons import explain_rows


def require_detector(model: Any) -> None:
    if not hasattr(model, "outlier_score"):
        raise ValueError(f"The model is a {type(model).__name__}, which is not a detector.")
    model._require_fitted()


class Scorer:
    """Turns the batches of one file into output batches, in the file's order, and keeps count."""

    def __init__(
        self,
        model: Any,
        notes: list[str],
        *,
        id: str | None = None,
        label: str | None = None,
        first_row: int = 0,
        decimal: str | None = None,
        dates: str | None = None,
        with_reasons: bool = True,
    ) -> None:
        self.n_rows = self.n_outliers = 0
        self._label, self._first_row = label, first_row
        self._has_schema = getattr(model, "schema_", None) is not None
        self.schema: Schema = model.schema_ if self._has_schema else _numeric_schema(model)
        self._model, self._notes, self._id = model, notes, id
        self._decimal, self._dates, self._with_reasons = decimal, dates, with_reasons

    def batches(self, tables: Iterable[Table]) -> Iterator[Batch]:
        unreadable = Unreadable()
        reading = id_name = None
        for table in tables:
            if reading is None:
                reading, id_name = self._reading(table), self._id_name(table)
            yield self._score(table, reading.encode(table, unreadable), id_name)
        self._notes += unreadable.notes()

    def _reading(self, first: Table) -> Schema:
        if not first.names:  # JSON Lines with no line
            return self.schema
        return respelled(self.schema, first, self._decimal, self._dates, self._notes)

    def _id_name(self, first: Table) -> str | None:
        if self._id is not None:
            return first.name_of(self._id)
        with suppress(ValueError):  # new rows need no ID
            return self.schema.identifier and first.name_of(self.schema.identifier)
        return None

    def _score(self, table: Table, rows: Any, id_name: str | None) -> Batch:
        model, encoded = self._model, EncodedTable(rows, self.schema)
        scores = model.outlier_score(encoded) if len(rows) else np.empty(0)
        is_outlier = scores > model.threshold_
        ids = [] if id_name is None else table.texts(id_name)
        positions = self._first_row + self.n_rows + np.arange(len(rows))
        batch = scored_columns(
            positions, id_name, ids, scores, model.p_value_of(scores), is_outlier
        )
        if self._label is not None:
            batch["label"] = table.texts(self._label)
        if self._with_reasons:
            batch["reasons"] = reasons = [""] * len(rows)
            outliers = np.flatnonzero(is_outlier)
            for row, why in zip(
                outliers, explain_rows(model, table, encoded, outliers), strict=True
            ):
                reasons[row] = why.text
        self.n_rows += len(rows)
        self.n_outliers += int(is_outlier.sum())
        return batch


def _numeric_schema(model: Any) -> Schema:
    """For a model fitted on numbers: by its frame's names, or else as a file without a header."""
    numbered = map(str, range(1, model.n_features_in_ + 1))
    names = list(getattr(model, "feature_names_in_", numbered))
    columns = [NumberColumn(name, [], ".", "") for name in names]
    features = [Feature("value", (name,)) for name in names]
    return Schema(dict.fromkeys(names, "number"), columns, features, None)
