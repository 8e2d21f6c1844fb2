"""Answers each row as it arrives, and learns from the rows in blocks.

Blocks are counted in rows, so no answer depends on when its line came or where a run was stopped.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from outskirts._base.types import Floats
from outskirts._base.wording import Tally, quoted
from outskirts.findings.alarm_watch import AlarmWatch
from outskirts.findings.carrying import as_they_came
from outskirts.findings.preparation import TableOptions
from outskirts.findings.scoring import Scorer, schema_of
from outskirts.io.arrow import concatenate
from outskirts.io.reader import Reader
from outskirts.io.reading import HEAD_ROWS, Reading
from outskirts.io.table import Table, match_names
from outskirts.io.writers import Batch
from outskirts.streams.checkpoint import Checkpoint, Keeper
from outskirts.streams.warm_up import stream_schema
from outskirts.tables.columns import UNREADABLE
from outskirts.tables.context import LEADING_CELLS
from outskirts.tables.encoder import Encoded
from outskirts.tables.schema import Schema


@dataclass
class Monitor:
    reading: Reading
    keeper: Keeper
    options: TableOptions
    report: Callable[[str], None]
    warm_up: int
    learn_every: int
    with_reasons: bool
    with_labels: bool
    keep: list[str] | None = None
    n_skipped: int = 0
    scorer: Scorer | None = None
    _answered_line: int = 0

    def start(self, model: Any) -> Iterator[Batch]:
        """Fit `model` on the first good rows of standard input, answer those, and go on."""
        self.reading.head_rows = min(self.warm_up, HEAD_ROWS)
        arriving = self._arriving(0)
        held = list(islice(arriving, 1))
        while sum(table.n_rows for table in held):
            while sum(t.n_rows for t in held) < self.warm_up and (more := next(arriving, None)):
                held.append(more)
            whole = concatenate(held)
            first, rest = map(whole.take, np.split(np.arange(whole.n_rows), [self.warm_up]))
            schema, notes = stream_schema(first, self.options)
            good = self._readable(first, schema, takes_blanks=True)
            held = [good, rest]
            if good.n_rows == first.n_rows:  # or else the columns are chosen again, from good rows
                self.reading.notes += notes
                scorer = self._scorer_for(schema)
                scorer.adapt_to(first)
                model.fit(encoded := schema.encode_table(first, Tally("cell")))
                yield scorer.output(model, first, encoded, first.numbers, model.held_out_scores_)
                self._advance(model, encoded.rows[:0], first)
                yield from self._answers(chain([rest], arriving), scorer)
                return

    def resume(self, state: Checkpoint, answered_line: int) -> Iterator[Batch]:
        """Go on from `state`. The input's lines up to `answered_line` were answered before."""
        self.keeper.latest, self._answered_line = state, answered_line
        scorer = self._scorer_for(schema_of(state.model))
        self.reading.expected = scorer.schema.expected
        return self._answers(self._arriving(state.row), scorer)

    def tell_notes(self) -> None:
        for note in self.reading.notes:
            self.report(f"Note: {note}")
        self.reading.notes.clear()

    def finish(self) -> None:
        if self.scorer and self.scorer.watch and self.scorer.n_rows:
            self.scorer.watch.judge(self.keeper.latest.model)
        self.tell_notes()

    def _scorer_for(self, schema: Schema) -> Scorer:
        notes = self.reading.notes
        watch = AlarmWatch(notes, repeats=True)
        stated = {**self.options, "keep": self.keep}
        self.scorer = Scorer(schema, notes, stated, self.with_reasons, watch=watch)
        self.scorer.with_labels = self.with_labels
        return self.scorer

    def _arriving(self, last_number: int) -> Iterator[Table]:
        """A skipped line keeps its number, so that answers can be joined to the input."""
        unnumbered: list[int] = []

        def skip(line: int, problem: str) -> None:
            if line > self._answered_line:
                self._skip(line, problem)
                unnumbered.append(line)

        self.reading.skip = skip
        for table in (table for table in Reader("-", self.reading) if table.n_rows):
            if table.lines is None:
                raise ValueError("A stream is CSV or JSON Lines. For a file, use outskirts score.")
            if (new := table.take(np.flatnonzero(table.lines > self._answered_line))).n_rows:
                unnumbered.sort()
                before = np.searchsorted(unnumbered, new.lines)
                numbers = last_number + 1 + np.arange(new.n_rows) + before
                last_number, unnumbered[:] = numbers[-1], unnumbered[before[-1] :]
                yield replace(new, numbers=numbers)

    def _skip(self, line: int, problem: str) -> None:
        self.n_skipped += 1
        self.report(f"Skipped line {line}: {problem}.")

    def _advance(self, model: Any, waiting: Floats, answered: Table) -> None:
        place = int(answered.numbers[-1]), int(answered.lines[-1])
        self.keeper.advance(Checkpoint(model, waiting, *place))

    def _answers(self, arriving: Iterable[Table], scorer: Scorer) -> Iterator[Batch]:
        """The state moves on only once a batch has been taken, so no row goes unanswered."""
        takes_blanks = self.keeper.latest.model._pipeline.detector.scaling.takes_blanks

        def readable(table: Table) -> Table:
            scorer.adapt_to(table := self._with_columns_of(scorer.schema, table))
            table = self._readable(table, scorer.schema, takes_blanks)
            self.tell_notes()
            return table

        # A checkpoint's history may hold rows that are not answered yet. They still count once.
        for table in as_they_came(map(readable, arriving), scorer):
            encoded, begin = scorer.encoded(table, Tally("cell")), 0
            while begin < table.n_rows:
                model, waiting = self.keeper.latest[:2]
                end = min(begin + max(self.learn_every - len(waiting), 1), table.n_rows)
                part, own = table.take(range(begin, end)), encoded.take(slice(begin, end))
                yield scorer.output(model, part, own, part.numbers)
                if hasattr(model, "partial_fit"):
                    waiting = np.concatenate([waiting, own.rows])
                if len(waiting) >= self.learn_every:
                    model = model._snapshot().partial_fit(Encoded(waiting, scorer.schema))
                    waiting = waiting[:0]
                self._advance(model, waiting, part)
                self.tell_notes()
                begin = end

    def _with_columns_of(self, schema: Schema, table: Table) -> Table:
        """A line without a header has the first run's columns, and a key that it lacks is blank."""
        if self.reading.format != "jsonl":
            return schema.by_position(table) if table.is_nameless else table
        coding = schema.context.coding if self.with_labels and schema.context else None
        needed = [*schema.needed, *([coding.name] if coding else [])]
        found = zip(needed, match_names(needed, table.columns, False), strict=True)
        blanks = {name: np.full(table.n_rows, np.nan) for name, key in found if key is None}
        return replace(table, columns=table.columns | blanks)

    def _readable(self, table: Table, schema: Schema, takes_blanks: bool) -> Table:
        """Without the rows that have a cell which cannot be read, or nothing to go by."""
        unreadable, problems = Tally("cell"), dict[int, str]()
        if schema.context and table.n_rows:
            rows = schema.records_of(table, unreadable)[:, LEADING_CELLS:]
        else:
            rows = schema.encode_table(table, unreadable).rows
        for name, key in schema.spellings(table.columns).items() if unreadable.notes() else ():
            column, cells = schema.by_name[name], table.columns[key]
            for at in np.flatnonzero(column.many(cells) == UNREADABLE).tolist():
                problems[at] = f"{quoted(name)} is {quoted(cells[at])}, not a {column.role}"
        for at in np.flatnonzero(np.isnan(rows).all(axis=1)).tolist():
            problems.setdefault(at, "every column that the model reads is blank")
        for at, position in [] if takes_blanks else np.argwhere(np.isnan(rows)).tolist():
            problems.setdefault(at, f"{quoted(schema.names[position])} is blank")
        for at, problem in sorted(problems.items()):
            self._skip(table.lines[at], problem)
        return table.take(np.delete(np.arange(len(rows)), list(problems))) if problems else table
