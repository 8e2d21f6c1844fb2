"""One table of an SQLite database. The file is opened for reading only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from outskirts.io.cells import from_objects
from outskirts.io.parquet import batch_rows
from outskirts.io.reading import Reading
from outskirts.io.sources import damaged, is_plain_file
from outskirts.io.table import Table


def tables(stream: Any, path: str, reading: Reading) -> Iterator[Table]:
    # By its path where it has one, so that rows still in the write-ahead log are read too.
    has_path = is_plain_file(stream) and path != "-"
    address = f"{Path(path).resolve().as_uri()}?mode=ro" if has_path else ":memory:"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            if not has_path:
                database.deserialize(stream.read())
            database.text_factory = lambda data: data.decode(errors="replace")
            cursor = _rows_of_chosen(database, reading)
            names, is_first = [column[0] for column in cursor.description], True
            while (rows := cursor.fetchmany(batch_rows(len(names)))) or is_first:
                columns = map(from_objects, list(zip(*rows, strict=True)) or [()] * len(names))
                yield Table.of(zip(names, columns, [""] * len(names), strict=True), len(rows))
                is_first = False
    except sqlite3.OperationalError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error
    except sqlite3.Error as error:
        raise damaged(path, error) from error


def _rows_of_chosen(database: sqlite3.Connection, reading: Reading) -> sqlite3.Cursor:
    def select(what: str, name: str) -> sqlite3.Cursor:
        escaped = name.replace('"', '""')
        return database.execute(f'SELECT {what} FROM "{escaped}"')

    def size(name: str) -> int:
        return int(select("count(*)", name).fetchone()[0]) * len(select("*", name).description)

    database.execute("PRAGMA trusted_schema = OFF")
    listing = "SELECT name, type FROM sqlite_master WHERE name NOT GLOB ? AND type IN (?, ?)"
    types = dict(database.execute(listing, ("sqlite_*", "table", "view")))
    stored = [name for name in types if types[name] == "table"]
    return select("*", reading.choose(list(types), stored, size, "table"))
