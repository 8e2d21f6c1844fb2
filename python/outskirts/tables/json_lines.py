"""JSON Lines: one object on each line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .cells import quoted
from .layout import batch_size
from .table import Table, from_records


def json_batches(lines: Iterable[str], line_by_line: bool) -> Iterator[Table]:
    """A key that a record lacks is blank, if an earlier record or one in its batch has it."""
    keys: list[str] = []
    records: list[dict[str, Any]] = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            records.append(json_record(line, number))
        if records and (line_by_line or len(records) >= batch_size(len(records[0]))):
            table = from_records(records, keys)
            keys, records = list({key: None for row in (keys, *records) for key in row}), []
            yield table
    if records or not keys:
        yield from_records(records, keys)


def json_record(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError(
            f"Line {number} is not a JSON object: {quoted(line)}. JSON Lines has one whole object "
            "on each line, with no commas or brackets between them."
        )
    return _flat(record) if line.count("{") > 1 else record


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """{"car": {"make": 1}} becomes {"car.make": 1}."""
    flat: dict[str, Any] = {}
    pending = list(reversed(record.items()))
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{key}.{inner}", cell) for inner, cell in reversed(value.items())]
        else:
            flat[key] = value
    return flat
