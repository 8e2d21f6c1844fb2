"""The verdict file: CSV that only grows, a whole line at a time."""

import codecs
import csv
import io
import os
import shutil
from collections.abc import Sequence
from itertools import count, repeat
from pathlib import Path

from outskirts._base.extras import needs_extra
from outskirts._base.files import atomic_write
from outskirts._base.types import PathLike
from outskirts._base.wording import listed
from outskirts.io.cells import texts_of
from outskirts.io.reading import Expected, Reading
from outskirts.io.table import match_names
from outskirts.verdicts.entries import Entry, NoVerdictFile, verdict_in
from outskirts.verdicts.keys import FINGERPRINT

with needs_extra("cli", "A verdict file"):
    import filelock

    from outskirts.io.reader import Reader
    from outskirts.io.writers import inert

_HEADER = ",".join(Entry._fields).encode()
_LONGEST_WAIT = 30  # seconds, for another reviewer's line


class VerdictFile:
    """`entries` is what the file held when it was last read. A file may name its rows by `id_name`.

    Our own form is read to the letter, since a guess at its layout could drop a verdict. Any other
    goes through the one reader.
    """

    def __init__(self, path: PathLike, id_name: str | None, notes: list[str]) -> None:
        self.path, self._id_name, self._notes = os.fspath(path), id_name, notes
        self.entries: list[Entry] = []
        self._stamp: tuple[int, ...] | None = None
        self._is_own, self._ends_line = True, True

    def refresh(self) -> bool:
        """Read it again if it has changed, and say whether it had. It need not exist."""
        if (stamp := self._stamp_now()) == self._stamp:
            return False
        content = Path(self.path).read_bytes() if stamp else b""
        self.entries, self._is_own = self._parsed(content)
        self._stamp, self._ends_line = stamp, content[-1:] in b"\n"
        return True

    def append(self, entries: Sequence[Entry]) -> bool:
        """They are on the disk when this returns. It says whether the file had changed."""
        if Path(self.path).suffix.lower() not in (".csv", ".txt", ""):
            raise ValueError(
                f"Verdicts are added to plain CSV, which {self.path} is not by its name. Pass a "
                ".csv file as `verdicts=`, and take this one into it."
            )
        real = Path(os.path.realpath(self.path))
        with filelock.FileLock(real.with_name(f".{real.name}.lock"), _LONGEST_WAIT):
            had_changed = self.refresh()
            if not self._is_own:
                self._start_afresh()
            with open(real, "ab") as file:
                file.write(b"\n" * (not self._ends_line) + _lines(entries))
                file.flush()
                os.fsync(file.fileno())
            self.entries += entries
            self._stamp, self._ends_line = self._stamp_now(), True
            return had_changed

    def _stamp_now(self) -> tuple[int, ...]:
        try:
            status = os.stat(self.path)
        except FileNotFoundError:
            return ()
        return status.st_size, status.st_mtime_ns, status.st_ino

    def _start_afresh(self) -> None:
        """For a new file, one that a spreadsheet has saved, and one that was cut off mid-line."""
        if self._stamp and self._stamp[0]:
            names = (f"{self.path}.{number}.bak" for number in count(1))
            kept = shutil.copy2(self.path, next(n for n in names if not os.path.lexists(n)))
            self._notes.append(f"{self.path} was rewritten as plain CSV. The old file is {kept}.")
        with atomic_write(self.path) as file:
            file.write(_HEADER + b"\n" + _lines(self.entries))
        self._is_own = self._ends_line = True

    def _parsed(self, content: bytes) -> tuple[list[Entry], bool]:
        """The entries, and whether lines can be added to the file as it is."""
        first, has_more, rest = content.removeprefix(codecs.BOM_UTF8).partition(b"\n")
        if not content.strip() or (not has_more and _HEADER.startswith(first)):
            return [], False
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            text = decoder.decode(rest) if first.rstrip() == _HEADER else None
        except UnicodeError:
            text = None
        if text is None:
            return self._as_saved(), False
        entries, is_whole = self._to_the_letter(text)
        return entries, is_whole and not decoder.getstate()[0]

    def _to_the_letter(self, text: str) -> tuple[list[Entry], bool]:
        lines, done = io.StringIO(text, newline="").readlines(), 0
        reader, found = csv.reader(lines, strict=True), list[Entry]()
        try:
            for cells in reader:
                found += self._entries(cells, done + 2)
                done = reader.line_num
        except csv.Error as error:
            if reader.line_num < len(lines) or any(map(FINGERPRINT.search, lines[done:])):
                raise ValueError(
                    f"{self.path}, line {done + 2}: a quote is not closed. Inside a quoted note, "
                    'write a quote as "".'
                ) from error
            # The last line was cut off, and so never acknowledged.
            return found + self._entries(next(csv.reader(lines[done:])), done + 2), False
        return found, True

    def _entries(self, cells: Sequence[str], line: int) -> list[Entry]:
        """One, or none for a line with neither a verdict nor a note."""
        entry = Entry(*[*cells, *[""] * len(Entry._fields)][: len(Entry._fields)])
        verdict = verdict_in(entry.verdict, f"{self.path}, line {line}")
        return [entry._replace(verdict=verdict)] if verdict or entry.note else []

    def _as_saved(self) -> list[Entry]:
        notes, found = list[str](), list[Entry]()
        for table in Reader(self.path, Reading(notes=notes, expected=Expected(["verdict"], []))):
            names = match_names([*Entry._fields, self._id_name or "key"], table.columns, False)
            key, verdict, *others, fingerprint, own_id = names
            if verdict is None or not (key or own_id or fingerprint):
                raise NoVerdictFile(
                    f'{self.path} is no verdict file: it needs the columns "key" and "verdict", '
                    f"and has {listed(table.columns)}."
                )
            columns = [
                repeat("") if name is None else texts_of(table.columns[name])
                for name in (key or own_id, verdict, *others, fingerprint)
            ]
            lines = count(2) if table.lines is None else table.lines.tolist()
            for line, *cells in zip(lines, *columns, strict=False):
                found += self._entries(cells, line)
        self._notes += (f"{self.path}: {note}" for note in notes)
        return found


def _lines(entries: Sequence[Entry]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, entry) for entry in entries)
    return text.getvalue().encode(errors="replace")
