"""A bounded, evenly spread sample of a column, and what its cells are written as."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from outskirts import _core
from outskirts._base.types import Integers
from outskirts.io.cells import Cells, as_list, distinct
from outskirts.io.spelling import NO_VALUE_WORDS, key_of, plain_bytes, text_of
from outskirts.tables.columns import NUMBER_TYPES, KeyColumn

Census = _core.tables.Census

SAMPLE_SIZE = 2_000
_LONG_COLUMN = 50_000


def has_text(cells: Cells) -> bool:
    """Whether the cells can be written in a notation, and are not numbers or dates already."""
    return not isinstance(cells, np.ndarray) or cells.dtype == object


def census_of(cells: Cells, missing: Collection[str]) -> Census:
    """Of the cells that are text or Python objects. Blanks, and words for a blank, are left out."""
    blanks = NO_VALUE_WORDS | set(map(key_of, missing))
    rows = spread(len(cells) if has_text(cells) else 0)
    picked = as_list(cells.take(rows))
    texts = list(map(text_of, picked))
    is_blank = {text: key_of(text) in blanks for text in set(texts)}
    blank_rows = rows[np.array([is_blank[text] for text in texts], bool)]
    if len(cells) > SAMPLE_SIZE and len(blank_rows) > len(rows) / 2:
        # A thinly filled column needs a closer look.
        codes = distinct(cells)[1]
        return census_of(cells.take(np.flatnonzero(~np.isin(codes, codes[blank_rows]))), missing)
    typed = {text for text, cell in zip(texts, picked, strict=True) if type(cell) in NUMBER_TYPES}
    counts = Counter(text for text in texts if not is_blank[text])
    return Census([(plain_bytes(text), n, text in typed) for text, n in counts.items()])


def sample_if_all_differ(cells: Cells) -> Cells | None:
    """A random sample of a long column, if no two of its cells mean the same.

    Were three in ten of the column's cells repeats, the sample would hold about thirty.
    """
    if len(cells) < _LONG_COLUMN:
        return None
    rows = np.random.default_rng(0).choice(len(cells), int(10 * len(cells) ** 0.5), replace=False)
    sample = cells.take(np.sort(rows))
    hashes = KeyColumn("", []).many(sample)
    return sample if len(np.unique(hashes)) == len(hashes) else None


def spread(count: int) -> Integers:
    if count <= SAMPLE_SIZE:
        return np.arange(count)
    # The golden ratio's multiples spread evenly, and follow no period of the data.
    return np.unique((np.arange(SAMPLE_SIZE) * 0.6180339887 % 1 * count).astype(np.int64))
