"""What a caller asks of the reader, and what the reader tells back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from outskirts._base.wording import Tally, listed, quoted
from outskirts.io.spelling import name_key

HEAD_ROWS = 100


class FileOptions(NamedTuple):
    """Each setting that is None is worked out from the file."""

    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None


class Expected(NamedTuple):
    """What a fitted model knows of the table to come, which helps to find its first row."""

    needed: list[str]  # the columns that it reads
    has_values: list[bool]  # for all columns in their order: numbers or dates, and not words


@dataclass
class Reading:
    """One pass over a source.

    If it is `live`, rows are handed on as they arrive, once `head_rows` have shown the layout. With
    `skip`, a bad line is passed to it, with its number and the problem, and the reading goes on.
    Each line then stands alone, so that none can spoil the next.
    """

    options: FileOptions = field(default_factory=FileOptions)
    notes: list[str] = field(default_factory=list)  # what was guessed or left out
    expected: Expected | None = None
    live: bool = False
    threads: int = 1  # with more, or 0 for all, the reader runs a few blocks ahead
    head_rows: int = HEAD_ROWS
    skip: Callable[[int, str], None] | None = None
    format: str = ""  # known once the first batch is read
    odd_rows: Tally = field(default_factory=lambda: Tally("row"))

    def refuse(self, line: int, problem: str) -> None:
        if self.skip is None:
            raise ValueError(f"Line {line}: {problem}.")
        self.skip(int(line), problem)

    def tally(self, message: str, line: int, example: str = "", count: int = 1) -> None:
        """One note for each kind of odd row, with their number in place of {} in `message`."""
        start, _, end = message.partition(" {}")
        self.odd_rows.add(start, end, count, f"on line {line}{example and f': {quoted(example)}'}")

    def choose(
        self, names: list[str], usual: list[str], size: Callable[[str], int], kind: str
    ) -> str:
        """The sheet or table that was asked for among `names`, or else the largest `usual` one."""
        if (asked := self.options.sheet) is not None:
            usual = [name for name in names if name_key(name) == name_key(asked)][:1]
        if not usual:
            wanted = "" if asked is None else f" {quoted(asked)}"
            raise ValueError(f"There is no {kind}{wanted}. There are {listed(names) or 'none'}.")
        sizes = {name: size(name) for name in usual}
        chosen = max(sizes, key=sizes.__getitem__)
        if others := [name for name in usual if name != chosen and sizes[name]]:
            self.notes.append(f"Read {kind} {quoted(chosen)}; for {listed(others)}, pass `sheet=`.")
        return chosen
