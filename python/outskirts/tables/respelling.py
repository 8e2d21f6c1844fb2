"""Adapts a schema to a new file that writes numbers or dates differently from the training file."""

from __future__ import annotations

from .cells import quoted
from .notation import Evidence
from .sample import Sample
from .schema import Schema
from .table import Table, match_names

_OTHER = {".": ",", ",": ".", "dmy": "mdy", "mdy": "dmy"}
_SETTING = {"number": "decimal", "date": "order"}


def respelled(
    schema: Schema, table: Table, decimal: str | None, dates: str | None, notes: list[str]
) -> Schema:
    """The training file's notation holds, unless the user or all of `table` contradicts it."""
    spelled = dict(zip(schema.columns, match_names(schema.columns, table.names), strict=True))
    state = schema.to_state()
    for role, stated in [("number", decimal), ("date", dates)]:
        entries = [entry for entry in state["columns"] if entry["role"] == role]
        evidence: list[Evidence] = []
        for entry in entries:
            sample = Sample(table.column(spelled[entry["name"]]), entry["missing"])
            evidence.append(
                sample.order_evidence() if role == "date" else sample.decimal_evidence()
            )
        seen = {reading for column in evidence for reading in column.votes}
        for entry, column in zip(entries, evidence, strict=True):
            other = _OTHER[entry[_SETTING[role]]]
            if stated:
                entry[_SETTING[role]] = stated
            elif seen == {other}:
                entry[_SETTING[role]] = other
                if column.doubtful:
                    notes.append(
                        f"Column {quoted(entry['name'])}: this file writes {role}s differently "
                        f"from the training file, so {quoted(column.doubtful)} was read its way."
                    )
    return Schema.from_state(state)
