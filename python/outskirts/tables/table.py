"""Named columns of raw cells, from any source."""

from __future__ import annotations

import marshal
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from .cells import Cells, as_list, listed, name_key, quoted, text_of

MAX_COLUMNS = 10_000


class Table:
    """Columns are made on request and not kept, so that only one is unpacked at a time."""

    def __init__(
        self,
        names: Iterable[object],
        n_rows: int,
        fetch: Callable[[int], Cells],
        *,
        categorical: Iterable[int] = (),
    ) -> None:
        self.names = unique_names(names)
        self.n_rows = n_rows
        self.categorical = {self.names[position] for position in categorical}
        self._fetch = fetch
        self._positions = {name: position for position, name in enumerate(self.names)}

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def column(self, name: str) -> Cells:
        return self._fetch(self._positions[name])

    def texts(self, name: str) -> list[str]:
        """The cells as a person would write them."""
        return list(map(text_of, as_list(self.column(self.name_of(name))))) if self.n_rows else []

    def name_of(self, column: str | SupportsIndex) -> str:
        """The table's own spelling of a name, or the name at a position from 0."""
        if isinstance(column, str):
            return str(match_names([column], self.names)[0])
        position = operator.index(column)
        if not -len(self.names) <= position < len(self.names):
            raise ValueError(f"There is no column {position}: the table has {len(self.names)}.")
        return self.names[position]


def unique_names(names: Iterable[object]) -> list[str]:
    """A nameless column takes its number from 1, and a repeated name gets (2), (3) and so on."""
    names = list(names)
    check_width(len(names))
    unique: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, given in enumerate(names, 1):
        name = stem = str(given).strip() or str(position)
        while name in unique:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        unique[name] = None
    return list(unique)


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or transpose it if its records run down the columns."
        )


def match_names(wanted: Iterable[str], present: Iterable[Any]) -> list[Any]:
    """Find each wanted name, exactly or else ignoring letter case, spaces and underscores."""
    exact = {str(name).strip(): name for name in present}
    wanted = list(wanted)
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    loose: dict[str, list[Any]] = {}
    for text in exact.keys() - wanted:
        loose.setdefault(name_key(text), []).append(exact[text])
    found = [[exact[name]] if name in exact else loose.get(name_key(name), []) for name in wanted]
    absent = [name for name, matches in zip(wanted, found, strict=True) if len(matches) != 1]
    if absent:
        raise ValueError(
            f"There is no column {listed(absent)}. The columns are {listed(exact, 50) or 'none'}."
        )
    return [matches[0] for matches in found]


def as_table(data: object) -> Table:
    """Wrap a frame, a dict of columns, a list of dicts or a 2-D array."""
    if isinstance(data, Table):
        return data
    if isinstance(data, Mapping):
        return _from_columns(data)
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        return from_records(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _from_columns({name: data[name] for name in data.dtype.names})
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_columns(dict(enumerate(data.T, 1)))
    from .frames import from_frame

    return from_frame(data)


def from_records(records: Sequence[Mapping[Any, Any]], keys: Iterable[Any] = ()) -> Table:
    """A key that some records lack is blank in those. `keys` are columns in any case."""
    seen = dict.fromkeys(keys)
    for record in records:
        if not record.keys() <= seen.keys():
            seen.update(dict.fromkeys(record))
    order = list(seen)
    return Table(order, len(records), lambda at: [record.get(order[at]) for record in records])


def _from_columns(data: Mapping[Any, Any]) -> Table:
    columns = list(data.values())
    for name, column in data.items():
        if isinstance(column, str | bytes) or not hasattr(column, "__len__"):
            raise ValueError(
                f"A dict must map names to whole columns, but {quoted(name)} is a single value. "
                "For one row, use score_one(row) or pass [row]."
            )
        if len(column) != len(columns[0]):
            raise ValueError(
                f"Column {quoted(name)} has {len(column):,} cells, "
                f"but the first column has {len(columns[0]):,}."
            )

    def fetch(position: int) -> Cells:
        column = columns[position]
        if type(column) is np.ndarray and column.ndim == 1 and column.dtype.kind in "iufM":
            return column
        return column.tolist() if isinstance(column, np.ndarray) else list(column)

    return Table(data, len(columns[0]) if columns else 0, fetch)


class PackedColumns(NamedTuple):
    """A batch in little memory, and in a form that can be sent to another process."""

    n_rows: int
    columns: dict[str, Cells | bytes]
    categorical: set[str]


def pack_columns(batch: Table) -> PackedColumns:
    columns = {name: _pack(batch.column(name)) for name in batch.names}
    return PackedColumns(batch.n_rows, columns, batch.categorical)


def concatenate(batches: Iterable[Table]) -> Table:
    return join_columns(map(pack_columns, batches))


def join_columns(batches: Iterable[PackedColumns]) -> Table:
    """A later batch may bring new columns, as in JSON Lines."""
    parts: dict[str, dict[int, Cells | bytes]] = {}
    sizes: list[int] = []
    categorical: set[str] = set()
    for batch in batches:
        for name, cells in batch.columns.items():
            parts.setdefault(name, {})[len(sizes)] = cells
        sizes.append(batch.n_rows)
        categorical |= batch.categorical
    names = list(parts)

    def fetch(position: int) -> Cells:
        stored = parts[names[position]]
        pieces = [_unpack(stored.get(at), size) for at, size in enumerate(sizes)]
        if all(isinstance(piece, np.ndarray) for piece in pieces):
            return np.concatenate(pieces)
        cells: list[Any] = []
        for piece in pieces:
            cells += as_list(piece)
        return cells

    return Table(names, sum(sizes), fetch, categorical=map(names.index, categorical))


def _pack(cells: Cells) -> Cells | bytes:
    """A short Python string takes 60 bytes, and a tenth of that marshalled. Never saved."""
    if isinstance(cells, list) and set(map(type, cells)) <= {str, int, float, bool, type(None)}:
        return marshal.dumps(cells)
    return cells


def _unpack(piece: Cells | bytes | None, size: int) -> Cells:
    if piece is None:
        return [None] * size
    cells: Cells = marshal.loads(piece) if isinstance(piece, bytes) else piece
    return cells
