"""Decides what a column is, from its own name and cells and from nothing else."""

from collections import Counter

import numpy as np

from outskirts import _core
from outskirts._base.native import ONE_THREAD
from outskirts.io.cells import Cells, distinct, is_numeric, texts_of
from outskirts.io.spelling import BLANK_WORDS, key_of
from outskirts.tables.columns import CategoryColumn, DateColumn, NumberColumn
from outskirts.tables.naming import hint_of
from outskirts.tables.sample import Census, has_text, sample_if_all_differ

# Rarer values than a column's commonest thousand are pooled.
MAX_CATEGORIES = 1_000
# Only the commonest values are compared for other spellings of one category.
_MOST_SPELLINGS = 20_000
# With fewer cells than this, that all of them differ says little.
_ENOUGH_CELLS = 20


def guess_role(
    name: str, cells: Cells, mark: str, census: Census, missing: list[str]
) -> tuple[str, str]:
    """The role, and what else the column may be where its cells cannot settle that.

    Words and codes give "category"; `categories` then tells if they repeat enough to be one.
    """
    kind = "" if has_text(cells) else cells.dtype.kind
    role = {"": census.role, "M": "date", "b": "category"}.get(kind, "number")
    if mark == "category" or role != "number" or census.unit or kind == "m":
        return "category" if mark == "category" else role, ""
    is_first_unnamed = name == "Unnamed: 0" or (name, mark) == ("1", "nameless")
    hint = "position" if is_first_unnamed else hint_of(name)
    if not census.is_digits and hint not in ("date", "time") and len(set(census.bare)) > 1:
        return "number", ""  # the commonest case, settled without reading the whole column
    values = NumberColumn(name, missing).many(cells)
    filled = values[np.isfinite(values)]
    if not len(filled) or census.is_padded:
        return "category", ""
    if hint in ("date", "time"):
        # A "time" of 45,000 is more likely a duration than a spreadsheet's day number.
        dated = filled[filled >= 1e8] if hint == "time" else filled
        if np.isfinite(DateColumn(name, []).many(dated)).sum() > 0.95 * len(filled):
            return "date", ""
    if len(filled) == len(values) and filled.min() == filled.max():
        return "constant", ""
    if not census.is_digits:
        return "number", ""
    return _core.tables.guess_from_values(filled, hint, ONE_THREAD)


def categories(
    name: str, cells: Cells, missing: list[str], stated: bool
) -> tuple[str, CategoryColumn]:
    """The role of a column of words, and its categories in an order that ignores the rows'."""
    if not stated and (sample := sample_if_all_differ(cells)) is not None:
        cells = sample  # an identifier or text, for which no categories are kept
    values, codes = distinct(cells)
    sizes = np.bincount(codes)
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_SPELLINGS]
    blanks = BLANK_WORDS | set(map(key_of, missing))
    counts, spellings, filled = Counter[str](), dict[str, str](), len(cells)
    texts = texts_of(values.take(commonest))
    # The commonest spelling stands for its category, and of several the first in the alphabet.
    sized = zip(sizes[commonest].tolist(), texts, strict=True)
    for size, text in sorted(sized, key=lambda pair: (-pair[0], pair[1])):
        if (key := key_of(text)) in blanks:
            filled -= size
        else:
            counts[key] += size
            spellings.setdefault(key, text)

    role, n_distinct = "category", len(counts) + len(sizes) - len(commonest)
    words = sum(key.count(" ") + 1 for key in counts) / max(len(counts), 1)
    is_code = is_numeric(cells) or hint_of(name) in ("code", "numbering", "position")
    all_differ = n_distinct == filled > 2 or n_distinct >= max(0.75 * filled, 8)
    if not counts or (len(counts) == 1 and filled == len(cells)):
        role = "constant"
    elif stated:
        pass
    elif all_differ or n_distinct > max(filled / 2, _ENOUGH_CELLS):
        role = "identifier" if (words < 1.5 or is_code) and filled > len(cells) / 2 else "text"
    elif words >= 6 and n_distinct > 100:
        role = "text"
    kept = sorted(sorted(counts, key=lambda key: (-counts[key], key))[:MAX_CATEGORIES])
    return role, CategoryColumn(name, missing, [spellings[k] for k in kept], n_distinct > len(kept))
