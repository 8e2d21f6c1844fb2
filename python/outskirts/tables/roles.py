"""Decides what each column of a table is, and so builds its schema."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from .cells import BLANK_WORDS, Cells, Floats, as_list, key_of, listed, name_key, quoted, text_of
from .columns import UNREADABLE, CategoryColumn, Column, DateColumn, NumberColumn, TimeColumn
from .dates import parse_date_number
from .features import choose_features
from .notation import Evidence, doubtful_date, doubtful_number, settle
from .sample import Sample
from .schema import Schema
from .table import Table

# How pandas and Dask store a nameless index in Parquet. The frames that they read back lack it.
STORED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
# Rarer values than a column's commonest thousand are pooled.
MAX_CATEGORIES = 1_000
# With fewer cells than this, that all of them differ says little.
_ENOUGH_CELLS = 20
# Last words of column names. The first kind never names a quantity; the second sometimes does.
_CODE_WORDS = {"id", "uuid", "guid", "zip", "zipcode", "postcode", "phone", "ssn", "sku", "code"}
_KEY_WORDS = {"no", "nr", "num", "number", "key", "index", "idx", "row", "ref", "serial", "account"}


@dataclass(frozen=True)
class Overrides:
    """The user's word on the columns, in the table's own spelling of their names."""

    label: str | None = None
    id: str | None = None
    ignore: Collection[str] = ()
    categorical: Collection[str] = ()
    numeric: Collection[str] = ()
    missing: Sequence[str] = ()
    decimal: str | None = None
    dates: str | None = None

    def roles(self) -> dict[str, str]:
        given: dict[str, str] = {}
        for role, names in [
            ("label", [self.label]),
            ("identifier", [self.id]),
            ("ignored", self.ignore),
            ("category", self.categorical),
            ("number", self.numeric),
        ]:
            for name in names:
                if name is not None and given.setdefault(name, role) != role:
                    raise ValueError(
                        f"Column {quoted(name)} was given two roles, {given[name]} and {role}. "
                        "Choose one."
                    )
        return given


def infer_schema(table: Table, overrides: Overrides, notes: list[str]) -> Schema:
    """Give every column a role. Guesses that the user should check are added to `notes`."""
    if not table.n_rows:
        raise ValueError("The table has no data rows.")
    given = overrides.roles()
    missing = list(overrides.missing)
    roles: dict[str, str] = {}
    columns: dict[str, Column] = {}
    decimals: dict[str, Evidence] = {}
    orders: dict[str, Evidence] = {}
    units: dict[str, str] = {}
    for name in table.names:
        role = given.get(name, "ignored" if STORED_INDEX.fullmatch(name) else None)
        if role in ("label", "identifier", "ignored"):
            roles[name] = role
            continue
        cells = table.column(name)
        sample = Sample(cells, missing)
        stated = role is not None or name in table.categorical
        role = role or ("category" if stated else _written_as(sample))
        if role == "number" and not stated and _counts_time(name, sample):
            role = "date"
        elif role == "number" and not stated:
            column = NumberColumn(name, missing, ".", sample.unit)
            role = _role_of_numbers(column, cells, sample, is_first=not roles)
        elif role == "number" and sample.size and not sample.numbers:
            raise ValueError(
                f"Column {quoted(name)} cannot be numeric: it holds {listed(sample.counts, 3)}."
            )
        if role == "category":
            role, columns[name] = _categories(name, cells, missing, stated)
        elif role == "number":
            decimals[name], units[name] = sample.decimal_evidence(), sample.unit
        elif role == "date":
            orders[name] = sample.order_evidence()
        elif role == "time":
            columns[name] = TimeColumn(name, missing)
        if role in ("date", "time") and len(sample.counts) == 1 and _all_equal(cells):
            role = "constant"
            orders.pop(name, None)
        roles[name] = role

    for name, decimal in settle(decimals).items():
        decimal = overrides.decimal or decimal
        if decimal is None and (cell := decimals[name].doubtful):
            notes.append(doubtful_number(name, cell))
        columns[name] = NumberColumn(name, missing, decimal or ".", units[name])
    dates: dict[str, Floats] = {}
    for name, order in settle(orders).items():
        order = overrides.dates or order
        if order is None and (cell := orders[name].doubtful):
            raise ValueError(doubtful_date(name, cell))
        columns[name] = DateColumn(name, missing, order or "dmy")
        dates[name] = columns[name].many(table.column(name))
        dates[name][dates[name] == UNREADABLE] = np.nan
        if np.isnan(dates[name]).all():
            roles[name] = "constant"

    used = [
        columns[name] for name in roles if name in columns and columns[name].role == roles[name]
    ]
    if not used:
        found = ", ".join(f"{quoted(name)}: {role}" for name, role in list(roles.items())[:12])
        raise ValueError(
            f"No column holds numbers, categories or dates that vary ({found}). If the columns "
            "were split wrongly, pass --separator; to use one anyway, --categorical or --numeric."
        )
    identifiers = (name for name, role in roles.items() if role == "identifier")
    identifier = overrides.id or next(identifiers, None)
    return Schema(roles, used, choose_features(used, dates), identifier)


def _written_as(sample: Sample) -> str:
    """Number, date, time or category, by what the filled cells look like."""
    if not sample.size:
        return "category"
    strays = len(sample.counts) - len(sample.numbers)
    if len(sample.numbers) > strays and (
        sample.share(sample.numbers) >= min(0.9, 1 - 1.5 / sample.size)
        or len(sample.numbers) >= 10 * strays  # many amounts, and a word such as "pending"
    ):
        return "number"
    if sample.numbers and not strays:
        return "number"
    dates, times = sample.share(sample.dates), sample.share(sample.times)
    if max(dates, times) >= 0.75:
        return "date" if dates >= times else "time"
    return "category"


def _last_word(name: str) -> str:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return words[-1].lower() if words else ""


def _counts_time(name: str, sample: Sample) -> bool:
    """Whether a column's name and numbers together say that the numbers are dates."""
    word = _last_word(name)
    is_date = word in ("date", "datetime", "timestamp", "dob") and "to date" not in name_key(name)
    if not (is_date or name_key(name).startswith("date ") or word in ("at", "time", "ts")):
        return False
    # A "time" of 45,000 is more likely a duration than a spreadsheet's day number.
    shortest = 9 if word in ("at", "time", "ts") else 5
    dated = [text for text in sample.numbers if parse_date_number(text) is not None]
    return sample.share([text for text in dated if len(text.split(".")[0]) >= shortest]) > 0.95


def _all_equal(cells: Cells) -> bool:
    return len(set(map(text_of, as_list(cells)))) == 1


def _role_of_numbers(column: NumberColumn, cells: Cells, sample: Sample, is_first: bool) -> str:
    """Numbers are quantities, unless they never vary or serve as names."""
    digits = [text.removesuffix(".0") for text in sample.numbers]
    whole = all(text.isdigit() for text in digits)
    if not whole and len({written[:2] for written in sample.numbers.values()}) > 1:
        return "number"  # the commonest case, settled without reading the whole column
    values = column.many(cells)
    filled = values[np.isfinite(values)]
    if len(filled) == len(values) and filled.min() == filled.max():
        return "constant"
    if not len(filled) or not whole:
        return "number"

    widths = set(map(len, digits))
    padded = len(widths) == 1 and min(widths) > 2 and any(text[0] == "0" for text in digits)
    word = _last_word(column.name)
    if word in _CODE_WORDS or padded:
        return "category"  # which, if few of the codes repeat, makes it an identifier
    distinct = len(np.unique(filled))
    if distinct < 0.9 * len(filled):
        return "number"
    unique = distinct == len(filled)
    if word in _KEY_WORDS and (unique or min(widths) >= 5):
        return "identifier"
    if len(filled) < _ENOUGH_CELLS:
        return "number"
    counts_rows = unique and np.ptp(filled) < 1.1 * len(filled)
    rises = is_first and unique and bool((np.diff(filled) > 0).all()) and min(widths) >= 4
    nameless = word in ("", "unnamed") and is_first and min(widths) >= 5
    long_key = unique and len(widths) == 1 and min(widths) >= 9
    return "identifier" if counts_rows or rises or nameless or long_key else "number"


def _categories(
    name: str, cells: Cells, missing: Sequence[str], stated: bool
) -> tuple[str, CategoryColumn]:
    """The role of a column of words, and its categories in an order that ignores the rows'."""
    values = as_list(cells)
    texts = Counter(values if set(map(type, values)) == {str} else map(text_of, values))
    blanks = BLANK_WORDS | set(map(key_of, missing))
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in sorted(texts, key=lambda text: (-texts[text], text)):
        if (key := key_of(text)) not in blanks:
            counts[key] += texts[text]
            spellings.setdefault(key, text_of(text))

    filled, role = counts.total(), "category"
    words = sum(key.count(" ") + 1 for key in counts) / max(len(counts), 1)
    if not counts or (len(counts) == 1 and filled == len(values)):
        role = "constant"
    elif stated:
        pass
    elif len(counts) == filled > 2 or len(counts) > max(filled / 2, _ENOUGH_CELLS):
        is_name = words < 1.5 or _last_word(name) in _CODE_WORDS | _KEY_WORDS
        role = "identifier" if is_name and filled > len(values) / 2 else "text"
    elif words >= 6 and len(counts) > 100:
        role = "text"
    kept = sorted(sorted(counts, key=lambda key: (-counts[key], key))[:MAX_CATEGORIES])
    pooled = len(counts) > MAX_CATEGORIES
    return role, CategoryColumn(name, missing, [spellings[key] for key in kept], pooled)
