"""Why a row scores high, in the table's own names and units."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple, cast

import numpy as np

from outskirts._base.native import tell
from outskirts._base.threads import mapped_in_core
from outskirts._base.types import Floats, Integers, Run
from outskirts.io.cells import as_list
from outskirts.io.spelling import text_of
from outskirts.io.table import Table
from outskirts.pipeline import Pipeline, Reason
from outskirts.tables.columns import CategoryColumn, KeyColumn
from outskirts.tables.encoder import Encoded
from outskirts.tables.schema import Schema
from outskirts.tables.transforms.base import Cell

_MOST_REASONS = 3
_ROWS_PER_STEP = 500
# A reason weaker than this share of a row's strongest would only distract.
_LEAST_SHARE = 0.1


class Explanation(NamedTuple):
    phrases: list[str]
    reasons: list[Reason]  # some may have no phrase
    leading: Reason | None  # the first phrase's

    @property
    def text(self) -> str:
        return "; ".join(self.phrases)


def explain_rows(
    pipeline: Pipeline, encoded: Encoded, table: Table, picks: Integers, run: Run
) -> list[Explanation]:
    """One explanation for each of `picks`, which are positions in `table` and `encoded` alike."""
    explanations: list[Explanation] = []
    # Several features of a context may have one reason, or none.
    sought = _MOST_REASONS if encoded.details is None else 3 * _MOST_REASONS
    parts = [picks[at : at + _ROWS_PER_STEP] for at in range(0, len(picks), _ROWS_PER_STEP)]

    def reasons_of(part: Integers, own: Run) -> list[list[Reason]]:
        return pipeline.reasons(encoded.rows[part], sought, own)

    # The next parts' reasons are sought while this one's are worded.
    ahead = mapped_in_core(reasons_of, parts, run[0] if len(parts) > 1 else 1, (run[0], None))
    for part, found in zip(parts, ahead, strict=True):
        tell(run[1], "Finding reasons", len(explanations) / len(picks))
        for reasons, row in zip(found, _rows(pipeline, encoded, table, part), strict=True):
            phrases: list[str] = []
            leading: Reason | None = None
            for reason in reasons:
                if len(phrases) == _MOST_REASONS or (
                    leading and reason.effect < _LEAST_SHARE * leading.effect
                ):
                    break
                if (phrase := row.phrase(reason)) and phrase not in phrases:
                    phrases.append(phrase)
                    leading = leading or reason
            explanations.append(Explanation(phrases, reasons, leading))
    return explanations


def worded(
    found: list[list[Reason]], pipeline: Pipeline, encoded: Encoded, table: Table
) -> list[list[Reason]]:
    """Each row's reasons, with their texts and with names in place of the categories' codes."""
    rows = _rows(pipeline, encoded, table, np.arange(len(found)))
    return [list(map(row.worded, reasons)) for reasons, row in zip(found, rows, strict=True)]


def stated(schema: Schema, column: int, value: float, cell: Cell) -> str:
    """As in "amount = 1,240"."""
    feature = schema.features[column]
    name, quote = feature.title, feature.quote
    shown = quote(value, cell(feature.source)) if quote else schema.display(column, value)
    return f"{name} = {shown}" if feature.has_units else name


def raw_cells(schema: Schema, table: Table, picks: Integers) -> list[Cell]:
    """For each of `picks`. A column that the table has not kept gives None."""
    spelled, columns = schema.spellings(table.columns, False), dict[str, list[Any]]()

    def cell_of(at: int, name: str) -> Any:
        if name not in columns and name in spelled:
            columns[name] = as_list(table.columns[spelled[name]].take(picks))
        return columns[name][at] if name in columns else None

    return [partial(cell_of, at) for at in range(len(picks))]


class _Row(NamedTuple):
    schema: Schema
    usual: Callable[[int, bool], str]
    features: list[float]
    details: list[float]
    cell: Cell

    def worded(self, reason: Reason) -> Reason:
        feature, text = self.schema.features[reason.column], self.phrase(reason)
        if feature.is_categorical:
            column, usual = self.schema.by_name[feature.source], feature.display(reason.low)
            is_own = isinstance(column, CategoryColumn | KeyColumn)
            name = text_of(self.cell(column.name)) if is_own else feature.display(reason.value)
            usual = "" if isinstance(column, KeyColumn) else usual
            reason = reason._replace(value=name, low=usual, high=usual)
        reason.text = text or f"{reason.name} = {feature.display(reason.value)}"
        return reason

    def phrase(self, reason: Reason) -> str:
        column, _, value, low, high, _ = reason
        if in_words := self.schema.features[column].tell:
            return in_words(self.features, self.details, self.cell)
        usual = self.usual(column, low <= value <= high)
        return stated(self.schema, column, value, self.cell) + usual


def _usual_text(schema: Schema, usual_values: Floats, column: int, is_within: bool) -> str:
    """What follows a value, as in " (usually 3 to 8)"."""
    feature, values = schema.features[column], usual_values[:, column].tolist()
    low, typical, high = (schema.display(column, value) for value in values)
    if feature.is_categorical:
        return (
            "" if isinstance(schema.by_name[feature.source], KeyColumn) else f" (most often {low})"
        )
    if feature.usual:
        return f" ({feature.usual})"
    if is_within and values[0] < values[2]:
        # Ordinary by itself, so the range would not show why it counts beside the other cells.
        return f" (median {typical})"
    return f" (usually {low})" if low == high else f" (usually {low} to {high})"


def _rows(pipeline: Pipeline, encoded: Encoded, table: Table, picks: Integers) -> Iterator[_Row]:
    schema, details = cast(Schema, encoded.encoder), encoded.details
    usual = cache(partial(_usual_text, schema, pipeline.detector.usual_values))
    for row, cell in zip(picks.tolist(), raw_cells(schema, table, picks), strict=True):
        if details is None:
            yield _Row(schema, usual, [], [], cell)
        else:
            yield _Row(schema, usual, encoded.rows[row].tolist(), details[row].tolist(), cell)
