"""A table in parts that workers read by themselves, and a count of what each part holds."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.types import Progress
from outskirts._base.wording import listed, quoted
from outskirts.distributed.cluster import run_each
from outskirts.io.cells import Cells
from outskirts.io.frames import as_table
from outskirts.io.parquet import batch_rows
from outskirts.io.reader import Reader
from outskirts.io.reading import Expected, FileOptions, Reading
from outskirts.io.table import Table
from outskirts.tables.labels import label_counts

# A Parquet file is divided, at its row groups, into partitions of about this many rows.
PARTITION_ROWS = 500_000
_MOST_LABEL_VALUES = 1_000


@dataclass(frozen=True)
class FilePart:
    path: str
    options: FileOptions
    expected: Expected | None
    row_groups: tuple[int, ...] | None = None
    n_rows: int | None = None  # if the file says


class Census(NamedTuple):
    n_rows: int
    names: list[str]
    labels: Counter[str]
    notes: list[str]


class PartitionedTable:
    """A Dask frame; or a file, a folder, a pattern such as "claims-*.csv", or a list of those."""

    def __init__(self, data: Any, options: FileOptions, expected: Expected | None = None) -> None:
        self.files: list[str] = []
        if hasattr(data, "to_delayed") and hasattr(data, "columns"):
            self.parts = data.to_delayed()
            return
        for place in data if isinstance(data, list | tuple) else [data]:
            if not isinstance(place, str | os.PathLike):
                raise TypeError(
                    f"Expected a Dask frame or paths, but got a {type(place).__name__}. For a "
                    "table in memory, use outskirts.scan."
                )
            self.files += _files(os.path.abspath(place))
        if not self.files:
            raise ValueError("The list of files is empty.")
        self.parts = [
            part
            for file in dict.fromkeys(self.files)
            for part in _parts(FilePart(file, options, expected))
        ]

    def census(self, label: str | None, progress: Progress | None) -> list[Census]:
        calls = [(part, label) for part in self.parts]
        return run_each(_count, calls, "Counting the rows", progress)

    def sizes(self, progress: Progress | None) -> list[int]:
        stated = [part.n_rows if isinstance(part, FilePart) else None for part in self.parts]
        known = [size for size in stated if size is not None]
        return known if known == stated else [part.n_rows for part in self.census(None, progress)]

    def require_same_columns(self, census: list[Census]) -> None:
        filled = [pair for pair in zip(self.parts, census, strict=True) if pair[1].n_rows]
        for part, counted in filled[1:]:
            if odd := set(counted.names) ^ set(filled[0][1].names):
                raise ValueError(
                    f"{_name(part)} and {_name(filled[0][0])} differ in the columns "
                    f"{listed(sorted(odd))}. Give every partition the same columns."
                )


@contextmanager
def reading(part: Any, notes: list[str] | None = None) -> Iterator[Iterator[Table]]:
    """The partition in batches, at least one. Errors and notes name its file."""
    if not isinstance(part, FilePart):
        size = batch_rows(len(part.columns))
        yield (as_table(part.iloc[at : at + size]) for at in range(0, max(len(part), 1), size))
        return
    own: list[str] = []
    try:
        yield iter(Reader(part.path, Reading(part.options, own, part.expected), part.row_groups))
    except FileNotFoundError as error:
        raise ValueError(
            f"A worker cannot find {error.filename}. Workers need the same paths as this "
            "machine, as on a shared file system."
        ) from error
    except ValueError as error:
        if part.path in str(error):
            raise
        raise ValueError(f"{part.path}: {error}") from error
    if notes is not None:
        notes += [f"{os.path.basename(part.path)}: {note}" for note in own]


def label_cells(table: Table, label: str | None) -> Cells:
    return table.column(label) if label and table.n_rows else np.full(table.n_rows, np.nan)


def _count(part: Any, label: str | None) -> Census:
    names: dict[str, None] = {}
    labels: Counter[str] = Counter()
    notes: list[str] = []
    with reading(part, notes) as tables:
        for table in tables:
            names |= dict.fromkeys(table.columns)
            labels.update(label_counts(label_cells(table, label))[2])
            if len(labels) > _MOST_LABEL_VALUES:
                raise ValueError(
                    f"Column {quoted(label)} has over {_MOST_LABEL_VALUES:,} different values, "
                    "which is the limit for a label on a cluster."
                )
    return Census(labels.total(), list(names), labels, notes)


def _name(part: Any) -> str:
    return part.path if isinstance(part, FilePart) else f"partition {part.key[-1]}"


def _files(place: str) -> list[str]:
    """In the order of their numbers. As for Spark and Dask, "_SUCCESS" and the like are no data."""
    if os.path.isfile(place):
        return [place]
    if os.path.isdir(place):
        inside = map(Path, glob.glob("**", root_dir=place, recursive=True))
        found = [str(place / path) for path in inside if all(p[0] != "_" for p in path.parts)]
    else:
        found = glob.glob(place, recursive=True)
    found = list(filter(os.path.isfile, found))
    if not found:
        raise ValueError(f"There is no file at {place}.")
    return sorted(found, key=lambda path: re.sub(r"[0-9]+", lambda run: run[0].zfill(20), path))


def _parts(whole: FilePart) -> list[FilePart]:
    bundles: dict[int, list[int]] = {}
    before = 0
    for group, size in enumerate(sizes := Reader(whole.path, Reading()).row_group_sizes()):
        bundles.setdefault(before // PARTITION_ROWS, []).append(group)
        before += size
    return [
        replace(whole, row_groups=tuple(groups), n_rows=sum(sizes[at] for at in groups))
        for groups in bundles.values()
    ] or [whole]
