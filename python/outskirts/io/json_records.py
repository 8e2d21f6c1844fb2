"""JSON Lines, and a JSON array of records."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from outskirts._base.wording import listed, quoted
from outskirts.io.arrow import as_bytes, from_arrow, pa
from outskirts.io.frames import from_records
from outskirts.io.lines import Lines
from outskirts.io.reading import Reading
from outskirts.io.spelling import name_key
from outskirts.io.table import MAX_COLUMNS, Table, check_width, flattened, match_names

_SHAPE = 'Give an array of records, as [{"a": 1}, {"a": 2}], or one record on each line.'
_FIRST_LINES = 200
# A block's keys may all differ, and each then takes a cell in each of its rows.
_RECORDS_AT_ONCE = 2_000


def array_tables(text: str, reading: Reading) -> Iterator[Table]:
    reading.format = "jsonl"
    try:
        records = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The file is not valid JSON: {error}. {_SHAPE}") from error
    if isinstance(records, dict):
        raise ValueError(f"The file is one JSON object, with the keys {listed(records)}. {_SHAPE}")
    for at, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ValueError(f"Item {at} of the JSON array is not an object. {_SHAPE}")
    yield from_records(list(map(flattened, records)))


def line_tables(head: Lines, blocks: Iterable[Lines], reading: Reading) -> Iterator[Table]:
    """A key that a record lacks is blank, if an earlier record or one in its batch has it.

    Python's parser reads the first lines. Arrow then reads each block that keeps to their keys and
    types, and leaves any other block to Python's again.
    """
    reading.format = "jsonl"
    records = _Records(head, reading)
    for block in blocks:
        while len(block.numbers):
            if table := records.by_arrow(block):
                yield table
                break
            size = _RECORDS_AT_ONCE if records.keys else _FIRST_LINES
            yield records.by_python(block.pick(slice(size)))
            block = block.pick(slice(size, None))


class _Records:
    """Remembers the keys met so far, in their first spelling."""

    def __init__(self, head: Lines, reading: Reading) -> None:
        self._reading, self._schema = reading, None
        if reading.expected:
            self._usual = reading.expected.needed
        else:
            first = [flattened(_parsed(text) or {}) for text in head.texts.to_pylist()]
            counts = Counter(key for record in first for key in record)
            self._usual = [key for key, count in counts.items() if count > len(first) / 2]
        self.keys: dict[str, None] = {}
        self._spellings = {name_key(key): key for key in self._usual}

    def by_arrow(self, block: Lines) -> Table | None:
        """Arrow cannot tell an absent key from a blank, which skipping needs."""
        if self._schema is not None and self._reading.skip is None:
            data = as_bytes(block.texts)
            with suppress(pa.ArrowInvalid):
                table = pa.json.read_json(
                    data,
                    pa.json.ReadOptions(use_threads=False, block_size=data.size + 1),
                    pa.json.ParseOptions(self._schema, unexpected_field_behavior="error"),
                )
                if table.num_rows == len(block.numbers):
                    return self._with_all_keys(replace(from_arrow(table), lines=block.numbers))
        return None

    def by_python(self, block: Lines) -> Table:
        nested, flat, lines = [], [], []
        for text, line in zip(block.texts.to_pylist(), block.numbers.tolist(), strict=True):
            try:
                if (record := _parsed(text)) is None:
                    raise ValueError(
                        f"it is not a JSON object: {quoted(text)}. JSON Lines has one whole object "
                        "on each line, with no commas or brackets between them"
                    )
                flat.append(self._respelled(flattened(record)))
            except ValueError as problem:
                self._reading.refuse(line, str(problem).removesuffix("."))
            else:
                nested.append(record)
                lines.append(line)
        self._schema = None
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            if nested and self._reading.skip is None:
                self._schema = pa.schema(pa.array(nested).type)
        return self._with_all_keys(from_records(flat, np.array(lines, np.int64)))

    def _respelled(self, record: dict[str, Any]) -> dict[str, Any]:
        if not record.keys() <= self.keys.keys():
            known = {key: self._spellings.get(name_key(key), key) for key in record}
            record = {key if known[key] in record else known[key]: record[key] for key in record}
            check_width(len(self.keys) + len(record.keys() - self.keys.keys()))
        absent = [key for key in self._usual if key not in record] if self._reading.skip else []
        if len(absent) > len(self._usual) / 2:
            raise ValueError(f"it lacks {listed(absent, 5)}")
        self.keys.update(dict.fromkeys(record))
        return record

    def _with_all_keys(self, table: Table) -> Table:
        names = zip(self.keys, match_names(self.keys, table.columns, False), strict=True)
        blank = np.full(table.n_rows, np.nan)
        columns = {key: table.columns.get(name, blank) for key, name in names}
        if self._reading.skip and len(self.keys) > MAX_COLUMNS // 10:
            self.keys = dict.fromkeys(self._usual)  # stray keys must not pile up in a long stream
        return replace(table, columns=columns)


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        record = json.loads(text)
    except ValueError, RecursionError:
        return None
    return record if isinstance(record, dict) else None
