"""Decides which columns are keys, which name entities, and which hold text worth reading."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from outskirts._base.types import Floats
from outskirts.io.cells import Cells, is_numeric, texts_of
from outskirts.tables.naming import hint_of
from outskirts.tables.sample import spread

# With more values than this, a key is no category to the detector. It is known by its context.
MOST_CATEGORIES = 100
_MOST_SEEN_CATEGORIES = 48  # it tells apart only so many of the commonest
# Where rows have times, a key with more values than this is an entity. So is one that looks like
# a code, however few.
_FEWEST_ENTITIES = 20
# An identifier or a name is a key if it has at most this many values for each row.
_REPEATING = 0.7
_MOST_NAME_WORDS = 6
# Names are mostly letters, and no one length has this share of them.
_LETTERS, _SAME_LENGTH = 0.7, 0.9


class Key(NamedTuple):
    name: str
    size: int  # its different values
    # As many values of equal size would be as likely to give two rows one value (Simpson's index).
    breadth: float
    rows: int  # that are not blank
    unseen_share: float  # of those, in values that the detector cannot tell apart
    pattern: int  # the same for keys that group the rows alike

    @classmethod
    def of(cls, name: str, values: Floats) -> Key:
        values = values[~np.isnan(values)]
        sizes = np.sort(np.unique(values, return_counts=True)[1]).astype(float)
        firsts = np.sort(np.unique(values[spread(len(values))], return_index=True)[1])
        rows, pattern = sizes.sum(), hash((firsts.tobytes(), sizes.tobytes()))
        breadth = rows * (rows - 1) / max((sizes * (sizes - 1)).sum(), 1)
        unseen_share = sizes[:-_MOST_SEEN_CATEGORIES].sum() / max(rows, 1)
        return cls(name, len(sizes), float(breadth), int(rows), float(unseen_share), pattern)

    @property
    def repeats(self) -> bool:
        """Whether an identifier, or a column of names, is a key."""
        return 1 < self.size <= _REPEATING * self.rows


def are_short(cells: Cells) -> bool:
    """Whether they could name something, and are no sentences."""
    words = [text.count(" ") + 1 for text in _sample(cells)]
    return sum(words) < _MOST_NAME_WORDS * len(words)


def is_entity(key: Key, cells: Cells, has_time: bool) -> bool:
    if key.size > (_FEWEST_ENTITIES if has_time else MOST_CATEGORIES):
        return True
    if not has_time or key.size < 3:
        return False
    is_code = hint_of(key.name) in ("code", "numbering") and not key.name.lower().endswith("code")
    are_codes = [text[0].isalpha() and text[-1].isdigit() for text in _sample(cells)]
    return is_code or sum(are_codes) > 0.9 * len(are_codes)


def are_names(name: str, cells: Cells) -> bool:
    """Whether words were chosen by someone, as addresses and domains are, and not handed out."""
    if is_numeric(cells) or hint_of(name) in ("code", "numbering", "position"):
        return False
    texts = sorted(set(_sample(cells)))
    own = _without_common_start(texts)
    letters = sum(sum(map(str.isalpha, text)) for text in own)
    same_length = int(np.bincount([len(text) for text in texts] or [0]).max())
    return letters > _LETTERS * sum(map(len, own)) and same_length < _SAME_LENGTH * len(texts)


def _sample(cells: Cells) -> list[str]:
    return [text[:200] for text in texts_of(cells.take(spread(len(cells)))) if text] or [" "]


def _without_common_start(ordered: Collection[str]) -> list[str]:
    first, last = min(ordered), max(ordered)
    start = next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), 0)
    return [text[start:] for text in ordered]
