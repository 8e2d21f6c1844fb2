"""Warnings about columns that would mislead a detector. Nothing here changes the data."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .cells import Floats, listed
from .numbers import format_number
from .schema import EncodedTable

_MIN_FLAGS = 10
_ENOUGH_ROWS = 200_000


def _thinned(n_rows: int) -> NDArray[np.bool_]:
    return np.random.default_rng(0).random(n_rows) * n_rows < _ENOUGH_ROWS


def leak_notes(table: EncodedTable, y: Floats) -> list[str]:
    """Columns that give the label away, as those filled in after the outcome was known do."""
    # Where only outliers are marked, the unlabelled rows stand in for the normal ones.
    known = ~np.isnan(y) if (y == 1).sum() >= _MIN_FLAGS else np.ones(len(y), bool)
    known &= _thinned(len(y))
    flagged = y[known] == -1
    if min(flagged.sum(), (~flagged).sum()) < _MIN_FLAGS:
        return []
    schema = table.schema
    marks, leaks = [], []
    for position in range(len(schema.names)):
        values = table.rows[known, position]
        codes = _coarsen(values, position in schema.categorical)
        sizes, hits = np.bincount(codes), np.bincount(codes, flagged)
        leaks.append(_gives_away(sizes, hits))
        marks.append(len(sizes) == 2 and sizes.min() < 0.05 * len(codes))
    sources = [feature.sources[0] for feature in schema.features]
    found = list(dict.fromkeys(name for name, leak in zip(sources, leaks, strict=True) if leak))
    if not found:
        return []
    note = (
        f"These columns give the label away: {listed(found)}. If they are known only after the "
        "outcome, leave them out with --ignore."
    )
    # A block of rare marks, such as one for each kind of failure, is usually recorded together.
    telling = [leak and mark for leak, mark in zip(leaks, marks, strict=True)]
    akin = [
        name
        for at, name in enumerate(sources)
        if marks[at] and not leaks[at] and sum(telling[max(at - 2, 0) : at + 3]) >= 2
    ]
    return [f"{note} Check {listed(akin)} too: same form, right beside them." if akin else note]


def _coarsen(values: Floats, is_category: bool) -> NDArray[np.intp]:
    """Group numbers from 0: one for each value, or each hundredth of the rows, and for blanks."""
    distinct, codes = np.unique(values, return_inverse=True)
    if is_category or len(distinct) <= 20:
        return codes
    blank = np.isnan(values)
    groups = int(np.clip(len(values) // 10, 2, 100))
    edges = np.quantile(values[~blank], np.linspace(0, 1, groups + 1)[1:-1], method="lower")
    codes = np.where(blank, -1, np.searchsorted(edges, values))
    return np.unique(codes, return_inverse=True)[1]


def _gives_away(sizes: NDArray[np.intp], hits: NDArray[np.generic]) -> bool:
    flags = hits.astype(np.float64)
    pure = (flags >= 0.9 * sizes) & (sizes >= 5)
    caught = flags[pure].sum()
    if flags.sum() > 0.8 * sizes.sum() or caught < _MIN_FLAGS:
        return False
    is_mark = len(sizes) == 2 and flags.sum() < 0.25 * sizes.sum()
    rest_is_clean = flags[~pure].sum() <= 0.02 * sizes[~pure].sum()
    return bool(is_mark or (caught >= 0.75 * flags.sum() and rest_is_clean))


def placeholder_notes(table: EncodedTable) -> list[str]:
    """Numbers such as -200 or 999 that are common, and far from all others in their column."""
    found: dict[float, list[str]] = {}
    kept = _thinned(len(table.rows))
    for position, feature in enumerate(table.schema.features):
        if table.schema.roles[feature.sources[0]] == "number":
            values = table.rows[kept, position]
            if (code := _placeholder(values[~np.isnan(values)])) is not None:
                found.setdefault(code, []).append(feature.name)
    return [
        f"{format_number(code)} is common in {listed(names, 4)}, and far from the other values. "
        f"If it stands for a blank, pass --missing={code:.0f}."
        for code, names in found.items()
    ]


def _placeholder(values: Floats) -> float | None:
    for code in (values.min(), values.max()) if len(values) else ():
        others = values[values != code]
        digits = f"{abs(code):.0f}"
        nines = set(digits) == {"9"} and (code < 0 or len(digits) > 1)
        looks_made_up = code == round(code) and (nines or (code < 0 and digits.endswith("00")))
        if (
            looks_made_up
            and len(values) - len(others) >= max(3, 0.01 * len(values))
            and len(others)
        ):
            crosses_zero = code < 0 and others.min() > code / 10
            if crosses_zero or np.abs(others - code).min() > np.ptp(others) / 2:
                return float(code)
    return None
