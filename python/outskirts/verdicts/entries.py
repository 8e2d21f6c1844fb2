"""One line of a verdict file, and what many lines come to."""

from collections.abc import Iterable
from typing import NamedTuple

from outskirts._base.wording import quoted
from outskirts.io.spelling import FALSE_WORDS, TRUE_WORDS, key_of

WORDS = OUTLIER, NORMAL, SKIP, UNDO = "outlier", "normal", "skip", "undo"
LONGEST_NOTE = 10_000


class NoVerdictFile(ValueError):
    """A table that lacks the columns of one."""


class Entry(NamedTuple):
    """Its fields are the file's columns. One without a verdict only keeps a note."""

    key: str
    verdict: str
    time: str = ""
    note: str = ""
    queue: str = ""
    fingerprint: str = ""


type Placed = tuple[int | None, Entry]  # with its row's position, if it fits one


def verdict_in(cell: str, place: str) -> str:
    """A word or its start, or a yes or no to "is it an outlier?"."""
    if not (typed := key_of(cell)):
        return ""
    if typed in TRUE_WORDS | FALSE_WORDS:
        return OUTLIER if typed in TRUE_WORDS else NORMAL
    for word in WORDS:
        if word.startswith(typed):
            return word
    raise ValueError(
        f"{place}: {quoted(cell)} is no verdict. Write outlier, normal or skip, or leave it blank."
    )


def in_force(history: Iterable[Placed], before: dict[int, str] | None = None) -> dict[int, str]:
    """Each row's last verdict, in the order in which those were given. It updates `before`."""
    verdicts = {} if before is None else before
    for row, entry in history:
        if row is not None and entry.verdict:
            verdicts.pop(row, None)
            if entry.verdict != UNDO:
                verdicts[row] = entry.verdict
    return verdicts
