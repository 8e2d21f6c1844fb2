"""The user's text inside messages.

A message names an option as Python's keyword in backticks, as in `dates="dmy"`. The command line
rewrites that as its own option.
"""

import warnings
from collections.abc import Iterable


def printable(text: str, width: int = 80) -> str:
    """One short line in which no character can steer a terminal or reorder its neighbours."""
    if len(text) > width:
        text = text[: width - 3] + "..."
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def quoted(cell: object) -> str:
    """A cell or a name, for use inside a message."""
    return f'"{printable(str(cell).strip())}"'


def listed(cells: Iterable[object], most: int = 12) -> str:
    """Some cells or names, for use inside a message."""
    cells = list(cells)
    shown = ", ".join(map(quoted, cells[:most]))
    return shown if len(cells) <= most else f"{shown} and {len(cells) - most:,} more"


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(number: int) -> str:
    """As in "1st" and "12th"."""
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10 if number // 10 % 10 != 1 else 0, "th")
    return f"{number:,}{ending}"


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


class Tally:
    """One note for each kind of oddity: how often it came, and its first example."""

    def __init__(self, noun: str) -> None:
        self._noun, self._kinds = noun, dict[tuple[str, str], tuple[int, str]]()

    def add(self, start: str, end: str, count: int, example: str) -> None:
        """The note reads `start`, the count, `end`, and the example in brackets."""
        before, first = self._kinds.get((start, end), (0, example))
        self._kinds[start, end] = (before + count, first)

    def notes(self) -> list[str]:
        return [
            f"{start} {counted(count, self._noun)}{end} ({'first ' * (count > 1)}{first})."
            for (start, end), (count, first) in self._kinds.items()
        ]
