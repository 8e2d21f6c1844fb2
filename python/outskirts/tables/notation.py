"""How a table writes its numbers and dates, decided from the cells that leave no doubt.

"1,250" and "03/04/2024" have two readings each. A column's other cells settle which holds and,
failing those, the table's other columns.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .cells import quoted
from .dates import Dated
from .numbers import Written


class Evidence(NamedTuple):
    """Votes for each reading, and a cell whose value depends on the outcome."""

    votes: Counter[str]
    doubtful: str | None


def weigh(cells: Iterable[tuple[str, Written | Dated]], readings: Sequence[str]) -> Evidence:
    """`readings` names the two values of each parsed cell: (".", ",") or ("dmy", "mdy")."""
    votes: Counter[str] = Counter()
    doubtful = None
    for text, parsed in cells:
        first, second = parsed[:2]
        if first is None or second is None:
            votes[readings[first is None]] += 1
        elif first != second:
            doubtful = doubtful or text
    return Evidence(votes, doubtful)


def settle(evidence: Mapping[str, Evidence]) -> dict[str, str | None]:
    """The reading of each column; None where nothing in the table decides it."""
    overall: Counter[str] = sum((column.votes for column in evidence.values()), Counter())
    return {name: _winner(column.votes or overall) for name, column in evidence.items()}


def _winner(votes: Counter[str]) -> str | None:
    return max(sorted(votes, reverse=True), key=votes.__getitem__, default=None)


def doubtful_number(name: str, cell: str) -> str:
    meaning = "a thousands separator" if "," in cell else "a decimal point"
    return (
        f"Column {quoted(name)}: the mark in {quoted(cell)} was taken as {meaning}. "
        'If that is wrong, pass --decimal "," (decimal="," in Python).'
    )


def doubtful_date(name: str, cell: str) -> str:
    return (
        f"Column {quoted(name)}: {quoted(cell)} could have the day or the month first, and no "
        'date in the table settles it. Pass --dates dmy or --dates mdy (dates="dmy" in scan), or '
        "write the dates as 2024-01-31."
    )
