"""A bounded, evenly spread sample of a column, with each cell read as a number and as a date."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from .cells import NO_VALUE_WORDS, Cells, as_list, key_of, text_of
from .dates import Dated, parse_date, parse_time
from .notation import Evidence, weigh
from .numbers import Written, parse_number, units_agree

SAMPLE_SIZE = 2_000


class Sample:
    """`counts` maps each text to its count. Blanks, and words for a blank, are left out."""

    def __init__(self, cells: Cells, missing: Collection[str] = ()) -> None:
        blanks = NO_VALUE_WORDS | set(map(key_of, missing))
        picked = _spread(cells)
        counts = Counter(map(text_of, picked))
        if sum(n for text, n in counts.items() if key_of(text) in blanks) > len(picked) / 2:
            # A thinly filled column needs a closer look.
            cells = as_list(cells)
            is_blank = {text: key_of(text) in blanks for text in set(map(text_of, cells))}
            picked = _spread([cell for cell in cells if not is_blank[text_of(cell)]])
            counts = Counter(map(text_of, picked))
        self._texts = {text_of(cell) for cell in picked if isinstance(cell, str)}
        self.counts = {text: count for text, count in counts.items() if key_of(text) not in blanks}
        self.size = sum(self.counts.values())

    @cached_property
    def unit(self) -> str:
        """The unit that most of the numbers carry; empty if most carry none."""
        units: Counter[str] = Counter()
        for text, written in self._parsed.items():
            units[written.unit] += self.counts[text]
        return max(sorted(units), key=units.__getitem__, default="")

    @cached_property
    def _parsed(self) -> dict[str, Written]:
        return {text: written for text in self.counts if (written := parse_number(text))}

    @cached_property
    def numbers(self) -> dict[str, Written]:
        return {text: w for text, w in self._parsed.items() if units_agree(w.unit, self.unit)}

    @cached_property
    def dates(self) -> dict[str, Dated]:
        return {text: dated for text in self.counts if (dated := parse_date(text))}

    @cached_property
    def times(self) -> list[str]:
        return [text for text in self.counts if parse_time(text) is not None]

    def share(self, texts: Collection[str]) -> float:
        return sum(self.counts[text] for text in texts) / max(self.size, 1)

    def decimal_evidence(self) -> Evidence:
        # A cell that came as a number says nothing about how the table writes numbers.
        return weigh((item for item in self.numbers.items() if item[0] in self._texts), ".,")

    def order_evidence(self) -> Evidence:
        return weigh(self.dates.items(), ("dmy", "mdy"))


def _spread(cells: Cells) -> list[Any]:
    if len(cells) <= SAMPLE_SIZE:
        return as_list(cells)
    # The golden ratio's multiples spread evenly, and follow no period of the data.
    rows = np.unique((np.arange(SAMPLE_SIZE) * 0.6180339887 % 1 * len(cells)).astype(int))
    return [cells[row] for row in rows] if isinstance(cells, list) else as_list(cells[rows])
