"""Answers each row as it arrives, and learns from the rows in blocks.

Blocks are counted in rows, so no verdict depends on when its line came or where a run was stopped.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..findings.outputs import scored_columns
from ..findings.preparation import TableOptions
from ..findings.reasons import explain_rows
from ..findings.scoring import Scorer
from ..tables import EncodedTable, Schema, Table
from ..tables.cells import Floats, counted, name_key, quoted, text_of
from ..tables.columns import UNREADABLE
from ..tables.layout import HEAD_ROWS
from ..tables.respelling import respelled
from ..tables.schema import Unreadable
from ..tables.table import from_records, match_names
from ..tables.writers import Batch
from .checkpoint import Checkpoint, Keeper
from .lines import Line
from .records import BadLine, Parser
from .warm_up import stream_schema


class Record(NamedTuple):
    line: int
    row: int
    cells: dict[str, Any]


@dataclass
class Monitor:
    parser: Parser
    keeper: Keeper
    options: TableOptions
    report: Callable[[str], None]
    warm_up: int
    learn_every: int
    with_reasons: bool
    n_rows: int = 0
    n_outliers: int = 0
    n_skipped: int = 0
    _row: int = 0

    def start(self, model: Any, chunks: Iterator[list[Line]]) -> Iterator[Batch]:
        """Fit `model` on the first good rows, answer those, and go on."""
        arriving = self._records(self._after_header(chunks))
        held: list[Record] = []
        while True:
            while len(held) < self.warm_up and (more := next(arriving, None)) is not None:
                held += more
            first, rest = held[: self.warm_up], held[self.warm_up :]
            if not first:
                return
            self._schema, notes = stream_schema(_table_of(first, ()), self.options)
            self._takes_blanks = True
            self.parser.expect(self._schema)
            good, table, rows = self._encode(self._matched(first))
            if len(good) == len(first):
                break
            held = good + rest
        self._note(notes)
        model.fit(EncodedTable(rows, self._schema))
        self._choose_id(self._schema.identifier)
        everything = np.arange(len(good))
        yield self._verdicts(model, good, table, rows, everything, model.outlier_scores_)
        self.keeper.advance(Checkpoint(model, rows[:0], good[-1].row, good[-1].line))
        for records in chain([self._matched(rest)], arriving):
            yield from self._answer(records)

    def resume(self, state: Checkpoint, chunks: Iterator[list[Line]], skip: int) -> Iterator[Batch]:
        """Go on from `state`. Lines up to number `skip` were answered before."""
        self.keeper.latest, self._row = state, state.row
        self._takes_blanks = state.model.schema_ is not None
        schema = Scorer(state.model, []).schema
        self._choose_id(schema.identifier)
        self.parser.expect(schema)
        self._schema = schema
        for records in self._records(chunks, skip):
            if records and not self.n_rows:
                notes: list[str] = []
                stated = self.options.get("decimal"), self.options.get("dates")
                self._schema = respelled(schema, _table_of(records, schema.columns), *stated, notes)
                self._note(notes)
            yield from self._answer(records)

    def _note(self, notes: list[str]) -> None:
        for note in notes:
            self.report(f"Note: {note}")

    def _choose_id(self, inferred: str | None) -> None:
        given = self.options.get("id")
        self._id = inferred if given is None else str(given)

    def _after_header(self, chunks: Iterator[list[Line]]) -> Iterator[list[Line]]:
        lines: list[Line] = []
        wanted = min(self.warm_up, HEAD_ROWS)
        while len(lines) < wanted and (more := next(chunks, None)):
            lines += more
        if lines:
            notes: list[str] = []
            start = self.parser.study(lines[:wanted], notes)
            self._note(notes)
            yield from chain([lines[start:]], chunks)

    def _records(self, chunks: Iterable[list[Line]], skip: int = 0) -> Iterator[list[Record]]:
        for lines in chunks:
            records = []
            for number, text in lines:
                if number <= skip:
                    with suppress(BadLine):
                        self.parser.parse(number, text)  # it may be the header
                    continue
                try:
                    if (cells := self.parser.parse(number, text)) is None:
                        continue
                    records.append(Record(number, self._row + 1, cells))
                except BadLine as problem:
                    self._skip(number, problem)
                self._row += 1
            yield records

    def _matched(self, records: list[Record]) -> list[Record]:
        """For records that were parsed before the model's columns were known."""
        matched = []
        for record in records:
            try:
                matched.append(record._replace(cells=self.parser.matched(record.cells)))
            except BadLine as problem:
                self._skip(record.line, problem)
        return matched

    def _skip(self, line: int, problem: object) -> None:
        self.n_skipped += 1
        self.report(f"Skipped line {line}: {problem}.")

    def _encode(self, records: list[Record]) -> tuple[list[Record], Table, Floats]:
        """Without the records that have a cell which cannot be read."""
        table, unreadable = _table_of(records, self._schema.columns), Unreadable()
        rows = self._schema.encode(table, unreadable)
        problems = _unreadable_cells(self._schema, table) if unreadable.notes() else {}
        for at in np.flatnonzero(np.isnan(rows).all(axis=1)).tolist():
            problems.setdefault(at, "every column that the model reads is blank")
        if not self._takes_blanks:
            for at, column in np.argwhere(np.isnan(rows)).tolist():
                problems.setdefault(at, f"{quoted(self._schema.names[column])} is blank")
        if not problems:
            return records, table, rows
        for at, problem in sorted(problems.items()):
            self._skip(records[at].line, problem)
        good = [record for at, record in enumerate(records) if at not in problems]
        return good, _table_of(good, self._schema.columns), np.delete(rows, list(problems), 0)

    def _answer(self, records: list[Record]) -> Iterator[Batch]:
        """The state moves on only once a batch has been taken, so no row goes unanswered."""
        records, table, rows = self._encode(records)
        begin = 0
        while begin < len(records):
            model, waiting = self.keeper.latest[:2]
            end = min(begin + max(self.learn_every - len(waiting), 1), len(records))
            part = rows[begin:end]
            scores = model.outlier_score(part)
            yield self._verdicts(model, records, table, rows, np.arange(begin, end), scores)
            waiting = np.concatenate([waiting, part])
            if len(waiting) >= self.learn_every:
                model, waiting = copy.copy(model).partial_fit(waiting), waiting[:0]
            last = records[end - 1]
            self.keeper.advance(Checkpoint(model, waiting, last.row, last.line))
            begin = end

    def _verdicts(
        self, model: Any, records: list[Record], table: Table, rows: Floats, at: Any, scores: Floats
    ) -> Batch:
        chosen = records[at[0] : at[-1] + 1]
        is_outlier = scores > model.threshold_
        positions = np.array([record.row - 1 for record in chosen])
        ids = [] if self._id is None else self._ids(chosen, self._id)
        p_values = model.p_value_of(scores)
        batch = scored_columns(positions, self._id, ids, scores, p_values, is_outlier)
        outliers = np.flatnonzero(is_outlier)
        if self.with_reasons:
            batch["reasons"] = reasons = [""] * len(chosen)
            found = explain_rows(model, table, EncodedTable(rows, self._schema), at[outliers])
            for row, why in zip(outliers, found, strict=True):
                reasons[row] = why.text
        self.n_rows += len(chosen)
        self.n_outliers += len(outliers)
        return batch

    def _ids(self, records: list[Record], name: str) -> list[str]:
        if self.parser.format == "csv" and self.options.get("id") is not None:
            match_names([name], records[0].cells)  # a mistyped --id is an error
        return [text_of(_cell_of(record.cells, name)) for record in records]

    def summary(self) -> str:
        skipped = f"; skipped {counted(self.n_skipped, 'line')}" if self.n_skipped else ""
        return f"{counted(self.n_outliers, 'outlier')} in {counted(self.n_rows, 'row')}{skipped}."


def _table_of(records: list[Record], names: Iterable[str]) -> Table:
    """Of the named columns alone, if there are any: a line's stray keys must not fail its batch."""
    cells = [record.cells for record in records]
    if not (order := list(names)):
        return from_records(cells)
    return Table(order, len(cells), lambda at: [row.get(order[at]) for row in cells])


def _cell_of(cells: dict[str, Any], name: str) -> Any:
    if name in cells:
        return cells[name]
    wanted = name_key(name)
    return next((cell for key, cell in cells.items() if name_key(key) == wanted), None)


def _unreadable_cells(schema: Schema, table: Table) -> dict[int, str]:
    problems: dict[int, str] = {}
    for name, column in schema.columns.items():
        cells = table.column(name)
        for at in np.flatnonzero(column.many(cells) == UNREADABLE).tolist():
            problems.setdefault(at, f"{quoted(name)} is {quoted(cells[at])}, not a {column.role}")
    return problems
