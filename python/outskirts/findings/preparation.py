"""The steps that `scan` and `compare` share: decide roles, encode, and read the labels."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict, cast

import numpy as np

from outskirts import _core
from outskirts._base.arrays import several
from outskirts._base.native import tell
from outskirts._base.types import Floats, Mask, PathLike, Run
from outskirts._base.wording import quoted
from outskirts.findings.error_bars import with_error_roles
from outskirts.findings.source import Source, source_of
from outskirts.io.cells import release_unused
from outskirts.io.reading import FileOptions
from outskirts.io.spelling import text_of
from outskirts.io.table import Table
from outskirts.tables.advice import leak_notes, placeholder_notes
from outskirts.tables.encoder import Encoded
from outskirts.tables.fitting import Teaching, Whole, fit_schema
from outskirts.tables.inference import Overrides, nothing_varies
from outskirts.tables.labels import LabelCoding, Labels, are_checked, with_verdicts
from outskirts.tables.schema import Schema
from outskirts.verdicts.entries import SKIP, in_force
from outskirts.verdicts.log import Log

type Names = str | int | Iterable[str | int] | None
# Files, or what a review holds.
type Verdicts = PathLike | Sequence[PathLike] | Mapping[int, str] | None


class TableOptions(TypedDict, total=False):
    """How to read a table; `scan` describes each option."""

    id: str | int | None
    ignore: Names
    categorical: Names
    numeric: Names
    entity: Names
    time: str | int | None
    label_delay: object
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
    source: Source  # its table has only the columns that results may quote
    encoded: Encoded
    labels: Labels | None
    notes: list[str]
    overrides: Overrides
    carried: list[str]  # the columns that go with the results
    verdicts: Mapping[int, str]  # by the row's position
    is_checked: Mask

    @property
    def title(self) -> str:
        return self.source.title

    @property
    def table(self) -> Table:
        return self.source.table

    @property
    def schema(self) -> Schema:
        return cast(Schema, self.encoded.encoder)

    @property
    def rows(self) -> Floats:
        return self.encoded.rows

    @property
    def times(self) -> Floats | None:
        return self.encoded.times

    def fit(self, model: Any) -> None:
        model.fit(self.encoded, self.labels and self.labels.y)
        release_unused(len(self.rows))
        model.progress = None  # the model outlives this call's progress bar


def prepare(
    data: object,
    label: str | int | None,
    options: TableOptions,
    run: Run,
    method: Any,
    whole: Whole | None = None,
    is_part: bool = False,
    keep: Names = None,
    verdicts: Verdicts = None,
) -> Prepared:
    """For a `method`, which is a detector or its class. A part of a table may lack any label."""
    check_options(options, label)
    source, progress = source_of(data, file_options(options), run), run[1]
    table, notes = source.table, list(source.notes)
    release_unused(table.n_rows)
    if table.n_rows < 2:
        count = "only one row" if table.n_rows else "no data rows"
        raise ValueError(f"The table has {count}. Give one line, or one JSON record, for each row.")

    def names(given: object) -> list[str]:
        return table.names_of(several(given))

    def name(given: object) -> str | None:
        return None if given is None else table.name_of(given)

    entity, time = options.get("entity"), options.get("time")
    overrides = Overrides(
        label=name(label),
        id=name(options.get("id")),
        ignore=names(options.get("ignore")),
        categorical=names(options.get("categorical")),
        numeric=names(options.get("numeric")),
        missing=list(map(text_of, several(options.get("missing")))),
        decimal=options.get("decimal"),
        dates=options.get("dates"),
        entity=None if entity is None else names([] if entity is False else entity),
        time=False if time is False else name(time),
        label_delay=options.get("label_delay"),
    )
    if (errors := getattr(method, "errors", None)) is not None:
        overrides = with_error_roles(overrides, errors, table.names, notes)
    kept, labels, coding = names(keep), None, None
    if overrides.label is not None:
        coding = label_coding(overrides.label, options)
        labels = coding.read(table.column(coding.name), is_part)
    is_checked = np.zeros(table.n_rows, bool) if labels is None else are_checked(labels.y)
    judged = _judged(verdicts, table, overrides, notes)
    is_checked[[row for row, word in judged.items() if word != SKIP]] = True
    labels = with_verdicts(labels, judged, table.n_rows)
    y = labels.y if labels is not None and method.uses_labels else None
    teaching = Teaching(method._taking, y, coding, whole)

    tell(progress, "Reading the columns", 0.0)
    # The fit may drop the text of numbers, which frees it if nothing else holds it.
    as_written = {name: table.columns[name] for name in kept}
    source = source._replace(table=(table := replace(table, columns=dict(table.columns))))
    encoded = fit_schema(table, overrides, teaching, notes, (run[0], None))
    table.columns.update(as_written)
    schema, rows = cast(Schema, encoded.encoder), encoded.rows
    if all(schema.roles[name] == "constant" for name in schema.by_name):
        raise nothing_varies(schema.roles)
    tell(progress, "Reading the columns", 0.5)
    notes += placeholder_notes(rows, schema, run)
    if labels is not None:
        notes += _label_notes(labels) + leak_notes(rows, schema, labels.y, run)
    carried = [n for n in dict.fromkeys([*schema.carried, *kept]) if n != schema.identifier]
    source = source._replace(table=(table := _to_quote(table, schema, rows, carried, run)))
    release_unused(table.n_rows)
    return Prepared(source, encoded, labels, notes, overrides, carried, judged, is_checked)


def _judged(
    verdicts: Verdicts, table: Table, overrides: Overrides, notes: list[str]
) -> Mapping[int, str]:
    if verdicts is None or isinstance(verdicts, Mapping):
        return verdicts or {}
    log = Log(table, overrides, None, notes)
    return in_force(entry for path in paths_in(verdicts) for entry in log.read(path))


def paths_in(verdicts: Verdicts) -> list[PathLike]:
    if verdicts is None or isinstance(verdicts, Mapping):
        return []
    return [verdicts] if isinstance(verdicts, str | os.PathLike) else list(verdicts)


def label_coding(name: str, options: TableOptions) -> LabelCoding:
    values = (options.get(option) for option in ("outlier", "normal", "missing"))
    return LabelCoding(name, *(list(map(text_of, several(each))) for each in values))


def _to_quote(table: Table, schema: Schema, rows: Floats, carried: list[str], run: Run) -> Table:
    """Drops the columns whose values say all that their cells do, since text takes memory."""
    kept = {schema.source_of(at) for at in _core.tables.find_lossy_columns(rows, run)}
    kept |= {feature.source for feature in schema.features if feature.advances}
    kept |= {column.name for column in schema.columns if getattr(column, "pooled", False)}
    kept |= (
        {n for n in schema.context.named if schema.by_name[n].role == "category"}
        if schema.context
        else set()
    )
    kept |= set(carried)
    for name in table.columns.keys() - {*kept, schema.identifier}:
        del table.columns[name]
    # A view of the records would keep them all alive.
    for name, cells in table.columns.items():
        table.columns[name] = (
            np.ascontiguousarray(cells) if isinstance(cells, np.ndarray) else cells
        )
    release_unused(table.n_rows)
    return Table(table.columns, table.n_rows).in_one_piece()


def check_options(options: TableOptions, label: object) -> None:
    if unknown := options.keys() - TableOptions.__optional_keys__:
        known = ", ".join(TableOptions.__annotations__)
        raise TypeError(f"There is no option {min(unknown)}. The table's options are {known}.")
    if label is None and (several(options.get("outlier")) or several(options.get("normal"))):
        raise ValueError("`outlier=` and `normal=` describe a label column. Name it with `label=`.")


def file_options(options: Mapping[str, Any]) -> FileOptions:
    return FileOptions(*map(options.get, FileOptions._fields))


def _label_notes(labels: Labels) -> list[str]:
    flagged = int((labels.y == -1).sum())
    if not flagged:
        return [f"No row of {quoted(labels.name)} is flagged as an outlier."]
    if flagged > len(labels.y) / 2:
        return [
            f"Most rows of {quoted(labels.name)} are flagged as outliers. If the coding is the "
            "other way round, name the value with `outlier=`."
        ]
    return []
