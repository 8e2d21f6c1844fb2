"""`Review`: offers rows, takes verdicts, and learns from each."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np

from outskirts._base.files import check_outputs, descriptor_of
from outskirts._base.native import run_with, seed_from
from outskirts._base.rules import RATE, check, one_of, whole
from outskirts._base.types import Floats, Integers, PathLike
from outskirts._base.wording import counted, warn_of
from outskirts._results import Row
from outskirts.findings.preparation import file_options
from outskirts.findings.results import Findings
from outskirts.findings.scanning import scan
from outskirts.findings.source import source_of
from outskirts.io.cells import texts_of
from outskirts.review.queues import DOUBTS, QUEUES, UNCHECKED, Queues
from outskirts.review.stopping import Bound, bound_of
from outskirts.verdicts.entries import LONGEST_NOTE, OUTLIER, UNDO, WORDS, NoVerdictFile
from outskirts.verdicts.log import Log

_LOOKS_AHEAD = 20
MOST_ROWS = 100_000  # in one batch


class Review:
    """Finds a table's outliers in the fewest looks, by learning from each verdict at once.

    Rows are named by their numbers from 1, as in `Row.row`. Any thread may call any method.

    Parameters
    ----------
    data, label
        As for `scan`. The table is never written.
    verdicts : path, optional
        A CSV file to which each verdict is added. If it exists, the review goes on from it, and
        several reviewers may share it. Without one, the verdicts last as long as this object.
    **options
        Those of `scan`.

    Attributes
    ----------
    notes : list of str
        Those of the scan, and any verdicts that fit no row.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> amounts = np.random.default_rng(0).normal(size=1000) + 9 * (np.arange(1000) < 10)
    >>> review = outskirts.Review({"amount": amounts}, verdicts="verdicts.csv")
    >>> for _ in range(5):
    ...     for row in review.next(5):
    ...         review.record(row.row, "outlier" if amounts[row.row - 1] > 5 else "normal")
    >>> review
    <Review: 10 finds in 25 looks>
    >>> review.findings().model.save("model.osk")
    """

    def __init__(
        self,
        data: object,
        label: str | int | None = None,
        *,
        verdicts: PathLike | None = None,
        **options: Any,
    ) -> None:
        if verdicts is not None and not (
            isinstance(verdicts, str | os.PathLike) and verdicts != "-"
        ):
            raise ValueError("`verdicts=` names one file. Add others to it with `take`.")
        check_outputs([verdicts], [data if isinstance(data, str | os.PathLike) else None])
        run = run_with(options.get("n_jobs"), options.get("progress"))
        source = source_of(data, file_options(options), run)
        self._source = source._replace(table=source.table.in_one_piece())
        del source
        self._label, self._options = label, options | {"progress": None}
        self._path = None if verdicts is None else os.path.abspath(verdicts)
        self._found = found = scan(self._source, label, **options)
        found._progress = None  # the review outlives this call's progress bar
        self.notes, self._n_told = list(found.notes), len(found.notes)
        self._seed, self._lock = seed_from(found.model.random_state), threading.RLock()
        self._log = Log(self._source.table, found._prepared.overrides, self._path, self.notes)
        self._tell()
        self._queues = Queues(found, self._seed, run)
        self._offered: dict[int, str] = {}  # the queue that each row came from
        self._undoing: list[tuple[int, str]] = []
        self._ahead: tuple[int, tuple[Integers, Floats]] | None = None

    @property
    def verdicts(self) -> dict[int, str]:
        """Each row's verdict in force, the oldest first."""
        with self._current() as verdicts:
            return {row + 1: verdict for row, verdict in verdicts.items()}

    def next(self, count: int = 1, queue: str = UNCHECKED) -> list[Row]:
        """The rows to look at now. Until there is a new verdict, they stay the same.

        Parameters
        ----------
        count : int, default=1
            There are fewer if the queue runs out.
        queue : str, default="unchecked"
            "unchecked" has the rows most worth a look, of varied kinds. "doubts" has the table's
            labels that are most in doubt. "sample" has unchecked rows at random, for `bound`.

        Returns
        -------
        list of Row
            A row's `probability` is its chance of being an outlier, after the verdicts so far.
        """
        check({"count": whole(0, MOST_ROWS), "queue": one_of(*QUEUES)}, count=count, queue=queue)
        with self._current() as verdicts:
            if queue == UNCHECKED:
                rows, chances = self._unchecked(count)
            elif queue == DOUBTS:
                rows, chances = self._queues.doubts(verdicts, count)
            else:
                rows, chances = self._queues.sample(verdicts, count, self._shuffled)
            self._offered |= dict.fromkeys(rows.tolist(), queue)
            return self._rows(rows, chances)

    def record(self, row: int, verdict: str, note: str = "") -> None:
        """Take a verdict, which overrules the row's label and any earlier verdict.

        Parameters
        ----------
        row : int
            Any row of the table.
        verdict : str
            "outlier" or "normal"; "skip" teaches nothing, and "undo" opens the row again.
        note : str, optional
            It is kept in the verdict file.
        """
        position = self._position(row)
        verdict = verdict.strip().lower() if isinstance(verdict, str) else verdict
        check({"verdict": one_of(*WORDS)}, verdict=verdict)
        if not isinstance(note := note or "", str) or len(note) > LONGEST_NOTE:
            raise ValueError(f"A note is text of at most {LONGEST_NOTE:,} characters.")
        with self._current() as verdicts:
            earlier = verdicts.get(position, UNDO)
            self._log.add(position, verdict, note, self._offered.get(position, ""))
            self._undoing.append((position, earlier))

    def undo(self) -> int | None:
        """Take back the last verdict that this object recorded, and return its row, if any."""
        with self._current():
            if not self._undoing:
                return None
            position, earlier = self._undoing[-1]
            self._log.add(position, earlier, "", "")
            self._undoing.pop()
            return position + 1

    def cells(self, row: int) -> dict[str, str]:
        """All of a row's cells, as text."""
        positions = np.array([self._position(row)])
        return {n: texts_of(c.take(positions))[0] for n, c in self._source.table.columns.items()}

    def similar(self, row: int, top: int = 3) -> list[Row]:
        """The rows most like this one that have a verdict."""
        check({"top": whole(0)}, top=top)
        with self._current() as verdicts:
            return self._rows(self._queues.most_like(self._position(row), verdicts, top))

    def expected_finds(self, looks: int = _LOOKS_AHEAD) -> float:
        """An estimate of the outliers among the next so many unchecked rows."""
        check({"looks": whole(0, MOST_ROWS)}, looks=looks)
        with self._current():
            return float(self._unchecked(looks)[1].sum())

    def bound(self, confidence: float = 0.95) -> Bound:
        """The most outliers that are left, by the verdicts on rows from the queue "sample"."""
        check({"confidence": RATE}, confidence=confidence)
        with self._current():
            return bound_of(self._shuffled, self._queues.is_labelled, self._log.history, confidence)

    def write(self, path: PathLike, count: int = 50, queue: str = UNCHECKED) -> int:
        """Write the next rows for a spreadsheet, with an empty verdict column, and count them.

        Any verdicts in a file that this replaces are taken first.
        """
        from outskirts.io.writers import format_of
        from outskirts.review.sheet import write_sheet

        check_outputs([self._path, path], [self._source.path])
        format_of(path)
        with self._current():
            if os.path.isfile(path) and descriptor_of(path) is None:
                with suppress(NoVerdictFile):
                    self._log.take(path)
            rows = self.next(count, queue)
            write_sheet(path, rows, queue, self._source.table, self._log.keys)
            return len(rows)

    def take(self, path: PathLike) -> int:
        """Record the verdicts in a filled-in file or another review's, and count the new ones."""
        with self._current():
            return self._log.take(path)

    def findings(self) -> Findings:
        """A fresh `scan`, which has learned from the verdicts too."""
        with self._current() as verdicts:
            given = self._path if self._log.history and self._path else dict(verdicts)
        found = scan(self._source, self._label, verdicts=given, **self._options)
        found._inputs.append(self._path)
        return found

    def __repr__(self) -> str:
        return f"<Review: {self._tally()}>"

    def _tally(self) -> str:
        verdicts = list(self.verdicts.values())
        return f"{counted(verdicts.count(OUTLIER), 'find')} in {counted(len(verdicts), 'look')}"

    @contextmanager
    def _current(self) -> Iterator[dict[int, str]]:
        """The verdicts by position, with other reviewers' too. Other threads wait meanwhile."""
        with self._lock:
            self._log.refresh()
            yield self._log.verdicts
            self._tell()

    def _tell(self) -> None:
        new, self._n_told = self.notes[self._n_told :], len(self.notes)
        warn_of(new)

    def _position(self, row: int) -> int:
        check({"row": whole(1, self._source.table.n_rows)}, row=row)
        return int(row) - 1

    @cached_property
    def _shuffled(self) -> Integers:
        return self._log.keys.shuffled(self._seed)

    def _unchecked(self, count: int) -> tuple[Integers, Floats]:
        """A batch starts as any shorter one does, so one serves the next row and the estimate."""
        verdicts = self._log.verdicts
        if count > _LOOKS_AHEAD:
            return self._queues.unchecked(verdicts, count)
        if self._ahead is None or self._ahead[0] != self._log.version:
            self._ahead = self._log.version, self._queues.unchecked(verdicts, _LOOKS_AHEAD)
        rows, chances = self._ahead[1]
        return rows[:count], chances[:count]

    def _rows(self, positions: Integers, chances: Floats | None = None) -> list[Row]:
        found, verdicts = self._found, self._log.verdicts
        chances = self._queues.chances_of(positions) if chances is None else chances
        doubted = positions[found._cloud.flagged[positions] & (chances < 0.5)]
        evidence = dict(zip(doubted.tolist(), found._evidence(doubted), strict=True))
        return [
            row._with(
                probability=chance,
                verdict=verdicts.get(row.row - 1),
                evidence=evidence.get(row.row - 1, ""),
            )
            for row, chance in zip(found._rows(positions), chances.tolist(), strict=True)
        ]
