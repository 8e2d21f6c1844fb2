"""The steps that `scan` and `compare` share: read, decide roles, encode, and read the labels."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias, TypedDict

from ..tables import EncodedTable, Table, as_table
from ..tables.advice import leak_notes, placeholder_notes
from ..tables.cells import quoted, text_of
from ..tables.labels import Labels, read_labels
from ..tables.readers import FileOptions, Reader
from ..tables.roles import Overrides, infer_schema
from ..tables.schema import Unreadable
from ..tables.table import concatenate
from .error_bars import with_error_roles
from .methods import Progress, tell

Names: TypeAlias = str | int | Iterable[str | int] | None


class TableOptions(TypedDict, total=False):
    """How to read a table; `scan` describes each option."""

    id: str | int | None
    ignore: Names
    categorical: Names
    numeric: Names
    missing: object
    outlier: object
    normal: object
    decimal: str | None
    dates: str | None
    separator: str | None
    header: bool | None
    encoding: str | None
    sheet: str | None


class Prepared(NamedTuple):
    path: str | None
    table: Table
    encoded: EncodedTable
    labels: Labels | None
    notes: list[str]

    @property
    def title(self) -> str:
        return "Table" if self.path in (None, "-") else os.path.basename(str(self.path))


def prepare(
    data: object,
    label: str | int | None,
    options: TableOptions,
    progress: Progress | None,
    errors: str | None = None,
) -> Prepared:
    """Each note is also issued as a warning, before the long work starts."""
    check_options(options, label)
    notes: list[str] = []
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    table = as_table(data) if path is None else _read(path, options, notes, progress)
    if not table.n_rows:
        raise ValueError("The table has no data rows.")

    def names(given: object) -> list[str]:
        return [name for column in several(given) for name in _resolve(table, column)]

    def name(given: object) -> str | None:
        return None if given is None else table.name_of(str(given))

    overrides = Overrides(
        label=name(label),
        id=name(options.get("id")),
        ignore=names(options.get("ignore")),
        categorical=names(options.get("categorical")),
        numeric=names(options.get("numeric")),
        missing=list(map(text_of, several(options.get("missing")))),
        decimal=options.get("decimal"),
        dates=options.get("dates"),
    )
    if errors is not None:
        overrides = with_error_roles(overrides, errors, table.names, notes)
    labels = None
    if overrides.label is not None:
        outlier, normal = several(options.get("outlier")), several(options.get("normal"))
        cells = table.column(overrides.label)
        labels = read_labels(overrides.label, cells, outlier, normal, overrides.missing)

    tell(progress, "Reading the columns", 0.0)
    schema = infer_schema(table, overrides, notes)
    tell(progress, "Reading the columns", 0.5)
    unreadable = Unreadable()
    encoded = EncodedTable(schema.encode(table, unreadable), schema)
    notes += unreadable.notes() + placeholder_notes(encoded)
    if labels is not None:
        notes += _label_notes(labels) + leak_notes(encoded, labels.y)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return Prepared(path, table, encoded, labels, notes)


def check_options(options: TableOptions, label: object) -> None:
    if unknown := options.keys() - TableOptions.__optional_keys__:
        known = ", ".join(TableOptions.__annotations__)
        raise TypeError(f"There is no option {min(unknown)}. The table's options are {known}.")
    if label is None and (several(options.get("outlier")) or several(options.get("normal"))):
        raise ValueError("--outlier and --normal describe a label column. Name it with --label.")


def _read(path: str, options: TableOptions, notes: list[str], progress: Progress | None) -> Table:
    given = FileOptions(
        options.get("separator"),
        options.get("header"),
        options.get("encoding"),
        options.get("sheet"),
    )
    reader = Reader(path, given, notes)

    def batches() -> Iterator[Table]:
        for batch in reader:
            tell(progress, "Reading the file", reader.fraction_read())
            yield batch

    return concatenate(batches())


def several(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _resolve(table: Table, column: object) -> list[str]:
    """A number is a name too, as in a file without a header. "a,b" is two, unless it is one."""
    try:
        return [table.name_of(str(column))]
    except ValueError:
        if "," not in str(column):
            raise
        return [table.name_of(part.strip()) for part in str(column).split(",")]


def _label_notes(labels: Labels) -> list[str]:
    flagged = int((labels.y == -1).sum())
    if not flagged:
        return [f"No row of {quoted(labels.name)} is flagged as an outlier."]
    if flagged > len(labels.y) / 2:
        return [
            f"Most rows of {quoted(labels.name)} are flagged as outliers. If the coding is the "
            "other way round, pass --outlier VALUE."
        ]
    return []
